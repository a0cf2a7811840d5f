//! A diff's lines as the rows of a table.

use std::borrow::Borrow;

use askama::Template;
use askama::filters::HtmlSafe;
use holdbay_gateway::diff::{Line, LineEnding, Span, Style};
use holdbay_gateway::model::Role;

use super::FindingCard;

#[derive(Template)]
#[template(path = "change/lines.html")]
pub(super) struct Rows<'a> {
    lines: &'a [Line],
    endings: Endings,
    cards: &'a [FindingCard<'a>],
    offers_reveal: bool,
}

/// Which line endings are worth a mark.
#[derive(Clone, Copy)]
pub(super) enum Endings {
    None,
    Missing,
    MissingAndCrLf,
}

impl HtmlSafe for Rows<'_> {}

impl<'a> Rows<'a> {
    pub(super) fn new(
        lines: &'a [Line],
        endings: Endings,
        cards: &'a [FindingCard<'a>],
        role: impl Borrow<Role>,
    ) -> Self {
        Self { lines, endings, cards, offers_reveal: role.borrow().may_review() }
    }

    fn ending(&self, line: &Line) -> Option<&'static str> {
        match (line.ending, self.endings) {
            (LineEnding::Missing, Endings::Missing | Endings::MissingAndCrLf) => {
                Some("no final newline")
            }
            (LineEnding::CrLf, Endings::MissingAndCrLf) => Some("CRLF"),
            _ => None,
        }
    }

    fn cards_on(&self, line: &Line) -> Vec<&FindingCard<'a>> {
        line.findings.iter().filter_map(|&index| self.cards.get(index)).collect()
    }
}

fn numbers(line: &Line) -> [(&'static str, Option<u32>); 2] {
    [("old", line.old_number), ("new", line.new_number)]
}

fn colour_name(style: &impl Borrow<Style>) -> Option<&'static str> {
    style.borrow().colour.map(Into::into)
}

fn code_point(character: &impl Borrow<char>) -> String {
    format!("U+{:04X}", u32::from(*character.borrow()))
}
