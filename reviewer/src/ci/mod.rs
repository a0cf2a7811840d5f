//! Reads what CI definitions, scripts and runner settings make run.
//!
//! Every kind of file is reduced to the same two lists: [`Step`]s, which are commands with
//! whatever hinders them, and [`Setting`]s, which say how much is run and how strictly. Nothing
//! is executed, and nothing here knows about git.

mod command;
mod coverage_floors;
mod literals;
mod loosening;
mod options;
mod pipeline;
mod purpose;
mod recipes;
mod runner_settings;
mod setting;
mod setting_keys;
mod shell;
mod step;
mod tasks;
mod words;

pub(crate) use command::Callee;
pub(crate) use loosening::{Loosening, loosenings, loosenings_across};
pub(crate) use purpose::{Purpose, is_chore};
pub(crate) use setting::{Sense, Setting};
pub(crate) use setting_keys::{Key, Reading, read_settings};
pub(crate) use step::{Effect, Hindrance, Step};
pub(crate) use words::{is_among, mentions};

use crate::paths;
use crate::structured::{Format, Unreadable};

/// No file that people maintain is larger, and a parser's time and memory grow with it.
const MOST_BYTES: usize = 2 << 20;

/// What one version of one file makes run.
#[derive(Default)]
pub(crate) struct Definition {
    pub(crate) steps: Vec<Step>,
    pub(crate) settings: Vec<Setting>,
}

impl Definition {
    pub(crate) fn read(kind: Kind, path: &str, text: &str) -> Result<Self, Unreadable> {
        if text.trim().is_empty() {
            return Ok(Self::default());
        }
        if text.len() > MOST_BYTES {
            return Err(Unreadable::TooComplex);
        }
        let text = &text.replace("\r\n", "\n");
        let (mut steps, mut settings) = match kind {
            Kind::Pipeline if Format::of(path) == Some(Format::Yaml) => {
                pipeline::read(path, &Format::Yaml.parse(text)?)
            }
            Kind::Pipeline => (tasks::read_code(text), Vec::new()),
            Kind::Recipes => (recipes::read(path, text), Vec::new()),
            Kind::Script => (shell::read_file(text), Vec::new()),
            Kind::Settings => (tasks::read(path, text)?, runner_settings::read(path, text)),
        };
        // A pipeline's jobs do not call each other, whatever they are named.
        if kind != Kind::Pipeline {
            step::spread_purposes(&mut steps);
        }
        if kind != Kind::Settings {
            settings.extend(coverage_floors::read(text));
        }
        Ok(Self { steps, settings })
    }

    /// The highest purpose among its steps.
    pub(crate) fn purpose(&self) -> Purpose {
        self.steps.iter().map(|step| step.purpose).max().unwrap_or_default()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// What a CI service runs by itself.
    Pipeline,
    /// A Makefile or a justfile.
    Recipes,
    Script,
    /// A runner's settings or a package's manifest, which may name tasks too.
    Settings,
}

impl Kind {
    pub(crate) fn of(path: &str) -> Option<Self> {
        let name = paths::file_name(path).to_ascii_lowercase();
        let extension = paths::extension(&name);
        let is_in = |folders: &[&str]| path.split('/').any(|part| folders.contains(&part));
        let is_pipeline = paths::is_ci_definition(path) && !is_shelved(path);
        let kind =
            if name.contains("jenkinsfile") || is_pipeline && matches!(extension, "yml" | "yaml") {
                Self::Pipeline
            } else if matches!(name.as_str(), "makefile" | "gnumakefile" | "justfile" | ".justfile")
                || matches!(extension, "mk" | "just")
            {
                Self::Recipes
            } else if matches!(extension, "sh" | "bash" | "zsh")
                || extension.is_empty()
                    && is_in(&["ci", ".ci", "script", "scripts", ".husky", ".githooks"])
            {
                Self::Script
            } else if tasks::may_be_in(&name) || runner_settings::may_be_in(&name) {
                Self::Settings
            } else {
                return None;
            };
        (path.starts_with('.') || !is_foreign(path)).then_some(kind)
    }
}

/// Whether a CI definition lies where its service does not look.
fn is_shelved(path: &str) -> bool {
    let is_nested_workflow = path
        .strip_prefix(".github/workflows/")
        .is_some_and(|rest| rest.contains('/') && !paths::file_name(rest).starts_with("action."));
    is_nested_workflow || path.contains("/.") && !path.contains("gitlab")
}

/// Whether the file belongs to another project, or only shows what one might look like.
pub(crate) fn is_foreign(path: &str) -> bool {
    const FOLDERS: &[&str] = &["examples", "node_modules", "templates", "third_party", "vendor"];
    paths::is_fixture(path) || path.split('/').any(|part| FOLDERS.contains(&part))
}
