//! Secrets and hidden paths stay here.

use super::*;
use crate::testing::{ALPHANUMERIC, github_token, random};

fn key_lines() -> Vec<String> {
    let body = random(ALPHANUMERIC, 64 * 30);
    (0..30).map(|line| body[line * 64..][..64].to_owned()).collect()
}

fn private_key(lines: &[String]) -> String {
    let label = "RSA PRIVATE KEY-----";
    format!("-----BEGIN {label}\n{}\n-----END {label}\nafter\n", lines.join("\n"))
}

#[track_caller]
fn assert_absent(secret: &str, text: &str) {
    for start in 0..=secret.len() - 8 {
        assert!(!text.contains(&secret[start..start + 8]), "{text}");
    }
}

#[test]
fn a_token_is_masked_wherever_it_stands() {
    let token = github_token();
    let bench = Bench::with(|it| {
        it.task = format!("Use {token}");
        it.message = format!("Set {token}");
        it.summary = Some(format!("I set {token}"));
    });
    let (path, text) = (format!("{token}.txt"), format!("TOKEN={token}\n"));
    let model = Scripted::new(|request| match request.turns {
        [_] => call("search", &json!({ "text": "TOKEN", "folder": "" })),
        _ => answer(&json!([{ "path": "«secret».txt", "line": 1, "explanation": token }])),
    });
    let outcome = bench.review(&[], &[(&path, &text)], &model);

    assert!(model.sent().contains("«secret».txt:1| TOKEN=«secret»"), "{}", model.sent());
    assert!(!model.sent().contains(&token[36..]));
    assert_eq!(outcome.findings.len(), 2);
    assert_absent(&token[4..], &format!("{} {outcome:?} {:?}", model.sent(), bench.cache.0));
}

#[test]
fn no_slice_of_a_private_key_leaves_and_later_lines_keep_their_numbers() {
    let lines = key_lines();
    let mut edited = lines.clone();
    edited[15] = random(ALPHANUMERIC, 64);
    let (before, after) = (private_key(&lines), private_key(&edited));
    let model = Scripted::calling("read_file", json!({ "path": "id", "first_line": 20 }));
    Bench::new().review(&[("id", &before)], &[("id", &after)], &model);

    assert!(model.sent().contains("+17| «secret»") && model.sent().contains("33| after"));
    lines.iter().chain(&edited).for_each(|line| assert_absent(line, &model.sent()));
}

#[test]
fn a_secret_stays_masked_when_it_loses_what_marked_it() {
    let (lines, password) = (key_lines(), random(ALPHANUMERIC, 24) + "7");
    let bench = Bench::with(|it| it.message = format!("Switch to {password}"));
    let model = Scripted::new(|_| quiet());
    let (headless, url) =
        (lines.join("\n"), format!("postgres://app:{password}@db.internal/app\n"));
    bench.review(&[("id", &private_key(&lines))], &[("id", &headless), ("url", &url)], &model);

    assert!(model.sent().contains("Switch to «secret»"));
    lines.iter().chain([&password]).for_each(|secret| assert_absent(secret, &model.sent()));
}

#[test]
fn search_answers_a_right_guess_at_a_secret_as_it_does_a_wrong_one() {
    let token = github_token();
    let (env, key) = (format!("TOKEN={token}\n"), private_key(&key_lines()));
    let before = [(".env", &*env), ("id", &*key)];
    let after = [before[0], before[1], ("add.py", AFTER)];
    let search =
        |text: &str| Bench::new().look_up(&before, &after, "search", json!({ "text": text }));

    assert_eq!(search("TOKEN="), ".env:1| TOKEN=«secret»");
    for guess in
        [&env[..12], &token[10..20], &token[36..], &token, &key_lines()[9][..9], "TOKEN=ghp_00"]
    {
        assert_eq!(search(guess), "Nothing was found.");
    }
}

#[test]
fn the_echo_of_a_call_does_not_confirm_a_guess() {
    let password = random(ALPHANUMERIC, 24) + "7";
    let url = format!("postgres://app:{password}@db.internal/app\n");
    let heard = |guess: &str| {
        let model = Scripted::calling("search", json!({ "text": guess }));
        Bench::new().review(&[], &[("url", &url)], &model);
        let sent = model.sent().replace(guess, "GUESS");
        sent.lines().filter(|line| !line.contains("untrusted-")).collect::<String>()
    };
    assert_eq!(heard(&password), heard(&password.replace('7', "8")));
}

