//! Reads a text file however an editor saved it.

use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

#[derive(Debug, thiserror::Error)]
#[error("cannot read {}: {cause}", path.display())]
pub struct TextFileError {
    path: PathBuf,
    cause: std::io::Error,
}

/// The file's text, without a byte order mark and with `\n` at each line's end.
pub fn read_text_file(path: &Path) -> Result<String, TextFileError> {
    let bytes = std::fs::read(path).map_err(|cause| TextFileError { path: path.into(), cause })?;
    // `decode` lets a byte order mark overrule the guess.
    let (text, _, _) = guess_encoding(&bytes).decode(&bytes);
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

fn guess_encoding(bytes: &[u8]) -> &'static Encoding {
    match bytes {
        // Settings and tokens begin with ASCII, so a zero byte there can only be UTF-16.
        [1..=255, 0, ..] => UTF_16LE,
        [0, 1..=255, ..] => UTF_16BE,
        _ if str::from_utf8(bytes).is_ok() => UTF_8,
        _ => WINDOWS_1252,
    }
}
