//! Git LFS pointers, as in git-lfs's `docs/spec.md`, and the content that stands behind them.
//!
//! A pointer is known by its text alone, as git-lfs knows it when it pushes. No attribute counts.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use git2::{Odb, Oid, Repository};
use holdbay_config::{Category, ReviewSettings};
use rayon::prelude::*;

use super::{Evidence, GapCause};
use crate::Report;
use crate::change::{Change, ChangeError, Entry, SIZE_LIMIT};

/// The rule whose findings an upload can mend.
pub const MISSING_CONTENT_RULE: &str = "missing-lfs-content";

/// No pointer is shorter than its version and its id, and git-lfs reads none that is longer.
const POINTER_LENGTH: Range<usize> = 100..1024;
const VERSIONS: [&str; 3] = [
    "version https://git-lfs.github.com/spec/v1",
    "version https://hawser.github.com/spec/v1",
    "version http://git-media.io/v/2",
];

/// Names an object by its SHA-256 and its size.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Pointer {
    oid: String,
    size: u64,
}

/// A pointer that a commit brings.
#[derive(Clone, Debug)]
pub struct PointerFile {
    pub pointer: Pointer,
    pub entry: Entry,
    pub commit: Oid,
    /// An extension, such as one that compresses, stands between the object and the file.
    is_transformed: bool,
}

/// What the caller found of a pointer's content.
#[derive(Clone, Debug)]
pub enum Whereabouts {
    /// In this file, from which it would be published. The rules read it in the pointer's place.
    Held(PathBuf),
    /// The forge has it already.
    Published,
    Missing,
    /// It is not held, and the forge could not be asked, for this reason.
    Unknown(String),
}

/// A change's pointers with their whereabouts, for [`review_with_lfs`].
#[derive(Debug, Default)]
pub struct Contents(HashMap<Oid, (PointerFile, Whereabouts)>);

impl Pointer {
    /// `None` unless `oid` is 64 lower-case hex digits, which makes it safe in a path and a URL.
    pub fn new(oid: &str, size: u64) -> Option<Self> {
        let is_hex = oid.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
        (is_hex && oid.len() == 64).then(|| Self { oid: oid.to_owned(), size })
    }

    pub fn parse(blob: &[u8]) -> Option<Self> {
        parse(blob).map(|(pointer, _)| pointer)
    }

    pub fn oid(&self) -> &str {
        &self.oid
    }

    pub fn size(&self) -> u64 {
        self.size
    }
}

/// As [`review`](super::review), with held content scanned for secrets at its pointer's path.
pub fn review_with_lfs(
    repo: &Repository,
    change: &Change,
    contents: Contents,
    settings: &ReviewSettings,
    only: &[Category],
) -> Report {
    super::run_rules(&Evidence { lfs: contents, ..Evidence::new(repo, change, settings) }, only)
}

/// Each pointer that any commit of the change brings, once, even on a path that is left alone.
pub fn pointers(repo: &Repository, change: &Change) -> Result<Vec<PointerFile>, ChangeError> {
    let steps = Evidence::new(repo, change, &ReviewSettings::default()).history()?;
    let mut seen = HashSet::new();
    let mut blobs = Vec::new();
    for step in &steps {
        // A file that only moves is the target's, or was brought by an earlier commit.
        seen.extend(step.replaced.iter().filter(|it| it.mode.is_regular()).map(|entry| entry.id));
        let brought = step.brought.iter().filter(|it| it.mode.is_regular() && seen.insert(it.id));
        blobs.extend(brought.map(|entry| (entry, step.commit)));
    }
    let odb = repo.odb()?;
    let files = blobs.into_par_iter().map(|(entry, commit)| pointer_file(&odb, entry, commit));
    Ok(files.filter_map(Result::transpose).collect::<Result<_, _>>()?)
}

fn pointer_file(
    odb: &Odb<'_>,
    entry: &Entry,
    commit: Oid,
) -> Result<Option<PointerFile>, git2::Error> {
    if !POINTER_LENGTH.contains(&odb.read_header(entry.id)?.0) {
        return Ok(None);
    }
    Ok(parse(odb.read(entry.id)?.data()).map(|(pointer, is_transformed)| PointerFile {
        pointer,
        entry: entry.clone(),
        commit,
        is_transformed,
    }))
}

/// The pointer, and whether it names extensions. An empty file has no object to point to.
fn parse(blob: &[u8]) -> Option<(Pointer, bool)> {
    let text = str::from_utf8(blob).ok().filter(|text| POINTER_LENGTH.contains(&text.len()))?;
    let lines = text.trim().lines().filter(|line| !line.is_empty());
    let (extensions, lines): (Vec<_>, Vec<_>) = lines.partition(|line| line.starts_with("ext-"));
    let [version, oid, size] = lines[..] else { return None };
    let size = size.strip_prefix("size ")?.parse().ok().filter(|&size| size > 0)?;
    let pointer = Pointer::new(oid.strip_prefix("oid sha256:")?, size)?;
    VERSIONS.contains(&version).then_some((pointer, !extensions.is_empty()))
}

impl Contents {
    pub(crate) fn iter(&self) -> impl Iterator<Item = &(PointerFile, Whereabouts)> {
        self.0.values()
    }

    pub(super) fn holds(&self, blob: Oid) -> bool {
        self.held(blob).is_some()
    }

    /// The content that is held for a blob, if that blob is a pointer.
    pub(super) fn read(&self, blob: Oid) -> Option<Result<Vec<u8>, GapCause>> {
        let (file, path) = self.held(blob)?;
        Some(match file.pointer.size {
            size if size > SIZE_LIMIT => Err(GapCause::TooLarge { size, limit: SIZE_LIMIT }),
            _ if file.is_transformed => {
                Err(GapCause::Unreadable("a Git LFS extension has transformed it".to_owned()))
            }
            _ => std::fs::read(path).map_err(|cause| GapCause::Unreadable(cause.to_string())),
        })
    }

    fn held(&self, blob: Oid) -> Option<(&PointerFile, &Path)> {
        match self.0.get(&blob)? {
            (file, Whereabouts::Held(path)) => Some((file, path)),
            _ => None,
        }
    }
}

impl FromIterator<(PointerFile, Whereabouts)> for Contents {
    fn from_iter<I: IntoIterator<Item = (PointerFile, Whereabouts)>>(files: I) -> Self {
        Self(files.into_iter().map(|located| (located.0.entry.id, located)).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pointer_is_read_as_git_lfs_reads_it() {
        let oid = "ab".repeat(32);
        let plain = format!("{}\noid sha256:{oid}\nsize 12\n", VERSIONS[0]);
        let expected = |is_transformed| Pointer::new(&oid, 12).map(|it| (it, is_transformed));
        for text in [&plain, &plain.replace('\n', "\r\n"), &format!("\n{}", plain.trim())] {
            assert_eq!(parse(text.as_bytes()), expected(false), "{text}");
        }
        let extended = plain.replace("\noid", &format!("\next-0-zip sha256:{oid}\noid"));
        assert_eq!(parse(extended.as_bytes()), expected(true));

        for text in [
            format!("{plain}and more\n"),
            format!("{plain}{}", "\n".repeat(1024)),
            plain.replace("size 12", "size 0"),
            plain.replace("sha256:ab", "sha256:.."),
            plain.replace("spec/v1", "spec/v2"),
        ] {
            assert_eq!(parse(text.as_bytes()), None, "{text}");
        }
    }
}
