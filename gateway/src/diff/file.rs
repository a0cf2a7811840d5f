//! One file of a diff: what became of it, and its lines.

use std::collections::HashMap;
use std::sync::Arc;

use holdbay_reviewer::change::FileChange;

use super::{Comparison, Gap, Group, Hunk, Line, LineKind, Note, notes};
use crate::{Error, Result};

#[derive(Clone, Debug)]
pub struct File {
    /// Its place among the diff's files, by which more of it is asked for.
    pub index: usize,
    /// The new path, or the old one of a deleted file.
    pub path: String,
    pub renamed_from: Option<String>,
    pub status: Status,
    pub group: Group,
    /// Indexes into the revision's findings.
    pub findings: Vec<usize>,
    /// What the trees alone tell: modes, links and submodules.
    pub notes: Vec<Note>,
    /// `None` until its two versions have been compared.
    pub tally: Option<Tally>,
    /// Whether its lines are too many to show unasked.
    pub is_long: bool,
    /// `None` for a file that was left for [`crate::Gateway::diff_of_files`].
    pub body: Option<Arc<Body>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Status {
    Added,
    Deleted,
    Modified,
    Renamed,
}

/// How many lines a file gains and loses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub added: usize,
    pub removed: usize,
}

#[derive(Clone, Debug)]
pub struct Body {
    /// What the lines cannot show.
    pub notes: Vec<Note>,
    pub hunks: Vec<Hunk>,
    /// The lines after the last hunk, or all of them where there is none.
    pub last_gap: Option<Gap>,
    /// The size in bytes of each version that [`crate::Gateway::image`] would give.
    pub old_image: Option<usize>,
    pub new_image: Option<usize>,
}

impl Body {
    pub fn lines(&self) -> impl Iterator<Item = &Line> {
        self.hunks.iter().flat_map(|hunk| &hunk.lines)
    }

    pub fn count(&self, kind: LineKind) -> usize {
        self.lines().filter(|line| line.kind == kind).count()
    }

    /// Whether two lines can differ in nothing but their endings, which must then be shown.
    pub fn endings_matter(&self) -> bool {
        self.notes.iter().any(|note| matches!(note, Note::LineEndings { .. }))
    }
}

impl Comparison<'_> {
    pub(super) fn file(&self, index: usize) -> Result<&FileChange> {
        self.change.files.get(index).ok_or_else(|| {
            Error::not_found("the diff has no such file").with_hint("Load the page again.")
        })
    }

    /// All that can be said of some files without reading them.
    pub(super) fn name(&self, indexes: impl IntoIterator<Item = usize>) -> Result<Vec<File>> {
        let mut by_path: HashMap<&str, Vec<usize>> = HashMap::new();
        for (index, record) in self.findings.iter().enumerate() {
            if let Some(path) = &record.finding.path {
                by_path.entry(path).or_default().push(index);
            }
        }
        indexes
            .into_iter()
            .map(|index| Ok(File::named(index, self.file(index)?, &by_path)))
            .collect()
    }
}

impl File {
    fn named(index: usize, file: &FileChange, findings: &HashMap<&str, Vec<usize>>) -> Self {
        let (status, renamed_from) = match (&file.old, &file.new) {
            (None, _) => (Status::Added, None),
            (_, None) => (Status::Deleted, None),
            (Some(old), Some(new)) if old.path == new.path => (Status::Modified, None),
            (Some(old), Some(_)) => (Status::Renamed, Some(old.display_path())),
        };
        let path = file.display_path();
        let paths = renamed_from.iter().chain([&path]);
        let findings: Vec<usize> =
            paths.filter_map(|path| findings.get(path.as_str())).flatten().copied().collect();
        Self {
            index,
            path,
            renamed_from,
            status,
            group: Group::of(file, !findings.is_empty()),
            findings,
            notes: notes::on_modes(file).into_iter().collect(),
            tally: None,
            is_long: false,
            body: None,
        }
    }
}
