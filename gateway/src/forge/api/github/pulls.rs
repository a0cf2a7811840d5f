//! Finds, opens and rewords a branch's pull request on GitHub.

use async_trait::async_trait;
use serde_json::json;

use super::GitHub;
use crate::forge::api::fault::{Fault, Outcome, OutcomeExt};
use crate::forge::api::github_style::{Pull, Repository, owner, qualified};
use crate::forge::api::location::Location;
use crate::forge::api::proposing::{self, BranchPullRequests, Open, Style};
use crate::forge::api::text::DraftPrefixes;
use crate::forge::{Proposal, PullRequest};
use crate::model::Wording;

pub(super) async fn propose(github: &GitHub, proposal: &Proposal<'_>) -> Outcome<PullRequest> {
    let target: Repository = github.client.get(&github.route("")).await?;
    let source = match proposal.fork {
        None => target.full_name.clone(),
        Some(fork) => {
            let path = Location::of(fork)?.path;
            // A token that was minted for the target alone may not see the fork.
            let seen = github.client.get(&format!("/repos/{path}")).await.unless_denied()?;
            seen.map_or(path, |fork: Repository| fork.full_name)
        }
    };
    let branch = Branch { github, proposal, source, target: target.full_name };
    proposing::propose(&branch, proposal).await
}

struct Branch<'a> {
    github: &'a GitHub,
    proposal: &'a Proposal<'a>,
    /// The two repositories' present names. A filter with an old one finds nothing.
    source: String,
    target: String,
}

impl Branch<'_> {
    fn owns(&self, pull: &Pull) -> bool {
        pull.is_open_from(&self.source, self.proposal.branch)
    }

    fn open(&self, pull: Pull) -> Open {
        pull.into_open(&self.github.location)
    }
}

#[async_trait]
impl BranchPullRequests for Branch<'_> {
    const STYLE: Style = Style {
        longest_title: 256,
        longest_description: 65_536,
        draft_prefixes: DraftPrefixes(&[]),
    };

    async fn get(&self, number: i64) -> Outcome<Option<Open>> {
        let pull = self.github.pull(number).await.unless_denied()?;
        Ok(pull.filter(|pull| self.owns(pull)).map(|pull| self.open(pull)))
    }

    async fn find(&self) -> Outcome<Option<Open>> {
        let Proposal { branch, target, .. } = self.proposal;
        // GitHub ignores a `head` that names no owner.
        let head = qualified(&self.source, branch);
        let filters = [("state", "open"), ("head", &head), ("base", target.as_str())];
        let pulls: Vec<Pull> =
            self.github.client.list(&self.github.route("/pulls"), &filters, None).await?;
        let ours = pulls.into_iter().find(|pull| self.owns(pull) && pull.targets(target));
        Ok(ours.map(|pull| self.open(pull)))
    }

    async fn create(&self, wording: &Wording) -> Outcome<Open> {
        let Proposal { branch, target, is_draft, .. } = self.proposal;
        let mut request = json!({
            "title": wording.title,
            "body": wording.description,
            "head": branch.as_str(),
            "base": target.as_str(),
            "draft": is_draft,
        });
        if self.source != self.target {
            request["head"] = qualified(&self.source, branch).into();
            // It is on by default, and only someone who can push to the fork may grant it.
            request["maintainer_can_modify"] = false.into();
            if owner(&self.source) == owner(&self.target) {
                request["head_repo"] = self.source.as_str().into();
            }
        }
        match self.github.client.post(&self.github.route("/pulls"), &request).await {
            Err(fault) if fault.says("Draft pull requests are not supported") => {
                Err(Fault::refusal(fault.to_string(), "Promote again with --draft=false."))
            }
            outcome => outcome.map(|pull| self.open(pull)),
        }
    }

    async fn reword(&self, number: i64, wording: &Wording) -> Outcome<Open> {
        let route = self.github.route(&format!("/pulls/{number}"));
        let request = json!({"title": wording.title, "body": wording.description});
        Ok(self.open(self.github.client.patch(&route, &request).await?))
    }
}
