//! Connections to allowed hosts. A name is resolved once, and only a judged address is dialled.

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use holdbay_config::{AllowList, Destination};
use http::uri::PathAndQuery;
use http::{HeaderValue, Request, StatusCode, Uri, header};
use hyper::body::Incoming;
use hyper_util::rt::TokioIo;
use tokio::net::{TcpStream, lookup_host};
use tokio::time::{sleep, timeout};

use super::address::{Reach, reach_of};
use super::message::{self, Refusal, Reply};
use super::upstream::{Proxy, Upstream};
use super::{Denial, DenialReason, Witness, remove_hop_headers};
use crate::Host;

pub(super) const CONNECT_TIME_LIMIT: Duration = Duration::from_secs(20);
/// How long one address has to itself before the next is tried too, as in RFC 8305.
const HEAD_START: Duration = Duration::from_millis(250);

#[derive(Debug)]
pub(super) struct Outside {
    allowed: AllowList,
    private: AllowList,
    upstream: Upstream,
}

enum Route {
    Direct(Vec<SocketAddr>),
    Through(Proxy),
}

impl Outside {
    pub(super) fn new(allowed: AllowList, private: AllowList, host: &Host) -> Self {
        Self { allowed, private, upstream: Upstream::of(host) }
    }

    pub(super) async fn tunnel(
        &self,
        destination: &Destination,
        witness: &dyn Witness,
    ) -> Result<TcpStream, Refusal> {
        let stream = match self.admit("https", destination, witness).await? {
            Route::Direct(addresses) => dial(&addresses).await,
            Route::Through(proxy) => proxy.tunnel(destination).await,
        };
        stream.map_err(|error| Refusal::unreachable(destination.as_spelled(), &error))
    }

    /// Passes on one request in plain HTTP.
    pub(super) async fn forward(
        &self,
        destination: &Destination,
        mut request: Request<Incoming>,
        witness: &dyn Witness,
    ) -> Result<Reply, Refusal> {
        let route = self.admit("http", destination, witness).await?;
        let exchange = async {
            let path = request.uri().path_and_query().map_or("/", PathAndQuery::as_str).to_owned();
            let authority = destination.to_string();
            let authority = authority.strip_suffix(":80").unwrap_or(&authority);
            let headers = request.headers_mut();
            remove_hop_headers(headers);
            // The job's own could name another site at the same address.
            headers.insert(header::HOST, HeaderValue::try_from(authority)?);
            let (stream, target) = match route {
                Route::Direct(addresses) => (dial(&addresses).await?, path),
                Route::Through(proxy) => {
                    headers.extend(proxy.credential().map(|it| (header::PROXY_AUTHORIZATION, it)));
                    (proxy.connect().await?, format!("http://{authority}{path}"))
                }
            };
            *request.uri_mut() = Uri::try_from(target)?;
            let (mut sender, connection) =
                hyper::client::conn::http1::handshake(TokioIo::new(stream)).await?;
            // It ends with the reply's body, or when that is dropped.
            tokio::spawn(connection);
            Ok::<_, Box<dyn std::error::Error + Send + Sync>>(sender.send_request(request).await?)
        };
        let reply = exchange
            .await
            .map_err(|error| Refusal::unreachable(destination.as_spelled(), &*error))?;
        Ok(message::passed_on(reply))
    }

    async fn admit(
        &self,
        scheme: &str,
        destination: &Destination,
        witness: &dyn Witness,
    ) -> Result<Route, Refusal> {
        let denial = |reason| Denial::of_host(destination, reason);
        // Before the look-up, which would itself carry a name of the job's choosing outside.
        if !self.allowed.covers(destination) {
            return Err(denial(DenialReason::NotAllowed).into());
        }
        let addresses = resolve(destination).await;
        judge(&addresses, self.private.covers(destination)).map_err(denial)?;

        let is_local = addresses.iter().any(|address| address.ip().is_loopback());
        let route = match self.upstream.proxy_for(scheme, destination).filter(|_| !is_local) {
            // Behind a proxy, public names often resolve only there.
            Some(proxy) => Route::Through(proxy),
            None if addresses.is_empty() => return Err(denial(DenialReason::Unresolved).into()),
            None => Route::Direct(addresses),
        };
        witness.connecting(destination).await.map_err(|why| {
            let name = destination.as_spelled();
            let problem = format!("{name} was refused, since it cannot be recorded: {why}");
            Refusal::Failed(StatusCode::SERVICE_UNAVAILABLE, problem)
        })?;
        Ok(route)
    }
}

/// Empty if the name has no address.
async fn resolve(destination: &Destination) -> Vec<SocketAddr> {
    let found = timeout(CONNECT_TIME_LIMIT, lookup_host(destination.to_string())).await;
    found.into_iter().flatten().flatten().collect()
}

/// One bad address spoils a name, since whoever answers for the name chose them all.
fn judge(addresses: &[SocketAddr], may_be_private: bool) -> Result<(), DenialReason> {
    match addresses.iter().map(|address| reach_of(address.ip())).max() {
        Some(Reach::Never) => Err(DenialReason::UnusableAddress),
        Some(Reach::Private) if !may_be_private => Err(DenialReason::PrivateAddress),
        _ => Ok(()),
    }
}

async fn dial(addresses: &[SocketAddr]) -> io::Result<TcpStream> {
    let attempt = async |place: u32, address: SocketAddr| {
        if place > 0 {
            sleep(HEAD_START * place).await;
        }
        timeout(CONNECT_TIME_LIMIT, TcpStream::connect(address)).await?
    };
    let mut attempts = FuturesUnordered::new();
    for (place, &address) in (0..).zip(addresses) {
        attempts.push(attempt(place, address));
    }
    let mut failure = io::ErrorKind::AddrNotAvailable.into();
    while let Some(outcome) = attempts.next().await {
        match outcome {
            Ok(stream) => return stream.set_nodelay(true).map(|()| stream),
            Err(error) => failure = error,
        }
    }
    Err(failure)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_address_of_a_name_is_judged() {
        let verdict = |addresses: [&str; 2], may_be_private| {
            judge(&addresses.map(|it| SocketAddr::new(it.parse().unwrap(), 443)), may_be_private)
        };
        assert_eq!(verdict(["8.8.8.8", "2a04:4e42::1"], false), Ok(()));
        assert_eq!(verdict(["8.8.8.8", "10.0.0.1"], false), Err(DenialReason::PrivateAddress));
        assert_eq!(verdict(["8.8.8.8", "10.0.0.1"], true), Ok(()));
        assert_eq!(verdict(["10.0.0.1", "0.0.0.0"], true), Err(DenialReason::UnusableAddress));
    }
}
