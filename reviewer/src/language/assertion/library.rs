//! The shapes in which libraries write an assertion: a statement, a function, or a chain.

use super::chain::{Link, links};
use super::matcher::raises;
use super::operand::{atoms, is_null};
use super::predicate::either;
use super::tokens::{Dialect, Token, split};
use super::vocabulary::{Matcher, Use};
use super::{Reader, claim};
use crate::inventory::assertion::{Claim, Demand};

/// Functions that take a subject and begin a chain of matchers.
#[rustfmt::skip]
const OPENERS: &[&str] = &[
    "expect", "Expect", "expectAsync", "soft", "assertThat", "assertThatCode", "assert_that",
    "That", "should", "then", "_", "value",
];
/// Links whose argument is a matcher, as in `.to eq(1)` and `.To(Equal(1))`.
const CARRIERS: &[&str] =
    &["to", "not_to", "to_not", "should", "should_not", "To", "ToNot", "NotTo", "is", "not"];
/// Matchers are nested no deeper than this.
const MOST_CARRIERS: usize = 4;

impl Reader<'_> {
    pub(super) fn statement(self, tokens: &[Token<'_>]) -> Vec<Claim> {
        let dialect = self.script.dialect;
        if let [Token::Word("assert"), rest @ ..] = tokens
            && matches!(dialect, Dialect::Python | Dialect::Java)
        {
            let condition = split(rest, &[",", ":", ";"]).first().copied();
            return self.predicate(condition.unwrap_or_default(), true);
        }
        let chain = self.links(tokens);
        if let Some(claims) = self.verification(&chain) {
            return claims;
        }
        let opener = chain
            .iter()
            .take(2)
            .position(|link| OPENERS.contains(&link.name) && link.receiver.len() <= 1);
        if let Some(at) = opener.filter(|&at| at == 0 || chain[0].arguments.is_empty()) {
            return self.opened(&chain[at], &chain[at + 1..]);
        }
        let is_postfix = |link: &Link<'_, '_>| {
            let is_mock =
                Use::of(link, true).matcher == Matcher::Called || link.name == "assert_has_calls";
            let begins =
                ["should", "Should", "must_", "wont_"].iter().any(|it| link.name.starts_with(it));
            !link.receiver.is_empty() && (begins || (is_mock && dialect == Dialect::Python))
        };
        match chain.iter().position(is_postfix) {
            Some(at) => self.fluent(chain[at].receiver, &chain[at..], true, 0),
            None => self.function(&chain),
        }
    }

    pub(super) fn links<'t, 'a>(self, tokens: &'t [Token<'a>]) -> Vec<Link<'t, 'a>> {
        links(tokens, self.script.dialect == Dialect::Ruby)
    }

    /// `expect(subject).matcher(…)` or `assertThat(subject, matcher(…))`.
    fn opened(self, opener: &Link<'_, '_>, rest: &[Link<'_, '_>]) -> Vec<Claim> {
        match (&opener.arguments[..], rest) {
            ([subject] | [subject, [Token::Text(_)]], []) => self.predicate(subject, true),
            ([[Token::Text(_)], subject, matcher] | [subject, matcher, ..], []) => {
                self.fluent(subject, &self.links(matcher), true, 0)
            }
            (arguments, _) => {
                self.fluent(arguments.first().copied().unwrap_or_default(), rest, true, 0)
            }
        }
    }

    fn fluent(
        self,
        subject: &[Token<'_>],
        chain: &[Link<'_, '_>],
        mut holds: bool,
        depth: usize,
    ) -> Vec<Claim> {
        if let Some(claims) = self.reception(subject, chain, holds) {
            return claims;
        }
        let or = chain.iter().position(|link| matches!(link.name, "or" | "Or"));
        if let Some(at) = or.filter(|&at| at > 0 && holds && depth < MOST_CARRIERS) {
            // RSpec passes the other matcher, and NUnit chains it.
            let passed = chain[at].arguments.first().map(|matcher| self.links(matcher));
            let sides = [&chain[..at], passed.as_deref().unwrap_or(&chain[at + 1..])];
            return either(
                sides.into_iter().map(|side| self.fluent(subject, side, true, depth + 1)),
            );
        }
        let mut claims: Vec<Claim> = Vec::new();
        let length = chain.iter().take_while(|link| !matches!(link.name, "catch" | "then")).count();
        for (index, link) in chain[..length].iter().enumerate() {
            let mut usage = Use::of(link, holds);
            let first = link.arguments.first().copied().unwrap_or_default();
            let is_carrier = CARRIERS.contains(&link.name)
                && match first {
                    [Token::Word(_), Token::Group('(', _), ..] => true,
                    [Token::Word(_), ..] => self.script.dialect == Dialect::Ruby,
                    _ => false,
                };
            let is_carrier = is_carrier && depth < MOST_CARRIERS;
            if !is_carrier && claims.last_mut().is_some_and(|last| self.refines(last, &usage)) {
                continue;
            }
            match usage.matcher {
                _ if is_carrier => {
                    claims.extend(self.fluent(subject, &self.links(first), usage.holds, depth + 1));
                }

                // Chai and RSpec spell these as words that the next link completes.
                Matcher::Bare | Matcher::Length | Matcher::Other
                    if first.is_empty() && index + 1 < length && link.types.is_empty() =>
                {
                    holds = usage.holds;
                }
                _ => {
                    if usage.matcher == Matcher::Bare
                        && !matches!(
                            first,
                            [] | [Token::Sign("<" | "<=" | ">" | ">=" | "==" | "=~"), ..]
                        )
                    {
                        let is_type = matches!(link.name, "a" | "an" | "be_a" | "be_an");
                        usage.matcher = if is_type { Matcher::Type } else { Matcher::Equal };
                    }
                    if usage.word == "within" && usage.arguments.len() == 1 {
                        usage.arguments.insert(0, &[]);
                        claims.push(self.nearness("within", subject, &usage.arguments));
                    } else {
                        claims.extend(self.apply(&usage, subject));
                    }
                }
            }
        }
        claims
    }

    /// Lets a link such as `.Within(0.1)` or `.WithMessage("…")` add to the claim before it.
    fn refines(self, claim: &mut Claim, usage: &Use<'_, '_>) -> bool {
        let first = usage.arguments.first().copied().unwrap_or_default();
        match (&claim.demand, usage.matcher) {
            (Demand::Raises { .. }, Matcher::Type | Matcher::Raises) => {
                *claim = raises(&[&[usage.types], &usage.arguments[..]].concat());
            }
            (Demand::Raises { .. }, _) => claim.expected.extend(atoms(first)),
            (Demand::Equal { .. }, Matcher::Near) if usage.word == "within" => {
                claim.demand = Demand::Near { tolerance: Some(self.quantity(first)) };
            }
            (Demand::Near { .. }, _) if usage.word == "of" => claim.expected = atoms(first),
            _ => return false,
        }
        true
    }

    /// `assertEqual(a, b)`, `assert.Equal(t, a, b)`, `assert_eq!(a, b)` and the like.
    fn function(self, chain: &[Link<'_, '_>]) -> Vec<Claim> {
        // Supertest hangs its checks on a request, and the last of them is this one.
        if let Some(link) = chain.last().filter(|link| link.name == "expect") {
            let is_callback = |token: &Token<'_>| token.is_any(&["done", "function", "=>"]);
            let values = link.arguments.iter().filter(|it| !it.iter().any(is_callback));
            let equal = |value: &&[Token<'_>]| {
                claim(&[Token::Word("#response")], Demand::Equal { wildcards: 0 }, value)
            };
            return values.map(equal).collect();
        }
        let called =
            chain.iter().position(|link| !link.arguments.is_empty() || !link.types.is_empty());
        let Some(at) = called.or(chain.len().checked_sub(1)) else { return Vec::new() };
        let mut usage = Use::of(&chain[at], true);
        let dialect = self.script.dialect;
        let needed = if matches!(usage.matcher, Matcher::Equal | Matcher::Near) { 2 } else { 1 };
        let has_preamble = match usage.arguments[..] {
            [[Token::Word(runner)], _, ..] if dialect == Dialect::Go => runner.len() <= 2,
            // JUnit 4 takes a message first, and JUnit 5 last.
            [[Token::Text(_), ..], .., last] if dialect == Dialect::Java => {
                usage.arguments.len() > needed
                    && !last.iter().any(|it| matches!(it, Token::Text(_) | Token::Sign("->")))
            }
            _ => false,
        };
        if has_preamble {
            usage.arguments.remove(0);
        }
        match (usage.matcher, usage.word.as_str()) {
            _ if chain[at].name.ends_with("ErrorIs") => usage.matcher = Matcher::Equal,
            (_, "error") if dialect == Dialect::JavaScript => usage.matcher = Matcher::Succeeds,
            (_, "plan" | "tspl" | "assertions" | "fail" | "all" | "bind") => return Vec::new(),
            // A runner's `t` has many methods that assert nothing.
            (Matcher::Other, _) if chain[at].receiver == [Token::Word("t")] => return Vec::new(),
            (_, "resolves") => usage.matcher = Matcher::Succeeds,
            (Matcher::Raises, _) if !usage.types.is_empty() => usage.arguments.clear(),
            (Matcher::Raises, "warns") if usage.arguments.first().is_some_and(|it| is_null(it)) => {
                usage.matcher = Matcher::Succeeds;
            }
            (_, "ok" | "err") if dialect == Dialect::Rust => usage.matcher = Matcher::Present,
            (Matcher::Bare, _)
                if matches!(chain[at].name, "is" | "not" | "assertIs" | "assertIsNot") =>
            {
                usage.matcher = Matcher::Equal;
            }
            // The code under test comes first, and then what it should throw.
            (Matcher::Raises, _) if dialect == Dialect::JavaScript && usage.holds => {
                return vec![thrown(usage.arguments.get(1).copied().unwrap_or_default())];
            }
            // What follows the error's kind is the code under test, or a message for people.
            (Matcher::Raises, "throws" | "throwsexactly" | "raises" | "error") => {
                let is_detail = |it: &&[Token<'_>]| matches!(it, [Token::Word("match"), ..]);
                let details = usage.arguments.iter().copied().filter(is_detail);
                let count = if dialect == Dialect::Ruby { usize::MAX } else { 1 };
                usage.arguments =
                    usage.arguments.iter().copied().take(count).chain(details).collect();
            }
            _ => {}
        }
        let mut claims = self.apply_to_arguments(usage);
        if let Some(last) = claims.last_mut() {
            for link in &chain[at + 1..] {
                self.refines(last, &Use::of(link, true));
            }
        }
        claims
    }
}

/// What Node's `throws` demands with its second argument, which may be a function that decides.
fn thrown(check: &[Token<'_>]) -> Claim {
    let mut claim = raises(&[check]);
    let is_named = matches!(check, [Token::Word(name)] if name.starts_with(char::is_lowercase));
    if is_named || check.iter().any(|token| token.is_any(&["=>", "function"])) {
        claim.expected.push("#validated".to_owned());
    }
    claim
}
