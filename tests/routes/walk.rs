//! Each request of the tour is first made by everyone who must be refused.
//!
//! That the very same request then succeeds shows that it was the credential that stopped them, and
//! no wrong id or body.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::call::{Call, Caller, Open, Reply, Role};
use super::stage::{PRIVATE_WORD, Stage};
use super::tour;
use crate::support::forge::Forge;

const METHODS: [&str; 7] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];
/// These move by themselves, or whenever a token is shown.
const RESTLESS_FIELDS: [&str; 4] = ["size", "behind", "conflicts", "last_used_at"];

#[test]
fn every_route_lets_in_only_its_own_callers_and_a_refusal_changes_nothing() {
    let stage = Stage::new();
    tour::take(&stage, &|call| {
        let before = all_that_is_kept(&stage);
        for caller in Caller::all().filter(|caller| !call.open.admits(*caller)) {
            must_refuse(&stage, call, caller);
            other_methods(call).for_each(|other| must_refuse(&stage, &other, caller));
        }
        stage.settle();
        for (before, after) in before.iter().zip(all_that_is_kept(&stage)) {
            stage.expect(*before == after, call, || format!("a refusal made {after} of {before}"));
        }
        let_in(&stage, call)
    });
}

fn must_refuse(stage: &Stage, call: &Call, caller: Caller) {
    let Reply { status, text, .. } = stage.send(call, caller);
    let is_refusal = match status {
        401 | 403 => true,
        // To a task, what is another's is as unknown as what does not exist.
        404 => caller.is_task() && matches!(call.open, Open::OnlyTo(_)),
        405 => call.route().is_none(),
        _ => false,
    };
    let is_refusal = is_refusal && !text.contains(PRIVATE_WORD);
    stage.expect(is_refusal, call, || format!("{caller:?} got {status}: {text}"));
}

/// The same request with each other method that leads to the same handler, or to none.
fn other_methods(call: &Call) -> impl Iterator<Item = Call> {
    let methods = METHODS.into_iter().filter(|it| *it != call.method && call.route().is_some());
    let others = methods.map(|method| Call { method: method.parse().unwrap(), ..call.clone() });
    others.filter(|other| other.route().is_none() || other.route() == call.route())
}

/// A write is made from a browser here, and with a token where the API's description is tried.
fn let_in(stage: &Stage, call: &Call) -> Option<Reply> {
    if !call.is_repeatable {
        let first = call.open.admitted().next()?;
        let browser = if let Caller::Token(role) = first { Caller::Browser(role) } else { first };
        return Some(stage.send(call, if call.open.admits(browser) { browser } else { first }));
    }
    let replies = call.open.admitted().map(|caller| {
        let reply = stage.send(call, caller);
        let may_know = !matches!(caller, Caller::Nobody | Caller::Neighbour | Caller::Stranger);
        let is_right =
            reply.status == call.status && (may_know || !reply.text.contains(PRIVATE_WORD));
        stage.expect(is_right, call, || format!("{caller:?} got {reply:?}"));
        reply
    });
    replies.last()
}

/// What the API shows, each ref of each repository, and what the world outside has been sent.
fn all_that_is_kept(stage: &Stage) -> Vec<Value> {
    let shared = ["events?limit=1", "changes?all=true", "changes/1", "tasks", "repos", "people"];
    let personal = ["changes/1/threads", "changes/1/viewed", "identity", "tokens"];
    let views = (shared.map(|route| (route, Caller::Token(Role::Admin))).into_iter())
        .chain(personal.map(|route| (route, Caller::Token(Role::Reviewer))))
        .chain(Role::ALL.map(|role| ("tokens", Caller::Browser(role))));
    let shown = views.map(|(route, caller)| {
        at_rest(serde_json::from_str(&stage.read(&format!("/api/v1/{route}"), caller)).unwrap())
    });
    let sent = ["/granted", "/notices"].map(|path| stage.service.requests(path).len());
    let outside = json!([sent, stage.hub.pull_requests().len(), stage.hub.webhooks()]);
    shown.chain(repositories(stage).iter().map(|path| refs(path))).chain([outside]).collect()
}

fn at_rest(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(at_rest).collect(),
        Value::Object(fields) => (fields.into_iter())
            .filter(|(name, _)| !RESTLESS_FIELDS.contains(&name.as_str()))
            .map(|(name, value)| (name, at_rest(value)))
            .collect(),
        other => other,
    }
}

/// The forge's, and each task's.
fn repositories(stage: &Stage) -> Vec<PathBuf> {
    let within = |folder| fs::read_dir(folder).into_iter().flatten().map(|it| it.unwrap().path());
    let tasks = within(stage.world.path("data/repos")).flat_map(|repo| within(repo.join("tasks")));
    tasks.chain([stage.world.forge.path.clone()]).collect()
}

fn refs(path: &Path) -> Value {
    let repository = git2::Repository::open_bare(path).unwrap();
    let named = |it: git2::Reference<'_>| format!("{:?} {:?}", it.name(), it.target());
    repository.references().unwrap().flatten().map(named).collect()
}
