//! Keeps the remarks that are about the change, and makes findings of them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use git2::Repository;
use holdbay_config::{Category, CheckName, ReviewSettings, ReviewerScope, ReviewerSettings};

use super::Remark;
use crate::agent::{clip, digest};
use crate::change::{Change, Content, Edit, Entry, FileChange, FileDiff, entry_at};
use crate::text::{Masker, count, without_styling};
use crate::{Finding, Side};

/// The least severe go first, so this never lifts the last block.
const MOST_FINDINGS: usize = 200;
const LONGEST_RULE: usize = 120;
const LONGEST_TEXT: usize = 500;

pub struct Placer<'a> {
    pub repo: &'a Repository,
    pub change: &'a Change,
    pub name: CheckName,
    pub settings: &'a ReviewerSettings,
    pub review: &'a ReviewSettings,
    pub masker: &'a Masker,
    /// Where the reviewer saw the revision's files.
    pub project: &'a Path,
}

#[derive(Debug)]
pub struct Placed {
    pub findings: Vec<Finding>,
    /// What was reported, and what was left out.
    pub detail: String,
}

/// A remark that stays, with the file that it is in and a digest of the line that it is on.
struct Kept<'a> {
    remark: &'a Remark,
    entry: Option<Entry>,
    code: Option<String>,
}

