//! The steps of a sequence, each taken in the gateway and in the model.

use rand::RngExt;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;

use super::Game;
use super::model::Model;
use crate::faults::person::Outcome;
use crate::support::fake::Fault;
use crate::support::{LIBRARY, Run, library_with_ignored_test};

/// The project's own commits, which are never rewound.
const FIRST_COMMITS: usize = 2;

#[derive(Clone, Copy, Debug)]
pub(super) enum Step {
    Push {
        is_blocked: bool,
        is_rebased: bool,
    },
    Approve {
        is_stale: bool,
    },
    Waive,
    Promote {
        is_stale: bool,
    },
    PromoteInOutage,
    RequestChanges,
    Close,
    Reopen,
    MoveBase(Move),
    /// The promotion is the first to learn of the move.
    MoveBaseAndPromote(Move),
    ReadForge,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Move {
    Advance,
    Rewind,
    Delete,
    Restore,
}

impl Step {
    /// Any step can come, and one that makes progress comes often enough to get somewhere.
    pub(super) fn draw(model: &Model, random: &mut StdRng) -> Self {
        let is_stale = random.random_bool(0.2);
        let push = Self::Push {
            is_blocked: random.random_bool(0.35),
            is_rebased: random.random_bool(0.6),
        };
        let to = match random.random_range(0..6) {
            _ if model.is_base_deleted => Move::Restore,
            0 => Move::Delete,
            1..=3 if model.base.len() > FIRST_COMMITS => Move::Rewind,
            _ => Move::Advance,
        };
        let any = [
            push,
            Self::Approve { is_stale },
            Self::Waive,
            Self::Promote { is_stale },
            Self::RequestChanges,
            Self::Close,
            Self::Reopen,
            Self::MoveBase(to),
            Self::MoveBaseAndPromote(to),
            Self::ReadForge,
        ];
        let apt: &[Self] = match model.state() {
            _ if random.random_bool(0.5) => &any,
            _ if model.is_base_deleted => &[Self::MoveBase(to)],
            _ if model.change.newest.is_owed => &[Self::ReadForge, Self::Close, Self::MoveBase(to)],
            "approved" => {
                &[Self::Promote { is_stale }, Self::PromoteInOutage, Self::MoveBaseAndPromote(to)]
            }
            "ready" => &[Self::Approve { is_stale }],
            "needs-work" => &[Self::Waive, Self::Approve { is_stale }, push],
            "closed" => &[Self::Reopen, push],
            _ => &[push],
        };
        *apt.choose(random).unwrap()
    }
}

impl Game {
    /// Returns the gateway's answer, having compared it with the model's.
    pub(super) fn take(&mut self, step: Step) -> Outcome {
        let (person, id) = (&self.person, self.model.change.id);
        let (outcome, expected) = match step {
            Step::Push { is_blocked, is_rebased } => return self.push(is_blocked, is_rebased),
            Step::Approve { is_stale } => {
                let (commit, merge_base) = (self.commit(is_stale), self.model.merge_base());
                (person.approve(id, &commit, merge_base.as_deref()), self.model.approve(&commit))
            }
            Step::Waive => (person.waive(id, &self.fingerprint), self.model.waive()),
            Step::Promote { is_stale } => return self.promote(&self.commit(is_stale), true),
            Step::PromoteInOutage => {
                self.forge.keep_failing_git("/info/refs", Fault::Status(503, "Down"));
                let outcome = person.promote(id, &self.commit(false));
                self.forge.recover();
                (outcome, self.model.promote_in_outage())
            }
            Step::RequestChanges => (person.request_changes(id), self.model.request_changes()),
            Step::Close => (person.close(id), self.model.set_closed(true)),
            Step::Reopen => (person.reopen(id), self.model.set_closed(false)),
            Step::MoveBase(to) => {
                self.move_base(to);
                return self.take(Step::ReadForge);
            }
            Step::MoveBaseAndPromote(to) => {
                let was_gate_open = self.model.is_gate_open();
                self.move_base(to);
                let outcome = self.promote(&self.commit(false), was_gate_open);
                self.take(Step::ReadForge);
                return outcome;
            }
            Step::ReadForge => {
                self.world.holdbay("repo sync app").ok();
                self.model.read_forge();
                return Outcome::Done;
            }
        };
        assert_eq!(outcome, expected);
        outcome
    }

    fn push(&mut self, is_blocked: bool, is_rebased: bool) -> Outcome {
        let (agent, model) = (&self.agent, &mut self.model);
        let built_on = if is_rebased { &model.base } else { &model.change.newest.built_on }.clone();
        if is_rebased {
            let (project, tip) = (self.forge.project().path, built_on.last().unwrap());
            agent.git(&format!("fetch {} {tip}", project.display())).ok();
            agent.git(&format!("reset --hard {tip}")).ok();
        }
        let library = if is_blocked { library_with_ignored_test() } else { LIBRARY.to_owned() };
        let file = format!("{}.txt", self.pushes.len());
        let commit = agent.write("src/lib.rs", library).commit_file(&file);
        agent.push();
        model.push(commit.clone(), built_on, is_blocked);
        let pin = format!("refs/quarantine/{}/{}", model.change.id, model.change.revisions.len());
        self.pushes.push((commit, pin, model.change.id));
        Outcome::Done
    }

    /// The gateway first judges by what it knew, and only then reads the forge.
    fn promote(&mut self, commit: &str, seemed_allowed: bool) -> Outcome {
        let is_repeat = self.model.state() == "promoted" && commit == self.model.newest_commit();
        let outcome = self.person.promote(self.model.change.id, commit);
        let expected = if seemed_allowed { self.model.promote(commit) } else { Outcome::Refused };
        // A repeat sends nothing, so it may also be told that the commit is there.
        assert!(outcome == expected || (is_repeat && outcome == Outcome::Done), "{outcome:?}");
        outcome
    }

    fn move_base(&mut self, to: Move) {
        let (project, model) = (self.forge.project(), &mut self.model);
        match to {
            Move::Advance => {
                // Its message keeps it from being a commit that was rewound a moment ago.
                let message = crate::support::random_text(12);
                let commit = ["commit-tree", "main^{tree}", "-p", "main", "-m", &message];
                model.base.push(Run::of(project.command().args(commit)).ok().line());
            }
            Move::Rewind => drop(model.base.pop()),
            Move::Delete | Move::Restore => model.is_base_deleted = matches!(to, Move::Delete),
        }
        let update = match model.base.last().filter(|_| !model.is_base_deleted) {
            Some(tip) => format!("update-ref refs/heads/main {tip}"),
            None => "update-ref -d refs/heads/main".to_owned(),
        };
        project.git(&update).ok();
    }

    /// The newest revision's, or the one before it.
    fn commit(&self, is_stale: bool) -> String {
        let revisions = &self.model.change.revisions;
        revisions[(revisions.len() - 1).saturating_sub(is_stale.into())].clone()
    }
}
