//! One version of a file of tests, and the variables in which it keeps bounds and tolerances.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::tokens::{Dialect, is_word};
use crate::inventory::Inventory;

/// A longer line defines no limit.
const LONGEST_LINE: usize = 300;
/// Parts of names that say that a variable is a margin, whatever else it is used for.
const MARGINS: &[&str] =
    &["toleran", "epsilon", "margin", "leeway", "slack", "rtol", "atol", "fudge", "wiggle"];

pub(crate) struct Script {
    pub(super) dialect: Dialect,
    text: String,
    line_starts: Vec<usize>,
    /// The lines that assertions take up.
    asserting: HashSet<u32>,
    definitions: OnceCell<HashMap<String, Vec<Definition>>>,
}

struct Definition {
    line: u32,
    value: String,
    /// Whether more than assertions use it, so that a new value may only follow a new input.
    is_input: bool,
}

impl Script {
    pub(crate) fn new(path: &str, text: String, inventory: &Inventory) -> Self {
        let lines = inventory.telling_assertions().flat_map(|it| it.snippet.line..=it.last_line);
        let asserting = lines.collect();
        let breaks = memchr::memchr_iter(b'\n', text.as_bytes());
        let line_starts = [0].into_iter().chain(breaks.map(|at| at + 1)).collect();
        Self {
            dialect: Dialect::of(path),
            text,
            line_starts,
            asserting,
            definitions: OnceCell::new(),
        }
    }

    pub(super) fn text_on(&self, lines: Range<u32>) -> &str {
        let start =
            |line: u32| self.line_starts.get(line as usize).map_or(self.text.len(), |&at| at);
        &self.text[start(lines.start)..start(lines.end)]
    }

    /// The name and the value in a line such as `const limit: u32 = 5;`.
    pub(crate) fn definition(line: &str) -> Option<(&str, &str)> {
        let (left, value) = line.split_once('=').filter(|_| line.len() <= LONGEST_LINE)?;
        let is_declaration = |c| is_word(c) || c.is_whitespace() || ".:<>[]&;".contains(c);
        if !left.chars().all(is_declaration) || left.ends_with(['<', '>']) {
            return None;
        }
        let name = left.split(':').next()?.trim_end().rsplit(|c| !is_word(c)).next()?;
        (!name.is_empty() && !value.starts_with(['=', '>', '~'])).then(|| (name, value.trim()))
    }

    /// What a variable stands for on a line, if it serves as a limit.
    pub(super) fn limit_named(&self, name: &str, line: u32) -> Option<&str> {
        let definitions = self.definitions.get_or_init(|| self.read_definitions()).get(name)?;
        // A constant may be defined below its use.
        let nearest = definitions.partition_point(|it| it.line <= line).saturating_sub(1);
        let definition = &definitions[nearest];
        (!definition.is_input || names_a_margin(name)).then_some(&definition.value)
    }

    fn read_definitions(&self) -> HashMap<String, Vec<Definition>> {
        let mut definitions: HashMap<String, Vec<Definition>> = HashMap::new();
        for (line, text) in (1..).zip(self.text.lines()) {
            if self.asserting.contains(&line) || text.trim_start().starts_with(['#', '/', '*']) {
                continue;
            }
            let defined = Self::definition(text);
            let used = defined.map_or(text, |(_, value)| value);
            let used = used.split("//").next().unwrap_or(used);
            // `limit = base * 2` makes no input of `base`, as `run(base)` does.
            if defined.is_none() || used.contains(['(', '{', '[']) {
                for word in used.split(|c| !is_word(c)) {
                    if let Some(latest) = definitions.get_mut(word).and_then(|it| it.last_mut()) {
                        latest.is_input = true;
                    }
                }
            }
            if let Some((name, value)) = defined {
                let value = value.split(';').next().unwrap_or(value).trim_end_matches(',');
                let definition = Definition { line, value: value.to_owned(), is_input: false };
                definitions.entry(name.to_owned()).or_default().push(definition);
            }
        }
        definitions
    }
}

fn names_a_margin(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    MARGINS.iter().any(|part| name.contains(part))
        || name.split('_').any(|word| matches!(word, "tol" | "eps"))
}
