//! The keys with which CI services skip a job or a step, or forgive its failure.

use crate::ci::Effect;
use crate::ci::step::Site;
use crate::ci::words::is_among;
use crate::structured::Node;

const FORGIVING_KEYS: &str = "allow_failure allow_failures continue-on-error continueOnError \
    continue_on_error ignore_error soft_fail";

/// Adds what a map's own keys mean for the steps in it.
pub(super) fn hinder(node: &Node, site: &mut Site) {
    for (key, value) in node.entries() {
        let text = bare(value.text().unwrap_or_default());
        let effect = match (key, text.to_ascii_lowercase().as_str()) {
            (_, "false") if is_among(key, FORGIVING_KEYS) => continue,
            (_, "true" | "yes") if is_among(key, FORGIVING_KEYS) => Effect::CannotFail,
            _ if is_among(key, FORGIVING_KEYS) => Effect::MayFail,
            ("failure", "ignore") => Effect::CannotFail,
            ("enabled", "false")
            | ("when", "manual" | "never")
            | ("skip", "true")
            | ("trigger", "manual") => Effect::NeverRuns,
            ("retry" | "retryCountOnTaskFailure" | "max_attempts", count) if count != "0" => {
                Effect::Retried
            }
            ("if" | "condition" | "only_if", _) => {
                hinder_by_condition(key, text, value.line, site);
                continue;
            }
            ("rules", _) if value.items().first().is_some_and(is_final_refusal) => {
                site.hinder(Effect::NeverRuns, "rules", value.line);
                continue;
            }
            ("rules" | "only" | "except", _) => Effect::Conditional,
            _ => continue,
        };
        let cause = if text.is_empty() { key.to_owned() } else { format!("{key}: {text}") };
        site.hinder(effect, &cause, value.line);
    }
}

fn is_final_refusal(rule: &Node) -> bool {
    let when = rule.get("when").and_then(Node::text);
    matches!(when, Some("never" | "manual")) && rule.entries().count() == 1
}

fn bare(expression: &str) -> &str {
    let inner = expression.trim().strip_prefix("${{").and_then(|it| it.strip_suffix("}}"));
    inner.unwrap_or(expression).trim()
}

/// Each term of a conjunction is a condition of its own, so that one more can be told.
fn hinder_by_condition(key: &str, condition: &str, line: u32, site: &mut Site) {
    const NEVER: &str =
        "false False 0 !true !always() 1==0 0==1 1==2 eq(1,0) eq(1,2) eq(true,false)";
    const HARMLESS: &str = "true always() success() succeeded() !cancelled() succeededOrFailed() \
        !failure() !contains(needs.*.result,'failure')";
    for term in condition.split("&&").map(str::trim) {
        let compact: String = term.split_whitespace().collect();
        let is_about_forks =
            ["github.repository", ".head.repo."].iter().any(|it| term.contains(it));
        if is_among(&compact, NEVER) && !condition.contains("||") {
            site.hinder(Effect::NeverRuns, &format!("{key}: {term}"), line);
        } else if !is_among(&compact, HARMLESS) && !is_about_forks {
            site.hinder(Effect::Conditional, &format!("{key}: {term}"), line);
        }
    }
}

/// A workflow that no event starts runs nothing.
pub(super) fn hinder_by_triggers(workflow: &Node, site: &mut Site) {
    let triggers = workflow.get("on");
    if triggers.is_none_or(|on| events(on).all(|(event, _)| event == "workflow_dispatch")) {
        let line = triggers.map_or(1, |on| on.line);
        site.hinder(Effect::NeverRuns, "no event starts the workflow", line);
    }
}

pub(super) fn events(on: &Node) -> impl Iterator<Item = (&str, &Node)> {
    let listed = on.items().iter().filter_map(|item| Some((item.text()?, item)));
    listed.chain(on.entries()).filter(|(event, _)| !is_among(event, "~ null") && !event.is_empty())
}
