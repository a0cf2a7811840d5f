//! The YAML of CI services.
//!
//! They share one shape: maps, nested to any depth, in which some keys hold scripts and others
//! govern everything beside and below them. So one walk reads them all.

mod controls;
mod scope;

use std::collections::{HashMap, HashSet};

use super::command::{Callee, Command};
use super::shell::Shell;
use super::step::Site;
use super::words::is_among;
use super::{Effect, Purpose, Setting, Step, is_chore};
use crate::paths;
use crate::structured::{Node, Value};

const SCRIPT_KEYS: &str = "bash cmd cmds command commands inlineScript powershell ps pwsh run \
    script sh test-command";
/// Keys whose values are data, whatever they are named.
const DATA_KEYS: &str =
    "after_script cache env environment inputs on outputs parameters services strategy variables";
/// How many of GitLab's templates are unfolded in one file.
const MOST_EXTENSIONS: usize = 500;

pub(super) fn read(path: &str, root: &Node) -> (Vec<Step>, Vec<Setting>) {
    let is_actions = path.contains("/workflows/") || root.get("runs").is_some();
    let shell = match paths::file_name(path) {
        _ if is_actions => Shell { stops_at_errors: true, sees_through_pipes: false },
        name if name.contains("azure") => Shell::PLAIN,
        _ => Shell::STRICT,
    };
    let mut site = Site::default();
    if path.contains("/workflows/") && root.get("jobs").is_some() {
        controls::hinder_by_triggers(root, &mut site);
    }
    let mut reader = Reader {
        templates: root.entries().filter(|(name, _)| name.starts_with('.')).collect(),
        scheduled: root.get("workflows").filter(|_| path.contains(".circleci")).map(names_in),
        extensions: 0,
        steps: Vec::new(),
    };
    // Templates in an included file are for jobs elsewhere, so they count as run.
    let is_whole = path == ".gitlab-ci.yml" && root.get("include").is_none();
    let used = names_in_values(root);
    controls::hinder(root, &mut site);
    let shell = shell_of(root, shell);
    for (key, value) in root.entries() {
        if !(is_whole && key.starts_with('.') && !used.contains(key)) {
            reader.entry(key, value, &Site { owner: key.into(), ..site.clone() }, shell);
        }
    }
    if matches!(root.value, Value::List(_)) {
        reader.node(root, &site, shell);
    }
    // Without a script, Travis runs the language's usual test command.
    let is_implicit = paths::file_name(path) == ".travis.yml" && root.get("script").is_none();
    if let Some(language) = root.get("language").filter(|_| is_implicit) {
        let command = Command::named("the default script", Purpose::Test, None);
        reader.steps.push(Step { is_guess: true, ..Step::new(command, &site, language.line) });
    }
    (reader.steps, scope::read(root))
}

struct Reader<'a> {
    templates: HashMap<&'a str, &'a Node>,
    /// The names under `workflows` in `.circleci`. A job that is not among them never runs.
    scheduled: Option<HashSet<&'a str>>,
    extensions: usize,
    steps: Vec<Step>,
}

