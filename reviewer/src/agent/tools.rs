//! What the model may look up. Each tool is a function of the two commits, and changes nothing.

use std::fmt;
use std::time::Instant;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::answer::{object, side_named};
use super::size::clip;
use super::view::{View, tidy};
use super::{Tool, ToolCall};
use crate::change::Entry;
use crate::inventory::Test;
use crate::language::{Language, Version, take_inventories};
use crate::{Side, paths, text};

const LONGEST_ROW: usize = 300;
const MOST_SEARCHED_BYTES: usize = 64 << 20;
const MOST_PARSED_BYTES: usize = 2 << 20;
const NO_FILE: &str = "There is no such text file on that side.";
const STOPPED: &str = "(Stopped early. Name a narrower folder.)";

pub(super) fn specifications() -> Vec<Tool> {
    let (string, side) =
        (json!({ "type": "string" }), json!({ "type": "string", "enum": ["new", "old"] }));
    let tool = |name, description, fields| Tool { name, description, parameters: object(fields) };
    vec![
        tool(
            "read_file",
            "Read a file from a line on. The side \"old\" is before the change.",
            json!({ "path": string, "side": side, "first_line": { "type": "integer" } }),
        ),
        tool(
            "search",
            "Find the lines that hold this exact text. The folder \"\" is the root.",
            json!({ "text": string, "folder": string, "side": side }),
        ),
        tool(
            "list_files",
            "List the files in and below a folder.",
            json!({ "folder": string, "side": side }),
        ),
        tool(
            "list_tests",
            "List the tests in a file or folder, and whether they run.",
            json!({ "path": string, "side": side }),
        ),
    ]
}

/// A tool call with its arguments masked, so that it can be kept and made again.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(super) struct Lookup {
    tool: String,
    path: String,
    is_old: bool,
    text: String,
    first_line: usize,
}

impl Lookup {
    /// Missing arguments get defaults, which spares a weak model a turn.
    pub(super) fn read(call: &ToolCall) -> Self {
        let argument = |name: &str| call.arguments.get(name).and_then(Value::as_str);
        // Not the view's masker: the call is echoed, which would tell a right guess from a wrong one.
        let masked = |text: Option<&str>| text::safe_lines(text.unwrap_or_default());
        let first_line = call.arguments.get("first_line").and_then(Value::as_u64);
        Self {
            tool: masked(Some(&call.name)),
            path: tidy(&masked(argument("path").or_else(|| argument("folder")))).to_owned(),
            is_old: argument("side").map(side_named) == Some(Side::Old),
            text: masked(argument("text")),
            first_line: first_line.and_then(|line| line.try_into().ok()).unwrap_or(1),
        }
    }

    fn side(&self) -> Side {
        if self.is_old { Side::Old } else { Side::New }
    }
}

impl fmt::Display for Lookup {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} in {:?} ({})", self.tool, self.path, self.side())?;
        if self.text.is_empty() { Ok(()) } else { write!(out, " for {:?}", self.text) }
    }
}

pub(super) struct Toolbox<'a> {
    pub(super) view: &'a View<'a>,
    pub(super) result_bytes: usize,
    pub(super) deadline: Instant,
}

impl Toolbox<'_> {
    /// A mistake of the model's is an answer too, so that it can try again.
    pub(super) fn run(&self, lookup: &Lookup) -> String {
        let files = || {
            (self.view.files(lookup.side(), &lookup.path))
                .map_err(|_| "That folder is too large, or cannot be read. Name one inside it.")
        };
        let result = match lookup.tool.as_str() {
            "read_file" => self.read_file(lookup),
            "search" if lookup.text.is_empty() => Err("Give the `text` to search for."),
            "search" => files().map(|files| self.search(&files, &lookup.text)),
            "list_files" => {
                files().map(|files| self.page(files.iter().map(|it| self.view.name(it))))
            }
            "list_tests" => files().map(|files| self.list_tests(files)),
            _ => Err("There is no such tool. Use read_file, search, list_files or list_tests."),
        };
        result.unwrap_or_else(str::to_owned)
    }

    fn read_file(&self, lookup: &Lookup) -> Result<String, &'static str> {
        let entry = self.view.file(lookup.side(), &lookup.path).ok_or(NO_FILE)?;
        let text = self.view.text(&entry).ok_or(NO_FILE)?;
        let lines = text.lines().zip(1..).skip(lookup.first_line.saturating_sub(1));
        Ok(self.page(lines.map(|(line, number): (_, usize)| format!("{number}| {line}"))))
    }

    /// Only masked lines can match, or guess after guess would spell a secret out.
    fn search(&self, files: &[Entry], wanted: &str) -> String {
        self.scan(files, MOST_SEARCHED_BYTES, |entry, unmasked| {
            // Masking every file would take far longer than this look.
            if !unmasked.contains(wanted) {
                return Vec::new();
            }
            let (name, text) = (self.view.name(entry), self.view.masker.mask(unmasked));
            let hits = text.lines().zip(1..).filter(|(line, _)| line.contains(wanted));
            hits.map(|(line, number): (_, usize)| format!("{name}:{number}| {line}")).collect()
        })
    }

    fn list_tests(&self, mut files: Vec<Entry>) -> String {
        let path_of = |entry: &Entry| String::from_utf8_lossy(&entry.path).into_owned();
        files.retain(|entry| Language::of(&path_of(entry)).is_some());
        files.sort_by_cached_key(|entry| !paths::is_test_code(&path_of(entry)));
        self.scan(&files, MOST_PARSED_BYTES, |entry, unmasked| {
            // The masked text is parsed, since a test's name may be any string.
            let (name, text) = (self.view.name(entry), self.view.masker.mask(unmasked));
            let path = path_of(entry);
            let version =
                Language::of(&path).map(|language| Version { language, path: &path, text: &text });
            match take_inventories(None, version, &[]) {
                Ok([_, inventory]) => {
                    inventory.tests.iter().map(|it| describe(&name, it)).collect()
                }
                Err(cause) => vec![format!("{name}: {cause}")],
            }
        })
    }

    /// The rows that `examine` makes of each text file, until the page is full or a limit is met.
    fn scan(
        &self,
        files: &[Entry],
        most_bytes: usize,
        examine: impl Fn(&Entry, &str) -> Vec<String>,
    ) -> String {
        let mut left = Some(most_bytes);
        let rows = files.iter().map_while(|entry| {
            let allowed = left?;
            let text = self.view.unmasked_text(entry).unwrap_or_default();
            left = allowed.checked_sub(text.len()).filter(|_| Instant::now() < self.deadline);
            Some(if left.is_some() { examine(entry, &text) } else { vec![STOPPED.to_owned()] })
        });
        self.page(rows.flatten())
    }

    fn page(&self, rows: impl Iterator<Item = String>) -> String {
        let mut page = String::new();
        for row in rows {
            let row = clip(&row, LONGEST_ROW);
            if !page.is_empty() && page.len() + row.len() > self.result_bytes {
                return page + "(There is more. Go on from a later line, or ask more narrowly.)";
            }
            page.extend([&row, "\n"]);
        }
        if page.is_empty() { "Nothing was found.".to_owned() } else { page }
    }
}

fn describe(file: &str, test: &Test) -> String {
    let state = match test.hindrances.first() {
        None => "runs".to_owned(),
        Some(hindrance) if test.never_runs() => hindrance.kind.to_string(),
        Some(hindrance) => format!("sometimes {}", hindrance.kind),
    };
    let assertions = text::count(test.body.assertions.len(), "assertion");
    format!("{file}:{} {} ({state}, {assertions})", test.line, text::printable(&test.full_name()))
}
