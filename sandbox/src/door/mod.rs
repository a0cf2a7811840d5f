//! The one way out of a sandbox: an HTTP/1 proxy, as in RFC 9110 and RFC 9112.
//!
//! A request for a path goes to the gateway, if the path is under one of its open routes. `CONNECT`
//! and a request for a whole URL go to a host on the allow-list. All else is denied.

mod address;
mod denial;
#[cfg(feature = "fuzzing")]
pub(crate) mod fuzzing;
mod gateway;
mod message;
mod outside;
mod server_name;
#[cfg(test)]
mod tests;
mod upstream;
mod witness;

use std::convert::Infallible;
use std::sync::Arc;

use holdbay_config::{AllowList, Destination};
use http::{Method, Request, Response, StatusCode};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::upgrade::OnUpgrade;
use hyper_util::rt::TokioIo;
use tokio::io::{self, AsyncWriteExt, BufReader};
use tokio::net::{TcpStream, UnixStream};
use tokio::sync::mpsc;

pub use denial::{Denial, DenialReason};
pub use gateway::DOOR_HEADER;
pub use message::remove_hop_headers;
pub use witness::{DenialLog, Witness};

use crate::{Host, Result};
use gateway::GatewayRoutes;
use message::{Refusal, Reply};
use outside::Outside;

const BUFFER: usize = 64 * 1024;

#[derive(Clone, Debug)]
pub struct Door {
    gateway: Option<Arc<GatewayRoutes>>,
    outside: Arc<Outside>,
    witness: Arc<dyn Witness>,
}

/// A `CONNECT` that was let through, and begins once its reply has gone.
struct Tunnel {
    destination: Destination,
    inside: OnUpgrade,
    outside: TcpStream,
}

impl Door {
    /// Of the `allowed` hosts, only those that are also `private` may have a private address.
    pub fn new(
        allowed: AllowList,
        private: AllowList,
        host: &Host,
        witness: Arc<dyn Witness>,
    ) -> Self {
        Self { gateway: None, outside: Arc::new(Outside::new(allowed, private, host)), witness }
    }

    /// Passes requests for the paths under `routes` to the server at `url`.
    pub fn with_gateway(self, url: &str, routes: &[&str]) -> Result<Self> {
        Ok(Self { gateway: Some(Arc::new(GatewayRoutes::new(url, routes)?)), ..self })
    }

    /// Answers one connection from inside, to its end.
    pub(crate) async fn serve(self, stream: UnixStream) {
        // A tunnel runs here and not as a task, so that it ends when this future is dropped.
        let (tunnels, mut opened) = mpsc::unbounded_channel();
        let service = service_fn(|request| async {
            let reply = match self.answer(request, &tunnels).await {
                Ok(reply) => reply,
                Err(refusal) => self.refuse(refusal).await,
            };
            Ok::<_, Infallible>(reply)
        });
        let connection = http1::Builder::new().serve_connection(TokioIo::new(stream), service);
        // A job that hangs up or talks nonsense is no fault of ours.
        connection.with_upgrades().await.ok();
        if let Ok(tunnel) = opened.try_recv() {
            self.carry(tunnel).await.ok();
        }
    }

    async fn answer(
        &self,
        mut request: Request<Incoming>,
        tunnels: &mpsc::UnboundedSender<Tunnel>,
    ) -> Result<Reply, Refusal> {
        let uri = request.uri();
        let Some(host) = uri.host() else {
            return match &self.gateway {
                Some(gateway) => gateway.forward(request).await,
                None => Err(Denial::of_route(uri.path()).into()),
            };
        };
        let is_tunnel = request.method() == Method::CONNECT;
        let usual_port = (uri.scheme_str() == Some("http")).then_some(80);
        let port = uri.port_u16().or(usual_port).filter(|_| is_tunnel || usual_port.is_some());
        let destination = port.and_then(|port| Destination::new(host, port)).ok_or_else(|| {
            let problem = "ask for an http:// URL, or for CONNECT HOST:PORT".to_owned();
            Refusal::Failed(StatusCode::BAD_REQUEST, problem)
        })?;
        if !is_tunnel {
            return self.outside.forward(&destination, request, &*self.witness).await;
        }
        let outside = self.outside.tunnel(&destination, &*self.witness).await?;
        let inside = hyper::upgrade::on(&mut request);
        tunnels.send(Tunnel { destination, inside, outside }).ok();
        Ok(Response::new(message::text(String::new())))
    }

    async fn refuse(&self, refusal: Refusal) -> Reply {
        match refusal {
            Refusal::Failed(status, problem) => message::explanation(status, &problem),
            Refusal::Denied(denial) => {
                self.witness.denied(&denial).await;
                message::explanation(denial.status(), &denial.explained(&*self.witness))
            }
        }
    }

    async fn carry(&self, Tunnel { destination, inside, outside }: Tunnel) -> io::Result<()> {
        let (from_inside, mut to_inside) =
            io::split(TokioIo::new(inside.await.map_err(io::Error::other)?));
        let (from_outside, mut to_outside) = outside.into_split();
        let outward = async {
            let mut from_inside = BufReader::with_capacity(BUFFER, from_inside);
            let opening = server_name::read_opening(&mut from_inside).await?;
            if let Some(denial) = opening.denial_for(&destination) {
                self.witness.denied(&denial).await;
                return Err(io::ErrorKind::PermissionDenied.into());
            }
            to_outside.write_all(&opening.bytes).await?;
            io::copy_buf(&mut from_inside, &mut to_outside).await?;
            to_outside.shutdown().await
        };
        // It does not wait for the opening, since in some protocols the server speaks first.
        let inward = async {
            let mut from_outside = BufReader::with_capacity(BUFFER, from_outside);
            io::copy_buf(&mut from_outside, &mut to_inside).await?;
            to_inside.shutdown().await
        };
        tokio::try_join!(outward, inward).map(drop)
    }
}