impl Reader<'_> {
    fn node(&mut self, node: &Node, site: &Site, shell: Shell) {
        if let Value::List(items) = &node.value {
            return items.iter().for_each(|item| self.node(item, site, shell));
        }
        let (mut site, shell, first) = (site.clone(), shell_of(node, shell), self.steps.len());
        controls::hinder(node, &mut site);
        for (key, value) in node.entries() {
            self.entry(key, value, &site, shell);
        }
        let title = node.get("name").or(node.get("displayName")).and_then(Node::text);
        if let Some(title) = title.filter(|_| node.get("steps").is_none()) {
            guess_purpose(title, &mut self.steps[first..]);
        }
    }

    fn entry(&mut self, key: &str, value: &Node, site: &Site, shell: Shell) {
        match (key, &value.value) {
            _ if is_among(key, DATA_KEYS) => {}
            ("jobs" | "tasks", Value::Map(jobs))
                if jobs.iter().all(|(name, _)| name != "include") =>
            {
                for (name, job) in jobs {
                    self.job(name, job, site, shell);
                }
            }
            ("uses" | "template" | "task", Value::Scalar(name)) => {
                let is_guess = key == "uses" && !name.starts_with("./");
                self.steps.push(Step { is_guess, ..Step::new(action(name), site, value.line) });
            }
            ("extends", _) if self.extensions < MOST_EXTENSIONS => {
                for name in value.items().iter().filter_map(Node::text) {
                    self.extensions += 1;
                    // Taken out meanwhile, since a template may extend itself.
                    if let Some((name, template)) = self.templates.remove_entry(name) {
                        self.node(template, site, shell);
                        self.templates.insert(name, template);
                    }
                }
            }
            _ if is_among(key, SCRIPT_KEYS) || key.ends_with("_script") => {
                let shell = if is_among(key, "powershell ps pwsh") { Shell::STRICT } else { shell };
                self.script(value, &mut site.clone(), shell);
            }
            _ => self.node(value, site, shell),
        }
    }

    fn job(&mut self, name: &str, job: &Node, site: &Site, shell: Shell) {
        let (mut site, first) = (Site { owner: name.into(), ..site.clone() }, self.steps.len());
        if self.scheduled.as_ref().is_some_and(|names| !names.contains(name)) {
            site.hinder(Effect::NeverRuns, "its job is in no workflow", job.line);
        }
        self.node(job, &site, shell);
        let steps = &mut self.steps[first..];
        if steps.iter().all(|step| step.purpose < Purpose::Check) {
            guess_purpose(name, steps);
        }
    }

    /// A list of lines shares one shell, so an early exit holds for the lines after it.
    fn script(&mut self, node: &Node, site: &mut Site, shell: Shell) {
        match &node.value {
            Value::Scalar(text) => {
                self.steps.extend(shell.read(&without_expressions(text), node.line, site));
                if text.trim() == "exit 0" {
                    site.hinder(Effect::NeverRuns, "exit 0", node.line);
                }
            }
            Value::List(items) => items.iter().for_each(|item| self.script(item, site, shell)),
            Value::Map(_) => self.node(node, site, shell),
        }
    }
}

fn shell_of(node: &Node, outer: Shell) -> Shell {
    let chosen = node.get("shell").or(node.at(&["defaults", "run", "shell"])).and_then(Node::text);
    let runner = node.get("runs-on").and_then(Node::text);
    match chosen {
        Some(line) if line.contains(' ') && !line.contains("${{") => {
            Shell::PLAIN.with(line.split(' '))
        }
        Some("sh") => Shell { stops_at_errors: true, sees_through_pipes: false },
        Some(_) => Shell::STRICT,
        None if runner.is_some_and(|name| name.starts_with("windows")) => Shell::STRICT,
        None => outer,
    }
}

fn action(reference: &str) -> Command {
    let name = reference.split('@').next().unwrap_or(reference);
    let is_workflow = is_among(paths::extension(name), "yaml yml");
    let callee = match name.strip_prefix("./") {
        Some(folder) if !is_workflow => Some(Callee::File(format!("{folder}/action.yml"))),
        Some(file) => Some(Callee::File(file.to_owned())),
        None => is_workflow.then(|| Callee::File(name.to_owned())),
    };
    let purpose = match Purpose::of_name(paths::file_name(name)) {
        // What a stranger's action does is not known, and most that name tests only report on them.
        Purpose::Test if callee.is_none() => Purpose::Other,
        purpose => purpose,
    };
    Command::named(name, purpose, callee)
}

/// Takes a step's title for the purpose of its last real command, where no command shows one.
fn guess_purpose(title: &str, steps: &mut [Step]) {
    // What follows in brackets is a remark, as in "Build (needed for tests)".
    let purpose = Purpose::of_name(title.split('(').next().unwrap_or(title));
    let is_candidate = |step: &&mut Step| {
        (step.purpose == Purpose::Other || step.command.callee.is_some())
            && !step.command.is_housekeeping()
            && !is_chore(&step.command.tool)
    };
    let is_known = steps.iter().any(|step| step.purpose >= purpose.min(Purpose::Check));
    if let Some(step) = steps.iter_mut().rfind(is_candidate).filter(|_| !is_known) {
        (step.purpose, step.is_guess) = (purpose, true);
    }
}

/// Writes each `${{ a.b }}` as a shell variable, on the same number of lines.
fn without_expressions(script: &str) -> String {
    let mut parts = script.split("${{");
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (expression, rest) = part.split_once("}}").unwrap_or(("", part));
        let name = expression.trim().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        plain.extend(["${", &name, "}", rest]);
    }
    plain
}

fn names_in(node: &Node) -> HashSet<&str> {
    let mut names = HashSet::new();
    node.visit_scalars(&mut |keys, value, _| {
        if keys.last() != Some(&"requires") {
            names.extend(keys.iter().skip(1).copied().chain([value]));
        }
    });
    names
}

fn names_in_values(node: &Node) -> HashSet<&str> {
    let mut names = HashSet::new();
    node.visit_scalars(&mut |_, value, _| names.extend(value.starts_with('.').then_some(value)));
    names
}
