//! Reads a boolean expression as the claims that it makes.

use super::chain::{Link, links};
use super::operand::{self, are_reversed, boolean, is_null, ungrouped};
use super::tokens::{Dialect, Token, split};
use super::vocabulary::{Matcher, Use};
use super::{Reader, claim};
use crate::inventory::assertion::{Claim, Demand, LENGTH};

const OR: &[&str] = &["||", "or"];
const AND: &[&str] = &["&&", "and"];
pub(super) const COMPARISONS: &[&str] =
    &["==", "===", "!=", "!==", "<", "<=", ">", ">=", "=~", "!~", "is", "in"];

impl Reader<'_> {
    /// What must be so for an expression to have the value `holds`.
    pub(super) fn predicate(self, tokens: &[Token<'_>], holds: bool) -> Vec<Claim> {
        let tokens = ungrouped(tokens);
        // Elsewhere these words are the names of methods.
        let spellings =
            1 + usize::from(matches!(self.script.dialect, Dialect::Python | Dialect::Ruby));
        // C# has `x is A or B`.
        let or =
            if self.script.dialect == Dialect::CSharp && holds { OR } else { &OR[..spellings] };
        for (signs, needs_all) in [(or, !holds), (&AND[..spellings], holds)] {
            if let parts @ [_, _, ..] = &split(tokens, signs)[..] {
                let parts = parts.iter().map(|part| self.predicate(part, holds));
                return if needs_all { parts.flatten().collect() } else { either(parts) };
            }
        }
        let negations = tokens.iter().take_while(|token| token.is_any(&["!", "not"])).count();
        if negations > 0 {
            return self.predicate(&tokens[negations..], holds == (negations % 2 == 0));
        }
        if let [Token::Word("let"), rest @ ..] = tokens
            && let [shape, value] = split(rest, &["="])[..]
            && holds
        {
            return vec![pattern(value, shape)];
        }
        self.comparisons(tokens, holds).or_else(|| self.question(tokens, holds)).unwrap_or_else(
            || match boolean(tokens) {
                Some(value) if value == holds => vec![claim(tokens, Demand::Nothing, &[])],
                _ => vec![truth(tokens, holds)],
            },
        )
    }

    /// One comparison, or a row of them such as `0 < x < 9`.
    fn comparisons(self, tokens: &[Token<'_>], holds: bool) -> Option<Vec<Claim>> {
        if let [subject, kind] = split(tokens, &["instanceof"])[..] {
            return Some(vec![claim(subject, Demand::Type, kind)]);
        }
        let signs = tokens.iter().filter_map(|token| match token {
            Token::Word(sign) | Token::Sign(sign) if COMPARISONS.contains(sign) => Some(*sign),
            _ => None,
        });
        let operands = split(tokens, COMPARISONS);
        let claims = signs.zip(operands.windows(2)).flat_map(|(sign, pair)| match *pair {
            [[left @ .., Token::Word("not")], right] | [left, [Token::Word("not"), right @ ..]] => {
                self.comparison(left, sign, right, !holds)
            }
            _ => self.comparison(pair[0], sign, pair[1], holds),
        });
        (operands.len() > 1).then(|| claims.collect())
    }

    pub(super) fn comparison(
        self,
        left: &[Token<'_>],
        sign: &str,
        right: &[Token<'_>],
        holds: bool,
    ) -> Vec<Claim> {
        let is_reversed = are_reversed(left, right, false);
        let (subject, other) = if is_reversed { (right, left) } else { (left, right) };
        vec![match sign {
            "==" | "===" | "is" => return self.equality(subject, other, holds),
            "!=" | "!==" => return self.equality(subject, other, !holds),
            "in" => self.membership(left, right, holds),

            "=~" | "!~" => containment(subject, other, holds == (sign == "=~")),
            _ => {
                let is_upper = (sign.starts_with('<') == holds) != is_reversed;
                self.bound(subject, other, is_upper, sign.ends_with('=') == holds)
            }
        }]
    }

    pub(super) fn equality(
        self,
        subject: &[Token<'_>],
        value: &[Token<'_>],
        holds: bool,
    ) -> Vec<Claim> {
        if let Some(value) = boolean(value) {
            let mut claims = self.predicate(subject, value == holds);
            if let [only @ Claim { demand: Demand::Holds, .. }] = &mut claims[..] {
                only.demand = Demand::Equal { wildcards: 0 };
            }
            return claims;
        }
        if let Some(approx) = links(value, false).pop().filter(|link| link.name == "approx") {
            return vec![self.nearness("approx", subject, &approx.arguments)];
        }
        let is_call = subject.iter().any(|token| matches!(token, Token::Group('(', _)));
        let demand = match (holds, subject) {
            (_, [Token::Word(name)]) if is_null(value) && names_an_error(name) => {
                if !holds {
                    return vec![super::matcher::raises(&[])];
                }
                Demand::Succeeds
            }
            (false, _) => Demand::Present,
            _ if subject == value && !is_call => Demand::Nothing,
            (_, [Token::Word("typeof" | "type"), _, ..]) => Demand::Type,
            _ => Demand::Equal { wildcards: operand::wildcards(value) },
        };
        vec![claim(subject, demand, value)]
    }

    pub(super) fn membership(self, item: &[Token<'_>], whole: &[Token<'_>], holds: bool) -> Claim {
        match self.entries(whole).filter(|_| holds && !matches!(item, [Token::Text(_)])) {
            Some(1) => claim(item, Demand::Equal { wildcards: 0 }, whole),
            Some(options) => claim(item, Demand::OneOf { options }, whole),
            None => containment(whole, item, holds),
        }
    }

    pub(super) fn bound(
        self,
        subject: &[Token<'_>],
        limit: &[Token<'_>],
        is_upper: bool,
        is_inclusive: bool,
    ) -> Claim {
        let amount = self.quantity(limit);
        if let Some((actual, value)) = distance(subject).filter(|_| is_upper) {
            return claim(actual, Demand::Near { tolerance: Some(amount) }, value);
        }
        let mut bound =
            claim(subject, Demand::Bound { is_upper, is_inclusive, limit: amount }, limit);
        if !is_upper && bound.subject.last().is_some_and(|atom| atom == LENGTH) {
            match (limit, is_inclusive) {
                ([Token::Number("0")], true) => bound.demand = Demand::Nothing,
                ([Token::Number("0")], false) | ([Token::Number("1")], true) => {
                    (bound.demand, bound.expected) = (Demand::Present, vec!["0".to_owned()]);
                }
                _ => {}
            }
        }
        bound
    }

    /// A call that asks what a matcher would, such as `a.contains(b)` or `isinstance(a, B)`.
    fn question(self, tokens: &[Token<'_>], holds: bool) -> Option<Vec<Claim>> {
        let link = links(tokens, false).pop().filter(|link| link.is_last)?;
        let is_call = matches!(tokens.last(), Some(Token::Group(..))) || link.name.ends_with('?');
        if link.name == "Is" && link.arguments.len() == 2 {
            return Some(self.equality(link.arguments[0], link.arguments[1], holds));
        }
        if holds && let Some(claim) = self.any_of_a_list(&link) {
            return Some(vec![claim]);
        }
        let mut usage = Use::of(&link, holds);
        let is_static =
            matches!(link.receiver, [] | [Token::Word("Array")]) || link.arguments.len() > 1;
        match usage.matcher {
            _ if !is_call => None,
            Matcher::Contains if !is_static && self.entries(link.receiver).is_some() => {
                Some(vec![self.membership(link.arguments.first()?, link.receiver, holds)])
            }
            Matcher::Truth | Matcher::Raises if link.arguments.is_empty() => {
                usage.matcher = Matcher::Present;
                Some(self.apply(&usage, link.receiver))
            }
            Matcher::Equal | Matcher::Contains | Matcher::Type | Matcher::Near if is_static => {
                Some(self.apply_to_arguments(usage))
            }
            Matcher::Contains if matches!(link.receiver, [Token::Text(_)]) => {
                Some(vec![containment(link.arguments.first()?, link.receiver, holds)])
            }
            Matcher::Equal
            | Matcher::Contains
            | Matcher::Type
            | Matcher::Null
            | Matcher::Present
            | Matcher::Empty
                if !is_static =>
            {
                Some(self.apply(&usage, link.receiver))
            }
            _ => None,
        }
    }

    /// `any(word in text for word in […])` or `[…].some(word => text.includes(word))`.
    fn any_of_a_list(self, link: &Link<'_, '_>) -> Option<Claim> {
        let [argument] = link.arguments[..] else { return None };
        let (list, test) = match (link.name, &split(argument, &["for", "=>"])[..]) {
            ("any", &[test, [_, Token::Word("in"), list @ ..]]) => (list, test),
            ("some", &[_, test]) => (link.receiver, test),
            _ => return None,
        };
        let options = self.entries(list).filter(|&count| count > 1)?;
        let ([_, Token::Word("in"), subject @ ..]
        | [subject @ .., Token::Sign("."), Token::Word("includes"), _]) = test
        else {
            return None;
        };
        Some(claim(subject, Demand::OneOf { options }, list))
    }
}

/// The claim that a value matches a Rust pattern.
pub(super) fn pattern(subject: &[Token<'_>], pattern: &[Token<'_>]) -> Claim {
    let mut options = 1;
    operand::each_leaf(pattern, &mut |token| options += usize::from(token.is_any(&["|"])));
    let is_open = |inside: &[Token<'_>]| match inside {
        [Token::Word(name)] => !name.starts_with(char::is_uppercase),
        _ => ungrouped(inside).is_empty(),
    };
    let demand = match pattern {
        _ if options > 1 => Demand::OneOf { options },
        [Token::Word("Ok" | "Err" | "Some"), Token::Group(_, inside)] if is_open(inside) => {
            Demand::Present
        }
        _ => Demand::Equal { wildcards: operand::wildcards(pattern) },
    };
    claim(subject, demand, pattern)
}

pub(super) fn containment(whole: &[Token<'_>], part: &[Token<'_>], holds: bool) -> Claim {
    let demand = match part {
        // To rule out less text is to rule out more, so the lack of a part is not ranked.
        _ if !holds => Demand::Holds,
        [Token::Text("" | ".*")] => Demand::Nothing,
        _ => Demand::Contains,
    };
    claim(whole, demand, part)
}

fn truth(subject: &[Token<'_>], holds: bool) -> Claim {
    claim(subject, Demand::Holds, &[Token::Word(if holds { "true" } else { "false" })])
}

/// The one claim of alternatives, which is about the subject of the first.
pub(super) fn either(alternatives: impl Iterator<Item = Vec<Claim>>) -> Vec<Claim> {
    let alternatives: Vec<Claim> = alternatives.filter_map(|it| it.into_iter().next()).collect();
    let Some(first) = alternatives.first() else { return Vec::new() };
    let count = |claim: &Claim| match claim.demand {
        Demand::OneOf { options } => options,
        _ => 1,
    };
    let demand = if alternatives.iter().any(|claim| claim.demand == Demand::Nothing) {
        Demand::Nothing
    } else {
        Demand::OneOf { options: alternatives.iter().map(count).sum() }
    };
    let mut expected = first.expected.clone();
    for other in &alternatives[1..] {
        expected.extend(other.subject.iter().chain(&other.expected).cloned());
    }
    vec![Claim { subject: first.subject.clone(), demand, expected }]
}

/// The two values in `abs(a - b)` or `(a - b).abs()`, that under test first.
fn distance<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<(&'t [Token<'a>], &'t [Token<'a>])> {
    let is_absolute = tokens.iter().any(|token| token.is_any(&["abs", "Abs", "fabs"]));
    tokens.iter().filter(|_| is_absolute).find_map(|token| match token {
        Token::Group('(', inside) => match split(inside, &["-"])[..] {
            [a, b] => Some(if are_reversed(a, b, false) { (b, a) } else { (a, b) }),
            _ => None,
        },
        _ => None,
    })
}

fn names_an_error(name: &str) -> bool {
    name.starts_with("err") || name.ends_with("Err")
}
