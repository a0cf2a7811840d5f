//! All in which one kind of check differs from another.

use holdbay_config::{CheckName, Config, ModelSettings, ReviewerSettings, TestSettings};
use serde_json::{Value, json};

use super::{Conclusion, Run, other_reviewer, test_run};
use crate::model::{ChangeSummary, RepoName};
use crate::store::Tx;
use crate::{Gateway, Result};

/// A check that is set up for a repo, with its settings there.
pub(super) enum Checker {
    Model(Box<ModelSettings>),
    TestRun(Box<TestSettings>),
    Other(CheckName, Box<ReviewerSettings>),
}

impl Checker {
    pub(super) fn all_for(config: &Config, repo: &RepoName) -> Vec<Self> {
        let repo = repo.as_str();
        let mut all = Vec::new();
        all.extend(config.model_for(repo).map(Box::new).map(Self::Model));
        all.extend(config.tests_for(repo).cloned().map(Box::new).map(Self::TestRun));
        let others = config.reviewers_for(repo).into_iter();
        all.extend(others.map(|(name, settings)| Self::Other(name, Box::new(settings.clone()))));
        all
    }

    pub(super) fn name(&self) -> CheckName {
        match self {
            Self::Model(_) => CheckName::Model,
            Self::TestRun(_) => CheckName::TestRun,
            Self::Other(name, _) => *name,
        }
    }

    /// The check's detail while it runs.
    pub(super) fn activity(&self) -> String {
        match self {
            Self::Model(model) => {
                format!("{} is reviewing it, or will when its turn comes.", model.name)
            }
            Self::TestRun(_) | Self::Other(..) => {
                "It is running in a sandbox, or will when its turn comes.".to_owned()
            }
        }
    }

    /// What shapes the result, besides the diff and the review's settings.
    pub(super) async fn inputs(
        &self,
        config: &Config,
        tx: &mut Tx,
        change: &ChangeSummary,
    ) -> Result<Value> {
        let sandbox = || config.sandbox_for(Some(change.repo.as_str()));
        Ok(match self {
            // Limits and the key are left out: a finished review would not gain from others.
            Self::Model(model) => {
                let claims = tx.agent_summary(change.id).await?.map(|summary| summary.text);
                let provider = model.provider.to_string();
                json!([claims, provider, model.name, model.url, model.hidden_paths])
            }
            // A failing test blocks where the check is required.
            Self::TestRun(settings) => {
                let is_required = config.review_for(change.repo.as_str()).requires(self.name());
                serde_json::to_value((settings, sandbox(), is_required))?
            }
            Self::Other(_, settings) => serde_json::to_value((settings, sandbox()))?,
        })
    }

    /// An internal error is worth another attempt. Any other is why the check failed.
    pub(super) async fn run(&self, gateway: &Gateway, run: &Run) -> Result<Conclusion> {
        match self {
            Self::Model(settings) => gateway.consult_model(run, settings).await,
            Self::TestRun(settings) => {
                gateway.on_bench(run, |bench| test_run::check(bench, settings)).await
            }
            Self::Other(_, settings) => {
                gateway.on_bench(run, |bench| other_reviewer::check(bench, settings)).await
            }
        }
    }
}
