//! A change's page with test evidence, from a report that the story writes.

use super::driver::Browser;
use crate::support::{World, wait_until};

pub(super) const SCRIPTED_TESTS: &str = r#"
[repos.app.tests]
command = """echo "<testsuite><testcase name='old'/>$(cat tests/cases)</testsuite>" >r.xml"""
report = 'r.xml'
"#;

/// Opens a change whose report has these `testcase` elements more than its base's.
pub(super) fn with_evidence(world: &World, cases: &str) -> Browser {
    let agent = world.agent("fix");
    agent.write("tests/cases", cases).commit("Add tests");
    agent.push();
    wait_until("the tests have run", || !world.json("show 1")["test_evidence"].is_null());
    let browser = Browser::signed_in(world);
    browser.open("/changes/1");
    browser.sees("#evidence", "Failing");
    browser
}
