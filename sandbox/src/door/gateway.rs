//! Passes requests to the gateway's open routes, and to no others.

use std::time::Duration;

use holdbay_config::UrlPath;
use http::{Request, Response, header};
use hyper::body::{Body, Incoming};
use reqwest::Client;
use reqwest::redirect::Policy;
use url::{Host, Url};

use super::message::{self, Refusal, Reply};
use super::{Denial, remove_hop_headers};
use crate::{Error, Result};

/// Tells the gateway the host and port by which the job knows the door, for links that it gives.
pub const DOOR_HEADER: &str = "holdbay-door";

const CONNECT_TIME_LIMIT: Duration = Duration::from_secs(10);

#[derive(Debug)]
pub(super) struct GatewayRoutes {
    /// With no final slash.
    base: String,
    open: Vec<UrlPath>,
    client: Client,
}

impl GatewayRoutes {
    pub(super) fn new(url: &str, routes: &[&str]) -> Result<Self> {
        let unusable = |cause: &dyn std::fmt::Display| {
            Error::new(format!("cannot lead the sandbox to the gateway: {cause}"))
        };
        let url = Url::parse(url).map_err(|cause| unusable(&cause))?;
        let open = routes.iter().map(|route| UrlPath::try_from((*route).to_owned()));
        let mut client = Client::builder()
            .redirect(Policy::none())
            .no_gzip()
            .connect_timeout(CONNECT_TIME_LIMIT);
        if is_loopback(&url) {
            client = client.no_proxy();
        }
        if url.scheme() == "http" {
            // Loading the system's certificates is slow, and fails where there are none.
            client = client.tls_certs_only([]);
        }
        Ok(Self {
            base: url.as_str().trim_end_matches('/').to_owned(),
            open: open.collect::<Result<_, _>>().map_err(|cause| unusable(&cause))?,
            client: client.build().map_err(|cause| unusable(&cause))?,
        })
    }

    pub(super) async fn forward(&self, request: Request<Incoming>) -> Result<Reply, Refusal> {
        let (mut head, body) = request.into_parts();
        let path = UrlPath::parse(head.uri.path())
            .filter(|path| self.open.iter().any(|route| path.is_under(route)))
            .ok_or_else(|| Denial::of_route(head.uri.path()))?;
        let query = head.uri.query().map(|query| format!("?{query}")).unwrap_or_default();

        remove_hop_headers(&mut head.headers);
        head.headers.remove(header::COOKIE);
        if let Some(door) = head.headers.remove(header::HOST) {
            head.headers.insert(DOOR_HEADER, door);
        }
        let url = format!("{}{path}{query}", self.base);
        let mut request = self.client.request(head.method, url).headers(head.headers);
        if !body.is_end_stream() {
            request = request.body(reqwest::Body::wrap(body));
        }
        let reply = request.send().await;
        let reply = reply.map_err(|error| Refusal::unreachable("the gateway", &error))?;
        Ok(message::passed_on(Response::<reqwest::Body>::from(reply)))
    }
}

fn is_loopback(url: &Url) -> bool {
    url.host().is_some_and(|host| match host {
        Host::Domain(name) => name == "localhost",
        Host::Ipv4(address) => address.is_loopback(),
        Host::Ipv6(address) => address.is_loopback(),
    })
}
