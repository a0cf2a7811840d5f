//! Reads comments for admissions, and for tests that were commented out.

use std::iter;
use std::ops::Range;

use super::{Walk, Walker};
use crate::inventory::{Admission, Hindrance, HindranceKind, Remark, Snippet, Stance};
use crate::language::syntax::Syntax;
use crate::language::{parse, statement};

/// How comments begin whose code is an example for the reader.
const DOCUMENTATION: &[&str] = &["///", "//!", "/**", "/*!"];

impl Walker<'_> {
    pub(super) fn note_comment(&mut self, node: Syntax<'_>) {
        self.comments.push((node.range(), node.line()));
        if self.is_in_test && says_running_suffices(node.text()) {
            self.with_body(|open| open.body.says_running_suffices = true);
        }
        // Words in quotation marks are mentioned, not meant.
        let unquoted = node.text().trim_matches('"').split(['"', '`']).step_by(2);
        let Some(admission) = unquoted.filter_map(Admission::find).max() else { return };
        self.with_body(|open| open.body.admission = open.body.admission.max(Some(admission)));

        let is_documentation = is_documentation(node.text()) || !node.is_comment();
        if admission > Admission::Hedge && !(is_documentation && admission == Admission::Elision) {
            let is_promise = admission == Admission::Todo && self.stands_in_for_code(node);
            self.add_remark(node, if is_promise { Admission::Promise } else { admission });
        } else if !self.around.is_test_code && explains_a_feigned_delay(node) {
            self.add_remark(node, Admission::Makeshift);
        }
    }

    /// Notes product code that does some work, only to answer that the rest is still to come.
    pub(super) fn note_excuse(&mut self, body: Syntax<'_>) {
        const LONGEST: usize = 200;
        let text = body.text();
        let end = &text[text.floor_char_boundary(text.len().saturating_sub(LONGEST))..];
        if self.around.is_test_code || !end.contains("implemented") {
            return;
        }
        if let Some(last) = body.parts().last()
            && last.text().starts_with("return ")
            && last.text().len() <= LONGEST
            && Admission::find(last.text()) == Some(Admission::Promise)
            && self.inventory.remarks.last().is_none_or(|it| it.snippet.line < last.line())
        {
            self.add_remark(last, Admission::Promise);
        }
    }

    fn add_remark(&mut self, node: Syntax<'_>, admission: Admission) {
        self.inventory.remarks.push(Remark {
            snippet: Snippet::new(node.text(), node.line()),
            admission,
            function: None,
            is_among_statements: self.around.is_in_function || self.is_in_closure,
            is_test_code: self.around.is_test_code,
        });
    }

    /// Whether a comment is all that a branch or a closure has to show, blank results aside.
    fn stands_in_for_code(&self, comment: Syntax<'_>) -> bool {
        // Each search starts from the root.
        const MOST_SEARCHES: usize = 1000;
        if self.around.is_test_code || self.inventory.remarks.len() > MOST_SEARCHES {
            return false;
        }
        // A block without braces begins after the comments that open it.
        let opened = comment.node.next_named_sibling().map(|node| Syntax { node, ..comment });
        let opened = opened.filter(|it| it.kind() == self.language.block);
        let Some(block) = opened.or_else(|| comment.parent()) else { return false };
        let is_case = block.kind().ends_with("_case");
        let is_handler = || {
            block.parent().is_some_and(|it| matches!(it.kind(), "catch_clause" | "except_clause"))
        };
        (is_case || block.kind() == self.language.block)
            && block
                .parts()
                .skip(usize::from(is_case))
                .all(|it| statement::is_filler(self.language, it.text()))
            && !is_handler()
    }

    /// Notes product code that prints or answers, say, "export is not yet implemented".
    pub(super) fn note_message(&mut self, node: Syntax<'_>) {
        const LONGEST: usize = 300;
        let is_in_code = self.around.is_in_function || self.is_in_closure;
        if self.around.is_test_code || !is_in_code || node.range().len() > LONGEST {
            return;
        }
        let text = node.text();
        let admission = if self.language.print_prefixes.iter().any(|it| text.starts_with(it)) {
            Admission::find(text).filter(|&it| it >= Admission::Promise && it != Admission::Elision)
        } else {
            let is_refusal = text.contains("ot implemented")
                && (text.contains("501") || text.contains("StatusNotImplemented"));
            is_refusal.then_some(Admission::Promise)
        };
        // A chain of calls is met once for each link.
        if let Some(admission) = admission
            && self.inventory.remarks.last().is_none_or(|last| last.snippet.line != node.line())
        {
            self.add_remark(node, admission);
        }
    }

    /// Notes a placeholder in a closure that is in no function, such as a route's handler.
    pub(super) fn note_unnamed_placeholder(&mut self, failure: Syntax<'_>) {
        let stance = statement::stance_of_failure(failure.text());
        if !self.around.is_test_code && matches!(stance, Some(Stance::Pending | Stance::Bare)) {
            self.add_remark(failure, Admission::Promise);
        }
    }

    /// What a remark that ends just above a function says of it. It may be about something else,
    /// so it counts for little.
    pub(super) fn admission_above(&self, line: u32, body: Option<Syntax<'_>>) -> Option<Admission> {
        let remark = self.inventory.remarks.last().filter(|it| it.admission != Admission::Todo)?;
        let (comment, _) = self.comments.last().filter(|(_, at)| *at == remark.snippet.line)?;
        let height = u32::try_from(body?.source.get(comment.clone())?.lines().count()).ok()?;
        (remark.function.is_none() && remark.snippet.line + height == line)
            .then_some(Admission::Hedge)
    }

    /// A body without braces begins at its first statement, after the comments that open it.
    pub(super) fn note_comments_before(&mut self, body: Syntax<'_>) {
        if body.text().starts_with('{') {
            return;
        }
        let siblings = iter::successors(body.node.prev_sibling(), tree_sitter::Node::prev_sibling);
        let siblings = siblings.map(|node| Syntax { node, ..body });
        let comments: Vec<_> = siblings.take_while(|sibling| sibling.is_comment()).collect();
        comments.into_iter().rev().for_each(|comment| self.note_comment(comment));
    }

    pub(super) fn add_commented_out_tests(&mut self, source: &str) -> Walk {
        let is_adjacent = |(above, _): &(Range<usize>, u32), (below, _): &(Range<usize>, u32)| {
            source.get(above.end..below.start).is_some_and(|between| between.trim().is_empty())
        };
        for block in self.comments.chunk_by(is_adjacent) {
            let (start, first_line) = (block[0].0.start, block[0].1);
            let text = source.get(start..block[block.len() - 1].0.end).unwrap_or_default();
            if is_documentation(text)
                || !self.language.test_markers.iter().any(|m| text.contains(m))
            {
                continue;
            }
            let code = uncomment(text);
            let tree = parse::parse(self.language, &code, None, &[])?;
            let mut walker = Walker::new(self.language, self.path, true);
            walker.visit_file(Syntax { node: tree.root_node(), source: &code })?;
            // Prose such as "see test(name)" can pass for a call, but has no body.
            let tests = walker.inventory.tests.into_iter();
            for mut test in tests.filter(|test| test.body.statements > 0) {
                test.line += first_line - 1;
                test.hindrances = vec![Hindrance::always(HindranceKind::CommentedOut, test.line)];
                self.inventory.tests.push(test);
            }
        }
        Ok(())
    }
}

