//! The record of what was said in a review, for people to read.
//!
//! All text in it is masked and free of control characters, but written by an agent or a model.

use serde::{Deserialize, Serialize};
use strum::{Display, IntoStaticStr};

use super::Usage;
use crate::text;

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Transcript {
    /// The model's name.
    pub model: String,
    pub conversations: Vec<Conversation>,
}

/// The review of one part of a change, or of its claims.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Conversation {
    pub title: String,
    /// Whether it took place in an earlier review, and cost this one nothing.
    pub is_cached: bool,
    pub usage: Usage,
    pub messages: Vec<Message>,
    /// Why it gave no result.
    pub failure: Option<String>,
}

impl Conversation {
    pub(super) fn record(&mut self, speaker: Speaker, text: &str) {
        self.messages.push(Message { speaker, text: text::safe_lines(text) });
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Message {
    pub speaker: Speaker,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, Display, IntoStaticStr)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Speaker {
    Instructions,
    Prompt,
    Model,
    ToolCall,
    ToolResult,
}
