//! Makes the commits that are sent in place of the approved ones: squashed, signed off or signed.
//!
//! Every tree stays as it is, so the tree that is published is the one that was approved.

use std::collections::HashMap;
use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::Path;
use std::time::Duration;

use git2::{Oid, Repository, Sort, Time};
use holdbay_reviewer::text::safe_line;
use sha2::{Digest, Sha256};

use super::wording::ends_with_trailers;
use crate::error::tells_of_full_disk;
use crate::git::Input;
use crate::mirror::{Mirror, tip_of};
use crate::model::{CommitId, GitIdentity, Promotion, PromotionSettings};
use crate::quarantine::{PINS, TaskStorage};
use crate::{Error, Gateway, Result, blocking};

/// A key on a hardware token may wait for a touch.
const COMMIT_TIME_LIMIT: Duration = Duration::from_mins(1);

/// All that decides the new commits.
#[derive(Debug)]
struct Recipe<'a> {
    base: CommitId,
    head: CommitId,
    /// The message of a squash.
    one_message: Option<String>,
    signed_off_by: Option<GitIdentity>,
    committer: GitIdentity,
    signing_key: Option<&'a str>,
}

/// A commit that is yet to be made.
struct Draft {
    original: Oid,
    tree: Oid,
    parents: Vec<Oid>,
    author: [Vec<u8>; 2],
    authored_at: Time,
    /// Taken over, so that a later revision's earlier commits come out the same again.
    committed_at: Time,
    encoding: Option<String>,
    message: Vec<u8>,
}

impl Gateway {
    /// The tip to send for a promotion. It is made once and pinned, so every attempt has the same.
    pub(super) async fn commit_to_send(
        &self,
        storage: &TaskStorage,
        settings: &PromotionSettings,
        promotion: &Promotion,
        base: CommitId,
    ) -> Result<CommitId> {
        let (plan, way) = (&promotion.plan, promotion.plan.way);
        if !way.rewrites_commits() {
            return Ok(promotion.commit_id);
        }
        let signed_off_by = if way.sign_off {
            Some(self.signer(&mut self.0.store.read().await?, &plan.approver).await?)
        } else {
            None
        };
        let recipe = Recipe {
            base,
            head: promotion.commit_id,
            one_message: way.squash.then(|| plan.wording.as_commit_message()),
            signed_off_by,
            committer: settings.committer.clone().unwrap_or_else(GitIdentity::holdbay),
            signing_key: settings.signing_key.as_deref().filter(|_| way.sign),
        };
        let pin = recipe.pin()?;
        if let Some(made) = tip_of(&storage.open()?, &pin)? {
            return Ok(made);
        }
        let tip = self.make_commits(storage, &recipe).await?;
        let storage = storage.clone();
        blocking(move || storage.write_ref(&storage.open()?, &pin, tip)).await?;
        Ok(tip)
    }

    /// Finds out now, and not at a promotion, that a key does not work.
    pub(crate) async fn try_signing(&self, settings: &PromotionSettings) -> Result<()> {
        let Some(key) = settings.signing_key.as_deref() else { return Ok(()) };
        let scratch = self.scratch_folder()?;
        Mirror::create(scratch.path())?;
        let (nobody, never) = (GitIdentity::holdbay(), Time::new(0, 0));
        let draft = Draft {
            original: Oid::ZERO_SHA1,
            tree: Repository::open_bare(scratch.path())?.treebuilder(None)?.write()?,
            parents: Vec::new(),
            author: [nobody.name.clone().into(), nobody.email.clone().into()],
            authored_at: never,
            committed_at: never,
            encoding: None,
            message: b"A trial\n".into(),
        };
        self.commit(scratch.path(), draft, &nobody, Some(key)).await.map(drop)
    }

    async fn make_commits(&self, storage: &TaskStorage, recipe: &Recipe<'_>) -> Result<CommitId> {
        let (source, base, head) = (storage.clone(), recipe.base, recipe.head);
        let mut drafts = blocking(move || drafts(&source.open()?, base, head)).await?;
        if let Some(message) = &recipe.one_message {
            drafts = squashed(drafts, base, message).into_iter().collect();
        }
        let mut made = HashMap::new();
        for mut draft in drafts {
            for parent in &mut draft.parents {
                *parent = *made.get(parent).unwrap_or(parent);
            }
            if let Some(person) = &recipe.signed_off_by {
                draft.message = signed_off(&draft.message, person);
            }
            let original = draft.original;
            let new = self.commit(storage.path(), draft, &recipe.committer, recipe.signing_key);
            made.insert(original, new.await?.0);
        }
        made.remove(&head.0).map(CommitId).ok_or_else(|| Error::internal("no commit to rewrite"))
    }

