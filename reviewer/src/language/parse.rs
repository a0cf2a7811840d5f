//! Parses a file, or the second version of one at the cost of its edits alone.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tree_sitter::{InputEdit, ParseOptions, ParseState, Parser, Point, Range, Tree};

use super::{Language, walker};
use crate::change::Edit;
use crate::inventory::Inventory;

/// Recovery from errors can take quadratic time, so a file of garbage needs a limit too.
const TIME_LIMIT: Duration = Duration::from_mins(1);
/// With more edits than this, little of the old tree would be left to reuse.
const MOST_EDITS: usize = 200;

#[derive(Debug, thiserror::Error)]
pub(crate) enum SourceError {
    #[error("its code is nested too deeply to analyse")]
    TooDeep,
    #[error("its code could not be parsed within {} seconds", TIME_LIMIT.as_secs())]
    TooSlow,
}

/// A source file with its syntax tree. Code with syntax errors is parsed as far as can be.
pub(crate) struct Parsed<'a> {
    language: &'static Language,
    text: &'a str,
    tree: Tree,
}

impl<'a> Parsed<'a> {
    pub(crate) fn new(language: &'static Language, text: &'a str) -> Result<Self, SourceError> {
        Ok(Self { language, text, tree: parse(language, text, None, &[])? })
    }

    /// Parses the text that `edits` make of this one.
    pub(crate) fn edited(
        mut self,
        language: &'static Language,
        text: &'a str,
        edits: &[Edit],
    ) -> Result<Self, SourceError> {
        // How errors are recovered from depends on the old tree, and the result must not.
        let is_sound = |tree: &Tree| !tree.root_node().has_error();
        if std::ptr::eq(language, self.language)
            && edits.len() <= MOST_EDITS
            && is_sound(&self.tree)
        {
            let (old, new) = (Lines::of(self.text), Lines::of(text));
            for edit in edits {
                self.tree.edit(&input_edit(edit, &old, &new));
            }
            let tree = parse(language, text, Some(&self.tree), &[])?;
            if is_sound(&tree) {
                return Ok(Self { language, text, tree });
            }
        }
        Self::new(language, text)
    }

    pub(crate) fn inventory(&self, path: &str) -> Result<Inventory, SourceError> {
        walker::take_inventory(self.language, path, self.text, &self.tree)
    }
}

/// Parses the given ranges of a text, or all of it if there are none.
pub(super) fn parse(
    language: &Language,
    text: &str,
    old: Option<&Tree>,
    ranges: &[Range],
) -> Result<Tree, SourceError> {
    let mut parser = Parser::new();
    parser.set_language(&(language.grammar)()).expect("the grammar suits this tree-sitter");
    parser.set_included_ranges(ranges).expect("callers give ranges in order");

    let deadline = Instant::now() + TIME_LIMIT;
    let mut check_time = |_: &ParseState| {
        if Instant::now() < deadline { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let options = ParseOptions::new().progress_callback(&mut check_time);
    let mut read = |at: usize, _| text.as_bytes().get(at..).unwrap_or_default();
    parser.parse_with_options(&mut read, old, Some(options)).ok_or(SourceError::TooSlow)
}

/// An edit as tree-sitter wants it, for a text to which the earlier edits are already applied.
fn input_edit(edit: &Edit, old: &Lines, new: &Lines) -> InputEdit {
    let (start_byte, start_position) = new.start_of(edit.new.start);
    let (new_end_byte, new_end_position) = new.start_of(edit.new.end);
    let (old_start, old_end) = (old.start_of(edit.old.start), old.start_of(edit.old.end));
    let old_rows = old_end.1.row - old_start.1.row;
    InputEdit {
        start_byte,
        old_end_byte: start_byte + (old_end.0 - old_start.0),
        new_end_byte,
        start_position,
        old_end_position: Point::new(start_position.row + old_rows, old_end.1.column),
        new_end_position,
    }
}

struct Lines {
    starts: Vec<usize>,
    length: usize,
}

impl Lines {
    fn of(text: &str) -> Self {
        let after_newlines = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1);
        Self { starts: std::iter::once(0).chain(after_newlines).collect(), length: text.len() }
    }

    /// Where a line begins. The line after an unfinished last one begins where the text ends.
    fn start_of(&self, line: u32) -> (usize, Point) {
        let byte = self.starts.get(line as usize).copied().unwrap_or(self.length);
        let row = (line as usize).min(self.starts.len() - 1);
        (byte, Point::new(row, byte - self.starts[row]))
    }
}
