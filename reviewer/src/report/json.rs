//! Version 1 of the JSON report. Scripts depend on it, so it has types of its own: fields may be
//! added here, but a change to [`Report`] must never rename or drop one.

use serde::Serialize;

use crate::{Check, Finding, Report};

pub fn json(report: &Report) -> String {
    let document = Document {
        version: 1,
        findings: report.findings.iter().map(FindingV1::from).collect(),
        checks: report.checks.iter().map(CheckV1::from).collect(),
    };
    serde_json::to_string_pretty(&document).expect("strings and numbers always serialise")
}

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    findings: Vec<FindingV1<'a>>,
    checks: Vec<CheckV1<'a>>,
}

#[derive(Serialize)]
struct FindingV1<'a> {
    rule: &'a str,
    category: &'static str,
    severity: &'static str,
    confidence: &'static str,
    path: Option<&'a str>,
    line: Option<u32>,
    side: &'static str,
    commit: Option<&'a str>,
    message: &'a str,
    advice: &'a str,
    fingerprint: &'a str,
}

impl<'a> From<&'a Finding> for FindingV1<'a> {
    fn from(finding: &'a Finding) -> Self {
        Self {
            rule: &finding.rule,
            category: finding.category.into(),
            severity: finding.severity.into(),
            confidence: finding.confidence.into(),
            path: finding.path.as_deref(),
            line: finding.line,
            side: finding.side.into(),
            commit: finding.commit.as_deref(),
            message: &finding.message,
            advice: &finding.advice,
            fingerprint: &finding.fingerprint,
        }
    }
}

#[derive(Serialize)]
struct CheckV1<'a> {
    name: &'a str,
    status: &'static str,
    detail: &'a str,
}

impl<'a> From<&'a Check> for CheckV1<'a> {
    fn from(check: &'a Check) -> Self {
        Self { name: check.name.as_str(), status: check.status.into(), detail: &check.detail }
    }
}
