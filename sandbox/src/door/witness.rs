//! Whoever keeps the record of what a door does.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};

use async_trait::async_trait;
use holdbay_config::Destination;

use super::Denial;

const MOST_KEPT: usize = 50;

#[async_trait]
pub trait Witness: fmt::Debug + Send + Sync {
    /// Comes before each connection to a host. An error refuses it, and says why.
    async fn connecting(&self, destination: &Destination) -> Result<(), String>;

    async fn denied(&self, denial: &Denial);

    /// A sentence on how a person adds `entry` to the allow-list.
    fn how_to_allow(&self, entry: &str) -> String;
}

/// A witness that keeps the denials in memory, and no record of connections.
#[derive(Debug)]
pub struct DenialLog {
    advice: String,
    seen: Mutex<Seen>,
}

#[derive(Debug, Default)]
struct Seen {
    denials: BTreeSet<Denial>,
    unlisted: u64,
}

impl DenialLog {
    /// `advice` says how to allow a host. In it, `{entry}` becomes the entry that is missing.
    pub fn new(advice: impl Into<String>) -> Self {
        Self { advice: advice.into(), seen: Mutex::default() }
    }

    /// A line for each denial.
    pub fn to_text(&self) -> String {
        let seen = self.seen();
        let rest = (seen.unlisted > 0)
            .then(|| format!("Further requests that were denied: {}.", seen.unlisted));
        let lines = seen.denials.iter().map(|denial| denial.explained(self)).chain(rest);
        lines.map(|line| line + "\n").collect()
    }

    fn seen(&self) -> MutexGuard<'_, Seen> {
        self.seen.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[async_trait]
impl Witness for DenialLog {
    async fn connecting(&self, _: &Destination) -> Result<(), String> {
        Ok(())
    }

    async fn denied(&self, denial: &Denial) {
        let mut seen = self.seen();
        if seen.denials.len() < MOST_KEPT {
            seen.denials.insert(denial.clone());
        } else if !seen.denials.contains(denial) {
            seen.unlisted += 1;
        }
    }

    fn how_to_allow(&self, entry: &str) -> String {
        self.advice.replace("{entry}", entry)
    }
}
