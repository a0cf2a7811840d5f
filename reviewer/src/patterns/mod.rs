//! Searches source code for syntax patterns, written as ast-grep rules.
//!
//! A rule finds a place that is dangerous, such as a call to a shell. Under `metadata.holdbay` it
//! may name `keywords`, without which a line is not worth parsing, and a [`Need`] that a value must
//! meet, which [`flow`] decides. Rules are matched node by node and never through ast-grep's
//! scanner, which would obey `ast-grep-ignore` comments.

mod bindings;
mod builtin;
mod flow;
mod need;
mod search;
mod vocabulary;

use std::error::Error;
use std::sync::OnceLock;

use ast_grep_config::{GlobalRules, RuleCollection, RuleConfig, SerializableRuleConfig};
use ast_grep_language::SupportLang;
use holdbay_config::{ReviewSettings, RuleFile};
use serde::Deserialize;

pub(crate) use flow::Origin;
use need::{Need, Subject};
pub(crate) use search::{Match, SearchError};

use crate::paths;

/// The languages whose grammars are built in. ast-grep panics on any other.
const LANGUAGES: &[(SupportLang, &[&str])] = &[
    (SupportLang::CSharp, &["cs"]),
    (SupportLang::Go, &["go"]),
    (SupportLang::Java, &["java"]),
    (SupportLang::JavaScript, &["cjs", "js", "jsx", "mjs"]),
    (SupportLang::Python, &["py", "pyw"]),
    (SupportLang::Ruby, &["gemspec", "rake", "rb", "ru"]),
    (SupportLang::Rust, &["rs"]),
    (SupportLang::Tsx, &["tsx"]),
    (SupportLang::TypeScript, &["cts", "mts", "ts"]),
];

/// Checks that the operator's rules can be used. An error names the file, the rule and the cause.
pub(crate) fn check_settings(settings: &ReviewSettings) -> Result<(), String> {
    Patterns::load(settings).map(drop)
}

/// Whether patterns can be searched for in a file.
pub(crate) fn applies_to(path: &str) -> bool {
    language_of(path).is_some()
}

fn language_of(path: &str) -> Option<SupportLang> {
    let extension = paths::extension(path);
    let claims = |known: &[&str]| known.iter().any(|it| it.eq_ignore_ascii_case(extension));
    LANGUAGES.iter().find(|(_, known)| claims(known)).map(|&(language, _)| language)
}

/// The built-in patterns and the operator's own.
pub(crate) struct Patterns {
    operators: Vec<Pattern>,
}

impl Patterns {
    pub(crate) fn load(settings: &ReviewSettings) -> Result<Self, String> {
        let mut operators = Vec::new();
        for file in &settings.pattern_files {
            let name_file = |cause| format!("{}: {cause}", file.path.display());
            operators.extend(read_rule_file(file).map_err(name_file)?);
        }
        Ok(Self { operators })
    }

    fn of(&self, language: SupportLang) -> impl Iterator<Item = &Pattern> {
        let own = self.operators.iter().filter(move |pattern| pattern.language == language);
        builtin::patterns(language).iter().chain(own)
    }
}

struct Pattern {
    language: SupportLang,
    /// Empty if every line is worth a look.
    keywords: Vec<String>,
    source: Source,
}

enum Source {
    /// Compiled when one of its keywords is first seen.
    Builtin(&'static str, OnceLock<Compiled>),
    Operator(Compiled),
}

impl Pattern {
    fn compiled(&self) -> &Compiled {
        match &self.source {
            Source::Builtin(yaml, cell) => {
                cell.get_or_init(|| builtin::compile(yaml, self.language))
            }
            Source::Operator(compiled) => compiled,
        }
    }
}

struct Compiled {
    /// One rule. The collection applies its `files`, `ignores` and `severity: off`.
    rule: RuleCollection<SupportLang>,
    subject: Subject,
    need: Option<Need>,
}

impl Compiled {
    fn new(config: SerializableRuleConfig<SupportLang>, extra: &Extra) -> Result<Self, String> {
        if !LANGUAGES.iter().any(|(known, _)| *known == config.language) {
            let known: Vec<String> = LANGUAGES.iter().map(|(it, _)| it.to_string()).collect();
            let (language, known) = (config.language, known.join(", "));
            return Err(format!("the language {language} is not supported, only {known}"));
        }
        let rule = RuleConfig::try_from(config, &GlobalRules::default()).map_err(causes)?;
        let rule = RuleCollection::try_new(vec![rule]).map_err(causes)?;
        Ok(Self { rule, subject: extra.subject, need: extra.needs })
    }
}

/// What a rule says under `metadata.holdbay`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Extra {
    keywords: Vec<String>,
    subject: Subject,
    needs: Option<Need>,
}

impl Extra {
    fn of(document: &serde_json::Value) -> Result<Self, String> {
        let extra = document.pointer("/metadata/holdbay");
        extra.map_or_else(|| Ok(Self::default()), Self::deserialize).map_err(causes)
    }
}

fn read_rule_file(file: &RuleFile) -> Result<Vec<Pattern>, String> {
    // Each document is first read as plain data, so that an error can name its rule.
    let documents: Vec<serde_json::Value> =
        ast_grep_config::from_multiple(&file.text).map_err(causes)?;
    let read = |(number, document): (usize, &serde_json::Value)| {
        let id = document["id"].as_str().filter(|id| !id.is_empty());
        let id = id.ok_or_else(|| format!("rule {number} has no id"))?;
        read_rule(document).map_err(|cause| format!("rule {id}: {cause}"))
    };
    (1..).zip(&documents).map(read).collect()
}

fn read_rule(document: &serde_json::Value) -> Result<Pattern, String> {
    let config = SerializableRuleConfig::<SupportLang>::deserialize(document).map_err(causes)?;
    let (language, extra) = (config.language, Extra::of(document)?);
    if extra.keywords.iter().any(String::is_empty) {
        return Err("a keyword is empty".to_owned());
    }
    let source = Source::Operator(Compiled::new(config, &extra)?);
    Ok(Pattern { language, keywords: extra.keywords, source })
}

/// An error with all its causes, since ast-grep's outermost message is a generic one.
fn causes(error: impl Error) -> String {
    let chain = std::iter::successors(Some(&error as &dyn Error), |&error| error.source());
    let messages = chain.map(|error| error.to_string().trim_end_matches('.').to_owned());
    messages.collect::<Vec<_>>().join(": ")
}
