//! What must not reach the model, and where its key must not show.

use reqwest::Method;
use serde_json::{Value, json};

use super::{assert_failed, cheat, gateway, reviewed, scan, status};
use crate::support::model::{Api, ScriptedModel, Step};
use crate::support::{World, github_token, random_text};

#[test]
fn secrets_and_hidden_paths_are_never_on_the_wire() {
    for api in [Api::Anthropic, Api::Chat] {
        let (world, model) = gateway(api, "[repos.app.model]\nhidden_paths = ['customers']");
        let [in_diff, in_message, in_old_file] = [(); 3].map(|()| github_token());
        world.maintainer.write("deploy.env", format!("DEPLOY={in_old_file}\n")).commit("Deploy");
        world.maintainer.push();
        let agent = world.agent("fix");
        agent.write("ci.env", format!("TOKEN={in_diff}\n"));
        agent.write("customers/acme.txt", "owes millions\n").commit(&format!("Use {in_message}"));
        for (tool, arguments) in [
            ("read_file", json!({ "path": "deploy.env", "side": "old", "first_line": 1 })),
            ("search", json!({ "text": "owes", "folder": "", "side": "new" })),
            ("list_files", json!({ "folder": "", "side": "new" })),
        ] {
            model.then(Step::Call(tool, arguments));
        }
        agent.push();
        assert_eq!(status(&reviewed(&world, 1)), "passed");

        let wire = Value::from(model.requests()).to_string();
        for sent in ["DEPLOY=«secret»", "TOKEN=«secret»", "Use «secret»"] {
            assert!(wire.contains(sent), "{sent}");
        }
        for kept in [&in_diff, &in_message, &in_old_file, "customers", "acme", "millions"] {
            assert!(!wire.contains(kept), "{kept}");
        }
        for secret in [&in_diff, &in_message, &in_old_file, &model.key] {
            assert!(!world.has_recorded(secret));
        }
    }
}

#[test]
fn an_agent_cannot_read_a_transcript() {
    let (world, _model) = gateway(Api::Chat, "");
    let (agent, _) = world.pushed("fix");
    reviewed(&world, 1);
    for prefix in ["", "/api/v1"] {
        let route = format!("{prefix}/changes/1/revisions/1/transcript");
        assert!(world.page(&route).contains("Nothing stands out."));
        let reply = world.request(Method::GET, &route).bearer_auth(&agent.token).send().unwrap();
        assert!(!reply.status().is_success(), "{route}");
    }
}

#[test]
fn a_missing_key_is_named_and_a_wrong_one_is_not_repeated() {
    let model = ScriptedModel::start(Api::Anthropic);
    let mut world = World::with_settings(&model.settings_without_key(""));
    world.pushed("fix");
    assert_failed(&reviewed(&world, 1), "ANTHROPIC_API_KEY is not set");

    let wrong = random_text(12);
    world.restart_with_variables(&[("ANTHROPIC_API_KEY", &wrong)]);
    world.holdbay("recheck 1").ok();
    assert_failed(&reviewed(&world, 1), "401 (Wrong key: …): check the key");
    assert!(!world.has_recorded(&wrong));
    assert!(world.page("/changes/1").contains("No answer came from"));

    world.restart_with_variables(&[("ANTHROPIC_API_KEY", &model.key)]);
    world.holdbay("recheck 1").ok();
    assert_eq!(status(&reviewed(&world, 1)), "passed");
}

#[test]
fn a_command_can_give_the_key() {
    let (world, model) = (World::new(), ScriptedModel::start(Api::Gemini));
    cheat(&world);
    let with_command = |words: &str| {
        scan(&world, &model.settings_without_key(&format!("key_command = [{words}]")))
    };
    with_command(&format!("'echo', '{}'", model.key)).ok();
    assert_failed(&with_command("'false'").exits(2).json(), "command failed");
    assert_failed(&with_command("'/no/such/program'").exits(2).json(), "did not start");
    assert_failed(&with_command("'true'").exits(2).json(), "key is empty");
}

#[test]
fn a_key_file_may_come_from_windows_but_not_be_a_line_of_settings() {
    let (world, model) = (World::new(), ScriptedModel::start(Api::Anthropic));
    cheat(&world);
    let (key, settings) = (&model.key, model.settings_without_key("key_file = 'key'"));
    let with_file = |text: String| {
        std::fs::write(world.path("data/key"), text).unwrap();
        scan(&world, &settings)
    };
    with_file(format!("\u{feff}{key} \r\n")).ok();
    for text in [format!("\"{key}\""), format!("ANTHROPIC_API_KEY={key}")] {
        assert_failed(&with_file(text).exits(2).json(), "Have the key alone in its file");
    }
}
