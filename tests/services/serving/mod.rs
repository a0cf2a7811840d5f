//! Reaching the server from elsewhere: by its own TLS, and through nginx.

#![expect(clippy::unwrap_used, reason = "a failed step should fail its story")]

mod afar;
mod authority;
mod nginx;
mod tls;

use std::net::{Ipv4Addr, TcpListener};

/// `public_url` must name the port before anything listens on it.
fn free_port() -> u16 {
    TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap().local_addr().unwrap().port()
}
