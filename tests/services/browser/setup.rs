//! Repos, tasks and the audit log, from the browser.

use super::driver::Browser;
use crate::support::{Clone, HttpForge, World, random_text};

fn fill(browser: &Browser, selector: &str, text: &str) {
    browser.click(selector);
    browser.evaluate("document.activeElement.select()");
    browser.type_text(text);
}

#[test]
fn the_guide_leads_from_nothing_to_a_first_change() {
    let world = World::without_repo("");
    let token = random_text(24);
    let forge = HttpForge::start(&world.path(""), Some(&token));
    let browser = Browser::signed_in(&world);
    browser.press("Add a repo");
    browser.sees("h1", "Repos");
    fill(&browser, "[name=url]", &format!("{}/forge.git", forge.url));
    browser.sees("[name=name]", "forge");
    fill(&browser, "[name=token]", "mistyped");
    browser.press("Add repo");
    browser.sees("#add .error", "forge");
    fill(&browser, "[name=token]", &token);
    browser.press("Add repo");
    browser.sees("h1 + p", "In sync");
    assert!(!browser.source().contains(&token));
    fill(&browser, "#connection [name=token]", "mistyped");
    browser.press("Try and save");
    browser.sees("#connection .error", "forge");
    world.holdbay("repo sync forge").ok();

    browser.press("Inbox");
    browser.sees(".guide [aria-current]", "Make a task");
    browser.press("New task");
    browser.sees("h1", "New task");
    fill(&browser, "[name=name]", "first");
    browser.press("Make the task");
    browser.sees("#prompt", "holdbay agent");
    browser.click("[data-copy=clone]");
    browser.sees("[data-copy=clone]", "Copied");
    let command = browser.evaluate("document.getElementById('clone').textContent");
    browser.press("Go to the inbox");
    browser.sees(".guide [aria-current]", "Let the agent push");

    let agent = Clone::at(world.path("agent"));
    agent.git(&format!("{} .", command.as_str().unwrap().trim_start_matches("git "))).ok();
    agent.commit_file("first.txt");
    agent.push();
    browser.sees(".entry", "Add first.txt");
    assert_eq!(browser.count(".guide"), 0);
}

#[test]
fn a_new_task_is_given_an_issue_and_grants() {
    let world = crate::access::with_grant("https://model.example", "");
    let browser = Browser::signed_in(&world);
    browser.open("/tasks/new");
    fill(&browser, "[name=name]", "first");
    fill(&browser, "[name=issue]", "41");
    browser.click("[name=grants]");
    browser.press("Make the task");
    browser.sees("form .error", "plain git has no issues");

    browser.evaluate("document.querySelector('[name=issue]').value = ''");
    browser.press("Make the task");
    browser.sees("#clone", &format!("export MODEL_URL='{}/grants/model'", world.server.url));
    browser.sees("#clone", "export MODEL_KEY='hbt_");
}

#[test]
fn a_repo_is_changed_synced_and_removed_only_by_its_name() {
    let world = World::new();
    world.pushed("fix");
    let browser = Browser::signed_in(&world);
    browser.open("/repos/app");
    world.holdbay("repo set app --draft").ok();
    fill(&browser, "[name=default_branch]", "mian");
    browser.click("[name=squash]");
    browser.press("Save settings");
    browser.sees("#settings .error", "Did you mean main?");
    fill(&browser, "[name=default_branch]", "main");
    fill(&browser, "[name=branch_pattern]", "bots/{change}");
    browser.press("Save settings");
    browser.sees("#settings [role=status]", "Saved");
    let repo = &world.json("repo list")["repos"][0];
    assert_eq!(repo["branch_pattern"], "bots/{change}");
    assert!(repo["promotion"]["squash"] == true && repo["promotion"]["draft"] == true);

    world.maintainer.commit_file("later.txt");
    world.maintainer.push();
    browser.press("Sync");
    browser.sees("[name=draft]:checked", "on");
    assert_eq!(world.surveyed()[0]["behind"], 1);

    fill(&browser, "#remove [name=name]", "ap");
    browser.click("[name=force]");
    browser.press("Remove this repo");
    browser.sees("#remove .error", "Nothing was removed");
    assert_eq!(world.state(1), "ready");
    fill(&browser, "#remove [name=name]", "app");
    browser.press("Remove this repo");
    browser.sees("h1", "Repos");
    assert_eq!(world.json("repo list")["repos"], serde_json::json!([]));
}

#[test]
fn a_task_is_renewed_and_revoked_and_the_log_shows_it() {
    const MARKUP: &str = "<img/class=planted>";
    let world = World::new();
    let agent = world.agent_for(&format!("app fix --description {MARKUP}"));
    world.agent("other");
    let browser = Browser::signed_in(&world);
    browser.press("Tasks");
    browser.sees("tbody", MARKUP);
    browser.click("[data-task='1'] [data-opens=renew]");
    fill(&browser, "[name=ttl]", "soon");
    browser.press("Renew the token");
    browser.sees("#renew .error", "not a length of time");
    fill(&browser, "[name=ttl]", "7d");
    browser.press("Renew the token");
    browser.sees("[data-task='1']", "expires in 7 days");

    browser.click("[data-task='1'] [data-opens=revoke]");
    browser.sees("#revoke h2", "Revoke fix");
    browser.press("Revoke the token");
    browser.sees("[data-task='1']", "Revoked");
    browser.sees("[data-task='2']", "Active");
    agent.git("fetch").fails();

    browser.press("Audit log");
    browser.sees("tbody", "renewed the task");
    fill(&browser, "[name=q]", "revoked\u{e007}");
    browser.sees("a[href$='csv?q=revoked']", "Export CSV");
    browser.sees("tbody", "revoked the task's token");
    assert_eq!(browser.count("tbody tr"), 1);
}
