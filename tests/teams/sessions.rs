//! How a browser's session ends.

use reqwest::Method;
use reqwest::blocking::RequestBuilder;
use serde_json::json;

use crate::support::{Session, World};

fn with_link(request: RequestBuilder, link: &str) -> Result<Session, String> {
    let body = json!({ "token": link.split_once('#').unwrap().1 });
    Session::from_reply(request.json(&body).send().unwrap())
}

#[test]
fn signing_in_again_ends_the_session_that_the_browser_had() {
    let world = World::without_repo("");
    let ada = world.teammate("ada", "viewer");
    let in_her_browser = || ada.session.request(&world, Method::POST, "/login");

    // Neither a bad link nor someone with only her cookie signs her out.
    assert!(with_link(in_her_browser(), "#used").is_err());
    let by_cookie = world.request(Method::POST, "/login").header("cookie", &ada.session.cookie);
    with_link(by_cookie.header("x-holdbay-key", "another"), &world.server.sign_in_link).unwrap();
    assert_eq!(ada.session.standing(&world).unwrap(), "ada viewer");

    let second = with_link(in_her_browser(), &ada.sign_in_link()).unwrap();
    assert_eq!(second.standing(&world).unwrap(), "ada viewer");
    assert_eq!(ada.session.standing(&world), None);
}

#[test]
fn signing_out_everywhere_ends_ones_own_sessions_and_links_and_nothing_else() {
    let world = World::without_repo("");
    let (ada, bob) = (world.teammate("ada", "viewer"), world.teammate("bob", "viewer"));
    let phone = world.follow(&ada.sign_in_link()).unwrap();
    let links = [ada.sign_in_link(), world.holdbay("people link ada").ok().line()];

    let by_cookie = world.request(Method::DELETE, "/api/v1/sessions");
    assert_eq!(by_cookie.header("cookie", &phone.cookie).send().unwrap().status(), 401);
    let reply = phone.request(&world, Method::DELETE, "/api/v1/sessions").send().unwrap();
    assert_eq!(reply.status(), 200);

    assert_eq!([phone.standing(&world), ada.session.standing(&world)], [None, None]);
    assert!(links.iter().all(|link| world.follow(link).is_err()));
    ada.holdbay("list").ok();
    assert_eq!(bob.session.standing(&world).unwrap(), "bob viewer");
    assert!(world.audit_log().contains("ada signed out of every browser"));
}
