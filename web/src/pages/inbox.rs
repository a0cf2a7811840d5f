//! The inbox: changes grouped by whose turn it is.

use askama::Template;
use axum::extract;
use holdbay_gateway::model::{ChangeSummary, Repo};
use holdbay_gateway::{State, Viewer};
use serde::Deserialize;

use super::words;
use super::{Checked, Page, pulse, render};
use crate::App;
use crate::auth::Reader;
use crate::extract::Options;

#[derive(Template)]
#[template(path = "inbox.html")]
struct InboxPage<'a> {
    viewer: &'a Viewer,
    stamp: String,
    groups: Vec<Group<'a>>,
    repos: &'a [Repo],
    shows_ended: bool,
}

struct Group<'a> {
    title: &'static str,
    changes: Vec<&'a ChangeSummary>,
}

/// In the order of the page.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    Person,
    Agent,
    Gateway,
    Forge,
    Ended,
}

#[derive(Deserialize)]
pub(super) struct Filter {
    #[serde(default)]
    all: bool,
}

pub(super) async fn page(
    extract::State(app): extract::State<App>,
    reader: Checked<Reader>,
    filter: Checked<Options<Filter>>,
) -> Page {
    let (Reader(viewer), Options(filter)) = (reader?, filter?);
    let mut changes = app.gateway.changes(filter.all).await?;
    let repos = app.gateway.repos().await?;
    changes.sort_by_key(|change| (Turn::of(change), change.updated_at));
    let groups = changes.chunk_by(|a, b| Turn::of(a) == Turn::of(b)).map(Group::of);
    render(&InboxPage {
        viewer: &viewer,
        stamp: pulse::inbox_stamp(changes.iter().filter(|it| Turn::of(it) != Turn::Ended)),
        groups: groups.collect(),
        repos: &repos,
        shows_ended: filter.all,
    })
}

impl<'a> Group<'a> {
    /// Takes changes of one turn, oldest first. Only a queue keeps that order.
    fn of(oldest_first: &'a [ChangeSummary]) -> Self {
        let turn = Turn::of(&oldest_first[0]);
        let mut changes: Vec<_> = oldest_first.iter().collect();
        if turn != Turn::Person {
            changes.reverse();
        }
        Self { title: turn.title(), changes }
    }
}

impl Turn {
    fn of(change: &ChangeSummary) -> Self {
        match change.state {
            State::Ready | State::Approved => Self::Person,
            State::Promoted if change.fails_ci() => Self::Person,
            State::NeedsWork => Self::Agent,
            State::Reviewing | State::Promoting => Self::Gateway,
            State::Promoted => Self::Forge,
            State::Merged | State::Closed => Self::Ended,
        }
    }

    fn title(self) -> &'static str {
        match self {
            Self::Person => "Your turn",
            Self::Agent => "The agent's turn",
            Self::Gateway => "In progress",
            Self::Forge => "On the forge",
            Self::Ended => "Ended",
        }
    }
}
