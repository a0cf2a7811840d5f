//! Requirements files, `pyproject.toml`, setuptools, and the files of uv, Poetry, PDM and Pipenv.

use super::{
    Facts, Kind, Reader, code_lines, entries_at, lockfile, quoted, remote_source, text_of,
    without_credentials,
};
use crate::paths;
use crate::structured::{Format, Node, Unreadable};

const INDEX_KEYS: &[&str] = &["index-url", "extra-index-url", "find-links"];

pub(super) fn reader(folder: &str, name: &str) -> Option<Reader> {
    let is_requirements = matches!(paths::extension(name), "txt" | "in")
        && (name.contains("requirements")
            || name.starts_with("constraints")
            || paths::file_name(folder) == "requirements");
    Some(match name {
        "pyproject.toml" => read_project,
        "pipfile" => read_pipfile,
        "uv.toml" => |text, facts| {
            add_uv_settings(&Format::Toml.parse(text)?, facts);
            Ok(())
        },
        "pip.conf" | "pip.ini" => |text, facts| {
            facts.registries_under(Kind::Registry, &Format::Ini.parse(text)?, INDEX_KEYS);
            Ok(())
        },
        "uv.lock" | "pipfile.lock" | "pylock.toml" => |text, facts| {
            let keys = ["url", "registry", "index", "git", "file"];
            lockfile::read(text, &keys, Kind::UsualRegistry, facts);
            Ok(())
        },
        "poetry.lock" | "pdm.lock" => |text, facts| {
            lockfile::read(text, &["url", "git"], Kind::Registry, facts);
            Ok(())
        },
        "setup.py" => |text, facts| {
            add_setup_script(text, facts);
            Ok(())
        },
        "setup.cfg" => read_setup_settings,
        _ if is_requirements => |text, facts| {
            code_lines(text, "#").for_each(|(number, line)| add_line(line, number, facts));
            Ok(())
        },
        _ => return None,
    })
}

/// A line of a requirements file, which may be an option of pip.
fn add_line(line: &str, number: u32, facts: &mut Facts) {
    let line = line.split(" #").next().unwrap_or(line);
    let (option, value) = line.split_once([' ', '\t', '=']).unwrap_or((line, ""));
    match option {
        "-e" | "--editable" => add_requirement(value, number, facts),
        "-i" | "-f" | "--index-url" | "--extra-index-url" | "--find-links" => {
            facts.registry(Kind::Registry, value, number);
        }
        _ if line.starts_with("-i") => facts.registry(Kind::Registry, &line[2..], number),
        _ => add_requirement(line, number, facts),
    }
}

/// A requirement as PEP 508 has it, or a bare URL.
fn add_requirement(requirement: &str, line: u32, facts: &mut Facts) {
    let requirement = requirement.split(';').next().unwrap_or_default().trim();
    let rest = requirement.trim_start_matches(|c: char| c.is_alphanumeric() || "-_.".contains(c));
    let name = &requirement[..requirement.len() - rest.len()];
    let rest = rest.split_once(']').map_or(rest, |(_, rest)| rest).trim_matches([' ', '\\', '(']);
    if requirement.contains("file:") || !name.starts_with(char::is_alphanumeric) {
        return;
    }
    if let Some(url) = rest.strip_prefix('@') {
        facts.package(&normalise(name), Kind::Source, &without_credentials(url.trim()), line);
    } else if rest.contains("://") {
        let url = without_credentials(requirement);
        match url.split_once("egg=") {
            Some((_, name)) => facts.package(&normalise(name), Kind::Source, &url, line),
            None => facts.add(Kind::Source, "", &url, line),
        }
    } else if rest.is_empty() {
        facts.package(&normalise(name), Kind::Unbounded, "", line);
    } else if rest.starts_with(['=', '<', '>', '~', '!']) {
        let kind = if matches!(rest, "==*" | ">=0") { Kind::Wildcard } else { Kind::Bounded };
        facts.package(&normalise(name), kind, rest, line);
    }
}

/// Package indexes ignore case, and take `-`, `_` and `.` for the same.
fn normalise(name: &str) -> String {
    name.to_ascii_lowercase().replace(['_', '.'], "-")
}

