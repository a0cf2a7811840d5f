//! `holdbay scan`

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use git2::{Oid, Repository};
use holdbay_config::{Category, CheckName, Config, Severity};
use holdbay_reviewer::change::Change;
use holdbay_reviewer::text::safe_line;
use holdbay_reviewer::{Check, CheckStatus, Report, report};
use strum::VariantArray;

use crate::context::Context;
use crate::error::{CliError, Result, Status};
use crate::output;

/// Review a range of commits in a local repository, with no server
///
/// Exits with 1 if a finding blocks, and with 2 if a check could not finish.
#[derive(clap::Args)]
pub(crate) struct Scan {
    /// What HEAD would bring to BASE, from their merge-base. BASE alone means BASE..HEAD
    #[arg(value_name = "BASE..HEAD")]
    range: String,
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
}

fn category() -> impl TypedValueParser<Value = Category> {
    PossibleValuesParser::new(Category::VARIANTS.iter().map(<&str>::from))
        .try_map(|name| name.parse())
}

impl Scan {
    pub(super) fn run(self, context: &Context) -> Result {
        let config = self.config.as_deref().map(Config::load).transpose()?.unwrap_or_default();
        let repository = open(&self.repo)?;
        let (base, head) = ends(&repository, &self.range)?;
        let repository = without_grafts(repository);
        let report = match Change::read(&repository, base, head) {
            Ok(change) => {
                holdbay_reviewer::review(&repository, &change, &config.review, &self.only)
            }
            Err(error) => unread(&error.to_string()),
        };
        output::print(&match if context.wants_json { Format::Json } else { self.format } {
            Format::Text => report::text(&report),
            Format::Json => report::json(&report),
        })?;
        Ok(if report.checks.iter().any(|check| check.status == CheckStatus::Failed) {
            Status::CouldNotRun
        } else if report.findings.iter().any(|finding| finding.severity == Severity::Block) {
            Status::Refused
        } else {
            Status::Done
        })
    }
}

fn open(folder: &Path) -> Result<Repository> {
    Repository::discover(folder).map_err(|cause| {
        CliError::cannot_run(
            format!("cannot open a git repository at {}: {}", folder.display(), cause.message()),
            "Run this inside one, or name it with --repo. It must use SHA-1 ids and ref files.",
        )
    })
}

/// Grafts could hide commits from the scan. A shallow clone cannot be read without its own.
fn without_grafts(repository: Repository) -> Repository {
    if repository.is_shallow() {
        return repository;
    }
    Repository::open_bare(repository.commondir()).unwrap_or(repository)
}

fn ends(repository: &Repository, range: &str) -> Result<(Oid, Oid)> {
    let (base, head) =
        range.split_once("...").or_else(|| range.split_once("..")).unwrap_or((range, ""));
    let commit = |name: &str| {
        let name = if name.is_empty() { "HEAD" } else { name };
        let found = repository.revparse_single(name).and_then(|object| object.peel_to_commit());
        found.map(|commit| commit.id()).map_err(|_| {
            CliError::cannot_run(
                format!("\"{}\" names no commit in this repository", safe_line(name)),
                "Give a range like main..HEAD. In a shallow clone, fetch the base first.",
            )
        })
    };
    Ok((commit(base)?, commit(head)?))
}

fn unread(reason: &str) -> Report {
    let check =
        Check { name: CheckName::Rules, status: CheckStatus::Failed, detail: safe_line(reason) };
    Report { findings: Vec::new(), checks: vec![check] }
}
