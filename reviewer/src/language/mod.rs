//! Turns source files into inventories.
//!
//! A language is one file with a [`Language`] and a [`Classifier`], which says what each syntax
//! node is in the shared terms of [`Construct`], and one line in [`LANGUAGES`]. The walker does
//! the rest for all languages alike: scopes, conditions, early exits, commented-out tests.

mod assertion;
mod call;
mod construct;
mod csharp;
mod excerpt;
mod go;
mod inline_tests;
mod java;
mod javascript;
mod parse;
mod plain_text;
mod python;
mod ruby;
mod rust;
mod statement;
mod syntax;
mod tautology;
#[cfg(test)]
mod tests;
mod walker;

pub(crate) use assertion::Script;
use construct::Classifier;
pub(crate) use inline_tests::InlineTests;
pub(crate) use parse::{SourceError, Version, take_inventories};
pub(crate) use plain_text::{Marker, PlainText};

use crate::paths;

static LANGUAGES: &[Language] = &[
    csharp::CSHARP,
    go::GO,
    java::JAVA,
    javascript::JAVASCRIPT,
    javascript::TSX,
    javascript::TYPESCRIPT,
    python::PYTHON,
    ruby::RUBY,
    rust::RUST,
];

pub(crate) struct Language {
    extensions: &'static [&'static str],
    grammar: fn() -> tree_sitter::Language,
    /// Makes a classifier for the file at a path.
    classifier: fn(&str) -> Box<dyn Classifier>,
    /// Whether runners find a test file by its name, so that renaming it can hide it.
    is_collected: fn(&str) -> bool,
    /// A comment is searched for commented-out tests only if it holds one of these.
    test_markers: &'static [&'static str],
    /// Whether, in code that is laid out as usual, a top-level item ends between two lines.
    parts_items: fn(&str, &str) -> bool,
    /// The kind of node that holds a body's statements.
    block: &'static str,
    /// Statements that do nothing, without white space.
    idle_statements: &'static [&'static str],
    /// How statements that only print or log begin.
    print_prefixes: &'static [&'static str],
    /// Whether a second test of this name replaces the first.
    redefinition_replaces: fn(&str) -> bool,
}

impl Language {
    pub(crate) fn of(path: &str) -> Option<&'static Self> {
        let extension = paths::extension(path);
        LANGUAGES.iter().find(|language| language.extensions.contains(&extension))
    }

    /// Whether the test runner would look into a file at this path.
    pub(crate) fn collects(&self, path: &str) -> bool {
        Self::of(path).is_some() && (self.is_collected)(path)
    }
}
