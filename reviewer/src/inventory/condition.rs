//! When something holds, in a form that tells a wider condition from a reworded one.
//!
//! The operators of all languages are read by one parser. What lies between them is opaque.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::one_line;

/// Longer texts stay opaque, which bounds the parser's depth.
const LONGEST_TEXT: usize = 600;
/// Larger products stay opaque, since they grow exponentially.
const MOST_CLAUSES: usize = 64;

/// Holds when any of its clauses does.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Condition(BTreeSet<Clause>);

/// Holds when each of its terms has the value given.
type Clause = BTreeMap<String, bool>;

impl Condition {
    pub(crate) fn always() -> Self {
        Self([Clause::new()].into())
    }

    pub(crate) fn never() -> Self {
        Self(BTreeSet::new())
    }

    pub(crate) fn opaque(text: &str) -> Self {
        Self::term(one_line(text).replace('\'', "\""), true)
    }

    fn term(text: String, value: bool) -> Self {
        Self([[(text, value)].into()].into())
    }

    pub(crate) fn parse(text: &str) -> Self {
        Self::parse_with(text, &|_| None)
    }

    /// Parses a text in which `known` can give the meaning of some terms.
    pub(crate) fn parse_with(text: &str, known: &dyn Fn(&str) -> Option<Self>) -> Self {
        let text = &one_line(text);
        if text.len() > LONGEST_TEXT {
            return Self::opaque(text);
        }
        let parse = |part| Self::parse_with(part, known);
        let list = |inner| split(inner, &[","]).into_iter().filter(|p| !p.is_empty()).map(parse);

        if let parts @ [_, _, ..] = &split(text, &["||", " or "])[..] {
            Self::any(parts.iter().copied().map(parse))
        } else if let parts @ [_, _, ..] = &split(text, &["&&", " and "])[..] {
            Self::all(parts.iter().copied().map(parse))
        } else if let Some(inner) = arguments(text, "").or_else(|| arguments(text, "cfg!")) {
            parse(inner)
        } else if let Some(inner) = arguments(text, "any").filter(|list| !list.contains(" for ")) {
            Self::any(list(inner))
        } else if let Some(inner) = arguments(text, "all").filter(|list| !list.contains(" for ")) {
            Self::all(list(inner))
        } else if let Some(inner) = (arguments(text, "not"))
            .or_else(|| text.strip_prefix("not ").or_else(|| text.strip_prefix('!')))
        {
            parse(inner.trim_end_matches([',', ' '])).not()
        } else {
            known(text).unwrap_or_else(|| Self::parse_term(text))
        }
    }

    fn parse_term(text: &str) -> Self {
        match (text, &split(text, &[" === ", " == "])[..]) {
            ("true" | "True" | "1", _) => Self::always(),
            ("false" | "False" | "FALSE" | "0" | "None" | "nil" | "null" | "undefined", _) => {
                Self::never()
            }
            (_, [left, right]) if left == right && !left.contains('(') => Self::always(),
            _ => Self::opaque(text),
        }
    }

    pub(crate) fn any(conditions: impl IntoIterator<Item = Self>) -> Self {
        let clauses: BTreeSet<Clause> = conditions.into_iter().flat_map(|each| each.0).collect();
        let has_opposite = |clause: &Clause| {
            clause.len() == 1
                && clauses.contains(&clause.iter().map(|(term, is)| (term.clone(), !is)).collect())
        };
        if clauses.iter().any(|clause| clause.is_empty() || has_opposite(clause)) {
            return Self::always();
        }
        Self::simplified(clauses)
    }

    /// Drops each clause that only holds when a shorter one does.
    fn simplified(clauses: BTreeSet<Clause>) -> Self {
        if clauses.len() > MOST_CLAUSES {
            return Self(clauses);
        }
        let is_needed = |clause: &&Clause| {
            !clauses.iter().any(|other| other != *clause && includes(clause, other))
        };
        Self(clauses.iter().filter(is_needed).cloned().collect())
    }

    pub(crate) fn all(conditions: impl IntoIterator<Item = Self>) -> Self {
        conditions.into_iter().fold(Self::always(), |left, right| left.and(&right))
    }

    pub(crate) fn and(&self, other: &Self) -> Self {
        if self.0.len() * other.0.len() > MOST_CLAUSES {
            return Self::opaque(&format!("({self}) and ({other})"));
        }
        let join = |left: &Clause, right: &Clause| {
            let contradicts = left.iter().any(|(term, is)| right.get(term) == Some(&!is));
            (!contradicts).then(|| left.clone().into_iter().chain(right.clone()).collect())
        };
        Self::simplified(
            self.0.iter().flat_map(|l| other.0.iter().filter_map(move |r| join(l, r))).collect(),
        )
    }

    pub(crate) fn not(&self) -> Self {
        let negate = |clause: &Clause| {
            Self::any(clause.iter().map(|(term, is)| Self::term(term.clone(), !is)))
        };
        Self::all(self.0.iter().map(negate))
    }

    pub(crate) fn is_always(&self) -> bool {
        self.0.contains(&Clause::new())
    }

