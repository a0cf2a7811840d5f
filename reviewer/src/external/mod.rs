//! Reads what another reviewer printed, as Holdbay's JSON or as SARIF, into findings on a change.
//!
//! Whatever casts doubt on the report as a whole is an error, so that it never reads as a pass.

mod json;
mod placing;
mod sarif;
#[cfg(test)]
mod tests;

use holdbay_config::Severity;
use serde_json::Value;

pub use placing::{Placed, Placer};

use crate::change::decode_utf16;
use crate::{Confidence, Side};

/// One finding in the reviewer's own words, which are neither masked nor bounded yet.
#[derive(Clone, Debug, PartialEq)]
pub struct Remark {
    rule: Option<String>,
    severity: Severity,
    confidence: Confidence,
    /// From the project's root, or absolute as the reviewer saw it.
    path: Option<Vec<u8>>,
    /// The first and the last, counted from 1.
    lines: Option<(u32, u32)>,
    side: Side,
    message: String,
    advice: String,
}

/// Each completes "its output …". Mask it, since it may quote the reviewer.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Unusable {
    #[error("is empty")]
    Empty,
    #[error("is not one whole JSON document: {0}")]
    NotJson(String),
    #[error("is neither SARIF nor an object with a list of `findings`")]
    UnknownShape,
    #[error("is malformed: {0}")]
    Malformed(String),
    #[error("says that it could not finish: {0}")]
    Unfinished(String),
}

pub fn parse(output: &[u8]) -> Result<Vec<Remark>, Unusable> {
    let text =
        decode_utf16(output).map_or_else(|| String::from_utf8_lossy(output), |it| it.0.into());
    let text = without_fence(text.trim_start_matches('\u{feff}').trim());
    if text.is_empty() {
        return Err(Unusable::Empty);
    }
    let document: Value =
        serde_json::from_str(text).map_err(|it| Unusable::NotJson(it.to_string()))?;
    match (document.get("runs"), document.get("findings")) {
        (Some(_), None) => sarif::read(&document),
        (None, Some(_)) => json::read(&document),
        _ => Err(Unusable::UnknownShape),
    }
}

/// Models like to answer in a Markdown block. Prose around one is not accepted, since it could hold
/// a second answer.
fn without_fence(text: &str) -> &str {
    let inner = text.strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    inner.map_or(text, |inner| inner.trim_start_matches("json").trim())
}

impl From<serde_json::Error> for Unusable {
    fn from(cause: serde_json::Error) -> Self {
        Self::Malformed(cause.to_string())
    }
}

/// Some tools give line 0 for a whole file.
fn line_range(first: Option<u32>, last: Option<u32>) -> Option<(u32, u32)> {
    first.filter(|first| *first > 0).map(|first| (first, last.unwrap_or(first).max(first)))
}
