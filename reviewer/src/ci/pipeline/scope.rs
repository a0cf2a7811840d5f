//! How widely a pipeline runs: on which events and paths, in which matrix, with which switches.

use super::controls::events;
use crate::ci::words::{is_among, mentions, words_of};
use crate::ci::{Sense, Setting, is_chore, options, shell};
use crate::structured::{Node, Value};

pub(super) fn read(root: &Node) -> Vec<Setting> {
    let mut settings = root.get("on").map(triggers).unwrap_or_default();
    for key in ["trigger", "pr"] {
        let off = root.get(key).filter(|node| node.text() == Some("none"));
        settings.extend(off.map(|node| Setting::new(Sense::Loosens, key, "none", node.line)));
    }
    let jobs = root.get("jobs").into_iter().flat_map(Node::entries);
    for (name, job) in jobs.filter(|(name, _)| !is_chore(name)) {
        let first = settings.len();
        if let Some(matrix) = job.at(&["strategy", "matrix"]) {
            read_matrix(&format!("the matrix of {name}"), matrix, &mut settings);
        }
        if let Some(list) = job.at(&["with", "exclude"]) {
            let rows =
                list.text().unwrap_or_default().split("- ").filter(|row| !row.trim().is_empty());
            settings
                .extend(rows.map(|row| Setting::new(Sense::Excludes, "exclude", row, list.line)));
        }
        confine(&mut settings[first..], name);
        settings.extend(awaited_jobs(name, job));
    }
    for matrix in ["matrix", "jobs"].into_iter().filter_map(|key| root.get(key)) {
        for key in ["allow_failures", "exclude"] {
            let rows = matrix.get(key).map_or(&[][..], Node::items);
            settings.extend(rows.iter().map(|row| row_setting(Sense::Excludes, key, row)));
        }
    }
    root.visit_scalars(&mut |keys, value, line| {
        if let [.., "env" | "environment" | "variables" | "with", name] = keys {
            let first = settings.len();
            read_variable(name, value, line, &mut settings);
            if let ["jobs", job, ..] = keys {
                confine(&mut settings[first..], job);
            }
        }
    });
    settings
}

/// Branch protection often asks for one job only, which passes when those that it needs do.
fn awaited_jobs(name: &str, job: &Node) -> Vec<Setting> {
    let is_gate = mentions(name, "all conclusion gate green ok pass passed required success");
    let needs = job.get("needs").filter(|_| is_gate).map_or(&[][..], Node::items);
    let list = format!("needs in {name}");
    let setting = |it: &Node| Some(Setting::new(Sense::Varies, &list, it.text()?, it.line));
    needs.iter().filter_map(setting).collect()
}

/// What makes a check stricter may move between a job and its file, so it is tied to neither.
fn confine(settings: &mut [Setting], job: &str) {
    for setting in settings.iter_mut().filter(|setting| setting.sense != Sense::Guards) {
        job.clone_into(&mut setting.job);
    }
}

fn triggers(on: &Node) -> Vec<Setting> {
    let mut settings = Vec::new();
    let has = |wanted: &str| events(on).any(|(event, _)| is_among(event, wanted));
    let reviews_changes = has("pull_request pull_request_target workflow_call");
    // A push to any branch tests the same commits that a pull request would.
    let any_push = events(on).any(|(event, filters)| {
        event == "push" && filters.get("branches").or(filters.get("tags")).is_none()
    });
    if reviews_changes || any_push {
        settings.push(Setting::new(Sense::Guards, "the trigger for proposed changes", "", on.line));
    } else if !has("push schedule merge_group") {
        return settings;
    }
    let deciding = if reviews_changes { "pull_request pull_request_target" } else { "push" };
    for (event, filters) in events(on).filter(|(event, _)| is_among(event, deciding)) {
        for (key, list) in filters.entries() {
            let sense = match key {
                "paths" | "branches" => Sense::Selects,
                "paths-ignore" | "branches-ignore" => Sense::Excludes,
                _ => continue,
            };
            for (pattern, line) in list.items().iter().filter_map(|it| Some((it.text()?, it.line)))
            {
                let sense = if pattern.starts_with('!') { Sense::Excludes } else { sense };
                let is_prose =
                    mentions(pattern, "doc docs examples gitignore license md png readme rst txt");
                let is_usual = key == "branches" && is_among(pattern, "main master");
                if is_usual {
                    settings.push(Setting::new(sense, &format!("{event}.{key}"), "*", line));
                } else if !is_prose {
                    settings.push(Setting::new(sense, &format!("{event}.{key}"), pattern, line));
                }
            }
        }
    }
    settings
}