fn read_project(text: &str, facts: &mut Facts) -> Result<(), Unreadable> {
    let root = Format::Toml.parse(text)?;
    let lists: [&[&str]; 7] = [
        &["project", "dependencies"],
        &["project", "optional-dependencies"],
        &["dependency-groups"],
        &["build-system", "requires"],
        &["tool", "uv", "dev-dependencies"],
        &["tool", "uv", "override-dependencies"],
        &["tool", "pdm", "dev-dependencies"],
    ];
    for list in lists.iter().filter_map(|keys| root.at(keys)) {
        list.visit_scalars(&mut |keys, requirement, line| {
            if keys.last() != Some(&"include-group") {
                add_line(requirement, line, facts);
            }
        });
    }
    // An extra may ask for the project's own other extras.
    let own_name = root.at(&["project", "name"]).and_then(Node::text).map(normalise);
    facts.0.retain(|fact| Some(&fact.name) != own_name.as_ref());

    let groups = entries_at(&root, &["tool", "poetry", "group"]).map(|(_, group)| group);
    for owner in root.at(&["tool", "poetry"]).into_iter().chain(groups) {
        let tables = owner.entries().filter(|(key, _)| key.ends_with("dependencies"));
        tables.for_each(|(_, table)| add_table(table, Kind::Wildcard, facts));
    }
    for sources in ["poetry", "pdm"].iter().filter_map(|tool| root.at(&["tool", tool, "source"])) {
        facts.registries_under(Kind::Registry, sources, &["url"]);
    }
    if let Some(settings) = root.at(&["tool", "uv"]) {
        add_uv_settings(settings, facts);
    }
    if let Some(path) = root.at(&["build-system", "backend-path"]) {
        let folder = path.items().first().and_then(Node::text).unwrap_or_default();
        facts.add(Kind::Script, "backend-path", folder, path.line);
    }
    Ok(())
}

fn add_uv_settings(settings: &Node, facts: &mut Facts) {
    facts.registries_under(Kind::Registry, settings, INDEX_KEYS);
    if let Some(indexes) = settings.get("index") {
        facts.registries_under(Kind::Registry, indexes, &["url"]);
    }
    for (name, sources) in entries_at(settings, &["sources"]) {
        for source in sources.items().iter().filter_map(remote_source) {
            facts.add(Kind::Source, &normalise(name), &source, sources.line);
        }
    }
}

/// Packages as Poetry and Pipenv list them. `star` is what a version of `*` amounts to.
fn add_table(table: &Node, star: Kind, facts: &mut Facts) {
    for (name, entries) in table.entries().filter(|&(name, _)| name != "python") {
        for entry in entries.items().iter().filter(|entry| entry.get("path").is_none()) {
            let version = entry.text().or_else(|| text_of(entry, "version")).unwrap_or("*");
            let source = remote_source(entry).or_else(|| text_of(entry, "file").map(Into::into));
            let kind = match source {
                Some(_) => Kind::Source,
                None if version == "*" => star,
                None => Kind::Bounded,
            };
            facts.package(&normalise(name), kind, source.as_deref().unwrap_or(version), entry.line);
        }
    }
}

fn read_pipfile(text: &str, facts: &mut Facts) -> Result<(), Unreadable> {
    for (key, table) in Format::Toml.parse(text)?.entries() {
        match key {
            "source" => facts.registries_under(Kind::UsualRegistry, table, &["url"]),
            "requires" | "scripts" | "pipenv" => {}
            // Pipenv itself writes `*` for every package.
            _ => add_table(table, Kind::Unbounded, facts),
        }
    }
    Ok(())
}

fn read_setup_settings(text: &str, facts: &mut Facts) -> Result<(), Unreadable> {
    Format::Ini.parse(text)?.visit_scalars(&mut |keys, list, line| {
        if let ["options", "install_requires" | "setup_requires"] | ["options.extras_require", _] =
            keys
        {
            list.lines().for_each(|requirement| add_requirement(requirement, line, facts));
        }
    });
    Ok(())
}

/// Reads the lists that are written out in the call. What the script computes stays unknown.
fn add_setup_script(text: &str, facts: &mut Facts) {
    let mut is_in_list = false;
    for (number, mut line) in code_lines(text, "#") {
        if line.contains("cmdclass") {
            facts.add(Kind::Script, "cmdclass", line, number);
        }
        if let Some((_, rest)) = line.split_once("_requires")
            && let Some(list) = rest.trim_start_matches([' ', '=']).strip_prefix('[')
        {
            (is_in_list, line) = (true, list);
        }
        if is_in_list {
            let outside_strings = line.split(['"', '\'']).step_by(2);
            let strings = outside_strings.clone().take_while(|code| !code.contains(']')).count();
            quoted(line).take(strings).for_each(|it| add_requirement(it, number, facts));
            is_in_list = strings == outside_strings.count();
        }
    }
}
