//! A host that is spoken to with git alone.

use async_trait::async_trait;

use crate::forge::{Access, Forge, Proposal, PullRequest, StatusOutcome};
use crate::model::{CiResult, Comment, CommitId, Issue};
use crate::{Error, Result, Token};

pub(crate) struct PlainGit;

#[async_trait]
impl Forge for PlainGit {
    async fn inspect(&self, _pushes_here: bool) -> Result<Access> {
        Ok(Access::default())
    }

    async fn propose(&self, _: &Proposal<'_>) -> Result<Option<PullRequest>> {
        Ok(None)
    }

    async fn report_approval(&self, number: i64, _: CommitId, _: &str) -> Result<StatusOutcome> {
        Err(out_of_reach(number))
    }

    async fn pull_request(&self, number: i64) -> Result<PullRequest> {
        Err(out_of_reach(number))
    }

    async fn set_open(&self, number: i64, _: bool) -> Result<PullRequest> {
        Err(out_of_reach(number))
    }

    async fn ci_results(&self, pull_request: &PullRequest) -> Result<Vec<CiResult>> {
        Err(out_of_reach(pull_request.number))
    }

    async fn comments(&self, number: i64) -> Result<Vec<Comment>> {
        Err(out_of_reach(number))
    }

    async fn issue(&self, number: i64) -> Result<Issue> {
        Err(Error::refused(format!("cannot read issue #{number}: plain git has no issues"))
            .with_hint(
                "Put its text in -m, or give the repo a forge and a token with `holdbay repo set`.",
            ))
    }

    async fn register_webhook(&self, _url: &str, _secret: &Token) -> Result<()> {
        Err(Error::refused("cannot register a webhook: plain git has no API to do it with")
            .with_hint("Get its URL and secret with --print, and enter them on the host."))
    }
}

/// A change can have a pull request from before its repo's kind or credential was changed.
fn out_of_reach(number: i64) -> Error {
    Error::refused(format!("cannot reach pull request #{number} with plain git"))
        .with_hint("Give the repo its forge's kind and a bot's token with `holdbay repo set`.")
}
