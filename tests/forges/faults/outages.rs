//! Errors, silence, lost replies and expired tokens.

use std::fs;

use super::{
    RETRY_BUTTON, approved, assert_failure_shows, assert_promoted_once, promote_in_background,
};
use crate::forges::steps::{followed, token_of};
use crate::support::fake::{Dialect, Fault};
use crate::support::forge::{BOT, Forge, Host, MergeStyle, State};
use crate::support::wait_until;

const IMPATIENT: &str =
    "[server]\nreview_wait = \"5m\"\nrefresh_every = \"1h\"\nforge_timeout = \"3s\"\n";
const MAINTENANCE: &str = "Down for maintenance";

pub(crate) fn a_passing_server_error_is_got_past<D: Dialect>() {
    let (world, forge, commit) = approved::<D>("");
    for (route, status) in [(D::LIST, 500), (D::CREATE, 503), (D::SET_STATUS, 502)] {
        forge.fail_once(route, Fault::Status(status, "Try later"));
    }
    world.holdbay("promote 1").ok();
    assert_promoted_once(&world, &forge, &commit);
    assert_eq!(forge.requests_for(D::SET_STATUS), 2);
}

pub(crate) fn a_lasting_server_error_shows_until_a_retry_works<D: Dialect>() {
    let (world, forge, commit) = approved::<D>("");
    forge.keep_failing(D::CREATE, Fault::Status(503, MAINTENANCE));
    world.holdbay("promote 1").exits(2).says(MAINTENANCE);
    assert_failure_shows(&world, MAINTENANCE);
    assert_eq!(forge.pull_requests(), []);

    forge.recover();
    world.holdbay("promote 1").ok();
    assert_promoted_once(&world, &forge, &commit);
    assert!(!world.page("/changes/1").contains(RETRY_BUTTON));
}

pub(crate) fn a_forge_that_never_answers_is_given_up_on<D: Dialect>() {
    let (world, forge, commit) = approved::<D>(IMPATIENT);
    forge.keep_failing(D::CREATE, Fault::Silence);
    world.holdbay("promote 1").exits(2).says("3s");
    assert_failure_shows(&world, "3s");

    forge.recover();
    world.holdbay("promote 1").ok();
    assert_promoted_once(&world, &forge, &commit);
}

pub(crate) fn a_lost_reply_makes_no_duplicate<D: Dialect>() {
    is_looked_up_after::<D>(Fault::ReplyIsLost, "");
}

pub(crate) fn a_reply_that_never_comes_makes_no_duplicate<D: Dialect>() {
    is_looked_up_after::<D>(Fault::ReplyNeverComes, IMPATIENT);
}

pub(crate) fn a_bad_gateway_after_the_work_makes_no_duplicate<D: Dialect>() {
    is_looked_up_after::<D>(Fault::ReplyIsBadGateway, "");
}

fn is_looked_up_after<D: Dialect>(fault: Fault, settings: &str) {
    let (world, forge, commit) = approved::<D>(settings);
    let earlier = forge.requests_for(D::CREATE);
    forge.fail_once(D::CREATE, fault);
    world.holdbay("promote 1").ok();
    assert_promoted_once(&world, &forge, &commit);
    assert_eq!(forge.requests_for(D::CREATE), earlier + 1, "only the forge prevented a duplicate");
}

pub(crate) fn a_crash_before_the_reply_makes_no_duplicate<D: Dialect>() {
    let (mut world, forge, commit) = approved::<D>("");
    forge.fail_once(D::CREATE, Fault::ReplyNeverComes);
    let mut promote = promote_in_background(&world);
    wait_until("the pull request is made", || !forge.pull_requests().is_empty());
    world.restart();
    promote.wait().unwrap();

    wait_until("the promotion is taken up again", || world.state(1) != "promoting");
    assert_promoted_once(&world, &forge, &commit);
}

pub(crate) fn a_duplicate_that_a_stale_list_hid_is_looked_up<D: Dialect>() {
    let (world, forge, commit) = approved::<D>("");
    forge.keep_failing(D::CREATE, Fault::Status(403, "Not now"));
    world.holdbay("promote 1").exits(1);
    forge.recover();
    forge.open_pull_request("agent/fix", "Opened by hand");

    let earlier = forge.requests_for(D::CREATE);
    forge.fail_once(D::LIST, Fault::StaleList);
    world.holdbay("promote 1").ok();
    assert_eq!(forge.requests_for(D::CREATE), earlier + 1);
    assert_promoted_once(&world, &forge, &commit);
}

pub(crate) fn a_refusal_is_not_repeated<D: Dialect>() {
    let (world, forge, _) = approved::<D>("");
    // The first is also the status of a rate limit, and the second that of a duplicate.
    for (status, words) in [(403, "The project is archived"), (422, "Drafts are not supported")] {
        let earlier = forge.requests_for(D::CREATE);
        forge.fail_once(D::CREATE, Fault::Status(status, words));
        world.holdbay("promote 1").exits(1).says(words);
        assert_failure_shows(&world, words);
        assert_eq!(forge.requests_for(D::CREATE), earlier + 1);
    }
}

