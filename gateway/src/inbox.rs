//! The inbox: changes in the order of whose turn it is, a page at a time.
//!
//! The order is stored and indexed, and counts stop early, so a page costs about the same
//! however many changes there are.

use holdbay_reviewer::Check;

use crate::model::{ChangeSummary, Outlook, PageNumber, Paged, RepoName, Search, Task, Timestamp};
use crate::{Gateway, Result, State};

/// Whom a change waits for, in the inbox's order. The numbers are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Turn {
    Person = 0,
    Agent = 1,
    Gateway = 2,
    Forge = 3,
    Ended = 4,
}

impl Turn {
    const ALL: [Self; 5] = [Self::Person, Self::Agent, Self::Gateway, Self::Forge, Self::Ended];

    pub fn of(change: &ChangeSummary) -> Self {
        match change.state {
            State::Ready | State::Approved => Self::Person,
            State::Promoted if change.fails_ci() => Self::Person,
            State::NeedsWork => Self::Agent,
            State::Reviewing | State::Promoting => Self::Gateway,
            State::Promoted => Self::Forge,
            State::Merged | State::Closed => Self::Ended,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Turns {
    Open,
    Only(Turn),
    All,
}

impl Turns {
    pub(crate) fn first_and_last(self) -> (Turn, Turn) {
        match self {
            Self::Open => (Turn::Person, Turn::Forge),
            Self::Only(turn) => (turn, turn),
            Self::All => (Turn::Person, Turn::Ended),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct InboxFilter {
    pub repo: Option<RepoName>,
    pub findings: Option<WithFindings>,
    pub search: Search,
}

/// Waived findings do not count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WithFindings {
    Blocks,
    Warnings,
    Neither,
}

#[derive(Debug)]
pub struct Inbox {
    pub entries: Paged<InboxEntry>,
    /// Of the changes that pass the filter.
    pub counts: TurnCounts,
    /// How many changes wait for a person, whatever the filter.
    pub waiting: Count,
    /// What [`Gateway::inbox_stamp`] gives for as long as this is up to date.
    pub stamp: i64,
}

#[derive(Debug)]
pub struct InboxEntry {
    pub change: ChangeSummary,
    /// When its present turn began.
    pub since: Timestamp,
    pub notes: i64,
    pub checks: Vec<Check>,
    pub outlook: Outlook,
    pub task: Task,
}

/// A count that stops early. Beyond its limit it shows as `999+`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Count(pub(crate) i64);

impl Count {
    pub(crate) const LIMIT: i64 = 1000;

    #[must_use]
    pub fn plus(self, more: usize) -> Self {
        Self(self.0 + i64::try_from(more).unwrap_or(Self::LIMIT))
    }

    pub fn is_zero(self) -> bool {
        self.0 == 0
    }
}

impl std::fmt::Display for Count {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.0 < Self::LIMIT { self.0.fmt(f) } else { write!(f, "{}+", Self::LIMIT - 1) }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct TurnCounts([Count; Turn::ALL.len()]);

impl TurnCounts {
    pub fn of(&self, turns: Turns) -> Count {
        let (first, last) = turns.first_and_last();
        Count(self.0[first as usize..=last as usize].iter().map(|count| count.0).sum())
    }
}

impl Gateway {
    pub async fn inbox(
        &self,
        turns: Turns,
        filter: &InboxFilter,
        page: PageNumber,
    ) -> Result<Inbox> {
        let mut tx = self.0.store.read().await?;
        let mut counts = TurnCounts::default();
        for turn in Turn::ALL {
            counts.0[turn as usize] = tx.count_changes(Turns::Only(turn), filter).await?;
        }
        Ok(Inbox {
            entries: tx.inbox_entries(turns, filter, page).await?,
            waiting: tx.count_changes(Turns::Only(Turn::Person), &InboxFilter::default()).await?,
            stamp: tx.inbox_stamp().await?,
            counts,
        })
    }

    pub async fn count_changes(&self, turns: Turns, filter: &InboxFilter) -> Result<Count> {
        self.0.store.read().await?.count_changes(turns, filter).await
    }

    /// A number that rises whenever the inbox may have changed.
    pub async fn inbox_stamp(&self) -> Result<i64> {
        self.0.store.read().await?.inbox_stamp().await
    }
}