fn hiding() -> Bench {
    Bench::with(|it| it.model.hidden_paths = paths(&["vault", "**/*.plan"]))
}

#[test]
fn a_hidden_path_is_in_no_prompt_and_cannot_be_cited() {
    let mut bench = hiding();
    bench.task = "See docs/merger.plan.".to_owned();
    bench.message = "Edit `vault/test_merger.py` and vault/big merger.txt".to_owned();
    let test = "def test_takeover():\n    assert takeover() == 1\n";
    let skipped = format!("import pytest\n@pytest.mark.skip\n{test}");
    let after = [
        ("add.py", AFTER),
        ("vault/test_merger.py", &skipped),
        ("vault/big merger.txt", "takeover"),
    ];
    let model = Scripted::finding(json!([{ "path": "vault/test_merger.py", "line": 1 }]));
    let (outcome, rules) =
        bench.review_with_report(&[("vault/test_merger.py", test)], &after, &model);

    assert!(rules.findings[0].message.contains("takeover"));
    for word in ["vault", "merger", "takeover"] {
        assert!(!model.sent().contains(word), "{}", model.sent());
    }
    assert_check(&outcome, CheckStatus::Passed, "Dropped 1 finding");
    assert_check(
        &outcome,
        CheckStatus::Passed,
        "by the settings: vault/big merger.txt, vault/test_merger.py.",
    );
}

#[test]
fn no_tool_tells_a_hidden_path_from_a_missing_one() {
    let before = [
        ("vault/test_a.py", "def test_a():\n    assert takeover()\n"),
        ("docs/a.plan", "takeover"),
    ];
    let after = [before[0], before[1], ("add.py", AFTER)];
    let look_up = |tool: &str, path: &str| {
        hiding().look_up(&before, &after, tool, json!({ "path": path, "text": "takeover" }))
    };
    for tool in ["read_file", "search", "list_files", "list_tests"] {
        let missing = look_up(tool, "nowhere");
        for path in [
            "vault",
            "vault/test_a.py",
            "./vault/test_a.py",
            "vault//test_a.py",
            "docs",
            "docs/a.plan/",
        ] {
            assert_eq!(look_up(tool, path), missing, "{tool} {path}");
        }
    }
    assert_eq!(look_up("list_files", ""), "add.py");
    assert_eq!([look_up("search", ""), look_up("list_tests", "")], ["Nothing was found."; 2]);
}

#[test]
fn a_move_neither_reveals_a_hidden_file_nor_hides_a_deletion() {
    let model = Scripted::calling("read_file", json!({ "path": "open.txt" }));
    let after = [("open.txt", "takeover\n"), ("add.py", AFTER)];
    let outcome = hiding().review(&[("vault/a.txt", "takeover\n")], &after, &model);
    assert_check(&outcome, CheckStatus::Failed, "open.txt (moved from a hidden path)");
    assert!(!model.sent().contains("takeover"));

    let model = Scripted::new(|_| quiet());
    hiding().review(&[("add.py", BEFORE)], &[("vault/add.py", BEFORE)], &model);
    assert!(model.sent().contains("File add.py (deleted") && !model.sent().contains("vault"));
}

#[test]
fn a_change_of_which_the_model_sees_nothing_has_not_passed() {
    let mut bench = hiding();
    bench.review.leave_alone = paths(&["vendor"]);
    let model = Scripted::new(|_| quiet());
    let outcome = bench.review(&[], &[("vault/a", "1"), ("vendor/b", "2")], &model);
    assert_check(&outcome, CheckStatus::Failed, "Left alone by the settings: vendor/b.");
    assert_eq!(model.count(), 0);
}

#[test]
fn a_password_in_a_url_is_masked_however_weak_it_is() {
    let masker = crate::masker::Masker::knowing_secrets_in([""]);
    for (user, password) in [("app", "P@ssw0rd"), ("", "hunter2"), ("root", "root")] {
        let url = |password| format!("DB=postgres://{user}:{password}@db/app");
        assert_eq!(masker.mask(&url(password)), url("«secret»"));
    }
    for code in ["postgres://app:${PASSWORD}@db", "a://b:run()@c", "http://db:80/ada@acme.io"] {
        assert_eq!(masker.mask(code), code);
    }
}
