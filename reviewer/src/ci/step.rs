//! A command that a file makes run, and what stands between it and a failed build.

use std::collections::HashMap;
use std::sync::Arc;

use super::command::{Callee, Command};
use super::{Purpose, Setting, options};

#[derive(Clone)]
pub(crate) struct Step {
    pub(crate) line: u32,
    /// The job, target, script or function that it belongs to. Empty at the top of a script.
    pub(crate) owner: Arc<str>,
    pub(crate) command: Command,
    pub(crate) purpose: Purpose,
    /// Whether the purpose comes only from a title, not from the command.
    pub(crate) is_guess: bool,
    pub(crate) hindrances: Vec<Hindrance>,
}

impl Step {
    pub(super) fn new(command: Command, site: &Site, line: u32) -> Self {
        let mut hindrances = site.hindrances.clone();
        hindrances.extend(options::hindrance(&command, line));
        let owner = clipped(&site.owner).into();
        Self { line, owner, purpose: command.purpose, command, is_guess: false, hindrances }
    }

    pub(crate) fn hindered(&self, effect: Effect) -> impl Iterator<Item = &Hindrance> {
        self.hindrances.iter().filter(move |hindrance| hindrance.effect == effect)
    }

    /// Whether it runs, and its failure counts.
    pub(crate) fn is_effective(&self) -> bool {
        !self.hindrances.iter().any(|it| {
            matches!(it.effect, Effect::NeverRuns | Effect::CannotFail | Effect::Unheeded)
        })
    }

    /// Equal for two steps that run the same under the same hindrances.
    pub(crate) fn signature(&self) -> String {
        let causes = self.hindrances.iter().map(|hindrance| &*hindrance.cause);
        causes.fold(format!("{}\n{}", self.command.tool, self.command.text()), |all, it| {
            all + "\n" + it
        })
    }

    /// The command's options that say how much it checks.
    pub(crate) fn settings(&self) -> Vec<Setting> {
        options::settings(&self.command, self.line)
    }
}

#[derive(Clone)]
pub(crate) struct Hindrance {
    pub(crate) effect: Effect,
    /// What the file says, such as `|| true`.
    pub(crate) cause: Arc<str>,
    pub(crate) line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Effect {
    NeverRuns,
    CannotFail,
    /// Its failure is ignored under some condition.
    MayFail,
    Conditional,
    Retried,
    /// The shell drops its status, as after a pipe. Many scripts do so without meaning to.
    Unheeded,
}

/// What the steps in one part of a file share.
#[derive(Clone, Default)]
pub(super) struct Site {
    pub(super) owner: Arc<str>,
    pub(super) hindrances: Vec<Hindrance>,
}

impl Site {
    /// Each step has a copy, so their number must not grow with the file.
    const MOST_CONDITIONS: usize = 12;

    pub(super) fn named(owner: &str) -> Self {
        Self { owner: owner.into(), hindrances: Vec::new() }
    }

    pub(super) fn hinder(&mut self, effect: Effect, cause: &str, line: u32) {
        let room = if effect == Effect::Conditional { Self::MOST_CONDITIONS } else { 1 };
        if self.hindrances.iter().filter(|known| known.effect == effect).count() < room {
            self.hindrances.push(Hindrance { effect, cause: clipped(cause).into(), line });
        }
    }
}

/// Every step repeats its owner and its hindrances, so their length must not grow with the file.
fn clipped(text: &str) -> &str {
    const LONGEST: usize = 1000;
    &text[..text.floor_char_boundary(LONGEST)]
}

/// Gives a call to a target, script or function of the same file the purpose of what it runs.
pub(super) fn spread_purposes(steps: &mut [Step]) {
    const DEEPEST_CALL: usize = 4;
    for _ in 0..DEEPEST_CALL {
        let mut purposes: HashMap<Arc<str>, Purpose> = HashMap::new();
        for step in steps.iter().filter(|step| !step.is_guess) {
            let purpose = purposes.entry(Arc::clone(&step.owner)).or_default();
            *purpose = step.purpose.max(*purpose);
        }
        for step in steps.iter_mut().filter(|step| step.purpose == Purpose::Other) {
            let name = match &step.command.callee {
                Some(Callee::Task { name, .. }) => name,
                _ => &step.command.tool,
            };
            step.purpose = purposes.get(name.as_str()).copied().unwrap_or_default();
        }
    }
}
