//! Signing in through a provider. The requests are those that the pages' scripts make.

use std::fs;

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::provider::{CLIENT_ID, Provider, Signature};
use crate::support::{Session, World};

struct Site {
    world: World,
    provider: Provider,
}

impl Site {
    fn new(more_settings: &str) -> Self {
        let provider = Provider::start();
        let world = World::without_repo(&format!(
            "[oidc]\nname = 'Acme'\nissuer = '{}'\nclient_id = '{CLIENT_ID}'\n\
             client_secret = {{ file = 'oidc.secret' }}\n{more_settings}",
            provider.issuer()
        ));
        fs::write(world.path("oidc.secret"), provider.secret()).unwrap();
        Self { world, provider }
    }

    fn with_ada() -> Self {
        let site = Self::new("");
        site.world.holdbay("people invite ada --email ada@example.org").ok();
        site
    }

    fn depart(&self) -> Value {
        let reply = self.world.request(Method::POST, "/login/provider").send().unwrap();
        assert!(!reply.headers().contains_key("set-cookie"));
        reply.json().unwrap()
    }

    /// What a browser has in hand when it is back from the provider.
    fn callback(&self, claims: &Value, signature: Signature) -> Value {
        let departure = self.depart();
        let url = departure["url"].as_str().unwrap();
        let (code, state) = self.provider.authorize(url, claims, signature);
        json!({ "attempt": departure["attempt"], "code": code, "state": state })
    }

    /// The name and the role that it is signed in with, or the words of the refusal.
    fn arrive(&self, callback: &Value) -> Result<String, String> {
        let reply = self.world.request(Method::POST, "/login/callback").json(callback).send();
        Ok(Session::from_reply(reply.unwrap())?.standing(&self.world).unwrap())
    }

    fn sign_in(&self, claims: &Value) -> Result<String, String> {
        self.arrive(&self.callback(claims, Signature::Good))
    }

    fn accept(&self, link: &str, claims: &Value) -> Result<String, String> {
        let mut callback = self.callback(claims, Signature::Good);
        callback["invitation"] = link.split_once('#').unwrap().1.into();
        self.arrive(&callback)
    }
}

fn account(subject: &str, email: &str) -> Value {
    json!({ "sub": subject, "email": email, "email_verified": true })
}

fn ada() -> Value {
    account("1", "Ada@Example.org")
}

#[track_caller]
fn is_refused(outcome: Result<String, String>, words: &str) {
    let refusal = outcome.unwrap_err();
    assert!(refusal.contains(words), "expected {words:?} in {refusal:?}");
}

#[test]
fn a_named_address_binds_one_account_which_then_counts_alone() {
    let site = Site::with_ada();
    assert_eq!(site.provider.discoveries(), 0);
    assert_eq!(site.sign_in(&ada()).unwrap(), "ada reviewer");
    assert_eq!(site.sign_in(&account("1", "renamed@example.org")).unwrap(), "ada reviewer");
    is_refused(site.sign_in(&account("2", "ada@example.org")), "known by another account");
    assert_eq!(site.provider.discoveries(), 1);

    site.provider.change_key();
    assert_eq!(site.sign_in(&ada()).unwrap(), "ada reviewer");
    assert!(site.world.json("people list")["people"][1]["invitation_expires_at"].is_null());
    let log = site.world.audit_log();
    for entry in ["ada is now known by the account 1 at", "ada signed in with Acme"] {
        assert!(log.contains(entry), "{log}");
    }
    assert!(!site.world.has_recorded(&site.provider.secret()));
}

#[test]
fn a_token_that_is_wrong_in_any_way_lets_nobody_in() {
    let site = Site::with_ada();
    for (claim, value, words) in [
        ("nonce", json!("of another sign-in"), "Invalid nonce"),
        ("nonce", Value::Null, "Invalid nonce"),
        ("aud", json!("another client"), "Invalid audiences"),
        ("iss", json!("https://elsewhere.example"), "Invalid issuer"),
        ("exp", json!(1), "Expired"),
        ("email_verified", json!(false), "no verified e-mail address"),
        ("email_verified", Value::Null, "no verified e-mail address"),
        ("email", json!("eve@example.org"), "nobody on this team has the address"),
    ] {
        let mut claims = ada();
        claims[claim] = value;
        is_refused(site.sign_in(&claims), words);
    }
    for signature in [Signature::ByAStranger, Signature::Missing] {
        is_refused(site.arrive(&site.callback(&ada(), signature)), "Signature verification failed");
    }
    assert_eq!(site.world.json("people list")["people"][1]["status"], "invited");
    assert!(site.world.audit_log().contains("holdbay turned away eve@example.org of Acme"));
    assert!(site.sign_in(&ada()).is_ok());
}

#[test]
fn a_code_is_good_once_and_only_in_the_browser_that_asked_for_it() {
    let site = Site::with_ada();
    let [mine, anothers] = [(); 2].map(|()| site.callback(&ada(), Signature::Good));
    let mixed = |field: &str, value: &Value| {
        let mut callback = mine.clone();
        callback[field] = value.clone();
        site.arrive(&callback)
    };
    is_refused(mixed("state", &anothers["state"]), "not started in this browser");
    is_refused(mixed("attempt", &anothers["attempt"]), "not started in this browser");
    is_refused(mixed("attempt", &json!("")), "not started in this browser");
    is_refused(mixed("code", &anothers["code"]), "invalid_grant");

    // The address alone, which is all that a link or a redirect can give, earns nothing.
    let [code, state] = ["code", "state"].map(|field| mine[field].as_str().unwrap());
    let route = format!("/login/callback?code={code}&state={state}");
    let page = site.world.request(Method::GET, &route).send().unwrap();
    assert!(!page.headers().contains_key("set-cookie"));
    assert!(!page.text().unwrap().contains("hbk_") && !site.world.has_recorded(code));

    assert!(site.arrive(&mine).is_ok());
    is_refused(site.arrive(&mine), "invalid_grant");
}

