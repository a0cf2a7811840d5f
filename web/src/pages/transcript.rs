//! All that was said in a model's review of one revision.

use askama::Template;
use axum::extract::State;
use holdbay_gateway::Viewer;
use holdbay_gateway::model::{ChangeId, ChangeSummary};
use holdbay_reviewer::agent::{Message, Speaker, Transcript};
use holdbay_reviewer::text::safe_lines;
use serde_json::Value;

use super::{Checked, Page, render, words};
use crate::App;
use crate::auth::Reader;
use crate::extract::Segment;

#[derive(Template)]
#[template(path = "transcript.html")]
struct TranscriptPage<'a> {
    viewer: &'a Viewer,
    summary: &'a ChangeSummary,
    revision: i64,
    transcript: &'a Transcript,
}

pub(super) async fn page(
    State(app): State<App>,
    reader: Checked<Reader>,
    place: Checked<Segment<(i64, i64)>>,
) -> Page {
    let (Reader(viewer), Segment((id, revision))) = (reader?, place?);
    let summary = &app.gateway.change(ChangeId(id)).await?.summary;
    let transcript = &app.gateway.transcript(ChangeId(id), revision).await?;
    render(&TranscriptPage { viewer: &viewer, summary, revision, transcript })
}

fn speaker(message: &Message) -> &'static str {
    match message.speaker {
        Speaker::Instructions => "Holdbay's instructions",
        Speaker::Prompt => "Holdbay sent",
        Speaker::Model => "The model wrote",
        Speaker::ToolCall => "The model called a tool",
        Speaker::ToolResult => "The tool answered",
    }
}

/// Models write their answer on one line.
fn laid_out(message: &Message) -> String {
    match serde_json::from_str::<Value>(&message.text) {
        // Parsing has undone the escapes.
        Ok(answer) if message.speaker == Speaker::Model => safe_lines(&format!("{answer:#}")),
        _ => message.text.clone(),
    }
}

/// What was sent is long, and mostly known from the diff.
fn starts_open(message: &Message) -> bool {
    matches!(message.speaker, Speaker::Model | Speaker::ToolCall)
}