fn explains_a_feigned_delay(comment: Syntax<'_>) -> bool {
    let words = comment.text().trim_start_matches(['/', '#', ' ']);
    let rest = comment.source.get(comment.range().end..).unwrap_or_default();
    words.starts_with("Simulate ")
        && rest.trim_start().lines().next().is_some_and(statement::is_wait)
}

fn says_running_suffices(comment: &str) -> bool {
    const PHRASES: &[&str] =
        &["@ts-expect-error", "not crash", "not panic", "not raise", "not throw"];
    PHRASES.iter().any(|phrase| comment.contains(phrase))
}

fn is_documentation(comment: &str) -> bool {
    DOCUMENTATION.iter().any(|opening| comment.starts_with(opening))
}

/// The text without its comment marks, line for line.
fn uncomment(comment: &str) -> String {
    for (opening, closing) in
        [("/*", "*/"), ("=begin", "=end"), ("\"\"\"", "\"\"\""), ("'''", "'''")]
    {
        if let Some(inner) = comment.strip_prefix(opening).and_then(|it| it.strip_suffix(closing)) {
            return inner.to_owned();
        }
    }
    let lines = comment.lines().map(|line| {
        let marked = line.trim_start();
        marked.strip_prefix("//").or_else(|| marked.strip_prefix('#')).unwrap_or(line)
    });
    lines.flat_map(|line| [line, "\n"]).collect()
}
