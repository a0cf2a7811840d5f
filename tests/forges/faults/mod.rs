//! A forge that misbehaves. Whatever it does, there is one pull request or a visible failure.

pub(super) mod outages;
pub(super) mod rate_limits;

use std::process::{Child, Stdio};

use crate::forges::steps::{add, followed, hosted_with};
use crate::support::World;
use crate::support::fake::{Dialect, Fake};
use crate::support::forge::Forge;

const RETRY_BUTTON: &str = ">Try again</button>";

macro_rules! of_fakes {
    ($dialect:ty) => {
        $crate::forges::stories! { $dialect, in $crate::forges::faults:
            outages {
                a_passing_server_error_is_got_past,
                a_lasting_server_error_shows_until_a_retry_works,
                a_forge_that_never_answers_is_given_up_on,
                a_lost_reply_makes_no_duplicate,
                a_reply_that_never_comes_makes_no_duplicate,
                a_bad_gateway_after_the_work_makes_no_duplicate,
                a_crash_before_the_reply_makes_no_duplicate,
                a_duplicate_that_a_stale_list_hid_is_looked_up,
                a_refusal_is_not_repeated,
                a_status_that_failed_is_set_by_the_retry,
                a_retry_keeps_the_new_branch_and_the_draft,
                a_close_that_failed_on_the_forge_is_finished_by_repeating_it,
                a_pull_request_that_cannot_be_reopened_is_replaced_on_request,
                an_expired_token_shows_until_it_is_replaced,
                trouble_in_following_shows_and_hides_no_merge,
            }
            rate_limits {
                retry_after_is_waited_out,
                the_time_of_the_reset_is_waited_for,
                a_limit_without_headers_is_a_pause_and_not_a_refusal,
                a_long_limit_shows_and_is_respected,
            }
        }
    };
}
pub(super) use of_fakes;

/// Change 1 is approved at the commit that is returned, and has yet to be promoted.
pub(super) fn approved<D: Dialect>(settings: &str) -> (World, Fake<D>, String) {
    let (world, forge) = hosted_with(settings);
    add(&world, &forge, "--token-file bot.token").ok();
    let (_, commit) = world.pushed("fix");
    world.holdbay(&format!("approve 1 {commit}")).ok();
    (world, forge, commit)
}

fn promote_in_background(world: &World) -> Child {
    let mut promote = world.command();
    promote.args(["promote", "1"]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

#[track_caller]
pub(super) fn assert_promoted_once(world: &World, forge: &impl Forge, commit: &str) {
    let [only] = &forge.pull_requests()[..] else { panic!("{:#?}", forge.pull_requests()) };
    assert_eq!(only.head, commit);
    assert_eq!(followed(world)["number"], only.number);
    assert!(forge.passed_status(commit, "holdbay/approval").is_some());
    assert_eq!(world.state(1), "promoted");
}

/// A person who was not at the terminal sees it too, and can try again.
#[track_caller]
fn assert_failure_shows(world: &World, words: &str) {
    world.holdbay("show 1").ok().says(words);
    let page = world.page("/changes/1");
    assert!(page.contains(words) && page.contains(RETRY_BUTTON), "{page}");
    assert_eq!(world.state(1), "approved");
}
