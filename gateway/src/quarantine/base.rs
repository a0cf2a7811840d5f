//! What a push is held against: its task's base, and all else that the forge has.

use std::cell::OnceCell;

use git2::{OdbLookupFlags, Oid, Repository};

use super::storage::upstream_ref;
use crate::Result;
use crate::mirror::{Mirror, tip_of};
use crate::model::{BranchName, CommitId};

pub(super) struct Base<'a> {
    pub(super) branch: &'a BranchName,
    shown_tip: Option<CommitId>,
    mirror: Mirror,
    /// An ordinary push has no need of it.
    opened: OnceCell<Repository>,
}

impl<'a> Base<'a> {
    pub(super) fn new(task: &Repository, branch: &'a BranchName, mirror: Mirror) -> Result<Self> {
        let shown_tip = tip_of(task, &upstream_ref(branch))?;
        Ok(Self { branch, shown_tip, mirror, opened: OnceCell::new() })
    }

    /// Where the base was at the agent's last fetch.
    pub(super) fn shown_tip(&self) -> Option<CommitId> {
        self.shown_tip
    }

    pub(super) fn forges_tip(&self) -> Result<Option<CommitId>> {
        tip_of(self.mirror()?, &self.branch.full_ref())
    }

    pub(super) fn forge_has(&self, object: Oid) -> Result<bool> {
        Ok(self.mirror()?.odb()?.exists_ext(object, OdbLookupFlags::NO_REFRESH))
    }

    fn mirror(&self) -> Result<&Repository> {
        if let Some(opened) = self.opened.get() {
            return Ok(opened);
        }
        let opened = self.mirror.open()?;
        Ok(self.opened.get_or_init(|| opened))
    }
}
