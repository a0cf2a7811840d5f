//! Coverage thresholds that a script enforces by itself, with a variable or a comparison.

use super::words::mentions;
use super::{Sense, Setting};

pub(super) fn read(script: &str) -> Vec<Setting> {
    let lines = (1..).zip(script.lines().map(str::trim));
    let candidates = lines.filter(|(_, text)| {
        !text.starts_with('#') && ["cov", "Cov", "COV"].iter().any(|start| text.contains(start))
    });
    let floor = |(line, text)| {
        let (name, value) = assigned(text).or_else(|| compared(text))?;
        Some(Setting::new(Sense::Floor, name, leading_number(value)?, line))
    };
    candidates.filter_map(floor).collect()
}

/// As in `MIN_COVERAGE=80`.
fn assigned(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.trim_start_matches("export ").split_once('=')?;
    let name = name.trim_end_matches([':', '?', ' ']);
    let is_floor = mentions(name, "cov coverage") && mentions(name, "min minimum threshold");
    (is_floor && !name.contains(' ')).then_some((name, value))
}

/// As in `if [ "$coverage" -lt 80 ]`.
fn compared(line: &str) -> Option<(&str, &str)> {
    let (left, right) = line.split_once(" -lt ").or_else(|| line.split_once(" < "))?;
    mentions(left, "cov coverage").then_some(("the least coverage", right))
}

fn leading_number(text: &str) -> Option<&str> {
    let mut parts =
        text.trim_start_matches([' ', '"', '\'']).split(|c: char| !c.is_ascii_digit() && c != '.');
    parts.next().filter(|number| !number.is_empty())
}
