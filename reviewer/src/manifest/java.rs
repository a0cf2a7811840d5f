//! Maven's `pom.xml`, and Gradle's scripts and version catalogs.

use super::{Facts, Kind, Reader, code_lines, entries_at, quoted, text_of, visit_elements};
use crate::paths;
use crate::structured::{Format, Node, Unreadable};

pub(super) fn reader(folder: &str, name: &str) -> Option<Reader> {
    Some(match name {
        "pom.xml" => read_maven,
        "settings.xml" | "extensions.xml" if paths::file_name(folder) == ".mvn" => read_maven,
        _ if name.ends_with(".versions.toml") => read_catalog,
        _ if name.trim_end_matches(".kts").rsplit('.').next() == Some("gradle") => |text, facts| {
            add_gradle_script(text, facts);
            Ok(())
        },
        _ => return None,
    })
}

fn add_artifact(name: &str, version: &str, line: u32, facts: &mut Facts) {
    let is_moving = matches!(version, "LATEST" | "RELEASE")
        || version.starts_with("latest.")
        || version.ends_with('+')
        || version.ends_with(",)");
    facts.package(name, if is_moving { Kind::Wildcard } else { Kind::Bounded }, version, line);
}

fn read_maven(text: &str, facts: &mut Facts) -> Result<(), Unreadable> {
    let root = Format::Xml.parse(text)?;
    let properties = root.at(&["project", "properties"]);
    visit_elements(&root, "", &mut |parent, name, element| match (parent, name) {
        (_, "dependency" | "plugin" | "extension") | ("project", "parent") => {
            let Some(artifact) = text_of(element, "artifactId") else { return };
            let group = text_of(element, "groupId").unwrap_or("org.apache.maven.plugins");
            let version = text_of(element, "version").unwrap_or_default();
            let property = version.strip_prefix("${").and_then(|it| it.strip_suffix('}'));
            let version = property.and_then(|it| text_of(properties?, it)).unwrap_or(version);
            if group != "${project.groupId}" {
                add_artifact(&format!("{group}:{artifact}"), version, element.line, facts);
            }
        }
        ("repositories" | "pluginRepositories" | "mirrors", _) => {
            facts.registries_under(Kind::Registry, element, &["url"]);
        }
        _ => {}
    });
    Ok(())
}

fn read_catalog(text: &str, facts: &mut Facts) -> Result<(), Unreadable> {
    let root = Format::Toml.parse(text)?;
    for (_, entry) in entries_at(&root, &["libraries"]).chain(entries_at(&root, &["plugins"])) {
        if let Some(coordinates) = entry.text() {
            let (name, version) = coordinates.rsplit_once(':').unwrap_or((coordinates, ""));
            add_artifact(name, version, entry.line, facts);
            continue;
        }
        let parts = ["module", "id", "group", "name"].map(|key| text_of(entry, key));
        let name = parts.into_iter().flatten().collect::<Vec<_>>().join(":");
        let shared = entry.at(&["version", "ref"]).and_then(Node::text);
        let version = shared.map_or(entry.get("version"), |key| root.at(&["versions", key]));
        add_artifact(&name, version.and_then(Node::text).unwrap_or_default(), entry.line, facts);
    }
    Ok(())
}

/// A script is a program, so this reads the forms that are written out, by their blocks.
fn add_gradle_script(text: &str, facts: &mut Facts) {
    const BLOCKS: [&str; 4] = ["dependencies", "plugins", "repositories", "publishing"];
    // For each open brace, which of `BLOCKS` it lies in.
    let mut open = vec![[false; BLOCKS.len()]];
    for (number, line) in code_lines(text, "//") {
        let outer = open.last().copied().unwrap_or_default();
        let opens = |block| line.split_once('{').is_some_and(|(head, _)| head.contains(block));
        let within = std::array::from_fn(|index| outer[index] || opens(BLOCKS[index]));
        let strings: Vec<&str> = quoted(line).collect();
        match (within, &strings[..]) {
            ([_, _, true, false], urls) => {
                for url in urls {
                    facts.registry(Kind::Registry, url, number);
                }
            }
            (_, [url]) if line.starts_with("apply") && url.contains("://") => {
                facts.add(Kind::Script, "apply from", url, number);
            }
            ([_, true, ..], [id, version]) => add_artifact(id, version, number, facts),
            ([true, ..], [group, name, version]) if line.contains("group") => {
                add_artifact(&format!("{group}:{name}"), version, number, facts);
            }
            ([true, ..], strings) => {
                for coordinates in strings.iter().filter(|it| !it.contains([' ', '/'])) {
                    let mut parts = coordinates.split(':');
                    if let (Some(group), Some(name)) = (parts.next(), parts.next())
                        && !group.is_empty()
                    {
                        let version = parts.next().unwrap_or_default();
                        add_artifact(&format!("{group}:{name}"), version, number, facts);
                    }
                }
            }
            _ => {}
        }
        for brace in line.matches(['{', '}']) {
            match brace {
                "{" => open.push(within),
                _ => drop(open.pop()),
            }
        }
    }
}
