//! Takes a restored task's refs back to what its rows know of.
//!
//! A backup reads refs after rows, so it can hold the branch of a push without its revision. Git
//! would tell the agent that this branch is up to date, and the work would never be reviewed.

use std::path::Path;

use git2::Repository;

use crate::Result;
use crate::mirror::tip_of;
use crate::model::{BranchName, CommitId};
use crate::quarantine::{PINS, upstream_ref};
use crate::store::StoredRevision;

pub(super) fn rewind(
    task: &Path,
    mirror: &Path,
    base: &BranchName,
    revisions: &[StoredRevision],
) -> Result<()> {
    let repository = Repository::open_bare(task)?;
    let (base_ref, upstream) = (base.full_ref(), upstream_ref(base));
    let newest_on = |name: &str| {
        let newest = revisions.iter().rfind(|it| it.branch.full_ref() == name);
        newest.map(|it| it.revision.commit_id)
    };
    let is_forges =
        |tip: CommitId| -> Result<bool> { Ok(Repository::open_bare(mirror)?.odb()?.exists(tip.0)) };
    let references = repository.references()?.collect::<Result<Vec<_>, _>>()?;
    for mut reference in references {
        let name = String::from_utf8_lossy(reference.name_bytes()).into_owned();
        let Some(tip) = reference.target().map(CommitId) else { continue };
        let wanted = if name == upstream || name.starts_with(&format!("{PINS}/sent/")) {
            Some(tip)
        } else if name.starts_with(PINS) {
            revisions.iter().any(|it| it.revision.pin() == name).then_some(tip)
        } else if name != base_ref {
            newest_on(&name)
        } else if is_forges(tip)? {
            Some(tip)
        } else {
            newest_on(&name).or(tip_of(&repository, &upstream)?)
        };
        match wanted {
            Some(wanted) if wanted == tip => {}
            Some(wanted) => drop(reference.set_target(wanted.0, "")?),
            None => reference.delete()?,
        }
    }
    Ok(())
}
