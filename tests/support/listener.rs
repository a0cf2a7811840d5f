//! A web server that keeps what it is sent, and answers as a story tells it to.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, Uri};
use axum::response::Response;

use super::{HttpForge, wait_until};

pub(crate) struct Listener {
    server: HttpForge,
    shared: Arc<Mutex<Shared>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Heard {
    path: String,
    headers: HeaderMap,
    pub(crate) body: String,
}

struct Shared {
    heard: Vec<Heard>,
    status: Option<u16>,
}

impl Listener {
    pub(crate) fn start() -> Self {
        let shared = Arc::new(Mutex::new(Shared { heard: Vec::new(), status: Some(200) }));
        let app = Router::new().fallback(answer).with_state(Arc::clone(&shared));
        Self { server: HttpForge::serve(app), shared }
    }

    pub(crate) fn url(&self, path: &str) -> String {
        format!("{}{path}", self.server.url)
    }

    /// With `None`, it never answers.
    pub(crate) fn answer_with(&self, status: Option<u16>) {
        self.shared.lock().unwrap().status = status;
    }

    pub(crate) fn requests(&self, path: &str) -> Vec<Heard> {
        self.shared.lock().unwrap().heard.iter().filter(|it| it.path == path).cloned().collect()
    }

    /// Waits for `N` requests to a path, and fails if there are more.
    #[track_caller]
    pub(crate) fn wait_for<const N: usize>(&self, path: &str) -> [Heard; N] {
        wait_until(&format!("{path} has had {N} requests"), || self.requests(path).len() >= N);
        self.requests(path).try_into().unwrap()
    }
}

impl Heard {
    pub(crate) fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    pub(crate) fn json(&self) -> serde_json::Value {
        assert_eq!(self.header("content-type"), "application/json");
        serde_json::from_str(&self.body).unwrap()
    }
}

async fn answer(
    State(shared): State<Arc<Mutex<Shared>>>,
    uri: Uri,
    headers: HeaderMap,
    body: String,
) -> Response {
    let status = {
        let mut shared = shared.lock().unwrap();
        shared.heard.push(Heard { path: uri.path().to_owned(), headers, body });
        shared.status
    };
    let Some(status) = status else { return std::future::pending().await };
    // Many servers repeat the path in their errors.
    Response::builder().status(status).body(Body::from(uri.to_string())).unwrap()
}
