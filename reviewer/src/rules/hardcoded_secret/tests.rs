//! What the rule makes of the detectors' findings, by path and over several commits.

use holdbay_config::Category;

use crate::testing::{ALPHANUMERIC, Scratch, check_files, github_token, random, summary};

#[track_caller]
fn check(path: &str, text: &str, expected: &[&str]) {
    check_files(&[Category::Secret], &[], &[(path, text)], expected);
}

/// The findings after a commit for each version of one file.
fn findings_over(versions: &[&str]) -> Vec<String> {
    let scratch = Scratch::new();
    let base = scratch.commit(&[], &[]);
    let head = versions.iter().fold(base, |parent, text| scratch.commit(&[parent], &[("a", text)]));
    summary(&scratch.review(base, head))
}

#[test]
fn only_a_thought_up_password_is_excused_by_its_path() {
    let warning = ["warn possible password: remove it from history"];
    let chosen = format!("password = 'Sunflower{}!'", 2031);
    check("app/db.py", &chosen, &warning);
    check("tests/db.py", &chosen, &[]);
    check("README.md", &chosen, &[]);
    check("tests/db.py", &format!("password = '{}'", random(ALPHANUMERIC, 20)), &warning);
}

#[test]
fn a_package_with_a_telling_name_may_have_a_hash() {
    let line = format!("AppAuth: {}", random("0123456789abcdef", 40));
    check("Podfile.lock", &line, &[]);
    check("app.yml", &line, &["warn possible key or token: remove it from history"]);
}

#[test]
fn a_value_is_reported_once_and_as_surely_as_it_is_known() {
    let password = random(ALPHANUMERIC, 20);
    let text = format!("password = '{password}'\nurl = 'amqp://app:{password}@mq.acme.io'");
    check("a.py", &text, &["block password in a URL: remove it from history"]);
}

#[test]
fn a_secret_in_a_middle_version_of_a_long_file_is_found() {
    let filler: Vec<_> = (0..400).map(|number| format!("line {number}\n")).collect();
    let (filler, token) = (filler.concat(), github_token());
    let leaking = filler.replace("line 200\n", &format!("{token}\n"));
    assert!(
        findings_over(&[&filler, &leaking, &filler])[0].starts_with("block a:201 GitHub token")
    );

    let empty = filler.replace("line 200\n", "-----BEGIN PRIVATE KEY-----\nline 200\n");
    let filled = empty.replace("line 200", &random(ALPHANUMERIC, 64));
    let expected = ["block a:202 private key: remove it from history"];
    assert_eq!(findings_over(&[&empty, &filled, &filler]), expected);
}
