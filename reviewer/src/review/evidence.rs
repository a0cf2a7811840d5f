//! All that a rule may look at. Each view of the change is made once, when a rule first asks.

use std::cell::{OnceCell, Ref, RefCell};

use git2::Repository;
use holdbay_config::ReviewSettings;

use super::Source;
use super::coverage::{Coverage, Gap};
use super::files::DiffCache;
use super::lfs::Contents;
use crate::change::Change;

pub(crate) struct Evidence<'a> {
    pub(crate) change: &'a Change,
    pub(crate) repo: &'a Repository,
    pub(crate) settings: &'a ReviewSettings,
    pub(crate) lfs: Contents,
    pub(super) diffs: DiffCache,
    pub(super) coverage: RefCell<Coverage>,
    pub(super) sources: OnceCell<Vec<Source<'a>>>,
}

impl<'a> Evidence<'a> {
    pub(super) fn new(
        repo: &'a Repository,
        change: &'a Change,
        settings: &'a ReviewSettings,
    ) -> Self {
        let diffs = DiffCache::for_change(change);
        Self {
            change,
            repo,
            settings,
            lfs: Contents::default(),
            diffs,
            coverage: RefCell::default(),
            sources: OnceCell::new(),
        }
    }

    /// What the views that were made so far had to leave out.
    pub(crate) fn coverage(&self) -> Ref<'_, Coverage> {
        self.coverage.borrow()
    }

    /// Notes a file that a rule had to give up on, which becomes an `unchecked` finding.
    pub(crate) fn record_gap(&self, gap: Gap) {
        self.coverage.borrow_mut().gaps.push(gap);
    }

    /// Whether the settings let rules read a path. One that they do not is noted for the report.
    pub(crate) fn admits(&self, path: &[u8]) -> bool {
        let is_left_alone = self.settings.leave_alone.contains(path);
        if is_left_alone {
            self.coverage.borrow_mut().left_alone.insert(path.to_vec());
        }
        !is_left_alone
    }
}
