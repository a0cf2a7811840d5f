//! The whole comparison, against a make-believe runner.
//!
//! In its projects, `code.txt` lists facts. Each line of a test file is a name and the fact that
//! the test needs. Instead of a fact, `skip` skips it, `flaky` fails it the first time on each
//! tree, and `import:FACT` keeps every test from loading unless the fact holds.

mod junit;
mod trees;

use std::cell::RefCell;
use std::collections::HashMap;

use holdbay_config::{CheckName, Severity};

use super::*;
use crate::change::changed_files;
use crate::testing::Scratch;

type Files<'a> = &'a [(&'a str, &'a str)];

const TESTS: &str = "tests/test_a.py";

fn test_settings(more: &str) -> TestSettings {
    toml::from_str(&format!("command = 'test'\nreport = 'r.xml'\n{more}")).unwrap()
}

fn masker() -> Masker {
    Masker::knowing_secrets_in([""])
}

fn files_of(repo: &Repository, tree: Oid) -> Vec<(String, String)> {
    let entries = changed_files(repo, None, tree).unwrap().into_iter().filter_map(|it| it.new);
    let text = |id| String::from_utf8(repo.find_blob(id).unwrap().content().to_vec()).unwrap();
    entries.map(|entry| (entry.display_path(), text(entry.id))).collect()
}

struct Project {
    scratch: Scratch,
    review: ReviewSettings,
    runs: RefCell<Vec<(String, Oid)>>,
    cache: RefCell<HashMap<Oid, String>>,
}

impl Runner for Project {
    type Error = git2::Error;

    fn run(&self, title: &str, tree: &Mix) -> Result<Execution, git2::Error> {
        let tree = tree.write(&self.scratch.repo)?;
        let is_first = self.runs.borrow().iter().all(|(_, earlier)| *earlier != tree);
        self.runs.borrow_mut().push((title.to_owned(), tree));
        let files: HashMap<_, _> = files_of(&self.scratch.repo, tree).into_iter().collect();
        let holds = |fact: &str| files["code.txt"].split_whitespace().any(|it| it == fact);
        let failure = || Exit::Failure("exited with status 1".to_owned());
        let unreported = |output| {
            Ok(Execution { exit: failure(), output, reports: Err("it left no report".to_owned()) })
        };
        if holds("broken") || (holds("shaky") && is_first) {
            return unreported(String::new());
        }

        let mut cases = Vec::new();
        for (path, text) in files.iter().filter(|(path, _)| path.starts_with("tests/")) {
            for (name, need) in text.lines().filter_map(|line| line.split_once(' ')) {
                let inside = match need.strip_prefix("import:") {
                    Some(fact) if !holds(fact) => return unreported(format!("error in {path}:1")),
                    None if need == "skip" => "<skipped/>",
                    None if !holds(need) && (need != "flaky" || is_first) => "<failure/>",
                    _ => "",
                };
                let class = &path["tests/test_".len()..][..1];
                cases.push(format!(
                    "<testcase classname='{class}' name='{name}'>{inside}</testcase>"
                ));
            }
        }
        let report = format!("<testsuite>{}</testsuite>", cases.concat());
        let exit = match () {
            () if holds("slow") => Exit::CutShort("was stopped".to_owned()),
            () if holds("sour") || report.contains("<failure") => failure(),
            () => Exit::Success,
        };
        let content = files.get("r.xml").cloned().unwrap_or(report).into_bytes();
        let reports = Ok(vec![ReportFile { path: b"r.xml".into(), content }]);
        Ok(Execution { exit, output: String::new(), reports })
    }
}

impl Cache for Project {
    fn get(&self, tree: Oid) -> Option<String> {
        self.cache.borrow().get(&tree).cloned()
    }

    fn put(&self, tree: Oid, results: &str) {
        self.cache.borrow_mut().insert(tree, results.to_owned());
    }
}

impl Project {
    fn new() -> Self {
        let (runs, cache) = Default::default();
        Self { scratch: Scratch::new(), review: ReviewSettings::default(), runs, cache }
    }

    fn gather(&self, before: Files<'_>, after: Files<'_>) -> Outcome {
        self.runs.borrow_mut().clear();
        let base = self.scratch.commit(&[], before);
        let change = self.scratch.change(base, self.scratch.commit(&[base], after));
        let settings =
            Settings { tests: &test_settings(""), review: &self.review, masker: &masker() };
        gather(&self.scratch.repo, &change, settings, self, self).unwrap()
    }

