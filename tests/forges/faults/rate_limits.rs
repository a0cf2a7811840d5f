//! Rate limits. The fake fails a story in which any request comes before the limit has ended.

use super::{approved, assert_failure_shows, assert_promoted_once, promote_in_background};
use crate::support::fake::{Dialect, Fault, Limit};
use crate::support::wait_until;

pub(crate) fn retry_after_is_waited_out<D: Dialect>() {
    is_waited_out::<D>(Limit::RetryAfter);
}

pub(crate) fn the_time_of_the_reset_is_waited_for<D: Dialect>() {
    is_waited_out::<D>(Limit::Reset);
}

fn is_waited_out<D: Dialect>(told_by: Limit) {
    let (world, forge, commit) = approved::<D>("");
    // Longer than the pauses after an error, so that those cannot pass for waiting.
    let limit = |status| Fault::RateLimit { status, seconds: 4, told_by };
    for (route, &status) in [D::SET_STATUS, D::CREATE].into_iter().zip(D::RATE_LIMIT_STATUSES) {
        forge.fail_once(route, limit(status));
    }
    world.holdbay("promote 1").ok();
    assert_promoted_once(&world, &forge, &commit);
    assert_eq!(forge.requests_for(D::SET_STATUS), 2);
}

/// GitHub asks for a minute's pause then, so the story ends it by a restart.
pub(crate) fn a_limit_without_headers_is_a_pause_and_not_a_refusal<D: Dialect>() {
    let (mut world, forge, commit) = approved::<D>("");
    let status = D::RATE_LIMIT_STATUSES[0];
    forge.fail_once(D::CREATE, Fault::RateLimit { status, seconds: 60, told_by: Limit::Nothing });
    let mut promote = promote_in_background(&world);
    wait_until("the gateway has met the limit", || world.log().contains(D::RATE_LIMITED));
    assert_eq!(world.state(1), "promoting");

    forge.recover();
    world.restart();
    promote.wait().unwrap();
    wait_until("the promotion is taken up again", || world.state(1) != "promoting");
    assert_promoted_once(&world, &forge, &commit);
}

pub(crate) fn a_long_limit_shows_and_is_respected<D: Dialect>() {
    let (mut world, forge, commit) = approved::<D>("");
    let limit = Fault::RateLimit { status: 429, seconds: 3600, told_by: Limit::Reset };
    forge.fail_once(D::CREATE, limit);
    world.holdbay("promote 1").exits(2).says(D::RATE_LIMITED);
    assert_failure_shows(&world, D::RATE_LIMITED);
    world.holdbay("promote 1").exits(2).says("rate limit");

    // In place of an hour's wait, both sides forget.
    forge.recover();
    world.restart();
    world.holdbay("promote 1").ok();
    assert_promoted_once(&world, &forge, &commit);
}
