//! Agents and people who keep working until the server dies, and write down what they did.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};
use std::{fs, thread};

use rand::RngExt;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use serde_json::Value;

use super::Work;
use crate::faults::person::{Outcome, Person};
use crate::faults::published;
use crate::support::{self, Agent, LIBRARY, library_with_ignored_test};

#[derive(Default)]
pub(super) struct Ledger {
    deeds: Mutex<Vec<Deed>>,
    durations: Mutex<BTreeMap<Work, Duration>>,
}

/// A request that was not refused, and so may have had its effect.
#[derive(Clone, Debug)]
pub(super) struct Deed {
    pub(super) work: Work,
    pub(super) task: i64,
    pub(super) branch: String,
    pub(super) commit: String,
    /// Of a push: its commit switches a test off.
    pub(super) is_blocked: bool,
    pub(super) is_acknowledged: bool,
}

/// What the actors of one round share.
pub(super) struct Stage<'a> {
    aim: Work,
    /// Tells the killer that such work has begun, and how long it last took.
    announce: Sender<Duration>,
    is_over: AtomicBool,
    cut_off: Mutex<Vec<Work>>,
    ledger: &'a Ledger,
}

pub(super) struct Coder {
    pub(super) agent: Agent,
    branch: String,
    commits: u32,
}

impl Ledger {
    pub(super) fn deeds(&self) -> Vec<Deed> {
        self.deeds.lock().unwrap().clone()
    }

    fn record(&self, deed: Deed, outcome: Outcome) {
        if outcome != Outcome::Refused {
            let is_acknowledged = outcome == Outcome::Done;
            self.deeds.lock().unwrap().push(Deed { is_acknowledged, ..deed });
        }
    }
}

impl Deed {
    fn new(work: Work, task: i64, branch: &str, commit: &str) -> Self {
        let (branch, commit) = (branch.to_owned(), commit.to_owned());
        Self { work, task, branch, commit, is_blocked: false, is_acknowledged: false }
    }

    fn on(change: &Value, work: Work) -> Self {
        let text = |field: &str| change[field].as_str().unwrap();
        Self::new(work, change["task_id"].as_i64().unwrap(), text("branch"), text("commit"))
    }

    pub(super) fn is_about(&self, change: &Value) -> bool {
        change["task_id"] == self.task && change["branch"] == self.branch
    }
}

impl<'a> Stage<'a> {
    pub(super) fn new(aim: Work, announce: Sender<Duration>, ledger: &'a Ledger) -> Self {
        Self { aim, announce, is_over: AtomicBool::new(false), cut_off: Mutex::default(), ledger }
    }

    pub(super) fn end(&self) {
        self.is_over.store(true, Ordering::SeqCst);
    }

    pub(super) fn into_cut_off(self) -> Vec<Work> {
        self.cut_off.into_inner().unwrap()
    }

    fn is_over(&self) -> bool {
        self.is_over.load(Ordering::SeqCst)
    }

    fn begin(&self, work: Work) {
        if work == self.aim {
            let last = self.ledger.durations.lock().unwrap().get(&work).copied();
            self.announce.send(last.unwrap_or(work.first_guess())).ok();
        }
    }

    fn perform(&self, deed: Deed, request: impl FnOnce() -> Outcome) -> Outcome {
        let began = Instant::now();
        self.begin(deed.work);
        let outcome = request();
        match outcome {
            Outcome::Done => {
                self.ledger.durations.lock().unwrap().insert(deed.work, began.elapsed());
            }
            Outcome::CutOff => self.cut_off.lock().unwrap().push(deed.work),
            _ => {}
        }
        self.ledger.record(deed, outcome);
        outcome
    }
}

impl Coder {
    pub(super) fn new(agent: Agent) -> Self {
        let branch = agent.git("branch --show-current").ok().line();
        Self { agent, branch, commits: 0 }
    }

