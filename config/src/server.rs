//! The `[server]` table.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::num::NonZero;
use std::time::Duration;

use ipnet::IpNet;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use url::Url;

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ServerSettings {
    #[serde(deserialize_with = "address")]
    pub listen: SocketAddr,
    /// Lets `listen` be an address that other machines can reach.
    pub allow_cleartext: bool,
    /// The peers whose `X-Forwarded-For` is believed.
    #[serde(deserialize_with = "networks")]
    pub trusted_proxies: Vec<IpNet>,
    /// How long a connection may take over its TLS handshake, or to bring a request's head.
    #[serde(deserialize_with = "positive_duration")]
    pub idle_timeout: Duration,
    /// How long a server that is told to stop goes on answering, while it says it is not ready.
    #[serde(deserialize_with = "duration")]
    pub stop_delay: Duration,
    /// How often each mirror reads its forge.
    #[serde(deserialize_with = "positive_duration")]
    pub refresh_every: Duration,
    /// How long `git push` waits for its review before that goes on as a job.
    #[serde(deserialize_with = "duration")]
    pub review_wait: Duration,
    /// How long one request to a forge's API may take.
    #[serde(deserialize_with = "positive_duration")]
    pub forge_timeout: Duration,
    /// How many checks may run in sandboxes at a time.
    pub checks_at_once: NonZero<u16>,
    /// Where forges and people elsewhere reach this server, with no final slash.
    #[serde(deserialize_with = "public_url")]
    pub public_url: Option<String>,
}

impl Default for ServerSettings {
    fn default() -> Self {
        Self {
            listen: (Ipv4Addr::LOCALHOST, 7700).into(),
            allow_cleartext: false,
            trusted_proxies: Vec::new(),
            // Longer than curl, reqwest and most load balancers keep a connection, so they close first.
            idle_timeout: Duration::from_mins(2),
            stop_delay: Duration::ZERO,
            refresh_every: Duration::from_mins(1),
            review_wait: Duration::from_secs(5),
            forge_timeout: Duration::from_secs(30),
            checks_at_once: const { NonZero::new(2).unwrap() },
            public_url: None,
        }
    }
}

impl ServerSettings {
    /// Reads an address as people write it: `127.0.0.1:7700`, `localhost:7700` or `:7700`.
    pub fn parse_listen(text: &str) -> Result<SocketAddr, String> {
        let on_loopback =
            text.strip_prefix("localhost:").or_else(|| text.strip_prefix(':')).unwrap_or(text);
        match on_loopback.parse::<u16>() {
            Ok(port) => Ok((Ipv4Addr::LOCALHOST, port).into()),
            Err(_) => text.parse().map_err(|_| {
                format!("{text:?} is not an address; write an IP address and a port, like 127.0.0.1:7700")
            }),
        }
    }

    /// Reads the address under which this server is reached, and drops any final slash.
    pub fn parse_public_url(text: &str) -> Result<String, String> {
        plain_url(text)
            .ok_or_else(|| "write the server's address like https://holdbay.example.org".to_owned())
    }
}

/// A web address without its final slash, unless it carries a credential, a query or a fragment.
pub(crate) fn plain_url(text: &str) -> Option<String> {
    let url = Url::parse(text.trim()).ok()?;
    let is_plain = ["http", "https"].contains(&url.scheme())
        && (url.username(), url.password(), url.query(), url.fragment()) == ("", None, None, None);
    is_plain.then(|| url.as_str().trim_end_matches('/').to_owned())
}

pub(crate) fn address<'de, D: Deserializer<'de>>(deserializer: D) -> Result<SocketAddr, D::Error> {
    ServerSettings::parse_listen(&String::deserialize(deserializer)?).map_err(D::Error::custom)
}

fn networks<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<IpNet>, D::Error> {
    let network = |text: &String| {
        text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from)).map_err(|_| {
            D::Error::custom(format!(
                r#"{text:?} is not an address or a network; write "127.0.0.1" or "10.0.0.0/8""#
            ))
        })
    };
    Vec::<String>::deserialize(deserializer)?.iter().map(network).collect()
}

fn public_url<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let text = String::deserialize(deserializer)?;
    ServerSettings::parse_public_url(&text).map(Some).map_err(D::Error::custom)
}

fn duration<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Duration, D::Error> {
    const ADVICE: &str = r#"write a duration in quotes, like "30s", "5m" or "8h""#;
    let text = String::deserialize(deserializer).map_err(|_| D::Error::custom(ADVICE))?;
    humantime::parse_duration(&text)
        .map_err(|_| D::Error::custom(format!("{text:?} is not a duration; {ADVICE}")))
}

pub(crate) fn positive_duration<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Duration, D::Error> {
    match duration(deserializer)? {
        Duration::ZERO => Err(D::Error::custom("this duration must be longer than zero")),
        positive => Ok(positive),
    }
}
