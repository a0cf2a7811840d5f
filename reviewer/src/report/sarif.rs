//! The report as SARIF 2.1.0, the OASIS format that code-scanning services read.

use holdbay_config::Severity;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::agent::{KINDS, Kind};
use crate::{Check, CheckStatus, Finding, RULES, Report, Rule, Side};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ESCAPED_IN_PATHS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn sarif(report: &Report) -> String {
    let has_failed = report.checks.iter().any(|check| check.status == CheckStatus::Failed);
    let log = json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "Holdbay",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": RULES.iter().map(rule).chain(KINDS.iter().map(kind)).collect::<Value>(),
            } },
            "invocations": [{
                "executionSuccessful": !has_failed,
                "toolExecutionNotifications": report.checks.iter().map(notification).collect::<Value>(),
            }],
            "results": report.findings.iter().map(result).collect::<Value>(),
        }],
    });
    format!("{log:#}")
}

fn rule(Rule { name, category, explanation, .. }: &Rule) -> Value {
    json!({
        "id": name,
        "shortDescription": { "text": name.replace('-', " ") },
        "fullDescription": { "text": explanation.what },
        "help": { "text": explanation.why },
        "properties": { "tags": [category] },
    })
}

fn kind(Kind { name, category, what, advice }: &Kind) -> Value {
    json!({
        "id": name,
        "shortDescription": { "text": name.replace('-', " ") },
        "fullDescription": { "text": what },
        "help": { "text": advice },
        "properties": { "tags": [category] },
    })
}

fn notification(Check { name, status, detail }: &Check) -> Value {
    let level = if *status == CheckStatus::Failed { "error" } else { "note" };
    json!({ "level": level, "message": { "text": format!("{name}: {status}. {detail}") } })
}

fn result(finding: &Finding) -> Value {
    let level = match finding.severity {
        Severity::Block => "error",
        Severity::Warn => "warning",
        Severity::Note => "note",
    };
    json!({
        "ruleId": finding.rule,
        "level": level,
        "message": { "text": format!("{}{}. {}", finding.message, whereabouts(finding), finding.advice) },
        "locations": [location(finding)],
        "partialFingerprints": { "holdbay/v1": finding.fingerprint },
        "properties": {
            "category": finding.category,
            "confidence": finding.confidence,
            "commit": finding.commit,
        },
    })
}

/// A viewer puts a region on the head's file, so a line of another version goes in the text.
fn whereabouts(finding: &Finding) -> String {
    let line = finding.line.map(|line| format!(", line {line}")).unwrap_or_default();
    match (finding.side, &finding.commit) {
        (Side::Old, _) => format!(" (before the change{line})"),
        (Side::History, Some(commit)) => format!(" (in commit {commit:.7}{line})"),
        _ => String::new(),
    }
}

fn location(finding: &Finding) -> Value {
    let Some(path) = &finding.path else {
        let commit = finding.commit.as_deref().unwrap_or("the change");
        return json!({ "logicalLocations": [{ "name": commit, "kind": "commit" }] });
    };
    let uri = utf8_percent_encode(path, ESCAPED_IN_PATHS).to_string();
    let mut physical = json!({ "artifactLocation": { "uri": uri, "uriBaseId": "%SRCROOT%" } });
    if let Some(line) = finding.line.filter(|_| finding.side == Side::New) {
        physical["region"] = json!({ "startLine": line });
    }
    json!({ "physicalLocation": physical })
}
