//! Cargo's manifest, lockfile, settings and build script.

use super::{Facts, Kind, Reader, entries_at, lockfile, read_script, remote_source, text_of};
use crate::paths;
use crate::structured::{Format, Node, Unreadable};

pub(super) fn reader(folder: &str, name: &str) -> Option<Reader> {
    Some(match name {
        "cargo.toml" => read_manifest,
        "cargo.lock" => |text, facts| {
            lockfile::read(text, &["source"], Kind::UsualRegistry, facts);
            Ok(())
        },
        "config" | "config.toml" if paths::file_name(folder) == ".cargo" => read_settings,
        // Among the sources it is a module like any other.
        "build.rs" if !folder.split('/').any(|it| matches!(it, "src" | "tests")) => read_script,
        _ => return None,
    })
}

fn read_manifest(text: &str, facts: &mut Facts) -> Result<(), Unreadable> {
    let root = Format::Toml.parse(text)?;
    let targets = entries_at(&root, &["target"]).map(|(_, target)| target);
    for owner in [&root].into_iter().chain(root.get("workspace")).chain(targets) {
        for (_, table) in owner.entries().filter(|(key, _)| key.ends_with("dependencies")) {
            table.entries().for_each(|(name, entry)| add_dependency(name, entry, facts));
        }
    }
    add_patches(&root, facts);
    if let Some(build) = root.at(&["package", "build"])
        && let Some(script) = build.text().filter(|it| !matches!(*it, "false" | "build.rs"))
    {
        facts.add(Kind::Script, "build", script, build.line);
    }
    Ok(())
}

fn add_dependency(key: &str, entry: &Node, facts: &mut Facts) {
    let name = text_of(entry, "package").unwrap_or(key);
    if let Some(source) = remote_source(entry) {
        facts.package(name, Kind::Source, &source, entry.line);
    } else if let Some(registry) = text_of(entry, "registry") {
        facts.package(name, Kind::Source, &format!("the registry {registry}"), entry.line);
    } else if entry.get("path").is_none() && entry.get("workspace").is_none() {
        let version = entry.text().or_else(|| text_of(entry, "version")).unwrap_or("*").trim();
        let kind = if matches!(version, "*" | ">=0") { Kind::Wildcard } else { Kind::Bounded };
        facts.package(name, kind, version, entry.line);
    }
}

fn add_patches(root: &Node, facts: &mut Facts) {
    let patches = entries_at(root, &["patch"]).flat_map(|(_, registry)| registry.entries());
    for (name, entry) in patches.chain(entries_at(root, &["replace"])) {
        if let Some(source) = remote_source(entry) {
            facts.add(Kind::Source, name, &source, entry.line);
        }
    }
}

fn read_settings(text: &str, facts: &mut Facts) -> Result<(), Unreadable> {
    let root = Format::Toml.parse(text)?;
    for table in ["registries", "source"].iter().filter_map(|key| root.get(key)) {
        facts.registries_under(Kind::Registry, table, &["index", "registry", "git"]);
    }
    add_patches(&root, facts);
    Ok(())
}
