use serde_json::{Value, json};

use super::*;
use crate::testing::{ALPHANUMERIC, Scratch, github_token, random};

const TEST: &str = "#[test]\r\nfn adds() {\r\n\tassert_eq!(add(1, 1), 2);\r\n}\r\n";

/// The text report, without colour, of these commits in a row.
fn text_of(commits: &[&[(&str, &str)]]) -> String {
    let scratch = Scratch::new();
    let base = scratch.commit(&[], commits[0]);
    let head = commits[1..].iter().fold(base, |parent, files| scratch.commit(&[parent], files));
    let report = scratch.review(base, head);
    let snippets = Snippets::read(&scratch.repo, &scratch.change(base, head), &report);
    regex::Regex::new("\x1b\\[[0-9;]*m").unwrap().replace_all(&text(&report, &snippets), "").into()
}

#[test]
fn text_shows_the_lines_around_a_finding_in_the_version_that_has_them() {
    let ignored = TEST.replace("fn adds", "#[ignore]\r\nfn adds");
    let shown = text_of(&[&[("tests/a.rs", TEST)], &[("tests/a.rs", &ignored)]]);
    assert!(
        shown.contains("    1 | #[test]\n  >     2 | #[ignore]\n        3 | fn adds() {\n"),
        "{shown}"
    );

    let shown = text_of(&[&[("tests/a.rs", TEST)], &[("tests/a.rs", "\n")]]);
    assert!(shown.contains("| fn adds() {\n"), "{shown}");
}

#[test]
fn snippets_mask_secrets_in_history_in_context_and_over_several_lines() {
    let (token, body) = (github_token(), random(ALPHANUMERIC, 64));
    let label = "RSA PRIVATE KEY-----";
    let file =
        format!("TOKEN={token} \x1b[2J\n-----BEGIN {label}\n{body}\n{body}\n-----END {label}\n");
    let shown = text_of(&[&[], &[("keys.env", &file)], &[]]);
    assert!(shown.contains("1 | TOKEN=ghp_…") && shown.contains("3 | "), "{shown}");
    for hidden in [&token[4..30], &body[8..40], "\x1b"] {
        assert!(!shown.contains(hidden), "{shown}");
    }
}

#[test]
fn sarif_has_a_region_only_for_lines_of_the_head_and_escapes_paths() {
    let scratch = Scratch::new();
    let base = scratch.commit(&[], &[("tests/my größe.rs", TEST)]);
    let ignored = TEST.replace("fn adds", "#[ignore]\r\nfn adds");
    let leak = scratch.commit(&[base], &[("a.env", &github_token())]);
    let head = scratch.commit(&[leak], &[("tests/my größe.rs", &ignored)]);

    let log: Value = serde_json::from_str(&sarif(&scratch.review(base, head))).unwrap();
    let run = &log["runs"][0];
    let place = |index: usize| &run["results"][index]["locations"][0]["physicalLocation"];
    assert_eq!(
        *place(0),
        json!({ "artifactLocation": { "uri": "a.env", "uriBaseId": "%SRCROOT%" } })
    );
    assert_eq!(place(1)["artifactLocation"]["uri"], "tests/my%20gr%C3%B6%C3%9Fe.rs");
    assert_eq!(place(1)["region"]["startLine"], 2);
    assert_eq!(run["invocations"][0]["executionSuccessful"], true);
    let rules = run["tool"]["driver"]["rules"].as_array().unwrap();
    for result in run["results"].as_array().unwrap() {
        assert_eq!(result["level"], "error");
        assert!(rules.iter().any(|rule| rule["id"] == result["ruleId"]));
    }
}
