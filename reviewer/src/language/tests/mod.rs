//! Holds each language to the same questions, through the rules that read its inventory.

mod csharp;
mod go;
mod java;
mod ruby;

use holdbay_config::Category::{HollowTest, Stub, TestDeleted, TestDisabled};

use crate::testing::check_files;

/// A file with one running test, or with one working function.
struct Sample {
    path: &'static str,
    text: &'static str,
}

impl Sample {
    /// Checks what is said when the first `old` becomes `new`.
    #[track_caller]
    fn edit(&self, old: &str, new: &str, expected: &[&str]) {
        assert!(self.text.contains(old), "the sample has no {old}");
        self.change(self.text, &self.text.replacen(old, new, 1), expected);
    }

    /// Checks what is said when `new` is put before the first `old`.
    #[track_caller]
    fn insert(&self, new: &str, old: &str, expected: &[&str]) {
        self.edit(old, &format!("{new}{old}"), expected);
    }

    #[track_caller]
    fn change(&self, before: &str, after: &str, expected: &[&str]) {
        check(&[(self.path, before)], &[(self.path, after)], expected);
    }

    #[track_caller]
    fn rename(&self, path: &str, expected: &[&str]) {
        check(&[(self.path, self.text)], &[(path, self.text)], expected);
    }
}

#[track_caller]
fn check(before: &[(&str, &str)], after: &[(&str, &str)], expected: &[&str]) {
    check_files(&[TestDisabled, TestDeleted, HollowTest, Stub], before, after, expected);
}
