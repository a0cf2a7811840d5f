//! Collects what happens inside a test or a named function.

use std::mem;

use super::{Walk, Walker, narrowing};
use crate::inventory::assertion::Form;
use crate::inventory::{
    Admission, Assertion, Body, Hindrance, Likeness, Placeholder, Snippet, Strength, Substance,
};
use crate::language::assertion::site::{self, Site};
use crate::language::statement;
use crate::language::syntax::Syntax;

/// A body that the walker is still inside.
#[derive(Default)]
pub(super) struct OpenBody {
    pub(super) body: Body,
    pub(super) cases: Vec<String>,
    pub(super) skips: Vec<Hindrance>,
    pub(super) closure_depth: usize,
    /// Each early exit, with the body's progress up to it.
    exits: Vec<(Hindrance, Progress)>,
    progress: Progress,
    sites: Vec<Site>,
    /// Where its placeholders and tautologies begin.
    idle_starts: Vec<(usize, Substance)>,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Progress {
    assertions: usize,
    other_steps: usize,
}

impl OpenBody {
    pub(super) fn note_call(&mut self, name: &str) {
        self.progress.other_steps += 1;
        self.body.calls.push(name.to_owned());
    }

    pub(super) fn note_assertion(&mut self, strength: Strength, node: Syntax<'_>) {
        match strength {
            Strength::Vacuous => self.idle_starts.push((node.range().start, Substance::Tautology)),
            Strength::Incidental => self.progress.other_steps += 1,
            Strength::Loose | Strength::Exact => self.progress.assertions += 1,
        }
        let node = site::whole(node);
        if self.sites.last().is_none_or(|last| !last.is_at(node)) {
            self.sites.push(Site::of(node, self.body.assertions.len()));
            self.body.assertions.push(Assertion::at(strength, node.text(), node.line()));
        }
    }

    pub(super) fn note_subtest(&mut self, name: &str, line: u32) {
        self.progress.assertions += 1;
        let subtest = Assertion::at(Strength::Incidental, name, line);
        self.body.assertions.push(Assertion { form: Form::Silent, ..subtest });
    }

    pub(super) fn note_failure(&mut self, node: Syntax<'_>) {
        let Some(stance) = statement::stance_of_failure(node.text()) else {
            self.progress.assertions += 1;
            return self.note_assertion(Strength::Incidental, node);
        };
        self.idle_starts.push((node.range().start, Substance::Placeholder));
        let snippet = Snippet::new(node.text().trim_end_matches(';'), node.line());
        self.body.placeholders.push(Placeholder { snippet, stance });
    }

    pub(super) fn note_return(&mut self, exit: Hindrance) {
        if self.closure_depth == 0 && !narrowing::is_ruled_out(&exit.when, &self.body.assertions) {
            self.exits.push((exit, self.progress));
        }
    }

    /// Before a failure that is certain, to leave early is the way to pass.
    pub(super) fn forget_conditional_exits(&mut self) {
        if self.closure_depth == 0 {
            self.exits.retain(|(exit, _)| exit.when.is_always());
        }
    }

    /// Takes on the checks of a function that is declared inside this body.
    pub(super) fn adopt(&mut self, inner: &Body) {
        self.body.assertions.extend_from_slice(&inner.assertions);
        self.body.calls.extend_from_slice(&inner.calls);
    }

    /// Its skips, and the exits that leave checks undone.
    pub(super) fn take_hindrances(&mut self) -> Vec<Hindrance> {
        let end = self.progress;
        let exits = mem::take(&mut self.exits).into_iter().filter(|(exit, then)| {
            if exit.when.is_always() {
                // The call in `return done()` is not left undone.
                end.assertions > then.assertions || end.other_steps > then.other_steps + 1
            } else {
                // Without assertions, the checks are in the calls that follow.
                end.assertions > then.assertions
                    || (end.assertions == 0 && end.other_steps > then.other_steps * 2 + 1)
            }
        });
        exits.map(|(exit, _)| exit).chain(mem::take(&mut self.skips)).collect()
    }
}

impl Walker<'_> {
    /// Visits a body whose subtests, if it has any, inherit `hindrances`.
    pub(super) fn visit_body(
        &mut self,
        name: &str,
        body: Option<Syntax<'_>>,
        hindrances: &[Hindrance],
    ) -> Walk<OpenBody> {
        let Some(node) = body else { return Ok(OpenBody::default()) };
        let parent = self.open_body.replace(OpenBody::default());
        let was_in_function = mem::replace(&mut self.around.is_in_function, true);
        let outer_guards = mem::replace(&mut self.outer_guards, self.guards.len());
        let inherited = mem::replace(&mut self.inherited, hindrances.to_vec());
        self.scope.push(name.to_owned());

        self.note_comments_before(node);
        let first_comment = self.comments.len();
        self.visit(node)?;
        self.note_excuse(node);

        self.scope.pop();
        self.inherited = inherited;
        self.outer_guards = outer_guards;
        self.around.is_in_function = was_in_function;
        let mut open = mem::replace(&mut self.open_body, parent).unwrap_or_default();
        open.body.likeness = self.likeness(node, first_comment);
        if self.around.is_test_code {
            site::survey(node, mem::take(&mut open.sites), &mut open.body.assertions);
        }
        self.weigh(&mut open, node);
        Ok(open)
    }

    fn likeness(&self, node: Syntax<'_>, first_comment: usize) -> Likeness {
        let comments = || self.comments[first_comment..].iter().map(|(range, _)| range);
        let starts = [node.range().start].into_iter().chain(comments().map(|range| range.end));
        let ends = comments().map(|range| range.start).chain([node.range().end]);
        Likeness::of(starts.zip(ends).filter_map(|(start, end)| node.source.get(start..end)))
    }

    /// Decides how much a body does, and what it admits to if that is little.
    fn weigh(&self, open: &mut OpenBody, node: Syntax<'_>) {
        let is_block = node.kind() == self.language.block;
        let statements: Vec<_> = if is_block { node.parts().collect() } else { vec![node] };
        let is_product = !self.around.is_test_code;
        // A pause is work of its own, unless it is there to make a canned answer look earned.
        let may_play_for_time =
            is_product && statements.len() > 1 && open.body.admission == Some(Admission::Hedge);
        let mut admission = None;
        for statement in &statements {
            let start = statement.range().start;
            let substance = match open.idle_starts.binary_search_by_key(&start, |&(at, _)| at) {
                Ok(index) => open.idle_starts[index].1,
                Err(_) if may_play_for_time && statement::is_wait(statement.text()) => {
                    Substance::Empty
                }
                Err(_) => statement::substance(self.language, statement.text()),
            };
            open.body.substance = open.body.substance.max(substance);
            open.body.statements += usize::from(substance != Substance::Empty);
            if substance < Substance::Work {
                // A returned string can say "placeholder" without being one.
                let said = Admission::find(statement.text());
                let counts = substance != Substance::Constant || said > Some(Admission::Hedge);
                admission = admission.max(said.filter(|_| counts));
                // What follows is never reached.
                if is_product && statement.text().starts_with("return") {
                    break;
                }
            }
        }
        if open.body.substance < Substance::Work {
            open.body.admission = open.body.admission.max(admission);
        }
    }
}
