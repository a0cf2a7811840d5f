//! What one assertion demands.

use super::Snippet;

#[derive(Clone)]
pub(crate) struct Assertion {
    pub(crate) strength: Strength,
    pub(crate) snippet: Snippet,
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
