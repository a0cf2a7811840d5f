//! What a task's agent is known to have had from outside, and how far that knowledge goes.

use std::collections::BTreeSet;

use holdbay_config::BackendKind;
use strum::{Display, EnumString};

use super::Issue;

#[derive(Clone, Debug)]
pub struct Exposure {
    pub coverage: Coverage,
    pub issue: Option<Issue>,
    pub has_read_issue: bool,
    pub calls: Vec<GrantCall>,
    /// Each as `HOST:PORT`.
    pub hosts: Vec<String>,
    pub denials: Vec<Denied>,
    /// Requests that were denied once the list was full.
    pub unlisted_denials: i64,
}

/// Whether all of the agent's network went through a door.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Coverage {
    Watched,
    /// It was begun without `holdbay run`, and resumed with it.
    PartlyWatched,
    SeparateUser,
    NotWatched,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Injection {
    Possible,
    /// Nearly every agent calls its model, so a warning for that would be on every change.
    ModelOnly,
    NothingFromOutside,
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GrantCall {
    pub grant: String,
    /// As the settings said when it was made.
    pub is_to_model: bool,
    pub method: String,
    /// `None` stands for all the paths that came once the list was full.
    pub path: Option<String>,
    pub times: i64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Denied {
    pub target: String,
    pub reason: String,
    pub times: i64,
}

/// One stored fact, with how often it happened.
#[derive(Clone, Debug, sqlx::FromRow)]
pub(crate) struct Sighting {
    pub(crate) kind: SightingKind,
    pub(crate) subject: String,
    pub(crate) detail: String,
    pub(crate) times: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum SightingKind {
    /// Of a task that was made for it, under the back end in `subject`.
    FirstRun,
    LaterRun,
    Issue,
    /// `subject` is the grant and the method, and `detail` is the path.
    Call,
    /// The same, through a grant that is the agent's model.
    ModelCall,
    Host,
    /// `detail` is the reason.
    Denial,
}

impl Exposure {
    pub(crate) fn of(sightings: &[Sighting], issue: Option<Issue>) -> Self {
        let all = |kind| sightings.iter().filter(move |sighting| sighting.kind == kind);
        let has = |kind| all(kind).next().is_some();
        let mut runs = all(SightingKind::FirstRun).chain(all(SightingKind::LaterRun));
        let coverage = if runs.any(|run| run.subject == BackendKind::User.to_string()) {
            Coverage::SeparateUser
        } else if has(SightingKind::FirstRun) {
            Coverage::Watched
        } else if has(SightingKind::LaterRun) {
            Coverage::PartlyWatched
        } else {
            Coverage::NotWatched
        };
        let calls = all(SightingKind::Call).chain(all(SightingKind::ModelCall));
        let (unlisted, listed): (Vec<_>, Vec<_>) =
            all(SightingKind::Denial).partition(|denial| denial.subject.is_empty());
        Self {
            coverage,
            issue,
            has_read_issue: has(SightingKind::Issue),
            calls: calls.map(GrantCall::from).collect(),
            hosts: all(SightingKind::Host).map(|host| host.subject.clone()).collect(),
            denials: listed.into_iter().map(Denied::from).collect(),
            unlisted_denials: unlisted.iter().map(|denial| denial.times).sum(),
        }
    }

    pub fn injection(&self) -> Injection {
        if !self.sources().is_empty() {
            Injection::Possible
        } else if self.coverage != Coverage::Watched {
            Injection::Unknown
        } else if self.calls.is_empty() {
            Injection::NothingFromOutside
        } else {
            Injection::ModelOnly
        }
    }

    /// What a person should conclude, in a sentence or two.
    pub fn summary(&self) -> String {
        let gap = match self.coverage {
            Coverage::Watched => "",
            Coverage::PartlyWatched => "It began outside a sandbox, where it was not watched.",
            Coverage::SeparateUser => {
                "It ran as a separate user, whose own connections are not watched."
            }
            Coverage::NotWatched => "Holdbay did not run it, so it was not watched.",
        };
        let finding = match (self.injection(), self.sources().as_slice()) {
            (_, [only]) => format!("Prompt injection was possible: the agent {only}."),
            (_, [first @ .., last]) => {
                format!("Prompt injection was possible: the agent {} and {last}.", first.join(", "))
            }
            (Injection::NothingFromOutside, _) => "The agent read no issue, called no service and \
                reached no host. Text in the repository, its sandbox or this review could still \
                steer it."
                .to_owned(),
            (Injection::ModelOnly, _) => "The agent called only its model. Text in the \
                repository, its sandbox or this review could still steer it, and so could a web \
                search that the model's provider ran."
                .to_owned(),
            _ => "What the agent read is not known.".to_owned(),
        };
        format!("{finding} {gap}").trim_end().to_owned()
    }

    fn sources(&self) -> Vec<String> {
        let counted = |verb: &str, count: usize, noun: &str| {
            let plural = if count == 1 { "" } else { "s" };
            (count > 0).then(|| format!("{verb} {count} {noun}{plural}"))
        };
        let calls = self.calls.iter().filter(|call| !call.is_to_model);
        let grants: BTreeSet<_> = calls.map(|call| &call.grant).collect();
        let issue = self.issue.as_ref().filter(|_| self.has_read_issue);
        let sources = [
            issue.map(|issue| format!("read issue #{}", issue.number)),
            counted("called", grants.len(), "service"),
            counted("reached", self.hosts.len(), "host"),
        ];
        sources.into_iter().flatten().collect()
    }
}

impl From<&Sighting> for GrantCall {
    fn from(Sighting { kind, subject, detail, times }: &Sighting) -> Self {
        let is_to_model = *kind == SightingKind::ModelCall;
        let (grant, method) = subject.split_once(' ').unwrap_or((subject, ""));
        let path = Some(detail.clone()).filter(|path| !path.is_empty());
        Self {
            grant: grant.to_owned(),
            is_to_model,
            method: method.to_owned(),
            path,
            times: *times,
        }
    }
}

impl From<&Sighting> for Denied {
    fn from(Sighting { subject, detail, times, .. }: &Sighting) -> Self {
        Self { target: subject.clone(), reason: detail.clone(), times: *times }
    }
}
