//! What a person reads of a change, for the targets in `fuzz/`.

use git2::{Oid, Repository};

use super::{Budget, Comparison, Ends, FileCache, Part, View};
use crate::Result;
use crate::model::CommitId;

/// The diff as text. The page's form, with its colours and changed words, is made as well.
pub fn patch(repository: &Repository, base: Oid, head: Oid) -> Result<String> {
    let revision = Ends { number: 1, base: CommitId(base), head: CommitId(head) };
    let comparison = Comparison::new(repository, View { revision, part: Part::Whole }, &[])?;
    comparison.diff(Budget::PAGE, &FileCache::default())?;
    super::patch::write(&comparison)
}
