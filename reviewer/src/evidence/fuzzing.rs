//! The reader of test reports, for the targets in `fuzz/`.

use super::junit::Reader;
use super::results::Results;
use crate::text::Masker;

/// Each test's name and message. The tree has every file whose path starts with `tests/`.
pub fn junit(report: &[u8], masker: &Masker) -> Result<Vec<[String; 2]>, String> {
    let mut results = Results::default();
    Reader { masker, has_file: &|path| path.starts_with("tests/") }.read(report, &mut results)?;
    Ok(results.0.into_iter().map(|(name, case)| [name, case.message]).collect())
}
