//! Decides which refs of a push are let in: by name before the pack, by content after it.

use git2::{ErrorCode, ObjectType, Repository};
use holdbay_config::LimitSettings;

use super::base::Base;
use super::refusal::Refusal;
use super::request::Command;
use super::storage::UPSTREAM;
use crate::model::{BranchName, CommitId};
use crate::{Limit, Result};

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

pub(super) fn vet_commands(
    repository: &Repository,
    base: &BranchName,
    limits: &LimitSettings,
    commands: Vec<Command>,
) -> Result<Vec<Ruling>> {
    let existing = branches(repository)?;
    let is_agents = |name: &str| name != base.as_str() && !is_upstream(name);
    let mut agents_branches = existing.iter().filter(|(name, _)| is_agents(name)).count() as u64;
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
            } else if current.is_none() && agents_branches >= limits.branches_per_task {
                Err(Refusal::over_limit(&Limit::BranchesPerTask.passed(limits)))
            } else {
                agents_branches += u64::from(current.is_none());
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
    if is_upstream(branch.as_str()) {
        return Err(Refusal::Upstream);
    }
    Ok(Tip { branch, commit: command.new.ok_or(Refusal::Deletion)? })
}

fn is_upstream(branch: &str) -> bool {
    branch.strip_prefix(UPSTREAM).is_some_and(|rest| rest.starts_with('/'))
}

/// Needs the pushed objects.
pub(super) fn vet_tips(
    repository: &Repository,
    base: &Base<'_>,
    rulings: &mut [Ruling],
) -> Result<()> {
    for ruling in rulings {
        let Some(commit) = ruling.tip().map(|tip| tip.commit) else { continue };
        match unless_missing(repository.odb()?.read_header(commit.0))? {
            None => ruling.refuse(Refusal::BadObjects { reason: format!("missing {commit}") }),
            Some((_, ObjectType::Commit)) => {
                // The forge's history may have been replaced since the agent's last fetch.
                if !is_related(repository, commit, base.shown_tip())?
                    && !is_related(repository, commit, base.forges_tip()?)?
                {
                    ruling.refuse(Refusal::Unrelated { base: base.branch.clone() });
                }
            }
            Some(_) => ruling.refuse(Refusal::NotACommit),
        }
    }
    Ok(())
}

fn is_related(repository: &Repository, commit: CommitId, base: Option<CommitId>) -> Result<bool> {
    let Some(base) = base else { return Ok(false) };
    Ok(unless_missing(repository.merge_base(base.0, commit.0))?.is_some())
}

fn unless_missing<T>(found: Result<T, git2::Error>) -> Result<Option<T>> {
    match found {
        Err(error) if error.code() == ErrorCode::NotFound => Ok(None),
        found => Ok(Some(found?)),
    }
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
