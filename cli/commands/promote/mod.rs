//! `holdbay promote`

mod confirm;

use std::path::PathBuf;

use holdbay_web::api::v1::{self, ChangeDetail};

use super::approve::{Seen, approve, full_id};
use crate::client::Client;
use crate::context::{Context, Source};
use crate::error::{CliError, Result, Status};
use crate::output;

/// Push a change's approved commit to the forge, and open or update its pull request
///
/// On a terminal it first shows the title and description, and lets you edit them.
/// Waits for the result. Repeating it is harmless, and is how to try again.
#[derive(clap::Args)]
pub(crate) struct Promote {
    /// The change's number
    id: i64,
    /// Approve this commit first
    #[arg(long, value_name = "COMMIT")]
    approve: Option<String>,
    #[command(flatten)]
    seen: Seen,
    /// The pull request's title, and a squashed commit's subject
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    title: Option<String>,
    /// Its description
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    description: Option<String>,
    /// A file with its description
    #[arg(long, value_name = "FILE", conflicts_with = "description")]
    description_file: Option<PathBuf>,
    /// Open the pull request as a draft
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    draft: Option<bool>,
    /// Leave the change's branch on the forge as it is, and take a new one
    #[arg(long)]
    new_branch: bool,
    /// Do not ask about the title and description
    #[arg(short, long)]
    yes: bool,
}

impl Promote {
    pub(super) fn run(self, context: &Context) -> Result {
        let (client, source) = context.connect()?;
        let detail = client.change(self.id)?;
        let change = &detail.change.summary;
        let commit = match &self.approve {
            Some(given) => full_id(&detail, given)?,
            None => change.commit.clone(),
        };
        let given = self.proposal(&detail)?;
        let asks = self.asks(&detail) && !context.wants_json;
        let Some(proposal) =
            (if asks { confirm::ask(given.clone())? } else { Some(given.clone()) })
        else {
            output::notice("Nothing was approved or sent.");
            return Ok(Status::Refused);
        };
        let promotion = self.send(&client, &detail, commit, &proposal).inspect_err(|_| {
            // The server has the wording only if it got as far as starting the promotion.
            let is_stored = || client.change(self.id).is_ok_and(|now| now.proposal == proposal);
            if proposal != given && !is_stored() {
                confirm::rescue(&proposal);
            }
        })?;
        context.show(&promotion, |promotion| outcome(promotion, &detail))?;
        if promotion.acted_as == "person" {
            let who = match source {
                Source::DataFolder => "as you, with your own git credentials",
                Source::Login | Source::Environment => {
                    "with the git credentials of the server's owner"
                }
            };
            output::notice(&format!(
                "That was done {who}. For a bot: holdbay repo set {} --token-file FILE",
                change.repo
            ));
        }
        Ok(Status::Done)
    }

    fn send(
        &self,
        client: &Client,
        detail: &ChangeDetail,
        commit: String,
        proposal: &v1::Proposal,
    ) -> Result<v1::Promotion> {
        // An approval that has lapsed is given again on purpose, and not by repeating a command.
        let was_approved = detail.change.decision.as_ref().is_some_and(|it| it.kind == "approval");
        if self.approve.is_some() && !was_approved {
            approve(client, detail, commit.clone(), &self.seen)?;
        }
        let request = v1::Promote {
            commit,
            new_branch: self.new_branch,
            way: self.seen.way(),
            acknowledge_ci: self.seen.acknowledge_ci,
            title: Some(proposal.title.clone()),
            description: Some(proposal.description.clone()),
            draft: self.draft,
        };
        client.post(&format!("changes/{}/promote", self.id), &request)
    }

    /// The change's wording, with what the flags put in its place.
    fn proposal(&self, detail: &ChangeDetail) -> Result<v1::Proposal> {
        let from_file = self.description_file.as_deref().map(holdbay_config::read_text_file);
        let from_file = from_file.transpose().map_err(|error| {
            CliError::cannot_run(error.to_string(), "Name a file that holds the description.")
        })?;
        let proposed = detail.proposal.clone();
        Ok(v1::Proposal {
            title: self.title.clone().unwrap_or(proposed.title),
            description: self.description.clone().or(from_file).unwrap_or(proposed.description),
        })
    }

    /// Whether words that the person has not written are about to go to the forge.
    fn asks(&self, detail: &ChangeDetail) -> bool {
        let is_own =
            self.title.is_some() && (self.description.is_some() || self.description_file.is_some());
        let is_used =
            detail.opens_pull_request || self.seen.way().squash.unwrap_or(detail.way.squash);
        let is_due = match detail.change.summary.state.as_str() {
            "approved" => true,
            "promoting" | "promoted" | "merged" | "closed" => false,
            _ => self.approve.is_some(),
        };
        is_used && is_due && !is_own && !self.yes
    }
}

fn outcome(promotion: &v1::Promotion, before: &ChangeDetail) -> String {
    let (commit, branch) = (&promotion.commit, promotion.branch.as_deref().unwrap_or("the forge"));
    let earlier = before.promotion.as_ref().filter(|earlier| earlier.status == "done");
    let is_repeat = earlier.is_some_and(|it| (&it.commit, &it.url) == (commit, &promotion.url));
    let pushed = format!("Pushed {commit:.7} to {branch}{}", promotion.way.remarks);
    let Some(url) = &promotion.url else {
        return if is_repeat {
            format!("{commit:.7} is on {branch}.")
        } else {
            format!("{pushed}.")
        };
    };
    let number = url.rsplit('/').next().unwrap_or_default();
    if is_repeat {
        return format!("{commit:.7} is on {branch}, in pull request #{number}.\n{url}");
    }
    let comma = if promotion.way.remarks.is_empty() { "" } else { "," };
    let was_open = before.change.summary.pull_request_url.as_ref() == Some(url);
    let verb = if was_open { "updated" } else { "opened" };
    format!("{pushed}{comma} and {verb} pull request #{number}.\n{url}")
}
