//! Where a server listens, and whether what it is sent there can be read on the way.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};

use holdbay_config::{Config, ServerSettings};
use holdbay_web::{Certificate, Server};

use crate::error::{CliError, Result};

/// Addresses that have been vetted, and not yet bound.
pub(crate) struct Listening {
    plain: SocketAddr,
    encrypted: Option<(SocketAddr, Certificate)>,
}

impl Listening {
    /// It changes nothing, so it comes before the data folder is opened.
    pub(crate) fn plan(config: &Config) -> Result<Self> {
        let server = &config.server;
        let plain = Self::in_the_clear(server.listen, server)?;
        let Some(tls) = &config.tls else { return Ok(plain) };
        let public_url = server.public_url.as_ref().filter(|url| url.starts_with("https:"));
        let public_url = public_url.ok_or_else(|| {
            CliError::cannot_run(
                "[tls] needs an https `public_url` under [server], for links and for sign-in",
                "Write it with the name that the certificate is for, like \
                 https://holdbay.example.org:7443.",
            )
        })?;
        let certificate = Certificate::load(tls, public_url)?;
        Ok(Self { encrypted: Some((tls.listen, certificate)), ..plain })
    }

    pub(crate) fn in_the_clear(address: SocketAddr, server: &ServerSettings) -> Result<Self> {
        if is_loopback(address) || server.allow_cleartext {
            return Ok(Self { plain: address, encrypted: None });
        }
        Err(CliError::cannot_run(
            format!(
                "{address} is beyond loopback and in the clear, so whoever can read that network \
                 could read tokens"
            ),
            "Serve other machines with [tls] or a proxy, as docs/serving.md shows. On a network that \
             you trust, pass --allow-cleartext or set `allow_cleartext = true` under [server].",
        ))
    }

    pub(crate) fn bind(self) -> Result<Server> {
        let advice = "Choose another address with --listen, such as 127.0.0.1:7701.";
        let mut server = Server::listen(self.plain).map_err(unusable(self.plain, advice))?;
        if !is_loopback(self.plain) {
            tracing::warn!(address = %server.address(), "listening beyond loopback in the clear");
        }
        if let Some((address, certificate)) = self.encrypted {
            let advice = "Give `listen` under [tls] a port of its own. One below 1024 takes a \
                          privilege.";
            let address =
                server.listen_with_tls(address, certificate).map_err(unusable(address, advice))?;
            tracing::info!(%address, "listening with TLS");
        }
        Ok(server)
    }
}

/// By which clients on this machine reach the server. No certificate need name it.
pub(crate) fn local_url(server: &Server) -> String {
    let mut address = server.address();
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    format!("http://{address}")
}

fn is_loopback(address: SocketAddr) -> bool {
    address.ip().to_canonical().is_loopback()
}

fn unusable(address: SocketAddr, advice: &str) -> impl FnOnce(io::Error) -> CliError {
    move |cause| CliError::cannot_run(format!("cannot listen on {address}: {cause}"), advice)
}
