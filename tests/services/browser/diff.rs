//! Reading a diff: its layouts, colours, context, folds, images, keys and addresses.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use reqwest::{Method, StatusCode};
use serde_json::json;

use super::driver::Browser;
use crate::support::{Agent, LIBRARY, World, github_token, library_with_ignored_test, wait_until};

/// An agent whose task starts from a `main` that has these files too.
fn agent_after(world: &World, files: &[(&str, &[u8])]) -> Agent {
    for (path, content) in files {
        world.maintainer.write(path, content);
    }
    world.maintainer.commit("Prepare");
    world.maintainer.push();
    world.holdbay("repo sync app").ok();
    world.agent("work")
}

fn read(world: &World, agent: &Agent) -> Browser {
    agent.commit("Work");
    agent.push();
    let browser = Browser::signed_in(world);
    browser.open("/changes/1");
    browser.sees("#files", "Files");
    browser
}

fn numbered(count: usize) -> String {
    (1..=count).map(|number| format!("line {number}.\n")).collect::<Vec<_>>().concat()
}

#[track_caller]
fn has(browser: &Browser, selector: &str, count: usize) {
    wait_until(&format!("there are {count} of {selector}"), || browser.count(selector) == count);
}

fn texts(browser: &Browser, selector: &str) -> serde_json::Value {
    browser.evaluate(&format!(
        "[...document.querySelectorAll('{selector}')].map((it) => it.textContent)"
    ))
}

#[test]
fn lines_have_colour_and_marked_words_in_a_layout_that_is_remembered() {
    let world = World::new();
    let agent = world.agent("work");
    agent.write("src/lib.rs", library_with_ignored_test().replace("number * 2", "number * 3"));
    let browser = read(&world, &agent);
    assert_eq!(texts(&browser, ".code mark"), json!(["2", "3"]));
    let ink =
        |it| browser.evaluate(&format!("getComputedStyle(document.querySelector('{it}')).color"));
    assert_ne!(ink(".code .as-keyword"), ink(".code"));
    let unified = texts(&browser, ".diff td");

    browser.press("Side by side");
    browser.open("/changes/1");
    has(&browser, ".diff col", 4);
    assert_eq!(
        texts(&browser, "tr.changed:has(mark) td"),
        json!(["2", "    number * 2", "2", "    number * 3"])
    );
    browser.sees("tr:has([data-side=new][data-line='10']) + .remark [colspan='4']", "doubles");

    browser.press("Unified");
    has(&browser, ".diff col", 3);
    assert_eq!(texts(&browser, ".diff td"), unified);
}

#[test]
fn context_expands_in_both_directions_and_stays_masked() {
    let (world, secret) = (World::new(), github_token());
    let before = numbered(150).replace("line 30.", &secret);
    let agent = agent_after(&world, &[("notes.txt", before.as_bytes())]);
    agent.write("notes.txt", before.replace("line 60.", "sixty"));
    let browser = read(&world, &agent);
    has(&browser, ".code", 8);

    browser.click("[data-expand=up]");
    browser.sees(".code", "line 37.");
    browser.click("[data-expand=down]");
    browser.sees(".code", "line 83.");
    has(&browser, ".code", 48);
    browser.press("Show 36 lines");
    browser.sees(".code .secret", "ghp_…");
    assert!(!browser.source().contains(&secret));
    browser.press("Show 67 lines");
    has(&browser, ".gap", 0);
    let numbers: Vec<String> = (1..=150).map(|number| number.to_string()).collect();
    assert_eq!(texts(&browser, "[data-side=new]"), json!(numbers));
}

#[test]
fn risky_files_come_first_and_a_lockfile_is_folded_last() {
    let world = World::new();
    let agent = world.agent("work");
    agent.write("a/yarn.lock", "locked\n").write("b.txt", "// @generated\n");
    agent.write("src/lib.rs", library_with_ignored_test()).write("tests/data.txt", "data\n");
    let browser = read(&world, &agent);
    let order = json!(["src/lib.rs", "tests/data.txt", "b.txt", "a/yarn.lock"]);
    assert_eq!(texts(&browser, ".file > summary code"), order);
    assert_eq!(
        texts(&browser, "#tree a .name"),
        json!(["lib.rs", "data.txt", "b.txt", "yarn.lock"])
    );
    browser.sees("#tree a:has(.badge.bad)", "lib.rs");
    browser.sees(".file:not([open])", "Folded: a lockfile");
    has(&browser, ".file:not([open])", 1);

    browser.press("File tree");
    has(&browser, "#tree[hidden]", 1);
    has(&browser, "#files form.note:not([hidden])", 0);
    browser.type_text("/");
    browser.type_text("YARN");
    browser.sees("#filtered", "1 of 4 files");
    has(&browser, ".file:not([hidden])", 1);
    browser.click("#tree li:not([hidden]) > a");
    browser.sees(".code", "locked");
}

