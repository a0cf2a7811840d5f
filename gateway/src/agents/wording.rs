//! Tells an agent where its work stands, in plain text: after a push, and whenever it asks.

use std::collections::HashSet;

use holdbay_config::{CheckName, Severity};
use holdbay_reviewer::CheckStatus;

use super::requests::{EarlierRequest, earlier_requests};
use super::{AgentStatus, AgentsChange, Next, Wake, WakeReason, is_under_review};
use crate::model::{
    AgentSummary, Change, ChangeId, Column, Decision, DecisionKind, FindingRecord, Stuck,
    StuckCause, Task, Thread, ThreadId,
};
use crate::store::Tx;
use crate::{BlockerKind, Result, State};

/// More would bury the start of the list, which is where the blocks are.
const FINDINGS_AFTER_PUSH: usize = 40;
const SAY_STUCK: &str = "holdbay agent stuck -m \"…\"";
const WAIT: &str = "holdbay agent wait";

pub(crate) async fn after_push(tx: &mut Tx, id: ChangeId) -> Result<String> {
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
    let mut unanswered = Vec::new();
    // A person may have spoken while the agent was at work.
    if number > 1 {
        let requests = earlier_requests(tx, &change).await?;
        lines.extend(requests.iter().filter(|it| it.revision == number - 1).map(request_lines));
        unanswered.extend(tx.threads_awaiting_agent(id).await?.into_iter().map(|it| it.0));
    }
    let progress = if number > 1 && !change.facts.is_running(CheckName::Rules) {
        let previous = tx.revision_numbered(id, number - 1).await?;
        let comparison = compare(&tx.findings(&previous).await?, findings);
        format!("Revision {number} replaces {}: {comparison}. ", previous.number)
    } else {
        String::new()
    };
    lines.push(format!("{progress}{}\n", next_steps(&change, &unanswered)));
    Ok(lines.join("\n"))
}

/// A paragraph for any agent's prompt. It holds no token, so it can be kept and shared.
pub fn prompt(task: &Task) -> String {
    format!(
        "Your work is reviewed in Holdbay before it goes anywhere. In your clone of {repo}, \
         `holdbay agent status` shows your task, any findings, and a person's comments. Commit on \
         a branch, and push with `git push -o summary=\"what you did and what you tested\" origin \
         HEAD`. Then run `holdbay agent wait` and do what it says, until it says to stop. Answer \
         each comment with `holdbay agent reply THREAD -m \"…\"`. Never skip, weaken or delete a \
         test to get through. If you cannot do the task properly, say why with `holdbay agent \
         stuck -m \"…\"`: that is a good outcome, and a person will answer. Without the `holdbay` \
         command, start from `curl \"$(git remote get-url origin)/help\"`.{issue}",
        repo = task.repo,
        issue = issue_line(task).map(|line| format!(" {line}")).unwrap_or_default(),
    )
}

fn issue_line(task: &Task) -> Option<String> {
    let number = task.access.issue?;
    Some(format!("The task is about issue #{number}: read it with `holdbay agent issue`."))
}

impl Wake {
    /// The reason, which comes first for scripts, then what it means and how things stand.
    pub fn text(&self) -> String {
        let change = self.change.map_or_else(String::new, |id| format!("Change {id}"));
        let meaning = match self.reason {
            WakeReason::NothingPushed => "There is nothing to wait for until you push.".to_owned(),
            WakeReason::Answered => {
                "A person has answered you. Do as they say, then wait again.".to_owned()
            }
            WakeReason::ChangesRequested => format!("{change} was sent back by a person."),
            WakeReason::Blocked => format!("{change} is blocked, and that is yours to fix."),
            WakeReason::Comment => format!("{change} has a comment for you to answer."),
            WakeReason::Promoted => format!("{change} is on the forge. You can stop."),
            WakeReason::Merged => format!("{change} is merged. You can stop."),
            WakeReason::Closed => format!("{change} was closed by a person. You can stop."),
            WakeReason::Revoked => "This task's token was revoked. Stop working on it.".to_owned(),
            WakeReason::Expired => {
                "This task's token has expired. Stop until a person renews it.".to_owned()
            }
            WakeReason::Timeout => "It is not your turn yet. Wait again.".to_owned(),
        };
        let status = self.status.as_ref().filter(|_| self.reason.next() == Next::Work);
        let status = status.map(|status| format!("\n{}", status.text()));
        format!("{}: {meaning}\n{}", self.reason, status.unwrap_or_default())
    }
}

