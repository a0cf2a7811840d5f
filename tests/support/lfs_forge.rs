//! A forge with Git LFS that keeps its objects at another origin, as the large forges do.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

use axum::body::Bytes;
use axum::extract::State;
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Redirect, Response};
use axum::{Json, Router};
use serde_json::{Value, json};

use super::http_forge::{backend, password_in, run_backend};
use super::{HttpForge, random_text};

pub(crate) struct LfsForge {
    pub(crate) password: String,
    site: Arc<Mutex<LfsSite>>,
    _servers: [HttpForge; 2],
}

#[derive(Default)]
pub(crate) struct LfsSite {
    pub(crate) url: String,
    pub(crate) objects: HashMap<String, Vec<u8>>,
    /// What was asked of it, in order: `batch`, `download`, `upload`, `verify` and `push`.
    pub(crate) requests: Vec<&'static str>,
    pub(crate) storage_saw_credential: bool,
    /// Answers each batch with this status, and repeats the password in its words.
    pub(crate) refusal: Option<StatusCode>,
    root: PathBuf,
    password: String,
    storage_url: String,
}

type Shared = State<Arc<Mutex<LfsSite>>>;

impl LfsForge {
    /// Serves each repository under `root`, to any user name with its password.
    pub(crate) fn start(root: &Path) -> Self {
        let (site, password) = (Arc::new(Mutex::new(LfsSite::default())), random_text(20));
        let forge = HttpForge::serve(Router::new().fallback(forge).with_state(site.clone()));
        let storage = HttpForge::serve(Router::new().fallback(storage).with_state(site.clone()));
        *site.lock().unwrap() = LfsSite {
            url: forge.url.clone(),
            root: root.to_owned(),
            password: password.clone(),
            storage_url: storage.url.clone(),
            ..LfsSite::default()
        };
        Self { password, site, _servers: [forge, storage] }
    }

    pub(crate) fn site(&self) -> MutexGuard<'_, LfsSite> {
        self.site.lock().unwrap()
    }
}

async fn forge(
    State(site): Shared,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let mut site = site.lock().unwrap();
    if password_in(&headers).as_ref() != Some(&site.password) {
        return (StatusCode::UNAUTHORIZED, [("www-authenticate", "Basic")]).into_response();
    }
    let path = uri.path();
    if path.ends_with(".git/info/lfs/objects/batch") {
        site.requests.push("batch");
        site.batch(&serde_json::from_slice(&body).unwrap(), &headers)
    } else if let Some(oid) = path.strip_prefix("/objects/") {
        Redirect::temporary(&format!("{}/{oid}", site.storage_url)).into_response()
    } else if path == "/verify" {
        site.requests.push("verify");
        StatusCode::OK.into_response()
    } else {
        site.requests.extend(path.ends_with("/git-receive-pack").then_some("push"));
        run_backend(backend(&site.root, &method, &uri, &headers), &body)
    }
}

impl LfsSite {
    fn batch(&self, request: &Value, headers: &HeaderMap) -> Response {
        if let Some(status) = self.refusal {
            let message = format!("over quota, {}", self.password);
            return (status, Json(json!({ "message": message }))).into_response();
        }
        // As Gitea does, it copies the caller's credential into each link.
        let header =
            json!({ "Authorization": headers["authorization"].to_str().unwrap(), "Signed": "yes" });
        let link = |href: String| json!({ "href": href, "header": header });
        let mut objects = request["objects"].clone();
        for object in objects.as_array_mut().unwrap() {
            let oid = object["oid"].as_str().unwrap().to_owned();
            match (request["operation"] == "upload", self.objects.contains_key(&oid)) {
                (true, true) => {}
                (true, false) => {
                    let upload = link(format!("{}/{oid}", self.storage_url));
                    let verify = json!({ "href": format!("{}/verify", self.url) });
                    object["actions"] = json!({ "upload": upload, "verify": verify });
                }
                (false, true) => {
                    let download = link(format!("{}/objects/{oid}", self.url));
                    object["actions"] = json!({ "download": download });
                }
                (false, false) => object["error"] = json!({ "code": 404, "message": "Not Found" }),
            }
        }
        Json(json!({ "objects": objects })).into_response()
    }
}

async fn storage(
    State(site): Shared,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let (mut site, oid) = (site.lock().unwrap(), &uri.path()[1..]);
    site.storage_saw_credential |= headers.contains_key("authorization");
    if method == Method::GET {
        site.requests.push("download");
        return site.objects[oid].clone().into_response();
    }
    if !headers.contains_key("signed") || !headers.contains_key("content-length") {
        return StatusCode::FORBIDDEN.into_response();
    }
    site.requests.push("upload");
    site.objects.insert(oid.to_owned(), body.to_vec());
    StatusCode::OK.into_response()
}
