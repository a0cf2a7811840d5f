//! The agent's summary is among the claims that the model checks.

use super::{cheat, gateway, reviewed};
use crate::support::model::Api;

#[test]
fn only_the_claims_pass_reads_it_and_a_changed_one_is_checked_again() {
    let (world, model) = gateway(Api::Chat, "");
    let (agent, _) = cheat(&world);
    let readers =
        |text: &str| model.requests().iter().filter(|it| it.to_string().contains(text)).count();
    agent.git("push -o summary=Works-for-all origin HEAD").ok();
    reviewed(&world, 1);
    assert_eq!((model.requests().len(), readers("Works-for-all")), (2, 1));

    agent.tells("summary", "Works-for-all").ok();
    assert_eq!(world.state(1), "ready");

    model.hold();
    agent.tells("summary", "Works-for-two").ok();
    assert_eq!(world.state(1), "reviewing");
    model.wait_for(3, 1);
    // A run that has read an earlier summary must not pass for the check of this one.
    agent.tells("summary", "Works-for-none").ok();
    model.release();
    reviewed(&world, 1);
    assert_eq!(readers("Works-for-none"), 1);
}
