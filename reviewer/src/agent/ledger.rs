//! Gathers the answers into one outcome, and says what was reviewed and what was not.

use std::collections::HashSet;

use holdbay_config::{Category, CheckName, Severity};

use super::cache::Finished;
use super::citation::Citation;
use super::diff::Diff;
use super::prompt::Question;
use super::size::clip;
use super::view::View;
use super::{Conversation, Outcome, Pointer, Settings, Transcript};
use crate::text::{self, count};
use crate::{Check, CheckStatus, Finding};

const NAMED_PATHS: usize = 20;
const MOST_POINTERS: usize = 5;
const LONGEST_SUMMARY: usize = 1200;

pub(super) struct Ledger<'a> {
    settings: Settings<'a>,
    findings: Vec<Finding>,
    /// From earlier reviews.
    carried: Vec<Finding>,
    summaries: Vec<String>,
    look_first: Vec<Pointer>,
    conversations: Vec<Conversation>,
    failure: Option<String>,
    /// What should have been reviewed and was not. Any of it fails the check.
    left_out: Vec<String>,
    files: usize,
    parts: usize,
    tool_calls: usize,
    dropped: usize,
    /// Sentences on the limits of this review.
    caveats: Vec<String>,
}

impl<'a> Ledger<'a> {
    pub(super) fn new(settings: Settings<'a>) -> Self {
        Self {
            settings,
            findings: Vec::new(),
            carried: Vec::new(),
            summaries: Vec::new(),
            look_first: Vec::new(),
            conversations: Vec::new(),
            failure: None,
            left_out: Vec::new(),
            files: 0,
            parts: 0,
            tool_calls: 0,
            dropped: 0,
            caveats: Vec::new(),
        }
    }

    pub(super) fn plan(&mut self, diff: &Diff, parts: usize, is_task_cut: bool) {
        (self.files, self.parts) = (diff.headings.len(), parts);
        self.left_out.extend_from_slice(&diff.missed);
        for (heading, paths) in [
            ("Hidden from the model by the settings", &diff.hidden),
            ("Left alone by the settings", &diff.left_alone),
            ("Binary, so seen only by name", &diff.binary),
            ("Lockfiles with long diffs, seen only by name", &diff.lockfiles),
        ] {
            if !paths.is_empty() {
                self.caveat(&format!("{heading}: {}.", text::list(paths, NAMED_PATHS)));
            }
        }
        if is_task_cut {
            self.caveat("Only the start of the task's description fitted.");
        }
    }

    pub(super) fn enter(&mut self, question: &Question, finished: &Finished, view: &View<'_>) {
        let Finished { answer, lookups, had_tools, was_counted } = finished;
        for remark in &answer.findings {
            let finding = Citation::of(remark, view)
                .and_then(|it| it.into_finding(remark, question.category, self.settings.review));
            self.dropped += usize::from(finding.is_none());
            self.findings.extend(finding);
        }
        // What the person reads first must not come from a pass that the agent could talk to.
        if question.category == Category::Model {
            self.summaries.extend(Some(answer.summary.clone()).filter(|it| !it.is_empty()));
            let pointers = (answer.look_first.iter().take(MOST_POINTERS))
                .filter_map(|remark| Some(Citation::of(remark, view)?.into_pointer(remark)));
            self.look_first.extend(pointers);
        } else if self.parts > 1 {
            self.caveat("Claims were held against the list of files and each part's summary.");
        }
        self.tool_calls += lookups.len();
        if !had_tools {
            self.caveat("It had no tools, and worked from the diff alone.");
        }
        if !was_counted {
            self.caveat("The server counts no tokens, so they are estimated, and a cut prompt would not show.");
        }
    }

    pub(super) fn carry(&mut self, earlier: Vec<Finding>) {
        self.carried = earlier;
    }

    pub(super) fn file(&mut self, conversation: Conversation) {
        self.conversations.push(conversation);
    }

