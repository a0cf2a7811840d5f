//! Keeps account of what the rules did not read, so that a report never overstates.

use std::collections::BTreeSet;

use git2::Oid;
use holdbay_config::Category;

use crate::change::{Change, Entry};
use crate::text;

const NAMED_PATHS: usize = 20;

#[derive(Default)]
pub(crate) struct Coverage {
    pub(crate) gaps: Vec<Gap>,
    pub(super) left_alone: BTreeSet<Vec<u8>>,
    /// Source files in a language that has no inventory.
    pub(super) without_inventory: BTreeSet<Vec<u8>>,
    /// Source files with added lines that do not parse.
    pub(super) partly_parsed: BTreeSet<Vec<u8>>,
}

/// A file that should have been read and could not be.
pub(crate) struct Gap {
    pub(crate) entry: Entry,
    /// The commit that brought this version, if the gap was met in the history.
    pub(crate) commit: Option<Oid>,
    pub(crate) cause: GapCause,
}

#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum GapCause {
    #[error("its {} MiB are over the limit of {} MiB", .size.div_ceil(1 << 20), .limit >> 20)]
    TooLarge { size: u64, limit: u64 },
    #[error("it holds compressed data that unpacks to over 32 MiB, or over 100 times its size")]
    UnpacksTooFar,
    #[error("{0}")]
    Unreadable(String),
}

impl From<git2::Error> for GapCause {
    fn from(error: git2::Error) -> Self {
        Self::Unreadable(error.message().to_owned())
    }
}

impl Coverage {
    /// The sentences of the check's detail.
    pub(super) fn describe(&self, change: &Change, only: &[Category]) -> Vec<String> {
        let files = text::count(change.files.len(), "changed file");
        let mut sentences =
            vec![format!("{files} in {}.", text::count(change.commits.len(), "commit"))];
        if !only.is_empty() {
            let categories: Vec<&str> = only.iter().map(Into::into).collect();
            sentences.push(format!("Checked only for: {}.", categories.join(", ")));
        }
        for (heading, paths) in [
            ("Left alone by the settings", &self.left_alone),
            (
                "Searched only for well-known markers of skips and stubs, for lack of the language",
                &self.without_inventory,
            ),
            ("Searched only for well-known markers where they do not parse", &self.partly_parsed),
        ] {
            let paths: Vec<String> = paths.iter().map(|path| text::safe_bytes(path)).collect();
            if !paths.is_empty() {
                sentences.push(format!("{heading}: {}.", text::list(&paths, NAMED_PATHS)));
            }
        }
        sentences
    }
}
