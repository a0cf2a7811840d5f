//! An OpenID provider that signs real tokens, and whatever faulty ones a story asks for.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::rsa::{KeyPair, KeySize, PublicKeyComponents};
use aws_lc_rs::signature::{KeyPair as _, RSA_PKCS1_SHA256};
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::routing::{get, post};
use axum::{Form, Json, Router};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use url::Url;

use super::http_forge::password_in;
use super::{HttpForge, random_text};

pub(crate) const CLIENT_ID: &str = "holdbay";

pub(crate) struct Provider {
    server: HttpForge,
    site: Shared,
}

/// How the ID token is signed.
#[derive(Clone, Copy)]
pub(crate) enum Signature {
    Good,
    ByAStranger,
    Missing,
}

type Shared = Arc<Mutex<Site>>;
type Fields = HashMap<String, String>;

struct Site {
    issuer: String,
    secret: String,
    key: KeyPair,
    key_id: String,
    /// Each code's authorization request, and the ID token that it is good for.
    codes: HashMap<String, (Fields, String)>,
    user_info: Value,
    discoveries: usize,
}

impl Provider {
    pub(crate) fn start() -> Self {
        let site = Arc::new(Mutex::new(Site {
            issuer: String::new(),
            secret: random_text(32),
            key: new_key(),
            key_id: random_text(8),
            codes: HashMap::new(),
            user_info: Value::Null,
            discoveries: 0,
        }));
        let routes = Router::new()
            .route("/.well-known/openid-configuration", get(describe))
            .route("/keys", get(keys))
            .route("/token", post(redeem))
            .route("/user", get(user_info));
        let server = HttpForge::serve(routes.with_state(Arc::clone(&site)));
        site.lock().unwrap().issuer.clone_from(&server.url);
        Self { server, site }
    }

    pub(crate) fn issuer(&self) -> &str {
        &self.server.url
    }

    pub(crate) fn secret(&self) -> String {
        self.site.lock().unwrap().secret.clone()
    }

    pub(crate) fn discoveries(&self) -> usize {
        self.site.lock().unwrap().discoveries
    }

    pub(crate) fn change_key(&self) {
        let mut site = self.site.lock().unwrap();
        (site.key, site.key_id) = (new_key(), random_text(8));
    }

    pub(crate) fn answer_user_info_with(&self, claims: Value) {
        self.site.lock().unwrap().user_info = claims;
    }

    /// Someone signs in at `url`. `claims` overrule the right ones. Returns the code and the state.
    pub(crate) fn authorize(&self, url: &str, claims: &Value, how: Signature) -> (String, String) {
        assert!(url.starts_with(&format!("{}/authorize?", self.issuer())), "{url}");
        let request: Fields = Url::parse(url).unwrap().query_pairs().into_owned().collect();
        let asked = ["client_id", "response_type", "scope", "code_challenge_method"];
        assert_eq!(asked.map(|name| &request[name]), [CLIENT_ID, "code", "openid email", "S256"]);

        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs();
        let mut all = json!({
            "iss": self.issuer(), "aud": CLIENT_ID, "nonce": request["nonce"],
            "iat": now, "exp": now + 3600,
        });
        all.as_object_mut().unwrap().extend(claims.as_object().unwrap().clone());
        let mut site = self.site.lock().unwrap();
        let (code, state, token) =
            (random_text(20), request["state"].clone(), site.sign(&all, how));
        site.codes.insert(code.clone(), (request, token));
        (code, state)
    }
}

impl Site {
    fn sign(&self, claims: &Value, how: Signature) -> String {
        let algorithm = if matches!(how, Signature::Missing) { "none" } else { "RS256" };
        let header = json!({ "alg": algorithm, "kid": self.key_id });
        let signed = [&header, claims].map(|part| BASE64.encode(part.to_string())).join(".");
        let with = |key: &KeyPair| {
            let mut signature = vec![0; key.public_modulus_len()];
            key.sign(&RSA_PKCS1_SHA256, &SystemRandom::new(), signed.as_bytes(), &mut signature)
                .unwrap();
            BASE64.encode(signature)
        };
        let signature = match how {
            Signature::Good => with(&self.key),
            Signature::ByAStranger => with(&new_key()),
            Signature::Missing => String::new(),
        };
        format!("{signed}.{signature}")
    }
}

async fn describe(State(site): State<Shared>) -> Json<Value> {
    let mut site = site.lock().unwrap();
    site.discoveries += 1;
    let issuer = &site.issuer;
    Json(json!({
        "issuer": issuer,
        "authorization_endpoint": format!("{issuer}/authorize"),
        "token_endpoint": format!("{issuer}/token"),
        "userinfo_endpoint": format!("{issuer}/user"),
        "jwks_uri": format!("{issuer}/keys"),
        "response_types_supported": ["code"],
        "subject_types_supported": ["public"],
        // Some do offer "none", which a client must still refuse.
        "id_token_signing_alg_values_supported": ["RS256", "none"],
    }))
}

async fn keys(State(site): State<Shared>) -> Json<Value> {
    let site = site.lock().unwrap();
    let PublicKeyComponents::<Vec<u8>> { n, e } = site.key.public_key().into();
    let (n, e) = (BASE64.encode(n), BASE64.encode(e));
    Json(json!({ "keys": [{ "kty": "RSA", "use": "sig", "kid": site.key_id, "n": n, "e": e }] }))
}

async fn redeem(
    State(site): State<Shared>,
    headers: HeaderMap,
    Form(form): Form<Fields>,
) -> (StatusCode, Json<Value>) {
    let mut site = site.lock().unwrap();
    if password_in(&headers).as_ref() != Some(&site.secret) {
        return (StatusCode::UNAUTHORIZED, Json(json!({ "error": "invalid_client" })));
    }
    let challenge = BASE64.encode(Sha256::digest(&form["code_verifier"]));
    let grant = site.codes.remove(&form["code"]).filter(|(request, _)| {
        request["code_challenge"] == challenge && request["redirect_uri"] == form["redirect_uri"]
    });
    let Some((_, id_token)) = grant else {
        return (StatusCode::BAD_REQUEST, Json(json!({ "error": "invalid_grant" })));
    };
    let reply = json!({ "access_token": "access", "token_type": "Bearer", "id_token": id_token });
    (StatusCode::OK, Json(reply))
}

async fn user_info(State(site): State<Shared>) -> Json<Value> {
    Json(site.lock().unwrap().user_info.clone())
}

fn new_key() -> KeyPair {
    KeyPair::generate(KeySize::Rsa2048).unwrap()
}
