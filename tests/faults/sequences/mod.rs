//! Random sequences of all that agents, people and the base can do, compared with a model.
//!
//! Each step's answer, the change's state and all that reaches the forge must be as the model
//! says (guarantees 1 and 5). Every push stays (8), and the forge hears no review talk (11).

mod model;
mod steps;

use std::collections::BTreeSet;

use rand::SeedableRng;
use rand::rngs::StdRng;

use self::model::Model;
use self::steps::Step;
use super::person::{Outcome, Person, REMARK};
use super::{dial, on_github, published, seed};
use crate::support::fake::github::GitHub;
use crate::support::forge::Forge;
use crate::support::{Agent, World, wait_until};

/// A shorter run might never get anything published.
const USUAL_STEPS: u64 = 200;

struct Game {
    world: World,
    forge: GitHub,
    person: Person,
    agent: Agent,
    model: Model,
    /// Each pushed commit, with its pin and its change.
    pushes: Vec<(String, String, i64)>,
    /// Of the only finding that the agent ever causes, once it has been seen.
    fingerprint: String,
}

#[test]
fn the_gateway_does_what_the_model_does() {
    let (seed, steps) = (seed(), dial("HOLDBAY_TEST_STEPS", USUAL_STEPS).max(USUAL_STEPS));
    println!("seed {seed}, {steps} steps");
    let (mut random, mut game) = (StdRng::seed_from_u64(seed), Game::new());
    let mut refusals = 0;
    for number in 1..=steps {
        let step = Step::draw(&game.model, &mut random);
        println!("{number}: {step:?}");
        refusals += usize::from(game.take(step) == Outcome::Refused);
        game.assert_agreement();
    }
    game.assert_every_push_is_kept();
    game.assert_forge_has_nothing_more();

    let publications = game.model.published.len();
    println!("{} pushes, {publications} published, {refusals} refusals", game.pushes.len());
    assert!(publications > 1 && refusals > 1, "the run has shown nothing");
}

impl Game {
    fn new() -> Self {
        let (world, forge) = on_github("[agents]\nstuck_after = 0");
        // Change 1 stays open, so that the task's token outlives each close.
        let (agent, _) = world.pushed("anchor");
        agent.git("switch --create work origin/main").ok();
        let base = agent.git("rev-list --reverse HEAD").ok().stdout;
        let model = Model::new(base.lines().map(str::to_owned).collect(), 1);
        let (person, pushes, fingerprint) = (Person::of(&world), Vec::new(), "0".repeat(16));
        let mut game = Self { world, forge, person, agent, model, pushes, fingerprint };
        game.take(Step::Push { is_blocked: false, is_rebased: true });
        game
    }

    fn assert_agreement(&mut self) {
        let (model, mut shown) = (&self.model, serde_json::Value::Null);
        wait_until("any promotion has ended", || {
            shown = self.person.show(model.change.id).unwrap();
            shown["state"] != "promoting"
        });
        assert_eq!(published(&self.forge.project()), model.published);
        assert_eq!(shown["state"], model.state(), "{shown:#}");
        assert_eq!(shown["commit"], model.newest_commit());
        assert_eq!(shown["promotion_retry_until"].is_string(), model.change.newest.is_owed);
        if let Some(fingerprint) = shown["findings"][0]["fingerprint"].as_str() {
            fingerprint.clone_into(&mut self.fingerprint);
        }
        let proposed = self.forge.pull_requests();
        assert!(!format!("{proposed:?}").contains(REMARK), "{proposed:#?}");
    }

    fn assert_every_push_is_kept(&self) {
        let storage = self.world.storage_of(&self.agent);
        for (commit, pin, _) in &self.pushes {
            assert_eq!(storage.id(pin), *commit);
        }
        storage.git("fsck --strict").ok();
    }

    fn assert_forge_has_nothing_more(&self) {
        let tips = self.model.published.join(" ");
        let sent = self.agent.git(&format!("rev-list origin/main {tips}")).ok().stdout;
        let objects = self.forge.project().git("cat-file --batch --batch-all-objects").ok();
        let objects = objects.omits(REMARK).stdout;
        let mut proposed = BTreeSet::<&i64>::new();
        for (commit, _, change) in &self.pushes {
            assert_eq!(objects.contains(&format!("{commit} commit")), sent.contains(commit));
            proposed.extend(self.model.published.contains(commit).then_some(change));
        }
        assert_eq!(self.forge.pull_requests().len(), proposed.len());
    }
}
