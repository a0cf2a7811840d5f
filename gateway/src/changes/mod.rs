//! Reading changes, and what people decide about them.

mod approve;
mod exceptions;
mod forward;
mod lifecycle;
mod viewed;

pub use approve::Approval;
pub(crate) use exceptions::find_finding;
pub use viewed::{Reading, Tick};

use holdbay_reviewer::TestChange;
use holdbay_reviewer::evidence::Evidence;
use holdbay_reviewer::text::safe_lines;

use crate::checks::test_evidence;
use crate::model::{
    AgentSummary, BranchName, Change, ChangeId, ChangeSummary, CommentRecord, CommitId, Event,
    Exposure, ModelReview, Outlook, PullRequestRecord, Repo, Revision, SharedCommits, Task,
    Wording,
};
use crate::store::Tx;
use crate::{Error, Gateway, Result, State};

const LONGEST_NOTE: usize = 20_000;

/// All that a person needs to decide on a change, but for its diff.
#[derive(Clone, Debug)]
pub struct ChangeDetail {
    pub change: Change,
    pub repo: Repo,
    pub task: Task,
    pub exposure: Exposure,
    pub agent_summary: Option<AgentSummary>,
    /// Oldest first.
    pub revisions: Vec<Revision>,
    pub tests: Vec<TestChange>,
    pub test_evidence: Option<Evidence>,
    pub shared_commits: Vec<SharedCommits>,
    pub outlook: Outlook,
    /// The branch that the change has reserved on the forge, or the one that it would take now.
    pub forge_branch: BranchName,
    /// What promotion would call it, unless a person words it otherwise.
    pub proposal: Wording,
    pub pull_request: Option<PullRequestRecord>,
    pub forge_comments: Vec<CommentRecord>,
    pub model_review: Option<ModelReview>,
    pub timeline: Vec<Event>,
}

impl Gateway {
    pub async fn change(&self, id: ChangeId) -> Result<Change> {
        self.0.store.read().await?.change(id).await
    }

    pub async fn change_detail(&self, id: ChangeId) -> Result<ChangeDetail> {
        let mut tx = self.0.store.read().await?;
        let change = tx.change(id).await?;
        let repo = tx.repo(change.summary.repo_id).await?;
        Ok(ChangeDetail {
            task: tx.task(change.summary.task_id).await?,
            exposure: tx.exposure(change.summary.task_id).await?,
            agent_summary: tx.agent_summary(id).await?,
            revisions: tx.revisions(id).await?,
            tests: tx.test_changes(change.facts.revision.id).await?,
            test_evidence: test_evidence(&mut tx, &change).await?,
            shared_commits: tx.shared_commits(&change.summary, change.facts.revision.id).await?,
            outlook: tx.outlook(id).await?,
            forge_branch: self.forge_branch(&mut tx, &repo, &change).await?,
            proposal: self.proposed_wording(&mut tx, &change).await?.0,
            pull_request: tx.pull_request(id).await?,
            forge_comments: tx.forge_comments(id).await?,
            model_review: self.model_review(&mut tx, &change).await?,
            timeline: tx.timeline(&change.summary).await?,
            repo,
            change,
        })
    }
}

/// Loads a change that a person means to act on.
pub(crate) async fn open_change(tx: &mut Tx, id: ChangeId) -> Result<Change> {
    let change = tx.change(id).await?;
    match change.summary.state {
        State::Merged => Err(Error::refused(format!("change {id} is already merged"))),
        State::Closed => Err(Error::refused(format!("change {id} is closed"))
            .with_hint(format!("Reopen it with `holdbay reopen {id}`."))),
        _ => Ok(change),
    }
}

/// A push that has set off cannot be called back, so nothing may pretend to stop it.
pub(crate) async fn ensure_not_promoting(tx: &mut Tx, id: ChangeId) -> Result<()> {
    if tx.is_promoting(id).await? {
        return Err(Error::refused(format!("change {id} is being promoted"))
            .with_hint("Wait for that to end, then try again."));
    }
    Ok(())
}

/// Refuses a commit that is not the change's newest, and says what it is instead.
pub(crate) async fn ensure_newest(
    tx: &mut Tx,
    change: &ChangeSummary,
    commit: CommitId,
) -> Result<()> {
    let ChangeSummary { id, revision, commit_id: newest, .. } = change;
    if commit == *newest {
        return Ok(());
    }
    let revisions = tx.revisions(*id).await?;
    let what = match revisions.iter().rfind(|revision| revision.commit_id == commit) {
        Some(old) => format!("is revision {} of change {id}, which has been replaced", old.number),
        None => format!("is not a revision of change {id}"),
    };
    Err(Error::refused(format!("{} {what}", commit.short())).with_hint(format!(
        "The newest is revision {revision}, at {}. Read it first: `holdbay diff {id}`.",
        newest.short()
    )))
}

/// A person's own words, made safe to store and to show.
pub(crate) fn note(text: &str, what: &str) -> Result<String> {
    match text.trim() {
        "" => {
            Err(Error::invalid(format!("{what} cannot be empty")).with_hint("Write a few words."))
        }
        text if text.len() > LONGEST_NOTE => {
            Err(Error::invalid(format!("{what} is longer than {LONGEST_NOTE} bytes"))
                .with_hint("Shorten it."))
        }
        text => Ok(safe_lines(&text.replace("\r\n", "\n"))),
    }
}

/// Refuses an action, with all that stands in its way.
pub(crate) fn blocked(action: &str, id: ChangeId, blockers: &[&crate::Blocker]) -> Error {
    use crate::BlockerKind::{
        ChangesRequested, Check, Ended, Finding, Footing, NotApproved, Target,
    };

    let list: String = blockers.iter().flat_map(|blocker| ["\n  - ", &blocker.message]).collect();
    let hint = match blockers.first().map(|blocker| blocker.kind) {
        Some(Finding) => format!(
            "Have the agent fix each block, or waive it: `holdbay waive {id} FINGERPRINT -m REASON`. \
             `holdbay show {id}` has the fingerprints."
        ),
        Some(Check) => format!(
            "Wait for the check, run it again with `holdbay recheck {id}`, \
             or go without it: `holdbay override {id} CHECK -m REASON`."
        ),
        Some(NotApproved | ChangesRequested) => {
            format!("Read it with `holdbay diff {id}`, then `holdbay approve {id} COMMIT`.")
        }
        Some(Target) => "Put the branch back on the forge, or close the change.".to_owned(),
        Some(Footing) => "The agent must push a new revision.".to_owned(),
        Some(Ended) | None => format!("`holdbay show {id}` tells what became of it."),
    };
    Error::refused(format!("change {id} cannot be {action}:{list}")).with_hint(hint)
}
