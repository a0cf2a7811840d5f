//! What the reviewer needs from its caller: a model to ask, and a place to keep answers.

use std::iter::Sum;
use std::ops::AddAssign;
use std::time::Duration;

use holdbay_config::Prices;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A language model behind some API. Retries, the daily budget and cancellation are its business.
pub trait Model {
    fn complete(&self, request: &Request<'_>) -> Result<Reply, ModelError>;
}

/// Keeps the results of earlier reviews. Losing an entry costs tokens and nothing else.
///
/// A key is 64 hex digits. A value is JSON that holds only masked text, and replaces any before it.
pub trait Cache {
    fn get(&self, key: &str) -> Option<String>;
    fn put(&self, key: &str, value: &str);
}

/// A cache that keeps nothing.
pub struct NoCache;

impl Cache for NoCache {
    fn get(&self, _key: &str) -> Option<String> {
        None
    }

    fn put(&self, _key: &str, _value: &str) {}
}

#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    pub system: &'a str,
    /// Begins with [`Turn::User`]. With no `tools`, that is the only turn.
    pub turns: &'a [Turn],
    pub tools: &'a [Tool],
    /// The JSON schema of the answer. A back end that cannot take it together with tools leaves
    /// it out while there are some.
    pub schema: &'a Value,
    pub output_tokens: u64,
    /// For this request and all its retries.
    pub time_left: Duration,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Turn {
    User(String),
    Assistant(Reply),
    /// One for each call in the turn before.
    ToolResults(Vec<ToolResult>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    /// A JSON schema in which every field is required.
    pub parameters: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    pub arguments: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ToolResult {
    pub call_id: String,
    /// The tool's name.
    pub name: String,
    pub content: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reply {
    /// Without any thinking.
    pub text: String,
    pub tool_calls: Vec<ToolCall>,
    pub stop: Stop,
    /// All zero if the server reports none.
    pub usage: Usage,
    /// Whatever the back end needs to send this turn back unchanged, such as signed thinking.
    /// The reviewer neither reads nor stores it.
    pub payload: Value,
}

/// Why a reply ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The model had finished. Some servers also say this after tool calls.
    End,
    ToolCalls,
    /// With a tool call that cannot be read, as when its arguments are not JSON.
    BrokenCall,
    OutputLimit,
    /// By the model, or by the provider's filter.
    Refusal,
    /// As the server names it. Empty if it gave no reason.
    Other(String),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub struct Usage {
    /// All of the prompt, with what the provider read from its cache or wrote to it.
    pub input_tokens: u64,
    /// The part of `input_tokens` that the provider read from its cache.
    pub cached_input_tokens: u64,
    /// Thinking included.
    pub output_tokens: u64,
}

impl Usage {
    pub fn total(self) -> u64 {
        self.input_tokens.saturating_add(self.output_tokens)
    }

    #[expect(clippy::cast_precision_loss, reason = "counts are exact up to 2^53")]
    pub fn cost(self, prices: Prices) -> f64 {
        let fresh = self.input_tokens.saturating_sub(self.cached_input_tokens);
        let millionths = fresh as f64 * prices.input
            + self.cached_input_tokens as f64 * prices.cached_input.unwrap_or(prices.input)
            + self.output_tokens as f64 * prices.output;
        millionths / 1e6
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, more: Self) {
        self.input_tokens = self.input_tokens.saturating_add(more.input_tokens);
        self.cached_input_tokens =
            self.cached_input_tokens.saturating_add(more.cached_input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(more.output_tokens);
    }
}

impl Sum for Usage {
    fn sum<I: Iterator<Item = Self>>(usages: I) -> Self {
        let mut total = Self::default();
        usages.for_each(|usage| total += usage);
        total
    }
}

/// Why there is no reply. Each text is a clause for the check's detail, and never holds the key.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ModelError {
    #[error("the prompt is too long for the model: lower `context_tokens` to what it takes")]
    PromptTooLong,
    /// The reviewer asks again without tools.
    #[error("the server has no tool calls")]
    ToolsUnsupported,
    #[error("{0}")]
    BudgetSpent(String),
    #[error("the review was cancelled")]
    Cancelled,
    #[error("{0}")]
    Failed(String),
}
