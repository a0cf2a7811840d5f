//! Finds where one version of a file departs from another, far faster than a line diff and far
//! more roughly: it may name too much, and never too little.

use std::ops::Range;

use memchr::{memchr, memmem, memrchr};

/// This much of the new version is looked up in the old one, to bring the two back in step.
const ANCHOR: usize = 48;

/// Sorted and disjoint runs of whole lines of `new`. Every byte outside them stands in `old` too,
/// with the same `margin` bytes on either side.
pub(crate) fn novel_parts(old: &[u8], new: &[u8], margin: usize) -> Vec<Range<usize>> {
    let mut edits = Vec::new();
    collect_edits(old, new, 0, margin.max(ANCHOR), &mut edits);

    let mut parts: Vec<Range<usize>> = Vec::new();
    for edit in edits {
        let covered = parts.last().map_or(0, |part| part.end);
        let (from, to) = (edit.start.saturating_sub(margin), new.len().min(edit.end + margin));
        if to < covered {
            continue;
        }
        let before = &new[covered..from.max(covered)];
        let start = memrchr(b'\n', before).map_or(covered, |at| covered + at + 1);
        let end = memchr(b'\n', &new[to..]).map_or(new.len(), |at| to + at + 1);
        match parts.last_mut() {
            Some(last) if last.end == start => last.end = end,
            _ => parts.push(start..end),
        }
    }
    parts
}

/// Each call halves `new`, so the whole takes a few passes over both versions.
fn collect_edits(old: &[u8], new: &[u8], at: usize, grain: usize, edits: &mut Vec<Range<usize>>) {
    let head = shared_start(old, new);
    let (old, new, at) = (&old[head..], &new[head..], at + head);
    let tail = shared_end(old, new);
    let (old, new) = (&old[..old.len() - tail], &new[..new.len() - tail]);
    if old.is_empty() && new.is_empty() {
        return;
    }
    let anchor_at = |eighths: usize| {
        let in_new = new.len() / 8 * eighths;
        Some((memmem::find(old, new.get(in_new..in_new + ANCHOR)?)?, in_new))
    };
    match (new.len() > 2 * grain).then(|| [4, 3, 5].into_iter().find_map(anchor_at)).flatten() {
        Some((in_old, in_new)) => {
            collect_edits(&old[..in_old], &new[..in_new], at, grain, edits);
            collect_edits(&old[in_old..], &new[in_new..], at + in_new, grain, edits);
        }
        None => edits.push(at..at + new.len()),
    }
}

/// Comparing whole blocks first lets the processor's wide instructions do most of the work.
const BLOCK: usize = 256;

fn shared_start(a: &[u8], b: &[u8]) -> usize {
    let blocks = a.chunks_exact(BLOCK).zip(b.chunks_exact(BLOCK));
    let same = blocks.take_while(|(a, b)| a == b).count() * BLOCK;
    same + a[same..].iter().zip(&b[same..]).take_while(|(a, b)| a == b).count()
}

fn shared_end(a: &[u8], b: &[u8]) -> usize {
    let blocks = a.rchunks_exact(BLOCK).zip(b.rchunks_exact(BLOCK));
    let same = blocks.take_while(|(a, b)| a == b).count() * BLOCK;
    let rest = a[..a.len() - same].iter().rev().zip(b[..b.len() - same].iter().rev());
    same + rest.take_while(|(a, b)| a == b).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbered(lines: Range<u32>) -> String {
        lines.map(|number| format!("line {number}\n")).collect::<Vec<_>>().concat()
    }

    fn parts<'a>(old: &str, new: &'a str, margin: usize) -> Vec<&'a str> {
        let parts = novel_parts(old.as_bytes(), new.as_bytes(), margin);
        parts.into_iter().map(|part| &new[part]).collect()
    }

    #[test]
    fn distant_edits_stay_apart() {
        let old = numbered(0..900);
        let new = old.replace("line 20\n", "line 20a\n").replace("line 800\n", "line 800b\n");
        assert_eq!(parts(&old, &new, 0), ["line 20a\n", "line 800b\n"]);
        assert_eq!(parts(&old, &old, 100), [""; 0]);
    }

    #[test]
    fn a_deletion_makes_new_neighbours() {
        let new = numbered(0..100) + &numbered(500..600);
        assert_eq!(parts(&numbered(0..600), &new, 8), ["line 99\nline 500\nline 501\n"]);
    }

    #[test]
    fn reordered_halves_show_their_seam() {
        let new = numbered(500..900) + &numbered(0..500);
        assert!(parts(&numbered(0..900), &new, 20).concat().contains("line 899\nline 0\n"));
    }
}
