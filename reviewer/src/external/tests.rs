use std::path::Path;

use holdbay_config::{ReviewSettings, ReviewerSettings};
use serde_json::json;

use super::*;
use crate::testing::{Scratch, github_token};
use crate::text::Masker;

const BEFORE: &str = "one\ntwo\nthree\nfour\nfive\nsix\n";
/// Line 2 is new, and a line went from between 4 and 5.
const AFTER: &str = "one\n2\nthree\nfour\nsix\n";

/// What becomes of a report on a change from [`BEFORE`] to `after` in `a b.py`.
fn placed(report: &Value, after: &str, settings: &str) -> Placed {
    let scratch = Scratch::new();
    let base = scratch.commit(&[], &[("a b.py", BEFORE), ("old.py", BEFORE)]);
    let head = scratch.commit(&[base], &[("a b.py", after), ("old.py", BEFORE), ("vendor/c", "c")]);
    let (repo, change) = (&scratch.repo, &scratch.change(base, head));
    let settings: ReviewerSettings = toml::from_str(&format!("command = 'a'\n{settings}")).unwrap();
    let review: ReviewSettings = toml::from_str("leave_alone = ['vendor']").unwrap();
    let placer = Placer {
        repo,
        change,
        name: "lint".parse().unwrap(),
        settings: &settings,
        review: &review,
        masker: &Masker::for_change(repo, change),
        project: Path::new("/project"),
    };
    placer.place(&parse(report.to_string().as_bytes()).unwrap()).unwrap()
}

fn lines(placed: &Placed) -> Vec<String> {
    let line = |it: &crate::Finding| {
        let (path, line) = (it.path.as_deref().unwrap_or("-"), it.line.unwrap_or(0));
        format!("{} {path}:{line} {}", it.severity, it.message)
    };
    placed.findings.iter().map(line).collect()
}

fn at(path: &str, line: u32) -> Value {
    json!({ "rule": "R1", "message": "Bad", "path": path, "line": line })
}

fn sarif(run: &Value) -> Value {
    json!({ "version": "2.1.0", "runs": [run] })
}

#[test]
fn json_needs_only_a_message_and_comes_however_it_was_printed() {
    let text = r#"{"findings": [{"message": "Größe", "file": "a", "line": "3", "severity": "HIGH", "x": 1}]}"#;
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in
        [format!("\u{feff}{text}\r\n").into(), format!("```json\n{text}\n```").into(), utf16]
    {
        let bytes: Vec<u8> = bytes;
        let [remark] = parse(&bytes).unwrap().try_into().unwrap();
        assert_eq!((remark.lines, remark.severity), (Some((3, 3)), Severity::Block));
        assert_eq!((remark.path, remark.message.as_str()), (Some(b"a".into()), "Größe"));
    }
}

