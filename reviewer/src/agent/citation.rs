//! Holds the model's remarks to lines that exist, and makes findings of them.

use std::collections::HashMap;

use holdbay_config::{Category, ReviewSettings, Severity};

use super::Pointer;
use super::answer::{Remark, side_named};
use super::cache::digest;
use super::kinds::Kind;
use super::view::{View, tidy};
use crate::change::FileChange;
use crate::{Confidence, Finding, Side};

/// A line that exists, and that the model was allowed to see.
pub(super) struct Citation {
    path: String,
    line: u32,
    side: Side,
    /// Stands for the path and the line's text, but not for its number.
    pub(super) identity: String,
}

impl Citation {
    pub(super) fn of(remark: &Remark, view: &View<'_>) -> Option<Self> {
        let name = tidy(remark.path.as_deref()?);
        let line = u32::try_from(remark.line?).ok()?;
        let changed = view.changed_file(name);
        // Only a file that has two versions leaves the model a choice.
        let side = match changed {
            Some(FileChange { old: Some(_), new: Some(new) }) if !view.hides(&new.path) => {
                side_named(&remark.side)
            }
            Some(FileChange { old: Some(_), .. }) => Side::Old,
            _ => Side::New,
        };
        let entry = view.file(side, name)?;
        let text = view.text(&entry)?;
        let lines = text.lines().map(str::trim);
        let index = line.checked_sub(1)? as usize;
        let content = lines.clone().nth(index)?;
        let occurrence = lines.take(index).filter(|&earlier| earlier == content).count();

        let path = changed.map_or_else(|| entry.display_path(), FileChange::display_path);
        let identity = identity(&path, side, content, occurrence);
        Some(Self { path, line, side, identity })
    }

    pub(super) fn into_finding(
        self,
        remark: &Remark,
        category: Category,
        settings: &ReviewSettings,
    ) -> Option<Finding> {
        let kind = Kind::named(&remark.kind, category)?;
        let is_note = remark.severity.eq_ignore_ascii_case("note");
        let severity = if is_note { Severity::Note } else { Severity::Warn };
        let message = if remark.explanation.is_empty() { kind.what } else { &remark.explanation };
        Some(Finding {
            rule: kind.name.to_owned(),
            category,
            severity: settings.severity_of(category, severity),
            confidence: remark.confidence.to_lowercase().parse().unwrap_or(Confidence::Low),
            path: Some(self.path),
            line: Some(self.line),
            side: self.side,
            commit: None,
            message: message.to_owned(),
            advice: kind.advice.to_owned(),
            fingerprint: fingerprint(kind.name, &self.identity),
        })
    }

    pub(super) fn into_pointer(self, remark: &Remark) -> Pointer {
        let Self { path, line, side, .. } = self;
        Pointer { path, line, side, reason: remark.explanation.clone() }
    }
}

/// Where the line of an earlier finding now is in its `file`, if it is still there.
pub(super) fn line_of(finding: &Finding, file: &FileChange, view: &View<'_>) -> Option<u32> {
    let entry = if finding.side == Side::Old { &file.old } else { &file.new };
    let text = view.text(entry.as_ref().filter(|entry| !view.hides(&entry.path))?)?;
    let (path, mut occurrences) = (file.display_path(), HashMap::new());
    text.lines().map(str::trim).zip(1..).find_map(|(content, number)| {
        let occurrence = *occurrences.entry(content).and_modify(|it| *it += 1).or_insert(0);
        let identity = identity(&path, finding.side, content, occurrence);
        (fingerprint(&finding.rule, &identity) == finding.fingerprint).then_some(number)
    })
}

fn identity(path: &str, side: Side, content: &str, occurrence: usize) -> String {
    digest(&[path, side.into(), content, &occurrence.to_string()])
}

fn fingerprint(kind: &str, identity: &str) -> String {
    digest(&[kind, identity])[..16].to_owned()
}
