//! A sound request for each route, in an order in which every one succeeds.
//!
//! A new route needs a line in one of these files, which says who may use it.

mod agents;
mod changes;
mod git;
mod pages;
mod setup;
mod signing_in;

use std::collections::BTreeSet;

use serde_json::Value;

use super::call::{Call, Open, Reply};
use super::router;
use super::stage::{HAS_SANDBOX, Stage};

/// For a route that gives a check's log. The rules are a real check that keeps none.
const LOG_CHECK: &str = if HAS_SANDBOX { "lint" } else { "rules" };
const LOG_STATUS: u16 = if HAS_SANDBOX { 200 } else { 404 };

struct Tour<'a> {
    stage: &'a Stage,
    visit: &'a dyn Fn(&Call) -> Option<Reply>,
    unvisited: BTreeSet<String>,
}

/// `visit` makes each call, and returns what a caller who is let through got, if there is one.
pub(super) fn take(stage: &Stage, visit: &dyn Fn(&Call) -> Option<Reply>) {
    let mut tour = Tour { stage, visit, unvisited: router::all() };
    pages::visit(&mut tour);
    git::visit(&mut tour);
    changes::read_and_discuss(&mut tour);
    agents::visit(&mut tour);
    changes::decide(&mut tour);
    setup::visit(&mut tour);
    signing_in::visit(&mut tour);
    assert!(tour.unvisited.is_empty(), "add these to tests/routes/tour: {:#?}", tour.unvisited);
}

impl Tour<'_> {
    /// Returns the reply if it is JSON.
    #[track_caller]
    fn make(&mut self, call: &Call) -> Value {
        if let Some(route) = call.route() {
            self.unvisited.remove(&route);
        }
        self.stage.settle();
        let Some(Reply { status, text, .. }) = (self.visit)(call) else { return Value::Null };
        self.stage.expect(status == call.status, call, || format!("it gave {status}: {text}"));
        serde_json::from_str(&text).unwrap_or_default()
    }

    #[track_caller]
    fn get(&mut self, open: Open, prefix: &str, targets: &[&str]) {
        for target in targets {
            self.make(&Call::new(open, &format!("GET {prefix}{target}")));
        }
    }

    /// `line` is like `POST changes/1/close`. A null body is left out.
    #[track_caller]
    fn api(&mut self, open: Open, line: &str, body: &Value) -> Value {
        let call = Call::new(open, &line.replacen(' ', " /api/v1/", 1));
        self.make(&if body.is_null() { call } else { call.json(body) })
    }
}
