//! The `test-run` check: lends the reviewer a sandbox to run the tests in, and a cache of bases.

mod reports;

use std::sync::Arc;
use std::time::Duration;

use git2::Oid;
use holdbay_config::{CheckName, TestSettings};
use holdbay_reviewer::change::Change;
use holdbay_reviewer::evidence::{
    self, Cache, Evidence, Execution, Exit, Mix, ReportFile, RunKind, Runner, Settings,
};
use holdbay_reviewer::text::without_styling;
use holdbay_sandbox::{Ending, Outcome};
use sha2::{Digest, Sha256};
use tokio::runtime::Handle;

use super::{Bench, Conclusion, Step};
use crate::model::{self, Timestamp};
use crate::store::Tx;
use crate::{Error, Result, blocking};

/// The machine's tools can change under the same settings, so results do not last for ever.
const CACHE_LIFETIME: Duration = Duration::from_hours(7 * 24);

pub(super) async fn check(bench: Arc<Bench>, tests: &TestSettings) -> Result<Conclusion> {
    let (config, repo) = (&bench.gateway.0.config, bench.run.change.repo.as_str());
    let review = config.review_for(repo);
    let sandbox = config.sandbox_for(Some(repo));
    let environment = bench.environment.map(|commit| commit.to_string());
    let setting = (env!("CARGO_PKG_VERSION"), tests, sandbox, environment);
    let setting = hex::encode(&Sha256::digest(serde_json::to_vec(&setting)?)[..16]);
    let (tests, runtime) = (tests.clone(), Handle::current());

    let outcome = blocking(move || {
        let repository = bench.storage().open_for_scratch()?;
        let change = Change::read(&repository, bench.run.base.0, bench.run.revision.commit_id.0);
        let change = change.map_err(Error::internal)?;
        let session = Session { bench: &bench, tests: &tests, setting, runtime };
        let settings = Settings { tests: &tests, review: &review, masker: &bench.masker };
        evidence::gather(&repository, &change, settings, &session, &session)
    })
    .await?;
    let conclusion = if outcome.is_finished {
        Conclusion::finished(outcome.findings, outcome.detail)
    } else if outcome.findings.is_empty() {
        Conclusion::failed(outcome.detail)
    } else {
        Conclusion::failed(outcome.detail).with_findings(outcome.findings)
    };
    conclusion.with_report(&outcome.evidence)
}

/// Of a change's newest revision. What an earlier run left is not shown while another is under way.
pub(crate) async fn test_evidence(tx: &mut Tx, change: &model::Change) -> Result<Option<Evidence>> {
    if change.facts.is_running(CheckName::TestRun) {
        return Ok(None);
    }
    tx.check_report(change.facts.revision.id, CheckName::TestRun).await
}

/// Its methods block, so it belongs on a thread of its own.
struct Session<'a> {
    bench: &'a Bench,
    tests: &'a TestSettings,
    /// A digest of all but the tree that shapes a run's results.
    setting: String,
    runtime: Handle,
}

impl Runner for Session<'_> {
    type Error = Error;

    fn run(&self, title: &str, tree: &Mix) -> Result<Execution> {
        let (TestSettings { command, time_limit, allow, .. }, tree) = (self.tests, tree.clone());
        let step = Step { allow: allow.clone(), ..Step::new(title, command, *time_limit) };
        self.runtime.block_on(async {
            self.bench.check_out_built(move |repository| Ok(tree.write(repository)?)).await?;
            // It may build the tree, and then says no more than a command that fails on it.
            if let Some((name, outcome)) = self.bench.set_up_project(&step).await? {
                let how =
                    format!("could not start, as the devcontainer's {name} {}", outcome.ending);
                return Ok(execution(&outcome, how, Err("no test ran".to_owned())));
            }
            let outcome = self.bench.execute(step).await?;
            let reports = reports::read(self.bench.workspace(), &self.tests.report);
            Ok(execution(&outcome, outcome.ending.to_string(), reports))
        })
    }
}

fn execution(
    outcome: &Outcome,
    how: String,
    reports: Result<Vec<ReportFile>, String>,
) -> Execution {
    let exit = match outcome.ending {
        Ending::Exited(0) => Exit::Success,
        Ending::Exited(_) => Exit::Failure(how),
        _ => Exit::CutShort(how),
    };
    let output = without_styling(&[outcome.stdout.to_text(), outcome.stderr.to_text()].join("\n"));
    Execution { exit, output, reports }
}

/// A repo's tasks share it, since a base holds nothing but what the forge has.
impl Cache for Session<'_> {
    fn get(&self, tree: Oid) -> Option<String> {
        let read = async {
            let mut tx = self.bench.gateway.0.store.read().await?;
            let since = Timestamp::now().minus(CACHE_LIFETIME);
            tx.base_results(self.bench.run.change.repo_id, &self.key(tree), since).await
        };
        let found = self.runtime.block_on(read);
        let warn = |error: &Error| tracing::warn!(%error, "cannot read a base's test results");
        let results = found.inspect_err(warn).ok()??;
        self.bench.note(RunKind::Base.title(), "Its results were kept from an earlier run.");
        Some(results)
    }

    fn put(&self, tree: Oid, results: &str) {
        let write = async {
            let mut tx = self.bench.gateway.0.store.write().await?;
            tx.keep_base_results(self.bench.run.change.repo_id, &self.key(tree), results).await?;
            tx.commit().await
        };
        if let Err(error) = self.runtime.block_on(write) {
            tracing::warn!(%error, "cannot keep a base's test results");
        }
    }
}

impl Session<'_> {
    fn key(&self, tree: Oid) -> String {
        format!("{tree} {}", self.setting)
    }
}
