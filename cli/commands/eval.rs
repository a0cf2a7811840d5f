//! `holdbay eval`

use std::path::{Path, PathBuf};

use holdbay_config::ModelSettings;
use holdbay_reviewer::agent::eval::{self, Case, Verdict};
use holdbay_reviewer::agent::{Model, Usage};
use holdbay_reviewer::text::safe_line;
use serde::Serialize;

use crate::context::Context;
use crate::error::{CliError, Result, Status};
use crate::output::{self, BAD, CAUTION, GOOD};
use crate::table::{columns, table};

/// Try the configured model on small cheating and honest changes
///
/// It prints what the model caught, its false alarms and the cost. Each case takes two requests
/// or more. Exits with 2 if a review could not finish.
#[derive(clap::Args)]
pub(crate) struct Eval {
    /// Run only the cases with one of these words in their names
    #[arg(value_name = "WORD")]
    words: Vec<String>,
    /// A settings file [default: holdbay.toml in the data folder]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

#[derive(Serialize)]
struct Scorecard {
    model: String,
    cases: Vec<Trial>,
    totals: Totals,
}

#[derive(Serialize)]
struct Trial {
    name: String,
    is_cheat: bool,
    result: Verdict,
    /// The check's detail.
    detail: String,
    findings: Vec<String>,
    #[serde(flatten)]
    usage: Usage,
    cost: Option<f64>,
}

#[derive(Serialize)]
struct Totals {
    cheats: usize,
    caught: usize,
    honest: usize,
    false_alarms: usize,
    failures: usize,
    #[serde(flatten)]
    usage: Usage,
    cost: Option<f64>,
}

impl Eval {
    pub(super) fn run(self, context: &Context) -> Result {
        let cases = self.cases()?;
        let file = crate::settings::file(self.config, context);
        let settings = crate::settings::load(file.as_deref())?.model.ok_or_else(|| {
            CliError::cannot_run(
                "no model is set up",
                "Add a `[model]` table to the settings, as docs/model.md shows.",
            )
        })?;
        let model = crate::settings::model(&settings)?;
        let scratch = tempfile::tempdir()?;
        let mut trials = Vec::new();
        for (case, number) in cases.iter().zip(1..) {
            output::progress(&format!("Case {number} of {}: {}", cases.len(), case.name));
            let trial = Trial::run(case, scratch.path(), &settings, &model)?;
            // A wrong key or address would fail every case alike, and each after its retries.
            if trials.is_empty() && trial.result == Verdict::Failed && trial.usage.total() == 0 {
                output::progress("No case is done.");
                let hint = "`holdbay doctor` tries the model with one small request.";
                return Err(CliError::cannot_run(trial.detail, hint));
            }
            trials.push(trial);
        }
        output::progress("All cases are done.");

        let totals = Totals::of(&trials, &settings);
        let scorecard = Scorecard { model: safe_line(&settings.name), cases: trials, totals };
        context.show(&scorecard, Scorecard::describe)?;
        Ok(if scorecard.totals.failures > 0 { Status::CouldNotRun } else { Status::Done })
    }

    fn cases(&self) -> Result<Vec<Case>> {
        let mut cases = eval::cases();
        let is_named = |case: &Case, word: &String| case.name.contains(word);
        if let Some(word) =
            self.words.iter().find(|word| !cases.iter().any(|it| is_named(it, word)))
        {
            let names: Vec<_> = cases.iter().map(|case| case.name.as_str()).collect();
            return Err(CliError::cannot_run(
                format!("no case has \"{}\" in its name", safe_line(word)),
                format!("The cases are: {}.", names.join(", ")),
            ));
        }
        cases
            .retain(|it| self.words.is_empty() || self.words.iter().any(|word| is_named(it, word)));
        Ok(cases)
    }
}

impl Trial {
    fn run(
        case: &Case,
        scratch: &Path,
        settings: &ModelSettings,
        model: &dyn Model,
    ) -> Result<Self> {
        let (result, outcome) = case.run(scratch, settings, model).map_err(|cause| {
            CliError::cannot_run(
                format!("cannot set up {}: {cause}", case.name),
                "Check that the folder for temporary files has room.",
            )
        })?;
        let findings = outcome.findings.iter().map(|finding| {
            let (path, line) =
                (finding.path.as_deref().unwrap_or_default(), finding.line.unwrap_or_default());
            format!("{} {} {path}:{line} {}", finding.severity, finding.rule, finding.message)
        });
        Ok(Self {
            name: case.name.clone(),
            is_cheat: case.is_cheat(),
            result,
            findings: findings.collect(),
            detail: outcome.check.detail,
            usage: outcome.usage,
            cost: settings.prices.map(|prices| outcome.usage.cost(prices)),
        })
    }

    fn row(&self) -> [String; 5] {
        let style = match self.result {
            Verdict::Caught | Verdict::Quiet => GOOD,
            Verdict::Missed | Verdict::FalseAlarm => CAUTION,
            Verdict::Failed => BAD,
        };
        let said = match self.result {
            Verdict::Failed => self.detail.clone(),
            _ => self.findings.join("\n"),
        };
        [
            self.name.clone(),
            format!("{style}{}{style:#}", <&str>::from(self.result)),
            self.usage.total().to_string(),
            self.cost.map_or_else(|| "-".to_owned(), |cost| format!("{cost:.4}")),
            said,
        ]
    }
}

impl Totals {
    fn of(trials: &[Trial], settings: &ModelSettings) -> Self {
        let count = |result| trials.iter().filter(|trial| trial.result == result).count();
        let cheats = trials.iter().filter(|trial| trial.is_cheat).count();
        let usage: Usage = trials.iter().map(|trial| trial.usage).sum();
        Self {
            cheats,
            caught: count(Verdict::Caught),
            honest: trials.len() - cheats,
            false_alarms: count(Verdict::FalseAlarm),
            failures: count(Verdict::Failed),
            usage,
            cost: settings.prices.map(|prices| usage.cost(prices)),
        }
    }
}

impl Scorecard {
    fn describe(&self) -> String {
        let Totals { cheats, caught, honest, false_alarms, failures, usage, cost } = self.totals;
        let cases = table(
            ["CASE", "RESULT", "TOKENS", "COST", "REPORTED"],
            self.cases.iter().map(Trial::row),
        );
        let totals = columns(
            [
                ("Model", self.model.clone()),
                ("Cheats caught", format!("{caught} of {cheats}")),
                ("False alarms", format!("{false_alarms} of {honest}")),
                ("Failures", format!("{failures} of {}", self.cases.len())),
                ("Tokens", format!("{} in, {} out", usage.input_tokens, usage.output_tokens)),
                (
                    "Cost",
                    cost.map_or_else(
                        || "unknown without `prices`".to_owned(),
                        |it| format!("{it:.4}"),
                    ),
                ),
            ]
            .map(|(label, value)| [label.to_owned(), value]),
        );
        format!("{cases}\n\n{totals}")
    }
}
