//! The exceptions to an operator's rule: by what was matched, by path and by commit.

use std::ops::Range;

use git2::Oid;
use regex::bytes::Regex;
use serde::Deserialize;

use crate::secrets::{ahead, behind, leading, trailing};

/// How much of a very long line, on either side of a match, counts as its line.
const LONGEST_HALF_LINE: usize = 1024;

pub(super) struct Allowlist {
    /// Whether every criterion that is given must hold, and not just one.
    pub(super) needs_all: bool,
    pub(super) target: Target,
    pub(super) regexes: Vec<Regex>,
    /// In lower case.
    pub(super) stopwords: Vec<String>,
    pub(super) paths: Vec<Regex>,
    pub(super) commits: Vec<String>,
}

/// What the regexes are tried on.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Target {
    #[default]
    #[serde(alias = "")]
    Secret,
    Match,
    Line,
}

pub(super) enum Verdict {
    Excused,
    /// Excused wherever [`Allowlist::covers`] says so.
    DependsOnPlace,
    NotExcused,
}

impl Allowlist {
    pub(super) fn verdict(
        &self,
        text: &[u8],
        whole: Range<usize>,
        secret: Range<usize>,
    ) -> Verdict {
        let word = String::from_utf8_lossy(&text[secret.clone()]).to_lowercase();
        let target = &text[match self.target {
            Target::Secret => secret,
            Target::Match => whole,
            Target::Line => line_around(text, whole),
        }];
        let holds = self.combine([
            criterion(&self.regexes, |regex| regex.is_match(target)),
            criterion(&self.stopwords, |stopword| word.contains(stopword)),
        ]);
        let names_places = !self.paths.is_empty() || !self.commits.is_empty();
        match holds {
            Some(true) if !(self.needs_all && names_places) => Verdict::Excused,
            Some(false) if self.needs_all => Verdict::NotExcused,
            _ if names_places => Verdict::DependsOnPlace,
            _ => Verdict::NotExcused,
        }
    }

    pub(super) fn covers(&self, path: Option<&[u8]>, commit: Oid) -> bool {
        self.combine([
            criterion(&self.paths, |pattern| path.is_some_and(|path| pattern.is_match(path))),
            criterion(&self.commits, |id| id.eq_ignore_ascii_case(&commit.to_string())),
        ]) == Some(true)
    }

    /// Whether a file is excused with no match to look at.
    pub(super) fn excuses_file(&self, path: &[u8], commit: Oid) -> bool {
        let needs_match = self.needs_all && !(self.regexes.is_empty() && self.stopwords.is_empty());
        !needs_match && self.covers(Some(path), commit)
    }

    /// Whether the criteria hold, unless none is given.
    fn combine(&self, criteria: [Option<bool>; 2]) -> Option<bool> {
        criteria.into_iter().flatten().reduce(|a, b| if self.needs_all { a && b } else { a || b })
    }
}

/// Whether any item fits, unless there are none.
fn criterion<T>(items: &[T], fits: impl FnMut(&T) -> bool) -> Option<bool> {
    (!items.is_empty()).then(|| items.iter().any(fits))
}

fn line_around(text: &[u8], range: Range<usize>) -> Range<usize> {
    let is_in_line = |byte| byte != b'\n';
    range.start - trailing(behind(text, range.start, LONGEST_HALF_LINE), is_in_line)
        ..range.end + leading(ahead(text, range.end, LONGEST_HALF_LINE), is_in_line)
}
