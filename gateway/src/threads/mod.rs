//! Comments on a change: drafted by a person, sent together, and answered by the agent.

mod agent;
mod anchor;
mod drafts;
mod finding;
mod follow;
mod lines;

pub use anchor::Target;
pub use drafts::Delivery;
pub(crate) use drafts::send_drafts;
pub use follow::Columns;

use crate::changes::open_change;
use crate::model::{Action, Anchor, Change, ChangeId, Place, Post, Thread, ThreadId};
use crate::{Error, Gateway, Person, Result, Viewer, blocking};
use follow::Follower;

impl Gateway {
    /// Oldest first, with the viewer's own drafts and nobody else's.
    pub async fn threads(&self, viewer: &Viewer, change: &Change) -> Result<Vec<Thread>> {
        let reader = Some(viewer.name());
        let threads = self.0.store.read().await?.threads(change.summary.id, reader).await?;
        self.follow_threads(change, threads).await
    }

    /// Where each of these threads belongs in a diff between any two commits.
    pub async fn places_between(
        &self,
        change: &Change,
        threads: &[Thread],
        columns: Columns,
    ) -> Result<Vec<Option<Place>>> {
        self.locate(change, threads, move |follower, anchor| follower.in_diff(anchor, columns))
            .await
    }

    /// The newest post that is news to the viewer, which their own never are.
    pub async fn newest_post_for(&self, viewer: &Viewer, id: ChangeId) -> Result<Option<Post>> {
        self.0.store.read().await?.newest_post_for(id, viewer.name()).await
    }

    /// Resolves a thread or reopens it. Doing either twice changes nothing.
    pub async fn set_resolved(
        &self,
        person: &Person,
        id: ChangeId,
        thread: ThreadId,
        is_resolved: bool,
    ) -> Result<Thread> {
        let mut tx = self.0.store.write().await?;
        let change = open_change(&mut tx, id).await?;
        let found = tx.thread(id, thread, Some(person.name())).await?;
        if found.last_word().is_none() {
            return Err(Error::refused(format!("thread {thread} is only a draft"))
                .with_hint("Send it first, or delete it."));
        }
        if found.is_open() == is_resolved {
            tx.set_resolver(thread, is_resolved.then(|| person.name())).await?;
            let event = if is_resolved {
                person.actor().did(Action::ThreadResolved, format!("resolved thread {thread}"))
            } else {
                person.actor().did(Action::ThreadReopened, format!("reopened thread {thread}"))
            };
            tx.log(event.in_change(&change.summary)).await?;
            tx.settle(id).await?;
        }
        tx.commit().await?;
        self.thread(&change, thread, Some(person.name())).await
    }

    async fn thread(&self, change: &Change, id: ThreadId, reader: Option<&str>) -> Result<Thread> {
        let thread = self.0.store.read().await?.thread(change.summary.id, id, reader).await?;
        Ok(self.follow_threads(change, vec![thread]).await?.swap_remove(0))
    }

    /// Moves each thread's place on to the newest revision.
    async fn follow_threads(&self, change: &Change, threads: Vec<Thread>) -> Result<Vec<Thread>> {
        let columns = Columns::of(&change.facts.revision);
        let places = self.locate(change, &threads, move |follower, anchor| {
            follower.on_its_side(anchor, columns)
        });
        let places = places.await?;
        Ok(threads.into_iter().zip(places).map(|(it, place)| Thread { place, ..it }).collect())
    }

    async fn locate(
        &self,
        Change { summary, .. }: &Change,
        threads: &[Thread],
        find: impl Fn(&mut Follower<'_>, &Anchor) -> Place + Send + 'static,
    ) -> Result<Vec<Option<Place>>> {
        let anchors: Vec<_> = threads.iter().map(|thread| thread.anchor.clone()).collect();
        if anchors.iter().all(Option::is_none) {
            return Ok(vec![None; anchors.len()]);
        }
        let storage = self.task_storage(&summary.repo_folder, summary.task_id);
        blocking(move || {
            let repository = storage.open()?;
            let mut follower = Follower::new(&repository);
            Ok(anchors.iter().map(|anchor| Some(find(&mut follower, anchor.as_ref()?))).collect())
        })
        .await
    }
}
