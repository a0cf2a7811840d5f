//! One review by the model, from its turn in the queue to its outcome.

use holdbay_config::{CheckName, ModelSettings};
use holdbay_reviewer::Report;
use holdbay_reviewer::agent::{self, Brief, Earlier, Settings};
use holdbay_reviewer::change::Change;
use tokio::runtime::Handle;

use super::session::Session;
use crate::checks::{Conclusion, Run};
use crate::model::Revision;
use crate::model_client::ModelClient;
use crate::store::Tx;
use crate::{Error, Gateway, Result, blocking};

impl Gateway {
    pub(crate) async fn consult_model(
        &self,
        run: &Run,
        settings: &ModelSettings,
    ) -> Result<Conclusion> {
        let prepare = async {
            let slot = self.0.model_slots.acquire().await.map_err(Error::internal)?;
            Ok((slot, ModelClient::new(settings, &self.0.git).await?))
        };
        let prepared = run.unless_cancelled(prepare).await;
        let (_slot, client) = prepared.map_err(|error| error.within("it could not begin"))?;

        let mut tx = self.0.store.read().await?;
        let task = tx.task(run.change.task_id).await?.description;
        // Also one that was written for an earlier revision, since a person still reads it.
        let summary = tx.agent_summary(run.change.id).await?.map(|summary| summary.text);
        let report = rules_report(&mut tx, &run.revision).await?;
        let earlier = earlier_findings(&mut tx, run, &settings.name).await?;
        drop(tx);
        let review = self.0.config.review_for(run.change.repo.as_str());
        let storage = self.task_storage(&run.change.repo_folder, run.change.task_id);
        let (gateway, settings, runtime) = (self.clone(), settings.clone(), Handle::current());
        let session = Session { gateway, run: run.clone(), settings, client, runtime };
        let outcome = blocking(move || {
            let repository = storage.open()?;
            let change =
                Change::read(&repository, session.run.base.0, session.run.revision.commit_id.0);
            let change = change.map_err(Error::internal)?;
            let summary = summary.as_deref();
            let brief = Brief { task: &task, summary, report: &report, earlier: &earlier };
            let settings = Settings { model: &session.settings, review: &review };
            Ok(agent::review(&repository, &change, brief, settings, &session, &session))
        });
        Ok(outcome.await?.into())
    }
}

/// Without what other checks found, which would depend on who finished first.
async fn rules_report(tx: &mut Tx, revision: &Revision) -> Result<Report> {
    let findings = tx.findings(revision).await?.into_iter();
    let findings = findings.filter(|it| it.check == CheckName::Rules).map(|it| it.finding);
    let checks = tx.checks(revision.id).await?.into_iter().map(|record| record.check);
    let checks = checks.filter(|check| check.name == CheckName::Rules);
    Ok(Report { findings: findings.collect(), checks: checks.collect(), tests: Vec::new() })
}

/// The newest first, from this revision's last run on. Any of them may be the last that finished.
///
/// Another model's are left out, so that replacing a poor one also clears its false alarms.
async fn earlier_findings(tx: &mut Tx, run: &Run, model: &str) -> Result<Vec<Earlier>> {
    let mut earlier = Vec::new();
    for revision in tx.revisions(run.change.id).await?.iter().rev() {
        if tx.model_review(revision.id).await?.is_some_and(|it| it.model == model) {
            let head = revision.commit_id.0;
            let findings = tx.findings(revision).await?.into_iter();
            let findings = findings.filter(|it| it.check == CheckName::Model);
            earlier.extend(findings.map(|it| Earlier { head, finding: it.finding }));
        }
    }
    Ok(earlier)
}
