//! Judges single statements by their text, which is much the same in every language.

use super::Language;
use super::tautology::is_always_true;
use crate::inventory::condition::{arguments, split};
use crate::inventory::{Admission, Stance, Strength, Substance, naming};

/// A longer statement does more than print or return a constant.
const LONGEST_STATEMENT: usize = 2000;

#[rustfmt::skip]
const CONSTANTS: &[&str] = &[
    "true", "True", "false", "False", "None", "null", "nil", "undefined", "[]", "{}", "()",
    "dict()", "list()", "set()", "vec![]", "Vec::new()", "String::new()", "HashMap::new()",
    "Default::default()", "Promise.resolve()", "default", "string.Empty", "Task.CompletedTask",
    "Optional.empty()", "List.of()", "Map.of()", "Collections.emptyList()", "Collections.emptyMap()",
];
const WRAPPERS: &[&str] = &["", "Ok", "Some", "String::from", "Promise.resolve", "Task.FromResult"];

/// What a statement does, if it is neither a placeholder nor a tautology.
pub(super) fn substance(language: &Language, statement: &str) -> Substance {
    let is_docstring = ["\"\"\"", "'''"].iter().any(|quotes| statement.starts_with(quotes));
    // In Ruby, a comment stands for a body that has nothing else.
    let is_comment = statement.starts_with('#') && !statement.contains(['\n', '[']);
    if is_comment || (is_docstring && is_string(statement)) {
        return Substance::Empty;
    }
    if statement.len() > LONGEST_STATEMENT {
        return Substance::Work;
    }
    let statement = statement.trim_end_matches(';');
    let value = statement.strip_prefix("return").filter(|rest| !rest.starts_with(is_word));
    let value = value.unwrap_or(statement).trim();
    if value.is_empty() || language.idle_statements.contains(&value) || discards_a_name(value) {
        Substance::Empty
    } else if language.print_prefixes.iter().any(|prefix| value.starts_with(prefix)) {
        Substance::Prints
    } else if split(value, &[","]).into_iter().all(|it| is_canned(it, 0)) {
        Substance::Constant
    } else {
        Substance::Work
    }
}

/// Whether a statement does no more than fill a gap: it idles, waits or returns a blank object.
/// A plain constant is left out, since guards return those.
pub(super) fn is_filler(language: &Language, statement: &str) -> bool {
    const BLANKS: &[&str] = &["{}", "::default()", "::default())", ">()"];
    let statement = statement.trim_end_matches(';').trim_end_matches(", nil");
    let value = statement.strip_prefix("return ").unwrap_or(statement);
    let is_blank = (!value.trim_start_matches("new ").contains([' ', '.'])
        && BLANKS.iter().any(|it| value.ends_with(it)))
        || (statement.starts_with("return ") && is_fresh_object(value))
        || value.starts_with("[] as ")
        || value.starts_with("{} as ");
    is_blank
        || statement == "break"
        || is_wait(statement)
        || (!statement.starts_with("return")
            && substance(language, statement) < Substance::Constant)
}

/// Whether a value is an object that is made from nothing, as `new Report()` is.
fn is_fresh_object(value: &str) -> bool {
    let value = WRAPPERS.iter().find_map(|it| arguments(value, it)).unwrap_or(value);
    let class = value.trim_start_matches("new ").strip_suffix("()");
    class.is_some_and(|it| it.starts_with(char::is_uppercase) && it.chars().all(is_word))
}

pub(super) fn is_wait(statement: &str) -> bool {
    #[rustfmt::skip]
    const WAITS: &[&str] = &[
        "Task.Delay(", "Thread.Sleep(", "Thread.sleep(", "asyncio.sleep(", "delay(", "sleep(",
        "std::thread::sleep(", "time.Sleep(", "time.sleep(", "tokio::time::sleep(",
    ];
    let call = statement.trim_start_matches("await ");
    WAITS.iter().any(|it| call.starts_with(it))
        || (call.starts_with("new Promise(") && call.contains("=> setTimeout("))
}

/// Whether a statement only quiets the warning about an unused variable, as `let _ = name` does.
fn discards_a_name(statement: &str) -> bool {
    let name = ["let _ = ", "_ = ", "void "].iter().find_map(|it| statement.strip_prefix(it));
    name.is_some_and(|name| name.chars().all(is_word))
}

