//! Stand-ins for GitHub and GitLab that keep state, serve real git and send webhooks.
//!
//! What the two share is a [`Site`]. Each is a [`Dialect`] of it, which follows the vendor's
//! documentation and has the real forge's quirks. Faults come only when a story asks for them.

#![expect(clippy::unnecessary_wraps, reason = "every route's answer has the same type")]

mod exchange;
mod faults;
mod git;
pub(crate) mod github;
pub(crate) mod gitlab;
mod person;
mod server;
mod site;
mod webhooks;

use std::marker::PhantomData;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tempfile::TempDir;

use self::exchange::{Reply, Request, Route};
pub(crate) use self::faults::{Fault, Limit};
pub(crate) use self::site::Level;
use self::site::{Grant, Place, Pull, Site};
use self::webhooks::{Event, Hook, Message};
use super::HttpForge;

pub(crate) struct Fake<D> {
    site: Arc<Mutex<Site>>,
    _server: HttpForge,
    _root: TempDir,
    dialect: PhantomData<D>,
}

/// All that differs between the forges.
pub(crate) trait Dialect: 'static {
    const KIND: &str;
    const PROJECT: &str;
    /// Where the routes are.
    const API: &str;
    const ROUTES: &[Route];
    /// Between a project's URL and a pull request's number.
    const PULL_REQUESTS: &str;

    // The routes that stories bring faults to.
    const LIST: &str;
    const CREATE: &str;
    const UPDATE: &str;
    const SET_STATUS: &str = "POST /statuses/{sha}";
    const READ_COMMENTS: &str;

    // The forge's words.
    const PROTECTED_BRANCH: &str;
    const UNKNOWN_TOKEN: &str;
    const RATE_LIMITED: &str;

    const RATE_LIMIT_STATUSES: &[u16];
    /// How many requests remain, and the time when that count is reset.
    const RATE_HEADERS: [&str; 2];

    fn grant(account: &str) -> Grant;

    /// Finds out who calls, and turns away whoever may not use the route.
    fn admit(site: &Site, route: &Route, request: &mut Request) -> Result<(), Reply>;

    fn error(status: u16, message: &str) -> Reply;

    /// Adds the headers that every reply has.
    fn stamp(request: &Request, reply: Reply) -> Reply;

    /// Ways in which an exchange departs from the vendor's description of the API.
    fn departures(_route: &Route, _request: &Request, _reply: &Reply) -> Vec<String> {
        Vec::new()
    }

    fn entitle(pull: &mut Pull, title: &str);

    /// Stores a pull request's description, and does what it tells the forge to do.
    fn describe(site: &mut Site, number: u64, description: &str);

    /// The issues that a text closes once it is merged.
    fn closed_by(text: &str) -> Vec<u64>;

    /// The repository that keeps a pull request's CI results.
    fn runs_ci_for(pull: &Pull) -> usize;

    /// Whether comments in the two places take their ids from one series.
    fn share_ids(one: &Place, other: &Place) -> bool;

    /// `None` unless the hook has asked for such events.
    fn message(site: &Site, hook: &Hook, event: &Event) -> Option<Message>;
}

impl<D: Dialect> Fake<D> {
    fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        let site = Arc::new(Mutex::new(Site::new(root.path(), D::PROJECT, D::message)));
        let server = HttpForge::serve(server::routes::<D>(Arc::clone(&site)));
        site.lock().unwrap().url.clone_from(&server.url);
        Self { site, _server: server, _root: root, dialect: PhantomData }
    }

    #[cfg(feature = "service-tests")]
    pub(crate) fn unused_routes(&self) -> Vec<&'static str> {
        let names = D::ROUTES.iter().map(|route| route.name);
        names.filter(|name| self.requests_for(name) == 0).collect()
    }

    /// How often a route was asked for, named as in `POST /pulls` by its method and its end.
    pub(crate) fn requests_for(&self, route: &str) -> usize {
        self.site().requested.iter().filter(|it| it.is(route)).count()
    }
}

impl<D> Fake<D> {
    fn site(&self) -> MutexGuard<'_, Site> {
        self.site.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// What the client did wrong, or the fake. Any that is not taken fails the story.
    pub(crate) fn take_complaints(&self) -> Vec<String> {
        std::mem::take(&mut self.site().complaints)
    }
}

impl<D> Drop for Fake<D> {
    fn drop(&mut self) {
        let complaints = self.take_complaints().join("\n");
        if std::thread::panicking() {
            #[expect(clippy::print_stderr, reason = "they may tell why the story failed")]
            {
                eprintln!("{complaints}");
            }
        } else {
            assert!(complaints.is_empty(), "the fake forge complains:\n{complaints}");
            assert!(!self.site.is_poisoned(), "the fake forge panicked");
        }
    }
}
