//! Parses the two versions of a file, with as little work as gives the same findings.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tree_sitter::{InputEdit, Node, ParseOptions, ParseState, Parser, Point, Range, Tree};

use super::excerpt::excerpts;
use super::{Language, walker};
use crate::change::Edit;
use crate::inventory::Inventory;
use crate::paths;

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

/// One version of a source file.
#[derive(Clone, Copy)]
pub(crate) struct Version<'a> {
    pub(crate) language: &'static Language,
    pub(crate) path: &'a str,
    pub(crate) text: &'a str,
}

/// The inventories of a file before and after `edits`. An absent version has an empty one.
///
/// Product code that the edits do not touch may be missing from both. Code with syntax errors is
/// read as far as can be.
pub(crate) fn take_inventories(
    old: Option<Version<'_>>,
    new: Option<Version<'_>>,
    edits: &[Edit],
) -> Result<[Inventory; 2], SourceError> {
    let alone = |version: Option<Version<'_>>| {
        version.map_or_else(|| Ok(Inventory::default()), |it| it.inventory(&it.parse(None)?))
    };
    let Some((old, new)) = old.zip(new).filter(|(a, b)| std::ptr::eq(a.language, b.language))
    else {
        return Ok([alone(old)?, alone(new)?]);
    };

    let is_product = !paths::is_test_code(old.path) && !paths::is_test_code(new.path);
    if is_product && let Some([before, after]) = excerpts(old.language, [old.text, new.text], edits)
    {
        let (old, new) =
            (Version { text: &before.text, ..old }, Version { text: &after.text, ..new });
        let [old_tree, new_tree] = parse_both(old, new, edits)?;
        if is_cleanly_cut(&old_tree, &before.cuts) && is_cleanly_cut(&new_tree, &after.cuts) {
            return Ok([old.inventory(&old_tree)?, new.inventory(&new_tree)?]);
        }
    }
    let [old_tree, new_tree] = parse_both(old, new, edits)?;
    let (old, new) = rayon::join(|| old.inventory(&old_tree), || new.inventory(&new_tree));
    Ok([old?, new?])
}

impl Version<'_> {
    fn parse(self, earlier: Option<&Tree>) -> Result<Tree, SourceError> {
        parse(self.language, self.text, earlier, &[])
    }

    fn inventory(self, tree: &Tree) -> Result<Inventory, SourceError> {
        walker::take_inventory(self.language, self.path, self.text, tree)
    }
}

/// Parses the new version at the cost of its edits alone, where that is safe.
fn parse_both(
    old: Version<'_>,
    new: Version<'_>,
    edits: &[Edit],
) -> Result<[Tree; 2], SourceError> {
    let old_tree = old.parse(None)?;
    // How errors are recovered from depends on the earlier tree, and the result must not.
    if edits.len() <= MOST_EDITS && !old_tree.root_node().has_error() {
        let (old_lines, new_lines) = (Lines::of(old.text), Lines::of(new.text));
        let mut edited = old_tree.clone();
        for edit in edits {
            edited.edit(&input_edit(edit, &old_lines, &new_lines));
        }
        let new_tree = new.parse(Some(&edited))?;
        if !new_tree.root_node().has_error() {
            return Ok([old_tree, new_tree]);
        }
    }
    Ok([old_tree, new.parse(None)?])
}

/// Whether every cut lies between two top-level nodes of a tree without errors.
fn is_cleanly_cut(tree: &Tree, cuts: &[usize]) -> bool {
    let root = tree.root_node();
    let reaches_across = |node: Node<'_>| {
        let next_cut = cuts.partition_point(|&cut| cut <= node.start_position().row);
        cuts.get(next_cut).is_some_and(|&cut| cut < node.end_position().row)
    };
    !root.has_error() && !root.children(&mut root.walk()).any(reaches_across)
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
