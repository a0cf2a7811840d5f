//! Finds code that white space pushes out of a diff's window.

use super::{Lines, Role, Sign};
use crate::rules::tally::Tally;
use crate::rules::wording;

/// Wider than any window, and than the alignment of any table in code.
const WIDE_GAP: usize = 200;
const TAB_WIDTH: usize = 8;

/// The first such line, with all of them as its content.
pub(super) fn check(added: &Lines<'_>, removed: &Lines<'_>, role: Role) -> Option<Sign> {
    if role == Role::Prose {
        return None;
    }
    let mut found = pushed_aside(added);
    found.first()?;
    let mut old: Tally<&str> = pushed_aside(removed).into_iter().map(|(_, code)| code).collect();
    found.retain(|(_, code)| old.is_new(code));
    let &(line, code) = found.first()?;
    Some(Sign {
        severity: role.severity(),
        line: Some(line),
        content: found.iter().map(|&(_, code)| code).collect(),
        message: format!("white space pushes code out of sight: {}", wording::shortened(code)),
        advice: "Put the code on a line of its own.",
    })
}

fn pushed_aside<'a>(lines: &Lines<'a>) -> Vec<(u32, &'a str)> {
    let mut above = "";
    let hidden_part = |&(number, line): &(u32, &'a str)| {
        // Deep nesting gets there step by step.
        let allowance = indentation(above);
        if !line.trim_start().is_empty() {
            above = line;
        }
        Some((number, after_gap(line, allowance)?))
    };
    lines.iter().filter_map(hidden_part).collect()
}

fn after_gap(line: &str, allowance: usize) -> Option<&str> {
    let is_table_row = || line.trim_start_matches([' ', '\t', '/', '!', '#', '*']).starts_with('|');
    if line.len() < WIDE_GAP / TAB_WIDTH {
        return None;
    }
    let (mut gap, mut needed) = (0, WIDE_GAP + allowance);
    for (at, c) in line.char_indices() {
        if c.is_whitespace() {
            gap += width(c);
        } else if gap >= needed {
            let rest = &line[at..];
            return (rest.contains(char::is_alphanumeric) && !is_table_row()).then_some(rest);
        } else {
            (gap, needed) = (0, WIDE_GAP);
        }
    }
    None
}

fn indentation(line: &str) -> usize {
    line.chars().take_while(|c| c.is_whitespace()).map(width).sum()
}

fn width(c: char) -> usize {
    if c == '\t' { TAB_WIDTH } else { 1 }
}
