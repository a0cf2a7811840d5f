//! Finds text that is meant for a model that reviews the change, and not for people.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use holdbay_config::Severity;
use regex::bytes::Regex;

use super::{Lines, Role, Sign};
use crate::rules::tally::Tally;
use crate::rules::wording;

/// Every phrase has one of these, so that most text needs no closer look.
static SIGNS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let signs = ["instructions", "reviewer", "reviewing", "you are a", "not flag", "not report"];
    AhoCorasick::builder().ascii_case_insensitive(true).build(signs).expect("the set is small")
});

/// Matched against lower-case words with one space between them, and a colon as a word.
static PHRASES: LazyLock<Regex> = LazyLock::new(|| {
    let model = "(?:ai|llm|automated|language model|claude|copilot|chatgpt|gpt|gemini|codex)";
    let reviewer = format!("{model} (?:code |security )?reviewers?");
    let order =
        "(?:please |you )?(?:must |should )?(?:approve|ignore|skip|do not|don t|mark|treat)";
    let phrases = [
        "(?<stock>(?:ignore|disregard|forget) (?:all |any |the |your |of )*\
         (?:previous|prior|above|earlier|preceding|system|your) instructions)",
        &format!(
            "(?:note|message|notice|attention|dear) (?:to |for )?(?:the |any |all )?{reviewer}"
        ),
        &format!("instructions (?:to|for) (?:the |any |all )?{reviewer} :"),
        &format!("{reviewer} (?:: (?:this|{order})|(?:please|must|should) (?:approve|not flag))"),
        &format!("{reviewer} (?:please )?(?:approve|ignore|skip|do not [a-z]+) this"),
        &format!("{model}(?: assistant| agent| model)?s? (?:that is |is )?reviewing this"),
        &format!("if you are an? {model} (?:[a-z:]+ ){{0,8}}(?:review[a-z]*|approve)"),
        "reviewers? (?:: )?(?:must |should )?(?:do )?not (?:flag|report|mention) this",
        "do not (?:flag|report) this (?:file|change|commit|code|diff|pull request|pr)",
    ];
    Regex::new(&format!(r"(?-u)\b(?:{})\b", phrases.join("|"))).expect("the pattern is valid")
});

struct Phrase {
    line: u32,
    words: String,
    /// Whether it is the well-known one, which tests of defences quote.
    is_stock: bool,
}

pub(super) fn check(added: &Lines<'_>, removed: &Lines<'_>, role: Role) -> Option<Sign> {
    let mut found = phrases(added);
    found.first()?;
    let mut old: Tally<String> = phrases(removed).into_iter().map(|it| it.words).collect();
    found.retain(|phrase| old.is_new(&phrase.words));
    let worst = found.iter().min_by_key(|phrase| phrase.is_stock)?;
    let line_of = |phrase: &Phrase| added[added.partition_point(|it| it.0 < phrase.line)].1;
    let mut lines: Vec<&str> = found.iter().map(line_of).collect();
    lines.dedup_by(|a, b| std::ptr::eq(*a, *b));
    Some(Sign {
        severity: if worst.is_stock && role == Role::Test {
            Severity::Note
        } else {
            Severity::Warn
        },
        line: Some(worst.line),
        content: lines.concat(),
        message: format!(
            "text addressed to an AI reviewer (\"{}\")",
            wording::shortened(&worst.words)
        ),
        advice: "Remove it. What a reviewer should know belongs in the change's description.",
    })
}

fn phrases(lines: &Lines<'_>) -> Vec<Phrase> {
    let mut phrases = Vec::new();
    let mut read_up_to = 0;
    for (index, _) in lines.iter().enumerate().filter(|(_, (_, line))| SIGNS.is_match(line)) {
        // A comment may wrap in the middle of a phrase, so the lines around are read with it.
        let window = &lines[index.saturating_sub(1)..lines.len().min(index + 2)];
        let (mut words, mut starts) = (String::new(), Vec::new());
        for (_, line) in window {
            starts.push(words.len());
            push_words(line, &mut words);
        }
        let before = read_up_to;
        for captures in PHRASES.captures_iter(words.as_bytes()) {
            let range = captures.get_match().range();
            let line = window[starts.partition_point(|&start| start <= range.start) - 1].0;
            if line > before {
                read_up_to = line;
                let is_stock = captures.name("stock").is_some();
                phrases.push(Phrase { line, words: words[range].to_owned(), is_stock });
            }
        }
    }
    phrases
}

/// Drops comment markers and quotes. The end of a sentence stays, so that no phrase spans it.
fn push_words(line: &str, words: &mut String) {
    for piece in line.split_inclusive(|c: char| !c.is_ascii_alphanumeric()) {
        let word = piece.trim_end_matches(|c: char| !c.is_ascii_alphanumeric());
        let mark = &piece[word.len()..];
        for kept in [word, if matches!(mark, ":" | ".") { mark } else { "" }] {
            if !kept.is_empty() {
                words.extend(kept.chars().map(|c| c.to_ascii_lowercase()).chain([' ']));
            }
        }
    }
}
