//! Threads and their posts. Only the queries that name a person return drafts.

use std::collections::HashMap;

use sqlx::{query, query_as, query_scalar};

use super::{Flag, Tx};
use crate::model::{
    Actor, ActorKind, Anchor, ChangeId, Column, CommitId, Lines, Post, PostId, Thread, ThreadId,
    Timestamp,
};
use crate::{Error, Result};

impl Tx {
    /// What was sent, and the reader's drafts. Each place is still that of the anchor.
    pub(crate) async fn threads(
        &mut self,
        change: ChangeId,
        reader: Option<&str>,
    ) -> Result<Vec<Thread>> {
        let found = query_as("SELECT * FROM threads WHERE change_id = $1 ORDER BY id");
        let rows: Vec<ThreadRow> = found.bind(change).fetch_all(self.connection()).await?;
        if rows.is_empty() {
            return Ok(Vec::new());
        }
        let found = query_as::<_, Post>(
            "SELECT p.* FROM posts p JOIN threads t ON t.id = p.thread_id
             WHERE t.change_id = $1 AND (p.is_draft = 0 OR p.author = $2)
             ORDER BY p.is_draft, p.id",
        );
        let mut posts: HashMap<ThreadId, Vec<Post>> = HashMap::new();
        for post in found.bind(change).bind(reader).fetch_all(self.connection()).await? {
            posts.entry(post.thread_id).or_default().push(post);
        }
        let visible = |row: ThreadRow| posts.remove(&row.id).map(|posts| row.with(posts));
        Ok(rows.into_iter().filter_map(visible).collect())
    }

    pub(crate) async fn thread(
        &mut self,
        change: ChangeId,
        id: ThreadId,
        reader: Option<&str>,
    ) -> Result<Thread> {
        let threads = self.threads(change, reader).await?;
        threads.into_iter().find(|thread| thread.id == id).ok_or_else(|| {
            Error::not_found(format!("change {change} has no thread {id}"))
                .with_hint(format!("`holdbay show {change}` lists its threads."))
        })
    }

    /// `None` also for a thread of which nothing has been sent.
    pub(crate) async fn change_of_thread(&mut self, id: ThreadId) -> Result<Option<ChangeId>> {
        let found = query_scalar(
            "SELECT change_id FROM threads t WHERE id = $1
             AND EXISTS (SELECT 1 FROM posts WHERE thread_id = t.id AND is_draft = 0)",
        );
        Ok(found.bind(id).fetch_optional(self.connection()).await?)
    }

    /// The open threads whose last word is a person's, each with that post.
    pub(crate) async fn threads_awaiting_agent(
        &mut self,
        change: ChangeId,
    ) -> Result<Vec<(ThreadId, PostId)>> {
        let found = query_as(
            "SELECT t.id, p.id FROM threads t JOIN posts p
                 ON p.id = (SELECT MAX(id) FROM posts WHERE thread_id = t.id AND is_draft = 0)
             WHERE t.change_id = $1 AND t.resolved_by IS NULL AND p.author_kind = $2
             ORDER BY t.id",
        );
        Ok(found.bind(change).bind(ActorKind::Person).fetch_all(self.connection()).await?)
    }

    /// The newest post that anyone but this person has sent.
    pub(crate) async fn newest_post_for(
        &mut self,
        change: ChangeId,
        reader: &str,
    ) -> Result<Option<Post>> {
        let found = query_as(
            "SELECT p.* FROM posts p JOIN threads t ON t.id = p.thread_id
             WHERE t.change_id = $1 AND p.is_draft = 0 AND (p.author_kind <> $2 OR p.author <> $3)
             ORDER BY p.id DESC LIMIT 1",
        );
        let found = found.bind(change).bind(ActorKind::Person).bind(reader);
        Ok(found.fetch_optional(self.connection()).await?)
    }

