//! `holdbay scan`

mod subject;

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use holdbay_config::{Category, CheckName, ReviewSettings, Severity};
use holdbay_reviewer::change::Change;
use holdbay_reviewer::report::{self, Snippets};
use holdbay_reviewer::text::safe_line;
use holdbay_reviewer::{Check, CheckStatus, Report};
use strum::VariantArray;

use crate::context::Context;
use crate::error::{Result, Status};
use crate::output;
use subject::Subject;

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
    /// A settings file, of which the `[review]` table is used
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
    PossibleValuesParser::new(Category::VARIANTS.iter().map(<&str>::from))
        .try_map(|name| name.parse())
}

impl Scan {
    pub(super) fn run(self, context: &Context) -> Result {
        let config = crate::settings::load(self.config.as_deref())?;
        let subject = match &self.range {
            Some(range) => Subject::range(&self.repo, range)?,
            None => Subject::staged(&self.repo)?,
        };
        let change = Change::read(&subject.repository, subject.base, subject.head);
        let report = match &change {
            Ok(change) => self.review(&subject, change, &config.review),
            Err(error) => unread(&error.to_string()),
        };
        output::print(&match if context.wants_json { Format::Json } else { self.format } {
            Format::Text => {
                let read = |change| Snippets::read(&subject.repository, &change, &report);
                report::text(&report, &change.map(read).unwrap_or_default())
            }
            Format::Json => report::json(&report),
            Format::Sarif => report::sarif(&report),
        })?;
        Ok(if report.checks.iter().any(|check| check.status == CheckStatus::Failed) {
            Status::CouldNotRun
        } else if report.findings.iter().any(|finding| finding.severity == Severity::Block) {
            Status::Refused
        } else {
            Status::Done
        })
    }

    fn review(&self, subject: &Subject, change: &Change, settings: &ReviewSettings) -> Report {
        let mut report =
            holdbay_reviewer::review(&subject.repository, change, settings, &self.only);
        // The commit that stands for what is staged has an id that nobody else could look up.
        for finding in report.findings.iter_mut().filter(|_| self.staged) {
            finding.commit = None;
        }
        report
    }
}

fn unread(reason: &str) -> Report {
    let check =
        Check { name: CheckName::Rules, status: CheckStatus::Failed, detail: safe_line(reason) };
    Report { findings: Vec::new(), checks: vec![check] }
}
