//! The vocabulary that assertion libraries share.
//!
//! `assertNotEqual`, `refute_equal`, `ShouldNotEqual` and `not.toEqual` are all one matcher,
//! negated.

use super::chain::Link;
use super::tokens::Token;

#[rustfmt::skip]
const FILLERS: &[&str] = &[
    "assert", "debug", "prop", "expect", "should", "must", "to", "be", "is", "are", "have", "has",
    "been", "does", "a", "an", "and", "which", "that", "deep", "strict", "strictly", "async",
];
const NEGATIONS: &[&str] = &["not", "refute", "wont", "never"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Matcher {
    /// A name that only joins others, as `to` does, or asserts its argument, as `assert` does.
    Bare,
    Truth,
    Equal,
    Null,
    Present,
    Empty,
    Length,
    Compare(&'static str),
    Between,
    Near,
    Contains,
    In,
    Type,
    Raises,
    Message,
    Succeeds,
    Called,
    Other,
}

/// A matcher as one assertion uses it.
pub(super) struct Use<'t, 'a> {
    pub(super) matcher: Matcher,
    /// Its name in lower case, without fillers and negations.
    pub(super) word: String,
    pub(super) holds: bool,
    pub(super) arguments: Vec<&'t [Token<'a>]>,
    pub(super) types: &'t [Token<'a>],
}

impl<'t, 'a> Use<'t, 'a> {
    pub(super) fn of(link: &Link<'t, 'a>, mut holds: bool) -> Self {
        let mut word = String::new();
        for part in words(link.name) {
            if NEGATIONS.contains(&part.as_str()) {
                holds = !holds;
            } else if !FILLERS.contains(&part.as_str()) {
                word.push_str(&part);
            }
        }
        holds ^= matches!(word.as_str(), "false" | "falsy" | "falsey" | "ne");
        let matcher = Matcher::named(&word);
        Self { matcher, word, holds, arguments: link.arguments.clone(), types: link.types }
    }
}

impl Matcher {
    fn named(word: &str) -> Self {
        let begins = |beginnings: &[&str]| beginnings.iter().any(|it| word.starts_with(it));
        match word {
            "" => Self::Bare,
            _ if word.contains("snapshot") => Self::Other,
            "true" | "truthy" | "ok" | "false" | "falsy" | "falsey" => Self::Truth,
            "eq" | "ne" | "eql" | "eqnice" | "same" | "sameas" | "equivalent" | "exactly"
            | "containsexactly" | "containexactly" | "matcharray" | "elementsmatch" | "text"
            | "matcherror" => Self::Equal,
            "null" | "nil" | "none" | "undefined" => Self::Null,
            "defined" | "exist" | "exists" | "some" | "present" | "inthedocument" => Self::Present,
            "empty" => Self::Empty,
            "len" | "length" | "lengthof" | "size" | "count" | "single" => Self::Length,
            "gt" | "above" | "greater" | "greaterthan" | "after" => Self::Compare(">"),
            "lt" | "below" | "less" | "lessthan" | "before" => Self::Compare("<"),
            "ge" | "gte" | "least" | "atleast" => Self::Compare(">="),
            "le" | "lte" | "most" | "atmost" => Self::Compare("<="),
            "operator" | "numerically" => Self::Compare(""),
            "between" | "inrange" => Self::Between,
            "in" | "oneof" | "anyof" => Self::In,
            "instance" | "isinstance" | "instanceof" | "kindof" | "type" | "oftype" | "typeof"
            | "instanceoftype" | "assignablefrom" | "assignable" => Self::Type,
            "noerror" | "iferror" | "succeed" => Self::Succeeds,
            "err" | "error" | "thrownby" | "occurred" => Self::Raises,
            "indelta" | "inepsilon" | "within" | "withinduration" | "absdiffeq" | "relativeeq" => {
                Self::Near
            }
            "hasattr" | "property" | "key" | "keys" | "subset" | "errorcontains" | "search" => {
                Self::Contains
            }
            _ if begins(&["greater"]) => Self::Compare(">="),
            _ if begins(&["less"]) => Self::Compare("<="),
            _ if ["close", "almost", "approx"].iter().any(|it| word.contains(it)) => Self::Near,
            _ if begins(&["throw", "raise", "reject", "panic", "warns"]) => Self::Raises,
            _ if begins(&["message", "withmessage"]) => Self::Message,
            _ if begins(&["called", "awaited", "lastcalled", "nthcalled", "anycall"]) => {
                Self::Called
            }
            _ if begins(&["equal"]) || word.ends_with("equal") || word.ends_with("equals") => {
                Self::Equal
            }
            _ if begins(&["contain", "include", "match", "regex", "start", "end"]) => {
                Self::Contains
            }
            "prefix" | "suffix" => Self::Contains,
            // Testify has a twin of each function that takes a format.
            _ => word
                .strip_suffix('f')
                .filter(|it| !it.ends_with('f'))
                .map_or(Self::Other, Self::named),
        }
    }
}

/// The words of a name in any style, in lower case.
pub(super) fn words(name: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut previous = '_';
    for c in name.chars() {
        if c == '_' || (c.is_uppercase() && previous.is_lowercase()) {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| c.is_alphanumeric()) {
            word.push(c.to_ascii_lowercase());
        }
        previous = c;
    }
    words
}
