//! Reads a model's reply, and above all why it ended: refusals and cut-off replies are HTTP 200.

use genai::chat::{ChatResponse, ContentPart, StopReason};
use holdbay_reviewer::agent::{Reply, Stop, ToolCall, Usage};
use serde_json::Value;

/// Where each API says why a reply ended, the more exact places first.
const REASON_PLACES: [&str; 5] = [
    "/stop_reason",
    "/choices/0/finish_reason",
    "/candidates/0/finishReason",
    "/incomplete_details/reason",
    "/status",
];

pub(super) fn read(response: &ChatResponse) -> serde_json::Result<Reply> {
    let calls = response.content.tool_calls().into_iter().map(|call| ToolCall {
        id: call.call_id.clone(),
        name: call.fn_name.clone(),
        arguments: call.fn_arguments.clone(),
    });
    let body = response.captured_raw_body.as_ref().unwrap_or(&Value::Null);
    let mut content = response.content.clone();
    // Servers that give their thinking under this name may refuse a tool's result without it.
    if let Some(thinking) = body["choices"][0]["message"]["reasoning_content"].as_str() {
        content.push(ContentPart::ReasoningContent(thinking.to_owned()));
    }
    Ok(Reply {
        text: without_thinking(&response.content.texts().concat()).to_owned(),
        tool_calls: calls.collect(),
        stop: stop(body),
        usage: usage(&response.usage),
        payload: serde_json::to_value(content)?,
    })
}

/// genai would take such tags from anywhere, and with them any finding between two quotations.
fn without_thinking(text: &str) -> &str {
    let opened = text.trim_start().strip_prefix("<think>");
    opened.and_then(|rest| rest.split_once("</think>")).map_or(text, |(_, answer)| answer)
}

/// genai cannot read a reply to a blocked prompt, nor one with a broken or cut-off tool call.
pub(super) fn salvage(body: &Value) -> Option<Reply> {
    let mut items = body["output"].as_array().into_iter().flatten();
    let has_call = body.pointer("/choices/0/message/tool_calls/0").is_some()
        || items.any(|item| item["type"] == "function_call");
    let stop = match stop(body) {
        stop @ (Stop::Refusal | Stop::OutputLimit) => stop,
        Stop::End | Stop::ToolCalls if has_call => Stop::BrokenCall,
        _ => return None,
    };
    let count = |names: [&str; 2]| names.iter().find_map(|name| body["usage"][name].as_u64());
    let usage = Usage {
        input_tokens: count(["prompt_tokens", "input_tokens"]).unwrap_or(0),
        cached_input_tokens: 0,
        output_tokens: count(["completion_tokens", "output_tokens"]).unwrap_or(0),
    };
    Some(Reply { text: String::new(), tool_calls: Vec::new(), stop, usage, payload: Value::Null })
}

pub(super) fn stop(body: &Value) -> Stop {
    if is_refusal(body) {
        return Stop::Refusal;
    }
    let reason = REASON_PLACES.iter().find_map(|place| body.pointer(place)?.as_str());
    match StopReason::from(reason.unwrap_or_default().to_owned()) {
        StopReason::Completed(_) => Stop::End,
        StopReason::ToolCall(_) => Stop::ToolCalls,
        StopReason::ContentFilter(_) => Stop::Refusal,
        // A higher output limit would not help with this one.
        StopReason::MaxTokens(name) if name == "model_context_window_exceeded" => Stop::Other(name),
        StopReason::MaxTokens(_) => Stop::OutputLimit,
        StopReason::Other(name) if name == "max_output_tokens" => Stop::OutputLimit,
        StopReason::Other(name) if name == "MALFORMED_FUNCTION_CALL" => Stop::BrokenCall,
        StopReason::StopSequence(name) | StopReason::Other(name) => Stop::Other(name),
    }
}

/// These come with an ordinary reason or with none, and genai passes over them.
fn is_refusal(body: &Value) -> bool {
    let has_text =
        |place| body.pointer(place).and_then(Value::as_str).is_some_and(|it| !it.is_empty());
    let items = body["output"].as_array().into_iter().flatten();
    let mut parts = items.filter_map(|item| item["content"].as_array()).flatten();
    has_text("/choices/0/message/refusal")
        || has_text("/promptFeedback/blockReason")
        || parts.any(|part| part["type"] == "refusal")
}

fn usage(usage: &genai::chat::Usage) -> Usage {
    let count = |tokens: Option<i32>| tokens.and_then(|it| it.try_into().ok()).unwrap_or(0);
    let cached = usage.prompt_tokens_details.as_ref().and_then(|details| details.cached_tokens);
    let thinking = usage.completion_tokens_details.as_ref().and_then(|it| it.reasoning_tokens);
    Usage {
        input_tokens: count(usage.prompt_tokens),
        cached_input_tokens: count(cached),
        output_tokens: count(usage.completion_tokens.or(thinking)),
    }
}
