//! The two versions of one file, read and compared. Several threads can each work on one.

use std::ops::RangeInclusive;

use git2::Odb;
use holdbay_reviewer::Side;
use holdbay_reviewer::change::{Content, Entry, FileChange, FileDiff};
use holdbay_reviewer::colour::Painter;

use super::hunks::{Marks, Overlay};
use super::source::Source;
use super::{Body, Comparison, Image, Line, Tally, notes};
use crate::Result;
use crate::model::CommitId;

/// What is known of a file before it is read.
pub(super) struct Unread<'a> {
    pub(super) file: &'a FileChange,
    pub(super) marks: Marks,
    commits: [CommitId; 2],
}

pub(super) struct Pair<'a> {
    unread: &'a Unread<'a>,
    odb: &'a Odb<'a>,
    contents: FileDiff,
}

impl Comparison<'_> {
    /// `findings` are those of the file, as indexes.
    pub(super) fn unread<'a>(&self, file: &'a FileChange, findings: &[usize]) -> Unread<'a> {
        let mut marks = Marks::default();
        for &index in findings {
            let finding = &self.findings[index].finding;
            let Some(line) = finding.line else { continue };
            let side = match finding.side {
                Side::New if finding.path == display_path(file.new.as_ref()) => &mut marks.new,
                Side::Old if self.starts_at_merge_base() => &mut marks.old,
                _ => continue,
            };
            side.entry(line).or_default().push(index);
        }
        Unread { file, marks, commits: [self.base(), self.head()] }
    }

    /// A file's lines as a patch has them. It has no findings, since those can bring a hunk of
    /// nothing but context, which is an error to `git apply`.
    pub(super) fn plain_body(&self, file: &FileChange) -> Result<Body> {
        Ok(self.unread(file, &[]).read(&self.repository.odb()?)?.body(None))
    }
}

impl Unread<'_> {
    pub(super) fn read<'a>(&'a self, odb: &'a Odb<'a>) -> Result<Pair<'a>> {
        Ok(Pair { unread: self, odb, contents: self.file.load_from(odb)? })
    }
}

impl Pair<'_> {
    pub(super) fn tally(&self) -> Tally {
        let edits = || self.contents.edits.iter();
        Tally {
            added: edits().map(|edit| edit.new.len()).sum(),
            removed: edits().map(|edit| edit.old.len()).sum(),
        }
    }

    pub(super) fn styled_body(&self, painter: &Painter) -> Result<Body> {
        let FileChange { old, new } = self.unread.file;
        Ok(Body {
            old_image: self.image_size(old.as_ref(), &self.contents.old)?,
            new_image: self.image_size(new.as_ref(), &self.contents.new)?,
            ..self.body(Some(painter))
        })
    }

    /// The unchanged lines among those numbers of the new version.
    pub(super) fn context(&self, numbers: &RangeInclusive<u32>, painter: &Painter) -> Vec<Line> {
        self.overlay().context(numbers, painter)
    }

    fn body(&self, painter: Option<&Painter>) -> Body {
        let (hunks, last_gap) = self.overlay().hunks(painter);
        let notes = notes::on_contents(&self.contents);
        Body { notes, hunks, last_gap, old_image: None, new_image: None }
    }

    fn overlay(&self) -> Overlay<'_> {
        let Unread { file, marks, commits: [base, head] } = self.unread;
        let FileDiff { old, new, edits } = &self.contents;
        let old = Source::new(old.text().unwrap_or(""), *base, display_path(file.old.as_ref()));
        let new = Source::new(new.text().unwrap_or(""), *head, display_path(file.new.as_ref()));
        Overlay::new(old, new, edits, marks)
    }

    /// What can be read as text is shown as text, whatever it begins with.
    fn image_size(&self, entry: Option<&Entry>, content: &Content) -> Result<Option<usize>> {
        let (Some(entry), Content::Binary { .. }) = (entry, content) else { return Ok(None) };
        Ok(Image::read(self.odb, entry)?.map(|image| image.bytes.len()))
    }
}

fn display_path(entry: Option<&Entry>) -> Option<String> {
    entry.map(Entry::display_path)
}
