//! Reads the name that a tunnel's TLS handshake asks for, without taking part in it.
//!
//! Many sites share an address, so an allowed host's would otherwise lead to all of them.

use holdbay_config::Destination;
use rustls::server::Acceptor;
use tokio::io::{self, AsyncBufRead, AsyncBufReadExt};
use url::Host;

use super::{Denial, DenialReason};

/// The first byte of a TLS record that carries a handshake.
const HANDSHAKE: u8 = 22;

/// What the job sent first.
pub(super) struct Opening {
    /// What was read of it, and has yet to be passed on.
    pub(super) bytes: Vec<u8>,
    name: ServerName,
}

enum ServerName {
    /// It is not TLS, or names no server.
    Absent,
    Given(String),
    Unreadable,
}

pub(super) async fn read_opening(inside: &mut (impl AsyncBufRead + Unpin)) -> io::Result<Opening> {
    let mut bytes = Vec::new();
    if inside.fill_buf().await?.first() != Some(&HANDSHAKE) {
        return Ok(Opening { bytes, name: ServerName::Absent });
    }
    // It bounds the size of what it takes.
    let mut acceptor = Acceptor::default();
    let name = loop {
        let arrived = inside.fill_buf().await?;
        let taken = acceptor.read_tls(&mut &*arrived)?;
        if taken == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        bytes.extend(&arrived[..taken]);
        inside.consume(taken);
        match acceptor.accept() {
            Ok(None) => {}
            Ok(Some(accepted)) => {
                let name = accepted.client_hello().server_name().map(|it| spelled_in(&bytes, it));
                break name.map_or(ServerName::Absent, ServerName::Given);
            }
            Err(_) => break ServerName::Unreadable,
        }
    };
    Ok(Opening { bytes, name })
}

/// rustls gives a name in small letters, in which a secret would escape the mask.
fn spelled_in(bytes: &[u8], name: &str) -> String {
    let found =
        bytes.windows(name.len().max(1)).find(|it| it.eq_ignore_ascii_case(name.as_bytes()));
    String::from_utf8_lossy(found.unwrap_or(name.as_bytes())).into_owned()
}

impl Opening {
    pub(super) fn denial_for(&self, destination: &Destination) -> Option<Denial> {
        // Whoever allowed an address allowed all that answers there.
        if !matches!(destination.host(), Host::Domain(_)) {
            return None;
        }
        let asked = match &self.name {
            ServerName::Absent => return None,
            ServerName::Given(name) => Destination::new(name, destination.port()),
            ServerName::Unreadable => None,
        };
        (asked.as_ref().map(Destination::host) != Some(destination.host())).then(|| {
            Denial::of_host(asked.as_ref().unwrap_or(destination), DenialReason::OtherTlsName)
        })
    }
}
