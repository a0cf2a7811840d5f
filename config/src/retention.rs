//! The `[retention]` table.

use std::time::Duration;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

const ADVICE: &str = "write a number and a unit, like \"90d\" or \"6months\"";

/// How long finished work is kept. `None` is for ever.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RetentionSettings {
    /// For a task whose changes are all closed or merged.
    #[serde(deserialize_with = "period")]
    pub closed_changes: Option<Duration>,
    /// For an expired or revoked task that has no change.
    #[serde(deserialize_with = "period")]
    pub expired_tasks: Option<Duration>,
}

impl RetentionSettings {
    /// Refuses `6m`: whoever meant months would lose everything older than six minutes.
    pub fn parse_period(text: &str) -> Result<Duration, String> {
        let period = humantime::parse_duration(text)
            .map_err(|_| format!("{text:?} is not a length of time; {ADVICE}"))?;
        if text.split(|letter: char| !letter.is_alphabetic()).any(|unit| unit == "m") {
            return Err(format!("{text:?} could mean months or minutes; write `months` or `min`"));
        }
        Ok(period)
    }

    /// The shorter period, unless retention is off.
    pub fn shortest(self) -> Option<Duration> {
        self.closed_changes.into_iter().chain(self.expired_tasks).min()
    }
}

fn period<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Duration>, D::Error> {
    let text = String::deserialize(deserializer).map_err(|_| D::Error::custom(ADVICE))?;
    match RetentionSettings::parse_period(&text).map_err(D::Error::custom)? {
        // In many programs zero means never, and here it would mean at once.
        Duration::ZERO => Err(D::Error::custom("to keep them for ever, leave this setting out")),
        period => Ok(Some(period)),
    }
}
