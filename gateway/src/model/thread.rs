//! What people and an agent say about a change. None of it ever reaches the forge.

use std::fmt;

use strum::{Display, EnumString};

use super::{ActorKind, ChangeId, CommitId, PostId, ThreadId, Timestamp};
use crate::store::Flag;

#[derive(Clone, Debug)]
pub struct Thread {
    pub id: ThreadId,
    pub change: ChangeId,
    /// Where it was written. A thread on the change as a whole has none.
    pub anchor: Option<Anchor>,
    /// Where that is in the newest revision.
    pub place: Option<Place>,
    /// The fingerprint of the finding that it carries.
    pub finding: Option<String>,
    pub resolved_by: Option<String>,
    /// Oldest first, with the reader's own drafts last. Never empty.
    pub posts: Vec<Post>,
}

impl Thread {
    pub fn is_open(&self) -> bool {
        self.resolved_by.is_none()
    }

    /// The newest post that is no draft. Without one, only its author knows of the thread.
    pub fn last_word(&self) -> Option<&Post> {
        self.posts.iter().rfind(|post| !post.is_draft)
    }

    pub fn awaits_agent(&self) -> bool {
        self.is_open() && self.last_word().is_some_and(|post| !post.is_by_agent())
    }

    /// Whether it awaits the agent for something that was said after a time.
    pub fn awaits_agent_since(&self, time: Timestamp) -> bool {
        self.awaits_agent() && self.last_word().is_some_and(|post| post.written_at >= time)
    }
}

/// One comment in a thread. [`super::Comment`] is the forge's kind.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Post {
    /// A draft gets a new one when it is sent, so a higher id is always later news.
    pub id: PostId,
    pub(crate) thread_id: ThreadId,
    pub author_kind: ActorKind,
    /// A person's name, or a task's.
    pub author: String,
    /// Markdown, masked and printable.
    pub body: String,
    pub written_at: Timestamp,
    #[sqlx(try_from = "Flag")]
    pub is_draft: bool,
}

impl Post {
    pub fn is_by_agent(&self) -> bool {
        self.author_kind == ActorKind::Agent
    }
}

/// The code that a thread was written about. It never changes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Anchor {
    pub commit: CommitId,
    /// `New` in one of the change's own commits, and `Old` in one of its target's.
    pub side: Column,
    /// As it is displayed.
    pub path: String,
    /// `None` stands for the file as a whole.
    pub lines: Option<Lines>,
    /// The first of those lines, masked and printable.
    pub excerpt: String,
}

impl Anchor {
    /// Its place in its own commit.
    pub fn place(&self) -> Place {
        Place { side: self.side, path: self.path.clone(), lines: self.lines, is_outdated: false }
    }
}

/// Where an anchor's code is in some commit, or the nearest that is left of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub side: Column,
    pub path: String,
    pub lines: Option<Lines>,
    /// The lines there are not those that the thread was written about.
    pub is_outdated: bool,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.path)?;
        self.lines.map_or(Ok(()), |lines| write!(f, ":{lines}"))
    }
}

/// One side of a diff.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Column {
    Old,
    New,
}

/// Counted from 1, with both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lines {
    pub start: u32,
    pub end: u32,
}

impl fmt::Display for Lines {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { start, end } = self;
        if start == end { write!(f, "{start}") } else { write!(f, "{start}-{end}") }
    }
}
