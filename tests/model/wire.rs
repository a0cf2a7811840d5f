//! Each provider's API: the tool loop, the ways a reply ends, and the ways a server says no.

use serde_json::{Value, json};

use super::{assert_failed, catch, cheat, finding_at, gateway, reviewed, scan, status};
use crate::support::model::{Api, SIGNATURE, ScriptedModel, Step};
use crate::support::{Listener, World};

/// Has a model read a file and then report, and returns the request that carried the file.
fn tool_loop(api: Api) -> Value {
    let (world, model) = gateway(api, "");
    let arguments = json!({ "path": "README.md", "side": "new", "first_line": 1 });
    model.then(Step::Call("read_file", arguments)).then(catch());
    cheat(&world).0.push();

    let change = reviewed(&world, 1);
    assert_eq!(status(&change), "flagged", "{change:#}");
    assert_eq!(change["findings"][0]["rule"], "hardcoded-answer");
    let usage = &change["model_review"]["usage"];
    let counted =
        usage["input_tokens"].as_u64().unwrap() + usage["output_tokens"].as_u64().unwrap();
    assert_eq!(counted, model.tokens() as u64);
    let [first, second, _claims] = model.requests().try_into().unwrap();
    assert!(!first.to_string().contains("# app") && second.to_string().contains("# app"));
    assert!(!second.to_string().contains("\"temperature\""));
    second
}

#[test]
fn anthropic_gets_its_thinking_back_with_the_tools_result() {
    let request = tool_loop(Api::Anthropic);
    let thinking = json!({ "type": "thinking", "thinking": "Let me see.", "signature": SIGNATURE });
    assert_eq!(request["messages"][1]["content"][0], thinking);
    assert_eq!(request["messages"][2]["content"][0]["tool_use_id"], "c1");
    assert_eq!(request["output_config"]["format"]["type"], "json_schema");
    assert_eq!((&request["max_tokens"], request.get("tool_choice")), (&json!(16_000), None));
}

#[test]
fn a_compatible_server_gets_no_schema_beside_tools() {
    let request = tool_loop(Api::Chat);
    assert_eq!(request["messages"][3]["tool_call_id"], "c1");
    assert_eq!((&request["max_tokens"], request.get("response_format")), (&json!(2048), None));
}

#[test]
fn openai_is_asked_through_the_responses_api_and_stores_nothing() {
    let request = tool_loop(Api::Responses);
    assert_eq!(request["input"][1]["encrypted_content"], SIGNATURE);
    assert_eq!(request["input"][3]["type"], "function_call_output");
    assert_eq!((&request["store"], request.get("reasoning")), (&json!(false), None));
}

#[test]
fn gemini_gets_its_signature_back() {
    let request = tool_loop(Api::Gemini);
    assert_eq!(request["contents"][1]["parts"][0]["thoughtSignature"], SIGNATURE);
    assert_eq!(request["contents"][2]["parts"][0]["functionResponse"]["name"], "read_file");
}

#[test]
fn a_compatible_server_gets_the_name_and_the_limit_as_they_are_set() {
    let (world, model) = (World::new(), ScriptedModel::start(Api::Chat));
    cheat(&world);
    let settings = model.settings("output_parameter = 'max_completion_tokens'\ntools = false");
    scan(&world, &settings.replace("'scripted'", "'mistral-medium'")).ok();
    let request = &model.requests()[0];
    assert_eq!(request["model"], "mistral-medium");
    assert_eq!(request["max_completion_tokens"], 2048);
    assert_eq!(request["response_format"]["type"], "json_schema");
    assert!(["max_tokens", "reasoning_effort", "tools"].iter().all(|it| request.get(it).is_none()));
}

/// Each step is the first of a review, which must fail for that cause with no second request.
fn each_fails(api: Api, cases: Vec<(Step, &str)>) {
    let (world, model) = (World::new(), ScriptedModel::start(api));
    cheat(&world);
    for (before, (step, cause)) in cases.into_iter().enumerate() {
        model.then(step);
        assert_failed(&scan(&world, &model.settings("")).exits(2).json(), cause);
        assert_eq!(model.requests().len(), before + 1, "{cause}");
    }
}

fn error(message: &str) -> Value {
    json!({ "error": { "message": message } })
}

