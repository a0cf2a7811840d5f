//! Reads what manifests, lockfiles and package managers' settings bring into a build.
//!
//! Each ecosystem's file turns its formats into the same [`Fact`]s, so that the rule which
//! compares two versions knows no format. No registry is known by name: a host is new or it is not.

mod cargo;
mod dotnet;
mod go;
mod java;
mod lockfile;
mod npm;
mod python;
mod ruby;

pub(crate) use npm::workspace_packages;

use crate::paths;
use crate::structured::{Node, Unreadable};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Ecosystem {
    Cargo,
    DotNet,
    Go,
    Java,
    Npm,
    Python,
    Ruby,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    /// A package from outside the repository.
    Package,
    /// It names a version, so that losing it is news.
    Bounded,
    /// It names no version, in a format where that is customary.
    Unbounded,
    /// It asks outright for whatever is newest.
    Wildcard,
    /// It comes from the repository, URL or other package in `detail`.
    Source,
    /// Code that runs at install or build time.
    Script,
    /// A locked package that has an install script.
    LockedScript,
    /// Packages come from the place in `detail`, and not from the default one.
    Registry,
    /// The same, in a format that names the default registry too.
    UsualRegistry,
}

#[derive(Debug)]
pub(crate) struct Fact {
    pub(crate) kind: Kind,
    /// The package or the script. Empty for a registry, a whole script file or a bare URL.
    pub(crate) name: String,
    pub(crate) detail: String,
    pub(crate) line: u32,
}

type Reader = fn(&str, &mut Facts) -> Result<(), Unreadable>;

/// A file whose format is known.
pub(crate) struct Manifest {
    pub(crate) ecosystem: Ecosystem,
    reader: Reader,
}

impl Manifest {
    pub(crate) fn at(path: &str) -> Option<Self> {
        type Recogniser = fn(&str, &str) -> Option<Reader>;
        const ECOSYSTEMS: [(Ecosystem, Recogniser); 7] = [
            (Ecosystem::Cargo, cargo::reader),
            (Ecosystem::DotNet, dotnet::reader),
            (Ecosystem::Go, go::reader),
            (Ecosystem::Java, java::reader),
            (Ecosystem::Npm, npm::reader),
            (Ecosystem::Python, python::reader),
            (Ecosystem::Ruby, ruby::reader),
        ];
        let path = path.to_ascii_lowercase();
        let name = paths::file_name(&path);
        let folder = path[..path.len() - name.len()].trim_end_matches('/');
        ECOSYSTEMS.iter().find_map(|&(ecosystem, recognise)| {
            Some(Self { ecosystem, reader: recognise(folder, name)? })
        })
    }

    pub(crate) fn read(&self, text: &str) -> Result<Vec<Fact>, Unreadable> {
        let mut facts = Facts(Vec::new());
        if !text.trim().is_empty() {
            (self.reader)(text, &mut facts)?;
        }
        Ok(facts.0)
    }
}

struct Facts(Vec<Fact>);

impl Facts {
    fn add(&mut self, kind: Kind, name: &str, detail: &str, line: u32) {
        self.0.push(Fact { kind, name: name.to_owned(), detail: detail.to_owned(), line });
    }

    /// A package, with what `kind` says about its version or source.
    fn package(&mut self, name: &str, kind: Kind, detail: &str, line: u32) {
        self.add(Kind::Package, name, "", line);
        self.add(kind, name, detail, line);
    }

    /// A registry, unless it is a folder. The path counts, since one host can serve many owners.
    fn registry(&mut self, kind: Kind, url: &str, line: u32) {
        if url.contains("://") && !url.starts_with("file:") {
            self.add(kind, "", without_credentials(url.trim()).trim_end_matches('/'), line);
        }
    }

    /// Each registry that stands under one of the `keys`, at any depth.
    fn registries_under(&mut self, kind: Kind, node: &Node, keys: &[&str]) {
        node.visit_scalars(&mut |path, url, line| {
            if path.last().is_some_and(|key| keys.contains(key)) {
                self.registry(kind, url, line);
            }
        });
    }
}

/// The whole of a file that runs at install or build time.
#[expect(clippy::unnecessary_wraps, reason = "all readers share one signature")]
fn read_script(_: &str, facts: &mut Facts) -> Result<(), Unreadable> {
    facts.add(Kind::Script, "", "", 1);
    Ok(())
}

fn without_credentials(url: &str) -> String {
    let Some((scheme, rest)) = url.split_once("://") else { return url.to_owned() };
    let authority = rest.find(['/', '\\', '?', '#']).unwrap_or(rest.len());
    let host = rest[..authority].rfind('@').map_or(0, |at| at + 1);
    format!("{scheme}://{}", &rest[host..])
}

fn text_of<'a>(node: &'a Node, key: &str) -> Option<&'a str> {
    node.get(key)?.text()
}

/// The entries of the map that a chain of keys leads to.
fn entries_at<'a>(node: &'a Node, keys: &[&str]) -> impl Iterator<Item = (&'a str, &'a Node)> {
    node.at(keys).into_iter().flat_map(Node::entries)
}

/// A git repository or a URL with the revision that a TOML table asks for, if it names one.
fn remote_source(table: &Node) -> Option<String> {
    let place = without_credentials(text_of(table, "git").or_else(|| text_of(table, "url"))?);
    let revision = ["rev", "ref", "tag", "branch"].iter().find_map(|key| text_of(table, key));
    Some(revision.map_or_else(|| place.clone(), |revision| format!("{place}#{revision}")))
}

/// Each element of an XML tree with its name and its parent's name.
fn visit_elements<'a>(node: &'a Node, name: &'a str, visit: &mut impl FnMut(&str, &str, &'a Node)) {
    for (key, child) in node.entries() {
        visit(name, key, child);
        visit_elements(child, key, visit);
    }
}

/// The strings in single or double quotes on a line of code.
fn quoted(line: &str) -> impl Iterator<Item = &str> {
    let mut rest = line;
    std::iter::from_fn(move || {
        let start = rest.find(['"', '\''])?;
        let (string, after) = rest[start + 1..].split_once(&rest[start..=start])?;
        rest = after;
        Some(string)
    })
}

/// The trimmed lines after their numbers, without those that start with `comment`.
fn code_lines<'a>(text: &'a str, comment: &str) -> impl Iterator<Item = (u32, &'a str)> {
    let lines = (1..).zip(text.lines().map(str::trim));
    lines.filter(move |(_, line)| !line.is_empty() && !line.starts_with(comment))
}
