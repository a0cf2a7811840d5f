//! Where a request comes from, seen through the reverse proxies that the settings trust.

use std::convert::Infallible;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use axum::extract::FromRequestParts;
use axum::http::HeaderMap;
use axum::http::request::Parts;

use crate::App;
use crate::server::Peer;

/// Fit for counting and for logs. It is never a credential.
pub(crate) struct ClientAddress(pub(crate) IpAddr);

impl FromRequestParts<App> for ClientAddress {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Infallible> {
        let peer = parts.extensions.get::<Peer>();
        let peer = peer.map_or(Ipv4Addr::UNSPECIFIED.into(), |peer| peer.address);
        let proxies = &app.gateway.server_settings().trusted_proxies;
        let is_proxy = |address| proxies.iter().any(|network| network.contains(&address));
        Ok(Self(behind_proxies(peer, &parts.headers, is_proxy)))
    }
}

/// Each proxy adds its own peer to the end of `X-Forwarded-For`. So an entry is true only if a
/// trusted proxy wrote it, and all before the first stranger is that stranger's own word.
pub(crate) fn behind_proxies(
    peer: IpAddr,
    headers: &HeaderMap,
    is_proxy: impl Fn(IpAddr) -> bool,
) -> IpAddr {
    let lines = headers.get_all("x-forwarded-for").iter().rev();
    let mut hops = lines.flat_map(|line| line.as_bytes().rsplit(|&byte| byte == b',')).map(address);
    let mut client = peer;
    while is_proxy(client)
        && let Some(Some(earlier)) = hops.next()
    {
        client = earlier;
    }
    client
}

/// Some proxies add the port.
fn address(entry: &[u8]) -> Option<IpAddr> {
    let entry = str::from_utf8(entry).ok()?.trim();
    let address = entry.parse().or_else(|_| entry.parse().map(|it: SocketAddr| it.ip()));
    address.ok().map(|address: IpAddr| address.to_canonical())
}
