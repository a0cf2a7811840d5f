//! The inbox: changes grouped by whose turn it is.

mod row;

use std::num::NonZero;

use askama::Template;
use axum::extract::State;
use axum::http::Uri;
use holdbay_gateway::model::{PageNumber, Repo, Task, TaskStatus};
use holdbay_gateway::{
    Count, Gateway, Inbox, InboxEntry, InboxFilter, Result, Turn, Turns, Viewer, WithFindings,
};
use serde::Deserialize;

use super::address::{Address, Pager};
use super::{Checked, Page, outlook, render, words};
use crate::App;
use crate::auth::Reader;
use crate::extract::Options;

/// Each tab's label, what it lists, and the parameter that asks for it.
const TABS: [(&str, Turns, [&str; 2]); 7] = [
    ("Open", Turns::Open, ["turn", ""]),
    ("Yours", Turns::Only(Turn::Person), ["turn", "mine"]),
    ("Agents'", Turns::Only(Turn::Agent), ["turn", "agent"]),
    ("In progress", Turns::Only(Turn::Gateway), ["turn", "gateway"]),
    ("On the forge", Turns::Only(Turn::Forge), ["turn", "forge"]),
    ("Ended", Turns::Only(Turn::Ended), ["turn", "ended"]),
    ("All", Turns::All, ["all", "true"]),
];

#[derive(Template)]
#[template(path = "inbox/page.html")]
struct InboxPage<'a> {
    viewer: &'a Viewer,
    address: &'a Address,
    inbox: &'a Inbox,
    repos: &'a [Repo],
    /// Changes and stuck tasks that wait for a person, whatever the filters.
    waiting: Count,
    stuck_tasks: Vec<Task>,
    tabs: Vec<Tab>,
    groups: Vec<Group<'a>>,
    guide: Option<Guide>,
    /// Where to look instead, if nothing is listed.
    ways_out: Vec<(&'static str, Address)>,
    pager: Pager,
}

struct Tab {
    label: &'static str,
    address: Address,
    count: Count,
    is_current: bool,
}

struct Group<'a> {
    title: &'static str,
    count: Count,
    entries: &'a [InboxEntry],
}

/// What an inbox with no open change says instead.
struct Guide {
    is_first_run: bool,
    /// The newest whose agent can still push.
    task: Option<Task>,
}

