//! The languages that get colour. Each one's queries are compiled when it is first shown.

use std::sync::OnceLock;

use tree_sitter::Language;
use tree_sitter_highlight::{Highlight, HighlightConfiguration};

use super::Colour;
use crate::paths;

/// The queries' names for what they capture. Each also stands for the longer names that it begins.
const CAPTURES: [(&str, Option<Colour>); 16] = [
    ("attribute", Some(Colour::Attribute)),
    ("comment", Some(Colour::Comment)),
    ("constant", Some(Colour::Constant)),
    ("constructor", Some(Colour::Type)),
    // Code within a string must not look like a part of it.
    ("embedded", None),
    ("escape", Some(Colour::Constant)),
    ("function", Some(Colour::Function)),
    ("keyword", Some(Colour::Keyword)),
    ("label", Some(Colour::Attribute)),
    ("module", Some(Colour::Type)),
    ("number", Some(Colour::Constant)),
    ("string", Some(Colour::String)),
    ("string.escape", Some(Colour::Constant)),
    ("tag", Some(Colour::Type)),
    ("type", Some(Colour::Type)),
    ("variable.builtin", Some(Colour::Constant)),
];

const JAVASCRIPT: &str = tree_sitter_javascript::HIGHLIGHT_QUERY;
const JSX: &str = tree_sitter_javascript::JSX_HIGHLIGHT_QUERY;
const TYPESCRIPT: &str = tree_sitter_typescript::HIGHLIGHTS_QUERY;

static GRAMMARS: [Grammar; 10] = [
    Grammar::new(
        &["bash", "bats", "sh", "zsh"],
        || tree_sitter_bash::LANGUAGE.into(),
        &[tree_sitter_bash::HIGHLIGHT_QUERY],
    )
    .with_here_documents(),
    Grammar::new(
        &["cs"],
        || tree_sitter_c_sharp::LANGUAGE.into(),
        &[tree_sitter_c_sharp::HIGHLIGHTS_QUERY],
    ),
    Grammar::new(&["go"], || tree_sitter_go::LANGUAGE.into(), &[tree_sitter_go::HIGHLIGHTS_QUERY]),
    Grammar::new(
        &["java"],
        || tree_sitter_java::LANGUAGE.into(),
        &[tree_sitter_java::HIGHLIGHTS_QUERY],
    ),
    Grammar::new(
        &["cjs", "js", "json", "jsx", "mjs"],
        || tree_sitter_javascript::LANGUAGE.into(),
        &[JAVASCRIPT, JSX],
    ),
    Grammar::new(
        &["py", "pyi"],
        || tree_sitter_python::LANGUAGE.into(),
        &[tree_sitter_python::HIGHLIGHTS_QUERY],
    ),
    Grammar::new(
        &["gemspec", "rake", "rb"],
        || tree_sitter_ruby::LANGUAGE.into(),
        &[tree_sitter_ruby::HIGHLIGHTS_QUERY],
    )
    .with_locals(tree_sitter_ruby::LOCALS_QUERY)
    .with_here_documents(),
    Grammar::new(
        &["rs"],
        || tree_sitter_rust::LANGUAGE.into(),
        &[tree_sitter_rust::HIGHLIGHTS_QUERY],
    ),
    Grammar::new(
        &["cts", "mts", "ts"],
        || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
        &[JAVASCRIPT, TYPESCRIPT],
    ),
    Grammar::new(
        &["tsx"],
        || tree_sitter_typescript::LANGUAGE_TSX.into(),
        &[JAVASCRIPT, JSX, TYPESCRIPT],
    ),
];

pub(super) struct Grammar {
    extensions: &'static [&'static str],
    language: fn() -> Language,
    highlights: &'static [&'static str],
    /// Tells variables from calls, where they look alike.
    locals: &'static str,
    /// Any word can end one, so nobody can tell without parsing where it is safe to cut.
    pub(super) has_here_documents: bool,
    compiled: OnceLock<HighlightConfiguration>,
}

impl Grammar {
    const fn new(
        extensions: &'static [&'static str],
        language: fn() -> Language,
        highlights: &'static [&'static str],
    ) -> Self {
        let compiled = OnceLock::new();
        Self { extensions, language, highlights, locals: "", has_here_documents: false, compiled }
    }

    const fn with_locals(mut self, locals: &'static str) -> Self {
        self.locals = locals;
        self
    }

    const fn with_here_documents(mut self) -> Self {
        self.has_here_documents = true;
        self
    }

    pub(super) fn of(path: &str) -> Option<&'static Self> {
        let extension = paths::extension(path);
        GRAMMARS.iter().find(|grammar| grammar.extensions.contains(&extension))
    }

    pub(super) fn queries(&self) -> &HighlightConfiguration {
        self.compiled.get_or_init(|| {
            let (language, highlights) = ((self.language)(), self.highlights.concat());
            let mut queries =
                HighlightConfiguration::new(language, "", &highlights, "", self.locals)
                    .expect("a test compiles every grammar's queries");
            queries.configure(&CAPTURES.map(|(name, _)| name));
            // These get no colour, are most of all captures, and in Go would outrank the calls.
            for name in ["operator", "property", "punctuation.bracket", "punctuation.delimiter"] {
                queries.query.disable_capture(name);
            }
            if self.locals.is_empty() {
                queries.query.disable_capture("variable");
            }
            queries
        })
    }
}

pub(super) fn colour(capture: Highlight) -> Option<Colour> {
    CAPTURES[capture.0].1
}