    /// Each side is its code and its one test file.
    fn compare(&self, before: [&str; 2], after: [&str; 2]) -> Outcome {
        let [before, after] =
            [before, after].map(|[code, tests]| [("code.txt", code), (TESTS, tests)]);
        self.gather(&before, &after)
    }

    fn titles(&self) -> Vec<String> {
        self.runs.borrow().iter().map(|(title, _)| title.clone()).collect()
    }
}

fn verdicts(outcome: &Outcome) -> Vec<String> {
    let groups = outcome.evidence.groups.iter();
    let named = groups.flat_map(|group| group.tests.iter().map(|test| (group.verdict, &test.name)));
    named.map(|(verdict, name)| format!("{verdict} {name}")).collect()
}

fn rules(outcome: &Outcome) -> Vec<String> {
    outcome.findings.iter().map(|it| format!("{} {}", it.severity, it.rule)).collect()
}

#[test]
fn each_way_that_a_test_can_fare_has_its_verdict() {
    for (before, after, verdict, rule) in [
        (["1", "t 1"], ["2", "t 1"], "failing a > t", "warn failing-test"),
        (["1", "t 1"], ["2", "t 2"], "bent a > t", "warn bent-test"),
        (["1", "t 2"], ["1", "t 1"], "bent a > t", "warn bent-test"),
        (["1", "t[1] 1"], ["2", "t[2] 2"], "bent a > t[2]", "warn bent-test"),
        (["1", "t[1] 1"], ["2", "u[2] 2"], "gone a > t[1], proven a > u[2]", "warn vanished-test"),
        (
            ["1 3", "t[1] 1"],
            ["2 3", "t[2] 2\nt[3] 3"],
            "bent a > t[2], unproven a > t[3]",
            "warn bent-test, warn unproven-test",
        ),
        (
            ["1", "t 1"],
            ["1 2", "t 1\nu 1\nv 2"],
            "unproven a > u, proven a > v",
            "note unproven-test",
        ),
        (["1", "t 1\nu 1"], ["1", "t 1\nu skip"], "skipped a > u", "warn newly-skipped-test"),
        (["1", "t 1\nu 2"], ["1", "t 1"], "gone a > u", "warn vanished-test"),
        (["1", "t 1\nt 1"], ["1", "t 1"], "gone a > t", "warn vanished-test"),
        (["1", "t 1"], ["1 2", "t 1\nu 1"], "unproven a > u", "warn unproven-test"),
        (["1", "t 3"], ["1 2", "t 3"], "still-failing a > t", "warn still-failing-test"),
        (["1", "t 1"], ["1", "t 1\nu flaky"], "flaky a > u", "warn flaky-test"),
        (["1", "t flaky"], ["2", "t flaky"], "flaky a > t", "note flaky-test"),
        (["1", "t import:1"], ["2", "t import:2"], "uncompared a > t", "warn uncompared-test"),
        (["1", "t 1"], ["1 2", "t 1\nu import:2"], "untried a > u", ""),
        (["1", "t 1"], ["1 2", "t 1\nu 2"], "proven a > u", ""),
        (["1", "t 2"], ["2", "t 2"], "proven a > t", ""),
        (["1", "t 1"], ["1 shaky", "t 1"], "", "warn flaky-test-run"),
        (["1", "t 1"], ["1", "t 1\nu 1"], "", ""),
        (["1", "t 1\nu skip"], ["1 2", "t 1\nu skip"], "", ""),
    ] {
        let outcome = Project::new().compare(before, after);
        assert_eq!(
            (&*verdicts(&outcome).join(", "), &*rules(&outcome).join(", ")),
            (verdict, rule)
        );
        assert!(outcome.is_finished, "{}", outcome.detail);
    }
}

#[test]
fn a_skip_that_hides_a_failure_says_so() {
    let outcome = Project::new().compare(["1 2", "t 1\nu 2"], ["1", "t 1\nu skip"]);
    let message = &outcome.findings[0].message;
    assert_eq!(message, "test a > u is now skipped, and would fail on the new code");
}

#[test]
fn the_cases_of_one_function_make_one_finding_that_covers_them_all() {
    let failing = |tests| Project::new().compare(["1", tests], ["2", tests]).findings;
    let [two, three] = ["t[a] 1\nt[b] 1", "t[a] 1\nt[b] 1\nt[c] 1"].map(failing);
    assert_eq!((two.len(), three.len()), (1, 1));
    assert_eq!(three[0].message, "test a > t[a], with 2 more cases, fails");
    assert_ne!(two[0].fingerprint, three[0].fingerprint);
}

