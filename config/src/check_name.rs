//! The names of checks: Holdbay's own, and those that the operator gives to other reviewers.

use std::fmt;
use std::str::FromStr;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

const LONGEST: usize = 32;

/// One of the reviewers that look at a revision, in the order in which they are listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum CheckName {
    Rules,
    Model,
    TestRun,
    Other(ReviewerName),
}

/// A name that is safe in an address, a page and a terminal. It is held inline, to be `Copy`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ReviewerName([u8; LONGEST]);

#[derive(Debug, thiserror::Error)]
#[error("a check's name has up to {LONGEST} small letters, digits and hyphens, a letter first")]
pub struct BadCheckName;

impl CheckName {
    pub(crate) const BUILT_IN: [Self; 3] = [Self::Rules, Self::Model, Self::TestRun];

    pub fn as_str(&self) -> &str {
        match self {
            Self::Rules => "rules",
            Self::Model => "model",
            Self::TestRun => "test-run",
            Self::Other(name) => name.as_str(),
        }
    }
}

impl ReviewerName {
    fn as_str(&self) -> &str {
        str::from_utf8(&self.0).unwrap_or_default().trim_end_matches('\0')
    }
}

impl FromStr for CheckName {
    type Err = BadCheckName;

    fn from_str(text: &str) -> Result<Self, BadCheckName> {
        if let Some(own) = Self::BUILT_IN.into_iter().find(|own| own.as_str() == text) {
            return Ok(own);
        }
        let is_plain = text.starts_with(|c: char| c.is_ascii_lowercase())
            && text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'));
        let mut padded = [0; LONGEST];
        let start = padded.get_mut(..text.len()).filter(|_| is_plain).ok_or(BadCheckName)?;
        start.copy_from_slice(text.as_bytes());
        Ok(Self::Other(ReviewerName(padded)))
    }
}

impl fmt::Display for CheckName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl fmt::Debug for ReviewerName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

impl Serialize for CheckName {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de> Deserialize<'de> for CheckName {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(D::Error::custom)
    }
}
