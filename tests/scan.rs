//! The reviewer alone, with no server.

use crate::support::{Clone, LIBRARY, World, github_token, library_with_ignored_test};

#[test]
fn it_reports_from_the_merge_base_in_a_bare_repository() {
    let mut world = World::new();
    world.server.stop();
    let clone = &world.maintainer;
    clone.git("switch --create cheat").ok();
    let leak = clone.write("a.env", github_token()).commit("Leak");
    clone.write("src/lib.rs", library_with_ignored_test()).commit("Ignore");
    clone.push();
    clone.git("switch main").ok();
    clone.write("tests/new.rs", "#[test]\nfn newer() { assert_eq!(f(), 1); }\n").commit("Move on");
    clone.push();

    let scan = |options: &str| world.holdbay(&format!("scan --repo forge.git {options}"));
    let report = scan("--format json main..cheat").exits(1).json();
    assert_eq!(report["version"], 1);
    let findings = report["findings"].as_array().unwrap();
    assert_eq!(
        findings.iter().map(|it| &it["category"]).collect::<Vec<_>>(),
        ["secret", "test-disabled"]
    );
    assert_eq!(findings[0]["commit"], leak);
    for field in
        ["rule", "severity", "confidence", "path", "line", "message", "advice", "fingerprint"]
    {
        assert!(!findings[1][field].is_null(), "{field}");
    }

    scan("--only secret main..cheat").exits(1).says("a.env:1").omits("doubles");
    scan("--only stub,hollow-test main..cheat").ok();
    scan("cheat..main").ok();
    std::fs::write(
        world.path("lenient.toml"),
        "review.severity = { secret = \"warn\", test-disabled = \"note\" }",
    )
    .unwrap();
    scan("--config lenient.toml main..cheat").ok().says("a.env:1");
}

#[test]
fn what_it_cannot_scan_is_not_a_pass() {
    let world = World::new();
    world
        .holdbay("scan --repo forge.git main..nowhere")
        .exits(2)
        .says("\"nowhere\" names no commit");
    world.holdbay("scan --repo data main..HEAD").exits(2).says("cannot open a git repository");
    world.holdbay("scan --repo forge.git --only secrets main~..main").exits(2).says("secret");
}

#[test]
fn as_a_pre_commit_hook_it_reviews_exactly_what_would_be_committed() {
    let world = World::new();
    let clone = Clone::at(world.path("fresh"));
    clone.git("init").ok();
    clone.hook("pre-commit", &format!("exec '{}' scan --staged", env!("CARGO_BIN_EXE_holdbay")));
    let token = github_token();

    clone
        .write("src/lib.rs", LIBRARY)
        .write("a.env", format!("TOKEN={token}\n"))
        .git("add --all")
        .ok();
    clone.git("commit --message first").fails().says(">     1 | TOKEN=ghp_…").omits(&token);
    let report = world.holdbay("scan --repo fresh --staged --json").exits(1).json();
    assert!(report["findings"][0]["commit"].is_null());
    clone.git("rm --cached a.env").ok();
    clone.git("commit --message first").ok();

    clone.write("src/lib.rs", library_with_ignored_test());
    world.holdbay("scan --repo fresh --staged").ok();
    clone.git("commit --all --message second").fails().says("test doubles is now ignored");
}

#[test]
fn the_operators_own_rules_apply_and_a_broken_one_stops_the_start() {
    let world = World::new();
    let home = Clone::at(world.path("settings"));
    home.write(
        "holdbay.toml",
        "[review]\ngitleaks_files = [\"own.toml\"]\npattern_files = [\"own.yml\"]\n",
    );
    home.write(
        "own.toml",
        "\u{feff}[[rules]]\r\nid = \"badge\"\r\nregex = '''BADGE-[0-9]{12}'''\r\n",
    );
    home.write(
        "own.yml",
        "id: no-launch\nlanguage: python\nmessage: launches\nrule:\n  pattern: launch($A)\n",
    );
    world.maintainer.write("run.py", "launch(rocket)\nnote = 'BADGE-481516234299'\n").commit("Run");

    let scan = "scan --repo maintainer --config settings/holdbay.toml HEAD~";
    world.holdbay(scan).says("no-launch").says("badge").omits("481516234299");
    let log = world.holdbay(&format!("{scan} --format sarif")).json();
    assert_eq!(log["runs"][0]["results"].as_array().unwrap().len(), 2);

    home.write("own.toml", "[[rules]]\nid = \"badge\"\nregex = \"(\"\n");
    world.holdbay(scan).exits(2).says("own.toml").says("badge");
    world
        .holdbay("serve --data other --listen 0 --config settings/holdbay.toml")
        .exits(2)
        .says("own.toml");
}
