//! One file of a diff: what became of it, and its lines.

use holdbay_reviewer::Side;
use holdbay_reviewer::change::{Entry, FileChange};

use super::hunks::{self, Marks};
use super::source::Source;
use super::{Comparison, Hunk, Line, LineKind, Note, notes};
use crate::Result;

#[derive(Clone, Debug)]
pub struct File {
    /// The new path, or the old one of a deleted file.
    pub path: String,
    pub renamed_from: Option<String>,
    pub status: Status,
    /// What the trees alone tell: modes, links and submodules.
    pub notes: Vec<Note>,
    /// `None` for a file that was left for [`crate::Gateway::diff_of_file`].
    pub body: Option<Body>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Status {
    Added,
    Deleted,
    Modified,
    Renamed,
}

#[derive(Clone, Debug)]
pub struct Body {
    /// What the lines cannot show.
    pub notes: Vec<Note>,
    pub hunks: Vec<Hunk>,
}

impl File {
    pub(super) fn named(file: &FileChange) -> Self {
        let (status, renamed_from) = match (&file.old, &file.new) {
            (None, _) => (Status::Added, None),
            (_, None) => (Status::Deleted, None),
            (Some(old), Some(new)) if old.path == new.path => (Status::Modified, None),
            (Some(old), Some(_)) => (Status::Renamed, Some(old.display_path())),
        };
        let notes = notes::on_modes(file).into_iter().collect();
        Self { path: file.display_path(), renamed_from, status, notes, body: None }
    }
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
    pub(super) fn body(&self, file: &FileChange) -> Result<Body> {
        let contents = file.load(self.repository)?;
        let path = |entry: &Option<Entry>| entry.as_ref().map(Entry::display_path);
        let (old_path, new_path) = (path(&file.old), path(&file.new));

        let mut marks = Marks::default();
        for (index, record) in self.findings.iter().enumerate() {
            let finding = &record.finding;
            let (Some(path), Some(line)) = (&finding.path, finding.line) else { continue };
            let is_at = |other: &Option<String>| other.as_ref() == Some(path);
            let side = match finding.side {
                Side::New if is_at(&new_path) => &mut marks.new,
                Side::Old if !self.starts_at_merge_base() => continue,
                Side::Old if is_at(&old_path) || is_at(&new_path) => &mut marks.old,
                _ => continue,
            };
            side.entry(line).or_default().push(index);
        }

        let old = Source::new(contents.old.text().unwrap_or(""), self.base(), old_path);
        let new = Source::new(contents.new.text().unwrap_or(""), self.head(), new_path);
        Ok(Body {
            notes: notes::on_contents(&contents),
            hunks: hunks::build(&old, &new, &contents.edits, &marks),
        })
    }
}
