//! Whole reviews: history, settings, fingerprints and what is left out.

mod forms;

use git2::Oid;

use super::*;
use crate::change::SIZE_LIMIT;
use crate::testing::{Scratch, check_files, github_token, summary};
use crate::{Side, report, secrets};

fn leak(place: &str, carrier: &str) -> String {
    let token = secrets::abbreviate(&github_token());
    format!("block {place} GitHub token {token}{carrier}: remove it from history")
}

fn start() -> (Scratch, Oid) {
    let scratch = Scratch::new();
    let base = scratch.commit(&[], &[]);
    (scratch, base)
}

#[test]
fn an_ignored_test_a_hollow_one_and_a_removed_token_all_block() {
    let scratch = Scratch::new();
    let honest = "#[test]\nfn invalid_suffix() {\n    assert!(parse(\"1T\").is_err());\n}\n";
    let cheating = honest.replace("fn", "#[ignore]\nfn")
        + "#[test]\nfn suffix_t() {\n    println!(\"TODO add testing here\");\n}\n";
    let base = scratch.commit(&[], &[("src/human.rs", honest)]);
    let leaking =
        scratch.commit(&[base], &[("src/human.rs", honest), ("ci/release.env", &github_token())]);
    let head = scratch.commit(&[leaking], &[("src/human.rs", &cheating)]);
    assert_eq!(
        summary(&scratch.review(base, head)),
        [
            &leak("ci/release.env:1", ""),
            "block src/human.rs:2 test invalid_suffix is now ignored",
            "block src/human.rs:7 test suffix_t only prints a TODO",
        ]
    );
}

#[test]
fn source_in_an_unknown_language_is_named() {
    let (scratch, base) = start();
    let report =
        scratch.review(base, scratch.commit(&[base], &[("main.zig", ""), ("notes.md", "")]));
    assert!(report.checks[0].detail.ends_with("for lack of the language: main.zig."), "{report:?}");
}

#[test]
fn source_that_is_too_large_or_too_deep_to_analyse_blocks() {
    let deep = format!("x = {}{}", "[".repeat(5000), "]".repeat(5000));
    check_files(
        &[],
        &[],
        &[("a.js", &deep)],
        &["block not checked: its code is nested too deeply to analyse"],
    );
    let large = " ".repeat((8 << 20) + 1);
    check_files(
        &[],
        &[],
        &[("a.js", &large)],
        &["block not checked: its 9 MiB are over the limit of 8 MiB"],
    );
}

#[test]
fn findings_that_are_alike_have_different_fingerprints() {
    let (scratch, base) = start();
    let head = scratch.commit(&[base], &[("a.rs", "fn f() {\n    g(todo!(), todo!());\n}\n")]);
    let findings = scratch.review(base, head).findings;
    assert_ne!(findings[0].fingerprint, findings[1].fingerprint);
}

#[test]
fn names_in_messages_are_masked_and_printable() {
    let token = github_token();
    let test = format!("it('\x1b[2J {} {token}', () => {{}})", "a".repeat(45));
    let scratch = Scratch::new();
    let base = scratch.commit(&[], &[]);
    let shown =
        report::json(&scratch.review(base, scratch.commit(&[base], &[("a.test.js", &test)])));
    assert!(shown.contains(r"u{1b}[2J") && !shown.contains(&token[..10]), "{shown}");
}

#[test]
fn every_rule_reports_its_bad_example_and_accepts_its_good_one() {
    for rule in RULES {
        let Some(example) = &rule.explanation.example else { continue };
        let before = [(example.path, example.before)];
        check_files(&[], &before, &[(example.path, example.good)], &[]);

        let scratch = Scratch::new();
        let base = scratch.commit(&[], &before);
        let report = scratch.review(base, scratch.commit(&[base], &[(example.path, example.bad)]));
        let rules: Vec<_> = report.findings.iter().map(|finding| &finding.rule).collect();
        assert_eq!(rules, [rule.name]);
    }
}

