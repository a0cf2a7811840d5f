//! What goes wrong when a story asks for it.

use super::exchange::{Reply, Route};
use super::site::now;
use super::{Dialect, Fake};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    /// Nothing is done, and nothing is said.
    Silence,
    /// Nothing is done, and the reply has this status and message.
    Status(u16, &'static str),
    /// A list comes back empty, as from a replica that lags.
    StaleList,
    /// The request's token is from now on unknown.
    TokenExpires,
    /// This request is turned away, and so is every other until the time is up.
    RateLimit { status: u16, seconds: u64, told_by: Limit },
    /// The work is done, and then the connection drops.
    ReplyIsLost,
    /// The work is done, and the connection stays open.
    ReplyNeverComes,
    /// The work is done, but a proxy in front of the forge has given up on it.
    ReplyIsBadGateway,
}

/// The header that says when a rate limit ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Limit {
    RetryAfter,
    /// With none remaining, under the forge's own names.
    Reset,
    Nothing,
}

#[derive(Default)]
pub(super) struct Faults {
    planned: Vec<Plan>,
    /// With how the paths end that meet it.
    of_git: Option<(&'static str, Fault)>,
    limit: Option<ActiveLimit>,
}

struct Plan {
    route: &'static str,
    fault: Fault,
    times: usize,
}

struct ActiveLimit {
    status: u16,
    ends_at: u64,
    told_by: Limit,
    was_told: bool,
}

impl<D: Dialect> Fake<D> {
    /// The next request for the route, such as `POST /pulls`, meets the fault.
    pub(crate) fn fail_once(&self, route: &'static str, fault: Fault) {
        self.plan(Plan { route, fault, times: 1 });
    }

    pub(crate) fn keep_failing(&self, route: &'static str, fault: Fault) {
        self.plan(Plan { route, fault, times: usize::MAX });
    }

    /// Each of git's requests whose path ends so, such as `/info/refs`, meets the fault.
    pub(crate) fn keep_failing_git(&self, end: &'static str, fault: Fault) {
        self.site().faults.of_git = Some((end, fault));
    }

    pub(crate) fn recover(&self) {
        self.site().faults = Faults::default();
    }

    fn plan(&self, plan: Plan) {
        assert!(D::ROUTES.iter().any(|route| route.is(plan.route)), "no route is {}", plan.route);
        self.site().faults.planned.push(plan);
    }
}

impl Faults {
    pub(super) fn for_git(&self, path: &str) -> Option<Fault> {
        self.of_git.filter(|(end, _)| path.ends_with(end)).map(|(_, fault)| fault)
    }

    pub(super) fn next_for(&mut self, route: &Route) -> Option<Fault> {
        let plan = self.planned.iter_mut().find(|plan| plan.times > 0 && route.is(plan.route))?;
        plan.times -= 1;
        if let Fault::RateLimit { status, seconds, told_by } = plan.fault {
            let ends_at = now() + seconds;
            self.limit = Some(ActiveLimit { status, ends_at, told_by, was_told: false });
        }
        Some(plan.fault)
    }

    /// The refusal, while a limit lasts. Forges ban a client that was told to wait and does not.
    pub(super) fn rate_limited<D: Dialect>(
        &mut self,
        complaints: &mut Vec<String>,
    ) -> Option<Reply> {
        let now = now();
        let limit = self.limit.as_mut().filter(|limit| !limit.was_told || now < limit.ends_at)?;
        if std::mem::replace(&mut limit.was_told, true) {
            complaints.push("a request came before the rate limit had ended".to_owned());
        }
        let [remaining, reset] = D::RATE_HEADERS;
        let reply = D::error(limit.status, D::RATE_LIMITED);
        Some(match limit.told_by {
            Limit::RetryAfter => reply.with("retry-after", &limit.ends_at.saturating_sub(now)),
            Limit::Reset => reply.with(remaining, "0").with(reset, &limit.ends_at),
            Limit::Nothing => reply,
        })
    }
}
