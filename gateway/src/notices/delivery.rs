//! One notice to one receiver, in its format. Webhooks follow <https://www.standardwebhooks.com>.
//!
//! No error here repeats the URL, or the receiver's reply, which may echo it.

use std::time::{Duration, SystemTime};

use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use holdbay_config::{NoticeFormat, Receiver};
use reqwest::header::CONTENT_TYPE;
use reqwest::{Client, RequestBuilder};
use serde_json::json;
use sha2::Sha256;
use url::Url;

use super::message::Message;
use crate::credentials::read_secret;
use crate::{Error, ErrorKind, Gateway, HostEnvironment, Result, Token, http_client};

const TIME_LIMIT: Duration = Duration::from_secs(15);
/// In bytes, as Standard Webhooks asks.
const SHORTEST_KEY: usize = 24;

/// A receiver with its secrets read. That is done for each notice, so a new one needs no restart.
pub(super) struct Target {
    url: Url,
    format: Format,
}

enum Format {
    Webhook(Box<Hmac<Sha256>>),
    Slack,
    Ntfy(Option<Token>),
}

impl Gateway {
    pub(super) async fn deliver(&self, message: &Message, receiver: &Receiver) -> Result<()> {
        let target = Target::read(receiver, self.0.git.host())?;
        let client = http_client::for_host(&self.0.git, &target.url).await?;
        let reply = target.request(&client, message).timeout(TIME_LIMIT).send().await;
        let reply = reply.map_err(|cause| {
            let causes = http_client::causes(&cause.without_url());
            Error::new(ErrorKind::Forge, format!("the receiver does not answer: {causes}"))
                .with_hint("Check its `url`, and your network or proxy.")
        })?;
        match reply.status() {
            status if status.is_success() => Ok(()),
            status => Err(Error::refused(format!("the receiver answered {status}"))
                .with_hint("Check its `url`, `format` and `secret`. No redirect is followed.")),
        }
    }
}

impl Target {
    pub(super) fn read(receiver: &Receiver, host: &HostEnvironment) -> Result<Self> {
        let url = Url::parse(read_secret(&receiver.url, host)?.expose()).ok();
        let url = url.filter(|url| ["https", "http"].contains(&url.scheme())).ok_or_else(|| {
            Error::invalid("its `url` is not a web address").with_hint("Begin it with https://.")
        })?;
        let secret =
            receiver.secret.as_ref().map(|source| read_secret(source, host)).transpose()?;
        let format = match receiver.format {
            NoticeFormat::Webhook => Format::Webhook(Box::new(signer(secret.as_ref())?)),
            NoticeFormat::Slack => Format::Slack,
            NoticeFormat::Ntfy => Format::Ntfy(secret),
        };
        Ok(Self { url, format })
    }

    fn request(self, client: &Client, message: &Message) -> RequestBuilder {
        let Message { id, text, link, event } = message;
        let request = client.post(self.url);
        match self.format {
            Format::Webhook(signer) => {
                let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
                let body = event.to_string();
                let signature = signer.chain_update(format!("{id}.{now}.{body}")).finalize();
                let signature = BASE64_STANDARD.encode(signature.into_bytes());
                request
                    .header("webhook-id", id)
                    .header("webhook-timestamp", now)
                    .header("webhook-signature", format!("v1,{signature}"))
                    .header(CONTENT_TYPE, "application/json")
                    .body(body)
            }
            Format::Slack => request.json(&json!({ "text": format!("{text} {link}") })),
            Format::Ntfy(token) => (token.iter())
                .fold(request, |request, token| request.bearer_auth(token.expose()))
                .header("title", "Holdbay")
                .header("click", link)
                .body(format!("{text}\n{link}")),
        }
    }
}

fn signer(secret: Option<&Token>) -> Result<Hmac<Sha256>> {
    let encoded = secret.map_or("", Token::expose).trim_start_matches("whsec_");
    let key = BASE64_STANDARD.decode(encoded).ok().filter(|key| key.len() >= SHORTEST_KEY);
    let key = key.ok_or_else(|| {
        Error::invalid(format!("its `secret` is not {SHORTEST_KEY} or more bytes in base64"))
            .with_hint("Make one with: echo whsec_$(openssl rand -base64 32)")
    })?;
    Hmac::new_from_slice(&key).map_err(Error::internal)
}
