//! Edits to pipelines, recipes, scripts and settings, each with its near misses.

mod pipelines;
mod scripts;
mod settings;

use holdbay_config::Category;

use crate::testing::check_edit;

/// Checks the findings after `from` is replaced with `to` in a file.
#[track_caller]
fn check((path, text): (&str, &str), from: &str, to: &str, expected: &[&str]) {
    assert!(text.contains(from), "{from} is not in {path}");
    check_edit(Category::CiWeakened, path, text, &text.replacen(from, to, 1), expected);
}
