//! `holdbay doctor`

mod database;
mod machine;
mod model;
mod sandbox;
mod server;

use std::path::PathBuf;

use holdbay_config::Config;
use holdbay_reviewer::text::safe_lines;
use serde::Serialize;

use crate::context::{Context, refuse_in_agents_shell};
use crate::error::{CliError, Result, Status};
use crate::output::{FAINT, coloured};
use crate::table::columns;

/// In the order of the report. A new check is a function and a line here.
const CHECKS: &[fn(&Setup<'_>) -> Vec<Diagnosis>] = &[
    machine::git,
    machine::data_folder,
    machine::settings,
    database::check,
    server::check,
    sandbox::check,
    model::check,
];

/// Check the set-up: git, the data folder, the settings, the database, the server, the repos, the sandbox and the model
///
/// The sandbox is tried on a file and a listener made for the purpose. A configured model gets one
/// small request, with none of your code in it. Exits with 1 if a check fails.
#[derive(clap::Args)]
pub(crate) struct Doctor {
    /// A settings file [default: holdbay.toml in the data folder, if there is one]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

/// What the checks look at.
struct Setup<'a> {
    context: &'a Context,
    settings_file: Option<PathBuf>,
    config: Result<Config>,
}

#[derive(Serialize)]
struct Report {
    checks: Vec<Diagnosis>,
}

#[derive(Serialize)]
struct Diagnosis {
    name: String,
    status: Health,
    detail: String,
    hint: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, strum::IntoStaticStr)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
enum Health {
    Passed,
    Warn,
    Failed,
    /// There is nothing to try.
    Skipped,
}

impl Doctor {
    pub(super) fn run(self, context: &Context) -> Result {
        refuse_in_agents_shell()?;
        let settings_file = crate::settings::file(self.config, context);
        let config = crate::settings::load(settings_file.as_deref());
        let setup = Setup { context, settings_file, config };
        let report = Report { checks: CHECKS.iter().flat_map(|check| check(&setup)).collect() };
        context.show(&report, |report| columns(report.checks.iter().map(Diagnosis::row)))?;
        let has_failed = report.checks.iter().any(|check| check.status == Health::Failed);
        Ok(if has_failed { Status::Refused } else { Status::Done })
    }
}

impl Diagnosis {
    fn new(name: &str, status: Health, detail: &str) -> Self {
        Self { name: name.to_owned(), status, detail: safe_lines(detail), hint: None }
    }

    fn failed(name: &str, error: &CliError) -> Self {
        let hint = error.hint().map(str::to_owned);
        Self { hint, ..Self::new(name, Health::Failed, error.message()) }
    }

    fn with_hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    fn row(&self) -> [String; 3] {
        let hint = self.hint.as_ref().map(|hint| format!("\n{FAINT}{hint}{FAINT:#}"));
        let text = format!("{}{}", self.detail, hint.unwrap_or_default());
        [coloured(self.status.into()), self.name.clone(), text]
    }
}
