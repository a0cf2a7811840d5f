//! One connection, from its handshake to its end. Each is a task of its own, and holds up no other.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::Request;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::Watcher;
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_rustls::Accept;
use tokio_util::sync::CancellationToken;

use super::stall::StallGuard;
use crate::App;
use crate::metrics::Traffic;

/// The most that a connection buffers in each direction, and so the longest head of a request.
const LARGEST_BUFFER: usize = 128 << 10;

/// The other end of a request's connection.
#[derive(Clone, Copy)]
pub(crate) struct Peer {
    pub(crate) address: IpAddr,
    pub(crate) is_encrypted: bool,
}

/// What all connections share.
pub(super) struct Connections {
    router: TowerToHyperService<Router>,
    http: http1::Builder,
    idle_timeout: Duration,
    stall_time: Duration,
    traffic: Arc<Traffic>,
    stop: CancellationToken,
}

impl Connections {
    pub(super) fn new(router: Router, app: &App, stop: CancellationToken) -> Self {
        let idle_timeout = app.gateway.server_settings().idle_timeout;
        let mut http = http1::Builder::new();
        // The clock also runs between requests, but never while one is being answered.
        http.timer(TokioTimer::new()).header_read_timeout(idle_timeout);
        http.max_buf_size(LARGEST_BUFFER);
        let (router, traffic) = (TowerToHyperService::new(router), app.traffic.clone());
        let stall_time = app.gateway.limits().stall_time;
        Self { router, http, idle_timeout, stall_time, traffic, stop }
    }

    pub(super) async fn plain(self: Arc<Self>, stream: TcpStream, from: SocketAddr, open: Watcher) {
        let _counted = self.traffic.connection();
        self.answer(stream, Peer::new(from, false), open).await;
    }

    pub(super) async fn encrypted(
        self: Arc<Self>,
        handshake: Accept<TcpStream>,
        from: SocketAddr,
        open: Watcher,
    ) {
        let _counted = self.traffic.connection();
        match self.stop.run_until_cancelled(timeout(self.idle_timeout, handshake)).await {
            Some(Ok(Ok(stream))) => self.answer(stream, Peer::new(from, true), open).await,
            Some(Ok(Err(error))) => tracing::debug!(%from, %error, "a TLS handshake failed"),
            Some(Err(_)) => tracing::debug!(%from, "a TLS handshake stalled"),
            None => {}
        }
    }

    async fn answer<S>(&self, stream: S, peer: Peer, open: Watcher)
    where
        S: AsyncRead + AsyncWrite + Unpin + 'static,
    {
        let router = self.router.clone();
        let service = service_fn(move |mut request: Request<Incoming>| {
            request.extensions_mut().insert(peer);
            router.call(request)
        });
        let stream = TokioIo::new(StallGuard::new(stream, self.stall_time));
        let connection = self.http.serve_connection(stream, service);
        if let Err(error) = open.watch(connection).await {
            tracing::debug!(from = %peer.address, %error, "a connection broke off");
        }
    }
}

impl Peer {
    /// A listener on IPv6 sees an IPv4 peer at a mapped address.
    fn new(from: SocketAddr, is_encrypted: bool) -> Self {
        Self { address: from.ip().to_canonical(), is_encrypted }
    }
}
