//! What a model says of a revision. A branch can steer those words, so treat them as an agent's.

use holdbay_gateway::model;
use holdbay_reviewer::agent;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::change::converted;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ModelReview {
    pub model: String,
    pub summary: String,
    pub look_first: Vec<Pointer>,
    /// Of every run on this revision.
    pub usage: Usage,
    pub cost: Option<f64>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Pointer {
    pub path: String,
    pub line: u32,
    pub side: String,
    pub reason: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Usage {
    pub input_tokens: u64,
    pub cached_input_tokens: u64,
    pub output_tokens: u64,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Transcript {
    pub model: String,
    pub conversations: Vec<Conversation>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Conversation {
    pub title: String,
    /// It took place in an earlier review.
    pub cached: bool,
    pub usage: Usage,
    pub messages: Vec<Message>,
    pub failure: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Message {
    /// `instructions`, `prompt`, `model`, `tool-call` or `tool-result`.
    pub speaker: String,
    pub text: String,
}

impl From<model::ModelReview> for ModelReview {
    fn from(review: model::ModelReview) -> Self {
        Self {
            model: review.model,
            summary: review.summary,
            look_first: converted(review.look_first),
            usage: review.usage.into(),
            cost: review.cost,
        }
    }
}

impl From<agent::Pointer> for Pointer {
    fn from(agent::Pointer { path, line, side, reason }: agent::Pointer) -> Self {
        Self { path, line, side: side.to_string(), reason }
    }
}

impl From<agent::Usage> for Usage {
    fn from(usage: agent::Usage) -> Self {
        let agent::Usage { input_tokens, cached_input_tokens, output_tokens } = usage;
        Self { input_tokens, cached_input_tokens, output_tokens }
    }
}

impl From<agent::Transcript> for Transcript {
    fn from(transcript: agent::Transcript) -> Self {
        Self { model: transcript.model, conversations: converted(transcript.conversations) }
    }
}

impl From<agent::Conversation> for Conversation {
    fn from(conversation: agent::Conversation) -> Self {
        Self {
            title: conversation.title,
            cached: conversation.is_cached,
            usage: conversation.usage.into(),
            messages: converted(conversation.messages),
            failure: conversation.failure,
        }
    }
}

impl From<agent::Message> for Message {
    fn from(message: agent::Message) -> Self {
        Self { speaker: message.speaker.to_string(), text: message.text }
    }
}
