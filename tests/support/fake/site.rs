//! What a fake forge remembers.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use regex::Regex;

use super::Dialect;
use super::exchange::Route;
use super::faults::Faults;
use super::git::Repo;
use super::webhooks::{Compose, Event, Webhooks};
use crate::support::forge::{Outcome, PullRequest, Runner, State};

/// Indexes of [`Site::repos`].
pub(super) const PROJECT: usize = 0;
pub(super) const FORK: usize = 1;

pub(crate) struct Site {
    pub(super) url: String,
    pub(super) root: PathBuf,
    pub(super) repos: Vec<Repo>,
    pub(super) protected_branches: Option<String>,
    pub(super) grants: Vec<Grant>,
    pub(super) app: Option<super::github::App>,
    pub(super) pulls: Vec<Pull>,
    /// Oldest first, with those that a later one has replaced.
    pub(super) checks: Vec<Check>,
    pub(super) issues: BTreeMap<u64, Issue>,
    pub(super) open_issues: BTreeSet<u64>,
    pub(super) mentioned: BTreeSet<String>,
    pub(super) webhooks: Webhooks,
    pub(super) faults: Faults,
    pub(super) requested: Vec<&'static Route>,
    pub(super) complaints: Vec<String>,
    last_id: u64,
    last_number: u64,
}