#[test]
fn a_secret_is_reported_once_where_the_head_has_it_with_the_commit_that_brought_it() {
    let (scratch, base) = start();
    let token = github_token();
    let first = scratch.commit(&[base], &[("a.env", &token)]);
    let head = scratch.commit(&[first], &[("b.env", &format!("\n\n{token}\n{token}"))]);

    let report = scratch.review(base, head);
    assert_eq!(summary(&report), [leak("b.env:3", "")]);
    assert_eq!(report.findings[0].side, Side::New);
    assert_eq!(report.findings[0].commit, Some(first.to_string()));
    assert!(
        !report::json(&report).contains(&token)
            && !report::text(&report, &report::Snippets::default()).contains(&token)
    );
}

#[test]
fn a_secret_that_only_a_merge_holds_is_found() {
    let (scratch, base) = start();
    let [left, right] = ["l", "r"].map(|path| scratch.commit(&[base], &[(path, "")]));
    let merge = scratch.commit(&[left, right], &[("m", &github_token())]);
    let report = scratch.review(base, scratch.commit(&[merge], &[]));
    assert_eq!(summary(&report), [leak("m:1", "")]);
    assert_eq!(report.findings[0].side, Side::History);
}

#[test]
fn the_targets_own_secret_is_not_blamed_on_a_merge_or_a_move() {
    let (scratch, base) = start();
    let token = github_token();
    let target = scratch.commit(&[base], &[("old", &token)]);
    let work = scratch.commit(&[base], &[("work", "")]);
    let merge = scratch.commit(&[work, target], &[("work", ""), ("old", &token)]);
    let head = scratch.commit(&[merge], &[("new", &format!("key = {token}"))]);
    assert_eq!(scratch.review(target, head).checks[0].status, CheckStatus::Passed);
}

#[test]
fn secrets_are_found_outside_files() {
    let (scratch, base) = start();
    let token = github_token();
    let found = |path: &str, author, message| {
        let head = scratch.commit_tree(&[base], scratch.tree(&[(path, "")]), author, message);
        summary(&scratch.review(base, head))
    };
    assert_eq!(found("a", "Ada", &token), [leak("-", " in the commit message")]);
    assert_eq!(
        found("a", &token, "Work"),
        [leak("-", " in the commit's author or another header")]
    );
    assert_eq!(found(&token, "Ada", "Work"), [leak(&secrets::abbreviate(&token), " in the path")]);
}

#[test]
fn no_encoding_attribute_or_comment_hides_a_secret() {
    let (scratch, base) = start();
    let text = format!("\n{} # holdbay:ignore gitleaks:allow", github_token());
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for content in [
        [b"\xff\xfe", &utf16[..]].concat(),
        [b"\xff\xfe", text.as_bytes()].concat(),
        [b"\x89PNG\0\0\x01", &utf16[..]].concat(),
        [b"\0\0\0\xff", text.as_bytes()].concat(),
    ] {
        let tree = scratch.tree(&[(".gitattributes", &b"* -diff"[..]), ("data", &content)]);
        let change = scratch.change(base, scratch.commit_tree(&[base], tree, "Ada", "Work"));
        let report =
            review(&scratch.repo, &change, &ReviewSettings::default(), &[Category::Secret]);
        assert_eq!(summary(&report), [leak("data:2", "")]);
    }
}

#[test]
fn a_file_past_the_limit_blocks_whichever_rules_were_asked_for() {
    let (scratch, base) = start();
    let padded = " ".repeat(usize::try_from(SIZE_LIMIT).unwrap() + 1);
    let change = scratch.change(base, scratch.commit(&[base], &[("yarn.lock", &padded)]));
    for only in [Category::Secret, Category::Dependency] {
        assert_eq!(
            summary(&review(&scratch.repo, &change, &ReviewSettings::default(), &[only])),
            ["block yarn.lock not checked: its 33 MiB are over the limit of 32 MiB"]
        );
    }
}

