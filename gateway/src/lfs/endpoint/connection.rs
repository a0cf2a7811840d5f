//! Requests to a forge's LFS server, and to the storage that it points to.
//!
//! The credential goes to the forge's own origin only, whatever a link or a redirect says.

use std::collections::HashMap;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use holdbay_reviewer::text::safe_line;
use reqwest::header::{
    ACCEPT, AUTHORIZATION, CONTENT_LENGTH, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue,
    LOCATION, TRANSFER_ENCODING,
};
use reqwest::{Client, Method, RequestBuilder, Response};
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::Mutex;
use url::{Origin, Url};

use crate::forge::Remote;
use crate::git::GitProgram;
use crate::http_client::{self, causes};
use crate::{Error, ErrorKind, Result, Token};

const MEDIA_TYPE: &str = "application/vnd.git-lfs+json";
const REQUEST_TIME_LIMIT: Duration = Duration::from_secs(30);
const MOST_REDIRECTS: usize = 5;
const LONGEST_REPLY: usize = 4 << 20;
const LONGEST_QUOTE: usize = 300;

pub(in crate::lfs) struct Connection<'a> {
    git: &'a GitProgram,
    origin: Origin,
    batch: Link,
    login: Option<Login>,
    clients: Mutex<HashMap<(Origin, Method), Client>>,
}

/// An address with the headers that the forge wants sent to it. Both may hold secrets.
#[derive(Deserialize)]
pub(super) struct Link {
    href: String,
    header: Option<HashMap<String, String>>,
}

struct Login {
    password: Token,
    /// The name and the password, as HTTP's Basic scheme has them.
    encoded: Token,
}

impl<'a> Connection<'a> {
    pub(super) async fn open(remote: &Remote<'a>, mut url: Url) -> Result<Self> {
        let login = match &remote.token {
            Some(token) => Some((remote.address.login()?.user, Token::from(token.expose()))),
            None => remote.git.users_login(&url).await?,
        };
        let login = login.map(|(user, password)| {
            let encoded = BASE64_STANDARD.encode(format!("{user}:{}", password.expose()));
            Login { password, encoded: encoded.as_str().into() }
        });
        // reqwest would make a second `Authorization` of the name.
        url.set_username("").ok();
        let repository = url.as_str().strip_suffix(".git").unwrap_or(url.as_str());
        let batch = Link { href: format!("{repository}.git/info/lfs/objects/batch"), header: None };
        Ok(Self { git: remote.git, origin: url.origin(), batch, login, clients: Mutex::default() })
    }

    pub(super) fn batch_link(&self) -> &Link {
        &self.batch
    }

    pub(super) async fn get(&self, link: &Link) -> Result<Response> {
        self.follow(Method::GET, link, |request| request).await
    }

    pub(super) async fn post(&self, link: &Link, body: &Value) -> Result<Vec<u8>> {
        let complete = |request: RequestBuilder| {
            let request = request.header(ACCEPT, MEDIA_TYPE).header(CONTENT_TYPE, MEDIA_TYPE);
            request.body(body.to_string()).timeout(REQUEST_TIME_LIMIT)
        };
        body_of(self.follow(Method::POST, link, complete).await?).await
    }

    /// A streamed body can be sent only once, so no redirect is followed.
    pub(super) async fn put(
        &self,
        link: &Link,
        complete: impl FnOnce(RequestBuilder) -> RequestBuilder,
    ) -> Result<()> {
        let reply = self.send(Method::PUT, Url::parse(&link.href).ok(), link, complete).await?;
        self.accepted(reply).await.map(drop)
    }

    async fn follow(
        &self,
        method: Method,
        link: &Link,
        complete: impl Fn(RequestBuilder) -> RequestBuilder,
    ) -> Result<Response> {
        let mut reply = self.send(method.clone(), link.href.parse().ok(), link, &complete).await?;
        for _ in 0..MOST_REDIRECTS {
            let location = reply.headers().get(LOCATION).and_then(|it| it.to_str().ok());
            let Some(location) = location.filter(|_| reply.status().is_redirection()) else {
                break;
            };
            let next = reply.url().join(location).ok();
            reply = self.send(method.clone(), next, link, &complete).await?;
        }
        self.accepted(reply).await
    }

