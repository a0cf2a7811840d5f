//! What each matcher demands of its subject.

use super::chain::keyword;
use super::mock::calls;
use super::operand::{are_reversed, atoms, each_leaf};
use super::predicate::{COMPARISONS, containment, pattern};
use super::tokens::{Dialect, Token};
use super::vocabulary::{Matcher, Use};
use super::{Reader, claim};
use crate::inventory::assertion::{Claim, Demand, LENGTH, Quantity};

/// Kinds of error that nearly every error is one of.
#[rustfmt::skip]
const ANY_ERROR: &[&str] = &[
    "Error", "Exception", "BaseException", "Throwable", "StandardError", "RuntimeException",
];

impl Reader<'_> {
    /// Applies a matcher whose subject is one of its first two arguments.
    pub(super) fn apply_to_arguments(self, mut usage: Use<'_, '_>) -> Vec<Claim> {
        let is_reversed = |on_a_tie| match usage.arguments[..] {
            [first, second, ..] => are_reversed(first, second, on_a_tie),
            _ => false,
        };
        let index = match usage.matcher {
            Matcher::Raises | Matcher::Succeeds => return self.apply(&usage, &[]),
            _ if usage.arguments.is_empty() => return Vec::new(),
            Matcher::Equal | Matcher::Near => is_reversed(self.script.dialect.expects_first()),
            Matcher::Contains | Matcher::Type => is_reversed(false),
            _ => false,
        };
        let subject = usage.arguments.remove(usize::from(index));
        self.apply(&usage, subject)
    }

    pub(super) fn apply(self, usage: &Use<'_, '_>, subject: &[Token<'_>]) -> Vec<Claim> {
        let (holds, arguments) = (usage.holds, &usage.arguments[..]);
        let first = arguments.first().copied().unwrap_or(usage.types);
        let part = |mut claims: Vec<Claim>, name: &str| {
            for claim in &mut claims {
                claim.subject.push(name.to_owned());
            }
            claims
        };
        let zero = [Token::Number("0")];
        vec![match (usage.matcher, arguments) {
            (Matcher::Bare, [[Token::Sign(sign), value @ ..], ..])
                if COMPARISONS.contains(sign) =>
            {
                return self.comparison(subject, sign, value, holds);
            }
            (Matcher::Bare | Matcher::Truth, _) => return self.predicate(subject, holds),
            (Matcher::Equal, [_, margin, ..]) if self.is_margin(margin) => {
                self.nearness(&usage.word, subject, arguments)
            }
            (Matcher::Equal, _) => return self.equality(subject, first, holds),
            (Matcher::Null, _) => return self.equality(subject, &[Token::Word("null")], holds),
            (Matcher::Present, _) if matches!(&*usage.word, "ok" | "err") => {
                let is_ok = holds == (usage.word == "ok");
                claim(subject, Demand::Present, &[Token::Word(if is_ok { "Ok" } else { "Err" })])
            }
            (Matcher::Present, _) => return self.equality(subject, &[Token::Word("null")], !holds),
            (Matcher::Empty, _) => return part(self.equality(subject, &zero, holds), LENGTH),
            (Matcher::Length, [_, ..]) => {
                return part(self.equality(subject, first, holds), LENGTH);
            }
            (Matcher::Compare(""), [[.., Token::Sign(sign) | Token::Text(sign)], value, ..]) => {
                return self.comparison(subject, sign, value, holds);
            }
            (Matcher::Compare(sign @ ("<" | "<=" | ">" | ">=")), _) => {
                return self.comparison(subject, sign, first, holds);
            }
            (Matcher::Between | Matcher::Near, [low, high, ..])
                if usage.matcher == Matcher::Between || usage.word == "within" =>
            {
                let (low, high) =
                    (self.bound(subject, low, false, true), self.bound(subject, high, true, true));
                return vec![low, high];
            }
            (Matcher::Near, _) if holds => self.nearness(&usage.word, subject, arguments),
            (Matcher::Contains, _)
                if self.script.dialect == Dialect::Rust && usage.word == "matches" && holds =>
            {
                pattern(subject, first)
            }
            (Matcher::Contains, _) if usage.word == "property" && arguments.len() > 1 => {
                return part(self.equality(subject, arguments[1], holds), &atoms(first).join("."));
            }
            (Matcher::Contains, _) if matches!(subject, [Token::Group('[', _)]) => {
                self.membership(first, subject, holds)
            }
            (Matcher::Length, []) if usage.word == "single" => {
                return part(self.equality(subject, &[Token::Number("1")], holds), LENGTH);
            }
            (Matcher::Contains, _) => containment(subject, first, holds),
            (Matcher::In, [_, _, ..]) if usage.word != "in" => {
                claim(subject, Demand::OneOf { options: arguments.len() }, &arguments.concat())
            }
            (Matcher::In, _) => self.membership(subject, first, holds),
            (Matcher::Type, _) => claim(subject, Demand::Type, first),
            (Matcher::Raises, _) if holds => raises(&[&[usage.types], arguments].concat()),
            (Matcher::Raises | Matcher::Succeeds, _) => {
                claim(&[Token::Word("err")], Demand::Succeeds, &[Token::Word("null")])
            }
            (Matcher::Called, _) => return calls(usage, subject),
            _ => {
                let mut other = claim(subject, Demand::Unknown, &arguments.concat());
                other.expected.insert(0, usage.word.clone());
                other
            }
        }]
    }

    /// Whether what follows the two values of an equality is a tolerance, and not a message.
    fn is_margin(self, argument: &[Token<'_>]) -> bool {
        matches!(self.script.dialect, Dialect::Java | Dialect::CSharp)
            && self.quantity(keyword(argument).map_or(argument, |it| it.1)).unknowns.is_empty()
    }

    /// The claim of a matcher that takes a value and then says how near to it is enough.
    pub(super) fn nearness(
        self,
        word: &str,
        subject: &[Token<'_>],
        arguments: &[&[Token<'_>]],
    ) -> Claim {
        let counts_digits = |margin: &[Token<'_>]| match self.script.dialect {
            Dialect::Python => word.contains("almost"),
            // Chai has the same name for a distance, which is seldom a whole number.
            Dialect::JavaScript => {
                matches!(margin, [Token::Number(n)] if n.len() <= 2 && word == "close")
            }
            Dialect::CSharp => {
                word == "equal" && matches!(margin, [Token::Number(n)] if n.len() <= 2)
            }
            _ => false,
        };
        let margins = arguments.iter().enumerate().skip(1).filter_map(|(index, argument)| {
            let (is_digits, margin) = match keyword(argument) {
                Some(("places" | "decimal" | "precision", digits)) => (true, digits),
                Some(("msg" | "err_msg" | "equal_nan" | "nan_ok", _)) => return None,
                Some((_, margin)) => (false, margin),
                None if index == 1 => (counts_digits(argument), *argument),
                None => return None,
            };
            let mut margin = self.quantity(margin);
            if is_digits {
                margin.value = 0.5 * 10_f64.powf(-margin.value);
            }
            Some(margin)
        });
        let tolerance = margins.reduce(|a, b| Quantity { value: a.value + b.value, ..a });
        let default = match word {
            "approx" => Some(1e-6),
            "almostequal" => Some(0.5e-7),
            "allclose" | "isclose" => Some(1e-5),
            "close" if self.script.dialect == Dialect::JavaScript => Some(0.5e-2),
            _ => None,
        };
        let tolerance = tolerance.or(default.map(Quantity::known));
        claim(subject, Demand::Near { tolerance }, arguments.first().copied().unwrap_or_default())
    }
}

/// The claim that code fails, from the arguments that may name the error or give its message.
pub(super) fn raises(arguments: &[&[Token<'_>]]) -> Claim {
    let (mut kinds, mut expected) = (Vec::new(), Vec::new());
    for &argument in arguments {
        let is_code =
            argument.iter().any(|token| token.is_any(&["=>", "->", "lambda", "function", "func"]));
        let is_call = matches!(argument, [Token::Word(_), .., Token::Group('(', _)])
            && !argument[0].is_any(&["new", "catch", "except", "typeof"]);
        match (keyword(argument), argument) {
            (Some(("match" | "expected", message)), _) => expected.extend(atoms(message)),
            // RSpec takes a matcher in place of the message.
            (_, [Token::Word(name), text]) if name.starts_with("a_string_") => {
                expected.extend(atoms(std::slice::from_ref(text)));
            }
            _ if is_code || is_call => {}
            _ => each_leaf(&unqualified(argument), &mut |token| match *token {
                Token::Word(name) if name.starts_with(char::is_uppercase) => {
                    kinds.push(name.to_owned());
                }
                Token::Text(text) => expected.push(text.to_owned()),
                _ => {}
            }),
        }
    }
    if kinds.iter().any(|kind| ANY_ERROR.contains(&kind.as_str())) {
        kinds.clear();
    }
    Claim { subject: vec!["err".to_owned()], demand: Demand::Raises { kinds }, expected }
}

/// The tokens without the modules in names such as `Net::Timeout`.
fn unqualified<'a>(tokens: &[Token<'a>]) -> Vec<Token<'a>> {
    let is_module = |at: usize| match &tokens[at + 1..] {
        [Token::Sign("." | "::"), Token::Word(next), ..] => next.starts_with(char::is_uppercase),
        _ => false,
    };
    let kept = (0..tokens.len()).filter(|&at| !is_module(at)).map(|at| match &tokens[at] {
        Token::Group(bracket, inside) => Token::Group(*bracket, unqualified(inside)),
        leaf => leaf.clone(),
    });
    kept.collect()
}
