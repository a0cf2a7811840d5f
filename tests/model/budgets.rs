//! What a review, and a day of them, may cost.

use serde_json::json;

use super::{assert_failed, cheat, gateway, reviewed, status};
use crate::support::model::{Api, Step};

#[test]
fn a_revisions_budget_ends_a_model_that_keeps_looking() {
    let (world, model) = gateway(Api::Chat, "tokens_per_revision = 6000\nturns = 50");
    for _ in 0..50 {
        model.then(Step::Call("list_files", json!({ "folder": "", "side": "new" })));
    }
    cheat(&world).0.push();
    assert_failed(&reviewed(&world, 1), "raise `tokens_per_revision`");
    assert!((1..=6000).contains(&model.tokens()), "{}", model.tokens());
}

#[test]
fn requests_under_way_count_against_the_days_budget_at_their_highest() {
    // Room for two replies of the longest sort, but not for three.
    let (world, model) = gateway(Api::Anthropic, "output_tokens = 30000\ntokens_per_day = 89000");
    model.hold();
    world.pushed("one");
    world.pushed("two");
    model.wait_for(2, 2);
    world.pushed("three");
    assert_failed(&reviewed(&world, 3), "raise `tokens_per_day`");
    assert_eq!(model.requests().len(), 2);

    model.release();
    assert_eq!([1, 2].map(|change| status(&reviewed(&world, change)) == "passed"), [true; 2]);
    world.holdbay("recheck 3").ok();
    assert_eq!(status(&reviewed(&world, 3)), "passed");
}

#[test]
fn what_the_day_has_cost_is_not_forgotten_in_a_restart() {
    let (mut world, model) = gateway(Api::Anthropic, "tokens_per_day = 100000");
    model.then(Step::Count(90_000));
    world.pushed("one");
    assert_failed(&reviewed(&world, 1), "Today's budget of 100000 tokens");
    world.restart();
    world.pushed("two");
    assert_failed(&reviewed(&world, 2), "Today's budget of 100000 tokens");
    assert_eq!(model.requests().len(), 1);
}
