//! The door, from inside a real sandbox.

use serde_json::json;

use crate::access::with_grant;
use crate::support::{Listener, World};

/// A sandbox's `NO_PROXY` covers `localhost`, under which the stories' own listeners stand.
const THROUGH_DOOR: &str = "curl --silent --show-error --noproxy ''";

fn name_of(listener: &Listener) -> String {
    listener.url("").replace("http://127.0.0.1", "localhost")
}

#[test]
fn an_agent_reaches_its_grant_and_its_hosts_and_the_person_sees_all_of_it() {
    let (service, site, other) = (Listener::start(), Listener::start(), Listener::start());
    let (allowed, denied) = (name_of(&site), name_of(&other));
    let private = format!("[access]\nprivate_hosts = ['{allowed}', '{denied}']");
    let world = with_grant(&service.url(""), &private);

    let script = format!(
        r#"
        curl --silent --header "x-api-key: $MODEL_KEY" --data hello "$MODEL_URL/v1/messages"
        curl -so /dev/null --header "x-api-key: $MODEL_KEY" "$MODEL_URL/v1/keys"
        {THROUGH_DOOR} http://{allowed}/plain
        {THROUGH_DOOR} --proxytunnel http://{allowed}/tunnel
        {THROUGH_DOOR} http://{denied}/denied
        commit fix.txt"#
    );
    let run = world.run(&["app", "fix", "--grant", "model", "--allow", &allowed], &script).ok();
    assert!(run.stdout.starts_with("/v1/messages/plain/tunnelHoldbay: "), "{}", run.all());
    let advice = format!("`holdbay run --allow {denied}`");
    assert!(run.stdout.contains(&advice) && run.stderr.contains(&advice), "{}", run.all());
    run.says("warning: GET /grants/model/v1/keys was denied")
        .says("look for it inside the sandbox");
    assert!(other.requests("/denied").is_empty());

    let exposure = &world.json("show 1")["exposure"];
    assert_eq!([&exposure["coverage"], &exposure["injection"]], ["watched", "possible"]);
    assert_eq!(exposure["calls"][0]["path"], "/v1/messages");
    assert_eq!(exposure["hosts"], json!([allowed]));
    assert_eq!(exposure["denials"][1]["target"], denied);

    let again = format!("{THROUGH_DOOR} http://{denied}/now");
    world.run(&["app", "fix", "--resume", "--allow", &denied], &again).ok().omits("/v1/keys");
    assert_eq!(other.requests("/now").len(), 1);
    assert_eq!(world.json("show 1")["exposure"]["hosts"], json!([allowed, denied]));
}

#[test]
fn a_secret_in_the_name_of_a_denied_host_is_neither_printed_nor_kept() {
    let world = World::new();
    let secret = ["AIza", "SyD4k9Qw7Lm2Xc8Vb", "5Nn1Rt6Yh3Jf0Gp9Ze"].concat();
    let run = world.run(&["app", "fix"], &format!("curl -so /dev/null http://{secret}.invalid/"));
    assert!(run.stderr.contains("AIza…p9Ze.invalid:80 was denied"), "{}", run.all());
    assert!(!run.all().to_lowercase().contains(&secret.to_lowercase()));
    assert!(!world.has_recorded(&secret) && !world.has_recorded(&secret.to_lowercase()));
}

#[test]
fn even_the_owners_token_opens_nothing_of_the_persons_from_inside() {
    let world = World::new();
    world.pushed("first");
    let script = format!(
        r#"
        for path in / /login /api/v1/changes /git/changes/1.git/info/refs \
            /api/v1/agent/../changes /grants/%2e%2e/api/v1/changes //api/v1/changes
        do
            curl --silent --path-as-is --oauth2-bearer {} "$HOLDBAY_URL$path"
        done"#,
        world.owner_token()
    );
    let run = world.run(&["app", "fix"], &script).ok();
    let refusals = run.stdout.matches("is not one of the gateway's routes for agents");
    assert_eq!(refusals.count(), 7, "{}", run.all());
}

#[test]
fn lfs_links_lead_back_through_the_door_whatever_the_public_address() {
    let world = World::with_settings("[server]\npublic_url = 'https://holdbay.invalid'");
    let script = r"
        git lfs install --local
        git lfs track '*.png'
        git add .gitattributes
        commit logo.png
        # As a proxy in front of the gateway would say.
        git -c http.extraHeader='X-Forwarded-For: 192.0.2.1' push origin HEAD
        rm -r .git/lfs/objects logo.png
        git checkout logo.png
        cat logo.png";
    let run = world.run(&["app", "logo"], script).ok();
    assert!(run.stdout.ends_with("logo.png\n"), "{}", run.all());
    assert_eq!(world.json("show 1")["exposure"]["injection"], "nothing-from-outside");
}
