//! Groups changed lines, and lines that have findings, into hunks with their context.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::{Range, RangeInclusive};

use holdbay_reviewer::change::Edit;
use holdbay_reviewer::colour::Painter;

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
    /// The lines between it and the hunk before it.
    pub gap: Option<Gap>,
    pub lines: Vec<Line>,
}

/// Unchanged lines that no hunk shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gap {
    /// The number of the first, in each version.
    pub old_number: u32,
    pub new_number: u32,
    pub count: usize,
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
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Marks {
    pub(super) old: BTreeMap<u32, Vec<usize>>,
    pub(super) new: BTreeMap<u32, Vec<usize>>,
}

/// The two versions laid over each other.
pub(super) struct Overlay<'a> {
    old: Source<'a>,
    new: Source<'a>,
    edits: &'a [Edit],
    marks: &'a Marks,
    rows: Vec<Row>,
}

/// A line of an overlay, with how many lines of each version come before it.
#[derive(Clone, Copy)]
struct Row {
    kind: LineKind,
    old: u32,
    new: u32,
}

impl<'a> Overlay<'a> {
    pub(super) fn new(
        old: Source<'a>,
        new: Source<'a>,
        edits: &'a [Edit],
        marks: &'a Marks,
    ) -> Self {
        Self { rows: align(edits, old.line_count()), old, new, edits, marks }
    }

    /// The hunks, and the gap after the last. Without a painter their text has no styles.
    pub(super) fn hunks(mut self, painter: Option<&Painter>) -> (Vec<Hunk>, Option<Gap>) {
        let ranges = shown_ranges(&self.rows, self.marks);
        if let Some(painter) = painter {
            let shown: Vec<Row> =
                ranges.iter().flat_map(|it| &self.rows[it.clone()]).copied().collect();
            self.colour(painter, &shown);
            for edit in self.edits {
                Source::mark_changed_words(&mut self.old, &mut self.new, edit);
            }
        }
        let Self { old, rows, .. } = &self;
        let (mut heading, mut searched, mut done) = (String::new(), 0, 0);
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
                gap: gap(&rows[std::mem::replace(&mut done, range.end)..range.start]),
                lines: self.lines(&rows[range]),
            }
        };
        let hunks = ranges.into_iter().map(hunk).collect();
        (hunks, gap(&rows[done..]))
    }

    pub(super) fn context(mut self, numbers: &RangeInclusive<u32>, painter: &Painter) -> Vec<Line> {
        let is_wanted =
            |row: &Row| row.kind == LineKind::Context && numbers.contains(&(row.new + 1));
        let shown: Vec<Row> = self.rows.iter().copied().filter(is_wanted).collect();
        self.colour(painter, &shown);
        self.lines(&shown)
    }

    fn colour(&mut self, painter: &Painter, shown: &[Row]) {
        let (removed, others): (Vec<Row>, Vec<Row>) =
            shown.iter().partition(|row| row.kind == LineKind::Removed);
        self.old.colour(painter, &removed.iter().map(|row| row.old as usize).collect::<Vec<_>>());
        self.new.colour(painter, &others.iter().map(|row| row.new as usize).collect::<Vec<_>>());
    }

    fn lines(&self, rows: &[Row]) -> Vec<Line> {
        rows.iter().map(|row| row.to_line(&self.old, &self.new, self.marks)).collect()
    }
}

fn gap(rows: &[Row]) -> Option<Gap> {
    let first = rows.first()?;
    Some(Gap { old_number: first.old + 1, new_number: first.new + 1, count: rows.len() })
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