    pub(super) fn work(&mut self, stage: &Stage<'_>, mut random: StdRng) {
        while !stage.is_over() {
            let deed = self.commit(&mut random);
            if stage.perform(deed, || self.push(stage)) == Outcome::Done {
                stage.begin(Work::Review);
            }
            // Or else every revision would be replaced before anyone could read it.
            let rested = Instant::now() + Duration::from_millis(random.random_range(0..800));
            while !stage.is_over() && Instant::now() < rested {
                thread::sleep(Duration::from_millis(10));
            }
        }
    }

    /// On a new branch, in place of the last commit, or on top of it.
    fn commit(&mut self, random: &mut StdRng) -> Deed {
        let agent = &self.agent;
        match random.random_range(0..3) {
            _ if self.commits == 0 => {}
            0 => {
                self.branch = format!("work-{}", self.commits);
                agent.git(&format!("switch --create {} origin/main", self.branch)).ok();
            }
            1 => drop(agent.git("reset --hard HEAD~").ok()),
            _ => {}
        }
        if random.random_bool(0.25) {
            agent.write("src/lib.rs", library_with_ignored_test());
        }
        self.commits += 1;
        let commit = agent.commit_file(&format!("{}-{}.txt", agent.task_id, self.commits));
        let is_blocked = fs::read_to_string(agent.path.join("src/lib.rs")).unwrap() != LIBRARY;
        Deed { is_blocked, ..Deed::new(Work::Push, agent.task_id, &self.branch, &commit) }
    }

    fn push(&self, stage: &Stage<'_>) -> Outcome {
        let push = self.agent.git("push --force origin HEAD");
        if push.status == Some(0) {
            return Outcome::Done;
        }
        assert!(stage.is_over(), "a push failed while the server lived:\n{}", push.all());
        if push.stderr.contains("Failed to connect") { Outcome::Unreached } else { Outcome::CutOff }
    }
}

/// A person who moves changes along, and now and then asks for what must be refused.
pub(super) fn decide(person: &Person, stage: &Stage<'_>, mut random: StdRng) {
    while let Some(changes) = person.list().filter(|_| !stage.is_over()) {
        let due = changes.iter().filter_map(|change| Some((next_step(change)?, change)));
        let mut due: Vec<(Work, &Value)> = due.collect();
        if due.iter().any(|(work, _)| *work == stage.aim) && random.random_bool(0.5) {
            due.retain(|(work, _)| *work == stage.aim);
        }
        let Some(&(work, change)) = due.choose(&mut random) else {
            thread::sleep(Duration::from_millis(30));
            continue;
        };
        let (id, commit) = (change["id"].as_i64().unwrap(), change["commit"].as_str().unwrap());
        if work != Work::Promotion && random.random_bool(0.25) {
            if work == Work::Waiver {
                let outcome = person.approve(id, commit, None);
                stage.ledger.record(Deed::on(change, Work::Approval), outcome);
            }
            stage.ledger.record(Deed::on(change, Work::Promotion), person.promote(id, commit));
            continue;
        }
        let deed = Deed::on(change, work);
        match work {
            Work::Waiver => {
                let shown = person.show(id).unwrap_or_default();
                let Some(fingerprint) = shown["findings"][0]["fingerprint"].as_str() else {
                    continue;
                };
                stage.perform(deed, || person.waive(id, fingerprint))
            }
            Work::Approval => stage.perform(deed, || person.approve(id, commit, None)),
            _ => stage.perform(deed, || person.promote(id, commit)),
        };
    }
}

/// Says when the forge has taken a push.
pub(super) fn watch_forge(project: &support::Clone, stage: &Stage<'_>) {
    let earlier = published(project).len();
    while !stage.is_over() && published(project).len() == earlier {
        thread::sleep(Duration::from_millis(5));
    }
    stage.begin(Work::PullRequest);
}

fn next_step(change: &Value) -> Option<Work> {
    match change["state"].as_str()? {
        "needs-work" => Some(Work::Waiver),
        "ready" => Some(Work::Approval),
        "approved" => Some(Work::Promotion),
        _ => None,
    }
}
