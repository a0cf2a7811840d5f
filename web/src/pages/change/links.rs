//! Links to the lines that findings, tests and the model name, which `address.js` follows.

use std::collections::HashSet;

use holdbay_gateway::diff::{File, Part, View};
use holdbay_gateway::model::Change;
use holdbay_reviewer::Side;
use url::form_urlencoded;

/// Those lines are counted in the newest revision's whole diff, which the page may not show.
pub(super) struct Links<'a> {
    newest: i64,
    is_whole: bool,
    /// The paths whose new side on this page is the newest revision's.
    paths: HashSet<&'a str>,
}

impl<'a> Links<'a> {
    pub(super) fn new(change: &Change, view: Option<View>, files: &'a [File]) -> Self {
        let revision = &change.facts.revision;
        let view = view.filter(|view| view.new_commit() == revision.commit_id);
        let files = files.iter().filter(|_| view.is_some());
        let paths = files.flat_map(|file| file.renamed_from.iter().chain([&file.path]));
        Self {
            newest: revision.number,
            is_whole: view.is_some_and(|view| view.part == Part::Whole),
            paths: paths.map(String::as_str).collect(),
        }
    }

    pub(super) fn shows(&self, path: &str) -> bool {
        self.paths.contains(path)
    }

    /// Leads to the whole change where this page lacks the line, or numbers it otherwise.
    pub(super) fn to(&self, path: &str, side: Side, line: Option<u32>) -> String {
        let is_here = self.is_whole || (side == Side::New && self.shows(path));
        let page = if is_here { String::new() } else { format!("?to={}", self.newest) };
        let file: String = form_urlencoded::byte_serialize(path.as_bytes()).collect();
        match (side, line) {
            (Side::New, Some(line)) => format!("{page}#file={file}&new={line}"),
            (Side::Old, Some(line)) => format!("{page}#file={file}&old={line}"),
            _ => format!("{page}#file={file}"),
        }
    }
}