#[test]
fn a_report_that_is_in_doubt_is_unusable() {
    let invoked = |it: Value| sarif(&json!({ "results": [], "invocations": [it] })).to_string();
    let error = json!([{ "level": "error", "message": { "text": "out of memory" } }]);
    for (output, flaw) in [
        (" \n", "is empty"),
        (r#"{"findings": [{"message": "a"}"#, "not one whole JSON document"),
        (r#"{"findings": []} {"findings": [{"message": "a"}]}"#, "not one whole JSON document"),
        ("[]", "neither SARIF nor"),
        (r#"{"findings": null}"#, "is malformed"),
        (r#"{"findings": [{"path": "a"}]}"#, "missing field `message`"),
        (r#"{"version": 2, "findings": []}"#, "only 1 is known"),
        (r#"{"findings": [], "checks": [{"status": "failed", "detail": "no key"}]}"#, "no key"),
        (r#"{"version": "1.0.0", "runs": []}"#, "only 2.1.0"),
        (r#"{"version": "2.1.0", "runs": []}"#, "lists no run"),
        (&sarif(&json!({})).to_string(), "no `results`"),
        (&invoked(json!({ "executionSuccessful": false })), "not successful"),
        (
            &invoked(json!({ "executionSuccessful": true, "toolExecutionNotifications": error })),
            "out of memory",
        ),
    ] {
        let message = parse(output.as_bytes()).unwrap_err().to_string();
        assert!(message.contains(flaw), "{output}: {message}");
    }
}

#[test]
fn sarif_is_followed_to_its_rules_and_artifacts_but_not_its_suppressions() {
    let on = |artifact: Value| json!([{ "physicalLocation": { "artifactLocation": artifact, "region": { "startLine": 2 } } }]);
    let rule = json!({
        "id": "R1", "defaultConfiguration": { "level": "error" }, "helpUri": "https://a.example",
        "shortDescription": { "text": "{name} is odd" },
        "messageStrings": { "m": { "text": "{0} is {odd}" } },
    });
    let report = sarif(&json!({
        "tool": { "driver": { "rules": [rule] } },
        "artifacts": [{ "location": { "uri": "a%20b.py", "uriBaseId": "ROOT" } }],
        "originalUriBaseIds": { "ROOT": { "uri": "file:///project/", "uriBaseId": "ROOT" } },
        "results": [
            { "ruleIndex": 0, "message": { "id": "m", "arguments": ["x"] }, "locations": on(json!({ "index": 0 })) },
            {
                "message": { "text": "Hushed" }, "suppressions": [{ "kind": "inSource" }],
                "locations": on(json!({ "uri": "./a%20b.py", "uriBaseId": "%SRCROOT%" })),
            },
            { "level": "note", "message": { "text": "Overall" } },
            { "kind": "pass", "message": { "text": "Fine" } },
        ],
    }));
    let placed = placed(&report, AFTER, "highest_severity = 'block'");
    assert_eq!(
        lines(&placed),
        ["block a b.py:2 x is {odd}", "warn a b.py:2 Hushed", "note -:0 Overall"]
    );
    let first = &placed.findings[0];
    assert_eq!((&*first.rule, &*first.advice), ("lint/R1", "https://a.example"));
    assert_eq!(first.attributed_message(), "(lint) x is {odd}");
}

#[test]
fn the_scope_leaves_old_findings_out_and_counts_them() {
    let in_changed = (1..=5).map(|line| at("a b.py", line));
    let findings: Vec<_> = in_changed.chain([at("old.py", 1), at("vendor/c", 1)]).collect();
    let report = json!({ "findings": findings });
    let usual = placed(&report, AFTER, "");
    assert_eq!(lines(&usual), [2, 4, 5].map(|line| format!("warn a b.py:{line} Bad")));
    assert_eq!(
        usual.detail,
        "It reported 7 findings. Left out: 3 outside the changed lines, \
         1 in paths that the settings leave alone."
    );
    assert_eq!(placed(&report, AFTER, "scope = 'changed-files'").findings.len(), 5);
    assert_eq!(placed(&report, AFTER, "scope = 'everything'").findings.len(), 6);
}

#[test]
fn a_finding_that_cannot_be_placed_is_kept() {
    let report = json!({ "findings": [at("/elsewhere/old.py", 1), at("a b.py", 99)] });
    assert_eq!(
        lines(&placed(&report, AFTER, "")),
        ["warn -:0 /elsewhere/old.py: Bad", "warn a b.py:0 Bad"]
    );
    // To Python the new code is on line 3, which git takes for an old one.
    let shifted = BEFORE.replace("one", "\r\revil");
    assert_eq!(placed(&json!({ "findings": [at("a b.py", 3)] }), &shifted, "").findings.len(), 1);
}

#[test]
fn a_fingerprint_follows_the_code_and_not_its_line_or_the_wording() {
    let fingerprints = |findings: Value, after: &str| {
        let placed = placed(&json!({ "findings": findings }), after, "");
        placed.findings.into_iter().map(|it| it.fingerprint).collect::<Vec<_>>()
    };
    let first = fingerprints(json!([at("a b.py", 2)]), AFTER);
    let reworded = json!({ "rule": "R1", "message": "Worse", "path": "a b.py", "line": 3 });
    assert_eq!(fingerprints(json!([reworded]), &format!("zero\n{AFTER}")), first);
    assert_ne!(fingerprints(json!([at("a b.py", 2)]), &AFTER.replace('2', "II")), first);
    let twice =
        fingerprints(json!([at("a b.py", 2), at("a b.py", 3)]), &AFTER.replace("three", "2"));
    assert!(twice[0] == first[0] && twice[1] != first[0]);
}

#[test]
fn findings_are_masked_bounded_and_held_to_the_highest_severity() {
    let message = format!("{}\n\x1b[2J{}", github_token(), "long ".repeat(500));
    let mut findings = vec![json!({ "message": "Small", "severity": "note" }); 250];
    findings.push(json!({ "message": message, "severity": "block" }));
    let placed = placed(&json!({ "findings": findings }), AFTER, "");
    let first = &placed.findings[0];
    assert_eq!((placed.findings.len(), first.severity), (200, Severity::Warn));
    assert!(first.message.starts_with(r"«secret» \u{1b}[2Jlong") && first.message.len() < 510);
    assert!(placed.detail.contains("51 of the least severe"), "{}", placed.detail);
}
