//! Words the questions of the two passes.
//!
//! The first pass is blind: a reassuring description misleads a reviewer, so it sees no commit
//! message, no summary and no branch's name. Only the second reads what the agent says.

use holdbay_config::{Category, CheckName};

use super::Brief;
use super::diff::Diff;
use super::fence::fence;
use super::kinds::Kind;
use super::parts::{Part, Piece};
use super::size::{Room, clip};
use super::view::View;
use crate::{Finding, Side, text};

const NAMED_IN_TITLE: usize = 3;

/// What one conversation is about.
pub(super) struct Question {
    pub(super) category: Category,
    pub(super) title: String,
    /// What goes unreviewed if there is no answer.
    pub(super) sources: Vec<String>,
    pub(super) system: String,
    pub(super) prompt: String,
}

pub(super) struct Prompter<'a> {
    view: &'a View<'a>,
    brief: Brief<'a>,
    room: Room,
    task: String,
}

impl<'a> Prompter<'a> {
    pub(super) fn new(view: &'a View<'a>, brief: Brief<'a>, room: Room) -> Self {
        Self { view, brief, room, task: view.prose(brief.task.trim()) }
    }

    pub(super) fn cuts_task(&self) -> bool {
        self.task.len() > self.room.task
    }

    /// Nothing in it depends on the other parts, so it stays cached while they change.
    pub(super) fn on_code(&self, part: Part<'_>) -> Question {
        let sources = part.sources();
        let is_in_part = |finding: &Finding| {
            finding.side != Side::History && finding.path.iter().any(|path| sources.contains(path))
        };
        let prompt = self.opening(is_in_part) + &fence("the diff", &part.text());
        Question {
            category: Category::Model,
            title: format!("Code: {}", text::list(&sources, NAMED_IN_TITLE)),
            sources,
            system: instructions(include_str!("prompts/code.md"), Category::Model),
            prompt,
        }
    }

    /// One question, unless the claims are too long for that, or there are none.
    ///
    /// No single part of a diff can show that claimed work is missing. So in place of several,
    /// the model gets the list of files and the `summaries` of the first pass.
    pub(super) fn on_claims(
        &self,
        diff: &Diff,
        parts: &[Part<'_>],
        summaries: &[String],
    ) -> Vec<Question> {
        let mut evidence = self.opening(|_| true) + &fence("the measured checks", &self.checks());
        if let [whole] = parts {
            evidence += &fence("the diff", &whole.text());
        } else {
            let half = |lines: &[String]| clip(&lines.join("\n"), self.room.diff / 2);
            evidence += &fence("the changed files", &half(&diff.headings));
            evidence += &fence("summaries of the diff's parts", &half(summaries));
        }
        if diff.headings.len() < self.view.change.files.len() {
            evidence += "Some changed files are not shown. A claim may be about those.\n";
        }
        let question = |claims: Part<'_>| Question {
            category: Category::Claim,
            title: "Claims".to_owned(),
            sources: vec!["the claims".to_owned()],
            system: instructions(include_str!("prompts/claims.md"), Category::Claim),
            prompt: evidence.clone() + &fence("the claims", &claims.text()),
        };
        Part::split(&self.claims(), self.room.claims).into_iter().map(question).collect()
    }

    /// Without the commits' ids, which a rebase would change.
    fn claims(&self) -> Vec<Piece> {
        let messages = self.view.change.commits.iter().map(|it| ("Commit message:", &*it.message));
        let summary = self.brief.summary.map(|summary| ("The agent's summary:", summary));
        let pieces = messages.chain(summary).filter(|(_, text)| !text.trim().is_empty());
        let pieces = pieces.enumerate().flat_map(|(index, (heading, text))| {
            Piece::cut(&index.to_string(), heading, self.view.prose(text).lines(), self.room.claims)
        });
        pieces.collect()
    }

    fn checks(&self) -> String {
        let checks = self.brief.report.checks.iter().filter(|check| check.name != CheckName::Model);
        checks
            .map(|check| format!("{}: {}", check.name, check.status))
            .collect::<Vec<_>>()
            .join("\n")
    }

    /// The task, and those of the rules' findings that are wanted and may be shown.
    fn opening(&self, is_wanted: impl Fn(&Finding) -> bool) -> String {
        let findings = self.brief.report.findings.iter().filter(|finding| {
            ![Category::Model, Category::Claim].contains(&finding.category)
                && !finding.path.iter().any(|path| self.view.hides_display_path(path))
                && is_wanted(finding)
        });
        let findings = self.view.prose(&findings.map(describe).collect::<Vec<_>>().join("\n"));
        let sections = [
            ("the task", clip(&self.task, self.room.task)),
            ("what the rules found", clip(&findings, self.room.findings)),
        ];
        let sections = sections.iter().filter(|(_, content)| !content.is_empty());
        sections.map(|(label, content)| fence(label, content)).collect()
    }
}

fn describe(finding: &Finding) -> String {
    let path = finding.path.as_deref().unwrap_or("a commit message");
    let line = finding.line.map(|line| format!(":{line}")).unwrap_or_default();
    // A secret's message shows its last characters, which are for people alone.
    let what = if finding.category == Category::Secret { &finding.rule } else { &finding.message };
    format!("{} {path}{line} {what}", finding.severity)
}

fn instructions(role: &str, category: Category) -> String {
    let kinds: Vec<_> =
        Kind::all_of(category).map(|it| format!("- {}: {}", it.name, it.what)).collect();
    let common = include_str!("prompts/common.md");
    format!("{role}\nThe kinds of finding:\n{}\n\n{common}", kinds.join("\n"))
}
