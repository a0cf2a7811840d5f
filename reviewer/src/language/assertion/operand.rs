//! Reduces the two sides of a comparison to what stays the same when they are respelled.

use super::tokens::Token;
use crate::inventory::assertion::{Atoms, LENGTH};

/// Words that change a value's type or wait for it, and leave it the same value.
#[rustfmt::skip]
const TRANSPARENT: &[&str] = &[
    "await", "self", "this", "new", "mut", "unwrap", "clone", "as_ref", "as_str", "as_slice",
    "to_string", "to_owned", "into", "vec", "str", "String", "string", "toString", "ToString",
    "to_s", "list", "typeof",
];
const LENGTHS: &[&str] = &["len", "length", "Length", "Len", "size", "count", "Count"];
const NULLS: &[&str] = &["None", "null", "nil", "undefined"];
#[rustfmt::skip]
const WILDCARDS: &[&str] = &[
    "_", "..", "ANY", "any", "anything", "Anything", "anyString", "anyInt", "anyLong", "IsAny",
    "Any", "objectContaining", "arrayContaining", "stringContaining", "stringMatching",
    "hash_including", "a_kind_of", "kind_of", "instance_of", "an_instance_of",
];

pub(super) fn atoms(tokens: &[Token<'_>]) -> Atoms {
    let mut atoms = Vec::new();
    each_leaf(tokens, &mut |token| match token {
        Token::Word(word) if NULLS.contains(word) => atoms.push("null".to_owned()),
        Token::Word(word @ ("True" | "False")) => atoms.push(word.to_ascii_lowercase()),
        Token::Word(word) if TRANSPARENT.contains(word) => {}
        Token::Word(text) | Token::Number(text) | Token::Text(text) if !text.is_empty() => {
            atoms.push((*text).to_owned());
        }
        _ => {}
    });
    atoms
}

pub(super) fn subject(tokens: &[Token<'_>]) -> Atoms {
    let measured = match ungrouped(tokens) {
        [Token::Word("len"), Token::Group('(', inside)] => &inside[..],
        [whole @ .., Token::Sign("." | "?."), last] if last.is_any(LENGTHS) => whole,
        [whole @ .., Token::Sign("."), last, Token::Group('(', inside)]
            if last.is_any(LENGTHS) && inside.is_empty() =>
        {
            whole
        }
        _ => return atoms(tokens),
    };
    [atoms(measured), vec![LENGTH.to_owned()]].concat()
}

pub(super) fn each_leaf<'a>(tokens: &[Token<'a>], visit: &mut impl FnMut(&Token<'a>)) {
    for token in tokens {
        match token {
            Token::Group(_, inside) => each_leaf(inside, visit),
            leaf => visit(leaf),
        }
    }
}

pub(super) fn ungrouped<'t, 'a>(mut tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    while let [Token::Group('(', inside)] = tokens {
        tokens = inside;
    }
    tokens
}

pub(super) fn is_null(tokens: &[Token<'_>]) -> bool {
    matches!(tokens, [only] if only.is_any(NULLS))
}

pub(super) fn boolean(tokens: &[Token<'_>]) -> Option<bool> {
    match tokens {
        [Token::Word("true" | "True")] => Some(true),
        [Token::Word("false" | "False")] => Some(false),
        _ => None,
    }
}

/// How many places of an expected value accept anything.
pub(super) fn wildcards(tokens: &[Token<'_>]) -> usize {
    let mut count = 0;
    each_leaf(tokens, &mut |token| count += usize::from(token.is_any(WILDCARDS)));
    count
}

/// Whether the second operand looks more like the value under test than the first.
pub(super) fn are_reversed(first: &[Token<'_>], second: &[Token<'_>], on_a_tie: bool) -> bool {
    let (first, second) = (fixedness(first), fixedness(second));
    first > second || (first == second && on_a_tie)
}

/// How much an operand looks like a value that the test's author chose.
fn fixedness(tokens: &[Token<'_>]) -> u8 {
    let is_capital = |word: &str| word.starts_with(char::is_uppercase);
    let is_method = |three: &[Token<'_>]| {
        matches!(three, [Token::Sign("."), Token::Word(_), Token::Group('(', _)])
    };
    match tokens {
        _ if is_null(tokens) || boolean(tokens).is_some() => 3,
        [Token::Number(_) | Token::Text(_), ..] | [Token::Sign("-" | ":"), _] => 3,
        [Token::Group('[' | '{', _), ..] | [Token::Word("vec" | "new"), ..] => 2,
        _ if names_an_expectation(tokens) => 2,
        [Token::Word(word), ..] if is_capital(word) && !tokens.windows(3).any(is_method) => 1,
        [.., Token::Word(last)] if last.starts_with("Err") && *last != "Error" => 1,
        _ => 0,
    }
}

fn names_an_expectation(tokens: &[Token<'_>]) -> bool {
    let beginnings = ["expect", "Expect", "EXPECT", "want", "approx"];
    tokens.iter().any(|token| {
        matches!(token, Token::Word(word) if beginnings.iter().any(|it| word.starts_with(it)))
    })
}
