//! Tells comments and strings from code, well enough for any common language.
//!
//! A grammar would be exact, but would cost a full parse and cover fewer languages.

use std::ops::Range;

use crate::ci::is_among;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Context {
    Code,
    Comment,
    Text,
}

/// The comments and strings of a file, in order.
pub(super) struct Regions(Vec<(Range<usize>, Context)>);

impl Regions {
    pub(super) fn of(text: &str, extension: &str) -> Self {
        let syntax = Syntax {
            has_hash_comments: is_among(extension, "bash ex exs php pl ps1 py pyi r rb sh zsh"),
            has_slash_comments: !is_among(extension, "bash ex exs pl ps1 py pyi r rb sh zsh"),
            is_rust: extension == "rs",
        };
        let (bytes, mut regions, mut at) = (text.as_bytes(), Vec::new(), 0);
        while at < bytes.len() {
            let (length, context) = syntax.token(&bytes[at..]);
            if context != Context::Code {
                regions.push((at..at + length, context));
            }
            at += length;
        }
        Self(regions)
    }

    pub(super) fn context_at(&self, offset: usize) -> Context {
        let region = self.0.get(self.0.partition_point(|(range, _)| range.end <= offset));
        region.filter(|(range, _)| range.contains(&offset)).map_or(Context::Code, |it| it.1)
    }
}

struct Syntax {
    has_hash_comments: bool,
    has_slash_comments: bool,
    is_rust: bool,
}

impl Syntax {
    /// The length and the kind of the token that `rest` starts with.
    fn token(&self, rest: &[u8]) -> (usize, Context) {
        let through = |start: usize, end: &[u8]| {
            memchr::memmem::find(&rest[start..], end)
                .map_or(rest.len(), |at| start + at + end.len())
        };
        match rest {
            [b'#', ..] if self.has_hash_comments => (through(1, b"\n"), Context::Comment),
            [b'/', b'/', ..] if self.has_slash_comments => (through(2, b"\n"), Context::Comment),
            [b'/', b'*', ..] if self.has_slash_comments => (through(2, b"*/"), Context::Comment),
            [b'r', b'#', b'"', ..] if self.is_rust => (through(3, b"\"#"), Context::Text),
            [b'\'', _, b'\'', ..] if self.is_rust => (3, Context::Text),
            [b'\'', ..] if self.is_rust => (1, Context::Code),
            [b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..] => {
                (through(3, &rest[..3]), Context::Text)
            }
            [b'"' | b'\'', ..] => (string_length(rest, self.is_rust), Context::Text),
            [b'`', ..] if self.has_slash_comments => (string_length(rest, true), Context::Text),
            [b'\\', _, ..] => (2, Context::Code),
            _ => (1, Context::Code),
        }
    }
}

/// Most strings end with their line at the latest, so a stray quote hides little.
fn string_length(rest: &[u8], spans_lines: bool) -> usize {
    let mut is_escaped = false;
    let is_end = |&byte: &u8| {
        let is_end = !is_escaped && byte == rest[0] || byte == b'\n' && !spans_lines;
        is_escaped = byte == b'\\' && !is_escaped;
        is_end
    };
    rest[1..].iter().position(is_end).map_or(rest.len(), |length| length + 2)
}
