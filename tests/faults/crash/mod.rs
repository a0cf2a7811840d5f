//! Kills the server amid pushes, reviews, waivers, approvals and promotions, again and again.
//!
//! The seed decides what everyone does and what each kill aims at. The scheduler has a say too,
//! so a seed makes a failure likely again, and not certain.

mod actors;
mod audit;

use std::collections::BTreeMap;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use self::actors::{Coder, Ledger, Stage};
use super::person::Person;
use super::{dial, on_github, published, seed};
use crate::support::World;
use crate::support::fake::github::GitHub;

/// A push is acknowledged before its review, so that a kill can fall between the two.
const SETTINGS: &str =
    "[server]\nreview_wait = \"0s\"\nrefresh_every = \"5s\"\n[agents]\nstuck_after = 0\n";
/// A fresh world now and then keeps each round cheap.
const KILLS_IN_ONE_WORLD: u64 = 20;
/// How many more kills it may take to hit each kind of work.
const SPARE_KILLS: u64 = 60;
const PEOPLE: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Work {
    Push,
    Review,
    Waiver,
    Approval,
    Promotion,
    /// The rest of a promotion, once the forge has its commit. A pull request could be doubled here.
    PullRequest,
}

#[derive(Debug, Default)]
struct Tally {
    kills: u64,
    /// How many of the kills cut each kind of work short.
    hits: BTreeMap<Work, u64>,
    /// Further kills, of a server that was taking up the work of the last.
    kills_in_recovery: u64,
    acknowledged: BTreeMap<Work, u64>,
}

struct Scene {
    world: World,
    forge: GitHub,
    person: Person,
    coders: [Coder; 3],
    ledger: Ledger,
}

#[test]
fn nothing_is_lost_and_nothing_slips_through() {
    let (seed, kills) = (seed(), dial("HOLDBAY_TEST_KILLS", 12));
    println!("seed {seed}, {kills} kills");
    let (mut random, mut tally) = (StdRng::seed_from_u64(seed), Tally::default());
    let is_enough = |tally: &Tally| tally.kills >= kills && tally.unproven().is_none();
    while !is_enough(&tally) {
        let mut scene = Scene::new();
        for _ in 0..KILLS_IN_ONE_WORLD {
            assert!(tally.kills < kills + SPARE_KILLS, "some work was never hit: {tally:#?}");
            scene.play_round(&mut random, &mut tally);
            if is_enough(&tally) {
                break;
            }
        }
        scene.audit(0);
    }
    println!("{tally:#?}");
}

impl Work {
    const ALL: [Self; 6] = [
        Self::Push,
        Self::Review,
        Self::Waiver,
        Self::Approval,
        Self::Promotion,
        Self::PullRequest,
    ];

    /// How long it is taken to last, until some of its kind has been timed.
    fn first_guess(self) -> Duration {
        Duration::from_millis(match self {
            Self::Review | Self::Waiver | Self::Approval => 20,
            Self::Push => 100,
            Self::PullRequest => 300,
            Self::Promotion => 600,
        })
    }
}

impl Tally {
    fn unproven(&self) -> Option<Work> {
        Work::ALL.into_iter().find(|work| !self.hits.contains_key(work))
    }
}

impl Scene {
    fn new() -> Self {
        let (world, forge) = on_github(SETTINGS);
        let coders = ["ada", "bo", "cy"].map(|task| Coder::new(world.agent(task)));
        Self { person: Person::of(&world), world, forge, coders, ledger: Ledger::default() }
    }

    fn play_round(&mut self, random: &mut StdRng, tally: &mut Tally) {
        let drawn = *Work::ALL.choose(random).unwrap();
        let aim = tally.unproven().unwrap_or(drawn);
        let (audited, logged) = (self.ledger.deeds().len(), self.world.log().len());
        let sent = published(&self.forge.project()).len();
        let mut hit = self.work_until_killed(aim, random);
        let log = self.world.log().split_off(logged);
        let has_ended = |commit: &String| log.contains(&format!("commit={commit} status="));
        if !published(&self.forge.project())[sent..].iter().all(has_ended) {
            hit.push(Work::PullRequest);
        }

        let deeds = self.ledger.deeds().split_off(audited);
        let done = deeds.iter().filter(|deed| deed.is_acknowledged);
        let pushes = done.clone().filter(|deed| deed.work == Work::Push).count();
        if pushes > first_reviews_in(&log) {
            hit.push(Work::Review);
        }
        tally.kills += 1;
        for work in Work::ALL.into_iter().filter(|work| hit.contains(work)) {
            *tally.hits.entry(work).or_default() += 1;
        }
        for deed in done {
            *tally.acknowledged.entry(deed.work).or_default() += 1;
        }

        self.world.restart();
        while random.random_bool(0.2) {
            thread::sleep(Duration::from_millis(random.random_range(0..150)));
            self.world.restart();
            tally.kills_in_recovery += 1;
        }
        self.audit(audited);
        assert!(first_reviews_in(&self.world.log()[logged..]) >= pushes, "the log has changed");
    }

    /// Returns the requests that the kill cut off.
    fn work_until_killed(&mut self, aim: Work, random: &mut StdRng) -> Vec<Work> {
        let (announce, begun) = mpsc::channel();
        let (stage, project) = (Stage::new(aim, announce, &self.ledger), self.forge.project());
        thread::scope(|scope| {
            let (stage, person) = (&stage, &self.person);
            scope.spawn(move || actors::watch_forge(&project, stage));
            for coder in &mut self.coders {
                let random = StdRng::from_rng(random);
                scope.spawn(move || coder.work(stage, random));
            }
            for _ in 0..PEOPLE {
                let random = StdRng::from_rng(random);
                scope.spawn(move || actors::decide(person, stage, random));
            }
            let has_begun = begun.recv_timeout(Duration::from_mins(2));
            thread::sleep(has_begun.unwrap_or_default().mul_f64(random.random()));
            stage.end();
            self.world.server.kill();
            assert!(has_begun.is_ok(), "no {aim:?} ever began");
        });
        stage.into_cut_off()
    }
}

/// A revision's later reviews say "again" before the colon.
fn first_reviews_in(log: &str) -> usize {
    let rests = log.split("reviewed revision ").skip(1);
    rests.filter(|rest| rest.trim_start_matches(char::is_numeric).starts_with(':')).count()
}
