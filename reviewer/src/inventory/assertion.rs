//! What one assertion demands.
//!
//! An [`Assertion`] keeps little more than its text, since most are never looked at again.
//! `language::assertion` reads it into [`Claim`]s when a rule asks.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Condition, Inventory, Snippet};

#[derive(Clone)]
pub(crate) struct Assertion {
    pub(crate) strength: Strength,
    pub(crate) snippet: Snippet,
    pub(crate) last_line: u32,
    pub(crate) form: Form,
    pub(crate) setting: Setting,
}

impl Assertion {
    /// Whether it says something about a value.
    pub(crate) fn is_telling(&self) -> bool {
        !matches!(self.form, Form::Silent | Form::Unwrapped(_))
    }
}

impl Inventory {
    pub(crate) fn telling_assertions(&self) -> impl Iterator<Item = &Assertion> {
        let tests = self.tests.iter().map(|test| &test.body);
        let bodies = tests.chain(self.functions.iter().map(|function| &function.body));
        bodies.flat_map(|body| &body.assertions).filter(|it| it.is_telling())
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Strength {
    /// It cannot fail.
    Vacuous,
    /// It is not written as an assertion, yet can fail the test, as an `unwrap` can.
    Incidental,
    /// It accepts many results: any truthy value, a bound, a substring.
    Loose,
    Exact,
}

/// The code that says what an assertion demands.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Form {
    /// It says nothing about a value, as with a subtest.
    Silent,
    /// A step that fails the test unless it succeeds, as with an `unwrap`.
    Unwrapped(Box<str>),
    /// A call, a macro or a statement of an assertion library.
    Stated(Box<str>),
    /// A failure that is reached unless the guard holds.
    Required(Guard),
    /// A failure in one arm of a `match`, with the patterns of the arms that pass.
    Matched { subject: Box<str>, passing: Vec<Box<str>> },
    /// A failure that only an error avoids, with the head of the handler for that error.
    Caught(Box<str>),
}

/// What stands between an assertion and its test's result.
#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct Setting {
    pub(crate) guards: Vec<Guard>,
    /// Whether a handler around it lets the test pass after it has failed.
    pub(crate) is_swallowed: bool,
    /// Whether that handler takes any error, and not only one of the code under test.
    pub(crate) is_blanketed: bool,
    /// Whether it is in a handler, and so examines an error.
    pub(crate) is_in_handler: bool,
}

/// The text of a condition, and the value that it must have.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Guard {
    pub(crate) text: Arc<str>,
    pub(crate) holds: bool,
}

impl Setting {
    /// When the assertion is passed by.
    pub(crate) fn bypassed(&self) -> Condition {
        Condition::any(self.guards.iter().map(|guard| {
            let condition = Condition::parse(&guard.text);
            if guard.holds { condition.not() } else { condition }
        }))
    }
}

/// The names and literals of an expression in order, so that `a.b` and `a["b"]` are the same.
pub(crate) type Atoms = Vec<String>;

/// The last atom of a subject that is the size of what precedes it.
pub(crate) const LENGTH: &str = "#length";

/// One thing that an assertion demands of one value, whichever library it is written in.
#[derive(Clone, PartialEq)]
pub(crate) struct Claim {
    pub(crate) subject: Atoms,
    pub(crate) demand: Demand,
    /// What the subject is held against.
    pub(crate) expected: Atoms,
}

impl Claim {
    /// Whether nearly any outcome meets it.
    pub(crate) fn is_weak(&self) -> bool {
        match &self.demand {
            Demand::Nothing | Demand::Present | Demand::Type | Demand::Succeeds => true,
            Demand::Raises { kinds } => kinds.is_empty() && self.expected.is_empty(),
            _ => false,
        }
    }

    pub(crate) fn is_snapshot(&self) -> bool {
        self.demand == Demand::Unknown
            && self.expected.first().is_some_and(|matcher| matcher.contains("snapshot"))
    }

    pub(crate) fn is_truthiness(&self) -> bool {
        self.demand == Demand::Holds && self.expected == ["true"]
    }

    /// Whether it expects a value so common that two claims share it by chance.
    pub(crate) fn expects_a_default(&self) -> bool {
        self.expected.iter().all(|it| matches!(it.as_str(), "true" | "false" | "null" | "0"))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Demand {
    /// It is always met.
    Nothing,
    /// The subject exists, is not empty, or differs from one value.
    Present,
    Type,
    /// The subject is truthy or falsy, or lacks a part.
    Holds,
    /// The subject meets a matcher or a helper of unknown strength.
    Unknown,
    /// The subject is an error that did not occur.
    Succeeds,
    /// The subject includes a part, or matches a pattern.
    Contains,
    OneOf {
        options: usize,
    },
    Bound {
        is_upper: bool,
        is_inclusive: bool,
        limit: Quantity,
    },
    Near {
        tolerance: Option<Quantity>,
    },
    Equal {
        wildcards: usize,
    },
    /// The code fails with one of the kinds of error, or with any if there are none. What is
    /// expected is its message.
    Raises {
        kinds: Vec<String>,
    },
}

/// The value of an arithmetic expression, with a stand-in for each term whose value is unknown.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Quantity {
    pub(crate) value: f64,
    pub(crate) unknowns: BTreeSet<String>,
}

impl Quantity {
    pub(crate) fn known(value: f64) -> Self {
        Self { value, unknowns: BTreeSet::new() }
    }

    /// By how much this is the greater, if the two can be compared. Rounding errors give zero.
    pub(crate) fn excess_over(&self, other: &Self) -> Option<f64> {
        let excess = self.value - other.value;
        let is_noise = excess.abs() <= self.value.abs() * 1e-14;
        (self.unknowns == other.unknowns && excess.is_finite()).then_some(if is_noise {
            0.0
        } else {
            excess
        })
    }
}
