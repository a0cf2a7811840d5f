//! The login user that `tests/services/run` makes for the tests.

use std::path::PathBuf;
use std::process::Command;

use crate::support::Run;

pub(super) struct Account {
    pub(super) user_id: u32,
    pub(super) group_id: u32,
    pub(super) home: PathBuf,
}

impl Account {
    pub(super) const NAME: &str = "holdbay-test";

    pub(super) fn for_tests() -> Self {
        let entry = Run::of(Command::new("getent").args(["passwd", Self::NAME])).line();
        let [_, _, user, group, _, home, _] = entry.split(':').collect::<Vec<_>>()[..] else {
            panic!("there is no user {}: tests/services/run makes it", Self::NAME);
        };
        Self { user_id: user.parse().unwrap(), group_id: group.parse().unwrap(), home: home.into() }
    }
}
