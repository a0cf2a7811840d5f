//! What people say on a merge request.

use gitlab::api::projects::merge_requests::discussions::MergeRequestDiscussions;
use serde::Deserialize;

use super::client::Client;
use crate::forge::api::fault::Outcome;
use crate::model::Comment;

#[derive(Deserialize)]
struct Discussion {
    notes: Vec<Note>,
}

#[derive(Deserialize)]
struct Note {
    id: u64,
    author: Option<Author>,
    body: String,
    /// GitLab's own remarks, such as "added 1 commit".
    #[serde(default)]
    system: bool,
    position: Option<Position>,
}

#[derive(Deserialize)]
pub(super) struct Author {
    username: String,
}

#[derive(Default, Deserialize)]
struct Position {
    new_path: Option<String>,
    new_line: Option<i64>,
}

pub(super) async fn comments(client: &Client, number: i64) -> Outcome<Vec<Comment>> {
    let endpoint = MergeRequestDiscussions::builder()
        .project(&client.location.path)
        .merge_request(number.cast_unsigned())
        .build();
    let discussions: Vec<Discussion> = client.list(endpoint).await?;
    let mut notes: Vec<Note> = discussions
        .into_iter()
        .flat_map(|thread| thread.notes)
        .filter(|note| !note.system)
        .collect();
    notes.sort_by_key(|note| note.id);

    let page = format!("{}/-/merge_requests/{number}", client.location.page());
    let comment = |note: Note| {
        let position = note.position.unwrap_or_default();
        Comment {
            key: format!("note-{}", note.id),
            author: name_of(note.author),
            body: note.body,
            path: position.new_path,
            line: position.new_line,
            url: Some(format!("{page}#note_{}", note.id)),
        }
    };
    Ok(notes.into_iter().map(comment).collect())
}

/// An account that was deleted leaves none.
pub(super) fn name_of(author: Option<Author>) -> String {
    author.map_or_else(|| "ghost".to_owned(), |author| author.username)
}