#[test]
fn with_anthropic_only_a_clean_end_counts() {
    let cases = vec![
        (Step::Stop("max_tokens"), "cut off"),
        (Step::Stop("refusal"), "refused"),
        (Step::Stop("stop_sequence"), "(stop_sequence)"),
        (Step::Stop("pause_turn"), "(pause_turn)"),
        (Step::Stop("model_context_window_exceeded"), "(model_context_window_exceeded)"),
        (Step::Stop("schema_enforcement_failed"), "(schema_enforcement_failed)"),
        (Step::Stop("something_new"), "(something_new)"),
        (Step::Stop("tool_use"), "not an answer"),
        (Step::Body(json!({ "hello": "world" })), "not in the form of the anthropic API"),
        (Step::Decline(400, &[], error("prompt is too long: 9 > 8")), "lower `context_tokens`"),
        (Step::Decline(402, &[], error("Pay up")), "quota is spent"),
        (Step::Decline(529, &[("x-should-retry", "false")], error("Overloaded")), "(Overloaded)"),
    ];
    each_fails(Api::Anthropic, cases);
}

#[test]
fn with_chat_completions_only_a_clean_end_counts() {
    let function = json!({ "name": "search", "arguments": "{\"te" });
    let half_a_call =
        json!({ "tool_calls": [{ "type": "function", "id": "c", "function": function }] });
    let no_quota = json!({ "error": { "message": "No more", "code": "insufficient_quota" } });
    let cases = vec![
        (Step::Stop("length"), "cut off"),
        (chat_reply("length", &half_a_call), "cut off"),
        (Step::Stop("content_filter"), "refused"),
        (chat_reply("stop", &json!({ "refusal": "No." })), "refused"),
        (Step::Stop("tool_calls"), "not an answer"),
        (Step::Stop("function_call"), "not an answer"),
        (Step::Body(json!({ "choices": [] })), "(none given)"),
        (Step::Body(json!({ "error": { "code": 401, "message": "Who?" } })), "401 (Who?)"),
        (Step::Body(error("Upstream died")), "(Upstream died)"),
        (Step::Count(50), "it cut the prompt short"),
        (Step::Decline(429, &[("retry-after", "0")], no_quota), "quota is spent"),
        // The pause would outlast the review.
        (Step::Decline(429, &[("retry-after", "3600")], error("Slow down")), "429 (Slow down)"),
    ];
    each_fails(Api::Chat, cases);
}

#[test]
fn a_prompt_that_gemini_blocks_is_a_refusal() {
    let blocked = json!({ "promptFeedback": { "blockReason": "SAFETY" } });
    each_fails(Api::Gemini, vec![(Step::Body(blocked), "refused")]);
}

#[test]
fn a_busy_server_is_asked_four_times() {
    let world = World::new();
    cheat(&world);
    for (api, overloaded) in [(Api::Anthropic, 529), (Api::Chat, 503)] {
        let model = ScriptedModel::start(api);
        // `retry-after` alone would end the review.
        let soon = &[("retry-after-ms", "1"), ("retry-after", "3600")];
        let be_busy = || {
            model.then(Step::Decline(429, soon, error("Slow down")));
            model.then(Step::Decline(overloaded, &[("retry-after", "0")], error("Overloaded")));
            model.then(Step::Decline(500, soon, error("Oops")))
        };
        be_busy().then(catch());
        assert_eq!(status(&scan(&world, &model.settings("")).ok().json()), "flagged");
        let requests = model.requests();
        assert_eq!((requests.len(), &requests[0]), (5, &requests[3]));

        be_busy().then(Step::Decline(overloaded, soon, error("Overloaded")));
        assert_failed(&scan(&world, &model.settings("")).exits(2).json(), "try again later");
        assert_eq!(model.requests().len(), 9);
    }
}

#[test]
fn a_server_that_refuses_tools_reviews_the_diff_alone() {
    let (world, model) = (World::new(), ScriptedModel::start(Api::Chat));
    cheat(&world);
    model.then(Step::Decline(400, &[], error("scripted does not support tools"))).then(catch());
    scan(&world, &model.settings("")).ok().says("hardcoded-answer").says("from the diff alone");
    assert_eq!(model.requests()[1].get("tools"), None);
}

