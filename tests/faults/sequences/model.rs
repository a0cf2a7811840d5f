//! What the manual promises of one branch of one task, with none of the gateway's code.

use crate::faults::person::Outcome;

pub(super) struct Model {
    /// The base's commits, oldest first. They are remembered while it is deleted.
    pub(super) base: Vec<String>,
    pub(super) is_base_deleted: bool,
    pub(super) change: Change,
    /// Every commit that has been published, in order.
    pub(super) published: Vec<String>,
}

#[derive(Default)]
pub(super) struct Change {
    pub(super) id: i64,
    /// Each one's commit, oldest first.
    pub(super) revisions: Vec<String>,
    pub(super) newest: Revision,
    is_waived: bool,
    is_closed: bool,
}

#[derive(Default)]
pub(super) struct Revision {
    /// The base as it was when the agent started from it.
    pub(super) built_on: Vec<String>,
    is_blocked: bool,
    word: Option<Word>,
    pub(super) is_published: bool,
    /// A person asked for its promotion while the forge was away, and that still stands.
    pub(super) is_owed: bool,
}

#[derive(PartialEq)]
enum Word {
    Approval { merge_base: Option<String> },
    Request,
}

impl Model {
    /// The first push begins the change after `last_change`.
    pub(super) fn new(base: Vec<String>, last_change: i64) -> Self {
        let change = Change { id: last_change, is_closed: true, ..Change::default() };
        Self { base, is_base_deleted: false, change, published: Vec::new() }
    }

    pub(super) fn push(&mut self, commit: String, built_on: Vec<String>, is_blocked: bool) {
        if self.change.is_closed {
            self.change = Change { id: self.change.id + 1, ..Change::default() };
        }
        self.change.revisions.push(commit);
        self.change.newest = Revision { built_on, is_blocked, ..Revision::default() };
    }

    pub(super) fn approve(&mut self, commit: &str) -> Outcome {
        let is_allowed = self.is_newest(commit) && self.is_approvable();
        let word = Some(Word::Approval { merge_base: self.merge_base() });
        self.change_if(is_allowed, |change| change.newest.word = word)
    }

    pub(super) fn waive(&mut self) -> Outcome {
        let is_allowed = self.has_diff() && self.change.newest.is_blocked;
        self.change_if(is_allowed, |change| change.is_waived = true)
    }

    pub(super) fn request_changes(&mut self) -> Outcome {
        self.change_if(!self.change.is_closed, |change| change.newest.word = Some(Word::Request))
    }

    pub(super) fn set_closed(&mut self, is_closed: bool) -> Outcome {
        self.change_if(true, |change| change.is_closed = is_closed)
    }

    pub(super) fn promote(&mut self, commit: &str) -> Outcome {
        let is_allowed = self.is_newest(commit) && self.is_gate_open();
        if is_allowed && !self.change.newest.is_published {
            self.published.push(commit.to_owned());
        }
        self.change_if(is_allowed, |change| {
            (change.newest.is_published, change.newest.is_owed) = (true, false);
        })
    }

    pub(super) fn promote_in_outage(&mut self) -> Outcome {
        self.change.newest.is_owed = self.is_gate_open();
        if self.change.newest.is_owed { Outcome::ForgeIsAway } else { Outcome::Refused }
    }

    pub(super) fn read_forge(&mut self) {
        self.change.newest.is_owed &= self.is_gate_open();
        if self.change.newest.is_owed {
            self.promote(&self.newest_commit());
        }
    }

    pub(super) fn state(&self) -> &'static str {
        let Change { newest, is_closed, .. } = &self.change;
        if *is_closed {
            "closed"
        } else if newest.word == Some(Word::Request) {
            "needs-work"
        } else if newest.is_published {
            "promoted"
        } else if self.is_gate_open() {
            "approved"
        } else if self.has_diff() && !self.is_approvable() {
            "needs-work"
        } else {
            "ready"
        }
    }

    pub(super) fn newest_commit(&self) -> String {
        self.change.revisions.last().unwrap().clone()
    }

    pub(super) fn merge_base(&self) -> Option<String> {
        let shared = self.base.iter().zip(&self.change.newest.built_on).take_while(|(a, b)| a == b);
        shared.last().filter(|_| !self.is_base_deleted).map(|(commit, _)| commit.clone())
    }

    pub(super) fn is_gate_open(&self) -> bool {
        let approval = Word::Approval { merge_base: self.merge_base() };
        self.is_approvable() && self.change.newest.word == Some(approval)
    }

    fn is_approvable(&self) -> bool {
        self.has_diff() && (!self.change.newest.is_blocked || self.change.is_waived)
    }

    fn has_diff(&self) -> bool {
        !self.change.is_closed && !self.is_base_deleted
    }

    fn is_newest(&self, commit: &str) -> bool {
        self.newest_commit() == commit
    }

    fn change_if(&mut self, is_allowed: bool, effect: impl FnOnce(&mut Change)) -> Outcome {
        if !is_allowed {
            return Outcome::Refused;
        }
        effect(&mut self.change);
        self.change.newest.is_owed &= self.is_gate_open();
        Outcome::Done
    }
}
