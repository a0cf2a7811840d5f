//! Finds, opens and rewords a branch's pull request on Gitea.

use async_trait::async_trait;
use http::{Method, StatusCode};
use serde_json::json;

use super::Gitea;
use crate::forge::api::fault::{Fault, Outcome, OutcomeExt};
use crate::forge::api::github_style::{Pull, Repository, qualified};
use crate::forge::api::location::Location;
use crate::forge::api::proposing::{self, BranchPullRequests, Open, Style};
use crate::forge::api::text::DraftPrefixes;
use crate::forge::{Proposal, PullRequest};
use crate::model::Wording;

pub(super) async fn propose(gitea: &Gitea, proposal: &Proposal<'_>) -> Outcome<PullRequest> {
    let route = match proposal.fork {
        Some(fork) => format!("/repos/{}", Location::of(fork)?.path),
        None => gitea.route(""),
    };
    let source: Repository = gitea.client.get(&route).await?;
    proposing::propose(&Branch { gitea, proposal, source: source.full_name }, proposal).await
}

struct Branch<'a> {
    gitea: &'a Gitea,
    proposal: &'a Proposal<'a>,
    /// The present name of the repository that has the branch.
    source: String,
}

impl Branch<'_> {
    fn owns(&self, pull: &Pull) -> bool {
        pull.is_open_from(&self.source, self.proposal.branch)
    }

    fn open(&self, pull: Pull) -> Open {
        let mut open = pull.into_open(&self.gitea.location);
        // Before 1.22 only the title tells.
        open.pull_request.is_draft |= Self::STYLE.draft_prefixes.marks(&open.wording.title);
        open
    }
}

#[async_trait]
impl BranchPullRequests for Branch<'_> {
    const STYLE: Style = Style {
        longest_title: 255,
        // Gitea sets no limit, and its database may.
        longest_description: 250_000,
        draft_prefixes: DraftPrefixes(&["WIP:", "[WIP]"]),
    };

    async fn get(&self, number: i64) -> Outcome<Option<Open>> {
        let pull = self.gitea.pull(number).await.unless_denied()?;
        Ok(pull.filter(|pull| self.owns(pull)).map(|pull| self.open(pull)))
    }

    /// Gitea has no filter by head, and `pulls/{base}/{head}` can give an old, merged one.
    async fn find(&self) -> Outcome<Option<Open>> {
        let route = self.gitea.route("/pulls");
        // One that Gitea fails to load stands in the list as null.
        let pulls: Vec<Option<Pull>> =
            self.gitea.client.list(&route, &[("state", "open")], None).await?;
        let is_ours = |pull: &Pull| self.owns(pull) && pull.targets(self.proposal.target);
        Ok(pulls.into_iter().flatten().find(is_ours).map(|pull| self.open(pull)))
    }

    async fn create(&self, wording: &Wording) -> Outcome<Open> {
        let Proposal { fork, branch, target, .. } = self.proposal;
        let request = json!({
            "title": wording.title,
            "body": wording.description,
            "head": fork.map_or_else(|| branch.to_string(), |_| qualified(&self.source, branch)),
            "base": target.as_str(),
        });
        match self.gitea.client.write(Method::POST, &self.gitea.route("/pulls"), &request).await {
            Err(fault) if fault.is(StatusCode::NOT_FOUND) => Err(Fault::refusal(
                fault.to_string(),
                "Check that both branches are on the forge, and that pull requests are turned on.",
            )),
            outcome => outcome.map(|pull| self.open(pull)),
        }
    }

    async fn reword(&self, number: i64, wording: &Wording) -> Outcome<Open> {
        let route = self.gitea.route(&format!("/pulls/{number}"));
        let request = json!({"title": wording.title, "body": wording.description});
        Ok(self.open(self.gitea.client.write(Method::PATCH, &route, &request).await?))
    }
}
