//! Cuts a file down to what a parser needs in order to understand some of its lines.
//!
//! A diff shows a small part of most files, and parsing is most of a page's time. What goes is
//! whole paragraphs: lines from one blank line to the next at the same indentation, such as a
//! function, a method or a few statements. What encloses the wanted lines stays.

use std::ops::Range;

/// Looking for paragraphs reads the text once for each level of indentation, so there is a limit.
const DEEPEST_CUT: usize = 16;

pub(super) struct Excerpt {
    pub(super) text: String,
    pieces: Vec<Piece>,
}

/// Bytes of the excerpt that follow each other in the file too.
struct Piece {
    bytes: Range<usize>,
    /// How many bytes were cut before it.
    shift: usize,
}

impl Excerpt {
    pub(super) fn whole(text: &str) -> Self {
        Self { text: text.to_owned(), pieces: vec![Piece { bytes: 0..text.len(), shift: 0 }] }
    }

    /// `wanted` holds sorted indexes of lines.
    pub(super) fn of(text: &str, wanted: &[usize]) -> Self {
        let lines: Vec<&str> = text.split_inclusive('\n').collect();
        let mut excerpt = Self { text: String::new(), pieces: Vec::new() };
        let (mut at, mut shift) = (0, 0);
        while let Some(line) = lines.get(at) {
            let next_wanted = wanted.get(wanted.partition_point(|&line| line < at));
            if let Some(paragraph) = paragraph(&lines, at, next_wanted.copied()) {
                shift += paragraph.iter().map(|line| line.len()).sum::<usize>();
                at += paragraph.len();
            } else {
                excerpt.keep(line, shift);
                at += 1;
            }
        }
        excerpt
    }

    /// Where some of its bytes stand in the file.
    pub(super) fn origins(&self, bytes: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let Range { start, end } = bytes;
        let first = self.pieces.partition_point(|piece| piece.bytes.end <= start);
        let pieces = self.pieces[first..].iter().take_while(move |piece| piece.bytes.start < end);
        pieces.map(move |Piece { bytes, shift }| {
            bytes.start.max(start) + shift..bytes.end.min(end) + shift
        })
    }

    fn keep(&mut self, line: &str, shift: usize) {
        let start = self.text.len();
        self.text.push_str(line);
        match self.pieces.last_mut() {
            Some(last) if last.shift == shift => last.bytes.end = self.text.len(),
            _ => self.pieces.push(Piece { bytes: start..self.text.len(), shift }),
        }
    }
}

/// The paragraph that begins at `start`, if one does and it can go.
fn paragraph<'a>(
    lines: &'a [&'a str],
    start: usize,
    next_wanted: Option<usize>,
) -> Option<&'a [&'a str]> {
    let follows_blank = |at: usize| at == 0 || indentation(lines[at - 1]).is_none();
    let depth =
        indentation(lines[start]).filter(|&it| it <= DEEPEST_CUT && follows_blank(start))?;
    let is_past = |&at: &usize| match lines.get(at) {
        Some(line) => {
            indentation(line).is_some_and(|it| it < depth || it == depth && follows_blank(at))
        }
        None => true,
    };
    let end = (start + 1..=next_wanted.unwrap_or(lines.len()).min(lines.len())).find(is_past)?;
    // The last paragraph of a block stays, since it may hold what closes the block.
    let has_sibling = lines.get(end).map_or(Some(0), |line| indentation(line)) == Some(depth);
    Some(&lines[start..end]).filter(|lines| has_sibling && closes_what_it_opens(lines))
}

/// `None` for a blank line.
fn indentation(line: &str) -> Option<usize> {
    line.bytes().position(|byte| !byte.is_ascii_whitespace())
}

/// Without one end of a long string or comment, the code after it would be taken for text.
fn closes_what_it_opens(lines: &[&str]) -> bool {
    let (mut quotes, mut backticks, mut triples, mut comments) = (false, false, false, 0_isize);
    for line in lines {
        let mut rest = line.as_bytes();
        while !rest.is_empty() {
            match rest {
                [b'"', ..] => quotes = !quotes,
                [b'`', ..] => backticks = !backticks,
                [b'\'', b'\'', b'\'', ..] => triples = !triples,
                [b'/', b'*', ..] => comments += 1,
                [b'*', b'/', ..] => comments -= 1,
                [b'\\', _, ..] => rest = &rest[1..],
                _ => {}
            }
            if comments < 0 {
                return false;
            }
            rest = &rest[1..];
        }
    }
    !quotes && !backticks && !triples && comments == 0
}
