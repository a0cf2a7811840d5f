//! Decides which files may reach a browser as images.

use git2::Odb;
use holdbay_reviewer::change::{Entry, Mode};
use holdbay_reviewer::secrets;

use crate::Result;

const LARGEST: usize = 8 << 20;

/// A raster image. SVG can hold scripts, so it is only ever shown as its text.
#[derive(Clone, Debug)]
pub struct Image {
    /// By its first bytes, never by its name.
    pub media_type: &'static str,
    pub bytes: Vec<u8>,
}

impl Image {
    pub(super) fn read(odb: &Odb<'_>, entry: &Entry) -> Result<Option<Self>> {
        let is_file = matches!(entry.mode, Mode::File | Mode::Executable);
        if !is_file || odb.read_header(entry.id)?.0 > LARGEST {
            return Ok(None);
        }
        let blob = odb.read(entry.id)?;
        let bytes = blob.data();
        // An image cannot be masked, and one's metadata can hold any text.
        let has_no_secret = |_: &_| secrets::locate(&String::from_utf8_lossy(bytes)).is_empty();
        let media_type = sniff(bytes).filter(has_no_secret);
        Ok(media_type.map(|media_type| Self { media_type, bytes: bytes.to_vec() }))
    }
}

fn sniff(bytes: &[u8]) -> Option<&'static str> {
    let signatures: [(usize, &[u8], &str); 7] = [
        (0, b"\x89PNG\r\n\x1a\n", "image/png"),
        (0, b"\xff\xd8\xff", "image/jpeg"),
        (0, b"GIF87a", "image/gif"),
        (0, b"GIF89a", "image/gif"),
        (0, b"\0\0\x01\0", "image/x-icon"),
        (4, b"ftypavif", "image/avif"),
        (8, b"WEBPVP8", "image/webp"),
    ];
    signatures.into_iter().find_map(|(offset, signature, media_type)| {
        bytes.get(offset..)?.starts_with(signature).then_some(media_type)
    })
}
