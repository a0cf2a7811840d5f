//! Cuts both versions of a file down to the top-level items that can matter.
//!
//! Parsing is most of a review's time, and most of a changed file is product code that the change
//! does not touch. Such items are found by their layout alone, and blanked line for line. Layout
//! can lie, so the cuts are checked against the syntax tree before an excerpt is trusted.

use std::ops::Range;

use super::Language;
use crate::change::Edit;

pub(super) struct Excerpt {
    pub(super) text: String,
    /// The first line of each blanked item, from 0. No syntax node may reach across one.
    pub(super) cuts: Vec<usize>,
}

/// The old and the new excerpt, unless nothing can be left out.
pub(super) fn excerpts(
    language: &Language,
    [old, new]: [&str; 2],
    edits: &[Edit],
) -> Option<[Excerpt; 2]> {
    let [old, new] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    if old.is_empty() {
        return None;
    }
    let items = items(language, &old);
    let span = |lines: &Range<u32>| lines.start as usize..lines.end as usize;

    let edits_before =
        |item: &Range<usize>| edits.partition_point(|it| span(&it.old).end < item.start);
    let is_touched = |item: &Range<usize>| {
        edits.get(edits_before(item)).is_some_and(|edit| {
            // An edit that begins where the item ends may continue it.
            let next = new.get(span(&edit.new).start).copied().unwrap_or_default();
            let is_continued = || !(language.parts_items)(old[item.end - 1].trim_end(), next);
            let start = span(&edit.old).start;
            start < item.end || (start == item.end && is_continued())
        })
    };
    // Tests depend on helpers and marks in other items, so they are read all or not at all.
    let needs_tests = edits.iter().any(|edit| concerns_tests(&new[span(&edit.new)]))
        || items.iter().any(|item| is_touched(item) && concerns_tests(&old[item.clone()]));

    let is_needed = |item: &Range<usize>| {
        is_touched(item) || (needs_tests && concerns_tests(&old[item.clone()]))
    };
    let old_gaps: Vec<_> = items.into_iter().filter(|item| !is_needed(item)).collect();
    let moved = |gap: &Range<usize>| {
        let last_edit = edits[..edits_before(gap)].last();
        let start =
            last_edit.map_or(gap.start, |it| span(&it.new).end + (gap.start - span(&it.old).end));
        start..start + gap.len()
    };
    let new_gaps: Vec<_> = old_gaps.iter().map(moved).collect();
    (!old_gaps.is_empty()).then(|| [blank(old, &old_gaps), blank(new, &new_gaps)])
}

/// The lines of each top-level item, with whatever precedes it.
fn items(language: &Language, lines: &[&str]) -> Vec<Range<usize>> {
    let is_border = |&at: &usize| (language.parts_items)(lines[at - 1].trim_end(), lines[at]);
    let ends = (1..lines.len()).filter(is_border).chain([lines.len()]);
    ends.scan(0, |start, end| Some(std::mem::replace(start, end)..end)).collect()
}

/// Whether the lines could declare or mark tests, or hold an attribute for the whole file.
fn concerns_tests(lines: &[&str]) -> bool {
    let mut code = lines.iter().filter(|line| !line.trim_start().starts_with("//"));
    code.any(|line| ["test", "Test", "#!"].iter().any(|word| line.contains(word)))
}

fn blank(mut lines: Vec<&str>, gaps: &[Range<usize>]) -> Excerpt {
    for gap in gaps {
        lines[gap.clone()].fill("\n");
    }
    Excerpt { text: lines.concat(), cuts: gaps.iter().map(|gap| gap.start).collect() }
}
