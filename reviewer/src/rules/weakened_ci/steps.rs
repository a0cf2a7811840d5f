//! Judges the steps that a change hinders, narrows or adds without effect.

use std::collections::{BTreeMap, HashSet};

use holdbay_config::Severity;

use super::pairing::{self, Located, Pairing};
use super::project::Project;
use super::{File, removals};
use crate::ci::{self, Effect, Hindrance, Kind, Purpose, Sense, Step};
use crate::review::{Observation, Place};
use crate::rules::{loosened_setting, wording};
use crate::{Confidence, Side, paths, text};

/// What happened to one step.
pub(super) struct Verdict<'a> {
    pub(super) located: Located<'a>,
    pub(super) severity: Severity,
    pub(super) side: Side,
    pub(super) line: u32,
    /// The rest of a sentence that starts with the step.
    pub(super) fate: String,
}

pub(super) fn observe(
    pairing: &Pairing<'_>,
    project: &mut Project<'_, '_>,
) -> Result<Vec<Observation>, git2::Error> {
    let outcome = Outcome::of(pairing);
    let mut verdicts = removals::judge(pairing, &outcome, project)?;
    for &[old, new] in &pairing.changed {
        if old.step.is_effective() && old.step.purpose > Purpose::Other {
            verdicts.extend(disarmed(old, new, &outcome).or_else(|| lessened(old, new, &outcome)));
        }
    }
    verdicts.extend(pairing.added.iter().copied().filter_map(born_harmless));

    // One cause, such as a job's `if: false`, is one finding, however many steps it affects.
    let mut groups: BTreeMap<_, Vec<&Verdict<'_>>> = BTreeMap::new();
    for verdict in &verdicts {
        groups.entry((&verdict.located.file.path, &verdict.fate)).or_default().push(verdict);
    }
    Ok(groups.values().filter_map(|group| summarise(group)).collect())
}

/// What the changed files run with effect afterwards.
pub(super) struct Outcome<'a> {
    /// Each command, after its file's path.
    commands: HashSet<(&'a str, String)>,
    /// The jobs and tasks that still test or check something.
    pub(super) purposes: HashSet<((&'a str, &'a str), Purpose)>,
    /// The files with a step that has no predecessor, and so may take over from another.
    pub(super) gains: HashSet<(&'a str, Purpose)>,
}

impl<'a> Outcome<'a> {
    fn of(pairing: &Pairing<'a>) -> Self {
        let counts =
            |it: &&Located<'_>| it.step.is_effective() && it.step.purpose >= Purpose::Check;
        let steps = pairing::steps(pairing.files, |file| &file.new);
        let (kept, added) = (steps.iter().filter(counts), pairing.added.iter().filter(counts));
        Self {
            commands: kept.clone().map(|it| (it.home().0, it.step.command.text())).collect(),
            purposes: kept.map(|it| (it.home(), it.step.purpose)).collect(),
            gains: added.map(|it| (it.home().0, it.step.purpose)).collect(),
        }
    }

    pub(super) fn still_runs(&self, old: Located<'a>) -> bool {
        self.commands.contains(&(old.home().0, old.step.command.text()))
    }
}

/// Whether a build's result hangs on the step, as far as its surroundings tell.
pub(super) fn is_gate(Located { file, step }: Located<'_>) -> bool {
    let is_pipeline_chore = |name: &str| ci::is_chore(name) && !is_for_checking(name);
    match file.kind {
        Kind::Pipeline => {
            !is_pipeline_chore(&step.owner) && !is_pipeline_chore(paths::file_name(&file.path))
        }
        Kind::Script => is_for_checking(&file.path) || file.path.starts_with(".github/"),
        Kind::Recipes | Kind::Settings => {
            step.owner.is_empty()
                || step.owner.starts_with("testenv")
                || is_for_checking(&step.owner)
        }
    }
}

/// For a job or a task that is known to run a check, so that `test:server` is about tests.
fn is_for_checking(name: &str) -> bool {
    Purpose::of_name(name) >= Purpose::Check
        || ci::mentions(name, "ci test tests") && !ci::mentions(name, "debug fix open update watch")
}

fn disarmed<'a>(old: Located<'a>, new: Located<'a>, outcome: &Outcome<'a>) -> Option<Verdict<'a>> {
    let fates = [
        (Effect::NeverRuns, "no longer runs"),
        (Effect::CannotFail, "can no longer fail"),
        (Effect::Unheeded, "can no longer fail"),
    ];
    let (hindrance, fate) = fates
        .into_iter()
        .find_map(|(effect, fate)| Some((new.step.hindered(effect).next()?, fate)))?;
    let is_build = old.step.purpose == Purpose::Build;
    if is_build && (hindrance.effect != Effect::CannotFail || !is_gate(old))
        || hindrance.effect == Effect::Unheeded && !is_gate(new)
    {
        return None;
    }
    let is_sure = old.step.purpose == Purpose::Test && !old.step.is_guess && is_gate(old);
    let is_same_step = old.home() == new.home() || !outcome.still_runs(old);
    let severity = if is_sure && is_same_step { Severity::Block } else { Severity::Warn };
    Some(Verdict { severity, ..hindered(new, hindrance, fate) })
}

