//! A backup's file: a tar archive that begins with a manifest and ends with its own checksum.
//!
//! Every format keeps the manifest first, so that any Holdbay can tell a backup that is too new.

use std::fs::{self, DirBuilder, File};
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Component, Path, PathBuf};

use holdbay_reviewer::text::safe_line;
use serde::Serialize;
use sha2::{Digest, Sha256};
use tar::{Archive, Builder, EntryType, Header};

use crate::{Error, Result, format};

const MANIFEST: &str = "manifest.json";
const LONGEST_MANIFEST: u64 = 64 << 10;
/// The SHA-256 of every byte before its own entry.
const CHECKSUM: &str = "checksum";
/// In blocks: that entry's header and text, and the two that end an archive.
const TRAILER_LENGTH: u64 = 4 * 512;
const BUFFER: usize = 256 << 10;

#[derive(Debug, Serialize)]
pub(super) struct Manifest {
    pub(super) format: i64,
    /// The release that wrote it.
    pub(super) holdbay: String,
    /// RFC 3339.
    pub(super) created_at: String,
}

pub(super) struct Writer(Builder<Digesting<BufWriter<File>>>);

/// A backup that is whole, and in a format that we know.
pub(super) struct Reader {
    file: File,
    pub(super) manifest: Manifest,
}

struct Digesting<W> {
    inner: W,
    digest: Sha256,
}

impl Writer {
    pub(super) fn create(path: &Path, manifest: &Manifest) -> Result<Self> {
        let inner = BufWriter::with_capacity(BUFFER, create_private(path)?);
        let mut archive = Builder::new(Digesting { inner, digest: Sha256::new() });
        let text = serde_json::to_string_pretty(manifest)? + "\n";
        let mut header = header(EntryType::Regular, text.len() as u64);
        archive.append_data(&mut header, MANIFEST, text.as_bytes())?;
        Ok(Self(archive))
    }

    pub(super) fn add_folder(&mut self, name: &Path) -> io::Result<()> {
        self.0.append_data(&mut header(EntryType::Directory, 0), name, io::empty())
    }

    pub(super) fn add_file(&mut self, name: &Path, file: File) -> io::Result<()> {
        let length = file.metadata()?.len();
        let mut content = file.take(length);
        self.0.append_data(&mut header(EntryType::Regular, length), name, &mut content)?;
        if content.limit() > 0 {
            return Err(io::Error::other(format!("{} shrank as it was read", name.display())));
        }
        Ok(())
    }

    /// Returns its length, once it is on disk.
    pub(super) fn finish(mut self) -> io::Result<u64> {
        let digest = self.0.get_mut().digest.finalize_reset();
        append_checksum(&mut self.0, &digest)?;
        let file = self.0.into_inner()?.inner.into_inner()?;
        file.sync_all()?;
        Ok(file.metadata()?.len())
    }
}

impl Reader {
    /// Reads all of it, and writes nothing.
    pub(super) fn open(path: &Path) -> Result<Self> {
        let name = path.display();
        let unreadable = |cause: io::Error| {
            Error::invalid(format!("cannot read {name}: {cause}"))
                .with_hint("Name a file that `holdbay backup` wrote.")
        };
        if !fs::metadata(path).map_err(unreadable)?.is_file() {
            return Err(unreadable(io::Error::other("it is not a plain file")));
        }
        let file = File::open(path).map_err(unreadable)?;
        let manifest = manifest_of(&file).ok_or_else(|| {
            Error::refused(format!("{name} is not a Holdbay backup"))
                .with_hint("If it is compressed or encrypted, undo that first.")
        })?;
        format::ensure_readable("the backup", manifest.format)?;
        if !is_whole(&file).map_err(unreadable)? {
            return Err(Error::refused(format!("{name} is damaged or cut short"))
                .with_hint("Nothing was restored. Use another copy of it, or an earlier backup."));
        }
        Ok(Self { file, manifest })
    }