fn read_matrix(name: &str, matrix: &Node, settings: &mut Vec<Setting>) {
    for (key, values) in matrix.entries() {
        if key == "exclude" {
            let name = format!("exclude in {name}");
            settings
                .extend(values.items().iter().map(|row| row_setting(Sense::Excludes, &name, row)));
        } else {
            values.visit_scalars(&mut |keys, value, line| {
                let is_forgiving =
                    keys.last().is_some_and(|key| mentions(key, "experimental failure"));
                if !is_among(value, "true false") && keys.last() != Some(&"name") {
                    let items = value.split(',').filter(|item| !item.contains([' ', '$']));
                    settings
                        .extend(items.map(|item| Setting::new(Sense::Varies, name, item, line)));
                } else if is_forgiving && value == "true" {
                    let name = format!("{} in {name}", keys.join("."));
                    settings.push(Setting::new(Sense::Loosens, &name, value, line));
                }
            });
        }
    }
}

fn row_setting(sense: Sense, name: &str, row: &Node) -> Setting {
    let mut values = Vec::new();
    row.visit_scalars(&mut |_, value, _| values.push(value));
    if matches!(row.value, Value::Map(_)) {
        values.sort_unstable();
    }
    Setting::new(sense, name, &values.join(" "), row.line)
}

fn read_variable(name: &str, value: &str, line: u32, settings: &mut Vec<Setting>) {
    let words = words_of(name);
    let has = |list: &str| words.iter().any(|word| is_among(word, list));
    let is_off = is_among(&value.to_ascii_lowercase(), "0 false no off") || value.is_empty();
    if name == "PYTEST_ADDOPTS" {
        settings.extend(options::read_standing("pytest", &shell::split_words(value), line));
    } else if name.ends_with("FLAGS") || name.ends_with("_OPTS") {
        let flags = shell::split_words(value);
        settings.extend(options::read_standing("", &flags, line));
        let skips = flags.iter().filter(|flag| skips_tests(&words_of(flag)));
        settings.extend(skips.map(|flag| Setting::new(Sense::Excludes, name, flag, line)));
    } else if name == "args" {
        // What an action runs is not known, so only options that mean the same anywhere count.
        let options = options::read_standing("", &shell::split_words(value), line).into_iter();
        let disarming = options.filter(|it| it.sense == Sense::Disarms);
        settings.extend(disarming.map(|it| Setting { sense: Sense::Loosens, ..it }));
    } else if name == "only-new-issues" && !is_off {
        settings.push(Setting::new(Sense::Loosens, name, value, line));
    } else if skips_tests(&words) && !is_off {
        settings
            .extend(value.split(',').map(|item| Setting::new(Sense::Excludes, name, item, line)));
    } else if has("run enable") && has("test tests") {
        let terms = value.split("&&").map(|term| term.trim_matches(['$', '{', '}', ' ']));
        let limits = terms.filter(|_| is_off || value.contains("${{"));
        settings.extend(limits.map(|term| Setting::new(Sense::Loosens, name, term, line)));
    } else if has("coverage") && has("min minimum threshold") {
        settings.push(Setting::new(Sense::Floor, name, value, line));
    }
}

fn skips_tests(words: &[String]) -> bool {
    let has = |list: &str| words.iter().any(|word| is_among(word, list));
    has("disable exclude ignore no skip") && has("e2e specs test tests")
}
