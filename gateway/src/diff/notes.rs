//! Names what lands with a file and cannot be seen in its lines.

use std::fmt;

use holdbay_reviewer::change::{Content, FileChange, FileDiff, Mode};

use crate::model::CommitId;

const USUAL_ENCODING: &str = "UTF-8";

/// In each pair, a side is `None` where the file is absent or is of another kind.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Note {
    Mode {
        old: Option<Mode>,
        new: Option<Mode>,
    },
    Submodule {
        old: Option<CommitId>,
        new: Option<CommitId>,
    },
    /// With the sizes in bytes.
    Binary {
        old: Option<u64>,
        new: Option<u64>,
    },
    TooLarge {
        old: Option<u64>,
        new: Option<u64>,
    },
    Encoding {
        old: Option<&'static str>,
        new: Option<&'static str>,
    },
    LineEndings {
        old: Option<&'static str>,
        new: Option<&'static str>,
    },
    Empty,
}

pub(super) fn on_modes(file: &FileChange) -> Option<Note> {
    let [old, new] = [&file.old, &file.new].map(|entry| entry.as_ref().map(|entry| entry.mode));
    let is_ordinary = matches!(
        (old, new),
        (None | Some(Mode::File), None | Some(Mode::File))
            | (Some(Mode::Executable), None | Some(Mode::Executable))
    );
    (!is_ordinary).then_some(Note::Mode { old, new })
}

pub(super) fn on_contents(contents: &FileDiff) -> Vec<Note> {
    let submodule = sides(contents, |content| match content {
        Content::Submodule(commit) => Some(CommitId(*commit)),
        _ => None,
    });
    let binary = sides(contents, |content| match content {
        Content::Binary { size } => Some(*size),
        _ => None,
    });
    let too_large = sides(contents, |content| match content {
        Content::TooLarge { size } => Some(*size),
        _ => None,
    });
    let encoding = sides(contents, |content| match content {
        Content::Text { encoding, .. } => Some(*encoding),
        _ => None,
    })
    .filter(|&(old, new)| old.into_iter().chain(new).any(|name| name != USUAL_ENCODING));
    let endings = sides(contents, |content| line_endings(content.text()?))
        .filter(|pair| !matches!(pair, (None | Some(LF), None | Some(LF))))
        .filter(|pair| !matches!(pair, (Some(CRLF), None | Some(CRLF))));
    let is_empty = contents.new.text() == Some("")
        || (contents.new == Content::Absent && contents.old.text() == Some(""));

    let notes = [
        submodule.map(|(old, new)| Note::Submodule { old, new }),
        binary.map(|(old, new)| Note::Binary { old, new }),
        too_large.map(|(old, new)| Note::TooLarge { old, new }),
        encoding.map(|(old, new)| Note::Encoding { old, new }),
        endings.map(|(old, new)| Note::LineEndings { old, new }),
        is_empty.then_some(Note::Empty),
    ];
    notes.into_iter().flatten().collect()
}

/// A property of both versions, if either has it.
fn sides<T>(
    contents: &FileDiff,
    property: impl Fn(&Content) -> Option<T>,
) -> Option<(Option<T>, Option<T>)> {
    let (old, new) = (property(&contents.old), property(&contents.new));
    (old.is_some() || new.is_some()).then_some((old, new))
}

const LF: &str = "LF";
const CRLF: &str = "CRLF";

fn line_endings(text: &str) -> Option<&'static str> {
    match (text.matches('\n').count(), text.matches("\r\n").count()) {
        (0, _) => None,
        (_, 0) => Some(LF),
        (all, crlf) if all == crlf => Some(CRLF),
        _ => Some("mixed"),
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bytes = |size: Option<u64>| size.map(|size| format!("{size} bytes"));
        match *self {
            Self::Mode { old, new } => pair(f, "Type", old.map(mode_name), new.map(mode_name)),
            Self::Submodule { old, new } => pair(f, "Submodule commit", old, new),
            Self::Binary { old, new } => pair(f, "Binary, not shown", bytes(old), bytes(new)),
            Self::TooLarge { old, new } => pair(f, "Too large to show", bytes(old), bytes(new)),
            Self::Encoding { old, new } => pair(f, "Encoding", old, new),
            Self::LineEndings { old, new } => pair(f, "Line endings", old, new),
            Self::Empty => f.write_str("Empty file"),
        }
    }
}

fn pair<T: fmt::Display + PartialEq>(
    f: &mut fmt::Formatter<'_>,
    label: &str,
    old: Option<T>,
    new: Option<T>,
) -> fmt::Result {
    match (old, new) {
        (Some(old), Some(new)) if old != new => write!(f, "{label}: {old} → {new}"),
        (_, Some(new)) => write!(f, "{label}: {new}"),
        (Some(old), None) => write!(f, "{label}: was {old}"),
        (None, None) => f.write_str(label),
    }
}

fn mode_name(mode: Mode) -> &'static str {
    match mode {
        Mode::File => "plain file",
        Mode::Executable => "executable",
        Mode::Symlink => "symbolic link",
        Mode::Submodule => "submodule",
    }
}