#[derive(Deserialize)]
pub(super) struct Query {
    turn: Option<TurnName>,
    #[serde(default)]
    all: bool,
    repo: Option<String>,
    findings: Option<FindingsName>,
    #[serde(default)]
    q: String,
    page: Option<NonZero<u32>>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum TurnName {
    Mine,
    Agent,
    Gateway,
    Forge,
    Ended,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum FindingsName {
    Block,
    Warn,
    None,
}

pub(super) async fn page(
    State(app): State<App>,
    reader: Checked<Reader>,
    query: Checked<Options<Query>>,
    uri: Uri,
) -> Page {
    let (Reader(viewer), Options(query)) = (reader?, query?);
    let (turns, page) = (query.turns(), query.page.map_or(PageNumber::FIRST, PageNumber));
    // First, so that its stamp is no newer than anything else on the page.
    let inbox = app.gateway.inbox(turns, &query.filter()?, page).await?;
    let address = Address::of(&uri);
    let mut stuck_tasks = app.gateway.stuck_tasks().await?;
    let waiting = inbox.waiting.plus(stuck_tasks.len());
    let is_idle = waiting.is_zero() && inbox.counts.of(Turns::Open).is_zero();
    let guide = if turns == Turns::Open && !query.narrows() && is_idle {
        Some(Guide::beside(&inbox, &app.gateway).await?)
    } else {
        None
    };
    stuck_tasks.retain(|task| query.admits(task));
    let tabs = tabs(&address, &inbox, turns, stuck_tasks.len());
    if !has_stuck_tasks(turns) || page.0.get() > 1 {
        stuck_tasks.clear();
    }
    let groups = inbox.entries.items.chunk_by(|a, b| Turn::of(&a.change) == Turn::of(&b.change));
    render(&InboxPage {
        viewer: &viewer,
        address: &address,
        inbox: &inbox,
        repos: &app.gateway.repos().await?,
        waiting,
        stuck_tasks,
        tabs,
        groups: groups.map(|entries| Group::of(entries, &inbox, &viewer)).collect(),
        guide,
        ways_out: ways_out(&address, &inbox, &query),
        pager: Pager::numbered(&address, page, inbox.entries.has_more),
    })
}

/// A stuck task stands at the head of a person's turn.
fn has_stuck_tasks(turns: Turns) -> bool {
    matches!(turns, Turns::Open | Turns::All | Turns::Only(Turn::Person))
}

fn tabs(address: &Address, inbox: &Inbox, current: Turns, stuck_tasks: usize) -> Vec<Tab> {
    let bare = address.without(&["turn", "all", "page"]);
    let tabs = TABS.map(|(label, turns, [name, value])| Tab {
        label,
        address: if value.is_empty() { bare.clone() } else { bare.with(name, value) },
        count: inbox.counts.of(turns).plus(if has_stuck_tasks(turns) { stuck_tasks } else { 0 }),
        is_current: turns == current,
    });
    tabs.into()
}

fn ways_out(address: &Address, inbox: &Inbox, query: &Query) -> Vec<(&'static str, Address)> {
    let first = address.without(&["page"]);
    if !inbox.counts.of(query.turns()).is_zero() {
        return vec![("Go to the first page", first)];
    }
    let everywhere = ("Look in all changes", first.without(&["turn"]).with("all", true));
    let unfiltered = ("Clear the filters", first.without(&["repo", "findings", "q"]));
    let everywhere = (!inbox.counts.of(Turns::All).is_zero()).then_some(everywhere);
    everywhere.into_iter().chain(query.narrows().then_some(unfiltered)).collect()
}

impl InboxPage<'_> {
    fn is_first_run(&self) -> bool {
        self.guide.as_ref().is_some_and(|guide| guide.is_first_run)
    }
}

impl Query {
    fn turns(&self) -> Turns {
        Turns::Only(match self.turn {
            None if self.all => return Turns::All,
            None => return Turns::Open,
            Some(TurnName::Mine) => Turn::Person,
            Some(TurnName::Agent) => Turn::Agent,
            Some(TurnName::Gateway) => Turn::Gateway,
            Some(TurnName::Forge) => Turn::Forge,
            Some(TurnName::Ended) => Turn::Ended,
        })
    }

    fn filter(&self) -> Result<InboxFilter> {
        Ok(InboxFilter {
            repo: self.repo.as_deref().map(str::parse).transpose()?,
            findings: self.findings.map(|name| match name {
                FindingsName::Block => WithFindings::Blocks,
                FindingsName::Warn => WithFindings::Warnings,
                FindingsName::None => WithFindings::Neither,
            }),
            search: self.q.parse()?,
        })
    }

    /// A stuck task has no findings, and only its names to be found by.
    fn admits(&self, stuck: &Task) -> bool {
        let names = format!("{} {}", stuck.repo, stuck.name).to_ascii_lowercase();
        self.repo.as_ref().is_none_or(|repo| repo == stuck.repo.as_str())
            && self.findings.is_none()
            && self.q.to_ascii_lowercase().split_whitespace().all(|word| names.contains(word))
    }

    fn narrows(&self) -> bool {
        self.repo.is_some() || self.findings.is_some() || !self.q.trim().is_empty()
    }
}

impl<'a> Group<'a> {
    fn of(entries: &'a [InboxEntry], inbox: &Inbox, viewer: &Viewer) -> Self {
        let turn = Turn::of(&entries[0].change);
        let title = match turn {
            Turn::Person if viewer.role().may_review() => "Your turn",
            Turn::Person => "A reviewer's turn",
            Turn::Agent => "The agent's turn",
            Turn::Gateway => "In progress",
            Turn::Forge => "On the forge",
            Turn::Ended => "Ended",
        };
        Self { title, count: inbox.counts.of(Turns::Only(turn)), entries }
    }
}

impl Guide {
    async fn beside(inbox: &Inbox, gateway: &Gateway) -> Result<Self> {
        let active = gateway.page_of_tasks(true, PageNumber::FIRST).await?;
        Ok(Self {
            is_first_run: inbox.counts.of(Turns::All).is_zero(),
            task: active.items.into_iter().next(),
        })
    }
}
