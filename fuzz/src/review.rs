//! The files of a change, as the rules read them.

use holdbay_config::{Category, ReviewSettings};
use holdbay_reviewer::fuzzing::{self, masker_for, secrets_in};
use holdbay_reviewer::report::{self, Snippets};
use holdbay_reviewer::text::{safe_line, safe_lines, without_styling};
use holdbay_reviewer::{CheckStatus, review};

use crate::history::History;
use crate::input::{parts, text};
use crate::promises::{assert_fit_to_store, assert_one_line, assert_printable};

/// Every rule, on a [`History`].
pub(crate) fn change(input: &[u8]) {
    review_for(&[], input);
}

/// The rules that compare test inventories, which run faster alone.
pub(crate) fn source_change(input: &[u8]) {
    use Category::{AssertionWeakened, HollowTest, Stub, TestDeleted, TestDisabled};
    review_for(&[TestDisabled, TestDeleted, AssertionWeakened, HollowTest, Stub], input);
}

fn review_for(categories: &[Category], input: &[u8]) {
    let Some(History { repo, change, .. }) = &History::of(input) else { return };
    let report = review(repo, change, &ReviewSettings::default(), categories);
    for check in &report.checks {
        assert_ne!(check.status, CheckStatus::Failed, "{}", check.detail);
        assert_one_line(&check.detail);
    }
    assert_fit_to_store(&report.findings);
    let shown = report::text(&report, &Snippets::read(repo, change, &report));
    assert_printable(&without_styling(&shown));
}

/// Two parts: a path, and a file of settings, dependencies or CI.
pub(crate) fn project_file(input: &[u8]) {
    let [path, content] = parts(input).map(text);
    fuzzing::project_file(&path, &content);
}

/// Two parts, and a token on a line between them. Nothing around it keeps it from being masked.
pub(crate) fn secrets(input: &[u8]) {
    const BODY: &str = "k3Vq9XzT7mLw2RbN8cYd5HsJ4fGp6AeU1oKi";
    let ranges = secrets_in(input);
    assert!(ranges.iter().all(|range| !range.is_empty() && range.end <= input.len()));
    assert!(ranges.is_sorted_by(|one, next| one.end <= next.start), "{ranges:?}");

    let [before, after] = parts(input).map(text);
    let whole = format!("{before}\nghp_{BODY}\n{after}");
    let for_model = masker_for(&whole).mask(&whole);
    assert_eq!(for_model.matches('\n').count(), whole.matches('\n').count());
    let is_given = input.windows(BODY.len()).any(|bytes| bytes == BODY.as_bytes());
    for masked in [for_model, safe_lines(&whole)] {
        assert_printable(&masked);
        assert!(is_given || !masked.contains(BODY), "{masked:?}");
    }
    assert_one_line(&safe_line(&without_styling(&before)));
}
