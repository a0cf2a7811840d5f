//! The `[tls]` table.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::server::address;

/// A second listener, beside the one in the clear that clients on this machine use.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TlsSettings {
    #[serde(deserialize_with = "address")]
    pub listen: SocketAddr,
    /// In PEM: the server's own certificate, and then those of the authorities in between.
    pub certificate: PathBuf,
    pub key: PathBuf,
}

impl TlsSettings {
    pub(crate) fn anchor_files(&mut self, folder: &Path) {
        self.certificate = folder.join(&self.certificate);
        self.key = folder.join(&self.key);
    }
}
