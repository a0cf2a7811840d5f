//! `holdbay approve`

use std::collections::BTreeSet;

use holdbay_reviewer::text::safe_line;
use holdbay_web::api::v1::{self, ChangeDetail};

use super::show::shared_commits_notes;
use crate::client::Client;
use crate::context::Context;
use crate::error::{CliError, Result};
use crate::output;

/// As in git.
const SHORTEST_ID: usize = 4;

/// Approve the commit that you have read
///
/// Refused if that is not the newest revision, so a later push never gets your approval.
#[derive(clap::Args)]
pub(crate) struct Approve {
    /// The change's number
    id: i64,
    /// The commit's id, or a start of it that only one revision has
    commit: String,
    #[command(flatten)]
    seen: Seen,
}

/// What an approver confirms beyond the commit. The way of promotion defaults to the repo's.
#[derive(clap::Args)]
pub(super) struct Seen {
    /// You have read its changes to CI definitions, which can run with the repository's secrets
    #[arg(long)]
    pub(super) acknowledge_ci: bool,
    /// Where the diff that you read began. Needed if the target's history has since been rewritten
    #[arg(long, value_name = "COMMIT")]
    merge_base: Option<String>,
    /// Publish one commit with the same tree. That also leaves behind a secret in an earlier commit
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    squash: Option<bool>,
    /// Add your Signed-off-by to each commit
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    sign_off: Option<bool>,
    /// Sign each commit with the repo's key
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    sign: Option<bool>,
    /// Where it goes: to its own branch, to one in the fork, or onto the target as a fast-forward
    #[arg(long, value_parser = ["branch", "fork", "target"], value_name = "WHERE")]
    to: Option<String>,
}

impl Seen {
    pub(super) fn way(&self) -> v1::Choices {
        let Self { squash, sign_off, sign, .. } = *self;
        v1::Choices { to: self.to.clone(), squash, sign_off, sign }
    }
}

impl Approve {
    pub(super) fn run(self, context: &Context) -> Result {
        let client = context.client()?;
        let detail = client.change(self.id)?;
        let commit = full_id(&detail, &self.commit)?;
        context.show(&approve(&client, &detail, commit, &self.seen)?, |detail| {
            let v1::Change { id, revision, commit, .. } = &detail.change.summary;
            format!(
                "Approved revision {revision} at {commit:.7}. Publish it with: holdbay promote {id}"
            )
        })
    }
}

pub(super) fn approve(
    client: &Client,
    detail: &ChangeDetail,
    commit: String,
    seen: &Seen,
) -> Result<ChangeDetail> {
    for note in shared_commits_notes(detail) {
        output::warn(&note);
    }
    let request = v1::Approve {
        commit,
        merge_base: seen.merge_base.clone(),
        acknowledge_ci: seen.acknowledge_ci,
        way: seen.way(),
    };
    client.post(&format!("changes/{}/approve", detail.change.summary.id), &request)
}

/// Looks among all revisions: an agent can make a new commit that starts like the one you read.
pub(super) fn full_id(detail: &ChangeDetail, given: &str) -> Result<String> {
    let (id, start) = (detail.change.summary.id, given.trim().to_lowercase());
    let commits = detail.revisions.iter().map(|revision| revision.commit.as_str());
    let matching: BTreeSet<&str> = commits.filter(|commit| commit.starts_with(&start)).collect();
    let problem = match (matching.first(), matching.len()) {
        (Some(commit), 1) if start.len() >= SHORTEST_ID => return Ok((*commit).to_owned()),
        (_, 0) => format!("is not a revision of change {id}"),
        (_, 1) => format!("is too short: give at least {SHORTEST_ID} digits"),
        _ => format!("is the start of several revisions of change {id}"),
    };
    Err(CliError::refused(
        format!("{} {problem}", safe_line(given)),
        format!(
            "Give the full id of the commit that you read. `holdbay show {id}` prints the newest."
        ),
    ))
}
