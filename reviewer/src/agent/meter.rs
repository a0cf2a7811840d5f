//! Makes each request within the review's time and budget, and lets only whole replies through.

use std::time::Instant;

use holdbay_config::{ModelSettings, Provider};
use serde_json::Value;

use super::size::{fewest_tokens, is_round, likely_tokens};
use super::{Conversation, Model, ModelError, Reply, Request, Speaker, Stop, Tool, Turn, Usage};

/// No answer fits in less.
const LEAST_OUTPUT_TOKENS: u64 = 128;
/// Only the count of that request's prompt matters, but some servers refuse a lower limit.
const PROBE_OUTPUT_TOKENS: u64 = 16;
/// Several tokens to any tokeniser.
const PADDING: &str = "\nThis line tests whether the whole prompt is read.";

/// Why a question has no answer.
#[derive(Debug, thiserror::Error)]
pub(super) enum Failure {
    #[error(transparent)]
    Model(#[from] ModelError),
    #[error("the time ran out: raise `timeout`, or split the change")]
    OutOfTime,
    #[error("the budget of {0} tokens is spent: raise `tokens_per_revision`, or split the change")]
    OutOfTokens(u64),
    #[error("the model refused to answer")]
    Refused,
    #[error("the reply was cut off at {0} tokens: raise `output_tokens`")]
    CutOff(u64),
    #[error("the reply ended for an unexpected reason ({0:.80})")]
    OddStop(String),
    #[error(
        "the server read only {0} tokens, so it cut the prompt short: \
         raise its context, or lower `context_tokens`"
    )]
    PromptCut(u64),
    #[error(
        "the reply is not an answer in the form that was asked for: \
         if that goes on, choose another model"
    )]
    Invalid,
    #[error("the model made a tool call that cannot be read")]
    BrokenCall,
    #[error("the model still wanted tools when its turns were over: raise `turns`")]
    OutOfTurns,
}

/// One request, before its limits are set.
#[derive(Clone, Copy)]
pub(super) struct Draft<'a> {
    pub(super) system: &'a str,
    pub(super) turns: &'a [Turn],
    pub(super) tools: &'a [Tool],
    pub(super) schema: &'a Value,
}

impl Draft<'_> {
    /// What the server will probably count.
    pub(super) fn likely_tokens(self) -> u64 {
        let tools = self.tools.iter().map(|it| format!("{} {}", it.description, it.parameters));
        let fixed: u64 = tools.chain([self.schema.to_string()]).map(|it| likely_tokens(&it)).sum();
        // A reply goes back with its thinking, which only the count of its tokens reveals.
        let replies =
            self.replies().map(|reply| reply.usage.output_tokens.max(likely_output(reply)));
        let by_size =
            replies.fold(fixed + self.texts().map(likely_tokens).sum::<u64>(), u64::saturating_add);
        // Digits and many scripts take far more tokens than their size suggests.
        let counted = self.replies().last().map_or(0, |reply| reply.usage.total());
        by_size.max(counted.saturating_add(self.newest_results().map(likely_tokens).sum()))
    }

    /// Whether a server that counted so few tokens must have dropped some.
    fn was_cut_to(self, counted: u64) -> bool {
        let before = self.replies().last().map_or(0, |reply| reply.usage.input_tokens);
        let grown = before.saturating_add(self.newest_results().map(fewest_tokens).sum());
        counted < grown.max(self.texts().map(fewest_tokens).sum())
    }

    /// What was added since the last reply.
    fn newest_results(&self) -> impl Iterator<Item = &str> {
        let results = match self.turns.last() {
            Some(Turn::ToolResults(results)) => results.as_slice(),
            _ => &[],
        };
        results.iter().map(|result| result.content.as_str())
    }

    /// The same turns, a little longer.
    fn padded_turns(self) -> Vec<Turn> {
        let mut turns = self.turns.to_vec();
        match turns.last_mut() {
            Some(Turn::User(text)) => *text += PADDING,
            Some(Turn::ToolResults(results)) => {
                for result in results {
                    result.content += PADDING;
                }
            }
            _ => {}
        }
        turns
    }

    /// What we wrote ourselves. Tools and the schema are left out, since a server may ignore them.
    fn texts(&self) -> impl Iterator<Item = &str> {
        let turns = self.turns.iter().flat_map(|turn| match turn {
            Turn::User(text) => vec![text.as_str()],
            Turn::Assistant(_) => Vec::new(),
            Turn::ToolResults(results) => results.iter().map(|it| it.content.as_str()).collect(),
        });
        turns.chain([self.system])
    }

    fn replies(&self) -> impl Iterator<Item = &Reply> {
        self.turns.iter().filter_map(|turn| match turn {
            Turn::Assistant(reply) => Some(reply),
            _ => None,
        })
    }
}

