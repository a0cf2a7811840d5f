//! Who gets the pages around the inbox, and what each role is offered there.

use reqwest::Method;
use serde_json::json;

use super::{ask, onward, values_after};
use crate::support::World;

#[test]
fn no_page_or_export_is_open_to_a_stranger_or_an_agent() {
    let world = World::new();
    let (agent, _) = world.pushed("fix");
    let routes = [
        "/pulse",
        "/repos",
        "/repos/app",
        "/tasks",
        "/tasks/1",
        "/tasks/new",
        "/audit",
        "/audit/export/csv",
        "/api/v1/events/export/jsonl",
        "/changes/1/revisions/1/outlook",
    ];
    for route in routes {
        let request = || world.request(Method::GET, route);
        assert_eq!(request().send().unwrap().status(), 401, "{route}");
        assert_eq!(request().bearer_auth(&agent.token).send().unwrap().status(), 403, "{route}");
        assert!(!world.page(route).contains(&agent.token), "{route}");
    }
}

#[test]
fn a_role_is_offered_only_what_it_may_do() {
    let world = World::new();
    world.agent("fix");
    let offers = |role: &str| {
        let person = world.teammate(&format!("a-{role}"), role);
        let pages = ["/repos", "/repos/app", "/tasks", "/tasks/new"].map(|it| person.page(it));
        let pages = pages.concat();
        let all = ["create", "renew", "revoke", "sync", "add", "save", "connect", "remove"];
        let offered = all.into_iter().filter(|it| pages.contains(&format!(r#"value="{it}""#)));
        (offered.collect::<Vec<_>>().join(" "), pages.contains(r#"href="/people""#))
    };
    assert_eq!(offers("viewer"), (String::new(), false));
    assert_eq!(offers("reviewer"), ("create renew revoke sync".into(), false));
    assert_eq!(offers("admin"), ("create renew revoke sync add save connect remove".into(), true));
}

#[test]
fn tasks_come_in_pages_newest_first() {
    let world = World::new();
    for number in 1..=52 {
        let task = json!({ "repo": "app", "name": format!("task-{number}") });
        let request = world.request(Method::POST, "/api/v1/tasks").json(&task);
        request.bearer_auth(world.owner_token()).send().unwrap().error_for_status().unwrap();
    }
    world.holdbay("task revoke 52").ok();
    let listed = |route: &str| values_after(&world.page(route), r#"data-task=""#);

    assert_eq!(listed("/tasks")[..2], ["52", "51"]);
    assert_eq!(listed(&onward(&world.page("/tasks")).unwrap()), ["2", "1"]);
    assert_eq!(listed(&onward(&world.page("/tasks?active=true")).unwrap()), ["1"]);
}

#[test]
fn an_error_keeps_the_readers_menu_and_sets_its_commands_as_code() {
    let world = World::new();
    for route in ["/nowhere", "/changes/9", "/repos/other"] {
        let reply = ask(&world, route);
        assert_eq!(reply.status(), 404, "{route}");
        let page = reply.text().unwrap();
        assert!(page.contains("Sign out") && page.contains(r#"href="/people""#), "{page}");
    }
    let page = ask(&world, "/repos/other").text().unwrap();
    assert!(page.contains("<code>holdbay repo list</code>"), "{page}");
    let page = ask(&world, "/?turn=%60%3Cb%3E%60").text().unwrap();
    assert!(!page.contains("<b>") && !page.contains("deserialize"), "{page}");
    let page = world.request(Method::GET, "/nowhere").send().unwrap().text().unwrap();
    assert!(page.contains("holdbay open") && !page.contains("Sign out"), "{page}");
}

#[test]
fn a_repos_page_leads_to_a_new_task_in_that_repo() {
    let world = World::new();
    world.holdbay("repo add twin forge.git").ok();
    assert!(world.page("/repos/twin").contains(r#"href="/tasks/new?repo=twin""#));
    assert!(world.page("/tasks/new?repo=twin").contains("<option selected>twin<"));
}
