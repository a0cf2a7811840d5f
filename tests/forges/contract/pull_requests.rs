//! Promotion ends in one pull request.

use std::fs;

use crate::forges::steps::{add, added, each, followed, hosted, promote, propose, pull_request_at};
use crate::support::forge::{BOT, Forge, MergeStyle, Outcome, PullRequest, Runner, State, VISITOR};
use crate::support::{Run, World};

const STATUS: &str = "holdbay/approval";
const APPROVED: &str = "Approved by maintainer in Holdbay";

pub(crate) fn the_bot_opens_one_and_a_second_revision_updates_it<F: Forge>() {
    let (world, forge) = added::<F>();
    let agent = world.agent("fix");
    let first = agent.write("fix.txt", "1\n").commit("Mend the café\n\nIt was 100% & more broken.");
    agent.push();
    assert_eq!(forge.pull_requests(), []);

    let promotion = world.json(&format!("promote 1 --approve {first}"));
    let opened = PullRequest {
        number: followed(&world)["number"].as_u64().unwrap(),
        url: promotion["url"].as_str().unwrap().to_owned(),
        author: BOT.to_owned(),
        title: "Mend the café".to_owned(),
        description: "It was 100% & more broken.".to_owned(),
        branch: "agent/fix".to_owned(),
        target: "main".to_owned(),
        head: first,
        is_from_fork: false,
        is_draft: false,
        state: State::Open,
    };
    world.holdbay("promote 1").ok().says(&opened.url);
    assert_eq!(forge.pull_requests(), std::slice::from_ref(&opened));

    agent.git("reset --soft HEAD~").ok();
    let head = agent.write("fix.txt", "2\n").commit("Mend it well\n\nNow it works.");
    agent.push();
    assert_eq!(forge.pull_requests(), std::slice::from_ref(&opened));
    promote(&world, &head).ok().says(&opened.url);
    pull_request_at(&forge, &head);
    let (title, description) = ("Mend it well".to_owned(), "Now it works.".to_owned());
    assert_eq!(forge.pull_requests(), [PullRequest { title, description, head, ..opened }]);
}

pub(crate) fn other_peoples_are_left_alone<F: Forge>() {
    let (world, forge) = added::<F>();
    world.maintainer.git("switch --create fix").ok();
    let their_commit = world.maintainer.commit_file("theirs.txt");
    world.maintainer.push();
    forge.open_pull_request("fix", "Not the agent's");
    let theirs = pull_request_at(&forge, &their_commit);

    let (_, ours) = propose(&world, &forge);
    assert_eq!(ours.author, BOT);
    assert_eq!(forge.pull_requests(), [theirs, ours]);
}

pub(crate) fn one_that_is_open_for_the_branch_is_taken_over<F: Forge>() {
    let (world, forge) = hosted::<F>();
    add(&world, &forge, "--token-file bot.token --forge git").ok();
    let (agent, first) = world.pushed("fix");
    assert!(world.json(&format!("promote 1 --approve {first}"))["url"].is_null());
    let number = forge.open_pull_request("agent/fix", "Opened by hand");

    world.holdbay(&format!("repo set app --forge {}", F::KIND)).ok();
    let second = agent.commit_file("more.txt");
    agent.push();
    promote(&world, &second).ok();
    assert_eq!(followed(&world)["number"], number);
    assert_eq!(forge.pull_requests().len(), 1);
}

pub(crate) fn a_draft_stays_one_until_a_person_makes_it_ready<F: Forge>() {
    let (world, forge) = added::<F>();
    let (agent, first) = world.pushed("fix");
    world.holdbay(&format!("promote 1 --approve {first} --draft")).ok();
    assert!(pull_request_at(&forge, &first).is_draft);
    assert_eq!(followed(&world)["draft"], true);

    let revise = |title: &str, options: &str| {
        let commit = agent.commit_file(title);
        agent.push();
        world.holdbay(&format!("promote 1 --approve {commit} --title {title} {options}")).ok();
        let revised = pull_request_at(&forge, &commit);
        assert!(revised.title.ends_with(title), "{revised:?}");
        revised
    };
    let draft = revise("Second", "");
    assert!(draft.is_draft);

    forge.make_ready(draft.number);
    assert!(!revise("Third", "--draft").is_draft);
    assert_eq!(followed(&world)["draft"], false);
}

