//! The replies that GitHub and Gitea word alike, cut down to what Holdbay reads.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::fault::Outcome;
use super::location::Location;
use super::proposing::Open;
use super::{APPROVAL_STATUS, verdict};
use crate::forge::{PullRequest, StatusOutcome};
use crate::model::{BranchName, CiResult, CiStatus, Comment, PullRequestState, Wording};

#[derive(Deserialize)]
pub(super) struct User {
    pub(super) login: String,
    #[serde(default, alias = "is_admin")]
    pub(super) site_admin: bool,
}

#[derive(Deserialize)]
pub(super) struct Repository {
    /// As it is now, whatever name it was asked for by.
    pub(super) full_name: String,
    pub(super) default_branch: String,
    pub(super) private: bool,
    #[serde(default)]
    archived: bool,
    has_pull_requests: Option<bool>,
    /// The account's role, which can allow more than its token does.
    #[serde(default)]
    pub(super) permissions: Role,
}

impl Repository {
    pub(super) fn check_usable(&self) -> Outcome<()> {
        if self.archived {
            return Err(verdict::archived());
        }
        if self.has_pull_requests == Some(false) {
            return Err(verdict::takes_no_pull_requests());
        }
        Ok(())
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Role {
    pub(super) admin: bool,
    pub(super) maintain: bool,
    pub(super) push: bool,
}

#[derive(Deserialize)]
pub(super) struct Pull {
    number: i64,
    html_url: String,
    state: String,
    title: String,
    body: Option<String>,
    #[serde(default)]
    draft: bool,
    /// GitHub's lists have no `merged`.
    merged_at: Option<String>,
    head: End,
    base: End,
    updated_at: Option<String>,
    comments: Option<u64>,
    review_comments: Option<u64>,
}

#[derive(Deserialize)]
struct End {
    #[serde(rename = "ref")]
    branch: String,
    sha: Option<String>,
    /// `None` once a fork is deleted.
    repo: Option<Named>,
}

#[derive(PartialEq, Deserialize)]
struct Named {
    full_name: String,
}

impl Pull {
    pub(super) fn is_open_from(&self, repository: &str, branch: &BranchName) -> bool {
        let is_there = |repo: &Named| repo.full_name.eq_ignore_ascii_case(repository);
        self.state == "open"
            && self.head.branch == branch.as_str()
            && self.head.repo.as_ref().is_some_and(is_there)
    }

    pub(super) fn targets(&self, branch: &BranchName) -> bool {
        self.base.branch == branch.as_str()
    }

    fn is_from_fork(&self) -> bool {
        self.head.repo != self.base.repo
    }

    pub(super) fn summary(&self, location: &Location) -> PullRequest {
        let state = match (self.state.as_str(), &self.merged_at) {
            (_, Some(_)) => PullRequestState::Merged,
            ("closed", None) => PullRequestState::Closed,
            _ => PullRequestState::Open,
        };
        PullRequest {
            number: self.number,
            url: location.link(Some(&self.html_url)).unwrap_or_else(|| location.page()),
            state,
            is_draft: self.draft,
            head: self.head.sha.as_deref().and_then(|sha| sha.parse().ok()),
            activity: format!(
                "{} {} {}",
                self.updated_at.as_deref().unwrap_or_default(),
                self.comments.unwrap_or(0),
                self.review_comments.unwrap_or(0)
            ),
        }
    }

    pub(super) fn into_open(self, location: &Location) -> Open {
        Open {
            pull_request: self.summary(location),
            wording: Wording { title: self.title, description: self.body.unwrap_or_default() },
        }
    }
}

pub(super) fn state_change(is_open: bool) -> Value {
    json!({"state": if is_open { "open" } else { "closed" }})
}

/// How a pull request names a branch that may be in another repository.
pub(super) fn qualified(repository: &str, branch: &BranchName) -> String {
    format!("{}:{branch}", owner(repository))
}

pub(super) fn owner(repository: &str) -> &str {
    repository.split_once('/').map_or(repository, |(owner, _)| owner)
}

#[derive(Deserialize)]
pub(super) struct Status {
    context: String,
    /// Gitea takes it as `state`, and gives it back as `status`.
    #[serde(alias = "status")]
    state: String,
    target_url: Option<String>,
}

pub(super) fn approval(description: &str) -> Value {
    json!({"state": "success", "context": APPROVAL_STATUS, "description": description})
}

/// An account that proposes from a fork may have no right to set a status, which is no failure.
pub(super) async fn status_outcome(
    posted: Outcome<IgnoredAny>,
    pull: impl Future<Output = Outcome<Pull>>,
) -> Outcome<StatusOutcome> {
    match posted {
        Err(fault) if fault.is_denial() && pull.await?.is_from_fork() => {
            Ok(StatusOutcome::NotAllowed)
        }
        outcome => outcome.map(|_| StatusOutcome::Set),
    }
}

pub(super) fn ci_results(statuses: Vec<Status>, location: &Location) -> Vec<CiResult> {
    let result = |Status { context, state, target_url }| CiResult {
        name: context,
        status: match state.as_str() {
            "pending" => CiStatus::Running,
            "success" => CiStatus::Passed,
            "skipped" | "warning" => CiStatus::Skipped,
            _ => CiStatus::Failed,
        },
        url: location.link(target_url.as_deref()),
    };
    statuses.into_iter().filter(|status| status.context != APPROVAL_STATUS).map(result).collect()
}

/// A comment on the whole, a review, or a review's comment on one line.
#[derive(Deserialize)]
pub(super) struct Remark {
    pub(super) id: i64,
    /// `None` once the account is deleted.
    user: Option<User>,
    body: Option<String>,
    html_url: Option<String>,
    path: Option<String>,
    pub(super) line: Option<i64>,
    original_line: Option<i64>,
    /// The line on Gitea, where it is 0 on the old side. On GitHub, a place in the diff.
    pub(super) position: Option<i64>,
    pub(super) comments_count: Option<u64>,
    state: Option<String>,
    created_at: Option<String>,
    submitted_at: Option<String>,
}

impl Remark {
    /// A review that its author has not sent yet.
    pub(super) fn is_pending(&self) -> bool {
        self.state.as_deref() == Some("PENDING")
    }
}

/// Merges the three lists, whose ids can collide, into one with the oldest first.
pub(super) fn comments(
    on_whole: Vec<Remark>,
    reviews: Vec<Remark>,
    on_lines: Vec<Remark>,
    location: &Location,
) -> Vec<Comment> {
    let mut remarks: Vec<_> = [("comment", on_whole), ("review", reviews), ("line", on_lines)]
        .into_iter()
        .flat_map(|(kind, list)| list.into_iter().map(move |remark| (kind, remark)))
        .filter(|(_, remark)| !remark.is_pending())
        .collect();
    // One forge writes all times in one zone, so they sort as text.
    remarks.sort_by_cached_key(|(_, remark)| {
        remark.submitted_at.clone().or_else(|| remark.created_at.clone())
    });
    let comment = |(kind, remark): (&str, Remark)| {
        Some(Comment {
            key: format!("{kind}-{}", remark.id),
            author: remark.user.map_or_else(|| "ghost".to_owned(), |user| user.login),
            body: remark.body.filter(|body| !body.trim().is_empty())?,
            path: remark.path,
            line: remark.line.or(remark.original_line),
            url: location.link(remark.html_url.as_deref()),
        })
    };
    remarks.into_iter().filter_map(comment).collect()
}

#[derive(Deserialize)]
pub(super) struct Hook {
    pub(super) id: i64,
    config: HookConfig,
}

#[derive(Deserialize)]
struct HookConfig {
    url: Option<String>,
}

impl Hook {
    pub(super) fn sends_to(&self, url: &str) -> bool {
        self.config.url.as_deref() == Some(url)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::from_value;

    use super::*;

    fn location() -> Location {
        Location::of(&"https://forge.example/me/app".parse().unwrap()).unwrap()
    }

    #[test]
    fn a_strangers_branch_of_the_same_name_is_not_ours() {
        let pull: Pull = from_value(json!({
            "number": 1, "html_url": "", "state": "open", "title": "Sizes",
            "head": {"ref": "agent/sizes", "repo": {"full_name": "Stranger/app"}},
            "base": {"ref": "main", "repo": {"full_name": "me/app"}},
        }))
        .unwrap();
        let branch = "agent/sizes".parse().unwrap();
        assert!(!pull.is_open_from("me/app", &branch));
        assert!(pull.is_open_from("stranger/app", &branch));
        assert!(pull.is_from_fork());
    }

    #[test]
    fn comments_come_oldest_first_without_empty_or_unsent_reviews() {
        let list = |remarks| from_value(remarks).unwrap();
        let merged = comments(
            list(json!([{"id": 1, "body": "Last", "created_at": "3", "user": null}])),
            list(json!([
                {"id": 1, "body": "First", "submitted_at": "1", "user": {"login": "ada"}},
                {"id": 2, "body": "", "state": "APPROVED"},
                {"id": 3, "body": "Unsent", "state": "PENDING"},
            ])),
            list(json!([{"id": 1, "body": "Here", "created_at": "2", "original_line": 9}])),
            &location(),
        );
        let seen: Vec<_> =
            merged.iter().map(|said| (&*said.key, &*said.author, said.line)).collect();
        let expected =
            [("review-1", "ada", None), ("line-1", "ghost", Some(9)), ("comment-1", "ghost", None)];
        assert_eq!(seen, expected);
    }

    #[test]
    fn our_own_status_is_no_ci_result() {
        let statuses = json!([
            {"context": APPROVAL_STATUS, "state": "success"},
            {"context": "tests", "status": "error"},
        ]);
        let expected = CiResult { name: "tests".into(), status: CiStatus::Failed, url: None };
        assert_eq!(ci_results(from_value(statuses).unwrap(), &location()), [expected]);
    }
}
