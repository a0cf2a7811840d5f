//! Reads what a file holds, decodes it, and compares two versions line by line.

use std::ops::Range;

use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};
use git2::{Odb, OdbObject, Oid};
use imara_diff::{Algorithm, Diff, InternedInput};

use super::{Entry, Mode};
use crate::paths;

/// The largest file that is read, in bytes: well above lockfiles, images and bundles.
pub const SIZE_LIMIT: u64 = 32 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileDiff {
    pub old: Content,
    pub new: Content,
    /// Lines are compared with their endings. A side that is not text counts as empty.
    pub edits: Vec<Edit>,
}

impl FileDiff {
    /// Compares the two as if each line ended in a bare newline, so that converting a file does
    /// not make its lines new.
    pub(crate) fn ignoring_endings(mut old: Content, mut new: Content) -> Self {
        for side in [&mut old, &mut new] {
            if let Content::Text { text, .. } = side
                && text.contains('\r')
            {
                *text = text.replace("\r\n", "\n");
            }
        }
        Self::between(old, new)
    }

    pub(crate) fn between(old: Content, new: Content) -> Self {
        let input = InternedInput::new(old.text().unwrap_or(""), new.text().unwrap_or(""));
        let mut diff = Diff::compute(Algorithm::Histogram, &input);
        diff.postprocess_lines(&input);
        let edits = diff.hunks().map(|hunk| Edit { old: hunk.before, new: hunk.after }).collect();
        Self { old, new, edits }
    }
}

/// Old lines that new ones replace, as indexes from 0 into `text.split_inclusive('\n')`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub old: Range<u32>,
    pub new: Range<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Content {
    Absent,
    /// A text file without its byte order mark, or a symbolic link's target.
    Text {
        text: String,
        encoding: &'static str,
    },
    Binary {
        size: u64,
    },
    /// Larger than [`SIZE_LIMIT`].
    TooLarge {
        size: u64,
    },
    Submodule(Oid),
}

impl Content {
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text { text, .. } => Some(text),
            _ => None,
        }
    }

    pub(crate) fn read(odb: &Odb<'_>, entry: Option<&Entry>) -> Result<Self, git2::Error> {
        Ok(match entry {
            None => Self::Absent,
            Some(entry) if entry.mode == Mode::Submodule => Self::Submodule(entry.id),
            Some(entry) => match read_blob(odb, entry.id)? {
                Ok(blob) => Self::decode(entry, blob.data()),
                Err(Oversized(size)) => Self::TooLarge { size },
            },
        })
    }

    fn decode(entry: &Entry, bytes: &[u8]) -> Self {
        if let Some((text, encoding)) = decode_utf16(bytes) {
            return Self::Text { text, encoding };
        }
        if looks_binary(bytes) && !must_show(entry, bytes) {
            return Self::Binary { size: bytes.len() as u64 };
        }
        let (text, encoding) = match str::from_utf8(bytes) {
            Ok(text) => match text.strip_prefix('\u{feff}') {
                Some(rest) => (rest.to_owned(), "UTF-8 with BOM"),
                None => (text.to_owned(), "UTF-8"),
            },
            Err(_) => (WINDOWS_1252.decode_without_bom_handling(bytes).0.into(), "Windows-1252"),
        };
        Self::Text { text, encoding }
    }
}

/// The size of a blob that is past [`SIZE_LIMIT`].
pub(crate) struct Oversized(pub(crate) u64);

/// Asks for the size first, since a delta of a few bytes can unpack to gigabytes.
pub(crate) fn read_blob<'odb>(
    odb: &'odb Odb<'_>,
    id: Oid,
) -> Result<Result<OdbObject<'odb>, Oversized>, git2::Error> {
    match odb.read_header(id)?.0 as u64 {
        size if size > SIZE_LIMIT => Ok(Err(Oversized(size))),
        _ => odb.read(id).map(Ok),
    }
}

/// The text and its encoding's name, if the bytes are UTF-16 with or without a byte order mark.
pub(crate) fn decode_utf16(bytes: &[u8]) -> Option<(String, &'static str)> {
    // Without a mark, UTF-16 shows by the zero half of each ASCII character.
    let mostly_ascii = |zero_half: usize| {
        let (units, _) = bytes.as_chunks::<2>();
        let ascii = units.iter().filter(|unit| unit[zero_half] == 0 && unit[1 - zero_half] >= 9);
        ascii.count() * 10 > units.len() * 8
    };
    let (encoding, name, body) = match bytes {
        [0xff, 0xfe, body @ ..] => (UTF_16LE, "UTF-16LE with BOM", body),
        [0xfe, 0xff, body @ ..] => (UTF_16BE, "UTF-16BE with BOM", body),
        [1..=255, 0, ..] if mostly_ascii(1) => (UTF_16LE, "UTF-16LE", bytes),
        [0, 1..=255, ..] if mostly_ascii(0) => (UTF_16BE, "UTF-16BE", bytes),
        _ => return None,
    };
    Some((encoding.decode_without_bom_handling_and_without_replacement(body)?.into(), name))
}

/// One NUL is not enough, as it is for git: a real share of the bytes must be controls.
fn looks_binary(bytes: &[u8]) -> bool {
    let is_control = |byte: &&u8| matches!(byte, 0..=8 | 14..=26 | 28..=31);
    memchr::memchr(0, bytes).is_some() && {
        let controls = bytes.iter().filter(is_control).count();
        controls > 1 && controls * 20 > bytes.len()
    }
}

/// Code is shown whatever is in it, or padding it with NULs would hide it.
fn must_show(entry: &Entry, bytes: &[u8]) -> bool {
    let path = String::from_utf8_lossy(&entry.path);
    bytes.starts_with(b"#!") || paths::is_source(&path) || paths::is_ci_definition(&path)
}
