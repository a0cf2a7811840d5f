//! Reads settings files of any common format into one kind of tree.
//!
//! The tree keeps what a comparison of two versions needs: order, lines and text. Numbers and
//! booleans are text too, since every tool has its own idea of which is which.

mod ini;
mod json;
#[cfg(test)]
mod tests;
mod toml;
mod xml;
mod yaml;

pub(crate) use xml::xml_document;

use crate::paths;

/// Deeper than any real settings, and shallow enough for recursion over a tree.
const MOST_DEPTH: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    /// A map of sections. Keys before the first section are at the top.
    Ini,
    /// With comments, trailing commas, single quotes and bare keys.
    Json,
    Toml,
    /// A map that holds the root element. An element with only text is a scalar. Any other is a
    /// map of its attributes (`@name`), its children, which may repeat, and its text (`#text`).
    Xml,
    /// With aliases and merge keys resolved. Several documents make a list.
    Yaml,
}

impl Format {
    /// The format that a file's extension stands for.
    pub(crate) fn of(path: &str) -> Option<Self> {
        Some(match paths::extension(path) {
            "cfg" | "ini" => Self::Ini,
            "json" | "json5" | "jsonc" => Self::Json,
            "toml" => Self::Toml,
            "csproj" | "fsproj" | "props" | "runsettings" | "targets" | "vbproj" | "xml" => {
                Self::Xml
            }
            "yaml" | "yml" => Self::Yaml,
            _ => return None,
        })
    }

    pub(crate) fn parse(self, text: &str) -> Result<Node, Unreadable> {
        match self {
            Self::Ini => Ok(ini::parse(text)),
            Self::Json => json::parse(text),
            Self::Toml => toml::parse(text),
            Self::Xml => xml::parse(text),
            Self::Yaml => yaml::parse(text),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Unreadable {
    #[error("it has a syntax error")]
    Malformed,
    #[error("it is nested or repeated too much to read")]
    TooComplex,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Node {
    /// Counted from 1: where a scalar's text starts, or where a list's or a map's key stands.
    pub(crate) line: u32,
    pub(crate) value: Value,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Value {
    Scalar(String),
    List(Vec<Node>),
    Map(Vec<(String, Node)>),
}

impl Node {
    fn scalar(line: u32, text: impl Into<String>) -> Self {
        Self { line, value: Value::Scalar(text.into()) }
    }

    /// This node as the value of a key on `line`.
    fn under_key(self, line: u32) -> Self {
        if self.text().is_some() { self } else { Self { line, ..self } }
    }

    pub(crate) fn text(&self) -> Option<&str> {
        match &self.value {
            Value::Scalar(text) => Some(text),
            _ => None,
        }
    }

    /// The value of a map's key. Where a key repeats, the last one counts.
    pub(crate) fn get(&self, key: &str) -> Option<&Self> {
        self.entries().rfind(|&(name, _)| name == key).map(|(_, value)| value)
    }

    /// The node that a chain of keys leads to.
    pub(crate) fn at(&self, keys: &[&str]) -> Option<&Self> {
        keys.iter().try_fold(self, |node, key| node.get(key))
    }

    /// A map's keys and values in the file's order. Empty for anything else.
    pub(crate) fn entries(&self) -> impl DoubleEndedIterator<Item = (&str, &Self)> {
        let entries = if let Value::Map(entries) = &self.value { &entries[..] } else { &[] };
        entries.iter().map(|(key, value)| (key.as_str(), value))
    }

    /// A list's items. Anything else is its own only item, as most tools have it.
    pub(crate) fn items(&self) -> &[Self] {
        match &self.value {
            Value::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    /// Visits each scalar with the keys that lead to it. A list adds no key.
    pub(crate) fn visit_scalars<'a>(&'a self, visit: &mut impl FnMut(&[&'a str], &'a str, u32)) {
        self.descend(&mut Vec::new(), visit);
    }

    fn descend<'a>(
        &'a self,
        keys: &mut Vec<&'a str>,
        visit: &mut impl FnMut(&[&'a str], &'a str, u32),
    ) {
        match &self.value {
            Value::Scalar(text) => visit(keys, text, self.line),
            Value::List(items) => items.iter().for_each(|item| item.descend(keys, visit)),
            Value::Map(entries) => {
                for (key, value) in entries {
                    keys.push(key);
                    value.descend(keys, visit);
                    keys.pop();
                }
            }
        }
    }
}

/// Turns byte offsets into line numbers.
pub(crate) struct LineIndex(Vec<usize>);

impl LineIndex {
    pub(crate) fn of(text: &str) -> Self {
        Self(memchr::memchr_iter(b'\n', text.as_bytes()).collect())
    }

    pub(crate) fn line_at(&self, offset: usize) -> u32 {
        line_number(self.0.partition_point(|&end| end < offset) + 1)
    }
}

fn line_number(line: usize) -> u32 {
    u32::try_from(line).unwrap_or(u32::MAX)
}
