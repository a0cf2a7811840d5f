//! Points in time, in a form that both databases store alike.

use std::fmt;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

/// Milliseconds since 1970. It shows as RFC 3339, in UTC.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Timestamp(pub(crate) i64);

impl Timestamp {
    /// The end of the year 9999, beyond which RFC 3339 has no form.
    const LATEST: i64 = 253_402_300_799_000;

    pub fn now() -> Self {
        Self(0).plus(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default())
    }

    pub fn from_unix_seconds(seconds: i64) -> Self {
        Self(seconds.saturating_mul(1000).clamp(0, Self::LATEST))
    }

    #[must_use]
    pub fn plus(self, duration: Duration) -> Self {
        let millis = i64::try_from(duration.as_millis()).unwrap_or(i64::MAX);
        Self(self.0.saturating_add(millis).min(Self::LATEST))
    }

    pub(crate) fn minus(self, duration: Duration) -> Self {
        Self(0).plus(self.since(Self(0)).saturating_sub(duration))
    }

    /// Whole days since 1970, in UTC.
    pub(crate) fn day(self) -> i64 {
        self.0 / 86_400_000
    }

    /// How long after `earlier` this is, or zero.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_millis(u64::try_from(self.0 - earlier.0).unwrap_or(0))
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        humantime::format_rfc3339_seconds(SystemTime::UNIX_EPOCH + self.since(Self(0))).fmt(f)
    }
}
