//! Puts one question to the model, and serves its tool calls until it answers.

use holdbay_config::ModelSettings;

use super::answer::Answer;
use super::cache::{Finished, digest};
use super::fence::fence;
use super::meter::{Draft, Failure, Meter};
use super::prompt::Question;
use super::size::{input_limit, likely_tokens};
use super::tools::{self, Lookup, Toolbox};
use super::{Conversation, ModelError, Speaker, ToolCall, ToolResult, Turn};

const MOST_CALLS_IN_A_TURN: usize = 8;
const TOO_MANY_CALLS: &str = "Too many calls at once. Ask again.";
const CLOSING: &str = "Answer now, with the JSON object alone.";

pub(super) struct Interviewer<'a> {
    meter: Meter<'a>,
    settings: &'a ModelSettings,
    toolbox: &'a Toolbox<'a>,
    /// Until the server turns out to have none.
    has_tools: bool,
}

/// What the tools have shown in one conversation.
#[derive(Default)]
struct Notes {
    lookups: Vec<(Lookup, String)>,
    /// The same, fenced, for a request that has no tools.
    text: String,
    is_uncounted: bool,
}

impl<'a> Interviewer<'a> {
    pub(super) fn new(
        meter: Meter<'a>,
        settings: &'a ModelSettings,
        toolbox: &'a Toolbox<'a>,
    ) -> Self {
        Self { meter, settings, toolbox, has_tools: settings.tools && settings.turns > 1 }
    }

    pub(super) fn put(
        &mut self,
        question: &Question,
        record: &mut Conversation,
    ) -> Result<Finished, Failure> {
        record.record(Speaker::Instructions, &question.system);
        record.record(Speaker::Prompt, &question.prompt);
        let mut notes = Notes::default();
        let answer = match self.investigate(question, &mut notes, record)? {
            Some(answer) => answer,
            None => self.conclude(question, &mut notes, record)?,
        };
        let Notes { lookups, is_uncounted, .. } = notes;
        Ok(Finished { answer, lookups, had_tools: self.has_tools, was_counted: !is_uncounted })
    }

    /// Takes all turns but the last. It ends with no answer if those or the context run out, or
    /// if the reply is not in form, since some servers drop the schema while there are tools.
    fn investigate(
        &mut self,
        question: &Question,
        notes: &mut Notes,
        record: &mut Conversation,
    ) -> Result<Option<Answer>, Failure> {
        if !self.has_tools {
            return Ok(None);
        }
        let (tools, schema) = (tools::specifications(), Answer::schema(question.category));
        let mut turns = vec![Turn::User(question.prompt.clone())];
        for _ in 1..self.settings.turns {
            let draft =
                Draft { system: &question.system, turns: &turns, tools: &tools, schema: &schema };
            let Some(room) = input_limit(self.settings).checked_sub(draft.likely_tokens()) else {
                break;
            };
            let reply = match self.meter.ask(draft, record) {
                Err(Failure::Model(ModelError::ToolsUnsupported)) => {
                    self.has_tools = false;
                    break;
                }
                Err(Failure::BrokenCall) => {
                    record.record(Speaker::ToolCall, "(It could not be read.)");
                    break;
                }
                other => other?,
            };
            notes.is_uncounted |= reply.usage.input_tokens == 0;
            if reply.tool_calls.is_empty() {
                return Ok(Answer::parse(&reply.text, &self.toolbox.view.masker));
            }
            let Some(results) = self.serve(&reply.tool_calls, room, notes, record) else { break };
            turns.extend([Turn::Assistant(reply), Turn::ToolResults(results)]);
        }
        Ok(None)
    }

    /// The results, unless they take more than `room` tokens.
    fn serve(
        &self,
        calls: &[ToolCall],
        mut room: u64,
        notes: &mut Notes,
        record: &mut Conversation,
    ) -> Option<Vec<ToolResult>> {
        let mut results = Vec::new();
        for (index, call) in calls.iter().enumerate() {
            let content = if index < MOST_CALLS_IN_A_TURN {
                let lookup = Lookup::read(call);
                let asked = format!("{} {}", call.name, call.arguments);
                let result = self.toolbox.run(&lookup);
                let note = fence("a tool's result", &format!("{lookup}\n{result}"));
                room = room.checked_sub(likely_tokens(&note))?;
                record.record(Speaker::ToolCall, &asked);
                record.record(Speaker::ToolResult, &note);
                notes.lookups.push((lookup, digest(&[&result])));
                notes.text += &note;
                note
            } else {
                TOO_MANY_CALLS.to_owned()
            };
            results.push(ToolResult { call_id: call.id.clone(), name: call.name.clone(), content });
        }
        Some(results)
    }

    /// Asks afresh, with what the tools showed as plain text. Servers differ on whether earlier
    /// calls may stay in a request that offers no tools, and on whether a call can be forbidden.
    fn conclude(
        &mut self,
        question: &Question,
        notes: &mut Notes,
        record: &mut Conversation,
    ) -> Result<Answer, Failure> {
        record.record(Speaker::Prompt, CLOSING);
        let turns = [Turn::User(format!("{}{}{CLOSING}", question.prompt, notes.text))];
        let schema = Answer::schema(question.category);
        let draft = Draft { system: &question.system, turns: &turns, tools: &[], schema: &schema };
        let reply = self.meter.ask(draft, record)?;
        notes.is_uncounted |= reply.usage.input_tokens == 0;
        if !reply.tool_calls.is_empty() {
            return Err(Failure::OutOfTurns);
        }
        Answer::parse(&reply.text, &self.toolbox.view.masker).ok_or(Failure::Invalid)
    }
}
