//! Works out the size of a bound or a tolerance, through units and variables.

use super::Reader;
use super::chain::{keyword, links};
use super::operand::{atoms, ungrouped};
use super::tokens::{Token, split};
use crate::inventory::assertion::Quantity;

/// How many variables are followed, one defined by the next.
const MOST_HOPS: usize = 3;
/// Longer expressions are not worked out, which bounds the work that one variable can cause.
const MOST_TOKENS: usize = 24;
/// What an unknown term counts as. Sizes and durations are positive and seldom small.
const STAND_IN: f64 = 1000.0;
/// Parts of the names of units, each with its length in seconds.
const UNITS: &[(&str, f64)] = &[
    ("nano", 1e-9),
    ("micro", 1e-6),
    ("milli", 1e-3),
    ("sec", 1.0),
    ("minute", 60.0),
    ("mins", 60.0),
    ("hour", 3600.0),
];

impl Reader<'_> {
    pub(super) fn quantity(self, tokens: &[Token<'_>]) -> Quantity {
        self.evaluate(tokens, MOST_HOPS)
    }

    fn evaluate(self, tokens: &[Token<'_>], hops: usize) -> Quantity {
        let tokens = ungrouped(tokens);
        if tokens.len() > MOST_TOKENS {
            return unknown(tokens);
        }
        // A limit that depends on the machine, as `CI ? 900 : 90` does, counts at its greatest.
        if let Some((first, second)) = choices(tokens) {
            let (first, second) = (self.evaluate(first, hops), self.evaluate(second, hops));
            return if first.value > second.value { first } else { second };
        }
        for signs in [&["+", "-"][..], &["*", "/"], &["<<", "**"]] {
            let is_infix =
                |&at: &usize| tokens[at].is_any(signs) && !matches!(tokens[at - 1], Token::Sign(_));
            if let Some(at) = (1..tokens.len()).rfind(is_infix) {
                let (left, right) = (&tokens[..at], &tokens[at + 1..]);
                return combine(self.evaluate(left, hops), &tokens[at], self.evaluate(right, hops));
            }
        }
        self.term(tokens, hops).unwrap_or_else(|| unknown(tokens))
    }

    fn term(self, tokens: &[Token<'_>], hops: usize) -> Option<Quantity> {
        match tokens {
            [Token::Number(digits)] => return number(digits).map(Quantity::known),
            [Token::Sign("-"), rest @ ..] => return Some(scaled(self.evaluate(rest, hops), -1.0)),
            [Token::Sign("&" | "*"), rest @ ..] | [rest @ .., Token::Word("as"), _] => {
                return Some(self.evaluate(rest, hops));
            }
            // A cast, as in `(int) limit`.
            [Token::Group('(', inside), rest @ ..]
                if inside.len() == 1 && matches!(rest, [Token::Word(_) | Token::Group(..), ..]) =>
            {
                return Some(self.evaluate(rest, hops));
            }
            _ => {}
        }
        let link = links(tokens, false).pop().filter(|link| link.is_last)?;
        match (&link.arguments[..], link.receiver) {
            ([argument], _) => {
                let (name, amount) = keyword(argument).unwrap_or((link.name, argument));
                let mut amount = self.evaluate(amount, hops);
                // Any other function is taken to grow with its argument, as `ms(50)` does.
                let Some(unit) = unit(name) else {
                    amount.unknowns.insert(name.to_owned());
                    return Some(amount);
                };
                Some(scaled(amount, unit))
            }
            ([], [Token::Word("time")]) => unit(link.name).map(Quantity::known),
            ([], [Token::Number(digits)]) => {
                Some(Quantity::known(number(digits)? * unit(link.name)?))
            }
            // Another unit of the same amount, as in `limit.toMillis()`.
            ([], amount @ [_, ..])
                if unit(link.name).is_some()
                    && self.script.limit_named(link.name, self.line).is_none() =>
            {
                let mut amount = self.evaluate(amount, hops);
                amount.unknowns.insert(link.name.to_owned());
                Some(amount)
            }
            ([], [] | [Token::Word(_)]) if hops > 0 => {
                let value = self.script.tokens(self.script.limit_named(link.name, self.line)?);
                Some(self.evaluate(&value, hops - 1))
            }
            _ => None,
        }
    }

    /// The number of entries of a list, written out or in a variable.
    pub(super) fn entries(self, tokens: &[Token<'_>]) -> Option<usize> {
        let count = |tokens: &[Token<'_>]| match tokens {
            [Token::Group(_, inside)]
            | [Token::Sign("&"), Token::Group('[', inside)]
            | [Token::Word("vec" | "w"), .., Token::Group('[', inside)]
            | [Token::Word("List" | "Set" | "Arrays"), _, _, Token::Group('(', inside)] => {
                // A comprehension has as many as it finds.
                let is_written_out = !inside.iter().any(|token| token.is_any(&["for"]));
                is_written_out.then(|| split(inside, &[","]).len())
            }
            _ => None,
        };
        match tokens {
            [Token::Word(name)] => {
                count(&self.script.tokens(self.script.limit_named(name, self.line)?))
            }
            _ => count(tokens),
        }
    }
}

fn combine(mut left: Quantity, sign: &Token<'_>, right: Quantity) -> Quantity {
    left.value = match sign {
        Token::Sign("+") => left.value + right.value,
        Token::Sign("-") => left.value - right.value,
        Token::Sign("*") => left.value * right.value,
        Token::Sign("/") => left.value / right.value,
        Token::Sign("<<") => left.value * right.value.exp2(),
        _ => left.value.powf(right.value),
    };
    left.unknowns.extend(right.unknowns);
    left
}

fn scaled(quantity: Quantity, factor: f64) -> Quantity {
    Quantity { value: quantity.value * factor, ..quantity }
}

fn unknown(tokens: &[Token<'_>]) -> Quantity {
    Quantity { value: STAND_IN, unknowns: [atoms(tokens).join(".")].into() }
}

fn unit(name: &str) -> Option<f64> {
    let name = name.to_ascii_lowercase();
    UNITS.iter().find(|(part, _)| name.contains(part)).map(|&(_, seconds)| seconds)
}

/// A decimal literal, with any separators and type suffix.
fn number(literal: &str) -> Option<f64> {
    let digits = literal.replace('_', "");
    let end = digits.find(|c: char| c.is_ascii_alphabetic() && !matches!(c, 'e' | 'E' | 'x'));
    digits[..end.unwrap_or(digits.len())].parse().ok()
}

/// The two values of `c ? a : b` or `a if c else b`.
fn choices<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<(&'t [Token<'a>], &'t [Token<'a>])> {
    if let [first, _, second] = split(tokens, &["if", "else"])[..] {
        return Some((first, second));
    }
    let [_, values] = split(tokens, &["?"])[..] else { return None };
    let [first, second] = split(values, &[":"])[..] else { return None };
    Some((first, second))
}