pub(crate) fn one_from_a_fork_is_updated_and_followed<F: Forge>() {
    let (world, forge) = hosted::<F>();
    add(&world, &forge, &format!("--token-file bot.token --fork {}", forge.fork(BOT))).ok();
    let (agent, opened) = propose(&world, &forge);
    assert!(opened.is_from_fork && opened.author == BOT, "{opened:?}");

    let second = agent.commit_file("more.txt");
    agent.push();
    promote(&world, &second).ok();
    assert_eq!(pull_request_at(&forge, &second).number, opened.number);
    forge.report_ci(opened.number, Runner::BuiltIn, "test", Outcome::Passed);
    world.holdbay("repo sync app").ok();
    assert_eq!(each(&followed(&world)["ci"], "name"), ["test"]);
    assert_eq!(forge.passed_status(&second, STATUS).as_deref(), Some(APPROVED));

    forge.merge(opened.number, MergeStyle::Squash);
    world.holdbay("repo sync app").ok();
    assert_eq!(world.state(1), "merged");
}

pub(crate) fn an_account_that_can_only_read_proposes_from_its_own_fork<F: Forge>() {
    let (world, forge) = hosted::<F>();
    fs::write(world.path("reader.token"), forge.token(VISITOR)).unwrap();
    add(&world, &forge, &format!("--token-file reader.token --fork {}", forge.fork(VISITOR))).ok();
    let (agent, opened) = propose(&world, &forge);
    assert!(opened.is_from_fork && opened.author == VISITOR, "{opened:?}");

    let second = agent.commit_file("more.txt");
    agent.push();
    world.holdbay(&format!("promote 1 --approve {second} --title Better")).ok();
    let updated = pull_request_at(&forge, &second);
    assert_eq!((updated.number, &*updated.title), (opened.number, "Better"));

    forge.close(opened.number);
    world.holdbay("repo sync app").ok();
    assert_eq!(world.state(1), "closed");
}

pub(crate) fn the_longest_wording_arrives_whole<F: Forge>() {
    let (world, forge) = added::<F>();
    let (_, commit) = world.pushed("fix");
    let (title, description) = ("t".repeat(240), "aé漢🦀aa".repeat(10_000));
    promote_draft(&world, &commit, &format!("{title}t"), "").fails().says("title is longer");
    promote_draft(&world, &commit, &title, &description).ok();
    let opened = pull_request_at(&forge, &commit);
    assert!(opened.title.ends_with(&title) && opened.description == description);
}

pub(crate) fn the_status_names_the_approver_and_does_not_count_as_ci<F: Forge>() {
    let (world, forge) = added::<F>();
    let (agent, opened) = propose(&world, &forge);
    assert_eq!(forge.passed_status(&opened.head, STATUS).as_deref(), Some(APPROVED));
    world.holdbay("repo sync app").ok();
    assert_eq!(each(&followed(&world)["ci"], "name"), [""; 0]);

    let approved = agent.commit_file("more.txt");
    agent.push();
    let promotion = world.json(&format!("promote 1 --approve {approved} --squash"));
    let squashed = promotion["commit"].as_str().unwrap();
    assert_ne!(squashed, approved);
    assert_eq!(forge.passed_status(squashed, STATUS).as_deref(), Some(APPROVED));
}

fn promote_draft(world: &World, commit: &str, title: &str, description: &str) -> Run {
    let mut promote = world.command();
    promote.args(["promote", "1", "--draft", "--approve", commit]);
    Run::of(promote.args(["--title", title, "--description", description]))
}
