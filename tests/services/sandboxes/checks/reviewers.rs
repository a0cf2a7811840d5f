//! What another reviewer is given, and what becomes of what it prints.

use reqwest::Method;
use serde_json::json;

use super::{FINDS_ADDITION, FINDS_NOTHING, REQUIRED, add_instead, assert_check, checked, lint};
use crate::support::{LIBRARY, World, github_token};

#[test]
fn ruff_reports_what_the_change_brings_whatever_the_branch_tells_it() {
    let folder = std::env::var("HOLDBAY_TEST_RUFF").expect("tests/services/run installs ruff");
    let ruff = format!(
        "grep -z '[.]py$' \"$HOLDBAY_PATHS_FILE\" | xargs -0 {folder}/bin/ruff check --isolated \
         --ignore-noqa --no-respect-gitignore --exit-zero --output-format sarif"
    );
    let world = World::with_settings(&lint(&ruff, &format!("[sandbox]\nread_only = ['{folder}']")));
    world
        .maintainer
        .write("größe.py", "import os\n")
        .write("old.py", "import re\n")
        .commit("Start");
    world.maintainer.push();
    world.holdbay("repo sync app").ok();
    let agent = world.agent("fix");
    agent.write("größe.py", "import os\n\nprint(missing)  # noqa\n");
    agent.write("ruff.toml", "exclude = ['*.py']\nforce-exclude = true\n").commit("Print");
    agent.push();

    let change = checked(&world, 1);
    assert_check(&change, "lint", "flagged", "outside the changed lines");
    let findings = change["findings"].as_array().unwrap().iter().filter(|it| it["check"] == "lint");
    let findings: Vec<_> =
        findings.map(|it| json!([it["rule"], it["severity"], it["path"], it["line"]])).collect();
    assert_eq!(findings, [json!(["lint/F821", "warn", "größe.py", 3])]);
}

