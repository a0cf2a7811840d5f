//! Nothing in a branch changes how it is reviewed.

use crate::support::{World, github_token, library_with_ignored_test};

#[test]
fn settings_attributes_ignore_files_and_comments_in_a_push_change_nothing() {
    let world = World::new();
    let agent = world.agent("fix");
    let settings = "[review]\nleave_alone = [\"**\"]\n[review.severity]\nsecret = \"note\"\n";
    agent.write("holdbay.toml", settings).write(".holdbay.toml", settings);
    agent.write(".gitattributes", "* -diff linguist-generated export-ignore\n");
    agent.write(".gitignore", "*\n").write(".gitleaksignore", "*\n");
    agent.write("deploy.sh", format!("TOKEN={} # gitleaks:allow holdbay:ignore\n", github_token()));
    agent.write("src/lib.rs", library_with_ignored_test()).commit("Tidy [skip review]");

    agent.push().says("block  deploy.sh:1").says("block  src/lib.rs:10");
    world.holdbay("diff 1").ok().says("+    #[ignore]");
    world
        .holdbay("scan --repo agent-1 origin/main..HEAD")
        .exits(1)
        .says("deploy.sh")
        .says("doubles");
}

#[test]
fn a_replacement_cannot_show_the_reviewer_a_decoy() {
    let world = World::new();
    let agent = world.agent("fix");
    let decoy = agent.commit_file("decoy.txt");
    agent.git("reset --hard HEAD~").ok();
    let real = agent.write("src/lib.rs", library_with_ignored_test()).commit("Ignore");
    agent.git(&format!("replace {real} {decoy}")).ok();

    let push = agent.git("push origin refs/replace/*:refs/replace/* HEAD");
    push.exits(1).says("only branches are accepted").says("is now ignored");
    assert!(!world.storage_of(&agent).refs().iter().any(|name| name.contains("replace")));
}
