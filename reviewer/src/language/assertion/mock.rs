//! What the libraries of mocks demand: how often a method is called, and with what.

use super::chain::Link;
use super::operand::wildcards;
use super::tokens::{Dialect, Token, split};
use super::vocabulary::{Use, words};
use super::{Reader, claim};
use crate::inventory::assertion::{Claim, Demand};

const ONCE: &[Token<'_>] = &[Token::Number("1")];
const NEVER: &[Token<'_>] = &[Token::Number("0")];

/// A matcher such as `toHaveBeenCalledTimes` or `assert_called_once_with`.
pub(super) fn calls(usage: &Use<'_, '_>, mock: &[Token<'_>]) -> Vec<Claim> {
    let (arguments, has) = (usage.arguments.concat(), |part| usage.word.contains(part));
    let mut claims = Vec::new();
    match (usage.holds, has("with") || has("anycall")) {
        (true, true) => claims.push(about(mock, "call_args", &arguments)),
        (false, true) => return vec![claim(mock, Demand::Holds, &arguments)],
        (false, false) => return vec![about(mock, "call_count", NEVER)],
        (true, false) => {}
    }
    if has("once") {
        claims.push(about(mock, "call_count", ONCE));
    } else if has("times") {
        claims.push(about(mock, "call_count", &arguments));
    } else if claims.is_empty() {
        claims.push(claim(mock, Demand::Present, &[]));
    }
    claims
}

impl Reader<'_> {
    /// A verification in the manner of Mockito, Moq, NSubstitute or RSpec.
    pub(super) fn verification(self, chain: &[Link<'_, '_>]) -> Option<Vec<Claim>> {
        let at = chain.iter().position(|link| {
            matches!(link.name, "verify" | "Verify" | "Received" | "DidNotReceive")
        })?;
        let (link, dialect) = (&chain[at], self.script.dialect);
        let (mock, call, times) = match (&link.arguments[..], chain.get(at + 1)) {
            ([mock, times @ ..], Some(call)) if dialect == Dialect::Java => {
                (*mock, call, times.first().map_or(ONCE, |it| it))
            }
            ([lambda, times @ ..], None) if dialect == Dialect::CSharp => {
                let call = self.links(split(lambda, &["=>"]).last()?).pop()?;
                let at_least_once = &[Token::Word("AtLeastOnce")];
                let times = times.first().map_or(&at_least_once[..], |it| it);
                return Some(self.verified(link.receiver, &call, times));
            }
            (_, Some(call)) if link.name == "DidNotReceive" => (link.receiver, call, NEVER),
            (times, Some(call)) if link.name == "Received" => {
                (link.receiver, call, times.first().map_or(ONCE, |it| it))
            }
            _ => return None,
        };
        Some(self.verified(mock, call, times))
    }

    fn verified(self, mock: &[Token<'_>], call: &Link<'_, '_>, times: &[Token<'_>]) -> Vec<Claim> {
        let method = [mock, &[Token::Word(call.name)]].concat();
        let count = match self.links(times).last() {
            Some(link) => self.frequency(&method, link),
            None => Some(about(&method, "call_count", times)),
        };
        // To rule out a call with any arguments is to rule out more.
        let is_expected = count.as_ref().is_none_or(|count| count.expected != ["0"]);
        let arguments = is_expected.then(|| about(&method, "call_args", &call.arguments.concat()));
        arguments.into_iter().chain(count).collect()
    }

    /// RSpec's `receive(:a).with(1).twice`, and `have_received`.
    pub(super) fn reception(
        self,
        mock: &[Token<'_>],
        chain: &[Link<'_, '_>],
        holds: bool,
    ) -> Option<Vec<Claim>> {
        let (first, rest) =
            chain.split_first().filter(|it| matches!(it.0.name, "receive" | "have_received"))?;
        let method = [mock, first.arguments.first()?].concat();
        if !holds {
            return Some(vec![about(&method, "call_count", NEVER)]);
        }
        let count = rest.iter().find_map(|link| self.frequency(&method, link));
        let with = rest.iter().find(|link| link.name == "with");
        let arguments = with.map(|link| about(&method, "call_args", &link.arguments.concat()));
        Some(
            arguments
                .into_iter()
                .chain([count.unwrap_or_else(|| about(&method, "call_count", ONCE))])
                .collect(),
        )
    }

    /// What `times(2)`, `AtLeastOnce` or `at_most(3)` says about a method's calls.
    fn frequency(self, method: &[Token<'_>], link: &Link<'_, '_>) -> Option<Claim> {
        let amount = link.arguments.first().copied().unwrap_or(ONCE);
        let count = [method, &[Token::Word("call_count")]].concat();
        Some(match words(link.name).concat().trim_end_matches("once") {
            "" | "times" | "exactly" => about(method, "call_count", amount),
            "twice" => about(method, "call_count", &[Token::Number("2")]),
            "never" => about(method, "call_count", NEVER),
            "atleast" => self.bound(&count, amount, false, true),
            "atmost" => self.bound(&count, amount, true, true),
            _ => return None,
        })
    }
}

fn about(mock: &[Token<'_>], part: &'static str, value: &[Token<'_>]) -> Claim {
    let subject = [mock, &[Token::Word(part)]].concat();
    claim(&subject, Demand::Equal { wildcards: wildcards(value) }, value)
}
