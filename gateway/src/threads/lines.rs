//! Carries a range of lines from one version of a file to another.

use holdbay_reviewer::change::{Content, Edit, FileDiff};

use crate::model::Lines;

/// Where the very same lines are now, whether they were shifted or moved.
pub(super) fn unchanged(lines: Lines, diff: &FileDiff) -> Option<Lines> {
    // An edit's ranges count from 0 and leave their end out.
    let touches = |edit: &Edit| edit.old.start < lines.end && edit.old.end >= lines.start;
    let start = if diff.edits.iter().any(touches) {
        moved_to(lines, diff)?
    } else {
        carry(lines.start, &diff.edits)
    };
    Some(Lines { start, end: start + (lines.end - lines.start) })
}

/// What took their place, or the line after the gap that they left. `None` if no text is left.
pub(super) fn nearest(lines: Lines, diff: &FileDiff) -> Option<Lines> {
    let length = u32::try_from(text_lines(&diff.new).len()).ok().filter(|&length| length > 0)?;
    let [start, end] = [lines.start, lines.end].map(|line| carry(line, &diff.edits).min(length));
    Some(Lines { start, end })
}

/// A line that was replaced keeps its offset within the replacement, as far as that reaches.
fn carry(line: u32, edits: &[Edit]) -> u32 {
    let index = line - 1;
    let index = match edits.iter().rfind(|edit| edit.old.start <= index) {
        None => index,
        Some(Edit { old, new }) if index >= old.end => index - old.end + new.end,
        Some(Edit { new, .. }) if new.is_empty() => new.start,
        Some(Edit { old, new }) => (index - old.start + new.start).min(new.end - 1),
    };
    index + 1
}

/// Lines that occur more than once in either version could be mistaken for their twin.
fn moved_to(lines: Lines, diff: &FileDiff) -> Option<u32> {
    /// Keeps the search, which compares at every line, from growing with the range.
    const LONGEST_MOVE: usize = 200;

    let (old, new) = (text_lines(&diff.old), text_lines(&diff.new));
    let block = old.get(lines.start as usize - 1..lines.end as usize);
    let block = block.filter(|block| block.len() <= LONGEST_MOVE)?;
    let only_place = |text: &[&str]| {
        let mut places = (1..).zip(text.windows(block.len())).filter(|(_, it)| *it == block);
        places.next().filter(|_| places.next().is_none()).map(|(line, _)| line)
    };
    only_place(&old).and(only_place(&new))
}

fn text_lines(content: &Content) -> Vec<&str> {
    content.text().unwrap_or_default().lines().collect()
}

#[cfg(test)]
mod tests {
    use git2::Repository;
    use holdbay_reviewer::change::{Entry, FileChange, Mode};

    use super::*;

    /// Each letter is a line. A place that is only the nearest comes after a tilde.
    fn follow(old: &str, (start, end): (u32, u32), new: &str) -> String {
        let folder = tempfile::tempdir().unwrap();
        let repository = Repository::init_bare(&folder).unwrap();
        let entry = |letters: &str| {
            let text: String = letters.chars().flat_map(|letter| [letter, '\n']).collect();
            let id = repository.blob(text.as_bytes()).unwrap();
            Some(Entry { path: b"a.txt".into(), mode: Mode::File, id })
        };
        let diff = FileChange { old: entry(old), new: entry(new) }.load(&repository).unwrap();
        let lines = Lines { start, end };
        match (unchanged(lines, &diff), nearest(lines, &diff)) {
            (Some(lines), _) => lines.to_string(),
            (None, Some(lines)) => format!("~{lines}"),
            (None, None) => "nowhere".to_owned(),
        }
    }

    #[test]
    fn edits_next_to_the_lines_only_shift_them() {
        assert_eq!(follow("abcd", (2, 3), "aXYbcZd"), "4-5");
        assert_eq!(follow("abcd", (2, 3), "bc"), "1-2");
        assert_eq!(follow("abab", (3, 3), "XabaY"), "4");
    }

    #[test]
    fn an_edit_among_the_lines_outdates_them() {
        assert_eq!(follow("abcd", (2, 3), "abXcd"), "~2-4");
        assert_eq!(follow("abcd", (2, 3), "YabXd"), "~3-4");
        assert_eq!(follow("abcde", (3, 3), "aWXYZe"), "~3");
        assert_eq!(follow("abcde", (4, 4), "aXe"), "~2");
    }

    #[test]
    fn deleted_lines_leave_their_thread_at_the_gap() {
        assert_eq!(follow("abcd", (2, 3), "ad"), "~2");
        assert_eq!(follow("abcd", (4, 4), "ab"), "~2");
        assert_eq!(follow("abcd", (2, 3), ""), "nowhere");
    }

    #[test]
    fn moved_lines_are_followed_unless_they_have_a_twin() {
        assert_eq!(follow("abcdefg", (1, 2), "cdefgab"), "6-7");
        assert_eq!(follow("abcda", (1, 1), "bcda"), "~1");
    }
}