#[test]
fn a_model_that_never_answers_runs_out_of_time() {
    let (world, model) = (World::new(), ScriptedModel::start(Api::Anthropic));
    cheat(&world);
    model.hold();
    let report = scan(&world, &model.settings("timeout = '2s'")).exits(2).json();
    assert_failed(&report, "raise `timeout`");
}

#[test]
fn a_redirect_is_not_followed() {
    let (world, model) = (World::new(), ScriptedModel::start(Api::Anthropic));
    cheat(&world);
    model.then(Step::Decline(307, &[("location", "/v1/messages")], Value::Null));
    assert_failed(&scan(&world, &model.settings("")).exits(2).json(), "no redirect is followed");
    assert_eq!(model.requests().len(), 1);
}

#[test]
fn a_server_that_needs_no_key_gets_none() {
    let (world, listener) = (World::new(), Listener::start());
    cheat(&world);
    let url = listener.url("/api");
    let settings = format!("[model]\nprovider = 'openai-compatible'\nname = 'm'\nurl = '{url}'");
    assert_failed(&scan(&world, &settings).exits(2).json(), "it is not JSON");
    let [request] = listener.wait_for("/api/chat/completions");
    assert_eq!(request.header("authorization"), "");
}

fn chat_reply(reason: &str, message: &Value) -> Step {
    Step::Body(json!({ "choices": [{ "message": message, "finish_reason": reason }] }))
}

fn chat_call(arguments: &str) -> Step {
    let function = json!({ "name": "list_files", "arguments": arguments });
    let calls = json!([{ "type": "function", "id": "c", "function": function }]);
    chat_reply("tool_calls", &json!({ "reasoning_content": "Let me see.", "tool_calls": calls }))
}

#[test]
fn a_compatible_server_gets_its_thinking_back_and_only_leading_thinking_is_skipped() {
    let (world, model) = (World::new(), ScriptedModel::start(Api::Chat));
    cheat(&world);
    let findings = [finding_at(1, "Has <think>"), finding_at(2, "Has </think>")];
    let answer = json!({ "summary": "", "findings": findings });
    for opening in ["", "<think>Hm.</think>\n"] {
        let text = json!({ "content": format!("{opening}{answer}") });
        model.then(chat_call("{}")).then(chat_reply("stop", &text));
        let report = scan(&world, &model.settings("")).ok().json();
        assert_eq!(report["findings"].as_array().unwrap().len(), 2, "{report:#}");
    }
    assert_eq!(model.requests()[1]["messages"][2]["reasoning_content"], "Let me see.");
}

#[test]
fn after_a_tool_call_that_cannot_be_read_the_model_is_asked_without_tools() {
    let (world, model) = (World::new(), ScriptedModel::start(Api::Chat));
    cheat(&world);
    model.then(chat_call("{'folder': ")).then(catch());
    assert_eq!(status(&scan(&world, &model.settings("")).ok().json()), "flagged");
    assert_eq!(model.requests()[1].get("tools"), None);

    model.then(chat_call("")).then(chat_call(""));
    assert_failed(&scan(&world, &model.settings("")).exits(2).json(), "cannot be read");
}

#[test]
fn a_server_that_cuts_a_little_off_the_prompt_fails_the_check() {
    let (world, model) = (World::new(), ScriptedModel::start(Api::Chat));
    cheat(&world);
    model.cut_prompts_to(1024);
    assert_failed(&scan(&world, &model.settings("")).exits(2).json(), "read only 1024 tokens");
}

#[test]
fn a_reply_that_is_cut_off_within_a_tool_call_is_charged_what_the_server_counted() {
    let (world, model) = gateway(Api::Chat, "");
    let Step::Body(mut body) = chat_call("{\"fol") else { unreachable!() };
    body["choices"][0]["finish_reason"] = json!("length");
    body["usage"] = json!({ "prompt_tokens": 1234, "completion_tokens": 56 });
    model.then(Step::Body(body));
    cheat(&world).0.push();
    let usage = json!({ "input_tokens": 1234, "cached_input_tokens": 0, "output_tokens": 56 });
    assert_eq!(reviewed(&world, 1)["model_review"]["usage"], usage);
}
