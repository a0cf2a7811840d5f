//! `holdbay scan`

mod model;
mod subject;

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use holdbay_config::{Category, CheckName, Config, Severity};
use holdbay_reviewer::agent::{Brief, Outcome};
use holdbay_reviewer::change::Change;
use holdbay_reviewer::report::{self, Snippets};
use holdbay_reviewer::text::safe_line;
use holdbay_reviewer::{Check, CheckStatus, Report};
use strum::VariantArray;

use crate::context::Context;
use crate::error::{CliError, Result, Status};
use crate::output;
use subject::Subject;

/// A secret that is only staged is in no history yet, so there is nothing to rewrite.
const STAGED_SECRET_ADVICE: &str =
    "Take it out of the file and stage that again. Read it from the environment or a secret store.";

/// Review a range of commits in a local repository, with no server
///
/// Exits with 1 if a finding blocks, and with 2 if a check could not finish.
#[derive(clap::Args)]
pub(crate) struct Scan {
    /// What HEAD would bring to BASE, from their merge-base. BASE alone means BASE..HEAD
    #[arg(value_name = "BASE..HEAD", required_unless_present = "staged")]
    range: Option<String>,
    /// Review what is staged for the next commit, as in a pre-commit hook
    #[arg(long, conflicts_with = "range")]
    staged: bool,
    /// The repository, which may be bare
    #[arg(long, value_name = "DIR", default_value = ".")]
    repo: PathBuf,
    /// How to print the report
    #[arg(long, default_value = "text")]
    format: Format,
    /// Look only for these
    #[arg(long, value_name = "CATEGORY,…", value_delimiter = ',', value_parser = category())]
    only: Vec<Category>,
    /// Also have the configured model review it, which sends it the change
    #[arg(long)]
    model: bool,
    /// What the change was meant to do, for the model
    #[arg(long, value_name = "TEXT", requires = "model")]
    task: Option<String>,
    /// A settings file, for its `[review]` and `[model]` [default with --model: the data folder's]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Sarif,
}

fn category() -> impl TypedValueParser<Value = Category> {
    let needs_no_sandbox = |it: &&Category| !matches!(it, Category::TestRun | Category::External);
    PossibleValuesParser::new(Category::VARIANTS.iter().filter(needs_no_sandbox).map(<&str>::from))
        .try_map(|name| name.parse())
}

impl Scan {
    pub(super) fn run(self, context: &Context) -> Result {
        let config = self.settings(context)?;
        let subject = match &self.range {
            Some(range) => Subject::range(&self.repo, range)?,
            None => Subject::staged(&self.repo)?,
        };
        let change = Change::read(&subject.repository, subject.base, subject.head);
        let (report, outcome) = match &change {
            Ok(change) => self.review(&subject, change, &config),
            Err(error) => (unread(&error.to_string()), None),
        };
        output::print(&match if context.wants_json { Format::Json } else { self.format } {
            Format::Text => {
                let read = |change| Snippets::read(&subject.repository, &change, &report);
                let text = report::text(&report, &change.map(read).unwrap_or_default());
                text + &outcome.as_ref().map(model::view).unwrap_or_default()
            }
            Format::Json => report::json(&report),
            Format::Sarif => report::sarif(&report),
        })?;
        let is_unfinished = |check: &Check| match check.status {
            CheckStatus::NotConfigured => self.model,
            status => status == CheckStatus::Failed,
        };
        Ok(if report.checks.iter().any(is_unfinished) {
            Status::CouldNotRun
        } else if report.findings.iter().any(|finding| finding.severity == Severity::Block) {
            Status::Refused
        } else {
            Status::Done
        })
    }

    fn settings(&self, context: &Context) -> Result<Config> {
        if self.model {
            let file = crate::settings::file(self.config.clone(), context);
            return crate::settings::load(file.as_deref());
        }
        if self.only.iter().any(|it| matches!(it, Category::Model | Category::Claim)) {
            return Err(CliError::cannot_run(
                "only a model finds `model` and `claim`",
                "Add --model, or leave them out of --only.",
            ));
        }
        crate::settings::load(self.config.as_deref())
    }

    fn review(
        &self,
        subject: &Subject,
        change: &Change,
        config: &Config,
    ) -> (Report, Option<Outcome>) {
        let mut report =
            holdbay_reviewer::review(&subject.repository, change, &config.review, &self.only);
        let outcome = self.model.then(|| self.add_model(subject, change, config, &mut report));
        // The commit that stands for what is staged has an id that nobody else could look up.
        for finding in report.findings.iter_mut().filter(|_| self.staged) {
            finding.commit = None;
            if finding.category == Category::Secret {
                finding.message = finding.message.replace(" from history", "");
                STAGED_SECRET_ADVICE.clone_into(&mut finding.advice);
            }
        }
        (report, outcome.flatten())
    }

    fn add_model(
        &self,
        subject: &Subject,
        change: &Change,
        config: &Config,
        report: &mut Report,
    ) -> Option<Outcome> {
        report.checks.retain(|check| check.name != CheckName::Model);
        let task = self.task.as_deref().unwrap_or_default();
        let brief = Brief { task, summary: None, report, earlier: &[] };
        let outcome = model::review(&subject.repository, change, brief, config);
        let mut outcome = outcome.map_err(|unasked| report.checks.push(unasked)).ok()?;
        outcome.findings.retain(|it| self.only.is_empty() || self.only.contains(&it.category));
        outcome.add_to(report);
        Some(outcome)
    }
}

fn unread(reason: &str) -> Report {
    let check =
        Check { name: CheckName::Rules, status: CheckStatus::Failed, detail: safe_line(reason) };
    Report { checks: vec![check], ..Report::default() }
}
