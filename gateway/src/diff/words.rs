//! Finds the words in which replaced lines differ from those that replace them.
//!
//! Whole blocks are compared, not line with line, so code that is wrapped anew shows little.

use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput};

/// A longer block is a rewrite, or minified, and would be slow to compare.
const LONGEST_BLOCK: usize = 16 << 10;
/// A line with more of it changed reads better as a new line, with no marks.
const MOST_CHANGED_PERCENT: usize = 60;

/// The changed bytes of each block, sorted and disjoint.
pub(super) fn changed(old: &str, new: &str) -> [Vec<Range<usize>>; 2] {
    if [old, new].iter().any(|block| block.is_empty() || block.len() > LONGEST_BLOCK) {
        return Default::default();
    }
    let mut input = InternedInput::default();
    input.update_before(words(old));
    input.update_after(words(new));
    // The histogram algorithm is made for lines, which seldom repeat.
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_no_heuristic(&input);
    [marks(old, |word| diff.is_removed(word)), marks(new, |word| diff.is_added(word))]
}

/// Names and numbers, runs of spaces, and each other character by itself.
fn words(mut rest: &str) -> impl Iterator<Item = &str> {
    // Scripts without spaces would make one word of a whole sentence.
    let is_letter = |c: char| c == '_' || (c.is_alphanumeric() && c < '\u{2e80}');
    let is_space = |c: char| matches!(c, ' ' | '\t');
    std::iter::from_fn(move || {
        let after = match rest.chars().next()? {
            first if is_letter(first) => rest.trim_start_matches(is_letter),
            first if is_space(first) => rest.trim_start_matches(is_space),
            first => &rest[first.len_utf8()..],
        };
        let word = &rest[..rest.len() - after.len()];
        rest = after;
        Some(word)
    })
}

fn marks(block: &str, is_changed: impl Fn(u32) -> bool) -> Vec<Range<usize>> {
    let (mut marks, mut at, mut indexes) = (Vec::new(), 0, 0..);
    for line in block.split_inclusive('\n') {
        let mut in_line: Vec<Range<usize>> = Vec::new();
        for (word, index) in words(line).zip(&mut indexes) {
            let bytes = at..at + word.len();
            at = bytes.end;
            if !is_changed(index) || word == "\n" {
                continue;
            }
            match in_line.last_mut() {
                Some(last) if ink(&block[last.end..bytes.start]) == 0 => last.end = bytes.end,
                _ => in_line.push(bytes),
            }
        }
        let changed: usize = in_line.iter().map(|bytes| ink(&block[bytes.clone()])).sum();
        if changed * 100 <= ink(line) * MOST_CHANGED_PERCENT {
            marks.append(&mut in_line);
        }
    }
    marks
}

fn ink(text: &str) -> usize {
    text.bytes().filter(|byte| !byte.is_ascii_whitespace()).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marked<'a>(old: &'a str, new: &'a str) -> [Vec<&'a str>; 2] {
        let [removed, added] = changed(old, new);
        [(old, removed), (new, added)]
            .map(|(block, marks)| marks.into_iter().map(|bytes| &block[bytes]).collect())
    }

    #[test]
    fn whole_words_are_marked_and_neighbours_join() {
        let marks = marked(
            "let größe = one two + all_the_rest;\n",
            "let größer = three four + all_the_rest;\n",
        );
        assert_eq!(marks, [["größe", "one two"], ["größer", "three four"]]);
    }

    #[test]
    fn a_change_of_white_space_alone_shows() {
        assert_eq!(marked("\treturn\n", "    return\n"), [["\t"], ["    "]]);
    }

    #[test]
    fn a_new_line_beside_an_edited_one_has_no_marks() {
        let marks = marked("retry(client, 3)\n", "log.warn \"again\"\nretry(client, 5)\n");
        assert_eq!(marks, [["3"], ["5"]]);
    }

    #[test]
    fn a_huge_block_is_not_compared() {
        let line = "a ".repeat(LONGEST_BLOCK);
        assert!(marked(&format!("{line}b"), &format!("{line}c")).iter().all(Vec::is_empty));
    }
}