#[test]
fn a_caller_cannot_choose_where_the_provider_sends_the_code() {
    let site = Site::with_ada();
    let request = site.world.request(Method::POST, "/login/provider");
    let departure: Value = request.header("host", "other.invalid").send().unwrap().json().unwrap();
    let url = url::Url::parse(departure["url"].as_str().unwrap()).unwrap();
    let (_, callback) = url.query_pairs().find(|(name, _)| name == "redirect_uri").unwrap();
    assert_eq!(callback, format!("{}/login/callback", site.world.server.url));
}

#[test]
fn an_invitation_binds_whichever_account_accepts_it() {
    let site = Site::with_ada();
    site.sign_in(&ada()).unwrap();
    let link = site.world.holdbay("people invite bob --role viewer").ok().line();
    let bob = json!({ "sub": "2" });
    is_refused(site.sign_in(&bob), "not known here");
    is_refused(site.accept(&link, &ada()), "that of ada, not bob");

    assert_eq!(site.accept(&link, &bob).unwrap(), "bob viewer");
    assert_eq!(site.sign_in(&bob).unwrap(), "bob viewer");
    is_refused(site.accept(&link, &json!({ "sub": "3" })), "has been used");
    site.world.holdbay("people reset bob").ok();
    is_refused(site.sign_in(&bob), "not known here");
}

#[test]
fn revoking_an_invitation_closes_the_way_in_by_its_address_too() {
    let site = Site::with_ada();
    site.world.holdbay("people revoke ada").ok();
    is_refused(site.sign_in(&ada()), "nobody on this team");
}

#[test]
fn an_admitted_domain_lets_in_its_own_but_nobody_who_was_removed() {
    let site = Site::new("admit = { 'example.org' = 'viewer' }");
    assert_eq!(site.sign_in(&ada()).unwrap(), "ada viewer");
    assert_eq!(
        site.sign_in(&account("2", "maintainer@example.org")).unwrap(),
        "maintainer-2 viewer"
    );
    for email in ["eve@mail.example.org", "eve@notexample.org", "eve@example.org.example"] {
        is_refused(site.sign_in(&account("3", email)), "nobody on this team");
    }
    let unverified = json!({ "sub": "3", "email": "eve@example.org", "email_verified": false });
    is_refused(site.sign_in(&unverified), "no verified");

    site.world.holdbay("people remove ada").ok();
    for claims in [ada(), account("1", "renamed@example.org"), account("4", "ada@example.org")] {
        is_refused(site.sign_in(&claims), "was removed");
    }
    site.world.holdbay("people invite ada2 --email ada@example.org").ok();
    assert_eq!(site.sign_in(&ada()).unwrap(), "ada2 reviewer");
}

#[test]
fn an_address_that_the_token_lacks_is_asked_for_and_must_be_the_same_accounts() {
    let site = Site::with_ada();
    site.provider.answer_user_info_with(ada());
    is_refused(site.sign_in(&json!({ "sub": "2" })), "no verified");
    assert_eq!(site.sign_in(&json!({ "sub": "1" })).unwrap(), "ada reviewer");
}

#[test]
fn a_subject_means_nothing_at_another_issuer() {
    let mut site = Site::with_ada();
    site.sign_in(&ada()).unwrap();
    site.provider = Provider::start();
    let settings = format!(
        "[oidc]\nissuer = '{}'\nclient_id = '{CLIENT_ID}'\nclient_secret = {{ env = 'SECRET' }}",
        site.provider.issuer()
    );
    site.world.restart_with_settings(&settings);
    site.world.restart_with_variables(&[("SECRET", &site.provider.secret())]);
    is_refused(site.sign_in(&account("1", "eve@example.org")), "nobody on this team");
    assert_eq!(site.sign_in(&account("9", "ada@example.org")).unwrap(), "ada reviewer");
}

#[test]
fn a_provider_that_cannot_be_used_is_named_and_links_still_work() {
    let site = Site::with_ada();
    fs::write(site.world.path("oidc.secret"), "outdated-secret").unwrap();
    is_refused(site.sign_in(&ada()), "invalid_client");
    fs::remove_file(site.world.path("oidc.secret")).unwrap();
    assert_eq!(site.depart()["error"]["message"], "Holdbay cannot read its client secret");

    let Site { mut world, provider } = site;
    fs::write(world.path("oidc.secret"), provider.secret()).unwrap();
    let settings = fs::read_to_string(world.path("settings.toml")).unwrap();
    let issuer = provider.issuer();
    world.restart_with_settings(&settings.replace(issuer, &format!("{issuer}/")));
    let reply = world.request(Method::POST, "/login/provider").send().unwrap();
    assert_eq!(reply.status(), 502);
    assert!(reply.text().unwrap().contains("unexpected issuer"));
    assert!(world.follow(&world.server.sign_in_link).is_ok());
}
