//! Recognises assertions that hold whatever the code under test does.

use super::statement::is_string;
use super::syntax::Syntax;
use crate::inventory::Condition;

/// Pairs of spellings of which the second denies the first.
const OPPOSITES: &[(&str, &str)] = &[
    (".is_ok()", ".is_err()"),
    (".is_some()", ".is_none()"),
    (" is ", " is not "),
    (" === ", " !== "),
    (" == ", " != "),
];
/// The words of an assertion that bring in no value of their own.
#[rustfmt::skip]
const NEUTRAL: &[&str] = &[
    "AreEqual", "Be", "BeFalse", "BeTrue", "Equal", "False", "IsFalse", "IsTrue", "None", "Should",
    "ShouldBe", "True", "be", "be_truthy", "eq", "equal", "expect", "false", "is", "isEqualTo",
    "isTrue", "not", "ok", "require", "self", "strictEqual", "t", "to", "toBe", "toBeDefined",
    "toBeFalsy", "toBeTruthy", "toEqual", "true",
];
const DECLARERS: &[&str] =
    &["String", "bool", "boolean", "const", "double", "final", "int", "let", "string", "var"];

/// Whether an expression is true of every value, as `r.is_ok() || r.is_err()` is.
pub(super) fn is_always_true(claim: &str) -> bool {
    let has_choice = claim.contains("||") || claim.contains(" or ");
    let meaning = |term: &str| {
        if term.strip_suffix(" >= 0").is_some_and(is_length) {
            return Some(Condition::always());
        }
        let (plain, denial) = OPPOSITES.iter().find(|it| has_choice && term.contains(it.1))?;
        Some(Condition::opaque(&term.replacen(denial, plain, 1)).not())
    };
    Condition::parse_with(claim, &meaning).is_always()
}

pub(super) fn is_length(value: &str) -> bool {
    let is_measure = [".length", ".len()", ".size()"].iter().any(|it| value.ends_with(it))
        || (value.starts_with("len(") && value.ends_with(')'));
    is_measure && !value.contains(' ')
}

/// Whether an assertion only reads variables that the lines right above it set to literals.
///
/// With nothing in between, no code under test can have changed them.
pub(super) fn reads_only_literals(assertion: Syntax<'_>) -> bool {
    const REACH: usize = 400;
    let (code, start) = (assertion.text(), assertion.range().start);
    let from = assertion.source.floor_char_boundary(start.saturating_sub(REACH));
    let mut lines = assertion.source.get(from..start).unwrap_or_default().rsplit('\n');
    let Some(indent) = lines.next().filter(|it| it.trim().is_empty()) else { return false };
    let lines = lines.filter(|line| !line.trim().is_empty());
    let names: Vec<_> =
        lines.map_while(|line| set_to_a_literal(line.strip_prefix(indent)?)).collect();
    if names.is_empty() || code.len() > REACH || code.contains(['`', '{', '@']) {
        return false;
    }
    let words = || {
        let unquoted = code.split(['"', '\'']).step_by(2);
        unquoted.flat_map(|it| it.split(|c| !is_word(c))).filter(|it| it.starts_with(is_initial))
    };
    let is_neutral =
        |word: &str| NEUTRAL.contains(&word) || word.starts_with("assert") || word == "Assert";
    words().any(|word| names.contains(&word))
        && words().all(|word| names.contains(&word) || is_neutral(word))
}

/// The variable in a line such as `const ok = true;`. One with a type of the project's own may be
/// there to test a conversion.
fn set_to_a_literal(line: &str) -> Option<&str> {
    let (left, value) = line.split_once(" = ").or_else(|| line.split_once(" := "))?;
    let value = value.split(" //").next()?.split(" #").next()?.trim_end().trim_end_matches(';');
    let is_literal = ["true", "false"].iter().any(|it| it.eq_ignore_ascii_case(value))
        || is_string(value)
        || (value.starts_with(|c: char| c.is_ascii_digit()) && value.parse::<f64>().is_ok());
    let mut words = left.rsplit(' ');
    let name = words.next().filter(|name| name.chars().all(is_word))?;
    (is_literal && words.all(|word| DECLARERS.contains(&word))).then_some(name)
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn is_initial(c: char) -> bool {
    !c.is_ascii_digit()
}
