//! Finds what a diff shows as one line or not at all: binaries, links, submodules and modes.

use git2::Oid;
use holdbay_config::Severity;

use super::Sign;
use crate::change::{Entry, FileChange, Mode};
use crate::review::{ChangedFile, Evidence, Observation, Place};
use crate::{Side, paths, text};

/// The ways in which a kind of file can begin.
type Marks = &'static [&'static [u8]];

/// Extensions of media, with how such a file's bytes begin at an offset.
#[rustfmt::skip]
const MEDIA: &[(&[&str], usize, Marks)] = &[
    (
        &["bmp", "gif", "icns", "ico", "jpeg", "jpg", "png", "tif", "tiff", "webp"], 0,
        &[b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"RIFF", b"BM", b"\0\0\x01\0", b"icns", b"II*", b"MM"],
    ),
    (&["otf", "ttf", "woff", "woff2"], 0, &[b"wOF", b"OTTO", b"\0\x01\0\0", b"true"]),
    (&["eot"], 34, &[b"LP"]),
    (&["flac", "mp3", "ogg", "wav", "webm"], 0, &[b"fLaC", b"ID3", b"\xff", b"OggS", b"RIFF", b"\x1aE"]),
    (&["avif", "heic", "m4a", "mov", "mp4"], 4, &[b"ftyp"]),
    (&["pdf"], 0, &[b"%PDF"]),
];

/// ELF, Windows, Mach-O, Java and WebAssembly.
const PROGRAMS: Marks = &[b"\x7fELF", b"MZ", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"\0asm"];
const ARCHIVES: Marks =
    &[b"PK\x03\x04", b"\x1f\x8b", b"\xfd7zXZ", b"7z\xbc", b"BZh", b"(\xb5/\xfd"];

pub(super) fn in_mode(file: &ChangedFile<'_>) -> Option<Observation> {
    let FileChange { old, new } = file.file;
    let [before, after] = [old, new].map(|entry| entry.as_ref().map(|entry| entry.mode));
    let id = new.as_ref().map_or(Oid::ZERO_SHA1, |entry| entry.id);
    let is_same = before == after && old.as_ref().is_some_and(|old| old.id == id);
    let (severity, message) = match (before, after) {
        (_, Some(Mode::Symlink)) => {
            let target = file.new_text();
            if can_leave_tree(file.path, target) {
                (Severity::Warn, format!("symbolic link that can leave the tree: {target}"))
            } else if before.is_some_and(Mode::is_regular) {
                (Severity::Warn, format!("file replaced by a symbolic link to {target}"))
            } else if is_same {
                return None;
            } else {
                (Severity::Note, format!("symbolic link to {target}"))
            }
        }
        _ if is_same => return None,
        (Some(Mode::Submodule), Some(Mode::Submodule)) => {
            (Severity::Warn, format!("submodule moved to commit {:.7}", id.to_string()))
        }
        (_, Some(Mode::Submodule)) => {
            (Severity::Warn, format!("submodule added at commit {:.7}", id.to_string()))
        }
        (Some(Mode::Submodule), _) => (Severity::Note, "submodule removed".to_owned()),
        (Some(Mode::Symlink), Some(_)) => (Severity::Note, "link replaced by a file".to_owned()),
        (Some(Mode::File), Some(Mode::Executable)) => (Severity::Note, "now executable".to_owned()),
        (Some(Mode::Executable), Some(Mode::File)) => {
            (Severity::Note, "no longer executable".to_owned())
        }
        _ => return None,
    };
    let advice = match after {
        Some(Mode::Symlink) => "Tools that follow the link read or write what it points at.",
        Some(Mode::Submodule) => "The submodule's own changes were not reviewed: read them there.",
        _ => "Undo it if it was not meant.",
    };
    // An edit to a script does not reopen the question of its mode.
    let content =
        if after.is_some_and(Mode::is_regular) { message.clone() } else { id.to_string() };
    let side = if new.is_some() { Side::New } else { Side::Old };
    Some(Sign { severity, line: None, content, message, advice }.at(file.place(side, None)))
}

/// A `..` after a name counts too, since that name may itself be a link.
fn can_leave_tree(link: &str, target: &str) -> bool {
    let parts = || target.split(['/', '\\']).filter(|part| !matches!(*part, "" | "."));
    let ups = parts().take_while(|&part| part == "..").count();
    target.starts_with(['/', '\\'])
        || target.get(1..2) == Some(":")
        || ups > link.matches('/').count()
        || parts().skip(ups).any(|part| part == ".." || part.eq_ignore_ascii_case(".git"))
}

/// One finding for each binary, and one for all the media together.
pub(super) fn in_binaries<'a>(
    evidence: &Evidence<'_>,
    files: impl Iterator<Item = &'a FileChange>,
) -> Result<Vec<Observation>, git2::Error> {
    let binaries = files
        .filter_map(|file| Some((file.new.as_ref()?, file.old.as_ref())))
        .filter(|(new, old)| old.is_none_or(|old| old.id != new.id))
        .map(|(new, old)| (new, old.is_some()));
    let odb = evidence.repo.odb()?;

    let (mut observations, mut media) = (Vec::new(), Vec::new());
    for (entry, existed) in binaries {
        let blob = odb.read(entry.id)?;
        let kind = match blob.data() {
            bytes if is_media(entry, bytes) => {
                media.push(entry);
                continue;
            }
            bytes if begins_with(bytes, PROGRAMS) => "compiled program",
            bytes if begins_with(bytes, ARCHIVES) => "archive",
            _ => "binary file",
        };
        let message = format!("{kind} {}", if existed { "changed" } else { "added" });
        let advice = "Nobody can review it. Build it from source, or leave it out.";
        observations.push(observe(&[entry], Severity::Warn, message, advice));
    }
    if !media.is_empty() {
        let message = format!("{} added or changed", text::count(media.len(), "media file"));
        observations.push(observe(
            &media,
            Severity::Note,
            message,
            "No rule can judge what it shows.",
        ));
    }
    Ok(observations)
}

fn is_media(entry: &Entry, bytes: &[u8]) -> bool {
    let path = String::from_utf8_lossy(&entry.path).to_ascii_lowercase();
    MEDIA.iter().any(|&(extensions, offset, marks)| {
        extensions.contains(&paths::extension(&path))
            && begins_with(bytes.get(offset..).unwrap_or_default(), marks)
    })
}

fn begins_with(bytes: &[u8], marks: Marks) -> bool {
    marks.iter().any(|mark| bytes.starts_with(mark))
}

fn observe(
    entries: &[&Entry],
    severity: Severity,
    message: String,
    advice: &'static str,
) -> Observation {
    let content = entries.iter().map(|entry| entry.id.to_string()).collect();
    let path = entries.first().map(|entry| entry.path.clone());
    let place = Place { path, line: None, side: Side::New, commit: None };
    Sign { severity, line: None, content, message, advice }.at(place)
}
