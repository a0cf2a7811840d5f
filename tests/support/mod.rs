//! A world of one's own for each story: a forge, a gateway, and clones to work in.

#![expect(clippy::unwrap_used, reason = "a failed step should fail its story")]

mod agent;
mod clone;
mod delivery;
pub(crate) mod fake;
pub(crate) mod forge;
#[cfg(feature = "service-tests")]
pub(crate) mod gitea;
mod http_forge;
mod lfs_forge;
mod listener;
pub(crate) mod model;
mod outlook;
mod plain_git;
pub(crate) mod postgres;
pub(crate) mod provider;
mod proxy;
mod run;
mod server;
mod team;
mod world;

use std::time::{Duration, Instant};

pub(crate) use clone::Clone;
pub(crate) use http_forge::HttpForge;
pub(crate) use lfs_forge::LfsForge;
pub(crate) use listener::Listener;
pub(crate) use plain_git::PlainGit;
pub(crate) use postgres::Postgres;
pub(crate) use proxy::Proxy;
pub(crate) use run::Run;
#[cfg(feature = "service-tests")]
pub(crate) use run::isolated;
pub(crate) use server::Server;
pub(crate) use team::{Machine, Session};
pub(crate) use world::{Agent, World};

/// The project that every forge starts with.
pub(crate) const LIBRARY: &str = "\
pub fn double(number: u32) -> u32 {
    number * 2
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn doubles() {
        assert_eq!(double(2), 4);
    }
}
";

/// [`LIBRARY`] with its test switched off, on line 10.
pub(crate) fn library_with_ignored_test() -> String {
    LIBRARY.replace("    fn doubles", "    #[ignore]\n    fn doubles")
}

/// Made at run time, so that no scanner finds a token in this repository.
pub(crate) fn github_token() -> String {
    format!("ghp_{}", random_text(36))
}

pub(crate) fn random_text(length: usize) -> String {
    use rand::distr::{Alphanumeric, SampleString};
    Alphanumeric.sample_string(&mut rand::rng(), length)
}

/// Waits for a named condition. The deadline only ends a story that would otherwise hang.
#[track_caller]
pub(crate) fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_mins(2);
    while !holds() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(25));
    }
}