pub(super) struct Meter<'a> {
    model: &'a dyn Model,
    settings: &'a ModelSettings,
    deadline: Instant,
    spent: u64,
}

impl<'a> Meter<'a> {
    pub(super) fn new(
        model: &'a dyn Model,
        settings: &'a ModelSettings,
        deadline: Instant,
    ) -> Self {
        Self { model, settings, deadline, spent: 0 }
    }

    /// The reply and its cost go into `record` even if it is of no use.
    pub(super) fn ask(
        &mut self,
        draft: Draft<'_>,
        record: &mut Conversation,
    ) -> Result<Reply, Failure> {
        let ModelSettings { tokens_per_revision: budget, output_tokens: usual, .. } =
            *self.settings;
        let (reply, output_tokens) = self.send(draft, usual, record)?;
        if !reply.text.is_empty() {
            record.record(Speaker::Model, &reply.text);
        }
        let counted = reply.usage.input_tokens;
        match &reply.stop {
            Stop::Refusal => Err(Failure::Refused),
            Stop::OutputLimit if output_tokens < usual => Err(Failure::OutOfTokens(budget)),
            Stop::OutputLimit => Err(Failure::CutOff(output_tokens)),
            Stop::Other(reason) if reason.is_empty() => Err(Failure::OddStop("none given".into())),
            Stop::Other(reason) => Err(Failure::OddStop(crate::text::safe_line(reason))),
            Stop::BrokenCall => Err(Failure::BrokenCall),
            Stop::ToolCalls if reply.tool_calls.is_empty() => Err(Failure::Invalid),
            _ if self.was_cut(draft, counted, record)? => Err(Failure::PromptCut(counted)),
            Stop::End | Stop::ToolCalls => Ok(reply),
        }
    }

    /// An estimate shows only a deep cut. But a local server cuts to a round length, so a count
    /// near one is put to the test: a longer prompt must then count as more.
    fn was_cut(
        &mut self,
        draft: Draft<'_>,
        counted: u64,
        record: &mut Conversation,
    ) -> Result<bool, Failure> {
        if counted > 0 && draft.was_cut_to(counted) {
            return Ok(true);
        }
        if self.settings.provider != Provider::OpenaiCompatible || !is_round(counted) {
            return Ok(false);
        }
        let longer = Draft { turns: &draft.padded_turns(), ..draft };
        let (reply, _) = self.send(longer, PROBE_OUTPUT_TOKENS, record)?;
        Ok(reply.usage.input_tokens <= counted)
    }

    /// Also returns the reply's limit, which is less than `wanted` where the budget runs short.
    fn send(
        &mut self,
        draft: Draft<'_>,
        wanted: u64,
        record: &mut Conversation,
    ) -> Result<(Reply, u64), Failure> {
        let time_left = self.deadline.saturating_duration_since(Instant::now());
        if time_left.is_zero() {
            return Err(Failure::OutOfTime);
        }
        let (budget, likely_input) = (self.settings.tokens_per_revision, draft.likely_tokens());
        let output_tokens =
            wanted.min(budget.saturating_sub(self.spent).saturating_sub(likely_input));
        if output_tokens < wanted.min(LEAST_OUTPUT_TOKENS) {
            return Err(Failure::OutOfTokens(budget));
        }

        let Draft { system, turns, tools, schema } = draft;
        let request = Request { system, turns, tools, schema, output_tokens, time_left };
        let reply = self.model.complete(&request)?;
        // A server that reports nothing must not get around the budget.
        let usage = match reply.usage.input_tokens {
            0 => Usage {
                input_tokens: likely_input,
                cached_input_tokens: 0,
                output_tokens: match reply.stop {
                    Stop::OutputLimit => output_tokens,
                    _ => likely_output(&reply),
                },
            },
            _ => reply.usage,
        };
        self.spent = self.spent.saturating_add(usage.total());
        record.usage += usage;
        Ok((reply, output_tokens))
    }
}

fn likely_output(reply: &Reply) -> u64 {
    let calls = reply.tool_calls.iter().map(|call| likely_tokens(&call.arguments.to_string()));
    likely_tokens(&reply.text) + calls.sum::<u64>()
}
