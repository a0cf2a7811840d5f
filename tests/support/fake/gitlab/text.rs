//! The text that GitLab acts on: marks of a draft, quick actions and closing keywords.

use std::sync::LazyLock;

use regex::Regex;

use crate::support::fake::site::Pull;
use crate::support::forge::State;

/// Only the title makes a draft, so one without the mark makes it ready.
pub(super) fn entitle(pull: &mut Pull, title: &str) {
    let start = title.trim_start().to_lowercase();
    pull.facts.is_draft = ["draft:", "[draft]", "(draft)"].iter().any(|it| start.starts_with(it));
    title.clone_into(&mut pull.facts.title);
}

/// Carries out each quick action, and keeps the other lines.
pub(super) fn describe(pull: &mut Pull, description: &str) {
    let description = description.replace('\r', "");
    let mut is_code = false;
    let kept = description.lines().filter(|line| {
        // Older versions know no other fence.
        is_code ^= line.starts_with("```") && !line.starts_with("````");
        is_code || !carry_out(pull, line)
    });
    pull.facts.description = kept.collect::<Vec<_>>().join("\n");
}

fn carry_out(pull: &mut Pull, line: &str) -> bool {
    let (command, argument) = line.trim_end().split_once(' ').unwrap_or((line.trim_end(), ""));
    match &*command.to_lowercase() {
        "/close" => pull.facts.state = State::Closed,
        "/title" => entitle(pull, argument),
        "/draft" => entitle(pull, &format!("Draft: {}", pull.facts.title)),
        "/target_branch" => argument.clone_into(&mut pull.facts.target),
        _ => return false,
    }
    true
}

/// It reads the raw text, so code is no shelter.
pub(super) fn closed_by(text: &str) -> Vec<u64> {
    static CLOSING: LazyLock<Regex> = LazyLock::new(|| {
        let verb = "(?:clos|resolv)(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|implement(?:s|ed|ing)?";
        let issue = r"(?:issues? +)?(?:[\w/]*#|http\S+/issues/)\d+";
        Regex::new(&format!(r"(?i)\b(?:{verb}):? +(?:{issue}(?: *,? +and +| *,? *))+")).unwrap()
    });
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?:#|issues/)(\d+)").unwrap());
    let numbers = CLOSING.find_iter(text).flat_map(|phrase| NUMBER.captures_iter(phrase.as_str()));
    numbers.map(|number| number[1].parse().unwrap()).collect()
}
