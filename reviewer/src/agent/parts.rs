//! Splits a long text into parts that each fit one request, and that stay the same from one
//! revision to the next.

use sha2::{Digest, Sha256};

/// Longer rows are folded and never cut short, or padding a line would hide its end.
const ROW_BYTES: usize = 300;
const FOLD: &str = "\n ↪| ";

/// One file's diff or one message, or a stretch of it under the same heading.
pub(super) struct Piece {
    /// What it is from, as people know it.
    pub(super) source: String,
    pub(super) text: String,
    /// How readily a part begins here. It depends on no content, and on no other piece.
    rank: [u8; 32],
}

impl Piece {
    pub(super) fn cut(
        source: &str,
        heading: &str,
        rows: impl IntoIterator<Item = impl AsRef<str>>,
        size: usize,
    ) -> Vec<Self> {
        let (mut texts, mut text) = (Vec::new(), heading.to_owned());
        for row in rows {
            let (mut rest, mut opening) = (row.as_ref(), "\n");
            while !rest.is_empty() {
                let (stretch, more) = rest.split_at(rest.floor_char_boundary(ROW_BYTES));
                if text.len() + opening.len() + stretch.len() >= size && text.len() > heading.len()
                {
                    texts.push(std::mem::replace(&mut text, heading.to_owned()));
                }
                text.extend([opening, stretch]);
                (rest, opening) = (more, FOLD);
            }
        }
        texts.push(text);
        let piece = |(index, text): (usize, String)| Self {
            source: source.to_owned(),
            text: text + "\n",
            rank: Sha256::digest(format!("{index} {source}")).into(),
        };
        texts.into_iter().enumerate().map(piece).collect()
    }
}

/// Neighbouring pieces that go into one request.
#[derive(Clone, Copy)]
pub(super) struct Part<'a>(&'a [Piece]);

impl<'a> Part<'a> {
    /// Halves whatever is over `size` before its piece of the highest rank.
    ///
    /// Filling each part to the brim would need fewer, but one more line in the first file would
    /// then move every later boundary, and nothing would be found in the cache.
    pub(super) fn split(pieces: &'a [Piece], size: usize) -> Vec<Self> {
        let (mut parts, mut pending) = (Vec::new(), vec![pieces]);
        while let Some(group) = pending.pop() {
            let bytes: usize = group.iter().map(|piece| piece.text.len()).sum();
            match (1..group.len()).max_by_key(|&index| group[index].rank) {
                Some(boundary) if bytes > size => {
                    pending.extend([&group[boundary..], &group[..boundary]]);
                }
                _ if group.is_empty() => {}
                _ => parts.push(Self(group)),
            }
        }
        parts
    }

    pub(super) fn text(self) -> String {
        self.0.iter().map(|piece| piece.text.as_str()).collect()
    }

    pub(super) fn sources(self) -> Vec<String> {
        let mut sources: Vec<String> = self.0.iter().map(|piece| piece.source.clone()).collect();
        sources.dedup();
        sources
    }
}
