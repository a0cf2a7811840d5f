//! Unpacks gzip streams and the members of zip files, wherever they stand in binary data.
//!
//! Both are found by their own headers and end by themselves. So no directory is trusted, and a
//! tar file, or a zip file that is cut short, needs no reader of its own.

use std::cell::Cell;
use std::io::Read;
use std::ops::Range;

use flate2::bufread::{DeflateDecoder, GzDecoder};

use super::{Detector, Secret};
use crate::secrets::{Certainty, ahead, merge};

const GZIP: &[u8] = b"\x1f\x8b\x08";
const ZIP_MEMBER: &[u8] = b"PK\x03\x04";
const LABEL: &str = "compressed ";

/// How many more bytes one search may unpack, on all its layers together.
pub(super) struct Allowance(Cell<usize>);

impl Allowance {
    /// What an attempt costs even if it yields nothing.
    const PER_STREAM: usize = 1024;

    /// Enough for any text that was not made to blow up.
    pub(super) fn for_input(bytes: &[u8]) -> Self {
        const LEAST: usize = 256 << 10;
        const MOST: usize = 32 << 20;
        const GREATEST_RATIO: usize = 100;
        Self(Cell::new(bytes.len().saturating_mul(GREATEST_RATIO).clamp(LEAST, MOST)))
    }

    pub(super) fn is_spent(&self) -> bool {
        self.0.get() == 0
    }

    /// What a damaged stream gave before its fault still counts.
    fn drain(&self, stream: impl Read) -> Vec<u8> {
        let mut unpacked = Vec::new();
        let _fault = stream.take(self.0.get() as u64).read_to_end(&mut unpacked);
        self.0.set(self.0.get().saturating_sub(unpacked.len() + Self::PER_STREAM));
        unpacked
    }
}

pub(super) fn has_header(bytes: &[u8]) -> bool {
    bytes.starts_with(GZIP) || bytes.starts_with(ZIP_MEMBER)
}

pub(super) fn search(bytes: &[u8], allowance: &Allowance, detect: Detector<'_>) -> Vec<Secret> {
    let mut found = Vec::new();
    if !has_header(bytes) && memchr::memchr(0, ahead(bytes, 0, 512)).is_none() {
        return found;
    }
    let mut searched = 0;
    for start in memchr::memchr2_iter(GZIP[0], ZIP_MEMBER[0], bytes) {
        if start < searched || allowance.is_spent() {
            continue;
        }
        let mut rest = &bytes[start..];
        let unpacked = if rest.starts_with(GZIP) {
            allowance.drain(GzDecoder::new(&mut rest))
        } else if let Some(data) = deflated_member(rest) {
            rest = data;
            allowance.drain(DeflateDecoder::new(&mut rest))
        } else {
            continue;
        };
        let stream = start..bytes.len() - rest.len();
        // What did not compress is stored as it is, and is found in its own place.
        if unpacked.is_empty() || memchr::memmem::find(&bytes[stream.clone()], &unpacked).is_none()
        {
            searched = stream.end;
            found.extend(spread(merge(detect(&unpacked)), stream));
        }
    }
    found
}

/// What follows a zip member's header, unless the member is stored as it is.
fn deflated_member(bytes: &[u8]) -> Option<&[u8]> {
    const DEFLATED: usize = 8;
    let (header, rest) = bytes.split_first_chunk::<30>()?;
    let field = |at: usize| usize::from(u16::from_le_bytes([header[at], header[at + 1]]));
    let (method, name_length, extra_length) = (field(8), field(26), field(28));
    rest.get(name_length + extra_length..)
        .filter(|_| header.starts_with(ZIP_MEMBER) && method == DEFLATED)
}

/// No one place in a stream holds a secret. Each gets a share of it, so that they stay apart and
/// a mask covers the whole.
fn spread(mut secrets: Vec<Secret>, stream: Range<usize>) -> Vec<Secret> {
    // A member's path, which would excuse a thought-up password in a test, is not known.
    secrets.retain(|secret| secret.certainty > Certainty::Faint);
    secrets.truncate(stream.len());
    let count = secrets.len();
    for (index, secret) in secrets.iter_mut().enumerate() {
        let edge = |index: usize| stream.start + stream.len() * index / count;
        secret.range = edge(index)..edge(index + 1);
        if !secret.kind.starts_with(LABEL) {
            secret.kind = format!("{LABEL}{}", secret.kind).into();
        }
    }
    secrets
}
