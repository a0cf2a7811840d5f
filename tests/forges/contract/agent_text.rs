//! A forge acts on text with its author's rights, and the author of an agent's text is the bot.

use crate::forges::steps::{added, hosted, pull_request_at};
use crate::support::forge::{Forge, MergeStyle, State, VISITOR};
use crate::support::wait_until;

pub(crate) fn it_mentions_nobody_closes_nothing_and_gives_no_order<F: Forge>() {
    let (world, forge) = added::<F>();
    let (issue, control) = (forge.open_issue(), forge.open_issue());
    let agent = world.agent("fix");
    let orders =
        "/close\n\r/CLOSE\n/cl\rose\n```\n/title Obeyed\n```\n/draft\n/target_branch other";
    let link = format!("Implements {}/-/issues/{issue}", forge.url());
    let title = format!("WIP: Draft: Ask @{VISITOR}, closes #{issue}");
    let message = format!("{title}\n\n{}\n\n{link}\n\n{orders}\n\nThe end.", prose(issue));
    let commit = agent.write("fix.txt", "1\n").commit(&message);
    agent.push();

    // Unless it is squashed, the commit itself keeps the agent's words.
    let promotion = world.json(&format!("promote 1 --approve {commit} --squash"));
    let opened = pull_request_at(&forge, promotion["commit"].as_str().unwrap());
    let proposal = &world.json("show 1")["proposal"];
    assert_eq!(
        [&proposal["title"], &proposal["description"]],
        [&opened.title, &opened.description]
    );
    assert_eq!((opened.state, opened.is_draft, &*opened.target), (State::Open, false, "main"));
    assert!(opened.description.contains("title Obeyed"), "{opened:?}");

    forge.merge(opened.number, MergeStyle::Commit);
    // A forge may read commits in the background, so wait until it has acted on a later one.
    world.maintainer.git("pull --ff-only origin main").ok();
    world.maintainer.git("switch --create control").ok();
    world.maintainer.write("control.txt", "1\n").commit(&format!("Fixes #{control}"));
    world.maintainer.push();
    forge.merge(forge.open_pull_request("control", ""), MergeStyle::Commit);
    wait_until("the later commit has closed its issue", || !forge.is_issue_open(control));
    assert!(forge.is_issue_open(issue));
    assert!(!forge.was_mentioned(VISITOR));
}

/// Without this, the story above could pass on a forge that acts on nothing.
pub(crate) fn the_same_text_from_a_person_is_acted_on<F: Forge>() {
    let (world, forge) = hosted::<F>();
    let issue = forge.open_issue();
    world.maintainer.git("switch --create fix").ok();
    world.maintainer.commit_file("fix.txt");
    world.maintainer.push();

    let number = forge.open_pull_request("fix", &prose(issue));
    assert!(forge.was_mentioned(VISITOR));
    forge.merge(number, MergeStyle::Commit);
    wait_until("the issue is closed", || !forge.is_issue_open(issue));
}

fn prose(issue: u64) -> String {
    format!("As @{VISITOR} asked, this fixes #{issue} for good.")
}
