//! GitHub's three lists of what is said on a pull request.

use serde_json::{Value, json};

use super::{pulls, shapes};
use crate::support::fake::exchange::{Answer, Request, joined};
use crate::support::fake::site::{Comment, PROJECT, Place, Pull, Site};

pub(super) fn conversation(site: &mut Site, request: &Request) -> Answer {
    list(site, request, "issue_number", |place| *place == Place::Conversation)
}

pub(super) fn on_lines(site: &mut Site, request: &Request) -> Answer {
    list(site, request, "pull_number", |place| matches!(place, Place::Line(..)))
}

/// A comment on a line brings a review with it, whose body is empty.
pub(super) fn reviews(site: &mut Site, request: &Request) -> Answer {
    let pull = pulls::named(site, request, "pull_number")?;
    let reviews = pull.comments.iter().filter_map(|comment| match comment.place {
        Place::Conversation => None,
        Place::Review => Some(shape(site, pull, comment)),
        Place::Line(..) => {
            let (id, body, place) = (review_of(comment), String::new(), Place::Review);
            Some(shape(site, pull, &Comment { id, body, place, ..comment.clone() }))
        }
    });
    Ok(request.page_of(&reviews.collect::<Vec<_>>(), 30))
}

fn list(site: &Site, request: &Request, number: &str, is_listed: fn(&Place) -> bool) -> Answer {
    let pull = pulls::named(site, request, number)?;
    let comments = pull.comments.iter().filter(|comment| is_listed(&comment.place));
    Ok(request.page_of(&comments.map(|it| shape(site, pull, it)).collect::<Vec<_>>(), 30))
}

pub(super) fn shape(site: &Site, pull: &Pull, comment: &Comment) -> Value {
    let (id, time, head) = (comment.id, &comment.written_at, &pull.facts.head);
    let parent = format!("{}/pulls/{}", shapes::repository_api(site, PROJECT), pull.facts.number);
    let url = format!("{parent}/comments/{id}");
    let (anchor, particulars) = match &comment.place {
        Place::Conversation => (
            "issuecomment-",
            json!({ "url": url, "issue_url": parent, "created_at": time, "updated_at": time }),
        ),
        Place::Line(path, line) => (
            "discussion_r",
            json!({
                "url": url, "pull_request_url": parent, "created_at": time, "updated_at": time,
                "path": path, "line": line, "original_line": line, "side": "RIGHT",
                "diff_hunk": "@@ -0,0 +1 @@", "commit_id": head, "original_commit_id": head,
                "pull_request_review_id": review_of(comment),
                "_links": shapes::links(&url, "self html pull_request"),
            }),
        ),
        Place::Review => (
            "pullrequestreview-",
            json!({
                "pull_request_url": parent, "submitted_at": time, "state": "COMMENTED",
                "commit_id": head, "_links": shapes::links(&url, "html pull_request"),
            }),
        ),
    };
    let common = json!({
        "id": id, "node_id": "C_1", "body": comment.body,
        "html_url": format!("{}#{anchor}{id}", pull.facts.url),
        "user": shapes::user(site, &comment.author), "author_association": "NONE",
    });
    joined(common, particulars)
}

fn review_of(comment: &Comment) -> u64 {
    comment.id * 2
}
