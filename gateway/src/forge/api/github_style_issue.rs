//! An issue, which GitHub and Gitea word alike.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::fault::{Fault, Outcome};
use super::github_style::{self, Remark, User};
use super::location::Location;
use crate::model::Issue;

#[derive(Deserialize)]
pub(super) struct Opening {
    number: i64,
    html_url: Option<String>,
    title: String,
    body: Option<String>,
    /// `None` once the account is deleted.
    user: Option<User>,
    /// Both forges also serve pull requests as issues.
    pull_request: Option<IgnoredAny>,
}

impl Opening {
    pub(super) async fn with_comments(
        self,
        remarks: impl Future<Output = Outcome<Vec<Remark>>>,
        location: &Location,
    ) -> Outcome<Issue> {
        if self.pull_request.is_some() {
            let problem = format!("#{} is a pull request", self.number);
            return Err(Fault::refusal(problem, "Give the number of an issue."));
        }
        let comments = github_style::comments(remarks.await?, Vec::new(), Vec::new(), location);
        Ok(Issue {
            number: self.number,
            url: location.link(self.html_url.as_deref()),
            title: self.title,
            author: self.user.map_or_else(|| "ghost".to_owned(), |user| user.login),
            body: self.body.unwrap_or_default(),
            comments: comments.into_iter().map(Into::into).collect(),
            comments_left_out: 0,
        })
    }
}
