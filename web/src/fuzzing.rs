//! The private parsers, for the targets in `fuzz/`.

use std::net::IpAddr;

use axum::http::HeaderMap;
use holdbay_gateway::Token;

use crate::pages::markdown::{Author, render};

/// As a person's text, and as an agent's.
pub fn markdown(text: &str) -> [String; 2] {
    [Author::Person, Author::Agent].map(|author| render(text, author).0)
}

pub fn token_in(headers: &HeaderMap) -> Option<Token> {
    crate::auth::bearer_or_basic(headers)
}

/// Where a request is taken to come from, if only loopback is a trusted proxy.
pub fn client_address(peer: IpAddr, headers: &HeaderMap) -> IpAddr {
    crate::client_address::behind_proxies(peer, headers, |address| address.is_loopback())
}
