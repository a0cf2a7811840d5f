//! Plain `git http-backend` behind a minimal web server, optionally with one login.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::serve::ListenerExt;
use base64::prelude::{BASE64_STANDARD, Engine};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio_util::io::ReaderStream;

use super::run::isolated;

pub(crate) struct HttpForge {
    pub(crate) url: String,
    /// Dropping it stops the server.
    _runtime: tokio::runtime::Runtime,
}

struct Site {
    root: PathBuf,
    password: Option<String>,
}

impl HttpForge {
    /// Serves each repository under `root`, to any user name with this password.
    pub(crate) fn start(root: &Path, password: Option<&str>) -> Self {
        let site = Arc::new(Site { root: root.to_owned(), password: password.map(str::to_owned) });
        Self::serve(Router::new().fallback(answer).with_state(site))
    }

    /// Serves any routes on a free port of loopback.
    pub(crate) fn serve(app: Router) -> Self {
        let app = app.layer(DefaultBodyLimit::disable());
        let runtime = tokio::runtime::Runtime::new().unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let listener = listener.tap_io(|stream| stream.set_nodelay(true).unwrap());
        runtime.spawn(axum::serve(listener, app).into_future());
        Self { url, _runtime: runtime }
    }
}

async fn answer(
    State(site): State<Arc<Site>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    if site.password.is_some() && password_in(&headers) != site.password {
        return (StatusCode::UNAUTHORIZED, [("www-authenticate", "Basic")]).into_response();
    }
    let git = backend(&site.root, &method, &uri, &headers);
    stream_backend(git, &body).await
}

/// Passes git's reply on as it comes, as a real web server does.
async fn stream_backend(git: Command, body: &[u8]) -> Response {
    let mut git = tokio::process::Command::from(git).spawn().unwrap();
    git.stdin.take().unwrap().write_all(body).await.unwrap();
    let mut printed = BufReader::new(git.stdout.take().unwrap());
    let mut head = String::new();
    while printed.read_line(&mut head).await.unwrap() > "\r\n".len() {}
    response(&head, Body::from_stream(ReaderStream::with_capacity(printed, 64 << 10)))
}

pub(super) fn password_in(headers: &HeaderMap) -> Option<String> {
    let encoded = headers.get("authorization")?.to_str().ok()?.strip_prefix("Basic ")?;
    let login = String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok()?;
    Some(login.split_once(':')?.1.to_owned())
}

pub(super) fn backend(root: &Path, method: &Method, uri: &Uri, headers: &HeaderMap) -> Command {
    let header = |name: &str| headers.get(name).map_or("", |value| value.to_str().unwrap());
    let mut git = isolated("git", root);
    git.arg("http-backend").env("GIT_PROJECT_ROOT", root).envs([
        ("GIT_HTTP_EXPORT_ALL", "1"),
        ("REMOTE_USER", "pusher"),
        ("REQUEST_METHOD", method.as_str()),
        ("PATH_INFO", uri.path()),
        ("QUERY_STRING", uri.query().unwrap_or_default()),
        ("CONTENT_TYPE", header("content-type")),
        ("HTTP_CONTENT_ENCODING", header("content-encoding")),
        ("GIT_PROTOCOL", header("git-protocol")),
    ]);
    git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    git
}

/// Returns once git has ended.
pub(super) fn run_backend(mut git: Command, body: &[u8]) -> Response {
    let mut git = git.spawn().unwrap();
    git.stdin.take().unwrap().write_all(body).unwrap();
    let printed = git.wait_with_output().unwrap().stdout;
    let end = printed.windows(4).position(|bytes| bytes == b"\r\n\r\n").unwrap();
    response(str::from_utf8(&printed[..end]).unwrap(), printed[end + 4..].to_vec().into())
}

fn response(head: &str, body: Body) -> Response {
    let mut response = Response::builder();
    for (name, value) in head.lines().filter_map(|it| it.split_once(": ")) {
        response = if name == "Status" {
            response.status(&value[..3])
        } else {
            response.header(name, value)
        };
    }
    response.body(body).unwrap()
}
