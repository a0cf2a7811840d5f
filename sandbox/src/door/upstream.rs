//! The proxy that this machine itself needs, as the usual variables name it.

use std::io;

use holdbay_config::Destination;
use http::{HeaderValue, Uri};
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::timeout;

use super::outside::CONNECT_TIME_LIMIT;
use crate::Host;

const LONGEST_HEAD: usize = 16 * 1024;

#[derive(Debug)]
pub(super) struct Upstream(Matcher);

pub(super) struct Proxy(Intercept);

impl Upstream {
    pub(super) fn of(host: &Host) -> Self {
        let variable = |name: &str| {
            let value = host.variable(name).or_else(|| host.variable(&name.to_uppercase()));
            value.unwrap_or_default().to_string_lossy().into_owned()
        };
        let matcher = Matcher::builder()
            .all(variable("all_proxy"))
            .http(variable("http_proxy"))
            .https(variable("https_proxy"))
            .no(variable("no_proxy"));
        Self(matcher.build())
    }

    pub(super) fn proxy_for(&self, scheme: &str, destination: &Destination) -> Option<Proxy> {
        let uri = Uri::try_from(format!("{scheme}://{destination}/")).ok()?;
        self.0.intercept(&uri).map(Proxy)
    }
}

impl Proxy {
    pub(super) fn credential(&self) -> Option<HeaderValue> {
        self.0.basic_auth().cloned()
    }

    pub(super) async fn connect(&self) -> io::Result<TcpStream> {
        let uri = self.0.uri();
        let Some(host) = uri.host().filter(|_| uri.scheme_str() == Some("http")) else {
            return Err(io::Error::other("this machine's proxy is not an http:// one"));
        };
        let address = format!("{host}:{}", uri.port_u16().unwrap_or(80));
        let stream = timeout(CONNECT_TIME_LIMIT, TcpStream::connect(address)).await?;
        let stream = stream
            .map_err(|cause| io::Error::other(format!("this machine's proxy is away: {cause}")))?;
        stream.set_nodelay(true)?;
        Ok(stream)
    }

    pub(super) async fn tunnel(&self, destination: &Destination) -> io::Result<TcpStream> {
        let mut stream = self.connect().await?;
        let credential = self.0.basic_auth().and_then(|value| value.to_str().ok());
        let credential = credential.map(|value| format!("Proxy-Authorization: {value}\r\n"));
        let request = format!(
            "CONNECT {destination} HTTP/1.1\r\nHost: {destination}\r\n{}\r\n",
            credential.unwrap_or_default()
        );
        stream.write_all(request.as_bytes()).await?;
        let head = timeout(CONNECT_TIME_LIMIT, read_head(&mut stream)).await??;
        match head.split_whitespace().nth(1).and_then(|status| status.parse::<u16>().ok()) {
            Some(200..300) => Ok(stream),
            Some(status) => Err(io::Error::other(format!("this machine's proxy said {status}"))),
            None => Err(io::Error::other("this machine's proxy did not answer in HTTP")),
        }
    }
}

/// A byte at a time, since what follows is the tunnel's.
async fn read_head(stream: &mut TcpStream) -> io::Result<String> {
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        if head.len() > LONGEST_HEAD {
            return Err(io::ErrorKind::InvalidData.into());
        }
        head.push(stream.read_u8().await?.into());
    }
    Ok(head)
}
