//! The patterns that ship in the binary: one YAML file for each language, and their shared words.

use std::sync::OnceLock;

use ast_grep_config::{SerializableRuleConfig, Severity};
use ast_grep_language::SupportLang;
use serde::Deserialize;

use super::{Compiled, Extra, LANGUAGES, Pattern, Source, vocabulary};

/// The id, message and advice of each kind of pattern.
const KINDS: &[(&str, &str, &str)] = &[
    (
        "sql-injection",
        "SQL is built from a value",
        "Pass values as parameters of the query, and take names of tables and columns from a \
         fixed list.",
    ),
    (
        "shell-injection",
        "a shell command is built from a value",
        "Start the program with a list of arguments and no shell, or quote each value.",
    ),
    (
        "path-traversal",
        "a file's path is built from a value",
        "Keep only the file's name, or resolve the path and check that it stays in its folder.",
    ),
    (
        "code-evaluation",
        "code is run from a value",
        "Parse the value as data, or look it up in a table of what is allowed.",
    ),
    (
        "unsafe-deserialisation",
        "data is read with a deserialiser that can run code",
        "Use a format that holds only data, or the library's safe loader.",
    ),
    (
        "tls-unverified",
        "the check of the peer's certificate or host key is switched off",
        "Keep the check, and trust the one certificate or authority that is needed.",
    ),
];

pub(super) fn patterns(language: SupportLang) -> &'static [Pattern] {
    static LOADED: [OnceLock<Vec<Pattern>>; LANGUAGES.len()] =
        [const { OnceLock::new() }; LANGUAGES.len()];
    let yaml = match language {
        SupportLang::CSharp => include_str!("builtin/csharp.yml"),
        SupportLang::Go => include_str!("builtin/go.yml"),
        SupportLang::Java => include_str!("builtin/java.yml"),
        SupportLang::Python => include_str!("builtin/python.yml"),
        SupportLang::Ruby => include_str!("builtin/ruby.yml"),
        SupportLang::Rust => include_str!("builtin/rust.yml"),
        _ => include_str!("builtin/javascript.yml"),
    };
    let pattern = |document| Pattern {
        language,
        keywords: keywords(document),
        source: Source::Builtin(document, OnceLock::new()),
    };
    let slot = LANGUAGES.iter().zip(&LOADED).find(|((known, _), _)| *known == language);
    slot.map_or(&[], |(_, slot)| slot.get_or_init(|| yaml.split("\n---").map(pattern).collect()))
}

/// Reads the keywords alone, which stand on one line as JSON. Most reviews need no more of a rule.
fn keywords(document: &str) -> Vec<String> {
    match document.lines().find_map(|line| line.trim_start().strip_prefix("keywords: ")) {
        Some(list) => serde_json::from_str(list).expect("a test loads every built-in rule"),
        // The rules that look for SQL in any string would all repeat this list.
        None => vocabulary::SQL_KEYWORDS.iter().map(ToString::to_string).collect(),
    }
}

pub(super) fn compile(yaml: &str, language: SupportLang) -> Compiled {
    let compile = || {
        let document: serde_json::Value = ast_grep_config::from_str(yaml).map_err(super::causes)?;
        let mut config = SerializableRuleConfig::deserialize(&document).map_err(super::causes)?;
        let (_, message, advice) =
            KINDS.iter().find(|(id, ..)| *id == config.id).ok_or("its id is unknown")?;
        // JavaScript's rules serve TypeScript and TSX too.
        config.language = language;
        config.severity = Severity::Warning;
        config.message = (*message).into();
        config.note = Some((*advice).to_owned());
        Compiled::new(config, &Extra::of(&document)?)
    };
    compile().unwrap_or_else(|cause| panic!("a built-in rule is broken: {cause}\n{yaml}"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::patterns::Need;

    #[test]
    fn every_rule_compiles_and_has_keywords() {
        for pattern in LANGUAGES.iter().flat_map(|&(language, _)| patterns(language)) {
            let has_sql_keywords = pattern.keywords == vocabulary::SQL_KEYWORDS;
            assert_eq!(has_sql_keywords, pattern.compiled().need == Some(Need::Sql));
            assert!(!pattern.keywords.is_empty());
        }
    }
}
