//! Follows control flow far enough to say when a test is declared, skipped or cut short.

use std::collections::HashMap;
use std::mem;

use super::{Walk, Walker};
use crate::inventory::{
    Condition, Hindrance, HindranceKind, Inventory, Skipper, Substance, one_line,
};
use crate::language::statement;
use crate::language::syntax::Syntax;
use crate::paths;

/// Each test copies the hindrances around it, so their number needs a bound.
const MOST_HINDRANCES: usize = 32;

impl Walker<'_> {
    pub(super) fn guarded(
        &mut self,
        condition: Condition,
        node: Syntax<'_>,
        visit: impl FnOnce(&mut Self) -> Walk,
    ) -> Walk {
        self.guards.push((condition, node.line()));
        let outer_start = mem::replace(&mut self.branch_start, node.range().start);
        visit(self)?;
        self.branch_start = outer_start;
        self.guards.pop();
        Ok(())
    }

    pub(super) fn visit_compiled(
        &mut self,
        node: Syntax<'_>,
        condition: &Condition,
        otherwise: Option<Syntax<'_>>,
    ) -> Walk {
        let is_kept = |child: &Syntax<'_>| otherwise.is_none_or(|it| it.node != child.node);
        let kept = node.children().filter(is_kept).collect();
        for (parts, built) in
            [(kept, condition.clone()), (Vec::from_iter(otherwise), condition.not())]
        {
            let visit = |walker: &mut Self| parts.into_iter().try_for_each(|it| walker.visit(it));
            if self.around.is_in_function {
                self.guarded(built, node, visit)?;
            } else {
                let kind = HindranceKind::CompiledOut;
                self.with_group_marks(|walker| {
                    walker.group_marks.push(Hindrance {
                        kind,
                        when: built.not(),
                        line: node.line(),
                    });
                    visit(walker)
                })?;
            }
        }
        Ok(())
    }

    /// Runs `visit`, and gives the marks that it meets to all that it declares.
    pub(super) fn with_group_marks(&mut self, visit: impl FnOnce(&mut Self) -> Walk) -> Walk {
        let outer_marks = mem::take(&mut self.group_marks);
        let (first_test, first_module) = (self.inventory.tests.len(), self.inventory.modules.len());
        visit(self)?;
        let marks = condense(mem::replace(&mut self.group_marks, outer_marks));
        if self.around.is_test_code && self.inventory.tests.len() == first_test {
            let name = self.scope.last().map_or(paths::file_name(self.path), String::as_str);
            let is_skip = |it: &&Hindrance| {
                !matches!(it.kind, HindranceKind::CompiledOut | HindranceKind::Uncollected)
            };
            let (name, skips) = (name.to_owned(), marks.iter().filter(is_skip).cloned().collect());
            self.note_skipper(&name, skips, true);
        }
        let Inventory { tests, modules, .. } = &mut self.inventory;
        let tests = tests[first_test..].iter_mut().map(|test| &mut test.hindrances);
        let modules = modules[first_module..].iter_mut().map(|module| &mut module.hindrances);
        tests.chain(modules).for_each(|hindrances| hindrances.extend_from_slice(&marks));
        Ok(())
    }

    /// A declaration's own hindrances, with those that come from where it stands.
    pub(super) fn hindrances_of(&self, own: Vec<Hindrance>) -> Vec<Hindrance> {
        let unreached =
            self.guards.iter().filter(|_| self.open_body.is_none()).map(|(guard, line)| {
                Hindrance { kind: HindranceKind::Undeclared, when: guard.not(), line: *line }
            });
        condense(own.into_iter().chain(self.inherited.iter().cloned()).chain(unreached).collect())
    }

    /// When the current node is reached, once its function or closure is entered.
    fn reached(&self) -> Condition {
        Condition::all(self.guards[self.outer_guards..].iter().map(|(guard, _)| guard.clone()))
    }

    pub(super) fn note_exit(
        &mut self,
        kind: HindranceKind,
        node: Syntax<'_>,
        value: Option<Syntax<'_>>,
    ) {
        let is_bare = |value: Syntax<'_>| {
            statement::substance(self.language, value.text()) <= Substance::Constant
        };
        // A branch that has made its own check, or has failed the test, has nothing left to do.
        let has_checked =
            self.guards.len() > self.outer_guards && self.last_check > Some(self.branch_start);
        if !self.around.is_test_code || has_checked || !value.is_none_or(is_bare) {
            return;
        }
        let exit = Hindrance { kind, when: self.reached(), line: node.line() };
        if exit.when.is_always() && ends_a_final_try(node) {
            return;
        }
        match &mut self.open_body {
            Some(open) => open.note_return(exit),
            None => self.inherit(exit),
        }
    }

    pub(super) fn note_skip(&mut self, mut skip: Hindrance) {
        skip.when = skip.when.and(&self.reached());
        match &mut self.open_body {
            // Tests end processes in callbacks for reasons of their own.
            Some(open) if skip.kind == HindranceKind::CutShort => open.note_return(skip),
            Some(open) if open.closure_depth > 0 => {
                let when = skip.when.and(&Condition::opaque("a callback runs"));
                open.skips.push(Hindrance { when, ..skip });
            }
            Some(open) => open.skips.push(skip),
            None => self.inherit(skip),
        }
    }

    fn inherit(&mut self, hindrance: Hindrance) {
        if self.inherited.len() < MOST_HINDRANCES || hindrance.when.is_always() {
            self.inherited.push(hindrance);
        }
    }

    pub(super) fn note_skipper(&mut self, name: &str, skips: Vec<Hindrance>, is_hook: bool) {
        let skips = condense(skips);
        if !skips.is_empty() {
            let name = name.to_owned();
            self.inventory.skippers.push(Skipper {
                name,
                skips,
                is_hook,
                has_known_callers: false,
            });
        }
    }

    pub(super) fn note_enrolment(&mut self, call: Syntax<'_>) {
        let (kind, when) = (HindranceKind::Undeclared, self.reached().not());
        if self.enrolments.len() < MOST_HINDRANCES {
            self.enrolments
                .push((one_line(call.text()), Hindrance { kind, when, line: call.line() }));
        }
    }

    /// Holds the tests of a class to the conditions under which it is added to a suite.
    pub(super) fn add_enrolments(&mut self) {
        for test in &mut self.inventory.tests {
            let Some(class) = test.scope.first() else { continue };
            let names_class = |(call, _): &&(String, Hindrance)| {
                call.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == class)
            };
            let calls = || self.enrolments.iter().filter(names_class).map(|(_, it)| it);
            if let Some(first) = calls().next() {
                let when = Condition::all(calls().map(|it| it.when.clone()));
                test.hindrances.extend(condense(vec![Hindrance { when, ..first.clone() }]));
            }
        }
    }

    pub(super) fn add_shadowing(&mut self) {
        let mut later = HashMap::new();
        for test in self.inventory.tests.iter_mut().rev() {
            let is_certain = |hindrance: &Hindrance| {
                !matches!(hindrance.kind, HindranceKind::Undeclared | HindranceKind::CommentedOut)
            };
            if (self.language.redefinition_replaces)(&test.name)
                && test.hindrances.iter().all(is_certain)
                && let Some(line) = later.insert((test.scope.clone(), test.name.clone()), test.line)
            {
                test.hindrances.push(Hindrance::always(HindranceKind::Shadowed, line));
            }
        }
    }
}

/// Whether nothing but handlers comes after a statement.
fn ends_a_final_try(statement: Syntax<'_>) -> bool {
    let is_last = |node: Syntax<'_>| {
        let next = node.node.next_named_sibling();
        let mut later = std::iter::successors(next, tree_sitter::Node::next_named_sibling);
        later.all(|it| it.kind().ends_with("comment"))
    };
    let around = statement.parent().and_then(Syntax::parent);
    is_last(statement) && around.is_some_and(|it| it.kind() == "try_statement" && is_last(it))
}

/// Drops the hindrances that never apply and, if there are too many, the mildest.
fn condense(mut hindrances: Vec<Hindrance>) -> Vec<Hindrance> {
    hindrances.retain(|hindrance| !hindrance.when.is_never());
    hindrances.sort_by_key(|hindrance| !hindrance.when.is_always());
    hindrances.truncate(MOST_HINDRANCES);
    hindrances
}
