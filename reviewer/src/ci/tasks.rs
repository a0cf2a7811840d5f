//! The tasks that manifests and task runners' files define.

use super::command::Command;
use super::shell::Shell;
use super::step::Site;
use super::words::is_among;
use super::{Effect, Step, literals, pipeline};
use crate::paths;
use crate::structured::{Format, Node, Unreadable};

/// Tables that map a task's name to its commands.
const TASK_TABLES: &[&[&str]] = &[
    &["scripts"],
    &["tasks"],
    &["tool", "hatch", "envs", "default", "scripts"],
    &["tool", "pdm", "scripts"],
    &["tool", "poe", "tasks"],
    &["tool", "taskipy", "tasks"],
];

/// Whether a file of this name, in lower case, may define tasks.
pub(super) fn may_be_in(name: &str) -> bool {
    const NAMES: &str = "composer.json deno.json deno.jsonc mise.toml noxfile.py package.json \
        pyproject.toml rakefile taskfile.yaml taskfile.yml tox.ini tox.toml";
    is_among(name, NAMES) || paths::extension(name) == "rake"
}

pub(super) fn read(path: &str, text: &str) -> Result<Vec<Step>, Unreadable> {
    if !may_be_in(&paths::file_name(path).to_ascii_lowercase()) {
        return Ok(Vec::new());
    }
    let Some(format) = Format::of(path) else { return Ok(read_code(text)) };
    let root = format.parse(text)?;
    Ok(match format {
        Format::Ini => read_tox_ini(&root),
        Format::Yaml => pipeline::read(path, &root).0,
        _ => {
            let mut steps = read_tox_toml(root.at(&["tool", "tox"]).unwrap_or(&root));
            let tables = TASK_TABLES.iter().filter_map(|keys| root.at(keys));
            for (name, task) in tables.flat_map(Node::entries) {
                task.visit_scalars(&mut |keys, script, line| {
                    if keys.iter().all(|key| is_among(key, "cmd command run shell")) {
                        steps.extend(Shell::PLAIN.read(script, line, &Site::named(name)));
                    }
                });
            }
            steps
        }
    })
}

fn tox_site(name: &str, environment: &Node) -> Site {
    let mut site = Site::named(name);
    let outcome = environment.get("ignore_outcome");
    if let Some(node) =
        outcome.filter(|it| it.text().is_some_and(|it| it.eq_ignore_ascii_case("true")))
    {
        site.hinder(Effect::CannotFail, "ignore_outcome", node.line);
    }
    site
}

fn read_tox_ini(root: &Node) -> Vec<Step> {
    let mut steps = Vec::new();
    for (name, section) in root.entries() {
        let Some(commands) = section.get("commands") else { continue };
        let script = commands.text().unwrap_or_default().replace("\\\n", " ");
        let script = script.replace("{envpython}", "python");
        for (line, command) in (commands.line..).zip(script.lines()) {
            let mut site = tox_site(name, section);
            // A list of factors, as in `py38,lint: flake8`, may come first.
            let conditional =
                command.split_once(": ").filter(|(factors, _)| !factors.contains(' '));
            let command = conditional.map_or(command, |(_, command)| command);
            if command.starts_with('-') {
                site.hinder(Effect::CannotFail, "a leading -", line);
            }
            steps.extend(Shell::STRICT.read(command.trim_start_matches('-'), line, &site));
        }
    }
    steps
}

fn read_tox_toml(tox: &Node) -> Vec<Step> {
    let base = tox.get("env_run_base").map(|base| ("testenv", base));
    let mut steps = Vec::new();
    for (name, environment) in
        base.into_iter().chain(tox.get("env").into_iter().flat_map(Node::entries))
    {
        for command in environment.get("commands").map_or(&[][..], Node::items) {
            let mut site = tox_site(name, environment);
            let mut words: Vec<_> =
                command.items().iter().filter_map(Node::text).map(str::to_owned).collect();
            if words.first().is_some_and(|word| word == "-") {
                words.remove(0);
                site.hinder(Effect::CannotFail, "a leading -", command.line);
            }
            steps.extend(
                Command::parse(&words).into_iter().map(|it| Step::new(it, &site, command.line)),
            );
        }
    }
    steps
}

/// The commands that a noxfile, a Rakefile or a Jenkinsfile spells out in literals.
pub(super) fn read_code(text: &str) -> Vec<Step> {
    const FORGIVING: &str = "catchError returnStatus success_codes warnError";
    let literals = literals::read(text);
    let mut steps = Vec::new();
    let calls: Vec<_> = literals.chunk_by(|a, b| a.group == b.group && a.keys == b.keys).collect();
    for (index, call) in calls.iter().enumerate() {
        let (keys, line) = (&call[0].keys, call[0].line);
        let mut site = Site::default();
        let option = calls.get(index + 1).and_then(|next| next[0].keys.last());
        let option = option.filter(|key| !key.ends_with("Error"));
        if let Some(key) = keys.iter().chain(option).find(|key| is_among(key, FORGIVING)) {
            site.hinder(Effect::MayFail, key, line);
        }
        match keys.last().copied() {
            Some("session.run") => {
                let words: Vec<_> = call.iter().map(|it| it.text.to_owned()).collect();
                let commands = Command::parse(&words);
                steps.extend(commands.into_iter().map(|command| Step::new(command, &site, line)));
            }
            Some("bat" | "script" | "sh") => {
                let shell = Shell { stops_at_errors: true, ..Shell::PLAIN };
                steps.extend(call.iter().flat_map(|it| shell.read(it.text, it.line, &site)));
            }
            _ => {}
        }
    }
    steps
}
