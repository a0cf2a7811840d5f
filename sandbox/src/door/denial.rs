//! What the door did not let through, and why.

use holdbay_config::Destination;
use http::StatusCode;
use serde::{Deserialize, Serialize};

use super::Witness;

/// Well beyond what a record keeps, so that a secret is masked there before it is cut.
const LONGEST_TARGET: usize = 1024;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Denial {
    /// `HOST:PORT` or a path. The job chose it, and could have put a secret in it.
    pub target: String,
    pub reason: DenialReason,
    /// The entry of the allow-list that was missing, if that is the reason.
    pub missing_entry: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[derive(strum::Display, strum::EnumString)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum DenialReason {
    NotAllowed,
    PrivateAddress,
    UnusableAddress,
    /// The name was allowed, so it did go to the resolver.
    Unresolved,
    OtherTlsName,
    ClosedRoute,
}

impl Denial {
    pub(super) fn of_host(destination: &Destination, reason: DenialReason) -> Self {
        let missing_entry = (reason == DenialReason::NotAllowed).then(|| destination.entry());
        Self { target: destination.as_spelled(), reason, missing_entry }
    }

    pub(super) fn of_route(path: &str) -> Self {
        let target = path.escape_default().take(LONGEST_TARGET).collect();
        Self { target, reason: DenialReason::ClosedRoute, missing_entry: None }
    }

    /// What was denied and why, and how to allow it where there is a way.
    pub fn explained(&self, witness: &dyn Witness) -> String {
        let advice = match (&self.missing_entry, self.reason) {
            (Some(entry), _) => witness.how_to_allow(entry),
            (None, DenialReason::PrivateAddress) => {
                "The operator can name it in `private_hosts`, under [access].".to_owned()
            }
            (None, _) => String::new(),
        };
        format!("{} was denied: {}. {advice}", self.target, self.reason.words()).trim_end().into()
    }

    /// A package manager tries again after a fault of the network, and not after a refusal.
    pub(super) fn status(&self) -> StatusCode {
        match self.reason {
            DenialReason::Unresolved => StatusCode::BAD_GATEWAY,
            _ => StatusCode::FORBIDDEN,
        }
    }
}

impl DenialReason {
    pub fn words(self) -> &'static str {
        match self {
            Self::NotAllowed => "it is not on the allow-list",
            Self::PrivateAddress => "it has a private address",
            Self::UnusableAddress => "its address is not that of one host",
            Self::Unresolved => "its name could not be resolved",
            Self::OtherTlsName => "the TLS handshake did not name the host that was connected to",
            Self::ClosedRoute => "it is not one of the gateway's routes for agents",
        }
    }
}
