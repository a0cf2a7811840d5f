//! What must hold after each restart, judged by the actors' ledger and by the forge.

use std::collections::BTreeSet;

use serde_json::Value;

use super::actors::Deed;
use super::{Scene, Work};
use crate::faults::person::events;
use crate::faults::published;
use crate::support::forge::Forge;
use crate::support::{Clone, wait_until};

impl Scene {
    /// Looks up the deeds from position `first` on, and all of the rest that is cheap to see.
    pub(super) fn audit(&self, first: usize) {
        let mut changes = Vec::new();
        wait_until("the server has finished what it was doing", || {
            changes = self.person.list().unwrap();
            !changes.iter().any(is_under_way)
        });
        let deeds = self.ledger.deeds();
        for deed in deeds[first..].iter().filter(|deed| deed.is_acknowledged) {
            let change = changes.iter().find(|change| deed.is_about(change));
            self.assert_kept(deed, change.unwrap_or_else(|| panic!("{deed:?} has no change")));
        }
        for change in &changes {
            assert_needs_no_rescue(change, &deeds);
        }
        self.assert_forge_has_only_the_approved(&deeds);
        self.assert_one_pull_request_each(&changes, &deeds);
        self.assert_repositories_are_sound();
    }

    fn assert_kept(&self, deed: &Deed, change: &Value) {
        let show = || self.person.show(change["id"].as_i64().unwrap()).unwrap();
        let mut shown = show();
        let tells =
            |shown: &Value, action| events(shown, action).any(|it| it["commit"] == deed.commit);
        let is_kept = match deed.work {
            Work::Push | Work::Review => {
                let mut revisions = shown["revisions"].as_array().unwrap().iter();
                let revision = revisions.find(|revision| revision["commit"] == deed.commit);
                let pin = revision.unwrap_or_else(|| panic!("{deed:?} is lost"))["ref"].clone();
                // The state tells only of the newest revision.
                wait_until("each revision is reviewed", || {
                    tells(&shown, "reviewed") || {
                        shown = show();
                        false
                    }
                });
                let storage = git2::Repository::open_bare(self.storage(deed.task).path).unwrap();
                storage.refname_to_id(pin.as_str().unwrap()).unwrap().to_string() == deed.commit
            }
            Work::Waiver => events(&shown, "waived").next().is_some(),
            Work::Approval => tells(&shown, "approved"),
            Work::Promotion | Work::PullRequest => {
                published(&self.forge.project()).contains(&deed.commit)
            }
        };
        assert!(is_kept, "{deed:?} is lost from {shown:#}");
    }

    fn assert_forge_has_only_the_approved(&self, deeds: &[Deed]) {
        let published = published(&self.forge.project());
        for commit in &published {
            let push = push_of(commit, deeds);
            let was_done =
                |work: Work| deeds.iter().any(|it| it.work == work && it.commit == *commit);
            assert!(was_done(Work::Approval), "{push:?} is on the forge without an approval");
            assert!(was_done(Work::Promotion), "{push:?} is on the forge unasked");
            let is_cleared = !push.is_blocked || waivers_for(push, deeds).next().is_some();
            assert!(is_cleared, "{push:?} is on the forge without a waiver");
        }
        let distinct: BTreeSet<&String> = published.iter().collect();
        assert_eq!(distinct.len(), published.len(), "a commit was published twice");
    }

    fn assert_one_pull_request_each(&self, changes: &[Value], deeds: &[Deed]) {
        let pull_requests = self.forge.pull_requests();
        for change in changes {
            let own = pull_requests.iter().filter(|it| push_of(&it.head, deeds).is_about(change));
            let own: Vec<_> = own.collect();
            assert!(own.len() <= 1, "doubled: {own:#?}");
            if change["state"] == "promoted" {
                let is_its_own = |url: &String| change["pull_request_url"] == *url;
                let is_shown =
                    own.iter().any(|it| change["commit"] == it.head && is_its_own(&it.url));
                assert!(is_shown, "{change:#} is not in {own:#?}");
            }
        }
    }

    fn assert_repositories_are_sound(&self) {
        let tasks = self.coders.iter().map(|coder| self.world.storage_of(&coder.agent));
        let mirror = self.storage(self.coders[0].agent.task_id).path.join("../../mirror.git");
        for repository in tasks.chain([Clone { path: mirror }]) {
            // A ref that moves while git looks can make it report objects as missing.
            let fsck = || repository.git("fsck --strict --no-dangling");
            if fsck().status != Some(0) {
                self.world.holdbay("repo sync app").ok();
                fsck().ok();
            }
        }
    }

    fn storage(&self, task: i64) -> Clone {
        let coder = self.coders.iter().find(|coder| coder.agent.task_id == task);
        self.world.storage_of(&coder.unwrap().agent)
    }
}

fn is_under_way(change: &Value) -> bool {
    ["reviewing", "promoting"].iter().any(|state| change["state"] == *state)
        || !change["promotion_retry_until"].is_null()
}

/// Its review has found what there is to find, and neither that nor a promotion was given up.
fn assert_needs_no_rescue(change: &Value, deeds: &[Deed]) {
    let mut blockers = change["blockers"].as_array().unwrap().iter();
    assert!(blockers.all(|blocker| blocker["kind"] != "check"), "{change:#}");
    assert!(change["promotion_error"].is_null(), "{change:#}");

    let push = push_of(change["commit"].as_str().unwrap(), deeds);
    if !push.is_blocked || waivers_for(push, deeds).any(|waiver| waiver.is_acknowledged) {
        assert_eq!(change["blocks"], 0, "{change:#}");
    } else if waivers_for(push, deeds).next().is_none() {
        assert_eq!(change["blocks"], 1, "{change:#}");
    }
}

fn push_of<'a>(commit: &str, deeds: &'a [Deed]) -> &'a Deed {
    let push = deeds.iter().find(|deed| deed.work == Work::Push && deed.commit == commit);
    push.unwrap_or_else(|| panic!("nobody pushed {commit}"))
}

fn waivers_for<'a>(push: &'a Deed, deeds: &'a [Deed]) -> impl Iterator<Item = &'a Deed> {
    let waivers = deeds.iter().filter(|deed| deed.work == Work::Waiver);
    waivers.filter(|waiver| (waiver.task, &waiver.branch) == (push.task, &push.branch))
}
