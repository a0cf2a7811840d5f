//! `holdbay promote`

use holdbay_web::api::v1;

use super::approve::{Seen, approve, full_id};
use crate::context::Context;
use crate::error::{Result, Status};
use crate::output;

/// Push a change's approved commit to its branch on the forge
///
/// Waits for the result. Repeating it is harmless.
#[derive(clap::Args)]
pub(crate) struct Promote {
    /// The change's number
    id: i64,
    /// Approve this commit first
    #[arg(long, value_name = "COMMIT")]
    approve: Option<String>,
    #[command(flatten)]
    seen: Seen,
    /// Leave the change's branch on the forge as it is, and take a new one
    #[arg(long)]
    new_branch: bool,
}

impl Promote {
    pub(super) fn run(self, context: &Context) -> Result {
        let client = context.client()?;
        let detail = client.change(self.id)?;
        let change = &detail.change.summary;
        let commit = match &self.approve {
            Some(given) => full_id(&detail, given)?,
            None => change.commit.clone(),
        };
        // An approval that has lapsed is given again on purpose, and not by repeating a command.
        let was_approved = detail.change.decision.as_ref().is_some_and(|it| it.kind == "approval");
        if self.approve.is_some() && !was_approved {
            approve(&client, &detail, commit.clone(), self.seen)?;
        }
        let request = v1::Promote { commit, new_branch: self.new_branch };
        let promotion: v1::Promotion =
            client.post(&format!("changes/{}/promote", self.id), &request)?;
        context.show(&promotion, |promotion| {
            let branch = promotion.branch.as_deref().unwrap_or("the forge");
            if detail.promotion.as_ref().is_some_and(|earlier| earlier.status == "done") {
                format!("{:.7} is on {branch}.", promotion.commit)
            } else {
                format!("Pushed {:.7} to {branch}.", promotion.commit)
            }
        })?;
        if promotion.acted_as == "person" {
            output::notice(&format!(
                "That was done as you, with your own git credentials. \
                 For a bot: holdbay repo set {} --token-file FILE",
                change.repo
            ));
        }
        Ok(Status::Done)
    }
}
