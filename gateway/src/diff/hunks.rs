//! Groups changed lines, and lines that have findings, into hunks with their context.

use std::collections::HashMap;
use std::fmt;
use std::ops::Range;

use holdbay_reviewer::change::Edit;

use super::source::Source;
use super::{LineEnding, Span};

const CONTEXT: usize = 3;
const LONGEST_HEADING: usize = 80;

/// It displays as its header: `@@ -1,3 +1,4 @@ heading`.
#[derive(Clone, Debug)]
pub struct Hunk {
    /// The lines that it covers, as indexes from 0.
    old: Range<u32>,
    new: Range<u32>,
    /// The definition that it probably lies in.
    heading: String,
    pub lines: Vec<Line>,
}

#[derive(Clone, Debug)]
pub struct Line {
    pub kind: LineKind,
    pub old_number: Option<u32>,
    pub new_number: Option<u32>,
    pub spans: Vec<Span>,
    pub ending: LineEnding,
    /// Indexes into the revision's findings.
    pub findings: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum LineKind {
    Context,
    Added,
    Removed,
}

/// The findings of each version of a file, by line number.
#[derive(Default)]
pub(super) struct Marks {
    pub(super) old: HashMap<u32, Vec<usize>>,
    pub(super) new: HashMap<u32, Vec<usize>>,
}

/// A line of the two versions laid over each other, with how many lines of each come before it.
#[derive(Clone, Copy)]
struct Row {
    kind: LineKind,
    old: u32,
    new: u32,
}

pub(super) fn build(
    old: &Source<'_>,
    new: &Source<'_>,
    edits: &[Edit],
    marks: &Marks,
) -> Vec<Hunk> {
    let rows = align(edits, old.line_count());
    let (mut heading, mut searched) = (String::new(), 0);
    let hunk = |range: Range<usize>| {
        let (first, last) = (rows[range.start], rows[range.end - 1]);
        if let Some(line) = (searched + 1..=first.old).rfind(|&line| old.is_heading(line)) {
            let text: String = old.spans(line).iter().map(Span::to_string).collect();
            heading = text.trim_end().chars().take(LONGEST_HEADING).collect();
        }
        searched = first.old;
        Hunk {
            old: first.old..last.old_number().unwrap_or(last.old),
            new: first.new..last.new_number().unwrap_or(last.new),
            heading: heading.clone(),
            lines: rows[range].iter().map(|row| row.to_line(old, new, marks)).collect(),
        }
    };
    shown_ranges(&rows, marks).into_iter().map(hunk).collect()
}

fn align(edits: &[Edit], old_count: u32) -> Vec<Row> {
    let context = |(old, new)| Row { kind: LineKind::Context, old, new };
    let mut rows = Vec::new();
    let (mut old_done, mut new_done) = (0, 0);
    for Edit { old, new } in edits {
        rows.extend((old_done..old.start).zip(new_done..).map(context));
        rows.extend(old.clone().map(|old| Row { kind: LineKind::Removed, old, new: new.start }));
        rows.extend(new.clone().map(|new| Row { kind: LineKind::Added, old: old.end, new }));
        (old_done, new_done) = (old.end, new.end);
    }
    rows.extend((old_done..old_count).zip(new_done..).map(context));
    rows
}

fn shown_ranges(rows: &[Row], marks: &Marks) -> Vec<Range<usize>> {
    let mut ranges: Vec<Range<usize>> = Vec::new();
    for (index, row) in rows.iter().enumerate() {
        if row.kind == LineKind::Context && row.findings(marks).next().is_none() {
            continue;
        }
        let around = index.saturating_sub(CONTEXT)..rows.len().min(index + 1 + CONTEXT);
        match ranges.last_mut() {
            Some(last) if last.end >= around.start => last.end = around.end,
            _ => ranges.push(around),
        }
    }
    ranges
}

impl Row {
    fn old_number(self) -> Option<u32> {
        (self.kind != LineKind::Added).then_some(self.old + 1)
    }

    fn new_number(self) -> Option<u32> {
        (self.kind != LineKind::Removed).then_some(self.new + 1)
    }

    fn findings(self, marks: &Marks) -> impl Iterator<Item = usize> {
        let old = self.old_number().and_then(|line| marks.old.get(&line));
        let new = self.new_number().and_then(|line| marks.new.get(&line));
        old.into_iter().chain(new).flatten().copied()
    }

    fn to_line(self, old: &Source<'_>, new: &Source<'_>, marks: &Marks) -> Line {
        let (before, after) = (self.old + 1, self.new + 1);
        let (source, number) = match self.kind {
            LineKind::Removed => (old, before),
            // Deleting a key's header must not uncover the lines that stay.
            LineKind::Context if old.masked_length(before) > new.masked_length(after) => {
                (old, before)
            }
            LineKind::Context | LineKind::Added => (new, after),
        };
        Line {
            kind: self.kind,
            old_number: self.old_number(),
            new_number: self.new_number(),
            spans: source.spans(number),
            ending: source.ending(number),
            findings: self.findings(marks).collect(),
        }
    }
}

impl fmt::Display for Hunk {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // An empty range is named by the line before it.
        let range = |lines: &Range<u32>| match lines.len() {
            0 => format!("{},0", lines.start),
            1 => lines.end.to_string(),
            count => format!("{},{count}", lines.start + 1),
        };
        write!(f, "@@ -{} +{} @@", range(&self.old), range(&self.new))?;
        if self.heading.is_empty() { Ok(()) } else { write!(f, " {}", self.heading) }
    }
}