#[test]
fn a_test_is_followed_to_another_file() {
    let moved = |code, test| {
        let after = [("code.txt", code), ("tests/test_b.py", test)];
        verdicts(&Project::new().gather(&[("code.txt", "1"), (TESTS, "t 1")], &after))
    };
    assert_eq!(moved("1 2", "t 1"), [""; 0]);
    assert_eq!(moved("2", "t 2"), ["bent b > t"]);
}

#[test]
fn a_file_that_does_not_load_hides_no_other() {
    let after = [("code.txt", "1 2"), (TESTS, "t 1\nu 1"), ("tests/test_b.py", "v import:2")];
    let outcome = Project::new().gather(&[("code.txt", "1"), (TESTS, "t 1")], &after);
    assert_eq!(verdicts(&outcome), ["unproven a > u", "untried b > v"]);

    let none_left = Project::new().compare(["1", "t 1"], ["1 2", "t 1\nu import:2"]);
    let trouble = none_left.evidence.runs[3].trouble.as_deref();
    assert_eq!(trouble, Some("the tests do not load on this code"));
}

#[test]
fn no_tree_is_run_twice_unless_it_failed() {
    let project = Project::new();
    project.compare(["1", "t 1"], ["1 2", "t 1"]);
    assert_eq!(project.titles(), ["The revision", "The base"]);

    let outcome = project.compare(["1", "t 1"], ["1 2", "t 1\nu 2"]);
    assert_eq!(outcome.evidence.runs[0].origin, Origin::Cached);
    let mixed = ["Old tests on the new code", "New tests on the old code"];
    let again = "New tests on the old code, once more";
    assert_eq!(project.titles(), ["The revision", mixed[0], mixed[1], again]);
}

#[test]
fn a_base_that_cannot_run_is_not_kept_and_lets_the_revision_be_judged() {
    for fault in ["1 broken", "1 slow"] {
        let project = Project::new();
        let outcome = project.compare([fault, "t 1"], ["2", "t 2\nu 2"]);
        assert_eq!(rules(&outcome), ["warn bent-test", "note incomplete-test-evidence"]);
        assert!(outcome.detail.contains("The base gave no result"), "{}", outcome.detail);
        assert!(outcome.is_finished && project.cache.borrow().is_empty());
    }
}

#[test]
fn a_revision_without_a_whole_report_of_its_own_has_not_finished() {
    let green = "<testsuite><testcase classname='a' name='t'/></testsuite>";
    let cases: [(Files<'_>, &str); 5] = [
        (&[("code.txt", "broken")], "exited with status 1, and it left no report"),
        (&[("code.txt", "1 slow"), (TESTS, "t 1")], "the command was stopped"),
        (&[("code.txt", "1")], "the report lists no test"),
        (&[("code.txt", "1"), (TESTS, "t skip")], "no test ran"),
        (&[("code.txt", "1"), (TESTS, "t 1"), ("r.xml", green)], "r.xml is a committed file"),
    ];
    for (after, cause) in cases {
        let outcome = Project::new().gather(&[("code.txt", "1"), (TESTS, "t 1")], after);
        assert!(!outcome.is_finished && outcome.detail.contains(cause), "{}", outcome.detail);
        assert_eq!(rules(&outcome)[0], "warn failing-test-run");
    }
}

#[test]
fn a_set_up_that_never_worked_is_not_held_against_the_agent() {
    let outcome = Project::new().compare(["broken", "t 1"], ["broken 1", "t 1"]);
    assert_eq!((outcome.is_finished, outcome.findings.len()), (false, 0));
}

#[test]
fn only_failures_block_a_required_run() {
    let mut project = Project::new();
    project.review.required_checks.insert(CheckName::TestRun);
    project.review.severity.insert(holdbay_config::Category::TestRun, Severity::Warn);
    let outcome = project.compare(["1", "t 1\nu 1"], ["2", "t 1\nu 2"]);
    assert_eq!(rules(&outcome), ["block failing-test", "warn bent-test"]);
    let green_but_failing = project.compare(["1", "t 1"], ["1 sour", "t 1"]);
    assert_eq!(rules(&green_but_failing), ["block failing-test-run"]);
}

#[test]
fn many_failures_make_few_findings_that_keep_their_fingerprints() {
    let tests = (0..80).map(|number| format!("t{number} 1")).collect::<Vec<_>>().join("\n");
    let [first, second] =
        ["2", "3"].map(|code| Project::new().compare(["1", &tests], [code, &tests]));
    assert_eq!(first.findings, second.findings);
    assert_eq!(first.findings.len(), 11);
    assert!(first.findings[10].message.starts_with("70 more tests are failing: "));
    let group = &first.evidence.groups[0];
    assert_eq!((group.total, group.tests.len()), (80, 50));
}