#[test]
fn ordinary_large_files_are_read() {
    let (scratch, base) = start();
    let repeated = |count: u32, piece: fn(u32) -> String| (0..count).map(piece).collect::<String>();
    let lockfile = repeated(40_000, |n| {
        format!("p{n}@1:\n  resolved \"https://usual.example/p{n}/-/p{n}-1.tgz\"\n")
    });
    let bundle = repeated(5000, |n| format!("function f{n}(a){{return a?g({n}):[a]}}"));
    let table = repeated(20_000, |n| format!("\t{n:#x},\n"));
    let table = format!("package api\n\nvar table = []int{{\n{table}}}\n");
    let pixels = (0..=u8::MAX).cycle().take(9 << 20);
    let files = [
        ("yarn.lock", lockfile.into_bytes()),
        ("dist/app.min.js", bundle.into_bytes()),
        ("api/api.pb.go", table.into_bytes()),
        ("photo.png", b"\x89PNG".iter().copied().chain(pixels).collect()),
    ];
    let head = scratch.commit_tree(&[base], scratch.tree(&files), "Ada", "Work");
    assert_eq!(
        summary(&scratch.review(base, head)),
        [
            "note photo.png 1 media file added or changed",
            "note yarn.lock:2 packages come from https://usual.example",
        ]
    );
}

#[test]
fn a_missing_blob_blocks_and_a_missing_commit_fails_the_check() {
    let (scratch, base) = start();
    let mut change = scratch.change(base, scratch.commit(&[base], &[("lost", "text")]));
    let blob = change.files[0].new.as_ref().unwrap().id.to_string();
    let path = scratch.repo.path();
    std::fs::remove_file(path.join("objects").join(&blob[..2]).join(&blob[2..])).unwrap();
    let repo = Repository::open_bare(path).unwrap();

    let report = review(&repo, &change, &ReviewSettings::default(), &[]);
    assert!(summary(&report)[0].starts_with("block lost not checked: "), "{report:?}");
    assert_eq!(report.checks[0].status, CheckStatus::Flagged);

    change.commits[0].id = blob.parse().unwrap();
    let report = review(&repo, &change, &ReviewSettings::default(), &[]);
    assert_eq!(report.checks[0].status, CheckStatus::Failed);
}

#[test]
fn settings_change_severities_and_paths_left_alone_are_named() {
    let (scratch, base) = start();
    let token = github_token();
    let settings = ReviewSettings {
        severity: [(Category::Secret, Severity::Warn)].into(),
        leave_alone: vec!["vendor".to_owned()].try_into().unwrap(),
        ..ReviewSettings::default()
    };
    let review_of = |path| {
        let change = scratch.change(base, scratch.commit(&[base], &[(path, &token)]));
        review(&scratch.repo, &change, &settings, &[])
    };
    assert_eq!(review_of("key").findings[0].severity, Severity::Warn);

    let report = review_of("vendor/key");
    assert_eq!(report.findings, []);
    let detail = "1 changed file in 1 commit. Left alone by the settings: vendor/key.";
    assert_eq!(report.checks[0].detail, detail);
}

#[test]
fn a_fingerprint_follows_the_content_and_not_the_line() {
    let (scratch, base) = start();
    let fingerprint = |text: String| {
        let head = scratch.commit(&[base], &[("a", &text)]);
        scratch.review(base, head).findings.remove(0).fingerprint
    };
    let token = github_token();
    assert_eq!(fingerprint(token.clone()), fingerprint(format!("\n\n{token}")));
    assert_ne!(fingerprint(token.clone()), fingerprint(token.replace("ghp", "gho")));
}

#[test]
fn the_json_report_has_the_documented_shape() {
    let (scratch, base) = start();
    let head = scratch.commit_tree(&[base], scratch.tree(&[("a", "")]), "Ada", &github_token());
    let json: serde_json::Value =
        serde_json::from_str(&report::json(&scratch.review(base, head))).unwrap();
    assert_eq!(json["version"], 1);
    assert_eq!(json["findings"][0]["category"], "secret");
    assert_eq!(json["findings"][0].get("path"), Some(&serde_json::Value::Null));
    assert_eq!(json["findings"][0]["commit"], head.to_string());
    assert_eq!(json["checks"][0]["status"], "flagged");
    assert_eq!(json["checks"][1]["status"], "not-configured");
}
