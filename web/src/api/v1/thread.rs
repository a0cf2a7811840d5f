//! Threads of comments, and the requests that write them.

use holdbay_gateway::model;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Threads {
    pub threads: Vec<Thread>,
}

/// Its path, side and lines are those of the newest revision.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Thread {
    pub id: i64,
    pub change: i64,
    /// Null for a thread on the change as a whole.
    pub path: Option<String>,
    /// `new`, or `old` for lines of the merge-base.
    pub side: Option<String>,
    pub start_line: Option<u32>,
    pub end_line: Option<u32>,
    /// Its lines have changed or gone, and the place is only the nearest.
    pub outdated: bool,
    /// The lines as they were at `commit`, where the thread was started.
    pub excerpt: Option<String>,
    pub commit: Option<String>,
    /// The fingerprint of the finding that it carries.
    pub finding: Option<String>,
    pub resolved_by: Option<String>,
    pub comments: Vec<ThreadComment>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ThreadComment {
    pub id: i64,
    pub author: String,
    pub by_agent: bool,
    pub body: String,
    pub written_at: String,
    pub draft: bool,
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewThread {
    pub body: String,
    pub path: Option<String>,
    pub side: Option<String>,
    pub start_line: Option<u32>,
    pub end_line: Option<u32>,
    /// The commit whose lines are meant, if not that side of the newest revision's diff.
    pub commit: Option<String>,
    #[serde(default)]
    pub draft: bool,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewReply {
    pub body: String,
    #[serde(default)]
    pub draft: bool,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Markdown {
    pub body: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Preview {
    pub html: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SendFinding {
    pub fingerprint: String,
}

impl Thread {
    /// `path:first-last`, or as much of that as it has.
    pub fn place(&self) -> String {
        match (&self.path, self.start_line.zip(self.end_line)) {
            (Some(path), Some((start, end))) => format!("{path}:{}", model::Lines { start, end }),
            (Some(path), None) => path.clone(),
            (None, _) => "the change".to_owned(),
        }
    }
}

impl From<&model::Thread> for Thread {
    fn from(thread: &model::Thread) -> Self {
        let (anchor, place) = (thread.anchor.as_ref(), thread.place.as_ref());
        let lines = place.and_then(|place| place.lines);
        Self {
            id: thread.id.0,
            change: thread.change.0,
            path: place.map(|place| place.path.clone()),
            side: place.map(|place| place.side.to_string()),
            start_line: lines.map(|lines| lines.start),
            end_line: lines.map(|lines| lines.end),
            outdated: place.is_some_and(|place| place.is_outdated),
            excerpt: anchor.filter(|it| it.lines.is_some()).map(|it| it.excerpt.clone()),
            commit: anchor.map(|anchor| anchor.commit.to_string()),
            finding: thread.finding.clone(),
            resolved_by: thread.resolved_by.clone(),
            comments: thread.posts.iter().map(Into::into).collect(),
        }
    }
}

impl From<&model::Post> for ThreadComment {
    fn from(post: &model::Post) -> Self {
        Self {
            id: post.id.0,
            author: post.author.clone(),
            by_agent: post.is_by_agent(),
            body: post.body.clone(),
            written_at: post.written_at.to_string(),
            draft: post.is_draft,
        }
    }
}
