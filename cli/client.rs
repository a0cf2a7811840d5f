//! Calls to `/api/v1`.

use std::time::Duration;

use holdbay_gateway::Token;
use holdbay_web::api::v1::{ChangeDetail, Failure};
use reqwest::Method;
use reqwest::blocking::{RequestBuilder, Response};
use serde::Serialize;
use serde::de::DeserializeOwned;
use url::{Host, Url};

use crate::error::{CliError, Result};

#[derive(Clone)]
pub(crate) struct Client {
    http: reqwest::blocking::Client,
    url: Url,
    token: Token,
}

impl Client {
    pub(crate) fn new(url: &str, token: Token) -> Result<Self> {
        let url =
            Url::parse(url.trim()).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
        let url = url.ok_or_else(|| {
            CliError::cannot_run(
                "the server's address is not a URL",
                "Write it like http://127.0.0.1:7700.",
            )
        })?;
        // A first fetch or a promotion takes as long as the forge does.
        let mut http = reqwest::blocking::Client::builder()
            .timeout(None)
            .connect_timeout(Duration::from_secs(10))
            .redirect(reqwest::redirect::Policy::none());
        if is_loopback(&url) {
            http = http.no_proxy();
        }
        if url.scheme() == "http" {
            // Loading the system's certificates is slow, and fails where there are none.
            http = http.tls_certs_only([]);
        }
        let http = http.build().map_err(|cause| unreachable(&url, &cause))?;
        Ok(Self { http, url, token })
    }

    /// The server's address, with no final slash.
    pub(crate) fn origin(&self) -> &str {
        self.url.as_str().trim_end_matches('/')
    }

    pub(crate) fn is_local(&self) -> bool {
        is_loopback(&self.url)
    }

    pub(crate) fn token(&self) -> &Token {
        &self.token
    }

    pub(crate) fn get<T: DeserializeOwned>(&self, route: &str) -> Result<T> {
        self.call(self.request(Method::GET, route))
    }

    pub(crate) fn post<T: DeserializeOwned>(
        &self,
        route: &str,
        body: &impl Serialize,
    ) -> Result<T> {
        self.call(self.request(Method::POST, route).json(body))
    }

    pub(crate) fn delete<T: DeserializeOwned>(&self, route: &str) -> Result<T> {
        self.call(self.request(Method::DELETE, route))
    }

    pub(crate) fn change(&self, id: i64) -> Result<ChangeDetail> {
        self.get(&format!("changes/{id}"))
    }

    pub(crate) fn request(&self, method: Method, route: &str) -> RequestBuilder {
        let url = format!("{}/api/v1/{route}", self.origin());
        self.http.request(method, url).bearer_auth(self.token.expose())
    }

    pub(crate) fn call<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T> {
        self.send(request)?.json().map_err(|cause| self.not_understood(&cause))
    }

    /// The reply, if it is a success.
    pub(crate) fn send(&self, request: RequestBuilder) -> Result<Response> {
        let response = self.reach(request)?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        Err(response
            .json::<Failure>()
            .map_or_else(|_| self.not_understood(&status), |it| it.error.into()))
    }

    /// The reply, whatever its status.
    pub(crate) fn reach(&self, request: RequestBuilder) -> Result<Response> {
        request.send().map_err(|cause| unreachable(&self.url, &cause))
    }

    pub(crate) fn not_understood(&self, cause: &impl std::fmt::Display) -> CliError {
        CliError::cannot_run(
            format!("cannot read the reply from {}: {cause}", self.origin()),
            "Check that it is a Holdbay server, still running, and of this version.",
        )
    }
}

/// A name as one part of a route, so that a slash in it cannot lead to another.
pub(crate) fn segment(name: &str) -> String {
    url::form_urlencoded::byte_serialize(name.as_bytes()).collect::<String>().replace('+', "%20")
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

fn unreachable(url: &Url, error: &dyn std::error::Error) -> CliError {
    let root = std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error);
    let origin = url.origin().ascii_serialization();
    // The TLS library's error is boxed out of reach, so its words must tell.
    if root.to_string().contains("invalid peer certificate") {
        return CliError::cannot_run(
            format!("cannot trust {origin}: {root}"),
            "Use the name that its certificate is for. If a private authority issued that, add the \
             authority to this system's, or name its file in SSL_CERT_FILE.",
        );
    }
    CliError::cannot_run(
        format!("no answer from {origin}: {root}"),
        "Check that `holdbay serve` is running there, then try again.",
    )
}
