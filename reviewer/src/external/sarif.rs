//! SARIF 2.1.0, as far as findings go: results, their rules and first locations, and invocations.
//!
//! A result's `suppressions` are not obeyed, since a comment in the branch can make one.

use std::collections::HashMap;

use holdbay_config::Severity;
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde_json::Value;

use super::{Remark, Unusable, line_range};
use crate::{Confidence, Side};

/// Bases can name one another, also in a circle.
const MOST_BASES: usize = 8;
/// Past this many bytes a message takes no more arguments, which could otherwise multiply.
const LONGEST_FILLED: usize = 4096;

#[derive(Deserialize)]
struct Log {
    version: String,
    runs: Option<Vec<Run>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Run {
    tool: Tool,
    invocations: Vec<Invocation>,
    /// Absent when the tool did not get as far as looking.
    results: Option<Vec<Outcome>>,
    artifacts: Vec<Artifact>,
    original_uri_base_ids: HashMap<String, ArtifactLocation>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tool {
    driver: Component,
    extensions: Vec<Component>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Component {
    rules: Vec<Rule>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Rule {
    id: String,
    short_description: Message,
    help_uri: Option<String>,
    default_configuration: Configuration,
    message_strings: HashMap<String, Message>,
}

#[derive(Default, Deserialize)]
struct Configuration {
    level: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Invocation {
    execution_successful: Option<bool>,
    #[serde(default)]
    tool_execution_notifications: Vec<Notification>,
    #[serde(default)]
    tool_configuration_notifications: Vec<Notification>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Notification {
    level: Option<String>,
    message: Message,
}

/// What the specification calls a result.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Outcome {
    rule_id: Option<String>,
    rule_index: Option<i64>,
    rule: Option<RuleReference>,
    kind: Option<String>,
    level: Option<String>,
    baseline_state: Option<String>,
    message: Message,
    locations: Vec<Location>,
}

#[derive(Deserialize)]
struct RuleReference {
    id: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message {
    text: Option<String>,
    id: Option<String>,
    arguments: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Location {
    physical_location: Option<PhysicalLocation>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PhysicalLocation {
    artifact_location: ArtifactLocation,
    region: Region,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Artifact {
    location: ArtifactLocation,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct ArtifactLocation {
    uri: Option<String>,
    uri_base_id: Option<String>,
    index: Option<i64>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Region {
    start_line: Option<u32>,
    end_line: Option<u32>,
}

pub(super) fn read(document: &Value) -> Result<Vec<Remark>, Unusable> {
    let Log { version, runs } = Log::deserialize(document)?;
    if version != "2.1.0" {
        return Err(Unusable::Malformed(format!("it is SARIF {version}, and only 2.1.0 is read")));
    }
    let runs = runs.filter(|runs| !runs.is_empty());
    let runs = runs.ok_or_else(|| Unusable::Unfinished("it lists no run".to_owned()))?;
    let mut remarks = Vec::new();
    for run in &runs {
        if let Some(cause) = run.invocations.iter().find_map(Invocation::failure) {
            return Err(Unusable::Unfinished(cause.to_owned()));
        }
        let results = run.results.as_ref();
        let results =
            results.ok_or_else(|| Unusable::Unfinished("a run has no `results`".to_owned()))?;
        let components = [&run.tool.driver].into_iter().chain(&run.tool.extensions);
        let rules = components.flat_map(|it| &it.rules).map(|rule| (&*rule.id, rule)).collect();
        remarks
            .extend(results.iter().filter(|it| it.is_problem()).map(|it| run.remark(it, &rules)));
    }
    Ok(remarks)
}

impl Invocation {
    fn failure(&self) -> Option<&str> {
        let mut notices =
            self.tool_execution_notifications.iter().chain(&self.tool_configuration_notifications);
        match notices.find(|notice| notice.level.as_deref() == Some("error")) {
            Some(error) => Some(error.message.text.as_deref().unwrap_or("it met an error")),
            None => {
                (self.execution_successful == Some(false)).then_some("its run was not successful")
            }
        }
    }
}

impl Outcome {
    fn is_problem(&self) -> bool {
        !matches!(self.kind.as_deref(), Some("pass" | "notApplicable"))
            && self.baseline_state.as_deref() != Some("absent")
    }
}

impl Run {
    fn remark(&self, result: &Outcome, rules: &HashMap<&str, &Rule>) -> Remark {
        let id = result.rule_id.as_ref().or_else(|| result.rule.as_ref()?.id.as_ref());
        let rule = id.and_then(|id| rules.get(id.as_str()).copied());
        let rule = rule.or_else(|| item(&self.tool.driver.rules, result.rule_index));
        let level = result.level.as_ref().or_else(|| rule?.default_configuration.level.as_ref());
        let place = result.locations.iter().find_map(|it| it.physical_location.as_ref());
        let about = rule.map(|rule| [&rule.short_description.text, &rule.help_uri]);
        let message = result.message.spelled_out(rule);
        // Ruff describes a rule with the template of its message.
        let adds_something = |text: &&String| **text != message && !text.contains('{');
        let advice = about.into_iter().flatten().flatten().filter(adds_something);
        Remark {
            rule: id.or(rule.map(|rule| &rule.id)).cloned(),
            severity: match level.map(String::as_str) {
                _ if result.kind.as_deref() == Some("informational") => Severity::Note,
                Some("error") => Severity::Block,
                Some("note" | "none") => Severity::Note,
                _ => Severity::Warn,
            },
            confidence: Confidence::Medium,
            path: place.and_then(|place| self.path(&place.artifact_location)),
            lines: place.and_then(|it| line_range(it.region.start_line, it.region.end_line)),
            side: Side::New,
            advice: advice.map(String::as_str).collect::<Vec<_>>().join(" "),
            message,
        }
    }

    /// A base that the run does not define is taken to be the project's root.
    fn path(&self, location: &ArtifactLocation) -> Option<Vec<u8>> {
        let location = match location.uri {
            Some(_) => location,
            None => &item(&self.artifacts, location.index)?.location,
        };
        let mut uri = location.uri.clone()?;
        let bases = std::iter::successors(Some(location), |inner| {
            self.original_uri_base_ids.get(inner.uri_base_id.as_ref()?)
        });
        for base in bases.skip(1).take(MOST_BASES).filter_map(|base| base.uri.as_deref()) {
            if !uri.starts_with('/') && !uri.starts_with("file:") {
                uri = format!("{}/{uri}", base.strip_suffix('/').unwrap_or(base));
            }
        }
        let path =
            ["file://localhost", "file://", "file:"].iter().find_map(|it| uri.strip_prefix(it));
        Some(percent_decode_str(path.unwrap_or(&uri)).collect())
    }
}

impl Message {
    fn spelled_out(&self, rule: Option<&Rule>) -> String {
        let of_rule = || rule?.message_strings.get(self.id.as_ref()?)?.text.as_ref();
        let text =
            self.text.as_ref().or_else(of_rule).or_else(|| rule?.short_description.text.as_ref());
        let mut pieces = text.map_or("", String::as_str).split('{');
        let start = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(start, |text, piece| {
            let filled = piece.split_once('}').and_then(|(number, rest)| {
                Some((
                    self.arguments
                        .get(number.parse::<usize>().ok()?)
                        .filter(|_| text.len() < LONGEST_FILLED)?,
                    rest,
                ))
            });
            match filled {
                Some((argument, rest)) => text + argument + rest,
                None => text + "{" + piece,
            }
        })
    }
}

/// An index of -1 means that there is none.
fn item<T>(list: &[T], index: Option<i64>) -> Option<&T> {
    list.get(usize::try_from(index?).ok()?)
}
