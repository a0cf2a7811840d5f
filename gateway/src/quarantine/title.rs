//! What a revision is called.

use git2::{Repository, Sort};
use holdbay_reviewer::secrets;
use holdbay_reviewer::text::safe_line;

use crate::Result;
use crate::model::CommitId;

const LONGEST: usize = 200;

/// The subject of the first commit that the base lacks. The last is too often "Address comments".
pub(super) fn of(repository: &Repository, base: Option<CommitId>, tip: CommitId) -> Result<String> {
    let mut first = repository.find_commit(tip.0)?;
    if let Some(base) = base {
        let mut walk = repository.revwalk()?;
        walk.set_sorting(Sort::TOPOLOGICAL | Sort::REVERSE)?;
        walk.simplify_first_parent()?;
        walk.push(tip.0)?;
        walk.hide(base.0)?;
        if let Some(id) = walk.next() {
            first = repository.find_commit(id?)?;
        }
    }
    // Masked whole: cutting first could leave a part of a secret that no longer looks like one.
    let message = String::from_utf8_lossy(first.message_bytes());
    let message = secrets::mask(&message);
    let subject = safe_line(message.trim_start().lines().next().unwrap_or_default());
    Ok(subject.chars().take(LONGEST).collect())
}
