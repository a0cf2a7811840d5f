//! Markup in every field that an agent controls stays text, on every page that shows it.

use super::driver::Browser;
use super::evidence::{SCRIPTED_TESTS, with_evidence};
use crate::support::{Run, World, github_token};

/// Without spaces or slashes, so that it is also a good name for a branch and a file.
fn markup(field: &str) -> String {
    format!("\"'><planted>{field}")
}

#[test]
fn an_agents_markup_stays_text() {
    let world = World::new();
    let agent = world.agent("markup");
    let (path, link) = (markup("path") + ".js", markup("link"));
    let code = format!("// {}\u{202e} {}\n", markup("code"), github_token());
    let test = format!("it.skip(`{}`, () => {{ expect(1).toBe(2); }});\n", markup("test"));
    std::os::unix::fs::symlink(markup("target"), agent.path.join(&link)).unwrap();
    agent.git(&format!("mv README.md {}", markup("renamed"))).ok();
    agent.write(&path, code).write(format!("{}/a.test.js", markup("folder")), test);
    agent.commit(&format!("{}\n\n{}", markup("subject"), markup("body")));
    // Git takes angle brackets out of a name.
    let author = "&lt;planted&gt;\"'x <a@example.invalid>";
    let message = format!("--message={}", markup("later"));
    Run::of(agent.command().args(["commit", "--allow-empty", "--author", author, &message])).ok();
    let refusal = agent.git(&format!("push origin HEAD:refs/heads/{}", markup("branch"))).fails();
    refusal.says("unsafe branch name");
    agent.git(&format!("push origin HEAD --push-option summary={}", markup("summary"))).ok();
    world.holdbay("comment 1 -m Why").ok();
    agent.tells("reply 1", &markup("reply")).ok();
    agent.tells("stuck", &markup("stuck")).ok();
    let early = world.agent("early");
    early.tells("stuck", &markup("early")).ok();
    early.git(&format!("push origin HEAD:refs/tags/{}", markup("refused"))).fails();

    let browser = Browser::signed_in(&world);
    let shows = |route: &str, places: &[(&str, &str)]| {
        browser.open(route);
        for (selector, field) in places {
            browser.sees(selector, &markup(field));
        }
        assert_eq!(browser.count("planted"), 0, "on {route}");
    };
    shows("/", &[("main", "subject"), ("main", "stuck"), ("#stuck-tasks", "early")]);
    shows("/tasks", &[]);
    shows("/audit", &[("main", "branch"), ("main", "stuck"), ("main", "refused")]);
    shows(&format!("/changes/1?commit={}", agent.id("HEAD~")), &[("#scope .notice", "subject")]);
    shows(
        "/changes/1",
        &[
            ("h1", "subject"),
            ("#verdict", "stuck"),
            ("#agent-summary", "summary"),
            ("#findings", "path"),
            ("#tests", "test"),
            ("#tests", "folder"),
            ("#commits", "later"),
            ("#commits", "body"),
            ("#conversation", "reply"),
            ("#timeline", "branch"),
            ("#files nav", "folder"),
            (".file summary", "path"),
            (".file summary", "renamed"),
            (".code", "code"),
            (".code", "target"),
        ],
    );
    browser.sees("#commits", "&lt;planted&gt;\"'");
    browser.sees(".code .unseen", "U+202E");
    assert_eq!(browser.evaluate("document.querySelector('.secret').dataset.path"), path);
    assert!(browser.evaluate("document.title").as_str().unwrap().contains(&markup("subject")));
}

#[test]
fn markup_in_a_test_report_stays_text() {
    let world = World::with_settings(SCRIPTED_TESTS);
    let [name, message] =
        ["name", "message"].map(|field| markup(field).replace('<', "&lt;").replace('"', "&quot;"));
    let cases = format!(r#"<testcase name="{name}"><failure message="{message}"/></testcase>"#);
    let browser = with_evidence(&world, &cases);
    for selector in ["#evidence", "#findings"] {
        browser.sees(selector, &markup("name"));
        browser.sees(selector, &markup("message"));
    }
    assert_eq!(browser.count("planted"), 0);
}
