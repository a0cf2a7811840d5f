//! `--issue` gives a task one issue to read.

use serde_json::json;

use crate::forges::steps::{added, each, propose};
use crate::support::forge::{Forge, MAINTAINER, VISITOR};
use crate::support::github_token;

pub(crate) fn the_agent_reads_its_own_whole_and_the_person_learns_who_wrote_it<F: Forge>() {
    let (world, forge) = added::<F>();
    let secret = github_token();
    let comments: Vec<_> = (0..=F::PAGE).map(|number| format!("Comment {number}")).collect();
    forge.report_issue("Another bug", "Not yours", &[]);
    let body = format!("It says größe.\r\nMy token is {secret}");
    let number = forge.report_issue("Sizes are <b>wrong", &body, &comments);

    let agent = world.agent_for(&format!("app fix --issue {number}"));
    agent.commit_file("fix.txt");
    agent.push();
    agent.holdbay("status").ok().says(&format!("issue #{number}: read it with"));
    assert_eq!(world.json("show 1")["exposure"]["injection"], "unknown");

    agent.holdbay("issue").ok().says("> It says größe.\n> My token").omits("Not yours");
    let issue = agent.holdbay("issue --json").ok().omits(&secret).json();
    assert_eq!([&issue["title"], &issue["author"]], ["Sizes are <b>wrong", VISITOR]);
    assert_eq!(each(&issue["comments"], "body"), comments);
    assert!(!world.has_recorded(&secret));

    let exposure = &world.json("show 1")["exposure"];
    assert_eq!(exposure["injection"], "possible");
    assert_eq!(exposure["issue"]["commenters"], json!([MAINTAINER]));
    world.holdbay("show 1").ok().says(&format!("issue #{number} by {VISITOR}, with comments by"));
    let page = world.page("/changes/1");
    assert!(page.contains(&format!("By {VISITOR}")) && !page.contains("<b>wrong"));
    assert!(page.contains("It says größe.") && exposure["issue"]["text"] == issue["text"]);
}

pub(crate) fn a_missing_one_or_a_pull_request_makes_no_task<F: Forge>() {
    let (world, forge) = added::<F>();
    let (_, pull_request) = propose(&world, &forge);
    for number in [9999, pull_request.number] {
        let refusal = world.holdbay(&format!("task new app more --issue {number}")).exits(1);
        refusal.says("cannot read the issue");
    }
    assert_eq!(each(&world.json("task list")["tasks"], "name"), ["fix"]);
}
