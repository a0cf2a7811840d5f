//! One file's section of the diff.

use std::borrow::Borrow;
use std::collections::HashSet;

use askama::Template;
use askama::filters::HtmlSafe;
use holdbay_gateway::diff::{Body, File, Line, LineEnding, LineKind, Note, Span, Status};

use super::FindingCard;
use crate::pages::words::Badge;

#[derive(Template)]
#[template(path = "change/file.html")]
pub(super) struct FileSection<'a> {
    pub(super) index: usize,
    pub(super) file: &'a File,
    pub(super) added: usize,
    pub(super) removed: usize,
    badge: Option<Badge>,
    notes: Vec<&'a Note>,
    marks_crlf: bool,
    cards: &'a [FindingCard<'a>],
}

impl HtmlSafe for FileSection<'_> {}

impl<'a> FileSection<'a> {
    pub(super) fn new(index: usize, file: &'a File, cards: &'a [FindingCard<'a>]) -> Self {
        let body = file.body.as_ref();
        let count = |kind| body.map_or(0, |body| body.count(kind));
        let badge = match file.status {
            Status::Added => Some(Badge { label: "Added", tone: "good" }),
            Status::Deleted => Some(Badge { label: "Deleted", tone: "bad" }),
            Status::Renamed => Some(Badge { label: "Renamed", tone: "info" }),
            Status::Modified => None,
        };
        Self {
            index,
            file,
            added: count(LineKind::Added),
            removed: count(LineKind::Removed),
            badge,
            notes: file.notes.iter().chain(body.into_iter().flat_map(|it| &it.notes)).collect(),
            marks_crlf: body.is_some_and(Body::endings_matter),
            cards,
        }
    }

    fn cards_on(&self, line: &Line) -> Vec<&FindingCard<'a>> {
        line.findings.iter().filter_map(|&index| self.cards.get(index)).collect()
    }
}

/// The indexes of the findings that stand on a line of a loaded file.
pub(super) fn placed_findings(files: &[File]) -> HashSet<usize> {
    let lines = files.iter().filter_map(|file| file.body.as_ref()).flat_map(Body::lines);
    lines.flat_map(|line| line.findings.iter().copied()).collect()
}

fn code_point(character: &impl Borrow<char>) -> String {
    format!("U+{:04X}", u32::from(*character.borrow()))
}