pub(crate) fn a_status_that_failed_is_set_by_the_retry<D: Dialect>() {
    let (world, forge, commit) = approved::<D>("");
    forge.keep_failing(D::SET_STATUS, Fault::Status(500, MAINTENANCE));
    let failed = world.holdbay("promote 1").exits(2).says(MAINTENANCE);
    failed.says(&forge.pull_requests()[0].url);

    forge.recover();
    world.holdbay("promote 1").ok();
    assert_promoted_once(&world, &forge, &commit);
}

pub(crate) fn a_retry_keeps_the_new_branch_and_the_draft<D: Dialect>() {
    let (world, forge, commit) = approved::<D>("");
    forge.keep_failing(D::CREATE, Fault::Status(500, MAINTENANCE));
    world.holdbay("promote 1 --new-branch --draft").exits(2);
    let page = world.page("/changes/1");
    assert!(page.contains(r#"name="draft" checked"#) && !page.contains("new branch"), "{page}");
    forge.recover();
    forge.keep_failing(D::SET_STATUS, Fault::Status(500, MAINTENANCE));
    world.holdbay("promote 1 --new-branch").exits(2);

    forge.recover();
    assert_eq!(world.json("promote 1 --new-branch")["branch"], "agent/fix");
    assert_promoted_once(&world, &forge, &commit);
}

pub(crate) fn a_close_that_failed_on_the_forge_is_finished_by_repeating_it<D: Dialect>() {
    let (world, forge, _) = approved::<D>("");
    world.holdbay("promote 1").ok();
    forge.keep_failing(D::UPDATE, Fault::Status(500, MAINTENANCE));
    world.holdbay("close 1").exits(2).says("change 1 is closed, but").says(MAINTENANCE);
    assert_eq!(world.state(1), "closed");
    forge.keep_failing(D::READ_COMMENTS, Fault::Status(404, "Gone"));
    world.holdbay("repo sync app").ok();

    forge.recover();
    world.holdbay("close 1").ok();
    assert_eq!(forge.pull_requests()[0].state, State::Closed);
}

pub(crate) fn a_pull_request_that_cannot_be_reopened_is_replaced_on_request<D: Dialect>() {
    let (world, forge, _) = approved::<D>("");
    world.holdbay("promote 1").ok();
    world.holdbay("close 1").ok();
    world.maintainer.git("push origin --delete agent/fix").ok();
    world.holdbay("reopen 1").exits(1).says("has been deleted").says("holdbay promote 1");
    assert!(world.page("/changes/1").contains(">Promote</button>"));

    world.holdbay("promote 1").ok().says("opened pull request");
    let states: Vec<_> = forge.pull_requests().iter().map(|it| it.state).collect();
    assert_eq!(states, [State::Closed, State::Open]);
}

pub(crate) fn an_expired_token_shows_until_it_is_replaced<D: Dialect>() {
    let (world, forge, commit) = approved::<D>("");
    let expired = token_of(&world, BOT);
    forge.fail_once(D::CREATE, Fault::TokenExpires);
    world.holdbay("promote 1").exits(1).says(D::UNKNOWN_TOKEN).omits(&expired);
    assert_failure_shows(&world, D::UNKNOWN_TOKEN);
    world.holdbay("promote 1").exits(1).says("refused the token").omits(&expired);

    fs::write(world.path("bot.token"), forge.token(BOT)).unwrap();
    world.holdbay("repo set app --token-file bot.token").ok();
    world.holdbay("promote 1").ok();
    assert_promoted_once(&world, &forge, &commit);
    assert!(!world.has_recorded(&expired));
}

pub(crate) fn trouble_in_following_shows_and_hides_no_merge<D: Dialect>() {
    let (world, forge, _) = approved::<D>("");
    world.holdbay("promote 1").ok();
    let number = forge.pull_requests()[0].number;
    forge.comment(number, "Looks good");
    world.holdbay("repo sync app").ok();
    let before = followed(&world);

    forge.keep_failing(D::READ_COMMENTS, Fault::Status(500, MAINTENANCE));
    world.holdbay("repo sync app").exits(2).says(MAINTENANCE);
    assert!(world.page("/changes/1").contains(MAINTENANCE));
    assert_eq!(followed(&world)["comments"], before["comments"]);
    forge.recover();
    world.holdbay("repo sync app").ok();
    assert_eq!(followed(&world), before);

    forge.keep_failing(D::READ_COMMENTS, Fault::Status(500, MAINTENANCE));
    forge.merge(number, MergeStyle::Squash);
    world.holdbay("repo sync app");
    assert_eq!(world.state(1), "merged");
}
