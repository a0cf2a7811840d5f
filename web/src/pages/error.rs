//! Errors as pages.

use askama::Template;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::Next;
use axum::response::{Html, IntoResponse, Response};
use holdbay_gateway::Viewer;

use super::words::sentence;
use crate::App;
use crate::auth::Reader;
use crate::error::HttpError;

pub(super) struct PageError(HttpError);

#[derive(Clone, Template)]
#[template(path = "error.html")]
struct ErrorPage {
    viewer: Option<Viewer>,
    status: StatusCode,
    message: String,
    hint: Option<String>,
}

impl<E: Into<HttpError>> From<E> for PageError {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

/// The reply gets its body from [`show`].
impl IntoResponse for PageError {
    fn into_response(self) -> Response {
        let HttpError { status, problem } = self.0;
        let (message, hint) = (sentence(&problem.message), problem.hint);
        let mut response = status.into_response();
        response.extensions_mut().insert(ErrorPage { viewer: None, status, message, hint });
        response
    }
}

/// Renders a handler's error with the reader's own menu, which `?` could not have passed along.
pub(super) async fn show(State(app): State<App>, request: Request, next: Next) -> Response {
    let headers = request.headers().clone();
    let mut response = next.run(request).await;
    let Some(mut page) = response.extensions_mut().remove::<ErrorPage>() else { return response };
    page.viewer = Reader::with(&headers, &app).await.ok().map(|Reader(viewer)| viewer);
    match page.render() {
        Ok(html) => (page.status, Html(html)).into_response(),
        Err(_) => (page.status, page.message).into_response(),
    }
}
