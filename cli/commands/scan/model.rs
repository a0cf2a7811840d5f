//! Adds the model's check to a scan.

use git2::Repository;
use holdbay_config::{CheckName, Config};
use holdbay_reviewer::agent::{self, Brief, NoCache, Outcome, Settings};
use holdbay_reviewer::change::Change;
use holdbay_reviewer::text::safe_line;
use holdbay_reviewer::{Check, CheckStatus};

use crate::output::{FAINT, STRONG};

/// The error is the check of a model that could not be asked.
pub(super) fn review(
    repository: &Repository,
    change: &Change,
    brief: Brief<'_>,
    config: &Config,
) -> Result<Outcome, Check> {
    let check =
        |status, detail: &str| Check { name: CheckName::Model, status, detail: safe_line(detail) };
    let settings = &config.model_for_unknown_repo().ok_or_else(|| {
        let advice = "No model is set up. Add a [model] table to the settings: see docs/model.md.";
        check(CheckStatus::NotConfigured, advice)
    })?;
    let model = crate::settings::model(settings).map_err(|error| {
        let detail = format!(
            "It could not begin: {}. {}",
            error.message(),
            error.hint().unwrap_or_default()
        );
        check(CheckStatus::Failed, detail.trim_end())
    })?;
    let settings = Settings { model: settings, review: &config.review };
    Ok(agent::review(repository, change, brief, settings, &model, &NoCache))
}

/// The model's own words are quoted, so that none of them pass for ours.
pub(super) fn view(outcome: &Outcome) -> String {
    if outcome.usage.total() == 0 {
        return String::new();
    }
    let pointers = outcome.look_first.iter();
    let pointers =
        pointers.map(|it| format!("Look first at {}:{}: {}", it.path, it.line, it.reason));
    let text =
        std::iter::once(outcome.summary.clone()).chain(pointers).collect::<Vec<_>>().join("\n");
    let quoted: String = text.trim().lines().flat_map(|line| ["| ", line, "\n"]).collect();
    let (model, usage) = (&outcome.transcript.model, outcome.usage);
    format!(
        "\n{STRONG}The model's view{STRONG:#}\n{quoted}\
         {FAINT}From {model}, which a branch can mislead. {} tokens in, {} out.{FAINT:#}\n",
        usage.input_tokens, usage.output_tokens
    )
}