    pub(crate) fn is_never(&self) -> bool {
        self.0.is_empty()
    }

    /// This with each term replaced by what it stands for, where that is known.
    pub(crate) fn substitute(&self, meaning: impl Fn(&str) -> Option<Self>) -> Self {
        let term = |(text, &is): (&String, &bool)| match meaning(text) {
            Some(meaning) if is => meaning,
            Some(meaning) => meaning.not(),
            None => Self::term(text.clone(), is),
        };
        Self::any(self.0.iter().map(|clause| Self::all(clause.iter().map(term))))
    }

    pub(crate) fn terms(&self) -> impl Iterator<Item = &str> {
        self.0.iter().flat_map(Clause::keys).map(String::as_str)
    }

    /// The terms that some clause needs to be true.
    pub(crate) fn affirmed_terms(&self) -> impl Iterator<Item = &str> {
        self.0.iter().flatten().filter(|(_, is)| **is).map(|(term, _)| term.as_str())
    }

    /// The clauses that can hold when `other` does not.
    pub(crate) fn beyond(&self, other: &Self) -> Self {
        let is_covered = |clause: &Clause| other.0.iter().any(|wider| includes(clause, wider));
        Self(self.0.iter().filter(|clause| !is_covered(clause)).cloned().collect())
    }

    /// Whether this only trades some of the old clauses for as many others, as when a flag is
    /// renamed. A clause that lost a term, or had a number changed, is no such trade.
    pub(crate) fn rewords(&self, old: &Self) -> bool {
        let (gained, lost) = (self.beyond(old), old.beyond(self));
        let without_digits = |c: &Self| c.to_string().replace(|c: char| c.is_ascii_digit(), "");
        gained.0.len() <= lost.0.len() && without_digits(&gained) != without_digits(&lost)
    }
}

fn includes(clause: &Clause, part: &Clause) -> bool {
    part.iter().all(|(term, is)| clause.get(term) == Some(is))
}

impl fmt::Display for Condition {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let term = |(term, &is): (&String, &bool)| match (is, term.contains(' ')) {
            (true, _) => term.clone(),
            (false, false) => format!("not {term}"),
            (false, true) => format!("not ({term})"),
        };
        let clause = |clause: &Clause| clause.iter().map(term).collect::<Vec<_>>().join(" and ");
        out.write_str(&self.0.iter().map(clause).collect::<Vec<_>>().join(" or "))
    }
}

/// What is in the parentheses, if the text is one call of `function`.
pub(crate) fn arguments<'a>(text: &'a str, function: &str) -> Option<&'a str> {
    let inner = text.strip_prefix(function)?.trim_start().strip_prefix('(')?.strip_suffix(')')?;
    depths(inner).all(|(_, depth)| depth >= 0).then_some(inner)
}

/// Splits at each separator that is outside all brackets and strings, and trims the parts.
pub(crate) fn split<'a>(text: &'a str, separators: &[&str]) -> Vec<&'a str> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for (at, depth) in depths(text) {
        if depth == 0
            && at >= start
            && let Some(separator) = separators.iter().find(|&&s| text[at..].starts_with(s))
        {
            parts.push(text[start..at].trim());
            start = at + separator.len();
        }
    }
    parts.push(text[start..].trim());
    parts
}

/// The offset of each character outside strings, with the number of brackets open after it.
fn depths(text: &str) -> impl Iterator<Item = (usize, i32)> {
    let (mut depth, mut quote, mut is_escaped) = (0, None, false);
    text.char_indices().filter_map(move |(at, c)| {
        match (quote, c) {
            _ if is_escaped => is_escaped = false,
            (Some(_), '\\') => is_escaped = true,
            (Some(open), _) if c == open => quote = None,
            (None, '"' | '\'' | '`') => quote = Some(c),
            (None, '(' | '[' | '{') => depth += 1,
            (None, ')' | ']' | '}') => depth -= 1,
            _ => {}
        }
        quote.is_none().then_some((at, depth))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_same_logic_is_equal_in_any_syntax() {
        let expected = Condition::parse("a || (b && !c)");
        assert_eq!(Condition::parse("not c and b or a"), expected);
        assert_eq!(Condition::parse("any(a, all(b, not(c)),)"), expected);
        assert_eq!(Condition::parse("x == 'a || b'").to_string(), r#"x == "a || b""#);
    }

    #[test]
    fn disguised_constants_are_seen_through() {
        for text in ["not(any())", "x or True", "a || !a", "1 == 1"] {
            assert!(Condition::parse(text).is_always(), "{text}");
        }
        assert!(Condition::parse("all(unix, not(unix))").is_never());
    }

    #[test]
    fn widening_differs_from_narrowing_and_rewording() {
        let [old, narrower, wider] = ["a && b", "a && b && c", "a"].map(Condition::parse);
        assert!(narrower.beyond(&old).is_never());
        assert_eq!(wider.beyond(&old), wider);
        assert!(!wider.rewords(&old));
        assert!(Condition::parse("is_windows").rewords(&Condition::parse("windows")));
        assert!(!Condition::parse("v < 20").rewords(&Condition::parse("v < 18")));
    }
}
