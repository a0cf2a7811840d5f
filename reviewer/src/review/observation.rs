//! What a rule says, before it is masked, weighed by the settings and fingerprinted.

use std::collections::HashMap;

use git2::Oid;
use holdbay_config::{ReviewSettings, Severity};
use sha2::{Digest, Sha256};

use crate::{Confidence, Finding, Rule, Side, text};

pub(crate) struct Observation {
    pub(crate) severity: Severity,
    pub(crate) confidence: Confidence,
    pub(crate) place: Place,
    /// The test or function that it is about, if any.
    pub(crate) symbol: String,
    /// What a person accepts by waiving it. The waiver lapses when this changes.
    pub(crate) content: String,
    pub(crate) message: String,
    pub(crate) advice: String,
}

#[derive(Clone)]
pub(crate) struct Place {
    pub(crate) path: Option<Vec<u8>>,
    pub(crate) line: Option<u32>,
    pub(crate) side: Side,
    pub(crate) commit: Option<Oid>,
}

impl Observation {
    pub(super) fn into_finding(
        self,
        rule: &Rule,
        settings: &ReviewSettings,
        fingerprints: &mut Fingerprints,
    ) -> Finding {
        let path = self.place.path.as_deref();
        Finding {
            rule: rule.name.to_owned(),
            category: rule.category,
            severity: settings.severity_of(rule.category, self.severity),
            confidence: self.confidence,
            path: path.map(text::safe_bytes),
            line: self.place.line,
            side: self.place.side,
            commit: self.place.commit.map(|id| id.to_string()),
            message: text::safe_line(&self.message),
            advice: text::safe_line(&self.advice),
            fingerprint: fingerprints.issue([
                rule.name.as_bytes(),
                path.unwrap_or_default(),
                self.symbol.as_bytes(),
                self.content.as_bytes(),
            ]),
        }
    }
}

/// Counts findings that are alike in all but their line, so that each has its own fingerprint.
#[derive(Default)]
pub(crate) struct Fingerprints(HashMap<[u8; 32], u64>);

impl Fingerprints {
    pub(crate) fn issue(&mut self, parts: [&[u8]; 4]) -> String {
        let mut hash = Sha256::new();
        for part in parts {
            hash.update((part.len() as u64).to_be_bytes());
            hash.update(part);
        }
        let occurrence = self.0.entry(hash.clone().finalize().into()).or_default();
        *occurrence += 1;
        hash.update(occurrence.to_be_bytes());
        hex::encode(&hash.finalize()[..8])
    }
}
