//! The `[oidc]` table: signing in through an OpenID Connect provider.

use std::collections::BTreeMap;
use std::path::Path;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use url::{Host, Url};

use crate::server::plain_url;
use crate::{Role, SecretSource};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OidcSettings {
    name: Option<String>,
    /// Exactly as the provider spells it, since a final slash makes another issuer.
    #[serde(deserialize_with = "issuer")]
    pub issuer: String,
    pub client_id: String,
    #[serde(deserialize_with = "kept_elsewhere")]
    pub client_secret: SecretSource,
    #[serde(default, deserialize_with = "domains")]
    admit: BTreeMap<String, Role>,
}

impl OidcSettings {
    /// What the sign-in button calls the provider.
    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or_else(|| self.issuer.split('/').nth(2).unwrap_or_default())
    }

    /// The role in which anyone with a verified address at exactly this domain gets in.
    pub fn role_for_domain(&self, domain: &str) -> Option<Role> {
        self.admit.get(domain).copied()
    }

    /// Whether a client secret or a token can go to `url` unread.
    pub fn is_private(url: &Url) -> bool {
        let is_loopback = match url.host() {
            Some(Host::Domain(name)) => name == "localhost",
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            None => false,
        };
        url.scheme() == "https" || (url.scheme() == "http" && is_loopback)
    }

    pub(crate) fn anchor_secret_file(&mut self, folder: &Path) {
        self.client_secret.anchor(folder);
    }
}

fn issuer<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    let text = String::deserialize(deserializer)?;
    match plain_url(&text).and_then(|url| Url::parse(&url).ok()) {
        Some(url) if OidcSettings::is_private(&url) => Ok(text.trim().to_owned()),
        _ => Err(D::Error::custom("write the issuer as an https URL, like https://id.example.org")),
    }
}

fn kept_elsewhere<'de, D: Deserializer<'de>>(deserializer: D) -> Result<SecretSource, D::Error> {
    match SecretSource::deserialize(deserializer) {
        Ok(SecretSource::Text(_)) | Err(_) => Err(D::Error::custom(
            r#"keep the secret out of this file: write { file = "PATH" } or { env = "NAME" }"#,
        )),
        source => source,
    }
}

fn domains<'de, D: Deserializer<'de>>(table: D) -> Result<BTreeMap<String, Role>, D::Error> {
    let checked = |(domain, role): (String, Role)| {
        if domain.contains('.') && domain.chars().all(|c| c.is_alphanumeric() || ".-".contains(c)) {
            return Ok((domain.to_ascii_lowercase(), role));
        }
        Err(D::Error::custom(format!(
            r#"{domain:?} is not a domain; name each in full, like "example.org" = "viewer""#
        )))
    };
    BTreeMap::deserialize(table)?.into_iter().map(checked).collect()
}
