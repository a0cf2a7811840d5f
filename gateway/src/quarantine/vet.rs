//! Decides which refs of a push are let in: by name before the pack, by content after it.

use git2::{ErrorCode, ObjectType, Repository};

use super::refusal::Refusal;
use super::request::Command;
use super::storage::{UPSTREAM, upstream_ref};
use crate::Result;
use crate::mirror::tip_of;
use crate::model::{BranchName, CommitId};

const MOST_BRANCHES: usize = 100;

/// One command of a push, and what has become of it so far.
#[derive(Debug)]
pub(super) struct Ruling {
    pub(super) name: Vec<u8>,
    pub(super) outcome: Result<Tip, Refusal>,
}

#[derive(Clone, Debug)]
pub(super) struct Tip {
    pub(super) branch: BranchName,
    pub(super) commit: CommitId,
}

impl Ruling {
    pub(super) fn tip(&self) -> Option<&Tip> {
        self.outcome.as_ref().ok()
    }

    /// The first reason stands.
    pub(super) fn refuse(&mut self, refusal: Refusal) {
        if self.outcome.is_ok() {
            self.outcome = Err(refusal);
        }
    }
}

pub(super) fn vet_commands(repository: &Repository, commands: Vec<Command>) -> Result<Vec<Ruling>> {
    let existing = branches(repository)?;
    let mut accepted: Vec<BranchName> = Vec::new();
    let mut rulings = Vec::new();
    for command in commands {
        let outcome = vet_name(&command).and_then(|tip| {
            let current = existing.iter().find(|(name, _)| name == tip.branch.as_str());
            let others = existing.iter().map(|(name, _)| name.as_str());
            let mut others = others.chain(accepted.iter().map(BranchName::as_str));
            if let Some(other) = others.find(|other| tip.branch.nests_with(other)) {
                Err(Refusal::NameConflict { other: other.to_owned() })
            } else if current.map(|&(_, tip)| tip) != command.old || accepted.contains(&tip.branch)
            {
                Err(Refusal::Stale)
            } else if accepted.len() == MOST_BRANCHES {
                Err(Refusal::TooManyBranches { most: MOST_BRANCHES })
            } else {
                Ok(tip)
            }
        });
        accepted.extend(outcome.iter().map(|tip| tip.branch.clone()));
        rulings.push(Ruling { name: command.name, outcome });
    }
    Ok(rulings)
}

fn vet_name(command: &Command) -> Result<Tip, Refusal> {
    let Some(name) = command.name.strip_prefix(b"refs/heads/") else {
        let is_tag = command.name.starts_with(b"refs/tags/");
        return Err(if is_tag { Refusal::Tag } else { Refusal::OtherNamespace });
    };
    // A byte that is not UTF-8 becomes a character that no name may hold.
    let branch: BranchName =
        String::from_utf8_lossy(name).parse().map_err(|error: crate::Error| {
            Refusal::UnsafeName { advice: error.hint().unwrap_or_default().to_owned() }
        })?;
    if branch.as_str().strip_prefix(UPSTREAM).is_some_and(|rest| rest.starts_with('/')) {
        return Err(Refusal::Upstream);
    }
    Ok(Tip { branch, commit: command.new.ok_or(Refusal::Deletion)? })
}

/// Needs the pushed objects.
pub(super) fn vet_tips(
    repository: &Repository,
    base: &BranchName,
    forges_tip: Option<CommitId>,
    rulings: &mut [Ruling],
) -> Result<()> {
    // The forge's history may have been replaced since the agent's last fetch.
    let bases: Vec<CommitId> =
        tip_of(repository, &upstream_ref(base))?.into_iter().chain(forges_tip).collect();
    for ruling in rulings {
        let Some(commit) = ruling.tip().map(|tip| tip.commit) else { continue };
        if repository.odb()?.read_header(commit.0)?.1 != ObjectType::Commit {
            ruling.refuse(Refusal::NotACommit);
        } else if !is_related(repository, commit, &bases)? {
            ruling.refuse(Refusal::Unrelated { base: base.clone() });
        }
    }
    Ok(())
}

fn is_related(repository: &Repository, commit: CommitId, bases: &[CommitId]) -> Result<bool> {
    for base in bases {
        match repository.merge_base(base.0, commit.0) {
            Ok(_) => return Ok(true),
            Err(error) if error.code() == ErrorCode::NotFound => {}
            Err(error) => return Err(error.into()),
        }
    }
    Ok(false)
}

pub(super) fn enforce_atomic(rulings: &mut [Ruling]) {
    if rulings.iter().any(|ruling| ruling.outcome.is_err()) {
        for ruling in rulings {
            ruling.refuse(Refusal::Atomic);
        }
    }
}

/// The task's branches and their tips.
pub(super) fn branches(repository: &Repository) -> Result<Vec<(String, CommitId)>> {
    let mut branches = Vec::new();
    for reference in repository.references_glob("refs/heads/*")? {
        let reference = reference?;
        let name = reference.name()?.strip_prefix("refs/heads/").map(str::to_owned);
        branches.extend(name.zip(reference.target().map(CommitId)));
    }
    branches.sort();
    Ok(branches)
}
