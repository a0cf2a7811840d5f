//! The form of each provider's replies.

use axum::http::HeaderMap;
use serde_json::{Value, json};

/// Seals the thinking that comes before a tool call. It must come back as it went.
pub(crate) const SIGNATURE: &str = "c2lnbmVk";
pub(super) const OUTPUT_TOKENS: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Api {
    Anthropic,
    /// OpenAI's chat completions, as compatible servers speak them.
    Chat,
    Responses,
    Gemini,
}

impl Api {
    pub(super) fn provider(self) -> &'static str {
        match self {
            Self::Anthropic => "anthropic",
            Self::Chat => "openai-compatible",
            Self::Responses => "openai",
            Self::Gemini => "gemini",
        }
    }

    pub(super) fn path(self) -> &'static str {
        match self {
            Self::Anthropic => "/v1/messages",
            Self::Chat => "/v1/chat/completions",
            Self::Responses => "/v1/responses",
            Self::Gemini => "/v1beta/models/scripted:generateContent",
        }
    }

    pub(super) fn key_in(self, headers: &HeaderMap) -> &str {
        let (name, prefix) = match self {
            Self::Anthropic => ("x-api-key", ""),
            Self::Chat | Self::Responses => ("authorization", "Bearer "),
            Self::Gemini => ("x-goog-api-key", ""),
        };
        headers.get(name).and_then(|it| it.to_str().ok()?.strip_prefix(prefix)).unwrap_or_default()
    }

    /// With no `reason`, it ends cleanly.
    pub(super) fn text(self, answer: &Value, reason: Option<&str>, tokens: usize) -> Value {
        let text = answer.to_string();
        let (content, clean) = match self {
            Self::Anthropic => (json!([thinking(), { "type": "text", "text": text }]), "end_turn"),
            Self::Chat => (json!({ "role": "assistant", "content": text }), "stop"),
            Self::Responses => {
                let content = json!([{ "type": "output_text", "text": text }]);
                (json!([{ "type": "message", "content": content }]), "completed")
            }
            Self::Gemini => (json!([{ "text": text }]), "STOP"),
        };
        self.reply(&content, reason.unwrap_or(clean), tokens)
    }

    pub(super) fn call(self, name: &str, arguments: &Value, tokens: usize) -> Value {
        let as_text = arguments.to_string();
        let (content, reason) = match self {
            Self::Anthropic => {
                let call =
                    json!({ "type": "tool_use", "id": "c1", "name": name, "input": arguments });
                (json!([thinking(), call]), "tool_use")
            }
            Self::Chat => {
                let function = json!({ "name": name, "arguments": as_text });
                let call = json!({ "type": "function", "id": "c1", "function": function });
                (
                    json!({ "role": "assistant", "content": null, "tool_calls": [call] }),
                    "tool_calls",
                )
            }
            Self::Responses => {
                let thinking = json!({ "type": "reasoning", "encrypted_content": SIGNATURE });
                let call = json!({
                    "type": "function_call", "call_id": "c1", "name": name, "arguments": as_text,
                });
                (json!([thinking, call]), "completed")
            }
            Self::Gemini => {
                let call = json!({ "name": name, "args": arguments });
                (json!([{ "functionCall": call, "thoughtSignature": SIGNATURE }]), "STOP")
            }
        };
        self.reply(&content, reason, tokens)
    }

    fn reply(self, content: &Value, reason: &str, tokens: usize) -> Value {
        match self {
            // Anthropic counts what it had cached apart from the rest.
            Self::Anthropic => json!({
                "content": content,
                "stop_reason": reason,
                "usage": {
                    "input_tokens": 1,
                    "cache_read_input_tokens": tokens - 1,
                    "output_tokens": OUTPUT_TOKENS,
                },
            }),
            Self::Chat => json!({
                "choices": [{ "message": content, "finish_reason": reason }],
                "usage": { "prompt_tokens": tokens, "completion_tokens": OUTPUT_TOKENS },
            }),
            Self::Responses => json!({
                "id": "r1",
                "model": "scripted",
                "status": reason,
                "output": content,
                "usage": { "input_tokens": tokens, "output_tokens": OUTPUT_TOKENS },
            }),
            Self::Gemini => json!({
                "candidates": [{ "content": { "parts": content }, "finishReason": reason }],
                "usageMetadata": { "promptTokenCount": tokens, "candidatesTokenCount": OUTPUT_TOKENS },
            }),
        }
    }
}

fn thinking() -> Value {
    json!({ "type": "thinking", "thinking": "Let me see.", "signature": SIGNATURE })
}
