//! Tells an agent where its work stands, in plain text: after a push, and whenever it asks.

use std::collections::HashSet;

use holdbay_config::{CheckName, Severity};
use holdbay_reviewer::CheckStatus;

use crate::model::{Change, ChangeId, DecisionKind, FindingRecord};
use crate::store::Tx;
use crate::{BlockerKind, Result, State};

/// More would bury the start of the list, which is where the blocks are.
const FINDINGS_AFTER_PUSH: usize = 40;

pub(super) async fn after_push(tx: &mut Tx, id: ChangeId) -> Result<String> {
    let change = tx.change(id).await?;
    let number = change.summary.revision;
    let mut lines = vec![format!(
        "Change {id}, revision {number} is held for review. Nothing went to the forge."
    )];
    let findings = &change.facts.findings;
    lines.extend(finding_lines(findings.iter().take(FINDINGS_AFTER_PUSH), false));
    if let Some(more @ 1..) = findings.len().checked_sub(FINDINGS_AFTER_PUSH) {
        lines.push(format!("  … and {more} more, which `holdbay agent status` lists"));
    }
    lines.extend(check_lines(&change));
    let progress = if number > 1 && !change.facts.is_running(CheckName::Rules) {
        let previous = tx.revision_numbered(id, number - 1).await?;
        let comparison = compare(&tx.findings(&previous).await?, findings);
        format!("Revision {number} replaces {}: {comparison}. ", previous.number)
    } else {
        String::new()
    };
    lines.push(format!("{progress}{}\n", next_step(&change)));
    Ok(lines.join("\n"))
}

/// Every change of a task, with all findings and their advice.
pub fn describe_changes(changes: &[Change]) -> String {
    if changes.is_empty() {
        return "Nothing is pushed yet. Commit your work, then run `git push origin HEAD`.\n"
            .into();
    }
    changes.iter().map(describe).collect::<Vec<_>>().join("\n")
}

fn describe(change: &Change) -> String {
    let summary = &change.summary;
    let mut lines = vec![format!(
        "Change {} ({}), revision {} at {}: {}",
        summary.id,
        summary.branch,
        summary.revision,
        summary.commit_id.short(),
        summary.state
    )];
    lines.extend(finding_lines(change.facts.findings.iter(), true));
    lines.extend(check_lines(change));
    lines.push(format!("{}\n", next_step(change)));
    lines.join("\n")
}

fn finding_lines<'a>(
    records: impl Iterator<Item = &'a FindingRecord>,
    with_advice: bool,
) -> impl Iterator<Item = String> {
    records.map(move |record| {
        let finding = &record.finding;
        let weight = if record.waiver.is_some() { "waived" } else { finding.severity.into() };
        let line = format!("  {weight:<6} {}  {}", record.place(), finding.attributed_message());
        if with_advice { format!("{line}\n         {}", finding.advice) } else { line }
    })
}

/// A check that did not run is always named, so that silence never reads as a pass.
fn check_lines(change: &Change) -> impl Iterator<Item = String> {
    change.facts.checks.iter().filter_map(|record| {
        let name = record.check.name;
        match record.check.status {
            CheckStatus::Passed | CheckStatus::Flagged => None,
            CheckStatus::Running if name == CheckName::Rules => None,
            CheckStatus::Running if record.required => {
                Some(format!("  {name} review: still running, and promotion waits for it"))
            }
            CheckStatus::Running => Some(format!("  {name} review: still running (optional)")),
            CheckStatus::NotConfigured => Some(format!("  {name} review: not configured")),
            CheckStatus::Failed => {
                Some(format!("  {name} review: could not finish: {}", record.check.detail))
            }
        }
    })
}

/// Only the rules count: a finding of the model's is not fixed just because it has yet to look.
fn compare(before: &[FindingRecord], after: &[FindingRecord]) -> String {
    fn fingerprints(records: &[FindingRecord]) -> HashSet<&str> {
        let of_rules = records.iter().filter(|record| record.check == CheckName::Rules);
        let findings = of_rules.map(|record| &record.finding);
        let weighty = findings.filter(|finding| finding.severity > Severity::Note);
        weighty.map(|finding| finding.fingerprint.as_str()).collect()
    }
    let (before, after) = (fingerprints(before), fingerprints(after));
    let fixed = before.difference(&after).count();
    let noun = if fixed == 1 { "finding" } else { "findings" };
    format!("{fixed} {noun} fixed, {} new", after.difference(&before).count())
}

fn next_step(change: &Change) -> String {
    let request =
        change.facts.decision.as_ref().filter(|it| it.kind == DecisionKind::ChangeRequest);
    let footing = change.summary.blockers.iter().find(|it| it.kind == BlockerKind::Footing);
    match (change.summary.state, request, footing) {
        (State::NeedsWork, Some(request), _) => {
            format!("{} asks for changes: {}", request.person, request.message)
        }
        (State::NeedsWork, _, Some(footing)) => format!("It cannot go on: {}.", footing.message),
        (State::NeedsWork, ..) => "Fix the blocks and push again.".into(),
        (State::Reviewing, ..) => {
            "The review goes on in the background. Read it later with: holdbay agent status".into()
        }
        (State::Ready, ..) => "Waiting for a person.".into(),
        (State::Approved | State::Promoting, ..) => "A person has approved it.".into(),
        (State::Promoted, ..) => "A person has promoted it to the forge.".into(),
        (State::Merged, ..) => "It is merged. Nothing is left to do.".into(),
        (State::Closed, ..) => "A person has closed it.".into(),
    }
}