/// A token, and what it may do. That is the lesser of its account's role and its own rights.
#[derive(Clone, Debug, Default)]
pub(crate) struct Grant {
    pub(crate) token: String,
    pub(super) account: String,
    pub(super) role: Level,
    /// Named as GitHub names them. Git asks for `contents` and `workflows`.
    pub(crate) permissions: BTreeMap<String, Level>,
    pub(super) scopes: Vec<&'static str>,
    /// Limits it to one owner's repositories.
    pub(super) owner: Option<String>,
    /// Limits it to the repositories with these names.
    pub(crate) repositories: Option<Vec<String>>,
    pub(crate) has_ended: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[derive(strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Level {
    #[default]
    None,
    Read,
    Write,
    Admin,
}

pub(crate) struct Pull {
    pub(super) facts: PullRequest,
    /// Across the whole forge, and so of no use in a path.
    pub(super) id: u64,
    pub(super) comments: Vec<Comment>,
    pub(super) merge_commit: Option<String>,
    pub(super) updated_at: String,
}

pub(super) struct Issue {
    pub(super) title: String,
    pub(super) body: String,
    pub(super) comments: Vec<String>,
}

#[derive(Clone)]
pub(super) struct Comment {
    pub(super) id: u64,
    pub(super) author: String,
    pub(super) body: String,
    pub(super) place: Place,
    pub(super) written_at: String,
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Place {
    Conversation,
    Line(String, u64),
    Review,
}

/// A job of the forge's own CI, or a commit status.
#[derive(Clone)]
pub(crate) struct Check {
    pub(super) id: u64,
    /// GitLab keeps both kinds in pipelines.
    pub(super) pipeline: u64,
    pub(super) repo: usize,
    pub(super) commit: String,
    pub(super) runner: Runner,
    pub(super) name: String,
    pub(super) outcome: Outcome,
    pub(super) description: Option<String>,
}

impl Site {
    pub(super) fn new(root: &Path, project: &str, compose: Compose) -> Self {
        Self {
            url: String::new(),
            root: root.to_owned(),
            repos: vec![Repo::create(root, project, 4100)],
            protected_branches: None,
            grants: Vec::new(),
            app: None,
            pulls: Vec::new(),
            checks: Vec::new(),
            issues: BTreeMap::new(),
            open_issues: BTreeSet::new(),
            mentioned: BTreeSet::new(),
            webhooks: Webhooks::new(compose),
            faults: Faults::default(),
            requested: Vec::new(),
            complaints: Vec::new(),
            // Real ids have outgrown 32 bits.
            last_id: 5_000_000_000,
            // So that a change's id is never by luck its pull request's number.
            last_number: 40,
        }
    }

    pub(super) fn next_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }

    pub(super) fn next_number(&mut self) -> u64 {
        self.last_number += 1;
        self.last_number
    }

    pub(super) fn issue(&mut self, grant: Grant) -> String {
        let token = grant.token.clone();
        self.grants.push(grant);
        token
    }

    pub(super) fn grant(&self, token: &str) -> Option<&Grant> {
        self.grants.iter().find(|grant| grant.token == token && !grant.has_ended)
    }

    pub(super) fn expire(&mut self, token: &str) {
        for grant in self.grants.iter_mut().filter(|grant| grant.token == token) {
            grant.has_ended = true;
        }
    }

    pub(super) fn web_url(&self, repo: usize) -> String {
        format!("{}/{}", self.url, self.repos[repo].path)
    }

    pub(super) fn find_pull(&self, number: u64) -> Option<&Pull> {
        self.pulls.iter().find(|pull| pull.facts.number == number)
    }

    /// For changing it.
    pub(super) fn touch(&mut self, number: u64) -> &mut Pull {
        let pull = self.pulls.iter_mut().find(|pull| pull.facts.number == number).unwrap();
        pull.updated_at = timestamp(now());
        pull
    }

    pub(super) fn open_pull_from(&self, source: usize, branch: &str, target: &str) -> Option<u64> {
        let is_same = |pull: &&Pull| {
            let facts = &pull.facts;
            (pull.source(), &*facts.branch, &*facts.target) == (source, branch, target)
                && facts.state == State::Open
        };
        self.pulls.iter().find(is_same).map(|pull| pull.facts.number)
    }

    /// Opens a pull request that has no wording yet.
    pub(super) fn open_pull<D: Dialect>(
        &mut self,
        author: &str,
        source: usize,
        branch: &str,
        target: &str,
    ) -> u64 {
        let (id, number) = (self.next_id(), self.next_number());
        let facts = PullRequest {
            number,
            url: format!("{}/{}/{number}", self.web_url(PROJECT), D::PULL_REQUESTS),
            author: author.to_owned(),
            title: String::new(),
            description: String::new(),
            branch: branch.to_owned(),
            target: target.to_owned(),
            head: self.repos[PROJECT].pin(&self.repos[source], branch, number),
            is_from_fork: source == FORK,
            is_draft: false,
            state: State::Open,
        };
        let updated_at = timestamp(now());
        self.pulls.push(Pull { facts, id, comments: Vec::new(), merge_commit: None, updated_at });
        number
    }

    pub(super) fn reword<D: Dialect>(
        &mut self,
        number: u64,
        title: Option<&str>,
        description: Option<&str>,
    ) {
        if let Some(title) = title {
            self.notify_mentioned(title);
            D::entitle(self.touch(number), title);
        }
        if let Some(description) = description {
            self.notify_mentioned(description);
            D::describe(self, number, description);
        }
    }

    /// Closes or reopens a pull request, or says why it cannot.
    pub(super) fn set_open(&mut self, number: u64, is_open: bool) -> Result<(), &'static str> {
        let pull = self.find_pull(number).unwrap();
        if pull.facts.state == State::Merged {
            return Err("state cannot be changed. It has been merged.");
        }
        if is_open && !self.repos[pull.source()].has(&pull.facts.branch) {
            return Err("state cannot be changed. The branch has been deleted.");
        }
        self.touch(number).facts.state = if is_open { State::Open } else { State::Closed };
        self.announce(&if is_open { Event::Reopened(number) } else { Event::Ended(number) });
        Ok(())
    }

    /// Notifies whoever is named outside of code.
    fn notify_mentioned(&mut self, text: &str) {
        static MENTION: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(?:^|\W)@([A-Za-z0-9][A-Za-z0-9-]*)").unwrap());
        let prose = without_code(text);
        self.mentioned.extend(MENTION.captures_iter(&prose).map(|found| found[1].to_owned()));
    }

    pub(super) fn add_check(&mut self, check: Check) {
        self.checks.push(check.clone());
        self.announce(&Event::Checked(check));
    }

    /// The newest check of each name.
    pub(super) fn latest_checks(&self, counts: impl Fn(&Check) -> bool) -> Vec<&Check> {
        let checks = self.checks.iter().filter(|check| counts(check));
        let by_name: BTreeMap<_, _> = checks.map(|check| (&check.name, check)).collect();
        by_name.into_values().collect()
    }
}

impl Grant {
    pub(super) fn reaches(&self, repo: &Repo) -> bool {
        let is_named = |names: &Vec<String>| names.iter().any(|name| name == repo.name());
        self.owner.as_ref().is_none_or(|owner| owner == repo.owner())
            && self.repositories.as_ref().is_none_or(is_named)
    }

    /// An account administers what it owns.
    pub(super) fn in_repo(&self, repo: &Repo) -> Self {
        let role = if repo.owner() == self.account { Level::Admin } else { self.role };
        Self { role, ..self.clone() }
    }

    pub(super) fn may(&self, permission: &str, level: Level) -> bool {
        // Whoever can read a project can propose to it.
        let role = if permission == "pull_requests" { Level::Read } else { level };
        self.role >= role && self.permissions.get(permission).is_some_and(|&held| held >= level)
    }
}

impl Pull {
    /// The repository that has its branch.
    pub(super) fn source(&self) -> usize {
        if self.facts.is_from_fork { FORK } else { PROJECT }
    }
}

/// Leaves out fenced blocks and spans of code.
pub(super) fn without_code(text: &str) -> String {
    static CODE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?ms)^```.*?^```|`[^`\n]+`").unwrap());
    CODE.replace_all(text, "").into_owned()
}

/// In seconds since 1970.
pub(super) fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs()
}

pub(super) fn timestamp(seconds: u64) -> String {
    humantime::format_rfc3339(UNIX_EPOCH + Duration::from_secs(seconds)).to_string()
}
