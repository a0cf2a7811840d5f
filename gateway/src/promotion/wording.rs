//! What a change is called on the forge: drawn from its commits, or written by a person.

use git2::Sort;
use holdbay_reviewer::text::{safe_line, safe_lines};

use super::defuse::{defused, defused_title};
use crate::model::{Change, PullRequestState, Revision, Wording};
use crate::quarantine::TaskStorage;
use crate::store::Tx;
use crate::{Error, Gateway, Result, blocking};

/// Every forge takes this many characters, with room for a draft's prefix.
const LONGEST_TITLE: usize = 240;
const LONGEST_DESCRIPTION: usize = 60_000;
/// What the commits say is cut shorter, since a person has to read it.
const LONGEST_DRAWN_DESCRIPTION: usize = 4000;
const MOST_LISTED_COMMITS: usize = 30;

impl Gateway {
    /// What a person wrote for an earlier promotion, or else what the commits say; and which it is.
    pub(crate) async fn proposed_wording(
        &self,
        tx: &mut Tx,
        change: &Change,
    ) -> Result<(Wording, bool)> {
        let summary = &change.summary;
        let edited = tx.latest_plan(summary.id).await?.filter(|plan| plan.is_edited);
        // What described merged work does not describe the next pull request.
        let merged = tx.pull_request(summary.id).await?;
        let merged = merged
            .filter(|it| it.state == PullRequestState::Merged && change.facts.ending.is_none());
        if let Some(plan) = edited.filter(|plan| merged.is_none_or(|it| it.wording != plan.wording))
        {
            return Ok((plan.wording, true));
        }
        let storage = self.task_storage(&summary.repo_folder, summary.task_id);
        let revision = change.facts.revision.clone();
        // A change whose storage is broken must still have a page.
        let messages = blocking(move || messages(&storage, &revision)).await.unwrap_or_default();
        Ok((drawn_from(&messages, summary.task.as_str()), false))
    }
}

impl Wording {
    /// With what a person has written in place of either part. Their own references do work.
    pub(super) fn edited(self, title: Option<&str>, description: Option<&str>) -> Result<Self> {
        let title = title.map_or(self.title, |title| safe_line(title.trim()));
        let description = description.map_or(self.description, |text| safe_lines(text.trim()));
        let problem = if title.is_empty() {
            "the title is empty".to_owned()
        } else if title.chars().count() > LONGEST_TITLE {
            format!("the title is longer than {LONGEST_TITLE} characters")
        } else if description.chars().count() > LONGEST_DESCRIPTION {
            format!("the description is longer than {LONGEST_DESCRIPTION} characters")
        } else {
            return Ok(Self { title, description });
        };
        Err(Error::invalid(problem).with_hint("Reword it, then promote again."))
    }

    pub(super) fn as_commit_message(&self) -> String {
        format!("{}\n", format!("{}\n\n{}", self.title, self.description).trim_end())
    }
}

/// The messages of the revision's own commits, oldest first, without those of merges.
fn messages(storage: &TaskStorage, revision: &Revision) -> Result<Vec<String>> {
    let Some(base) = revision.merge_base else { return Ok(Vec::new()) };
    let repository = storage.open()?;
    let mut walk = repository.revwalk()?;
    walk.set_sorting(Sort::TOPOLOGICAL | Sort::REVERSE)?;
    walk.push(revision.commit_id.0)?;
    walk.hide(base.0)?;
    let mut messages = Vec::new();
    for id in walk.take(MOST_LISTED_COMMITS + 1) {
        let commit = repository.find_commit(id?)?;
        if commit.parent_count() == 1 {
            messages.push(safe_lines(&String::from_utf8_lossy(commit.message_bytes())));
        }
    }
    Ok(messages)
}

fn drawn_from(messages: &[String], fallback: &str) -> Wording {
    let subject = |message: &String| {
        let line = message.trim_start().lines().next().unwrap_or_default().replace('\t', " ");
        shortened(defused_title(line.trim()), LONGEST_TITLE)
    };
    let description = if let [only] = messages {
        defused(body(only))
    } else {
        let listed = messages.iter().take(MOST_LISTED_COMMITS).map(subject);
        let more = (messages.len() > MOST_LISTED_COMMITS).then(|| "…".to_owned());
        listed.chain(more).map(|line| format!("- {line}")).collect::<Vec<_>>().join("\n")
    };
    let title = messages.iter().map(subject).find(|subject| !subject.is_empty());
    Wording {
        title: title.unwrap_or_else(|| defused_title(fallback)),
        description: shortened(description, LONGEST_DRAWN_DESCRIPTION),
    }
}

/// Without the subject, and without trailers: an agent could claim anyone's sign-off there.
fn body(message: &str) -> &str {
    let mut body = message.trim().split_once('\n').map_or("", |(_, body)| body.trim());
    // Whichever paragraph is left last would hold the trailers of a squash.
    while !body.is_empty() && ends_with_trailers(format!("Subject\n\n{body}\n").as_bytes()) {
        body = body.rsplit_once("\n\n").map_or("", |(prose, _)| prose.trim_end());
    }
    body
}

pub(super) fn ends_with_trailers(message: &[u8]) -> bool {
    git2::message_trailers_bytes(message).is_ok_and(|trailers| trailers.len() > 0)
}

fn shortened(text: String, most: usize) -> String {
    if text.chars().count() <= most {
        return text;
    }
    text.chars().take(most - 1).chain(['…']).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drawn(messages: &[&str]) -> String {
        let messages: Vec<String> = messages.iter().map(ToString::to_string).collect();
        drawn_from(&messages, "task").as_commit_message()
    }

    #[test]
    fn one_commit_lends_its_message_without_trailers() {
        assert_eq!(drawn(&["Add it\n\nWhy.\n\nSigned-off-by: A <a@b.c>\n"]), "Add it\n\nWhy.\n");
        assert_eq!(drawn(&["Add it\n\nSigned-off-by: A <a@b.c>\n"]), "Add it\n");
        assert_eq!(drawn(&["Add it\n\nWhy.\n\nReviewed-by: A\n\nRefs: b\n"]), "Add it\n\nWhy.\n");
        assert_eq!(drawn(&["Add it\nReviewed-by: A\n"]), "Add it\n");
    }

    #[test]
    fn several_commits_are_listed() {
        assert_eq!(drawn(&["One\n\nWhy.", "Fixes #2"]), "One\n\n- One\n- Fixes ＃2\n");
    }

    #[test]
    fn there_is_always_a_title_that_fits() {
        assert_eq!(drawn(&["WIP:"]), "task\n");
        assert_eq!(drawn(&[&"é".repeat(999)]).trim_end().chars().count(), LONGEST_TITLE);
    }
}
