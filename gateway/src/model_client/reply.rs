//! Reads a model's reply, and above all why it ended: refusals and cut-off replies are HTTP 200.

use genai::chat::{ChatResponse, StopReason};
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
    Ok(Reply {
        text: response.content.texts().concat(),
        tool_calls: calls.collect(),
        stop: stop(response.captured_raw_body.as_ref().unwrap_or(&Value::Null)),
        usage: usage(&response.usage),
        payload: serde_json::to_value(&response.content)?,
    })
}

/// genai cannot read a reply to a blocked prompt, nor one that was cut off within a tool call.
pub(super) fn salvage(error: &genai::Error) -> Option<Reply> {
    let genai::Error::ChatResponseGeneration { response_body, .. } = error else { return None };
    let stop = stop(response_body);
    matches!(stop, Stop::Refusal | Stop::OutputLimit).then(|| Reply {
        text: String::new(),
        tool_calls: Vec::new(),
        stop,
        usage: Usage::default(),
        payload: Value::Null,
    })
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