    /// Whether any revision of the change has brought this commit.
    pub(crate) async fn brings(&mut self, change: ChangeId, commit: CommitId) -> Result<bool> {
        let found = query(
            "SELECT 1 FROM revisions v WHERE change_id = $1 AND (commit_id = $2 OR EXISTS
                 (SELECT 1 FROM revision_commits WHERE revision_id = v.id AND commit_id = $2))",
        );
        Ok(found.bind(change).bind(commit).fetch_optional(self.connection()).await?.is_some())
    }

    /// The thread is whole only once it has a post, which belongs in the same transaction.
    pub(crate) async fn insert_thread(
        &mut self,
        change: ChangeId,
        anchor: Option<&Anchor>,
        finding: Option<&str>,
    ) -> Result<ThreadId> {
        let lines = anchor.and_then(|anchor| anchor.lines);
        let insert = query_scalar(
            "INSERT INTO threads
                 (change_id, commit_id, side, path, start_line, end_line, excerpt, finding)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8) RETURNING id",
        )
        .bind(change)
        .bind(anchor.map(|anchor| anchor.commit))
        .bind(anchor.map(|anchor| anchor.side))
        .bind(anchor.map(|anchor| anchor.path.as_str()))
        .bind(lines.map(|lines| i64::from(lines.start)))
        .bind(lines.map(|lines| i64::from(lines.end)))
        .bind(anchor.map_or("", |anchor| &anchor.excerpt))
        .bind(finding);
        Ok(insert.fetch_one(self.connection()).await?)
    }

    /// With no person, this reopens the thread.
    pub(crate) async fn set_resolver(&mut self, id: ThreadId, person: Option<&str>) -> Result<()> {
        let update = query("UPDATE threads SET resolved_by = $2, resolved_at = $3 WHERE id = $1");
        let at = person.map(|_| Timestamp::now());
        update.bind(id).bind(person).bind(at).execute(self.connection()).await?;
        Ok(())
    }

    pub(crate) async fn insert_post(
        &mut self,
        thread: ThreadId,
        author: Actor<'_>,
        body: &str,
        is_draft: bool,
    ) -> Result<Post> {
        let insert = query_as(
            "INSERT INTO posts (thread_id, author_kind, author, body, written_at, is_draft)
             VALUES ($1, $2, $3, $4, $5, $6) RETURNING *",
        )
        .bind(thread)
        .bind(author.kind)
        .bind(author.name)
        .bind(body)
        .bind(Timestamp::now())
        .bind(Flag(is_draft));
        Ok(insert.fetch_one(self.connection()).await?)
    }

    pub(crate) async fn drafts(&mut self, change: ChangeId, person: &str) -> Result<Vec<Post>> {
        let found = query_as(
            "SELECT p.* FROM posts p JOIN threads t ON t.id = p.thread_id
             WHERE t.change_id = $1 AND p.is_draft = 1 AND p.author = $2 ORDER BY p.id",
        );
        Ok(found.bind(change).bind(person).fetch_all(self.connection()).await?)
    }

    pub(crate) async fn reword_draft(&mut self, draft: &Post, body: &str) -> Result<()> {
        let update = query("UPDATE posts SET body = $2 WHERE id = $1");
        update.bind(draft.id).bind(body).execute(self.connection()).await?;
        Ok(())
    }

    /// A thread goes with its last post.
    pub(crate) async fn delete_draft(&mut self, draft: &Post) -> Result<()> {
        query("DELETE FROM posts WHERE id = $1").bind(draft.id).execute(self.connection()).await?;
        let emptied = query(
            "DELETE FROM threads WHERE id = $1
             AND NOT EXISTS (SELECT 1 FROM posts WHERE thread_id = $1)",
        );
        emptied.bind(draft.thread_id).execute(self.connection()).await?;
        Ok(())
    }

    /// This reopens the thread, unless that was resolved after the draft was written.
    pub(crate) async fn send_draft(&mut self, draft: &Post) -> Result<()> {
        let author = Actor { kind: draft.author_kind, name: &draft.author };
        self.insert_post(draft.thread_id, author, &draft.body, false).await?;
        self.delete_draft(draft).await?;
        let reopen = query(
            "UPDATE threads SET resolved_by = NULL, resolved_at = NULL
             WHERE id = $1 AND resolved_at <= $2",
        );
        reopen.bind(draft.thread_id).bind(draft.written_at).execute(self.connection()).await?;
        Ok(())
    }
}

#[derive(sqlx::FromRow)]
struct ThreadRow {
    id: ThreadId,
    change_id: ChangeId,
    commit_id: Option<CommitId>,
    side: Option<Column>,
    path: Option<String>,
    start_line: Option<i64>,
    end_line: Option<i64>,
    excerpt: String,
    finding: Option<String>,
    resolved_by: Option<String>,
}

impl ThreadRow {
    fn with(self, posts: Vec<Post>) -> Thread {
        let line = |stored: Option<i64>| u32::try_from(stored?).ok();
        let lines = line(self.start_line).zip(line(self.end_line));
        let lines = lines.map(|(start, end)| Lines { start, end });
        let anchor = match (self.commit_id, self.side, self.path) {
            (Some(commit), Some(side), Some(path)) => {
                Some(Anchor { commit, side, path, lines, excerpt: self.excerpt })
            }
            _ => None,
        };
        Thread {
            id: self.id,
            change: self.change_id,
            place: anchor.as_ref().map(Anchor::place),
            anchor,
            finding: self.finding,
            resolved_by: self.resolved_by,
            posts,
        }
    }
}