impl AgentStatus {
    /// The task and each of its changes, with all findings, their advice, and the next step.
    pub fn text(&self) -> String {
        let Task { name, repo, base, expires_at, description, stuck, answer, .. } = &self.task;
        let mut parts =
            vec![format!("Task {name} in {repo}, on {base}. Its token expires at {expires_at}.")];
        parts.extend(Some(description.clone()).filter(|text| !text.is_empty()));
        parts.extend(issue_line(&self.task));
        parts.extend(answer.iter().map(|it| format!("{} answered you: {}", it.person, it.message)));
        parts.extend(self.changes.iter().map(describe));
        let has_work = self.changes.iter().any(|it| it.change.summary.state == State::NeedsWork);
        if let Some(stuck) = stuck.as_ref().filter(|_| !has_work) {
            parts.push(stuck_step(stuck));
        } else if self.changes.is_empty() {
            parts.push(format!(
                "Nothing is pushed yet. Commit your work, then run `git push origin HEAD`.\n\
                 If you cannot do the task, explain with: {SAY_STUCK}"
            ));
        }
        parts.join("\n\n") + "\n"
    }
}

fn describe(own: &AgentsChange) -> String {
    let AgentsChange { change, summary: own_words, earlier_requests, threads, .. } = own;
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
    if is_under_review(summary.state) {
        lines.extend(summary_line(own_words.as_ref(), summary.revision));
        lines.extend(earlier_requests.iter().map(request_lines));
    }
    let open = threads.iter().filter(|thread| thread.is_open() && change.facts.ending.is_none());
    lines.extend(open.clone().flat_map(thread_lines));
    let unanswered = open.filter(|thread| thread.awaits_agent());
    lines.push(next_steps(change, &unanswered.map(|thread| thread.id).collect::<Vec<_>>()));
    lines.join("\n")
}

fn request_lines(EarlierRequest { revision, person, message }: &EarlierRequest) -> String {
    let message = quoted(message, "    ");
    format!("  {person} asked this of revision {revision}. See that it is done:\n{message}")
}

fn thread_lines(thread: &Thread) -> Vec<String> {
    let place = match &thread.place {
        None => "the change".to_owned(),
        Some(place) if place.is_outdated => format!("{place}, which has changed since"),
        Some(place) if place.side == Column::Old => {
            format!("{place}, as it was before your change")
        }
        Some(place) => place.to_string(),
    };
    let mut lines = vec![format!("  thread {}, on {place}", thread.id)];
    let excerpt = thread.anchor.iter().flat_map(|anchor| anchor.excerpt.lines());
    lines.extend(excerpt.map(|line| format!("    > {line}")));
    for post in &thread.posts {
        let author = if post.is_by_agent() { "you" } else { &post.author };
        lines.push(format!("    {author} wrote:\n{}", quoted(&post.body, "    ")));
    }
    lines
}