    pub(super) fn leave_out(&mut self, question: &Question) {
        self.left_out.extend_from_slice(&question.sources);
    }

    pub(super) fn fail(&mut self, cause: String) {
        self.failure.get_or_insert(cause);
    }

    pub(super) fn has_failed(&self) -> bool {
        self.failure.is_some()
    }

    pub(super) fn summaries(&self) -> &[String] {
        &self.summaries
    }

    pub(super) fn into_outcome(mut self) -> Outcome {
        self.add_carried();
        self.findings.sort_by(Finding::by_weight);
        keep_first(&mut self.findings, |finding| finding.fingerprint.clone());
        keep_first(&mut self.look_first, |pointer| (pointer.path.clone(), pointer.line));
        // Of many parts' pointers, those into files with findings are the ones to keep.
        let has_finding =
            |path: &String| self.findings.iter().any(|it| it.path.as_ref() == Some(path));
        self.look_first.sort_by_key(|pointer| !has_finding(&pointer.path));
        self.look_first.truncate(MOST_POINTERS);
        self.left_out.dedup();

        let status = match self.findings.first() {
            _ if self.failure.is_some() || !self.left_out.is_empty() => CheckStatus::Failed,
            Some(worst) if worst.severity > Severity::Note => CheckStatus::Flagged,
            _ => CheckStatus::Passed,
        };
        let model = text::safe_line(&self.settings.model.name);
        Outcome {
            check: Check { name: CheckName::Model, status, detail: self.detail(&model) },
            findings: self.findings,
            summary: clip(&self.summaries.join(" "), LONGEST_SUMMARY),
            look_first: self.look_first,
            usage: self.conversations.iter().map(|conversation| conversation.usage).sum(),
            transcript: Transcript { model, conversations: self.conversations },
        }
    }

    /// Adds those that this review did not report, or reported as less.
    fn add_carried(&mut self) {
        let mut carried = std::mem::take(&mut self.carried);
        carried.retain(|old| {
            let mut again = self.findings.iter().filter(|new| new.fingerprint == old.fingerprint);
            again.all(|new| new.severity < old.severity)
        });
        carried.sort_by(Finding::by_weight);
        keep_first(&mut carried, |finding| finding.fingerprint.clone());
        if !carried.is_empty() {
            self.caveat(&format!("Kept {} from earlier reviews.", count(carried.len(), "finding")));
        }
        self.findings.extend(carried);
    }

    fn detail(&self, model: &str) -> String {
        let mut sentences = vec![match &self.failure {
            Some(cause) => sentence(cause),
            None => format!(
                "{} in {}, read by {model} with {}.",
                count(self.files, "changed file"),
                count(self.parts, "part"),
                count(self.tool_calls, "tool call"),
            ),
        }];
        if !self.left_out.is_empty() {
            sentences.push(format!("Not reviewed: {}.", text::list(&self.left_out, NAMED_PATHS)));
        }
        let cached = self.conversations.iter().filter(|it| it.is_cached).count();
        if cached > 0 {
            sentences.push(format!("{} came from the cache.", count(cached, "answer")));
        }
        if self.dropped > 0 {
            let dropped = count(self.dropped, "finding");
            sentences.push(format!("Dropped {dropped} for citing no line that exists."));
        }
        sentences.extend_from_slice(&self.caveats);
        sentences.join(" ")
    }

    fn caveat(&mut self, sentence: &str) {
        if !self.caveats.iter().any(|known| known == sentence) {
            self.caveats.push(sentence.to_owned());
        }
    }
}

fn sentence(clause: &str) -> String {
    let mut rest = clause.trim_end_matches('.').chars();
    rest.next().into_iter().flat_map(char::to_uppercase).chain(rest).chain(['.']).collect()
}

fn keep_first<T, K: Eq + std::hash::Hash>(items: &mut Vec<T>, key: impl Fn(&T) -> K) {
    let mut seen = HashSet::new();
    items.retain(|item| seen.insert(key(item)));
}