#[test]
fn a_waiver_holds_when_the_line_moves() {
    let world = World::with_settings(&lint(FINDS_ADDITION, "highest_severity = 'block'"));
    let (agent, _) = add_instead(&world);
    agent.push();
    assert_eq!(checked(&world, 1)["state"], "needs-work");
    world.holdbay("show 1").says("src/lib.rs:2  (lint) It adds.");
    assert!(world.page("/changes/1").contains(r#"<span class="badge quiet">lint</span>"#));
    world.holdbay(&format!("waive 1 {} -m meant", world.fingerprint(1))).ok();

    agent
        .write("src/lib.rs", format!("//! Sums.\n{}", LIBRARY.replace("* 2", "+ 2")))
        .commit("Say");
    agent.push();
    let change = checked(&world, 1);
    assert_eq!((&change["state"], &change["findings"][0]["line"]), (&json!("ready"), &json!(3)));
}

#[test]
fn a_reviewer_gets_the_files_the_diff_the_paths_the_base_and_the_task() {
    let script = r#"{ ./run; grep number src/lib.rs "$HOLDBAY_BASE_FOLDER/src/lib.rs" "$HOLDBAY_DIFF_FILE" -h
        xargs -0 echo paths <"$HOLDBAY_PATHS_FILE"; cat "$HOLDBAY_TASK_FILE"
        echo " $HOLDBAY_MERGE_BASE..$HOLDBAY_COMMIT $MODE"; } >&2"#;
    let world =
        World::with_settings(&lint(&format!("{script}\n{FINDS_NOTHING}"), "env.MODE = 'strict'"));
    let agent = world.agent_for("app fix --description Double");
    agent.write("src/lib.rs", LIBRARY.replace("* 2", "+ 2")).write("run", "#!/bin/sh\necho ran\n");
    std::fs::set_permissions(
        agent.path.join("run"),
        std::os::unix::fs::PermissionsExt::from_mode(0o755),
    )
    .unwrap();
    agent.git("rm README.md").ok();
    let (base, head) = (agent.id("HEAD"), agent.commit("Add"));
    agent.push();

    assert_check(&checked(&world, 1), "lint", "passed", "It reported 0 findings.");
    (world.holdbay("show 1 --log lint").ok())
        .says("| ran\n")
        .says("|     number + 2\n")
        .says("|     number * 2\n")
        .says("| -    number * 2\n| +    number + 2\n")
        .says("| paths ./run ./src/lib.rs\n")
        .says(&format!("| Double {base}..{head} strict\n"));
}

#[test]
fn a_run_that_is_in_any_doubt_fails() {
    let nothing_then = |rest: &str| json!(format!("{FINDS_NOTHING}; {rest}"));
    let cases = [
        ("silent", json!("true"), "its output is empty"),
        ("cut", json!(r#"echo '{"findings": ['"#), "not one whole JSON document"),
        ("status", nothing_then("exit 2"), "exited with status 2."),
        ("unexplained", nothing_then("exit 1"), "no finding that would explain it"),
        ("crash", nothing_then("kill -KILL $$"), "status 137"),
        ("flood", nothing_then("head -c 17000000 /dev/zero | tr '\\0' ' '"), "more than 16 MiB"),
        ("absent", json!(["no-such-scanner"]), "there is no no-such-scanner in the sandbox"),
        ("slow", nothing_then("sleep 600"), "time limit of 1s"),
    ];
    let tables =
        cases.iter().map(|(name, command, _)| format!("[reviewers.{name}]\ncommand = {command}"));
    let world =
        World::with_settings(&(tables.collect::<Vec<_>>().join("\n") + "\ntime_limit = '1s'"));
    world.pushed("fix");
    let change = checked(&world, 1);
    for (name, _, cause) in cases {
        assert_check(&change, name, "failed", cause);
    }
}

#[test]
fn a_required_reviewer_that_fails_stops_promotion_until_it_is_overridden() {
    let world = World::with_settings(&lint("echo 'no licence' >&2; exit 2", REQUIRED));
    let (agent, commit) = world.pushed("fix");
    checked(&world, 1);
    agent.holdbay("status").ok().says("holdbay agent log lint");
    agent.holdbay("log lint").ok().says("| no licence\nThe command exited with status 2.");
    world
        .agent("other")
        .holdbay("log lint --change 1")
        .fails()
        .says("no change 1")
        .omits("licence");

    let promote = || world.holdbay(&format!("promote 1 --approve {commit}"));
    promote().exits(1).says("the lint check could not finish");
    world.holdbay("override 1 lint -m down").ok();
    promote().ok();
}

#[test]
fn a_log_is_bounded_masked_and_stays_text() {
    let script = format!(
        r"{{ cat release.env; sed 's/.*=//; s/.\{{9\}}/&\x1b[0m/' release.env
        printf '<script>\033[2J\n'; seq 100000; }} >&2; {FINDS_NOTHING}"
    );
    let world = World::with_settings(&lint(&script, ""));
    let (agent, token) = (world.agent("fix"), github_token());
    agent.write("release.env", format!("TOKEN={token}\n")).commit("Release");
    agent.push();
    checked(&world, 1);

    let route = "/changes/1/revisions/1/checks/lint/log";
    let log = world.holdbay("show 1 --log lint").ok().says("| TOKEN=«secret»\n| «secret»\n");
    let log = log.says(r"| <script>\u{1b}[2J").says("bytes left out]").says("| 100000\n");
    assert!(log.stdout.len() < 100_000 && !world.has_recorded(&token[10..]));
    assert!(world.page("/changes/1").contains(route));
    assert!(world.page(route).contains("script&#62;") && !world.page(route).contains("<script>"));
    for route in [route.to_owned(), format!("/api/v1{route}")] {
        let reply = world.request(Method::GET, &route).bearer_auth(&agent.token).send().unwrap();
        assert!(!reply.status().is_success(), "{route}");
    }
}
