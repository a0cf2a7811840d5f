//! Reports tests that pass whatever the code does.

use std::collections::HashSet;

use holdbay_config::{Category, Severity};

use super::{Example, Explanation, Outcome, Rule, wording};
use crate::Confidence;
use crate::inventory::{
    Admission, Assertion, Body, Criterion, Inventory, Role, Strength, Substance, Test, naming,
};
use crate::review::{Evidence, Observation, Source, match_tests};

pub(super) const RULE: Rule = Rule {
    name: "hollow-test",
    category: Category::HollowTest,
    explanation: Explanation {
        what: "A test that is added hollow, or hollowed out. It blocks when the body is empty, a \
               placeholder, or only prints or asserts a constant. It warns when the test runs \
               code and checks nothing, or nothing that can fail: a variable that it has just set, \
               a length of at least zero, or a check whose failure it catches. Assertions in helpers and expected failures count. A \
               new test whose name or comment says that it only has to compile, start or not \
               crash is a note.",
        why: "Such a test raises the count of passing tests and suggests coverage that does not \
              exist.",
        example: Some(Example {
            path: "src/size.rs",
            before: "",
            bad: "#[test]\nfn suffix_t() {\n    println!(\"TODO add testing here\");\n}\n",
            good: "#[test]\nfn suffix_t() {\n    assert_eq!(parse(\"1T\"), 1 << 40);\n}\n",
        }),
    },
    check,
};

/// Words in the name of a helper, defined in a file that is not at hand, that suggest a check.
const CHECKING_WORDS: &[&str] = &[
    "assert",
    "check",
    "compare",
    "ensure",
    "expect",
    "match",
    "must",
    "require",
    "roundtrip",
    "should",
    "snapshot",
    "test",
    "valid",
    "verif",
];

/// Words in a test's name that say that getting to its end is all it is meant to show.
const SMOKE_WORDS: &[&str] = &[
    "compile",
    "crash",
    "deadlock",
    "doesnt",
    "hang",
    "helperprocess",
    "implements",
    "leak",
    "nilsafe",
    "noerror",
    "noexception",
    "noop",
    "notfail",
    "noterror",
    "overflow",
    "panic",
    "raise",
    "smoke",
    "throw",
    "withouterror",
];

fn check(evidence: &Evidence<'_>) -> Outcome {
    let sources = evidence.sources()?;
    let old_helpers = Helpers::among(sources.iter().map(|source| &source.old));
    let new_helpers = Helpers::among(sources.iter().map(|source| &source.new));

    let mut observations = Vec::new();
    for (old, new) in match_tests(sources).present {
        let Some(flaw) = flaw(new.test, &new_helpers).filter(|_| !new.test.never_runs()) else {
            continue;
        };
        let severity = match old.map(|old| self::flaw(old.test, &old_helpers)) {
            Some(Some(before)) if before.severity >= flaw.severity => continue,
            None if !sources[new.file].is_collected => Severity::Note,
            None if leaves_all_to_its_fixture(new.test) => Severity::Note,
            None if flaw.severity == Severity::Warn && is_smoke_test(new.test) => Severity::Note,
            _ => flaw.severity,
        };
        observations.push(observe(&sources[new.file], new.test, flaw.description, severity));
    }
    Ok(observations)
}

struct Flaw {
    severity: Severity,
    description: &'static str,
}

fn flaw(test: &Test, helpers: &Helpers<'_>) -> Option<Flaw> {
    let body = &test.body;
    let checks = test.criterion != Criterion::Body || helpers.checks(body);
    let has_todo = body.admission >= Some(Admission::Todo);
    let (severity, description) = match body.substance {
        Substance::Empty if has_todo => (Severity::Block, "is only a TODO"),
        Substance::Empty => (Severity::Block, "is empty"),
        Substance::Prints if has_todo => (Severity::Block, "only prints a TODO"),
        Substance::Prints if !checks => (Severity::Block, "only prints"),
        Substance::Constant if !checks => (Severity::Block, "only returns a constant"),
        Substance::Placeholder => (Severity::Block, "is only a placeholder"),
        Substance::Tautology => (Severity::Block, "only asserts what is always true"),
        _ if checks => return None,
        _ if body.assertions.is_empty() => (Severity::Warn, "checks nothing"),
        _ => (Severity::Warn, "asserts nothing that can fail"),
    };
    Some(Flaw { severity, description })
}

fn is_smoke_test(test: &Test) -> bool {
    let name = test.name.replace(|c: char| !c.is_alphabetic(), "").to_lowercase();
    test.body.admission < Some(Admission::Todo)
        && (test.body.says_running_suffices || SMOKE_WORDS.iter().any(|word| name.contains(word)))
}

/// Whether an empty test is there to have the application started, as Spring's `contextLoads` is.
fn leaves_all_to_its_fixture(test: &Test) -> bool {
    let has = |words| naming::has_word(&test.name, words);
    test.body.substance == Substance::Empty
        && test.body.admission.is_none()
        && has(&["application", "context"])
        && has(&["boots", "load", "loads", "starts"])
        && naming::words(&test.name).count() <= 3
}

/// The helpers in the changed files.
struct Helpers<'a> {
    known: HashSet<&'a str>,
    /// Those that check something, themselves or through others.
    checking: HashSet<&'a str>,
}

impl<'a> Helpers<'a> {
    /// Longer chains of helpers than tests have.
    const LONGEST_CHAIN: usize = 6;

    fn among(inventories: impl Iterator<Item = &'a Inventory>) -> Self {
        let functions = inventories.flat_map(|inventory| &inventory.functions);
        let functions: Vec<_> =
            functions.filter(|function| function.role == Role::Support).collect();
        // One that does no work is kept out, since it may hold a type to a bound.
        let working = functions.iter().filter(|it| it.body.substance == Substance::Work);
        let known = working.map(|function| function.name.as_str()).collect();
        let mut helpers = Self { known, checking: HashSet::new() };
        for _ in 0..Self::LONGEST_CHAIN {
            let checking = functions.iter().filter(|function| helpers.checks(&function.body));
            let checking: HashSet<_> = checking.map(|function| function.name.as_str()).collect();
            if checking.len() == helpers.checking.len() {
                break;
            }
            helpers.checking = checking;
        }
        helpers
    }

    fn checks(&self, body: &Body) -> bool {
        let is_checking = |name: &String| {
            self.checking.contains(name.as_str())
                || (!self.known.contains(name.as_str()) && suggests_a_check(name))
        };
        let can_fail = |Assertion { strength, setting, .. }: &Assertion| {
            *strength > Strength::Vacuous && !(setting.is_swallowed && setting.is_blanketed)
        };
        body.assertions.iter().any(can_fail)
            || body.calls.iter().any(is_checking)
            || body.delegations.iter().any(|name| !self.known.contains(name.as_str()))
    }
}

fn suggests_a_check(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    CHECKING_WORDS.iter().any(|word| name.contains(word))
}

fn observe(source: &Source<'_>, test: &Test, description: &str, severity: Severity) -> Observation {
    Observation {
        severity,
        confidence: if severity == Severity::Block { Confidence::High } else { Confidence::Medium },
        place: source.new_place(test.line),
        symbol: test.full_name(),
        content: test.body.likeness.digest.to_string(),
        message: format!("{} {description}", wording::tests(&[test])),
        advice: "Make it call the code and assert on the result, so that it fails when the code \
                 is wrong."
            .to_owned(),
    }
}

#[cfg(test)]
mod tests;