    async fn send(
        &self,
        method: Method,
        url: Option<Url>,
        link: &Link,
        complete: impl FnOnce(RequestBuilder) -> RequestBuilder,
    ) -> Result<Response> {
        let is_safe = |url: &Url| {
            url.scheme() == "https"
                || (url.scheme() == "http" && self.batch.href.starts_with("http:"))
        };
        let url = url.filter(is_safe).ok_or_else(|| {
            Error::refused("the forge names an LFS address that is not https")
                .with_hint("Check the public address in the forge's own settings.")
        })?;
        let (client, headers) = (self.client(&method, &url).await?, self.headers(link, &url));
        complete(client.request(method, url)).headers(headers).send().await.map_err(broken_off)
    }

    fn headers(&self, link: &Link, url: &Url) -> HeaderMap {
        let is_forge = url.origin() == self.origin;
        let is_links = Url::parse(&link.href).is_ok_and(|named| named.origin() == url.origin());
        let ours = (self.login.iter().filter(|_| is_forge))
            .map(|login| (AUTHORIZATION.as_str(), format!("Basic {}", login.encoded.expose())));
        // Gitea copies the request's own credential into each link.
        let theirs = (link.header.iter().flatten())
            .filter(|(_, value)| is_links && (is_forge || self.masked(value) == **value))
            .map(|(name, value)| (name.as_str(), value.clone()));
        let mut headers = HeaderMap::new();
        for (name, value) in ours.chain(theirs) {
            if let (Ok(name), Ok(mut value)) =
                (name.parse::<HeaderName>(), HeaderValue::try_from(value))
            {
                value.set_sensitive(true);
                headers.insert(name, value);
            }
        }
        // How the body is framed is ours to say.
        headers.remove(TRANSFER_ENCODING);
        headers.remove(CONTENT_LENGTH);
        headers
    }

    async fn client(&self, method: &Method, url: &Url) -> Result<Client> {
        let (mut clients, key) = (self.clients.lock().await, (url.origin(), method.clone()));
        if let Some(client) = clients.get(&key) {
            return Ok(client.clone());
        }
        let client = if method == Method::PUT {
            http_client::for_uploads(self.git, url).await?
        } else {
            http_client::for_host(self.git, url).await?
        };
        clients.insert(key, client.clone());
        Ok(client)
    }

    async fn accepted(&self, reply: Response) -> Result<Response> {
        let status = reply.status();
        if status.is_success() {
            return Ok(reply);
        }
        let body = body_of(reply).await.unwrap_or_default();
        let json: Value = serde_json::from_slice(&body).unwrap_or_default();
        let words = json["message"].as_str().or(status.canonical_reason()).unwrap_or_default();
        Err(self.failure("a Git LFS request", status.as_u16(), words))
    }

    pub(super) fn failure(&self, subject: &str, status: u16, words: &str) -> Error {
        let (kind, hint) = match status {
            401 | 403 if self.login.is_none() => (
                ErrorKind::Refused,
                "Give the repo a bot's token, or set up a git credential helper.",
            ),
            401 | 403 => {
                (ErrorKind::Refused, "Check that the credential may read and write the repository.")
            }
            404 | 501 => (ErrorKind::Refused, "Check that LFS is switched on for the repository."),
            413 | 422 | 507 => (ErrorKind::Refused, "Check the forge's limits on LFS storage."),
            _ => (ErrorKind::Forge, "Try again later."),
        };
        let words = safe_line(&self.masked(words));
        let problem = format!("the forge answered {status} for {subject}: {words:.LONGEST_QUOTE$}");
        Error::new(kind, problem).with_hint(hint)
    }

    fn masked(&self, text: &str) -> String {
        let secrets = self.login.iter().flat_map(|login| [&login.encoded, &login.password]);
        secrets.fold(text.to_owned(), |text, secret| text.replace(secret.expose(), "…"))
    }
}

async fn body_of(mut reply: Response) -> Result<Vec<u8>> {
    let mut body = Vec::new();
    while body.len() < LONGEST_REPLY
        && let Some(chunk) = reply.chunk().await.map_err(broken_off)?
    {
        body.extend(chunk);
    }
    Ok(body)
}

/// Leaves the URL out, since a signed one is a credential.
pub(super) fn broken_off(cause: reqwest::Error) -> Error {
    let causes = safe_line(&causes(&cause.without_url()));
    Error::new(ErrorKind::Forge, format!("the forge's LFS server does not answer: {causes}"))
        .with_hint("Check your network, then try again.")
}
