//! The `[server]` table.

use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ServerSettings {
    #[serde(deserialize_with = "address")]
    pub listen: SocketAddr,
    /// How often each mirror reads its forge.
    #[serde(deserialize_with = "positive_duration")]
    pub refresh_every: Duration,
    /// How long `git push` waits for its review before that goes on as a job.
    #[serde(deserialize_with = "duration")]
    pub review_wait: Duration,
}

impl Default for ServerSettings {
    fn default() -> Self {
        Self {
            listen: (Ipv4Addr::LOCALHOST, 7700).into(),
            refresh_every: Duration::from_mins(1),
            review_wait: Duration::from_secs(5),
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
}

fn address<'de, D: Deserializer<'de>>(deserializer: D) -> Result<SocketAddr, D::Error> {
    ServerSettings::parse_listen(&String::deserialize(deserializer)?).map_err(D::Error::custom)
}

fn duration<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Duration, D::Error> {
    const ADVICE: &str = r#"write a duration in quotes, like "30s", "5m" or "8h""#;
    let text = String::deserialize(deserializer).map_err(|_| D::Error::custom(ADVICE))?;
    humantime::parse_duration(&text)
        .map_err(|_| D::Error::custom(format!("{text:?} is not a duration; {ADVICE}")))
}

fn positive_duration<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Duration, D::Error> {
    match duration(deserializer)? {
        Duration::ZERO => Err(D::Error::custom("this duration must be longer than zero")),
        positive => Ok(positive),
    }
}
