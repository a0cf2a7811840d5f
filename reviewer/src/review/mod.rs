//! Runs the rules over a change and turns what they observe into a report.

mod coverage;
mod evidence;
mod files;
pub(crate) mod history;
pub mod lfs;
mod observation;
mod sources;
mod test_changes;
#[cfg(test)]
mod tests;

use std::panic::{AssertUnwindSafe, catch_unwind};

use git2::Repository;
use holdbay_config::{Category, CheckName, ReviewSettings, Severity};

pub(crate) use coverage::{Gap, GapCause};
pub(crate) use evidence::Evidence;
pub(crate) use files::ChangedFile;
pub(crate) use observation::{Fingerprints, Observation, Place};
pub(crate) use sources::{Source, match_tests};
use test_changes::Verdicts;
pub use test_changes::{Fate, TestChange};

use crate::change::Change;
use crate::{Check, CheckStatus, Finding, RULES, Report, Rule, patterns, secrets, text};

/// Tries the operator's own rules. From then on, the secrets that they describe are masked too.
///
/// The error names the file, the rule and the cause.
pub fn check_settings(settings: &ReviewSettings) -> Result<(), String> {
    secrets::check_settings(settings)?;
    patterns::check_settings(settings)
}

/// Reviews a change with the rules of the categories in `only`, or with all if it is empty.
///
/// A rule that cannot finish makes the check fail, and the other rules still report.
pub fn review(
    repo: &Repository,
    change: &Change,
    settings: &ReviewSettings,
    only: &[Category],
) -> Report {
    run_rules(&Evidence::new(repo, change, settings), only)
}

fn run_rules(evidence: &Evidence<'_>, only: &[Category]) -> Report {
    let Evidence { change, settings, .. } = evidence;
    let is_wanted = |rule: &&Rule| {
        only.is_empty() || only.contains(&rule.category) || rule.category == Category::Unchecked
    };

    let mut fingerprints = Fingerprints::default();
    let mut verdicts = Verdicts::default();
    let (mut findings, mut detail) = (Vec::new(), Vec::new());
    for rule in RULES.iter().filter(is_wanted) {
        match run(rule, evidence) {
            Ok(observations) => {
                for seen in observations {
                    verdicts.note(rule.category, &seen);
                    findings.push(seen.into_finding(rule, settings, &mut fingerprints));
                }
            }
            Err(cause) => detail.push(format!("The rule {} did not finish: {cause}.", rule.name)),
        }
    }
    findings.sort_by(Finding::by_weight);

    let status = match findings.first() {
        _ if !detail.is_empty() => CheckStatus::Failed,
        Some(worst) if worst.severity > Severity::Note => CheckStatus::Flagged,
        _ => CheckStatus::Passed,
    };
    detail.extend(evidence.coverage().describe(change, only));
    let checks = vec![
        Check { name: CheckName::Rules, status, detail: text::safe_line(&detail.join(" ")) },
        Check {
            name: CheckName::Model,
            status: CheckStatus::NotConfigured,
            detail: "No model is set up.".to_owned(),
        },
    ];
    // A scan that parsed no source, such as one for secrets alone, is not made to.
    let tests = evidence.sources.get().map(|sources| verdicts.list(sources)).unwrap_or_default();
    Report { findings, checks, tests }
}

fn run(rule: &Rule, evidence: &Evidence<'_>) -> Result<Vec<Observation>, String> {
    // A panic's message may quote the input, so it is left out of the report.
    match catch_unwind(AssertUnwindSafe(|| (rule.check)(evidence))) {
        Ok(result) => result.map_err(|error| error.to_string()),
        Err(_) => Err("it ran into a bug in Holdbay".to_owned()),
    }
}
