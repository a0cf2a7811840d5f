//! One file's section of the diff.

use std::borrow::Borrow;
use std::collections::HashSet;

use askama::Template;
use askama::filters::HtmlSafe;
use holdbay_gateway::diff::{Body, File, Fold, Gap, Group, Note, Status, Tally, View};
use holdbay_gateway::model::{ChangeId, Role};
use holdbay_reviewer::change::Mode;

use super::FindingCard;
use super::lines::{Endings, Rows};
use crate::pages::words::{self, Badge};
use crate::scope::ScopeQuery;

/// What the sections of one diff share.
#[derive(Clone, Copy)]
pub(super) struct Setting<'a> {
    pub(super) change: ChangeId,
    pub(super) view: View,
    pub(super) cards: &'a [FindingCard<'a>],
    pub(super) role: Role,
}

#[derive(Template)]
#[template(path = "change/file.html")]
pub(super) struct FileSection<'a> {
    pub(super) file: &'a File,
    setting: Setting<'a>,
}

impl HtmlSafe for FileSection<'_> {}

/// One version of an image.
struct Figure {
    caption: &'static str,
    tone: &'static str,
    address: String,
    size: usize,
}

impl<'a> FileSection<'a> {
    /// In the order in which they should be read.
    pub(super) fn all(files: &'a [File], setting: Setting<'a>) -> Vec<Self> {
        let mut sections: Vec<_> = files.iter().map(|file| Self { file, setting }).collect();
        sections.sort_by_key(|section| section.file.group);
        sections
    }

    pub(super) fn size(&self) -> Option<Size> {
        self.file.tally.map(Size)
    }

    /// The cards of the file's findings, the gravest first.
    pub(super) fn cards(&self) -> Vec<&'a FindingCard<'a>> {
        let cards = self.file.findings.iter().filter_map(|&index| self.setting.cards.get(index));
        let mut cards: Vec<_> = cards.collect();
        let tones = ["bad", "caution", "info", "quiet"];
        cards.sort_by_key(|card| tones.iter().position(|&tone| tone == card.badge.tone));
        cards
    }

    /// Why its lines wait until it is opened, if they do.
    fn held_back(&self) -> Option<&'static str> {
        match self.file.group {
            _ if self.file.body.is_some() => None,
            Group::Folded(Fold::Lockfile) => Some("Folded: a lockfile"),
            Group::Folded(Fold::Generated) => Some("Folded: named as generated"),
            Group::Folded(Fold::Minified) => Some("Folded: named as minified"),
            _ => self.file.is_long.then_some("Long: open to load"),
        }
    }

    fn badge(&self) -> Option<Badge> {
        match self.file.status {
            Status::Added => Some(Badge { label: "Added", tone: "good" }),
            Status::Deleted => Some(Badge { label: "Deleted", tone: "bad" }),
            Status::Renamed => Some(Badge { label: "Renamed", tone: "info" }),
            Status::Modified => None,
        }
    }

    fn notes(&self) -> Vec<&Note> {
        let of_body = self.file.body.iter().flat_map(|body| {
            body.notes.iter().filter(|note| match note {
                Note::Binary { old, new } => {
                    old.is_some() != body.old_image.is_some()
                        || new.is_some() != body.new_image.is_some()
                }
                _ => true,
            })
        });
        self.file.notes.iter().chain(of_body).collect()
    }

    fn endings(&self, body: &Body) -> Endings {
        let is_link = |note: &Note| match *note {
            Note::Mode { old, new } => old.into_iter().chain(new).all(|mode| mode == Mode::Symlink),
            _ => false,
        };
        if body.endings_matter() {
            Endings::MissingAndCrLf
        } else if self.file.notes.iter().any(is_link) {
            Endings::None
        } else {
            Endings::Missing
        }
    }

    fn figures(&self, body: &Body) -> Vec<Figure> {
        let Setting { change, view, .. } = self.setting;
        let index = self.file.index;
        let figure = |(version, caption, tone, size): (&str, _, _, Option<usize>)| {
            let (size, scope) = (size?, ScopeQuery::pinning(view));
            let address = format!("/changes/{change}/files/{index}/images/{version}?{scope}");
            Some(Figure { caption, tone, address, size })
        };
        let versions =
            [("old", "Before", "bad", body.old_image), ("new", "After", "good", body.new_image)];
        versions.into_iter().filter_map(figure).collect()
    }
}

/// Lines gained and lost.
#[derive(Clone, Copy, Template)]
#[template(path = "change/size.html")]
pub(super) struct Size(Tally);

impl HtmlSafe for Size {}

impl Size {
    /// `None` until every file has been counted.
    pub(super) fn of_all(sections: &[FileSection<'_>]) -> Option<Self> {
        let add = |sum: Tally, section: &FileSection<'_>| {
            let Tally { added, removed } = section.file.tally?;
            Some(Tally { added: sum.added + added, removed: sum.removed + removed })
        };
        sections.iter().try_fold(Tally::default(), add).map(Self)
    }
}

/// The row that stands for unchanged lines, and expands to them.
#[derive(Template)]
#[template(path = "change/gap.html")]
struct GapRow {
    gap: Gap,
    /// The header of the hunk below it, if there is one.
    heading: Option<String>,
}

impl HtmlSafe for GapRow {}

impl GapRow {
    fn new(gap: impl Borrow<Gap>, heading: Option<String>) -> Self {
        Self { gap: *gap.borrow(), heading }
    }
}

/// The indexes of the findings that stand on a line of a loaded file.
pub(super) fn placed_findings(files: &[File]) -> HashSet<usize> {
    let lines = files.iter().filter_map(|file| file.body.as_deref()).flat_map(Body::lines);
    lines.flat_map(|line| line.findings.iter().copied()).collect()
}

/// How many files have no lines yet, unless all of those are folded and so expected to have none.
pub(super) fn unloaded(sections: &[FileSection<'_>]) -> Option<usize> {
    let unloaded = || sections.iter().map(|it| it.file).filter(|file| file.body.is_none());
    unloaded().any(|file| !matches!(file.group, Group::Folded(_))).then(|| unloaded().count())
}