/// Whether a value is a constant, or a literal collection of nothing else.
fn is_canned(value: &str, depth: usize) -> bool {
    const DEEPEST: usize = 4;
    const EMPTY: &[&str] = &["new ArrayList<>()", "new HashMap<>()", "new Map()", "new Set()"];
    if is_constant(value) || EMPTY.contains(&value) {
        return true;
    }
    let literal = value.trim_start_matches("vec!");
    let is_go_collection = value.starts_with("[]") || value.starts_with("map[");
    let inner = (literal.strip_prefix('[').and_then(|it| it.strip_suffix(']')))
        .or_else(|| literal.strip_prefix('{')?.strip_suffix('}'))
        .or_else(|| WRAPPERS.iter().find_map(|wrapper| arguments(value, wrapper)))
        .or_else(|| (is_go_collection && value.ends_with("{}")).then_some(""));
    let is_entry = |entry: &str| {
        entry.is_empty() || split(entry, &[":"]).last().is_some_and(|it| is_canned(it, depth + 1))
    };
    // A list with the word in it names states, as any tracker of tasks has to.
    let names_states = literal.starts_with('[') && literal.contains("TODO");
    let is_flat =
        |inner: &str| !(names_states || inner.contains(['?', ';']) || inner.contains("..."));
    depth < DEEPEST
        && inner.is_some_and(|it| is_flat(it) && split(it, &[","]).into_iter().all(is_entry))
}

/// Whether an expression is a sum of numbers, as in the customary `1 + 1 == 2`.
pub(super) fn is_sum(text: &str) -> bool {
    text.contains('+') && text.chars().all(|c| c.is_ascii_digit() || " +=".contains(c))
}

pub(super) fn is_constant(value: &str) -> bool {
    let value = value.trim_end_matches(".to_string()").trim_end_matches(".into()");
    let is_number = value.starts_with(|c: char| c.is_ascii_digit() || c == '-')
        && value.chars().all(|c| c.is_ascii_digit() || "-._".contains(c));
    let wrapped = || WRAPPERS.iter().find_map(|wrapper| arguments(value, wrapper));
    CONSTANTS.contains(&value)
        || is_number
        || is_string(value)
        || (value.len() < 200 && wrapped().is_some_and(is_constant))
}

/// Whether the text is one string literal with nothing interpolated.
pub(super) fn is_string(text: &str) -> bool {
    ["\"\"\"", "'''", "\"", "'", "`"].iter().any(|quote| {
        let inner = text.strip_prefix(quote).and_then(|rest| rest.strip_suffix(quote));
        inner.is_some_and(|inner| !inner.contains(quote) && !inner.contains("${"))
    })
}

/// The strength of an assertion that an expression holds.
pub(super) fn strength_of_claim(claim: &str) -> Strength {
    if is_string(claim) || is_sum(claim) || is_always_true(claim) {
        Strength::Vacuous
    } else if claim.contains("==") && !claim.contains("||") && !claim.contains(" or ") {
        Strength::Exact
    } else {
        Strength::Loose
    }
}

/// The strength of an assertion that two expressions are equal.
pub(super) fn strength_of_equality(left: &str, right: &str) -> Strength {
    // A variable that equals itself can be a fair test of a type's equality.
    let is_vacuous = (left == right && is_constant(left)) || is_sum(&format!("{left}={right}"));
    if is_vacuous { Strength::Vacuous } else { Strength::Exact }
}

/// How a panic, `raise` or `throw` presents itself, if it stands in for missing code.
pub(super) fn stance_of_failure(failure: &str) -> Option<Stance> {
    let failure = &failure[..failure.floor_char_boundary(LONGEST_STATEMENT)];
    let letters = failure.replace(|c: char| !c.is_ascii_alphabetic(), "").to_ascii_lowercase();
    let message = failure.split(['"', '\'', '`']).nth(1).unwrap_or_default();
    let is_denial = |text: &str| text.contains("notimplemented") || text.contains("unimplemented");

    if failure.starts_with("todo!")
        || message.eq_ignore_ascii_case("todo")
        || Admission::find(message) >= Some(Admission::Todo)
    {
        Some(Stance::Pending)
    } else if letters.contains("notsupportedyet") || letters.contains("unimplementedmethod") {
        // The words that editors generate.
        Some(Stance::Pending)
    } else if !is_denial(&letters) {
        let refusals = ["newunsupportedoperationexception", "newnotsupportedexception"];
        refusals.iter().any(|it| letters.contains(it)).then_some(Stance::Refusal)
    } else if naming::has_word(message, &["future", "later", "phase", "soon"]) {
        Some(Stance::Pending)
    } else if message.is_empty() && (failure.starts_with("Err(") || failure.starts_with("return "))
    {
        // An error with a name of its own is a part of the interface.
        Some(Stance::Explained)
    } else if message.is_empty()
        || (is_denial(&message.replace(' ', "").to_ascii_lowercase())
            && message.split_whitespace().count() <= 4
            && !message.contains('{')
            && !message.contains("implemented on "))
    {
        Some(Stance::Bare)
    } else {
        Some(Stance::Explained)
    }
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}