    async fn commit(
        &self,
        repository: &Path,
        draft: Draft,
        committer: &GitIdentity,
        signing_key: Option<&str>,
    ) -> Result<CommitId> {
        let git = match signing_key {
            Some(key) => self.0.git.for_signing(repository, key).await?.args(["commit-tree", "-S"]),
            None => self.0.git.isolated(repository).args(["commit-tree"]),
        };
        let [name, email] = draft.author.map(OsString::from_vec);
        let git = git
            .args(draft.parents.iter().flat_map(|parent| ["-p".to_owned(), parent.to_string()]))
            .args([draft.tree.to_string()])
            .set("i18n.commitEncoding", draft.encoding.unwrap_or_else(|| "UTF-8".to_owned()))
            .env("GIT_AUTHOR_NAME", name)
            .env("GIT_AUTHOR_EMAIL", email)
            .env("GIT_AUTHOR_DATE", date(draft.authored_at))
            .env("GIT_COMMITTER_NAME", &committer.name)
            .env("GIT_COMMITTER_EMAIL", &committer.email)
            .env("GIT_COMMITTER_DATE", date(draft.committed_at));
        let output =
            git.reading(Input::Bytes(draft.message.clone())).run(COMMIT_TIME_LIMIT).await?;
        if output.succeeded {
            return String::from_utf8_lossy(&output.stdout).trim().parse();
        }
        if tells_of_full_disk(&output.stderr) {
            return Err(Error::disk_full());
        }
        let words = safe_line(&output.stderr.replace('\n', " "));
        Err(match signing_key {
            Some(key) => Error::refused(format!("cannot sign with {}: {words}", safe_line(key)))
                .with_hint(
                    "Name an SSH key's file or a GPG key's id, which the server's user can use \
                     without a prompt.",
                ),
            None => Error::refused(format!("cannot rewrite the commits: {words}"))
                .with_hint("Have the agent mend what git names, or promote them as they are."),
        })
    }
}

impl Recipe<'_> {
    fn pin(&self) -> Result<String> {
        let Self { base, head, one_message, signed_off_by, committer, signing_key } = self;
        let commits = [base.to_string(), head.to_string()];
        let inputs = (commits, one_message, signed_off_by, committer, signing_key);
        Ok(format!("{PINS}/sent/{}", hex::encode(Sha256::digest(serde_json::to_vec(&inputs)?))))
    }
}

/// The commits of `base..head`, parents first.
fn drafts(repository: &Repository, base: CommitId, head: CommitId) -> Result<Vec<Draft>> {
    let mut walk = repository.revwalk()?;
    walk.set_sorting(Sort::TOPOLOGICAL | Sort::REVERSE)?;
    walk.push(head.0)?;
    walk.hide(base.0)?;
    let drafts = walk.map(|id| {
        let commit = repository.find_commit(id?)?;
        let author = commit.author();
        Ok(Draft {
            original: commit.id(),
            tree: commit.tree_id(),
            parents: commit.parent_ids().collect(),
            author: [author.name_bytes().into(), author.email_bytes().into()],
            authored_at: author.when(),
            committed_at: commit.time(),
            encoding: commit.message_encoding().ok().flatten().map(str::to_owned),
            message: commit.message_bytes().into(),
        })
    });
    drafts.collect()
}

/// The last commit's tree and author, straight on the base.
fn squashed(mut drafts: Vec<Draft>, base: CommitId, message: &str) -> Option<Draft> {
    Some(Draft { parents: vec![base.0], encoding: None, message: message.into(), ..drafts.pop()? })
}

fn signed_off(message: &[u8], person: &GitIdentity) -> Vec<u8> {
    let (text, trailer) = (message.trim_ascii_end(), format!("\nSigned-off-by: {person}"));
    match (text.ends_with(trailer.as_bytes()), ends_with_trailers(message)) {
        (true, true) => message.into(),
        (false, true) => [text, trailer.as_bytes(), b"\n"].concat(),
        (_, false) => [text, b"\n", trailer.as_bytes(), b"\n"].concat(),
    }
}

fn date(time: Time) -> String {
    let minutes = time.offset_minutes().abs();
    format!("@{} {}{:02}{:02}", time.seconds(), time.sign(), minutes / 60, minutes % 60)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sign_off_joins_the_trailers_once() {
        let person = "Ada <ada@example.org>".parse().unwrap();
        for (before, after) in [
            ("Fix: it\n", "Fix: it\n\nSigned-off-by: Ada <ada@example.org>\n"),
            ("Fix\n\nRefs: 1\n\n", "Fix\n\nRefs: 1\nSigned-off-by: Ada <ada@example.org>\n"),
        ] {
            assert_eq!(signed_off(before.as_bytes(), &person), after.as_bytes());
            assert_eq!(signed_off(after.as_bytes(), &person), after.as_bytes());
        }
    }
}
