//! An issue, with what people said on it in the open.

use gitlab::api::projects::issues::{self, notes::IssueNotes};
use serde::Deserialize;

use super::client::Client;
use super::discussions::{Author, name_of};
use crate::forge::api::fault::Outcome;
use crate::model::{Issue, IssueComment};

#[derive(Deserialize)]
struct Opening {
    title: String,
    description: Option<String>,
    author: Option<Author>,
}

#[derive(Deserialize)]
struct Note {
    id: u64,
    author: Option<Author>,
    body: String,
    /// GitLab's own remarks, such as "changed the description".
    #[serde(default)]
    system: bool,
    /// Meant for the project's members alone.
    #[serde(default)]
    internal: bool,
}

pub(super) async fn read(client: &Client, number: i64) -> Outcome<Issue> {
    let (project, iid) = (&client.location.path, number.cast_unsigned());
    let endpoint = issues::Issue::builder().project(project).issue(iid).build();
    let opening: Opening = client.ask(endpoint).await?;
    let endpoint = IssueNotes::builder().project(project).issue(iid).build();
    let mut notes: Vec<Note> = client.list(endpoint).await?;
    notes.retain(|note| !note.system && !note.internal);
    notes.sort_by_key(|note| note.id);

    let comment = |note: Note| IssueComment { author: name_of(note.author), body: note.body };
    Ok(Issue {
        number,
        url: Some(format!("{}/-/issues/{number}", client.location.page())),
        title: opening.title,
        author: name_of(opening.author),
        body: opening.description.unwrap_or_default(),
        comments: notes.into_iter().map(comment).collect(),
        comments_left_out: 0,
    })
}
