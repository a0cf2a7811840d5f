//! The reviewer alone, with no server.

use crate::support::{World, github_token, library_with_ignored_test};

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
