//! What an agent may not push is refused inside git's protocol, with the reason and the next step.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use serde_json::json;

use crate::support::{Run, World};

#[test]
fn each_refusal_reaches_the_agent_and_leaves_no_ref() {
    let world = World::new();
    let (agent, _) = world.pushed("fix");
    let before = world.storage_of(&agent).refs();
    agent.commit_file("more.txt");
    let orphan = agent.git("commit-tree -m orphan HEAD^{tree}").ok().line();

    for (refspec, reason) in [
        ("HEAD:refs/tags/v1", "tags are not accepted: push a branch"),
        ("HEAD:refs/notes/commits", "only branches are accepted: push to refs/heads/NAME"),
        ("HEAD:refs/quarantine/1/1", "only branches are accepted"),
        ("HEAD:refs/for/main", "only branches are accepted"),
        ("HEAD:refs/heads/upstream/main", "upstream branches are read-only"),
        (":refs/heads/fix", "branches cannot be deleted"),
        ("HEAD:refs/heads/-x", "unsafe branch name: rename it"),
        ("HEAD:refs/heads/a$(x);<b>", "unsafe branch name"),
        ("HEAD:refs/heads/fix/more", "name conflict with branch fix"),
        (&format!("{orphan}:refs/heads/orphan"), "unrelated history: start from main"),
        ("HEAD^{tree}:refs/heads/tree", "not a commit"),
    ] {
        agent
            .git(&format!("push origin {refspec}"))
            .exits(1)
            .says("[remote rejected]")
            .says(reason);
    }
    let not_utf8 = OsStr::from_bytes(b"HEAD:refs/heads/caf\xe9");
    Run::of(agent.command().args(["push", "origin"]).arg(not_utf8))
        .exits(1)
        .says("unsafe branch name");

    assert_eq!(world.storage_of(&agent).refs(), before);
    world.holdbay("log").ok().says("was refused a push to refs/tags/v1");
}

#[test]
fn a_refused_ref_takes_the_others_with_it_only_in_an_atomic_push() {
    let world = World::new();
    let agent = world.agent("fix");
    agent.commit_file("fix.txt");
    agent.git("push --atomic origin HEAD HEAD:refs/tags/v1").exits(1).says("this atomic push");
    assert_eq!(world.json("list")["changes"], json!([]));
    agent.git("push origin HEAD HEAD:refs/tags/v1").exits(1).says("Change 1, revision 1 is held");
}

#[test]
fn a_tree_that_would_write_into_dot_git_is_refused_in_gits_own_words() {
    let world = World::new();
    let agent = world.agent("fix");
    let repository = git2::Repository::open(&agent.path).unwrap();
    let entry = [b"100644 .git\0", repository.blob(b"x").unwrap().as_bytes()].concat();
    let tree = repository.odb().unwrap().write(git2::ObjectType::Tree, &entry).unwrap();
    let commit = agent.git(&format!("commit-tree -p HEAD -m odd {tree}")).ok().line();

    let push = agent.git(&format!("push origin {commit}:refs/heads/fix"));
    push.exits(1).says("hasDotgit").says("git refused the objects");
    assert!(!world.storage_of(&agent).has_object(&commit));
}
