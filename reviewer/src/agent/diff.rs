//! Writes out the change for the model, and keeps account of the files that it does not show.

use std::ops::Range;

use holdbay_config::PathSet;

use super::parts::Piece;
use super::view::View;
use crate::change::{Content, Entry, FileChange, FileDiff, Mode};
use crate::paths;

const CONTEXT_LINES: u32 = 5;
/// Far more than any budget pays for. It bounds the memory of a review.
const MOST_BYTES: usize = 16 << 20;
/// One upgrade can fill these with more text than all the code, and crowd that out.
const LOCKFILES: &[&str] = &[
    "bun.lock",
    "Cargo.lock",
    "composer.lock",
    "Gemfile.lock",
    "go.sum",
    "npm-shrinkwrap.json",
    "package-lock.json",
    "packages.lock.json",
    "pdm.lock",
    "Pipfile.lock",
    "pnpm-lock.yaml",
    "poetry.lock",
    "uv.lock",
    "yarn.lock",
];
const MOST_LOCKFILE_BYTES: usize = 4000;

/// The lists hold paths as people see them.
#[derive(Default)]
pub(super) struct Diff {
    pub(super) pieces: Vec<Piece>,
    /// One line for each file that is shown.
    pub(super) headings: Vec<String>,
    pub(super) hidden: Vec<String>,
    pub(super) left_alone: Vec<String>,
    /// Shown by name and size alone.
    pub(super) binary: Vec<String>,
    /// Likewise.
    pub(super) lockfiles: Vec<String>,
    /// Files that should have been shown, each with the reason why it is not.
    pub(super) missed: Vec<String>,
}

impl Diff {
    pub(super) fn write(view: &View<'_>, leave_alone: &PathSet, piece_bytes: usize) -> Self {
        let (mut diff, mut bytes) = (Self::default(), 0);
        for file in &view.change.files {
            let path = file.display_path();
            let shown = |entry: &Option<Entry>| entry.clone().filter(|it| !view.hides(&it.path));
            // A file that moves to a hidden path shows as deleted, or moving it would hide that.
            let visible = FileChange { old: shown(&file.old), new: shown(&file.new) };
            if view.is_set_hidden(file.path()) {
                diff.hidden.push(path.clone());
            } else if view.hides(file.path()) {
                diff.missed.push(format!("{path} (moved from a hidden path)"));
            }
            if visible.old.is_none() && visible.new.is_none() {
                continue;
            }
            if visible.old.iter().chain(&visible.new).all(|it| leave_alone.contains(&it.path)) {
                diff.left_alone.push(path);
            } else if bytes > MOST_BYTES {
                diff.missed.push(format!("{path} (the change is too large)"));
            } else {
                match diff.add(view, &visible, piece_bytes) {
                    Ok(added) => bytes += added,
                    Err(reason) => diff.missed.push(format!("{path} ({reason})")),
                }
            }
        }
        diff
    }

    /// Returns how many bytes it added.
    fn add(
        &mut self,
        view: &View<'_>,
        file: &FileChange,
        size: usize,
    ) -> Result<usize, &'static str> {
        let odb = view.repo.odb().map_err(|_| "unreadable")?;
        let read = |entry| match Content::read(&odb, entry) {
            Ok(Content::TooLarge { .. }) => Err("too large"),
            other => other.map_err(|_| "unreadable"),
        };
        let compared =
            FileDiff::ignoring_endings(read(file.old.as_ref())?, read(file.new.as_ref())?);
        if matches!(compared.new, Content::Binary { .. }) {
            self.binary.push(file.display_path());
        }
        let (path, heading) = (file.display_path(), heading(view, file, &compared));
        let mut rows = rows(view, &compared);
        if LOCKFILES.contains(&paths::file_name(&path))
            && rows.iter().map(String::len).sum::<usize>() > MOST_LOCKFILE_BYTES
        {
            rows = vec!["(A lockfile's long diff is left out.)".to_owned()];
            self.lockfiles.push(path.clone());
        }
        let pieces = Piece::cut(&path, &heading, rows, size);
        let bytes = pieces.iter().map(|piece| piece.text.len()).sum();
        self.pieces.extend(pieces);
        self.headings.push(heading);
        Ok(bytes)
    }
}

fn heading(view: &View<'_>, file: &FileChange, compared: &FileDiff) -> String {
    let action = match (&file.old, &file.new) {
        (None, _) => "added".to_owned(),
        (_, None) => "deleted".to_owned(),
        (Some(old), Some(new)) if old.path == new.path => "edited".to_owned(),
        (Some(old), _) => format!("renamed from {}", view.name(old)),
    };
    let entry = file.new.as_ref().or(file.old.as_ref());
    let form = match (&compared.new, entry.map(|entry| entry.mode)) {
        (Content::Binary { size }, _) => format!(", binary, {size} bytes"),
        (Content::Submodule(id), _) => format!(", submodule at {id}"),
        (_, Some(Mode::Symlink)) => ", symbolic link".to_owned(),
        (_, Some(Mode::Executable)) => ", executable".to_owned(),
        _ => String::new(),
    };
    let added: usize = compared.edits.iter().map(|edit| edit.new.len()).sum();
    let removed: usize = compared.edits.iter().map(|edit| edit.old.len()).sum();
    let name = entry.map(|entry| view.name(entry)).unwrap_or_default();
    format!("File {name} ({action}{form}, +{added} -{removed})")
}

/// Each row carries its line's number, since models cannot count lines from a hunk's header.
fn rows(view: &View<'_>, compared: &FileDiff) -> Vec<String> {
    let masked = |content: &Content| view.masker.mask(content.text().unwrap_or_default());
    let (old, new) = (masked(&compared.old), masked(&compared.new));
    let (old, new): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
    let numbered = |sign: char, lines: &[&str], range: Range<u32>| -> Vec<String> {
        let row = |index: u32| Some(format!("{sign}{}| {}", index + 1, lines.get(index as usize)?));
        range.filter_map(row).collect()
    };

    let (mut rows, mut shown) = (Vec::new(), 0);
    for (index, edit) in compared.edits.iter().enumerate() {
        let start = edit.new.start.saturating_sub(CONTEXT_LINES).max(shown);
        if start > shown {
            rows.push("...".to_owned());
        }
        let next = compared.edits.get(index + 1).map_or(u32::MAX, |next| next.new.start);
        shown = next.min(edit.new.end + CONTEXT_LINES);
        rows.extend(numbered(' ', &new, start..edit.new.start));
        rows.extend(numbered('-', &old, edit.old.clone()));
        rows.extend(numbered('+', &new, edit.new.clone()));
        rows.extend(numbered(' ', &new, edit.new.end..shown));
    }
    rows
}