impl Placer<'_> {
    pub fn place(&self, remarks: &[Remark]) -> Result<Placed, git2::Error> {
        let mut by_file = BTreeMap::<_, Vec<&Remark>>::new();
        for remark in remarks {
            let path = remark.path.as_deref().and_then(|path| self.within_project(path));
            by_file.entry((path, remark.side == Side::Old)).or_default().push(remark);
        }
        let sides = self.change.files.iter().flat_map(|file| {
            let sides = [(&file.new, false), (&file.old, true)].into_iter();
            sides.filter_map(move |(entry, is_old)| Some(((&*entry.as_ref()?.path, is_old), file)))
        });
        let changed: HashMap<(&[u8], bool), &FileChange> = sides.collect();

        let (mut kept, mut left_alone) = (Vec::new(), 0);
        for ((path, is_old), remarks) in by_file {
            let commit = if is_old { self.change.merge_base } else { self.change.head };
            let tree = self.repo.find_commit(commit)?.tree()?;
            match path.map(|path| entry_at(self.repo, &tree, &path)).transpose()?.flatten() {
                Some(entry) if self.review.leave_alone.contains(&entry.path) => {
                    left_alone += remarks.len();
                }
                Some(entry) => {
                    let file = changed.get(&(&*entry.path, is_old)).copied();
                    kept.extend(self.in_file(&entry, file, is_old, remarks)?);
                }
                // Nothing shows that it is about something else than the change.
                None => kept.extend(remarks.into_iter().map(|remark| Kept {
                    remark,
                    entry: None,
                    code: None,
                })),
            }
        }

        let mut detail = format!("It reported {}.", count(remarks.len(), "finding"));
        let outside = match self.settings.scope {
            ReviewerScope::ChangedLines => "outside the changed lines",
            _ => "outside the changed files",
        };
        let left_out = [
            (remarks.len() - kept.len() - left_alone, outside),
            (left_alone, "in paths that the settings leave alone"),
            (kept.len().saturating_sub(MOST_FINDINGS), "of the least severe, as too many"),
        ];
        let left_out = left_out.iter().filter(|(number, _)| *number > 0);
        let left_out: Vec<_> = left_out.map(|(number, why)| format!("{number} {why}")).collect();
        if !left_out.is_empty() {
            detail = format!("{detail} Left out: {}.", left_out.join(", "));
        }
        Ok(Placed { findings: self.findings(kept), detail })
    }

    fn within_project(&self, path: &[u8]) -> Option<Vec<u8>> {
        let root = [self.project.as_os_str().as_encoded_bytes(), b"/"].concat();
        let path = path.strip_prefix(&*root).or((!path.starts_with(b"/")).then_some(path))?;
        let names = path.split(|byte| *byte == b'/').filter(|name| !matches!(*name, b"" | b"."));
        Some(names.collect::<Vec<_>>().join(&b'/'))
    }

    /// `file` is how the change touches it, if it does.
    fn in_file<'a>(
        &self,
        entry: &Entry,
        file: Option<&FileChange>,
        is_old: bool,
        mut remarks: Vec<&'a Remark>,
    ) -> Result<Vec<Kept<'a>>, git2::Error> {
        let (content, edits) = match file {
            Some(file) => {
                let FileDiff { old, new, edits } = file.load(self.repo)?;
                (if is_old { old } else { new }, edits)
            }
            None if self.settings.scope != ReviewerScope::Everything => return Ok(Vec::new()),
            None => (Content::read(&self.repo.odb()?, Some(entry))?, Vec::new()),
        };
        let text = content.text().unwrap_or_default();
        let lines: Vec<&str> = text.lines().collect();
        let line = |remark: &Remark| lines.get(remark.lines?.0 as usize - 1);
        // A tool may also end a line at a bare CR, and then its numbers are not the diff's.
        let counts_alike = !text.contains('\r') || !lines.iter().any(|line| line.contains('\r'));
        if self.settings.scope == ReviewerScope::ChangedLines && counts_alike {
            remarks.retain(|remark| {
                let known = remark.lines.filter(|_| line(remark).is_some());
                known.is_none_or(|lines| edits.iter().any(|edit| touches(edit, is_old, lines)))
            });
        }
        remarks.sort_by_key(|remark| remark.lines);
        let keep = |remark| {
            let code = line(remark).map(|line| digest(&[line.trim()]));
            Kept { remark, entry: Some(entry.clone()), code }
        };
        Ok(remarks.into_iter().map(keep).collect())
    }

    fn findings(&self, mut kept: Vec<Kept<'_>>) -> Vec<Finding> {
        kept.sort_by_key(|kept| Reverse(kept.remark.severity));
        let mut occurrences = HashMap::<String, usize>::new();
        let findings = kept.iter().take(MOST_FINDINGS).map(|kept| {
            let identity = self.identity(kept);
            let occurrence = occurrences.entry(identity.clone()).or_default();
            *occurrence += 1;
            self.finding(kept, digest(&[&identity, &occurrence.to_string()])[..16].to_owned())
        });
        let mut findings: Vec<_> = findings.collect();
        findings.sort_by(Finding::by_weight);
        findings
    }

    /// Wording counts only where a rule and a line cannot stand for it, since it may vary.
    fn identity(&self, Kept { remark, entry, code }: &Kept<'_>) -> String {
        let path = entry.as_ref().map(|entry| &entry.path).or(remark.path.as_ref());
        let wording = if remark.rule.is_some() && code.is_some() { "" } else { &remark.message };
        let content = code.clone().or_else(|| Some(entry.as_ref()?.id.to_string()));
        digest(&[
            self.name.as_str(),
            remark.rule.as_deref().unwrap_or_default(),
            &path.map(hex::encode).unwrap_or_default(),
            &content.unwrap_or_default(),
            wording,
        ])
    }

    fn finding(&self, Kept { remark, entry, code }: &Kept<'_>, fingerprint: String) -> Finding {
        let tidy = |text: &str, longest| {
            let masked = self.masker.mask(&without_styling(text));
            clip(&masked.split_whitespace().collect::<Vec<_>>().join(" "), longest)
        };
        let rule = remark.rule.as_ref().map(|rule| tidy(rule, LONGEST_RULE));
        let message = match (remark.message.trim(), &remark.path) {
            ("", _) => rule.clone().unwrap_or_else(|| "It gave no message.".to_owned()),
            (message, Some(path)) if entry.is_none() => {
                format!("{}: {message}", String::from_utf8_lossy(path))
            }
            (message, _) => message.to_owned(),
        };
        let severity = self.review.severity_of(Category::External, remark.severity);
        Finding {
            rule: rule
                .map_or_else(|| self.name.to_string(), |rule| format!("{}/{rule}", self.name)),
            category: Category::External,
            severity: severity.min(self.settings.highest_severity),
            confidence: remark.confidence,
            path: entry.as_ref().map(Entry::display_path),
            line: remark.lines.filter(|_| code.is_some()).map(|(first, _)| first),
            side: if remark.side == Side::Old { Side::Old } else { Side::New },
            commit: None,
            message: tidy(&message, LONGEST_TEXT),
            advice: match tidy(&remark.advice, LONGEST_TEXT) {
                advice if advice.is_empty() => {
                    "Fix it, or tell a person why it is wrong.".to_owned()
                }
                advice => advice,
            },
            fingerprint,
        }
    }
}

/// Lines that were only taken out touch their neighbours.
fn touches(edit: &Edit, is_old: bool, (first, last): (u32, u32)) -> bool {
    let range = if is_old { &edit.old } else { &edit.new };
    let (from, to) = if range.is_empty() {
        (range.start, range.start + 1)
    } else {
        (range.start + 1, range.end)
    };
    first <= to && from <= last
}
