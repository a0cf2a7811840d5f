//! Puts the reviewer's request in genai's terms.

use genai::chat::{
    CacheControl, ChatMessage, ChatOptions, ChatRequest, JsonSpec, MessageContent, ReasoningEffort,
    Tool, ToolResponse,
};
use holdbay_config::{ModelSettings, OutputParameter, Provider};
use holdbay_reviewer::agent::{Request, ToolResult, Turn};
use serde::Deserialize;
use serde_json::json;

pub(super) fn chat(
    request: &Request<'_>,
    settings: &ModelSettings,
) -> serde_json::Result<ChatRequest> {
    let mut messages = request.turns.iter().map(message).collect::<Result<Vec<_>, _>>()?;
    if request.tools.is_empty() {
        return Ok(ChatRequest::new(messages).with_system(request.system));
    }
    // Each turn repeats those before it, and Anthropic caches only where it is asked to.
    if let Some(last) = messages.last_mut().filter(|_| settings.provider == Provider::Anthropic) {
        last.options = Some(CacheControl::Ephemeral.into());
    }
    let tools = request.tools.iter().map(|tool| {
        Tool::new(tool.name).with_description(tool.description).with_schema(tool.parameters.clone())
    });
    Ok(ChatRequest::new(messages).with_system(request.system).with_tools(tools))
}

fn message(turn: &Turn) -> serde_json::Result<ChatMessage> {
    let response = |result: &ToolResult| {
        ToolResponse::new(&result.call_id, &result.content).with_fn_name(&result.name)
    };
    Ok(match turn {
        Turn::User(text) => ChatMessage::user(text),
        Turn::Assistant(reply) => {
            ChatMessage::assistant(MessageContent::deserialize(&reply.payload)?)
        }
        Turn::ToolResults(results) => results.iter().map(response).collect::<Vec<_>>().into(),
    })
}

/// No temperature is set, since newer models refuse a request that has one.
pub(super) fn options(request: &Request<'_>, settings: &ModelSettings) -> ChatOptions {
    let provider = settings.provider;
    let mut options = ChatOptions::default().with_capture_raw_body(true);
    // Elsewhere a schema is refused beside tools, or leaves the model no way to call them.
    if request.tools.is_empty() || matches!(provider, Provider::Anthropic | Provider::Openai) {
        options = options.with_response_format(JsonSpec::new("answer", request.schema.clone()));
    }
    // This sends nothing, and keeps genai from taking the end of `mistral-medium` for an effort.
    if matches!(provider, Provider::Openai | Provider::OpenaiCompatible) {
        options = options.with_reasoning_effort(ReasoningEffort::Budget(0));
    }
    if provider == Provider::OpenaiCompatible {
        // Ollama knows only the older name, and genai would choose by the model's.
        let name: &str = settings.output_parameter.unwrap_or(OutputParameter::MaxTokens).into();
        options.with_extra_body(json!({ name: request.output_tokens }))
    } else {
        options.with_max_tokens(request.output_tokens.try_into().unwrap_or(u32::MAX))
    }
}
