//! Judges the steps that have no successor.

use std::collections::HashSet;

use holdbay_config::Severity;

use super::File;
use super::pairing::{self, Located, Pairing};
use super::project::Project;
use super::steps::{Outcome, Verdict, is_gate};
use crate::Side;
use crate::ci::{Effect, Kind, Purpose, Sense};

pub(super) fn judge<'a>(
    pairing: &Pairing<'a>,
    outcome: &Outcome<'a>,
    project: &mut Project<'_, '_>,
) -> Result<Vec<Verdict<'a>>, git2::Error> {
    let heirs = Heirs::of(pairing, outcome);
    let mut verdicts = Vec::new();
    for &old in &pairing.removed {
        let Located { file, step } = old;
        // A test that could not fail still showed its results.
        let showed_results =
            step.purpose == Purpose::Test && step.hindered(Effect::NeverRuns).next().is_none();
        if step.purpose < Purpose::Check
            || !(step.is_effective() || showed_results)
            || !is_gate(old)
            || heirs.cover(old)
        {
            continue;
        }
        // One branch of a condition may have given way to the other.
        let is_alternative = step.hindered(Effect::Conditional).next().is_some()
            && outcome.purposes.contains(&(old.home(), Purpose::Test));
        let is_sure = step.purpose == Purpose::Test
            && step.is_effective()
            && !step.is_guess
            && !is_alternative
            && !heirs.unknown_commands.contains(&old.home());
        let is_lost = is_sure
            && match file.kind {
                // Another pipeline may run the same tests under another name.
                Kind::Pipeline if file.is_gone || step.command.tool.ends_with(" default") => {
                    project.tools_in_pipelines()?.is_empty()
                }
                Kind::Pipeline => !project.tools_in_pipelines()?.contains(&step.command.tool),
                _ => !outcome.purposes.contains(&(old.home(), Purpose::Test)),
            };
        verdicts.push(Verdict {
            located: old,
            severity: if is_lost { Severity::Block } else { Severity::Warn },
            side: Side::Old,
            line: step.line,
            fate: "was removed".to_owned(),
        });
    }
    Ok(verdicts)
}

/// What may do the work of a removed step.
struct Heirs<'a, 'b> {
    outcome: &'b Outcome<'a>,
    owners: HashSet<(&'a str, &'a str)>,
    /// The jobs and tasks that gained a command whose purpose is not known.
    unknown_commands: HashSet<(&'a str, &'a str)>,
    /// The jobs and tasks in which a step gave way to one of another name, which may do more.
    rewritten: HashSet<((&'a str, &'a str), Purpose)>,
    /// The purposes of steps that pipelines gained.
    in_pipelines: HashSet<Purpose>,
    with_larger_matrix: HashSet<&'a str>,
}

impl<'a, 'b> Heirs<'a, 'b> {
    fn of(pairing: &Pairing<'a>, outcome: &'b Outcome<'a>) -> Self {
        let added = pairing.added.iter().filter(|it| it.step.is_effective());
        let unknown = added.clone().filter(|Located { step, .. }| {
            step.purpose == Purpose::Other && !step.command.is_housekeeping()
        });
        let rewritten = pairing.changed.iter().filter(|[old, new]| {
            new.step.is_effective() && old.step.command.tool != new.step.command.tool
        });
        Self {
            outcome,
            owners: pairing::steps(pairing.files, |it| &it.new)
                .iter()
                .map(|it| it.home())
                .collect(),
            unknown_commands: unknown.map(|it| it.home()).collect(),
            rewritten: rewritten.map(|[old, new]| (old.home(), new.step.purpose)).collect(),
            in_pipelines: (added.filter(|it| it.file.kind == Kind::Pipeline))
                .map(|it| it.step.purpose)
                .collect(),
            with_larger_matrix: (pairing.files.iter().filter(|file| has_larger_matrix(file)))
                .map(|file| file.path.as_str())
                .collect(),
        }
    }

    fn cover(&self, old: Located<'a>) -> bool {
        let (Located { file, step }, (path, _)) = (old, old.home());
        let is_owner_gone = !self.owners.contains(&old.home());
        let has_heir = [step.purpose, Purpose::Test]
            .into_iter()
            .any(|purpose| self.rewritten.contains(&(old.home(), purpose)))
            || self.outcome.gains.contains(&(path, step.purpose));
        has_heir
            || if file.kind == Kind::Pipeline {
                let is_merged = !is_owner_gone || self.with_larger_matrix.contains(path);
                self.in_pipelines.contains(&step.purpose)
                    || is_merged && self.outcome.still_runs(old)
            } else {
                // A call to a task or a script that is gone fails, so its removal hides nothing.
                is_owner_gone && (file.is_gone || &*step.owner != "test")
            }
    }
}

fn has_larger_matrix(file: &File) -> bool {
    let [old, new] = [&file.old, &file.new]
        .map(|version| version.settings.iter().filter(|it| it.sense == Sense::Varies).count());
    new > old
}