#[test]
fn an_image_is_shown_before_and_after_and_a_document_never_is() {
    let gif =
        BASE64_STANDARD.decode("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7").unwrap();
    let mut wider = gif.clone();
    wider[6] = 2;
    let world = World::new();
    let agent = agent_after(&world, &[("a.html", &gif)]);
    agent.write("a.html", &wider).write("b.svg", "<svg><script>alert(1)</script></svg>");
    let browser = read(&world, &agent);
    let widths = "[...document.querySelectorAll('.images img')].map((it) => it.naturalWidth)";
    wait_until("both images have loaded", || browser.evaluate(widths) == json!([1, 2]));
    browser.sees(".code", "<script>");

    let request =
        |index| world.request(Method::GET, &format!("/changes/1/files/{index}/images/new"));
    let get = |index| request(index).bearer_auth(world.owner_token()).send().unwrap();
    assert_eq!(get(0).headers()["content-type"], "image/gif");
    assert_eq!(get(0).headers()["content-security-policy"], "default-src 'none'; sandbox");
    assert_eq!(get(1).status(), StatusCode::NOT_FOUND);
    assert_eq!(request(0).send().unwrap().status(), StatusCode::UNAUTHORIZED);
}

#[test]
fn keys_move_tick_and_comment_but_never_while_typing() {
    let world = World::new();
    let agent = world.agent("work");
    agent.write("a.txt", numbered(3)).write("src/lib.rs", LIBRARY.replace("* 2", "+ number"));
    let browser = read(&world, &agent);
    let selected = || texts(&browser, ".code.selected");

    browser.click("#file-filter");
    browser.type_text("j?");
    assert_eq!((selected(), browser.count("#keys")), (json!([]), 0));
    browser.type_text("\u{e003}\u{e003}");

    browser.click("#file-0 [data-line='1'] button");
    for (key, line) in [("j", "line 2."), ("k", "line 1."), ("J", "    number * 2")] {
        browser.type_text(key);
        wait_until(&format!("{key} has selected {line}"), || selected() == json!([line]));
    }
    browser.type_text("p");
    browser.type_text("v");
    browser.sees("#viewed", "1 of 2");
    has(&browser, "#file-0:not([open])", 1);
    browser.type_text("n");
    has(&browser, "#file-1 > summary:focus", 1);

    browser.type_text("?");
    browser.sees("#keys", "Next file");
    browser.click("#keys button");

    browser.evaluate("addEventListener('comment', (event) => window.asked = event.detail)");
    browser.click("#file-1 [data-side=new][data-line='2'] button");
    browser.type_text("\u{e008}\u{e015}");
    browser.type_text("c");
    let asked = json!({ "side": "new", "start": 2, "end": 3 });
    wait_until("a comment is asked for", || browser.evaluate("window.asked") == asked);
}

#[test]
fn a_large_change_loads_files_as_they_come_near_or_an_address_names_them() {
    let world = World::new();
    let agent = agent_after(&world, &[("z z.txt", numbered(100).as_bytes())]);
    for number in 0..600 {
        agent.write(format!("{number:03}.txt"), format!("file {number}\n"));
    }
    agent.write("z z.txt", numbered(101));
    let browser = read(&world, &agent);
    has(&browser, "[data-unloaded]", 401);

    browser.click("#tree a[href='#file-400']");
    browser.sees("#file-400 .code", "file 400");
    browser.sees("#file-403 .code", "file 403");
    browser.sees("#tree a[href='#file-400']", "+1");
    let top = "Math.abs(document.getElementById('file-400').getBoundingClientRect().top)";
    assert!(browser.evaluate(top).as_f64().unwrap() < 5.0, "files above it have pushed it away");
    has(&browser, "#file-300[data-unloaded]", 1);

    browser.open("/");
    browser.open("/changes/1#file=z+z.txt&old=40-41");
    has(&browser, ".code.selected", 2);
    assert_eq!(texts(&browser, ".code.selected"), json!(["line 40.", "line 41."]));
}
