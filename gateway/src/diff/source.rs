//! One version of a file, cut into lines of spans that are safe to show.

use std::fmt;
use std::ops::Range;

use holdbay_reviewer::change::Edit;
use holdbay_reviewer::colour::Painter;
use holdbay_reviewer::secrets;
use holdbay_reviewer::text::is_hidden;

use super::text::Styles;
use super::{SecretPlace, Text, words};
use crate::model::CommitId;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Span {
    Plain(Text),
    /// A secret, or one line's share of it.
    Secret {
        mask: String,
        place: SecretPlace,
    },
    /// A character that is invisible, or that changes how its neighbours are drawn.
    Hidden(char),
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Plain(text) => text.fmt(f),
            Self::Secret { mask, .. } => f.write_str(mask),
            Self::Hidden(character) => character.escape_default().fmt(f),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineEnding {
    Lf,
    CrLf,
    /// The last line of a file that has no final newline.
    Missing,
}

/// Lines are numbered from 1, as people and findings count them.
pub(super) struct Source<'a> {
    text: &'a str,
    /// Where each line starts, and where the last one ends.
    bounds: Vec<usize>,
    /// Found in the whole text, since a line of a private key looks like nothing on its own.
    secrets: Vec<Range<usize>>,
    styles: Styles,
    commit: CommitId,
    path: Option<String>,
}

impl<'a> Source<'a> {
    pub(super) fn new(text: &'a str, commit: CommitId, path: Option<String>) -> Self {
        let mut bounds = vec![0];
        bounds.extend(text.split_inclusive('\n').scan(0, |end, line| {
            *end += line.len();
            Some(*end)
        }));
        Self {
            text,
            bounds,
            secrets: secrets::locate(text),
            styles: Styles::default(),
            commit,
            path,
        }
    }

    /// Colours at least these lines, which are sorted indexes from 0.
    pub(super) fn colour(&mut self, painter: &Painter, lines: &[usize]) {
        let path = self.path.as_deref().unwrap_or_default();
        self.styles.colours = painter.colours(path, self.text, lines);
    }

    /// Edits must come in their order.
    pub(super) fn mark_changed_words(old: &mut Self, new: &mut Self, edit: &Edit) {
        let (before, after) = (old.bytes_of(&edit.old), new.bytes_of(&edit.new));
        let [removed, added] = words::changed(&old.text[before.clone()], &new.text[after.clone()]);
        for (source, start, marks) in [(old, before.start, removed), (new, after.start, added)] {
            let marks = marks.into_iter().map(|bytes| start + bytes.start..start + bytes.end);
            source.styles.changed.extend(marks);
        }
    }

    pub(super) fn line_count(&self) -> u32 {
        u32::try_from(self.bounds.len() - 1).unwrap_or(u32::MAX)
    }

    pub(super) fn ending(&self, line: u32) -> LineEnding {
        self.split(line).1
    }

    pub(super) fn spans(&self, line: u32) -> Vec<Span> {
        let mut rest = self.split(line).0;
        let mut spans = Vec::with_capacity(1);
        for (index, secret) in self.secrets_within(&rest).iter().enumerate() {
            self.push_visible(&mut spans, rest.start..secret.start.max(rest.start));
            let (commit, path) = (self.commit, self.path.clone());
            spans.push(Span::Secret {
                mask: secrets::abbreviate(&self.text[secret.clone()]).replace(is_hidden, "?"),
                place: SecretPlace { commit, path, line: Some(line), index },
            });
            rest.start = secret.end.min(rest.end);
        }
        self.push_visible(&mut spans, rest);
        spans
    }

    /// How many of a line's bytes its spans withhold.
    pub(super) fn masked_length(&self, line: u32) -> usize {
        let line = self.split(line).0;
        let overlap = |it: &Range<usize>| it.end.min(line.end) - it.start.max(line.start);
        self.secrets_within(&line).iter().map(overlap).sum()
    }

    /// Each secret that touches a line, whole and in the clear.
    pub(super) fn expose_secrets(&self, line: u32) -> Vec<String> {
        if !(1..=self.line_count()).contains(&line) {
            return Vec::new();
        }
        let secrets = self.secrets_within(&self.split(line).0);
        secrets.iter().map(|secret| self.text[secret.clone()].to_owned()).collect()
    }

    /// Git's guess at the start of a definition: a line that begins with a word.
    pub(super) fn is_heading(&self, line: u32) -> bool {
        self.text[self.split(line).0].starts_with(|c: char| c.is_alphabetic() || "_$".contains(c))
    }

    fn bytes_of(&self, lines: &Range<u32>) -> Range<usize> {
        self.bounds[lines.start as usize]..self.bounds[lines.end as usize]
    }

    fn split(&self, line: u32) -> (Range<usize>, LineEnding) {
        let (start, end) = (self.bounds[line as usize - 1], self.bounds[line as usize]);
        match self.text.as_bytes()[start..end] {
            [.., b'\r', b'\n'] => (start..end - 2, LineEnding::CrLf),
            [.., b'\n'] => (start..end - 1, LineEnding::Lf),
            _ => (start..end, LineEnding::Missing),
        }
    }

    fn secrets_within(&self, bytes: &Range<usize>) -> &[Range<usize>] {
        let later = &self.secrets[self.secrets.partition_point(|it| it.end <= bytes.start)..];
        &later[..later.partition_point(|it| it.start < bytes.end)]
    }

    fn push_visible(&self, spans: &mut Vec<Span>, bytes: Range<usize>) {
        let mut start = bytes.start;
        for piece in self.text[bytes].split_inclusive(is_hidden) {
            let hidden = piece.chars().next_back().filter(|&last| is_hidden(last));
            let plain = start..start + piece.len() - hidden.map_or(0, char::len_utf8);
            if !plain.is_empty() {
                spans.push(Span::Plain(self.styles.apply(self.text, plain)));
            }
            spans.extend(hidden.map(Span::Hidden));
            start += piece.len();
        }
    }
}