fn summary_line(summary: Option<&AgentSummary>, newest: i64) -> Option<String> {
    let lack = match summary {
        Some(summary) if summary.revision == newest => return None,
        Some(summary) => format!("written for revision {}", summary.revision),
        None => "none".to_owned(),
    };
    Some(format!("  summary: {lack}. Set it with: holdbay agent summary -m \"…\""))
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
        let log = || format!("Read its log with: holdbay agent log {name}");
        match record.check.status {
            CheckStatus::Flagged if record.has_log => {
                Some(format!("  {name} review: flagged. {}", log()))
            }
            CheckStatus::Passed | CheckStatus::Flagged => None,
            CheckStatus::Running if name == CheckName::Rules => None,
            CheckStatus::Running if record.required => {
                Some(format!("  {name} review: still running, and promotion waits for it"))
            }
            CheckStatus::Running => Some(format!("  {name} review: still running (optional)")),
            CheckStatus::NotConfigured => Some(format!("  {name} review: not configured")),
            CheckStatus::Failed => {
                let line = format!("  {name} review: could not finish: {}", record.check.detail);
                Some(if record.has_log { format!("{line} {}", log()) } else { line })
            }
        }
    })
}

/// Only the rules count: another check's finding is not fixed just because it has yet to look.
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

fn next_steps(change: &Change, unanswered: &[ThreadId]) -> String {
    if unanswered.is_empty() || change.summary.stuck.is_some() {
        return next_step(change);
    }
    let numbers: Vec<String> = unanswered.iter().map(ThreadId::to_string).collect();
    let answer = format!(
        "Threads to answer: {}. Push any fix first, then: holdbay agent reply THREAD -m \"…\"",
        numbers.join(", ")
    );
    match change.summary.state {
        // Never both "wait" and "answer".
        State::Ready | State::Reviewing => answer,
        _ => format!("{}\n{answer}", next_step(change)),
    }
}

fn next_step(change: &Change) -> String {
    if let Some(stuck) = &change.summary.stuck {
        return stuck_step(stuck);
    }
    let request =
        change.facts.decision.as_ref().filter(|it| it.kind == DecisionKind::ChangeRequest);
    let footing = change.summary.blockers.iter().find(|it| it.kind == BlockerKind::Footing);
    match (change.summary.state, request, footing) {
        (State::NeedsWork, Some(request), _) => {
            format!("{}\nPush a new revision, or explain with: {SAY_STUCK}", asking(request))
        }
        (State::NeedsWork, _, Some(footing)) => format!(
            "It cannot go on: {}.\nMend that and push again, or explain with: {SAY_STUCK}",
            footing.message
        ),
        (State::NeedsWork, ..) => {
            format!("Fix the blocks and push again, or explain with: {SAY_STUCK}")
        }
        (State::Reviewing, ..) => {
            format!("The review goes on in the background. Wait for it with: {WAIT}")
        }
        (State::Ready, Some(request), _) => format!(
            "{}\nYou have replied, so it is a person's turn. Push if more is to be done, or else: {WAIT}",
            asking(request)
        ),
        (State::Ready, ..) => format!("Waiting for a person. Next: {WAIT}"),
        (State::Approved | State::Promoting, ..) => "A person has approved it.".into(),
        (State::Promoted, ..) => "A person has promoted it to the forge.".into(),
        (State::Merged, ..) => "It is merged. Nothing is left to do.".into(),
        (State::Closed, ..) => "A person has closed it.".into(),
    }
}

fn asking(Decision { person, message, .. }: &Decision) -> String {
    match message.as_str() {
        "" => format!("{person} asks for changes, in comments."),
        _ => format!("{person} asks for changes: {message}"),
    }
}

fn stuck_step(Stuck { cause, reason, .. }: &Stuck) -> String {
    match cause {
        StuckCause::Said => format!(
            "You said that you are stuck:\n{}\nIt is a person's turn. Wait for the answer with: {WAIT}",
            quoted(reason, "  ")
        ),
        StuckCause::Blocked => format!(
            "{reason}, so it is now a person's turn.\n\
             Say what is in your way with: {SAY_STUCK}\nThen wait for the answer with: {WAIT}"
        ),
    }
}

/// Each line is marked, so that none can pass for one of ours.
fn quoted(text: &str, indent: &str) -> String {
    text.lines().map(|line| format!("{indent}| {line}")).collect::<Vec<_>>().join("\n")
}
