//! A change's threads, as a list. The page's script copies each to its place in the diff.

use askama::Template;
use askama::filters::{HtmlSafe, Safe};
use axum::extract::State;
use holdbay_gateway::model::{Anchor, Change, ChangeId, Place, Post, Thread};
use holdbay_gateway::{Columns, Gateway, Result, Viewer};
use serde::Deserialize;

use crate::App;
use crate::auth::Reader;
use crate::extract::{Options, Segment};
use crate::pages::markdown::{self, Author};
use crate::pages::{Checked, Page, render, words};

const GIST_LENGTH: usize = 160;

#[derive(Template)]
#[template(path = "change/conversation.html")]
pub(super) struct Conversation<'a> {
    change: &'a Change,
    columns: Columns,
    /// The open ones first, each with its place in the diff that the page shows.
    threads: Vec<(Thread, Option<Place>)>,
    takes_comments: bool,
}

impl HtmlSafe for Conversation<'_> {}

impl<'a> Conversation<'a> {
    pub(super) async fn load(
        gateway: &Gateway,
        viewer: &Viewer,
        change: &'a Change,
        columns: Columns,
    ) -> Result<Self> {
        let mut threads = gateway.threads(viewer, change).await?;
        threads.sort_by_key(|thread| !thread.is_open());
        let places = gateway.places_between(change, &threads, columns).await?;
        Ok(Self {
            change,
            columns,
            threads: threads.into_iter().zip(places).collect(),
            takes_comments: change.facts.ending.is_none() && viewer.role().may_review(),
        })
    }

    fn posts(&self) -> impl Iterator<Item = &Post> {
        self.threads.iter().flat_map(|(thread, _)| &thread.posts)
    }

    fn drafts(&self) -> usize {
        self.posts().filter(|post| post.is_draft).count()
    }

    /// Any post with a higher id is news to this page.
    fn newest_post(&self) -> i64 {
        self.posts().filter(|post| !post.is_draft).map(|post| post.id.0).max().unwrap_or(0)
    }

    fn tally(&self) -> String {
        let open = self.threads.iter().filter(|(thread, _)| thread.is_open()).count();
        match self.threads.len() - open {
            0 if open == 0 => String::new(),
            0 => format!("{open} open"),
            resolved => format!("{open} open, {resolved} resolved"),
        }
    }

    fn awaits_agent(&self, thread: &Thread) -> bool {
        thread.awaits_agent_since(self.change.facts.revision.pushed_at)
    }
}

fn has_draft(thread: &Thread) -> bool {
    thread.posts.iter().any(|post| post.is_draft)
}

fn is_answered(thread: &Thread) -> bool {
    thread.is_open() && thread.last_word().is_some_and(Post::is_by_agent)
}

fn is_outdated(thread: &Thread) -> bool {
    thread.place.as_ref().is_some_and(|place| place.is_outdated)
}

/// What stands for a folded thread.
fn gist(thread: &Thread) -> String {
    let text = thread.posts.first().map_or("", |post| &post.body);
    text.chars().take(GIST_LENGTH).collect()
}

fn excerpt(thread: &Thread) -> Option<&Anchor> {
    thread.anchor.as_ref().filter(|anchor| anchor.lines.is_some())
}

fn body(post: &Post) -> Safe<String> {
    markdown::render(&post.body, if post.is_by_agent() { Author::Agent } else { Author::Person })
}

/// The commits that the asking page shows.
#[derive(Deserialize)]
pub(in crate::pages) struct Shown {
    old: Option<String>,
    new: String,
}

/// The section by itself, for a page that has just added to it.
pub(in crate::pages) async fn section(
    State(app): State<App>,
    reader: Checked<Reader>,
    id: Checked<Segment<i64>>,
    shown: Checked<Options<Shown>>,
) -> Page {
    let (Reader(viewer), Segment(id), Options(Shown { old, new })) = (reader?, id?, shown?);
    let columns = Columns { old: old.as_deref().map(str::parse).transpose()?, new: new.parse()? };
    let change = app.gateway.change(ChangeId(id)).await?;
    render(&Conversation::load(&app.gateway, &viewer, &change, columns).await?)
}