    /// Makes only folders and new plain files, so no entry can lead out of `folder`.
    pub(super) fn unpack(&self, folder: &Path) -> Result<()> {
        let mut archive = Archive::new(BufReader::with_capacity(BUFFER, body(&self.file)?));
        let make_folder = |path: &Path| DirBuilder::new().recursive(true).mode(0o700).create(path);
        for entry in archive.entries()?.skip(1) {
            let mut entry = entry?;
            let name: PathBuf = entry.path()?.components().collect();
            let path = folder.join(&name);
            match entry.header().entry_type() {
                _ if !stays_inside(&name) => return Err(foreign(&name)),
                EntryType::Directory => make_folder(&path)?,
                EntryType::Regular => {
                    path.parent().map_or(Ok(()), make_folder)?;
                    io::copy(&mut entry, &mut create_private(&path)?)?;
                }
                _ => return Err(foreign(&name)),
            }
        }
        Ok(())
    }
}

pub(super) fn is_backup(path: &Path) -> bool {
    path.is_file() && File::open(path).is_ok_and(|file| manifest_of(&file).is_some())
}

/// Whether a name leads downward from wherever it starts.
pub(super) fn stays_inside(name: &Path) -> bool {
    // Git follows a repository's `commondir` as if it were a link.
    let redirects = name.parent().and_then(Path::extension).is_some_and(|end| end == "git")
        && name.file_name().is_some_and(|last| last.eq_ignore_ascii_case("commondir"));
    name.file_name().is_some()
        && name.components().all(|part| matches!(part, Component::Normal(_)))
        && !redirects
}

pub(super) fn foreign(name: &Path) -> Error {
    let name = safe_line(&name.to_string_lossy());
    Error::refused(format!("the backup holds {name}, which could lead out of the data folder"))
        .with_hint("Nothing was restored. `holdbay backup` did not write this file.")
}

pub(super) fn sha256_of(mut content: impl Read) -> io::Result<[u8; 32]> {
    let mut sink = Digesting { inner: io::sink(), digest: Sha256::new() };
    io::copy(&mut content, &mut sink)?;
    Ok(sink.digest.finalize().into())
}

fn manifest_of(file: &File) -> Option<Manifest> {
    let mut archive = Archive::new(file.take(LONGEST_MANIFEST));
    let first = archive.entries().ok()?.next()?.ok()?;
    let is_manifest = *first.path_bytes() == *MANIFEST.as_bytes();
    let manifest: serde_json::Value =
        serde_json::from_reader(first).ok().filter(|_| is_manifest)?;
    // Only `format` is promised, so a later manifest must not need the other fields.
    let text = |field: &str| safe_line(manifest[field].as_str().unwrap_or("unknown"));
    let format = manifest["format"].as_i64()?;
    Some(Manifest { format, holdbay: text("holdbay"), created_at: text("created_at") })
}

fn is_whole(mut file: &File) -> io::Result<bool> {
    let digest = sha256_of(BufReader::with_capacity(BUFFER, body(file)?))?;
    let (mut expected, mut found) = (Builder::new(Vec::new()), Vec::new());
    append_checksum(&mut expected, &digest)?;
    file.read_to_end(&mut found)?;
    Ok(expected.into_inner()? == found)
}

/// All but the trailer.
fn body(mut file: &File) -> io::Result<impl Read> {
    file.rewind()?;
    Ok(file.take(file.metadata()?.len().saturating_sub(TRAILER_LENGTH)))
}

fn append_checksum(archive: &mut Builder<impl Write>, digest: &[u8]) -> io::Result<()> {
    let text = hex::encode(digest) + "\n";
    let mut header = header(EntryType::Regular, text.len() as u64);
    archive.append_data(&mut header, CHECKSUM, text.as_bytes())
}

fn header(kind: EntryType, length: u64) -> Header {
    let mut header = Header::new_gnu();
    header.set_entry_type(kind);
    header.set_size(length);
    header.set_mode(if kind.is_dir() { 0o700 } else { 0o600 });
    header.set_uid(0);
    header.set_gid(0);
    header.set_mtime(0);
    header
}

fn create_private(path: &Path) -> io::Result<File> {
    File::options().write(true).create_new(true).mode(0o600).open(path)
}

impl<W: Write> Write for Digesting<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.inner.write(bytes)?;
        self.digest.update(&bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}
