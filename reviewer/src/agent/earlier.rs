//! Keeps what the model found in earlier reviews, where the code still says the same.
//!
//! A model does not answer alike twice. Without this, an agent could push until a finding failed
//! to come back, or plant an instruction in another file to the same end.

use std::collections::HashSet;
use std::path::Path;

use git2::Oid;
use holdbay_config::{Category, ReviewSettings, Severity};

use super::citation::line_of;
use super::view::View;
use crate::change::FileChange;
use crate::{Finding, Side};

const UNTOUCHED: &str = "An earlier review found this, and the file has not changed since. \
                         Mend it there, or say why it no longer holds.";
const LINE_REMAINS: &str = "Only an earlier review found this, but the line is still there.";

/// A finding from an earlier review of the same change.
#[derive(Clone, Debug)]
pub struct Earlier {
    /// The commit that was reviewed.
    pub head: Oid,
    pub finding: Finding,
}

/// Those that still stand: in full if their file is untouched, and as notes if their line is.
pub(super) fn standing(
    earlier: &[Earlier],
    view: &View<'_>,
    settings: &ReviewSettings,
) -> Vec<Finding> {
    let mut seen = HashSet::new();
    // A false claim is mended in a message, and leaves its line as it was.
    let on_code = earlier.iter().filter(|it| it.finding.category == Category::Model);
    let standing = on_code.filter_map(|Earlier { head, finding }| {
        let path = finding.path.as_ref()?;
        let file = view.change.files.iter().find(|file| file.display_path() == *path)?;
        if file.old.iter().chain(&file.new).all(|it| settings.leave_alone.contains(&it.path)) {
            return None;
        }
        let is_untouched = is_untouched(file, *head, view);
        let severity = if is_untouched && finding.severity > Severity::Note {
            settings.severity_of(Category::Model, Severity::Warn)
        } else {
            Severity::Note
        };
        // A removed line is in the merge-base whether or not it has been put back.
        if !is_untouched && finding.side == Side::Old
            || !seen.insert((&finding.fingerprint, severity))
        {
            return None;
        }
        let line = Some(line_of(finding, file, view)?);
        let advice = if severity > Severity::Note { UNTOUCHED } else { LINE_REMAINS }.to_owned();
        Some(Finding { severity, line, advice, ..finding.clone() })
    });
    standing.collect()
}

fn is_untouched(file: &FileChange, since: Oid, view: &View<'_>) -> bool {
    let Ok(tree) = view.repo.find_commit(since).and_then(|commit| commit.tree()) else {
        return false;
    };
    let then = tree.get_path(Path::new(&*String::from_utf8_lossy(file.path())));
    then.ok().map(|entry| entry.id()) == file.new.as_ref().map(|entry| entry.id)
}
