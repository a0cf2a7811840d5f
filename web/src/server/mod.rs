//! Listens, and speaks HTTP/1.1 on each connection, in the clear or inside TLS.

mod certificate;
mod connection;
mod stall;

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use holdbay_gateway::Gateway;
use hyper_util::server::graceful::GracefulShutdown;
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio_util::sync::CancellationToken;

pub use certificate::Certificate;
pub(crate) use connection::Peer;

use crate::App;
use connection::Connections;

/// Thousands of agents come back together after a restart. The system may grant less.
const BACKLOG: u32 = 4096;
const PAUSE_AFTER_FAULT: Duration = Duration::from_secs(1);

/// The sockets that a gateway will be served on.
#[derive(Debug)]
pub struct Server {
    plain: TcpListener,
    address: SocketAddr,
    encrypted: Option<(TcpListener, Certificate)>,
}

impl Server {
    /// Listens in the clear.
    pub fn listen(address: SocketAddr) -> io::Result<Self> {
        let plain = bind(address)?;
        Ok(Self { address: plain.local_addr()?, plain, encrypted: None })
    }

    /// Listens with TLS as well, and returns the address that it got.
    pub fn listen_with_tls(
        &mut self,
        address: SocketAddr,
        certificate: Certificate,
    ) -> io::Result<SocketAddr> {
        let (listener, _) = self.encrypted.insert((bind(address)?, certificate));
        listener.local_addr()
    }

    /// Of the listener in the clear.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Answers requests until `stop` is cancelled and those under way have ended.
    pub async fn serve(self, gateway: Gateway, stop: CancellationToken) {
        self.run(gateway, crate::router, stop).await;
    }

    /// Answers only for health, metrics and grants, for as long as the process lives.
    pub async fn serve_as_worker(self, gateway: Gateway) {
        self.run(gateway, crate::workers_router, CancellationToken::new()).await;
    }

    async fn run(self, gateway: Gateway, router: fn(App) -> Router, stop: CancellationToken) {
        let app = App { gateway, address: self.address, traffic: Arc::default() };
        let router = router(app.clone());
        // The story that walks every route reads them here.
        tracing::trace!(?router, "routing");
        let connections = Arc::new(Connections::new(router, &app, stop.clone()));
        let open = GracefulShutdown::new();

        let plain = accept(self.plain, |stream, from| {
            tokio::spawn(connections.clone().plain(stream, from, open.watcher()));
        });
        let encrypted = async {
            let Some((listener, certificate)) = self.encrypted else { return };
            let accepting = accept(listener, |stream, from| {
                let handshake = certificate.acceptor().accept(stream);
                tokio::spawn(connections.clone().encrypted(handshake, from, open.watcher()));
            });
            tokio::join!(accepting, certificate.keep_current());
        };
        stop.run_until_cancelled(async { tokio::join!(plain, encrypted) }).await;

        app.gateway.dismiss_waiters();
        open.shutdown().await;
    }
}

fn bind(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

/// Goes on for ever, whatever fails.
async fn accept(listener: TcpListener, start: impl Fn(TcpStream, SocketAddr)) {
    use io::ErrorKind::{ConnectionAborted, ConnectionReset};
    loop {
        match listener.accept().await {
            Ok((stream, from)) => {
                // Git's exchanges are short and in lockstep, so a delayed packet would stall each one.
                stream.set_nodelay(true).ok();
                start(stream, from);
            }
            Err(error) if matches!(error.kind(), ConnectionAborted | ConnectionReset) => {}
            // As when no file is left to open. Those who call meanwhile wait in the backlog.
            Err(error) => {
                tracing::error!(%error, "cannot accept a connection; trying again");
                tokio::time::sleep(PAUSE_AFTER_FAULT).await;
            }
        }
    }
}
