//! Package references in .NET's project files, and the sources in `nuget.config`.

use super::{Facts, Kind, Reader, text_of, visit_elements};
use crate::paths;
use crate::structured::{Format, Unreadable};

pub(super) fn reader(_: &str, name: &str) -> Option<Reader> {
    let is_project =
        matches!(paths::extension(name), "csproj" | "fsproj" | "vbproj" | "props" | "targets");
    (is_project || matches!(name, "nuget.config" | "packages.config")).then_some(read)
}

fn read(text: &str, facts: &mut Facts) -> Result<(), Unreadable> {
    let root = Format::Xml.parse(text)?;
    visit_elements(&root, "", &mut |parent, name, element| match (parent, name) {
        (_, "PackageReference" | "PackageVersion" | "GlobalPackageReference")
        | ("packages", "package") => {
            let first = |keys: &[&str]| keys.iter().find_map(|key| text_of(element, key));
            let Some(package) = first(&["@Include", "@Update", "@id"]) else { return };
            // With central versions, the package is news only where its version is given.
            let Some(version) = first(&["@VersionOverride", "@Version", "Version", "@version"])
            else {
                return;
            };
            let kind = if version.contains('*') { Kind::Wildcard } else { Kind::Bounded };
            facts.package(package, kind, version, element.line);
        }
        ("packageSources", "add") => {
            facts.registries_under(Kind::UsualRegistry, element, &["@value"]);
        }
        (_, "RestoreSources" | "RestoreAdditionalProjectSources") => {
            let list = element.text().or_else(|| text_of(element, "#text")).unwrap_or_default();
            list.split(';').for_each(|url| facts.registry(Kind::Registry, url, element.line));
        }
        _ => {}
    });
    Ok(())
}
