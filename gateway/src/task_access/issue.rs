//! A task's one issue. It is copied when it is given, so that no later comment reaches the agent.

use holdbay_reviewer::text::{safe_line, safe_lines};

use crate::connection::refused;
use crate::forge::Need;
use crate::model::{Issue, IssueComment, Repo, SightingKind};
use crate::{Agent, Error, Gateway, Result};

/// Of an issue's text and its comments together.
const MOST_BYTES: usize = 256 << 10;
const LONGEST_TEXT: usize = 64 << 10;
const LONGEST_LINE: usize = 1024;

impl Gateway {
    /// The reading is on record before the agent has the text.
    pub async fn agents_issue(&self, agent: &Agent) -> Result<Issue> {
        let task = agent.task().id;
        let mut tx = self.0.store.write().await?;
        let issue = tx.issue(task).await?.ok_or_else(|| {
            Error::not_found("this task was given no issue")
                .with_hint("`holdbay agent status` shows what you are asked to do.")
        })?;
        tx.count_sighting(task, (SightingKind::Issue, "", ""), 1).await?;
        tx.commit().await?;
        Ok(issue)
    }

    pub(super) async fn fetch_issue(&self, repo: &Repo, number: i64) -> Result<Issue> {
        if number < 1 {
            return Err(Error::invalid(format!("{number} is not an issue's number"))
                .with_hint("Give the number that the forge shows after `#`."));
        }
        let read = async {
            self.forge_at(&self.connection(repo)?, Need::ReadIssue).await?.issue(number).await
        };
        read.await.map(fit_to_keep).map_err(refused)
    }
}

/// Masked, printable and bounded.
fn fit_to_keep(issue: Issue) -> Issue {
    let line = |text: &str| shortened(safe_line(text), LONGEST_LINE);
    let lines = |text: &str| shortened(safe_lines(text.replace("\r\n", "\n").trim()), LONGEST_TEXT);
    let body = lines(&issue.body);
    let mut room = MOST_BYTES - body.len();
    let comments: Vec<_> = (issue.comments.iter())
        .map(|comment| IssueComment { author: line(&comment.author), body: lines(&comment.body) })
        .map_while(|comment| {
            room = room.checked_sub(comment.author.len() + comment.body.len())?;
            Some(comment)
        })
        .collect();
    Issue {
        title: line(&issue.title),
        author: line(&issue.author),
        body,
        comments_left_out: issue.comments.len() - comments.len(),
        comments,
        ..issue
    }
}

/// For text that is already masked, since a secret that is cut in two is no longer found.
pub(super) fn shortened(mut text: String, longest: usize) -> String {
    if text.len() > longest {
        text.truncate(text.floor_char_boundary(longest));
        text.push_str("… (cut short)");
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_huge_issue_is_cut_and_says_so() {
        let long = || "word ".repeat(LONGEST_TEXT / 4);
        let issue = fit_to_keep(Issue {
            number: 1,
            url: None,
            title: "two\nlines".into(),
            author: "ada".into(),
            body: long(),
            comments: vec![IssueComment { author: "bob".into(), body: long() }; 5],
            comments_left_out: 0,
        });
        assert!(issue.body.ends_with("(cut short)") && !issue.title.contains('\n'));
        assert_eq!((issue.comments.len(), issue.comments_left_out), (2, 3));
        assert!(issue.text().ends_with("Later comments left out for size: 3.\n"));
    }
}
