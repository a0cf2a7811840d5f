//! Lifts the tests out of a Rust file, so that they can be put into another version of it.
//!
//! What can be lifted is an item of a module that is marked `#[cfg(test)]` or as a test.

use std::ops::Range;

use super::parse::parse;
use super::rust::{RUST, declares_tests, is_for_tests};
use super::syntax::Syntax;

/// Deeper than any real file, and shallow enough for recursion.
const DEEPEST: usize = 32;

pub(crate) struct InlineTests<'a> {
    text: &'a str,
    /// In the order of the text.
    items: Vec<Item>,
    /// Each module of the code by its path, and where its items end. The file's path is empty.
    modules: Vec<(String, usize)>,
}

/// Anything that stands in a module, with the attributes and comments before it.
struct Item {
    range: Range<usize>,
    /// The path of the module that holds it.
    module: String,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Code,
    /// Code with tests inside that cannot be lifted, such as a macro that makes both.
    Entangled,
    Test,
    /// Within a module that is a [`Kind::Test`].
    Member,
}

impl<'a> InlineTests<'a> {
    /// `None` if the text has errors, since an item's end is then a guess.
    pub(crate) fn of(text: &'a str) -> Option<Self> {
        let tree = parse(&RUST, text, None, &[]).ok().filter(|it| !it.root_node().has_error())?;
        let modules = vec![(String::new(), text.len())];
        let mut found = Self { text, items: Vec::new(), modules };
        found.collect(Syntax { node: tree.root_node(), source: text }, "", false)?;
        Some(found)
    }

    fn collect(&mut self, body: Syntax<'_>, module: &str, is_in_tests: bool) -> Option<()> {
        if module.matches("::").count() > DEEPEST {
            return None;
        }
        let (mut start, mut is_test) = (None, false);
        for node in body.children() {
            let is_inner = node.kind() == "inner_attribute_item" || node.field("inner").is_some();
            if is_inner {
                continue;
            }
            let first = *start.get_or_insert(node.range().start);
            if node.is_comment() || node.kind() == "attribute_item" {
                is_test |= !node.is_comment() && is_for_tests(node);
                continue;
            }
            let inside = node.field("body").filter(|_| node.kind() == "mod_item");
            let is_macro =
                node.kind().starts_with("macro_") || node.kind() == "expression_statement";
            let kind = match inside {
                _ if is_in_tests => Kind::Member,
                _ if is_test => Kind::Test,
                None if is_macro && declares_tests(node) => Kind::Entangled,
                _ => Kind::Code,
            };
            self.items.push(Item {
                range: first..node.range().end,
                module: module.to_owned(),
                kind,
            });
            if let Some(inside) = inside {
                let path = format!("{module}::{}", node.field("name")?.text());
                if kind == Kind::Code {
                    self.modules.push((path.clone(), inside.range().end - 1));
                }
                self.collect(inside, &path, kind != Kind::Code)?;
            }
            (start, is_test) = (None, false);
        }
        Some(())
    }

    pub(crate) fn entangled(&self) -> Vec<&'a str> {
        self.of_kind(Kind::Entangled).map(|item| &self.text[item.range.clone()]).collect()
    }

    pub(crate) fn has_tests(&self) -> bool {
        self.items.iter().any(|item| item.kind != Kind::Code)
    }

    pub(crate) fn has_tests_of(&self, other: &Self) -> bool {
        self.tests().eq(other.tests())
    }

    /// The file without its tests.
    pub(crate) fn code(&self) -> String {
        self.edited(self.removals())
    }

    pub(crate) fn has_code_of(&self, other: &Self) -> bool {
        let [ours, theirs] = [self, other].map(Self::code);
        let is_filled = |line: &&str| !line.trim().is_empty();
        ours.lines().filter(is_filled).eq(theirs.lines().filter(is_filled))
    }

    /// This file's code with the other's tests. Those of a module that it lacks are left out.
    pub(crate) fn with_tests_of(&self, other: &Self) -> String {
        let mut edits = self.removals();
        for (module, test) in other.tests() {
            if let Some(&(_, end)) = self.modules.iter().find(|(path, _)| path == module) {
                edits.push((end..end, format!("\n{test}\n")));
            }
        }
        self.edited(edits)
    }

    /// Without the innermost items of tests on these lines, or `None` if there are none.
    pub(crate) fn without_lines(&self, lines: &[u32], is_all_tests: bool) -> Option<String> {
        let newlines = memchr::memchr_iter(b'\n', self.text.as_bytes()).collect::<Vec<_>>();
        let line_at = |byte: usize| newlines.partition_point(|&newline| newline < byte) + 1;
        let blamed = lines.iter().filter_map(|&line| {
            let holds = |item: &&Item| {
                (line_at(item.range.start)..=line_at(item.range.end)).contains(&(line as usize))
            };
            let innermost = self.items.iter().rfind(holds)?;
            (is_all_tests || matches!(innermost.kind, Kind::Test | Kind::Member))
                .then(|| (innermost.range.clone(), String::new()))
        });
        let edits: Vec<_> = blamed.collect();
        (!edits.is_empty()).then(|| self.edited(edits))
    }

    fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(move |item| item.kind == kind)
    }

    /// Each with its module's path.
    fn tests(&self) -> impl Iterator<Item = (&str, &str)> {
        self.of_kind(Kind::Test).map(|item| (item.module.as_str(), &self.text[item.range.clone()]))
    }

    fn removals(&self) -> Vec<(Range<usize>, String)> {
        self.of_kind(Kind::Test).map(|item| (item.range.clone(), String::new())).collect()
    }

    /// An edit within another is dropped.
    fn edited(&self, mut edits: Vec<(Range<usize>, String)>) -> String {
        edits.sort_by_key(|(range, _)| range.start);
        let (mut text, mut done) = (String::new(), 0);
        for (range, replacement) in edits {
            if range.start >= done {
                text.extend([&self.text[done..range.start], &replacement]);
                done = range.end;
            }
        }
        text + &self.text[done..]
    }
}
