//! Invitations, people, tokens, and signing in through a real provider.

use std::fs;

use reqwest::Method;

use super::driver::Browser;
use crate::forges::steps::hosted;
use crate::support::forge::VISITOR;
use crate::support::gitea::Gitea;
use crate::support::{World, github_token};

fn text_of(browser: &Browser, selector: &str) -> String {
    let text = browser.evaluate(&format!("document.querySelector('{selector}').textContent"));
    text.as_str().unwrap().to_owned()
}

fn fill(browser: &Browser, selector: &str, text: &str) {
    browser.click(selector);
    browser.type_text(text);
}

#[test]
fn an_admin_invites_someone_changes_their_role_and_removes_them() {
    const ROW: &str = "tr[data-name=ada]";
    let world = World::new();
    let admin = Browser::signed_in(&world);
    admin.press("People");
    admin.sees("tbody", "Admin, owner");
    fill(&admin, "#invite [name=name]", "ada");
    admin.click("#invite [value=viewer]");
    admin.press("Make invitation link");
    admin.sees("#url", "/join#");
    let revoked = text_of(&admin, "#url");
    admin.press("Done");
    admin.sees(ROW, "Link expires in 7 days");
    assert!(!admin.source().contains(&revoked));
    admin.press("Revoke link");
    admin.sees(ROW, "Not joined");
    admin.press("New link");
    admin.sees("#url", "/join#");
    let link = text_of(&admin, "#url");

    let ada = Browser::signed_out(&world);
    ada.go_to(&revoked);
    ada.sees(".error", "was revoked");
    ada.go_to(&link);
    ada.sees("#invitation", "signs you in as ada, with the role viewer");
    ada.press("Continue");
    ada.sees("h1", "Inbox");
    assert_eq!(ada.count("a[href='/people']"), 0);

    admin.press("Done");
    admin.sees(ROW, "Joined");
    admin.press("Edit ada");
    admin.click("#edit [value=admin]");
    admin.press("Save");
    admin.sees(ROW, "Admin");
    ada.open("/people");
    ada.sees(ROW, "You");

    admin.press("Edit ada");
    admin.click("#edit details:last-child summary");
    admin.press("Remove for good");
    admin.sees("#removed", "ada");
    ada.open("/");
    ada.sees("h1", "not signed in");

    fill(&admin, "#invite [name=name]", "ada");
    admin.press("Make invitation link");
    admin.sees("#invite .error", "keeps that name in the history");
    admin.sees("#invite [name=name]", "ada");
}

#[test]
fn a_viewer_makes_a_token_sees_it_once_and_revokes_it() {
    let world = World::new();
    let browser = Browser::signed_out(&world);
    browser.go_to(&world.teammate("vic", "viewer").sign_in_link());
    browser.sees("h1", "Inbox");
    browser.click(".account");
    browser.press("Tokens");
    browser.sees("tbody", "laptop");
    fill(&browser, "#new-token [name=name]", "desk");
    browser.press("Make token");
    browser.sees("#token", "hbp_");
    let token = text_of(&browser, "#token");
    assert_eq!(text_of(&browser, "#login"), format!("holdbay login {}", world.server.url));
    let desk = world.machine("desk");
    desk.login(&world.server.url, &token).ok().says("vic (viewer)");

    browser.press("Done");
    browser.sees("tbody tr:last-child [data-label=Expires]", "in 90 days");
    browser.sees("tbody tr:last-child [data-label='Last used']", "just now");
    assert!(!browser.source().contains(&token));
    browser.press("Revoke desk");
    browser.sees("tbody tr:only-child", "laptop");
    desk.holdbay("list").exits(1);
}

#[test]
fn a_changes_page_offers_a_viewer_nothing_that_would_be_refused() {
    const CONTROLS: [&str; 7] = [
        "#decide",
        "button[value]",
        "[data-reveal]",
        "[data-do]",
        "form.note",
        "input.viewed",
        "#comment-on-line",
    ];
    let world = World::new();
    let agent = world.agent("leak");
    agent.write("release.env", format!("TOKEN={}\n", github_token())).commit("Release");
    agent.push();
    let browser = Browser::signed_out(&world);
    browser.go_to(&world.teammate("ada", "reviewer").sign_in_link());
    browser.sees("h1", "Inbox");
    for role in ["reviewer", "viewer"] {
        world.holdbay(&format!("people set ada --role {role}")).ok();
        browser.open("/changes/1");
        browser.sees(".code .secret", "ghp_");
        browser.click("[data-side=new] > button");
        for control in CONTROLS {
            assert_eq!(browser.count(control) > 0, role == "reviewer", "{role}: {control}");
        }
    }
}

#[test]
fn someone_joins_and_comes_back_through_gitea() {
    let (mut world, _) = hosted::<Gitea>();
    let client = Gitea::openid_client(&format!("{}/login/callback", world.server.url));
    fs::write(world.path("oidc.secret"), &client.secret).unwrap();
    world.restart_with_settings(&format!(
        "[oidc]\nname = 'Gitea'\nissuer = '{}'\nclient_id = '{}'\n\
         client_secret = {{ file = 'oidc.secret' }}",
        client.issuer, client.id
    ));

    let browser = Browser::signed_out(&world);
    browser.open("/");
    browser.sees("#provider", "Sign in with Gitea");
    browser.press("Sign in with Gitea");
    browser.sees("label", "Password");
    fill(&browser, "#user_name", VISITOR);
    fill(&browser, "#password", &format!("{}\n", Gitea::password()));
    browser.sees("body", "Authorize Application");
    browser.click("#authorize-app");
    browser.sees(".error", "has the address visitor@example.invalid");

    browser.go_to(&world.holdbay("people invite ada").ok().line());
    browser.sees("#provider", "Continue with Gitea");
    browser.press("Continue with Gitea");
    browser.sees("h1", "Inbox");
    browser.click(".account");
    browser.press("Sign out");
    browser.sees("h1", "not signed in");

    browser.open("/tokens");
    browser.sees("#provider", "Sign in with Gitea");
    browser.press("Sign in with Gitea");
    browser.sees("h1", "Your tokens");
    fill(&browser, "#new-token [name=name]", "desk");
    browser.press("Make token");
    browser.sees("#token", "hbp_");
    assert!(world.audit_log().contains("ada made the token desk"));

    // Someone else's sign-in, which a page of theirs leads this browser to finish.
    let departure = world.request(Method::POST, "/login/provider").send().unwrap();
    browser.go_to(departure.json::<serde_json::Value>().unwrap()["url"].as_str().unwrap());
    browser.sees(".error", "not started in this browser");
    assert_eq!(browser.evaluate("location.search"), "");
}

#[test]
fn a_used_link_leads_on_to_the_inbox_until_i_sign_out_everywhere() {
    let world = World::new();
    let browser = Browser::signed_in(&world);
    browser.go_to(&world.server.sign_in_link);
    browser.sees(".error", "has been used");
    browser.sees("#present", "signed in as maintainer");

    browser.open("/tokens");
    browser.press("Sign out everywhere");
    browser.sees("h1", "not signed in");
    assert_eq!(browser.evaluate("localStorage.length"), 0);
}
