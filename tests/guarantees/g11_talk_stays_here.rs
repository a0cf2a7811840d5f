//! The forge gets the approved commits, and nothing of the review.

use std::fs;

use crate::support::World;

#[test]
fn the_forge_gets_one_branch_and_no_other_object_tag_or_option() {
    let world = World::new();
    world.forge.git("config receive.advertisePushOptions true").ok();
    world.forge.hook("pre-receive", "echo \"options: $GIT_PUSH_OPTION_COUNT\" >>seen; cat >>seen");
    let settings = "[push]\n\tfollowTags = true\n\tpushOption = merge_request.create\n";
    fs::write(world.path(".gitconfig"), settings).unwrap();

    let (agent, rejected) = world.pushed("fix");
    world.holdbay("comment 1 fix-1.txt:1 --draft -m PRIVATE-REMARK").ok();
    world.holdbay("request-changes 1 -m PRIVATE-REMARK").ok();
    agent.git("reset --hard origin/main").ok();
    let approved = agent.commit_file("better.txt");
    agent
        .git("push --force --push-option ci.skip origin HEAD")
        .ok()
        .says("Push options are ignored");
    world.holdbay(&format!("promote 1 --approve {approved}")).ok();

    let seen = fs::read_to_string(world.forge.path.join("seen")).unwrap();
    assert_eq!(seen, format!("options: 0\n{} {approved} refs/heads/agent/fix\n", "0".repeat(40)));
    assert!(!world.forge.has_object(&rejected));
    world.forge.git("cat-file --batch --batch-all-objects").ok().omits("PRIVATE-REMARK");
}
