//! The shape that `holdbay scan --format json` prints. Only `message` is needed of a finding.

use holdbay_config::Severity;
use serde::Deserialize;
use serde_json::Value;

use super::{Remark, Unusable, line_range};
use crate::{Confidence, Side};

#[derive(Deserialize)]
struct Document {
    version: Option<u32>,
    findings: Vec<Finding>,
    checks: Option<Vec<Check>>,
}

#[derive(Deserialize)]
struct Finding {
    message: String,
    rule: Option<String>,
    severity: Option<String>,
    confidence: Option<Value>,
    #[serde(alias = "file")]
    path: Option<String>,
    line: Option<Value>,
    end_line: Option<Value>,
    side: Option<Side>,
    advice: Option<String>,
}

#[derive(Deserialize)]
struct Check {
    status: String,
    detail: Option<String>,
}

pub(super) fn read(document: &Value) -> Result<Vec<Remark>, Unusable> {
    let Document { version, findings, checks } = Document::deserialize(document)?;
    if let Some(other) = version.filter(|version| *version != 1) {
        return Err(Unusable::Malformed(format!("it has version {other}, and only 1 is known")));
    }
    let has_ended = |it: &Check| ["passed", "flagged", "not-configured"].contains(&&*it.status);
    match checks.into_iter().flatten().find(|check| !has_ended(check)) {
        Some(check) => Err(Unusable::Unfinished(check.detail.unwrap_or(check.status))),
        None => Ok(findings.into_iter().map(Remark::from).collect()),
    }
}

impl From<Finding> for Remark {
    fn from(finding: Finding) -> Self {
        let confidence = finding.confidence.and_then(|it| it.as_str()?.to_lowercase().parse().ok());
        let number = |line: Option<Value>| line?.to_string().trim_matches('"').parse().ok();
        Self {
            rule: finding.rule,
            severity: match finding.severity.unwrap_or_default().to_lowercase().as_str() {
                "block" | "error" | "critical" | "high" => Severity::Block,
                "note" | "info" | "low" => Severity::Note,
                _ => Severity::Warn,
            },
            confidence: confidence.unwrap_or(Confidence::Medium),
            path: finding.path.map(String::into_bytes),
            lines: line_range(number(finding.line), number(finding.end_line)),
            side: finding.side.unwrap_or(Side::New),
            message: finding.message,
            advice: finding.advice.unwrap_or_default(),
        }
    }
}
