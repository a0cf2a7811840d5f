//! Calls in one shape for the grammars that spell them differently, and the assertions that the
//! xUnit family and the fluent libraries make of them.

use super::construct::Construct;
use super::statement::{is_constant, is_string, strength_of_claim, strength_of_equality};
use super::syntax::Syntax;
use crate::inventory::{Condition, Hindrance, HindranceKind, Strength};

/// Each link of a chain is searched for its opener, so the search needs a bound.
const LONGEST_CHAIN: usize = 32;

/// How the matchers of fluent libraries demand equality, in lower case without underscores.
#[rustfmt::skip]
const EXACT_MATCHERS: &[&str] = &[
    "be", "beequivalentto", "besameas", "containsexactly", "eq", "eql", "equal", "isequalto",
    "issameas", "mustequal", "shouldbe", "shouldbesameas",
];

#[derive(Clone, Copy)]
pub(super) struct Call<'t> {
    pub(super) node: Syntax<'t>,
    /// The last part of the callee's name.
    pub(super) name: &'t str,
    pub(super) receiver: Option<Syntax<'t>>,
}

impl<'t> Call<'t> {
    pub(super) fn arguments(self) -> impl Iterator<Item = Syntax<'t>> {
        self.node.field("arguments").into_iter().flat_map(Syntax::parts)
    }

    pub(super) fn argument(self, index: usize) -> Option<&'t str> {
        self.arguments().nth(index).map(Syntax::text)
    }

    /// Empty if there is none.
    pub(super) fn receiver_text(self) -> &'t str {
        self.receiver.map_or("", Syntax::text)
    }

    pub(super) fn skips(self, when: Condition) -> Construct<'t> {
        Construct::Skip(Hindrance { kind: HindranceKind::Skipped, when, line: self.node.line() })
    }

    /// A skip whose condition is the helper's own business.
    pub(super) fn may_skip(self) -> Construct<'t> {
        self.skips(Condition::opaque(self.node.text()))
    }

    pub(super) fn exits(self) -> Construct<'t> {
        Construct::Skip(Hindrance::always(HindranceKind::CutShort, self.node.line()))
    }

    /// The first argument that is not a message, as a condition.
    pub(super) fn condition(self) -> Option<Condition> {
        self.arguments().map(Syntax::text).find(|it| !is_string(it)).map(Condition::parse)
    }

    /// An assertion such as `assertEquals(a, b)`, `Assert.IsTrue(a)` or `assert_nil a`, whose
    /// operands begin at the argument `first`.
    pub(super) fn asserts(self, first: usize) -> Construct<'t> {
        let name = plain(self.name);
        let demand = ["assert", "is", "are"].iter().fold(&*name, |it, p| it.trim_start_matches(p));
        let operands: Vec<_> = self.arguments().skip(first).take(2).map(Syntax::text).collect();
        Construct::Assertion(match (demand, &operands[..]) {
            // JUnit 4 takes the message first.
            ("true", [message, claim]) if is_string(message) => strength_of_claim(claim),
            ("" | "true", [claim, ..]) | ("that", [claim]) => strength_of_claim(claim),
            ("false" | "refute", ["false", ..]) | ("nil" | "null", ["nil" | "null"]) => {
                Strength::Vacuous
            }
            ("equal" | "equals" | "same", [left, right]) => strength_of_equality(left, right),
            _ => Strength::Loose,
        })
    }
}

/// Makes one assertion of a chain such as `assertThat(a).isNotNull().isEqualTo(b)`.
#[derive(Default)]
pub(super) struct Chains {
    /// Where the chain that was counted last begins, and where its opener ends.
    counted: Option<(usize, usize)>,
}

impl Chains {
    /// The assertion that ends in `last`, if any. `subject_of` knows the calls that open a chain,
    /// and gives what they are about.
    pub(super) fn assertion<'t>(
        &mut self,
        last: Call<'t>,
        read: fn(Syntax<'t>) -> Option<Call<'t>>,
        subject_of: fn(Call<'t>) -> Option<&'t str>,
    ) -> Option<Construct<'t>> {
        let range = last.node.range();
        if let Some((_, opener_end)) = self.counted.filter(|&(start, _)| start == range.start) {
            return (range.end >= opener_end).then_some(Construct::Plain);
        }
        let links = std::iter::successors(Some(last), |link| read(link.receiver?));
        let openers = links.take(LONGEST_CHAIN).filter_map(|it| Some((it, subject_of(it)?)));
        let (opener, subject) = openers.last()?;
        self.counted = Some((range.start, opener.node.range().end));

        // RSpec and Gomega pass a matcher to the last link.
        let takes_matcher = matches!(last.name, "to" | "To" | "Should");
        let inner = last.arguments().next().filter(|_| takes_matcher).and_then(read);
        let matcher = inner.unwrap_or(last);
        let holds_anyway = matcher.argument(0).is_none_or(|it| it == subject);
        Some(Construct::Assertion(if is_constant(subject) && holds_anyway {
            Strength::Vacuous
        } else if EXACT_MATCHERS.contains(&&*plain(matcher.name)) {
            Strength::Exact
        } else {
            Strength::Loose
        }))
    }
}

fn plain(name: &str) -> String {
    name.replace('_', "").to_ascii_lowercase()
}
