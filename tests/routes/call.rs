//! One request, and who may make it.

use reqwest::Method;
use serde_json::Value;

use super::router::{self, ANY, ROUTES};

/// Each is a credential that a request can show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Caller {
    Nobody,
    /// The token of the task whose work the tour is about.
    Task,
    /// That of another task in the same repo.
    Neighbour,
    /// That of a task in another repo.
    Stranger,
    Cookie(Role),
    /// The cookie with its key.
    Browser(Role),
    Token(Role),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Role {
    Viewer,
    Reviewer,
    Admin,
}

/// Who is let through. Everyone else must be refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Open {
    ToAll,
    ToNone,
    /// As pages are: the cookie alone will do.
    ToReaders(Role),
    /// By a token, or by the cookie with its key.
    To(Role),
    /// As git is, for people.
    ToTokens,
    /// Each gets what is its own.
    ToTasks,
    ToTasksOfRepo,
    /// The request names what belongs to this task.
    OnlyTo(Caller),
}

#[derive(Clone, Debug)]
pub(super) struct Call {
    pub(super) open: Open,
    pub(super) method: Method,
    pub(super) target: String,
    pub(super) headers: Vec<(&'static str, String)>,
    pub(super) body: Vec<u8>,
    /// What a caller who is let through gets.
    pub(super) status: u16,
    /// Whether all of those can make it, one after the other.
    pub(super) is_repeatable: bool,
}

#[derive(Debug)]
pub(super) struct Reply {
    pub(super) status: u16,
    pub(super) media_type: String,
    pub(super) text: String,
}

impl Caller {
    pub(super) fn all() -> impl Iterator<Item = Self> {
        let of_role = |role| [Self::Token(role), Self::Browser(role), Self::Cookie(role)];
        let others = [Self::Nobody, Self::Task, Self::Neighbour, Self::Stranger];
        others.into_iter().chain(Role::ALL.into_iter().flat_map(of_role))
    }

    pub(super) fn is_task(self) -> bool {
        matches!(self, Self::Task | Self::Neighbour | Self::Stranger)
    }
}

impl Role {
    pub(super) const ALL: [Self; 3] = [Self::Viewer, Self::Reviewer, Self::Admin];
}

impl Open {
    pub(super) fn admits(self, caller: Caller) -> bool {
        match (self, caller) {
            (Self::ToAll, _) | (Self::ToTokens, Caller::Token(_)) => true,
            (Self::ToReaders(least), Caller::Cookie(role))
            | (
                Self::ToReaders(least) | Self::To(least),
                Caller::Browser(role) | Caller::Token(role),
            ) => role >= least,
            (Self::ToTasks, _) => caller.is_task(),
            (Self::ToTasksOfRepo, _) => matches!(caller, Caller::Task | Caller::Neighbour),
            (Self::OnlyTo(owner), _) => caller == owner,
            _ => false,
        }
    }

    /// Those with the least power come first.
    pub(super) fn admitted(self) -> impl Iterator<Item = Caller> {
        Caller::all().filter(move |caller| self.admits(*caller))
    }
}

impl Call {
    /// `line` is like `GET /api/v1/changes?all=true`.
    pub(super) fn new(open: Open, line: &str) -> Self {
        let (method, target) = line.split_once(' ').unwrap();
        Self {
            open,
            method: method.parse().unwrap(),
            target: target.to_owned(),
            headers: Vec::new(),
            body: Vec::new(),
            status: 200,
            is_repeatable: method == "GET",
        }
    }

    pub(super) fn json(self, body: &Value) -> Self {
        self.header("content-type", "application/json").body(body.to_string())
    }

    pub(super) fn body(self, body: impl Into<Vec<u8>>) -> Self {
        Self { body: body.into(), ..self }
    }

    pub(super) fn header(mut self, name: &'static str, value: &str) -> Self {
        self.headers.push((name, value.to_owned()));
        self
    }

    pub(super) fn gets(self, status: u16) -> Self {
        Self { status, ..self }
    }

    pub(super) fn repeatable(self) -> Self {
        Self { is_repeatable: true, ..self }
    }

    /// As [`router::all`] has it, unless the request goes to a fallback.
    pub(super) fn route(&self) -> Option<String> {
        let path = router::path_of(&self.target)?;
        let stand_in = if self.method == Method::HEAD { "GET" } else { ANY };
        let mut methods = [self.method.as_str(), stand_in, ANY].into_iter();
        methods.find(|method| ROUTES[path].contains(*method)).map(|it| format!("{it} {path}"))
    }
}