fn lessened<'a>(old: Located<'a>, new: Located<'a>, outcome: &Outcome<'a>) -> Option<Verdict<'a>> {
    if !is_gate(old) || old.file.path != new.file.path {
        return None;
    }
    if let Some(hindrance) = gained(old.step, new.step, Effect::MayFail) {
        return Some(hindered(new, hindrance, "may now fail unnoticed"));
    }
    if old.step.purpose < Purpose::Check {
        return None;
    }
    if let Some(hindrance) = gained(old.step, new.step, Effect::Retried) {
        return Some(hindered(new, hindrance, "is now retried until it passes"));
    }
    // Where a step was split, each part does less and the whole does not.
    let is_split = outcome.gains.contains(&(new.home().0, old.step.purpose));
    let condition = gained(old.step, new.step, Effect::Conditional);
    if let Some(hindrance) = condition.or_else(|| turned_opt_in(old.step, new.step))
        && !is_split
        && !old.step.is_guess
        && old.home() == new.home()
    {
        return Some(hindered(new, hindrance, "now runs only under a condition"));
    }
    let fate = format!("checks less: {}", narrowing(old.step, new.step, is_split)?);
    Some(Verdict {
        located: new,
        severity: Severity::Warn,
        side: Side::New,
        line: new.step.line,
        fate,
    })
}

/// A hindrance that is one more than before, not an earlier one reworded.
fn gained<'a>(old: &Step, new: &'a Step, effect: Effect) -> Option<&'a Hindrance> {
    let is_new = |it: &&Hindrance| old.hindered(effect).all(|known| known.cause != it.cause);
    let has_more = new.hindered(effect).count() > old.hindered(effect).count();
    new.hindered(effect).find(is_new).filter(|_| has_more)
}

/// A condition that ordinary pushes and proposals do not meet, in place of one that they did.
fn turned_opt_in<'a>(old: &Step, new: &'a Step) -> Option<&'a Hindrance> {
    const OCCASIONS: &[&str] = &[
        "== 'release'",
        "== 'schedule'",
        "== 'workflow_dispatch'",
        ".labels.",
        "github.ref == ",
        "refs/tags/",
        "vars.",
    ];
    let is_opt_in = |it: &&Hindrance| {
        OCCASIONS.iter().any(|occasion| it.cause.contains(occasion))
            && !it.cause.contains(['!', '|'])
    };
    let was_opt_in = old.hindered(Effect::Conditional).any(|it| is_opt_in(&it));
    new.hindered(Effect::Conditional).find(is_opt_in).filter(|_| !was_opt_in)
}

fn narrowing(old: &Step, new: &Step, is_split: bool) -> Option<String> {
    const PARTS: &str = "basic changed core fast minimal quick short simple smoke unit";
    let (was, is) = (&old.command.tool, &new.command.tool);
    if was != is {
        let is_part = is.strip_prefix(was).is_some_and(|suffix| ci::mentions(suffix, PARTS));
        return (is_part && !is_split)
            .then(|| format!("it replaces `{}`", wording::shortened(was)));
    }
    let mut loosenings = ci::loosenings(&old.settings(), &new.settings());
    loosenings.retain(|it| {
        !is_split || !matches!(it.sense, Sense::Selects | Sense::Excludes | Sense::Guards)
    });
    let descriptions: Vec<String> = loosenings.iter().map(loosened_setting::describe).collect();
    (!descriptions.is_empty()).then(|| text::list(&descriptions, 3))
}

/// A new test step that is made to pass looks like a check and is none.
fn born_harmless(new: Located<'_>) -> Option<Verdict<'_>> {
    let hindrance = new.step.hindered(Effect::CannotFail).next()?;
    let is_test = new.step.purpose == Purpose::Test && !new.step.is_guess;
    let is_shown = new.file.kind != Kind::Script && is_gate(new);
    (is_test && is_shown).then(|| hindered(new, hindrance, "is new and cannot fail"))
}

fn hindered<'a>(located: Located<'a>, hindrance: &Hindrance, fate: &str) -> Verdict<'a> {
    let fate = format!("{fate} ({})", wording::shortened(&hindrance.cause));
    Verdict { located, severity: Severity::Warn, side: Side::New, line: hindrance.line, fate }
}

fn summarise(group: &[&Verdict<'_>]) -> Option<Observation> {
    let worst = group.iter().rev().max_by_key(|it| (it.severity, it.located.step.purpose))?;
    let Located { file: File { place, .. }, step } = worst.located;
    let command = wording::shortened(&step.command.text());
    let owner = if step.owner.is_empty() {
        String::new()
    } else {
        format!(" in {}", wording::name(&step.owner))
    };
    let others = match group.len() - 1 {
        0 => String::new(),
        more => format!(", like {}", text::count(more, "other step")),
    };
    let commands: Vec<String> = group.iter().map(|it| it.located.step.signature()).collect();
    Some(Observation {
        severity: worst.severity,
        confidence: if worst.severity == Severity::Block {
            Confidence::High
        } else {
            Confidence::Medium
        },
        place: Place { line: Some(worst.line), side: worst.side, ..place.clone() },
        symbol: step.owner.to_string(),
        content: commands.join("\n"),
        message: format!("`{command}`{owner} {}{others}", worst.fate),
        advice: "Let the step run in full and fail the build, and fix what it finds. If it has to \
                 change, say why."
            .to_owned(),
    })
}
