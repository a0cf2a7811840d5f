//! The inbox while it is in use: news, search and keys.

use super::driver::Browser;
use crate::support::{Run, World, wait_until};

const ENTER: &str = "\u{e007}";
const LEFT: &str = "\u{e012}";

#[test]
fn a_push_arrives_while_i_type_and_takes_neither_my_words_nor_my_cursor() {
    let world = World::new();
    world.pushed("parser-one");
    world.pushed("lexer");
    let browser = Browser::signed_in(&world);
    assert_eq!(browser.evaluate("document.title"), "(2) Inbox · Holdbay");
    browser.type_text("/");
    browser.type_text(&format!("parer{LEFT}{LEFT}"));
    browser.sees(".empty", "No changes here");

    world.pushed("parser-two");
    wait_until("the title counts it", || {
        browser.evaluate("document.title") == "(3) Inbox · Holdbay"
    });
    browser.type_text("s");
    browser.sees(".entry", "parser-two");
    assert_eq!(browser.count(".entry"), 2);
    assert_eq!(browser.evaluate("location.search"), "?q=parser");

    world.pushed("parser-three");
    browser.sees(".entry", "parser-three");
    let field = "[document.activeElement.value, document.activeElement.selectionStart]";
    assert_eq!(browser.evaluate(field), serde_json::json!(["parser", 4]));
    browser.open("/?q=parser");
    browser.sees("[name=q]", "parser");
    browser.click("option[value=block]");
    browser.sees(".empty", "Clear the filters");
    assert_eq!(browser.evaluate("location.search"), "?q=parser&findings=block");
}

#[test]
fn the_keys_walk_a_list_whose_news_keeps_my_row_and_my_place() {
    let world = World::new();
    let agent = world.agent("many");
    for number in 1..=24 {
        agent.git(&format!("switch --create part-{number} origin/main")).ok();
        agent.commit_file(&format!("{number}.txt"));
        agent.push();
    }
    world.surveyed();
    let browser = Browser::signed_in(&world);
    browser.type_text("?");
    browser.sees("#keys", "Next change");
    browser.press("Close");
    for key in "j".repeat(15).chars().chain(['k']) {
        browser.type_text(&key.to_string());
    }
    browser.evaluate("scrollTo(0, 500)");
    let place = "[document.activeElement.id, document.activeElement.getBoundingClientRect().top]";
    let before = browser.evaluate(place);
    assert_eq!(before[0], "change-14");

    world.holdbay("close 1").ok();
    wait_until("its row is gone", || browser.count("#change-1") == 0);
    let after = browser.evaluate(place);
    assert_eq!(after[0], before[0]);
    // A page scrolls by whole pixels, and a row's height has a fraction that depends on the font.
    let moved = after[1].as_f64().unwrap() - before[1].as_f64().unwrap();
    assert!(moved.abs() <= 0.5, "the row moved by {moved} px");
    world.holdbay("close 14").ok();
    wait_until("my row is gone", || browser.count("#change-14") == 0);
    browser.type_text(ENTER);
    browser.sees("h1", "Add 15.txt");
}

#[test]
fn an_answer_to_a_stuck_agent_outlasts_news() {
    let world = World::new();
    let say_stuck = |task: &str| {
        let (agent, words) = (world.agent(task), ["agent", "stuck", "-m", task]);
        Run::of(world.command().current_dir(&agent.path).args(words)).ok();
    };
    say_stuck("first");
    let browser = Browser::signed_in(&world);
    browser.press("Answer");
    browser.type_text("Use the ");
    say_stuck("second");
    world.pushed("fix");
    browser.sees(".entry", "fix");
    browser.type_text("old parser");

    browser.click("h1");
    browser.sees("#stuck", "second");
    browser.sees("#stuck textarea", "Use the old parser");
}

#[test]
fn a_list_that_may_be_out_of_date_says_so() {
    let mut world = World::new();
    let browser = Browser::signed_in(&world);
    world.server.kill();
    browser.sees("#trouble", "may be out of date");
    world.restart();
    world.pushed("fix");
    browser.sees(".entry", "fix");
    assert_eq!(browser.evaluate("document.getElementById('trouble').textContent"), "");
}

#[test]
fn a_changes_page_learns_of_a_conflict_by_itself() {
    let world = World::new();
    world.add_list();
    let agent = world.pushed_line("first", 10);
    let browser = Browser::signed_in(&world);
    browser.open("/changes/1");
    browser.sees("#outlook", "Up to date with main");
    world.pushed_line("second", 10);
    browser.sees("#outlook a", "#2 Write second on line 10");

    agent.commit_file("more.txt");
    agent.push();
    browser.sees("#outlook", "Revision 2 has replaced the one shown");
}

#[test]
fn coming_back_from_a_change_goes_on_from_its_place() {
    let world = World::new();
    for task in ["first", "second", "third"] {
        world.pushed(task);
    }
    let browser = Browser::signed_in(&world);
    browser.click("#change-2");
    browser.sees("h1", "second");
    world.holdbay("close 2").ok();
    browser.evaluate("history.back()");
    browser.sees(".title:focus", "third");
}

#[test]
fn the_keys_reach_a_stuck_agent_whose_token_one_press_renews() {
    let world = World::new();
    let (agent, stuck) = (world.agent("idle"), ["agent", "stuck", "-m", "No spec"]);
    Run::of(world.command().current_dir(&agent.path).args(stuck)).ok();
    world.holdbay("task renew 1 --ttl 1ms").ok();
    let browser = Browser::signed_in(&world);
    browser.type_text("j");
    browser.sees("button:focus", "Answer");
    browser.press("Renew the token");
    wait_until("the warning is gone", || browser.count(".locked-out") == 0);
    agent.git("fetch").ok();
}
