//! The private parsers, for the targets in `fuzz/`.

use std::ops::Range;

pub use crate::evidence::fuzzing::junit;
pub use crate::secrets::gitleaks::fuzzing::gitleaks_rules;

use crate::manifest::Manifest;
use crate::structured::Format;
use crate::text::Masker;
use crate::{ci, secrets};

/// Where the secrets in any bytes are.
pub fn secrets_in(bytes: &[u8]) -> Vec<Range<usize>> {
    secrets::find(bytes).into_iter().map(|secret| secret.range).collect()
}

pub fn masker_for(text: &str) -> Masker {
    Masker::knowing_secrets_in([text])
}

/// Reads a file as each thing that its path makes it: settings, a manifest or a part of CI.
pub fn project_file(path: &str, text: &str) {
    let _tree = Format::of(path).map(|format| format.parse(text));
    let _facts = Manifest::at(path).map(|manifest| manifest.read(text));
    let _steps = ci::Kind::of(path).map(|kind| ci::Definition::read(kind, path, text));
}
