//! A GitHub App: its signed claims, its installations and their tokens.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use aws_lc_rs::encoding::AsDer;
use aws_lc_rs::rsa::{KeyPair, KeySize};
use aws_lc_rs::signature::{KeyPair as _, RSA_PKCS1_2048_8192_SHA256, UnparsedPublicKey};
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::{Value, json};

use super::{GitHub, Rest, not_found, permissions, shapes};
use crate::support::fake::Dialect;
use crate::support::fake::exchange::{Answer, Reply, Request, joined};
use crate::support::fake::site::{Grant, Level, Site, now, timestamp};
use crate::support::random_text;

pub(crate) const APP_ID: u64 = 310;
const SLUG: &str = "review-gateway";
/// It is installed for the owner of each repository, under this id plus the repository's index.
const FIRST_INSTALLATION: u64 = 900;

/// Making one is slow, so all stories share it.
static KEY: LazyLock<KeyPair> = LazyLock::new(new_key);

pub(crate) struct App {
    permissions: BTreeMap<String, Level>,
}

impl GitHub {
    /// Installs an App with permissions such as `contents:write checks:read`. Returns its key.
    pub(crate) fn install_app(&self, granted: &str) -> String {
        let permissions = permissions(granted).chain(permissions("metadata:read")).collect();
        self.site().app = Some(App { permissions });
        pem(&KEY)
    }

    pub(crate) fn key_of_another_app() -> String {
        pem(&new_key())
    }

    /// Every token that the App has been given.
    pub(crate) fn minted(&self) -> Vec<Grant> {
        self.site().grants.iter().filter(|grant| is_installation(grant)).cloned().collect()
    }
}

pub(super) fn is_installation(grant: &Grant) -> bool {
    grant.token.starts_with("ghs_")
}

/// Checks a JSON web token, and says what GitHub says of a bad one.
pub(super) fn verify(site: &Site, token: &str) -> Result<(), &'static str> {
    let claims = signed_claims(token).ok_or("A JSON web token could not be decoded")?;
    let (issuer, now) = (&claims["iss"], now());
    let issuer = issuer.as_u64().or_else(|| issuer.as_str()?.parse().ok());
    if site.app.is_none() || issuer != Some(APP_ID) {
        return Err("Integration not found");
    }
    if claims["iat"].as_u64().is_none_or(|issued| issued > now) {
        return Err("'Issued at' claim ('iat') must be an Integer representing a time in the past");
    }
    match claims["exp"].as_u64() {
        Some(end) if end > now + 600 => {
            Err("'Expiration time' claim ('exp') is too far in the future")
        }
        Some(end) if end > now => Ok(()),
        _ => Err("'Expiration time' claim ('exp') must be a numeric value in the future"),
    }
}

fn signed_claims(token: &str) -> Option<Value> {
    let decode = |part| BASE64_URL_SAFE_NO_PAD.decode(part).ok();
    let parse = |part| serde_json::from_slice::<Value>(&decode(part)?).ok();
    let (signed, signature) = token.rsplit_once('.')?;
    let (header, claims) = signed.split_once('.')?;
    let key = UnparsedPublicKey::new(&RSA_PKCS1_2048_8192_SHA256, KEY.public_key());
    key.verify(signed.as_bytes(), &decode(signature)?).ok()?;
    (parse(header)?["alg"] == "RS256").then(|| parse(claims))?
}

pub(super) fn installation(site: &mut Site, request: &Request) -> Answer {
    let (id, api) = (FIRST_INSTALLATION + request.repo as u64, shapes::api(site));
    let owner = site.repos[request.repo].owner();
    // The description wants an account to be both a user and an enterprise.
    let enterprise =
        json!({ "name": owner, "slug": owner, "created_at": null, "updated_at": null });
    Ok(Reply::ok(json!({
        "id": id, "app_id": APP_ID, "app_slug": SLUG,
        "account": joined(shapes::user(site, owner), enterprise),
        "target_id": 1, "target_type": "Organization", "repository_selection": "selected",
        "access_tokens_url": format!("{api}/app/installations/{id}/access_tokens"),
        "repositories_url": format!("{api}/installation/repositories"),
        "html_url": format!("{}/settings/installations/{id}", site.url),
        "permissions": as_json(granted(site)), "events": [], "single_file_name": null,
        "created_at": shapes::LONG_AGO, "updated_at": shapes::LONG_AGO,
        "suspended_by": null, "suspended_at": null,
    })))
}

/// A field that is left out asks for everything that the installation has.
pub(super) fn mint(site: &mut Site, request: &Request) -> Answer {
    let index = request.id("installation_id").checked_sub(FIRST_INSTALLATION);
    let repo = index.and_then(|index| site.repos.get(usize::try_from(index).ok()?));
    let repo = repo.ok_or_else(not_found)?;

    let repositories: Option<Vec<String>> =
        serde_json::from_value(request.body["repositories"].clone()).unwrap();
    if repositories.iter().flatten().any(|name| name != repo.name()) {
        let message = "There is at least one repository that does not exist or is not accessible \
                       to the parent installation.";
        return Err(Rest::error(422, message));
    }
    let level = |level: &Value| level.as_str().unwrap().parse().unwrap();
    let mut asked = match request.body["permissions"].as_object().filter(|it| !it.is_empty()) {
        Some(asked) => asked.iter().map(|(name, it)| (name.clone(), level(it))).collect(),
        None => granted(site).clone(),
    };
    if asked.iter().any(|(name, level)| granted(site).get(name).is_none_or(|held| held < level)) {
        let message = "The permissions requested are not granted to this installation.";
        return Err(Rest::error(422, message));
    }
    asked.extend(permissions("metadata:read"));

    let token = format!("ghs_{APP_ID}_{}", [36, 380, 86].map(random_text).join("."));
    let body = json!({
        "token": token, "expires_at": timestamp(now() + 3600),
        "permissions": as_json(&asked), "repository_selection": "selected",
    });
    let owner = Some(repo.owner().to_owned());
    site.issue(Grant {
        token,
        account: format!("{SLUG}[bot]"),
        role: Level::Write,
        permissions: asked,
        owner,
        repositories,
        ..Grant::default()
    });
    Ok(Reply::new(201, body))
}

pub(super) fn revoke(site: &mut Site, request: &Request) -> Answer {
    if !is_installation(&request.caller) {
        let message =
            "You must authenticate with an installation access token in order to revoke it";
        return Err(Rest::error(403, message));
    }
    site.expire(&request.caller.token);
    Ok(Reply::new(204, Value::Null))
}

fn granted(site: &Site) -> &BTreeMap<String, Level> {
    &site.app.as_ref().unwrap().permissions
}

fn as_json(permissions: &BTreeMap<String, Level>) -> Value {
    permissions.iter().map(|(name, level)| (name, level.to_string())).collect()
}

fn new_key() -> KeyPair {
    KeyPair::generate(KeySize::Rsa2048).unwrap()
}

/// As PKCS #1, which is how GitHub hands a key out.
fn pem(key: &KeyPair) -> String {
    // For a key of this size, PKCS #8 is the same behind a header of fixed length.
    const HEADER: usize = 26;
    let pkcs8 = key.as_der().unwrap();
    let lines = pkcs8.as_ref()[HEADER..].chunks(48).map(|line| BASE64_STANDARD.encode(line));
    let (label, lines) = ("RSA PRIVATE KEY", lines.collect::<Vec<_>>().join("\n"));
    format!("-----BEGIN {label}-----\n{lines}\n-----END {label}-----\n")
}
