//! Reads comments for admissions, and for tests that were commented out.

use std::iter;
use std::ops::Range;

use super::{Walk, Walker};
use crate::inventory::{Admission, Hindrance, HindranceKind, Remark, Snippet};
use crate::language::parse;
use crate::language::syntax::Syntax;

/// How comments begin whose code is an example for the reader.
const DOCUMENTATION: &[&str] = &["///", "//!", "/**", "/*!"];

impl Walker<'_> {
    pub(super) fn note_comment(&mut self, node: Syntax<'_>) {
        self.comments.push((node.range(), node.line()));
        // Words in quotation marks are mentioned, not meant.
        let unquoted = node.text().trim_matches('"').split(['"', '`']).step_by(2);
        let Some(admission) = unquoted.filter_map(Admission::find).max() else { return };
        self.with_body(|open| open.body.admission = open.body.admission.max(Some(admission)));

        let is_documentation = is_documentation(node.text()) || !node.is_comment();
        if admission > Admission::Hedge && !(is_documentation && admission == Admission::Elision) {
            self.inventory.remarks.push(Remark {
                snippet: Snippet::new(node.text(), node.line()),
                admission,
                function: None,
                is_test_code: self.around.is_test_code,
            });
        }
    }

    /// Notes product code that prints, say, "export is not yet implemented".
    pub(super) fn note_message(&mut self, node: Syntax<'_>) {
        if self.around.is_test_code || !self.around.is_in_function {
            return;
        }
        let is_print = self.language.print_prefixes.iter().any(|it| node.text().starts_with(it));
        let snippet = is_print.then(|| Snippet::new(node.text(), node.line()));
        if let Some(snippet) = snippet
            && self.inventory.remarks.last().is_none_or(|last| last.snippet.line != snippet.line)
            && let Some(admission @ (Admission::Promise | Admission::Pretence)) =
                Admission::find(&snippet.text)
        {
            let remark = Remark { snippet, admission, function: None, is_test_code: false };
            self.inventory.remarks.push(remark);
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
