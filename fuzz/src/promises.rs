//! What must hold of the output of many parsers.

use std::collections::HashSet;

use holdbay_reviewer::Finding;
use holdbay_reviewer::text::is_hidden;

#[track_caller]
pub(crate) fn assert_printable(text: &str) {
    assert!(!text.contains(is_hidden), "a hidden character is in {text:?}");
}

#[track_caller]
pub(crate) fn assert_one_line(text: &str) {
    assert_printable(text);
    assert!(!text.contains('\n'), "a line break is in {text:?}");
}

#[track_caller]
pub(crate) fn assert_fit_to_store(findings: &[Finding]) {
    let mut fingerprints = HashSet::new();
    for finding @ Finding { rule, path, message, advice, line, fingerprint, .. } in findings {
        [rule, message, advice].into_iter().chain(path).for_each(|text| assert_one_line(text));
        assert_ne!(*line, Some(0), "lines count from 1, in {finding:?}");
        assert!(fingerprints.insert(fingerprint), "a waiver would also cover {finding:?}");
    }
}
