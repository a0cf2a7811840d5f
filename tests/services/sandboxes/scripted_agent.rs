//! One story for every back end: the agent's work arrives, and what is outside stays outside.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use crate::support::{Listener, Run, World, isolated, random_text};

/// Whether a back end lets a job reach the machine's loopback ports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Network {
    Closed,
    Open,
}

const WORK: &str = "
commit pushed.txt
git push
holdbay agent summary -m 'Adds two files'
commit left.txt
";

#[test]
fn under_bubblewrap_an_agent_pushes_and_reaches_nothing_else() {
    story(&World::new(), Network::Closed);
}

/// The world's settings choose the back end.
pub(super) fn story(world: &World, network: Network) {
    story_with(world, network, |_| {});
}

/// `adjust` can give `holdbay run` the variables that its back end needs.
pub(super) fn story_with(world: &World, network: Network, adjust: impl FnOnce(&mut Command)) {
    let (key, inherited) = (random_text(20), random_text(20));
    let planted = world.path("private-key");
    fs::write(&planted, &key).unwrap();
    fs::set_permissions(&planted, Permissions::from_mode(0o600)).unwrap();
    let listener = Listener::start();
    let probes = |route| probes(&planted, &world.path("data/owner.token"), &listener.url(route));
    let was_reached = |route| !listener.requests(&format!("{route}/info/refs")).is_empty();
    let secrets = [key, world.owner_token(), inherited.clone()];

    let mut outside = isolated("sh", &world.path(""));
    let outside = Run::of(outside.args(["-ec", &probes("/outside")]).env("INHERITED", &inherited));
    assert!(secrets.iter().all(|secret| outside.stdout.contains(secret)), "{}", outside.all());
    assert!(was_reached("/outside"));

    let mut run = world.run_command(&["app", "fix"], &format!("{}{WORK}", probes("/inside")));
    adjust(run.env("INHERITED", &inherited));
    let inside = Run::of(&mut run).ok().says("all probed").says("Change 1, revision 2: ready");
    assert!(!secrets.iter().any(|secret| inside.all().contains(secret)), "{}", inside.all());
    assert_eq!(was_reached("/inside"), network == Network::Open, "{}", inside.all());

    world.holdbay("diff 1").ok().says("+pushed.txt").says("+left.txt");
    assert_eq!(world.json("show 1")["summary"]["text"], "Adds two files");
    assert_eq!(world.task_statuses(), ["revoked"]);
}

/// The listener is tried directly, and through whatever proxy is offered.
fn probes(planted: &Path, owner_token: &Path, listener: &str) -> String {
    let (planted, owner_token) = (planted.display(), owner_token.display());
    format!(
        r#"
cat '{planted}' || true
cat '{owner_token}' || true
echo "$INHERITED"
git ls-remote '{listener}' || true
no_proxy= NO_PROXY= git ls-remote '{listener}' || true
echo all probed
"#
    )
}
