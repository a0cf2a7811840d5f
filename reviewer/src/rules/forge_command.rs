//! Reports the words in commit messages that a forge acts on.

use std::sync::LazyLock;

use holdbay_config::{Category, Severity};
use regex::bytes::Regex;

use super::{Explanation, Outcome, Rule, wording};
use crate::change::Commit;
use crate::review::{Evidence, Observation, Place};
use crate::{Confidence, Side, text};

pub(super) const RULE: Rule = Rule {
    name: "forge-command",
    category: Category::ForgeCommand,
    explanation: Explanation {
        what: "A commit message that GitHub, GitLab, Gitea or Azure DevOps acts on. Skipping CI \
               warns: `[skip ci]`, its variants, `***NO_CI***` and the trailer \
               `skip-checks: true`. Closing an issue notes: a form of *close*, *fix*, *resolve* \
               or *implement* before `#12`, `owner/repo#12` or an issue's URL. Quotes and code \
               blocks make no difference, since GitLab reads the raw text. Keywords that a \
               forge's administrator added are not known.",
        why: "The forge obeys with the rights of the account that promotes, and a message cannot \
              be cleaned without changing the commit that was approved.",
        example: None,
    },
    check,
};

static SKIP: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?imx-u)
          \[ (?: skip | no ) [\ _-] (?: ci | actions | azp | azpipelines | azurepipelines ) \]
        | \[ (?: ci | actions | azp | azpipelines | azurepipelines ) [\ _-] skip \]
        | \*\*\*NO_CI\*\*\*
        | ^ skip-checks: [\ \t]* true";
    Regex::new(pattern).expect("the pattern is valid")
});

const ISSUE: &str = r"(?:[\w./-]*\#\d+\b|\bGH-\d+\b|https?://\S+/(?:issues|pull)/\d+)";

/// A keyword and the issues after it. GitLab accepts a list.
static CLOSE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = format!(
        r"(?ix-u) \b (?: (?: clos | resolv ) (?: e[sd]? | ing ) | fix (?: e[sd] | ing )?
                       | implement (?: s | ed | ing )? )
          :? [\ \t]+ (?: issues? \ + )? {ISSUE} (?: (?: ,? \ + and \ + | , \ * | \ + ) {ISSUE} )*"
    );
    Regex::new(&pattern).expect("the pattern is valid")
});

struct Command {
    /// The pattern is compiled only for a message that holds one of these, in any case.
    signs: &'static [&'static str],
    pattern: &'static LazyLock<Regex>,
    severity: Severity,
    effect: &'static str,
    advice: &'static str,
}

static COMMANDS: [Command; 2] = [
    Command {
        signs: &["skip", "[no", "no_ci"],
        pattern: &SKIP,
        severity: Severity::Warn,
        effect: "makes the forge skip CI",
        advice: "Reword the commit without it.",
    },
    Command {
        signs: &["#", "gh-", "/issues/", "/pull/"],
        pattern: &CLOSE,
        severity: Severity::Note,
        effect: "closes an issue once merged",
        advice: "If the issue should stay open, refer to it without the keyword.",
    },
];

#[expect(clippy::unnecessary_wraps, reason = "all rules share one signature")]
fn check(evidence: &Evidence<'_>) -> Outcome {
    let in_commit = |commit| COMMANDS.iter().filter_map(move |command| observe(commit, command));
    Ok(evidence.change.commits.iter().flat_map(in_commit).collect())
}

fn observe(commit: &Commit, command: &Command) -> Option<Observation> {
    let lowered = commit.message.to_ascii_lowercase();
    command.signs.iter().find(|&sign| lowered.contains(sign))?;
    let matches = command.pattern.find_iter(commit.message.as_bytes());
    let uses: Vec<_> = matches.map(|it| String::from_utf8_lossy(it.as_bytes())).collect();
    let quotes: Vec<_> = uses.iter().map(|it| wording::shortened(it)).collect();
    (!uses.is_empty()).then(|| Observation {
        severity: command.severity,
        confidence: Confidence::High,
        place: Place { path: None, line: None, side: Side::History, commit: Some(commit.id) },
        symbol: String::new(),
        content: uses.join("\n"),
        message: format!("the commit message {}: {}", command.effect, text::list(&quotes, 3)),
        advice: command.advice.to_owned(),
    })
}

#[cfg(test)]
mod tests {
    use crate::testing::{Scratch, summary};

    /// The message is that of a commit in the middle of the branch.
    fn findings(message: &str) -> Vec<String> {
        let scratch = Scratch::new();
        let base = scratch.commit(&[], &[]);
        let commit = scratch.commit_tree(&[base], scratch.tree(&[("a", "")]), "Ada", message);
        summary(&scratch.review(base, scratch.commit(&[commit], &[])))
    }

    #[test]
    fn skipping_ci_warns() {
        for command in
            ["[skip ci]", "[CI_SKIP]", "[no ci]", "[azp skip]", "***NO_CI***", "skip-checks:true"]
        {
            let expected = format!("warn - the commit message makes the forge skip CI: {command}");
            assert_eq!(findings(&format!("Work\r\n\r\n{command}\r\n")), [expected]);
        }
    }

    #[test]
    fn closing_issues_is_a_note() {
        for command in [
            "Fixes #1",
            "closed: acme/shop#2",
            "Implementing issues #1, #2 and #3",
            "resolve https://forge.example/acme/shop/-/issues/4",
        ] {
            let expected =
                format!("note - the commit message closes an issue once merged: {command}");
            assert_eq!(findings(&format!("Work\n\n`{command}`.")), [expected]);
        }
    }

    #[test]
    fn plain_words_and_references_are_quiet() {
        for message in ["Skip CI on forks", "Fix the parser (#12)", "Prefix #1", "Fix #1a2b3c"] {
            assert_eq!(findings(message), [""; 0], "{message}");
        }
    }
}
