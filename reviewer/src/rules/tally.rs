//! Tells what a change adds from what it only moves.

use std::collections::HashMap;
use std::hash::Hash;

/// How often each thing occurred before the change.
pub(super) struct Tally<T>(HashMap<T, usize>);

impl<T: Eq + Hash> Tally<T> {
    /// Whether an occurrence after the change is one more than there were. Each call uses one up.
    pub(super) fn is_new(&mut self, item: &T) -> bool {
        self.0.get_mut(item).filter(|left| **left > 0).map(|left| *left -= 1).is_none()
    }
}

impl<T: Eq + Hash> FromIterator<T> for Tally<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut counts = HashMap::new();
        for item in items {
            *counts.entry(item).or_default() += 1;
        }
        Self(counts)
    }
}
