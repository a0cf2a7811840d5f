//! Turns values into the words and colours that every page uses for them.

use std::borrow::Borrow;
use std::fmt::Display;

use askama::Template;
use askama::filters::HtmlSafe;
use holdbay_gateway::model::{ChangeSummary, Timestamp};
use holdbay_gateway::{BlockerKind, State};
use holdbay_reviewer::CheckStatus;
use holdbay_reviewer::agent::Usage;

/// A word on a coloured ground. The word carries the meaning, so colour is never needed.
#[derive(Template)]
#[template(source = r#"<span class="badge {{ tone }}">{{ label }}</span>"#, ext = "html")]
pub(super) struct Badge {
    pub(super) label: &'static str,
    /// A class of `base.css`: `good`, `bad`, `caution`, `info` or `quiet`.
    pub(super) tone: &'static str,
}

impl HtmlSafe for Badge {}

/// A few words in a colour, with no ground.
#[derive(Template)]
#[template(source = r#"<span class="tally {{ tone }}">{{ text }}</span>"#, ext = "html")]
pub(super) struct Remark {
    text: String,
    tone: &'static str,
}

impl HtmlSafe for Remark {}

impl Remark {
    pub(super) fn new(text: impl Into<String>, tone: &'static str) -> Self {
        Self { text: text.into(), tone }
    }
}

/// Only a check that ran and found nothing is drawn as passed.
pub(super) fn check_badge(status: CheckStatus) -> Badge {
    let (label, tone) = match status {
        CheckStatus::Running => ("Running", "quiet"),
        CheckStatus::Passed => ("Passed", "good"),
        CheckStatus::Flagged => ("Flagged", "caution"),
        CheckStatus::Failed => ("Could not finish", "bad"),
        CheckStatus::NotConfigured => ("Did not run", "quiet"),
    };
    Badge { label, tone }
}

pub(super) fn state_badge(change: &ChangeSummary) -> Badge {
    let is_asked = change.blockers.iter().any(|it| it.kind == BlockerKind::ChangesRequested);
    let (label, tone) = match change.state {
        State::Reviewing => ("Reviewing", "quiet"),
        State::NeedsWork => ("Needs work", "bad"),
        State::Ready if change.stuck.is_some() => ("Stuck", "caution"),
        // The agent has answered a request with words, and no push.
        State::Ready if is_asked => ("Replied", "info"),
        State::Ready => ("Ready", "info"),
        State::Approved if change.promotion_retry_until.is_some() => {
            ("Waiting for forge", "caution")
        }
        State::Approved if change.promotion_error.is_some() => ("Promotion failed", "bad"),
        State::Approved => ("Approved", "good"),
        State::Promoting => ("Promoting", "info"),
        State::Promoted if change.fails_ci() => ("CI failed", "bad"),
        State::Promoted => ("Promoted", "good"),
        State::Merged => ("Merged", "good"),
        State::Closed => ("Closed", "quiet"),
    };
    Badge { label, tone }
}

/// How long ago something was, with the exact time on hover.
#[derive(Template)]
#[template(source = r#"<time datetime="{{ at }}" title="{{ at }}">{{ age }}</time>"#, ext = "html")]
pub(super) struct Moment {
    at: Timestamp,
    age: String,
}

impl HtmlSafe for Moment {}

pub(super) fn ago(at: impl Borrow<Timestamp>) -> Moment {
    let at = *at.borrow();
    let age = match Timestamp::now().since(at).as_secs() / 60 {
        0 => "just now".to_owned(),
        minutes @ 1..60 => format!("{minutes} min ago"),
        minutes @ 60..2880 => format!("{} h ago", minutes / 60),
        minutes => format!("{} days ago", minutes / (24 * 60)),
    };
    Moment { at, age }
}

/// How long from now, to the nearest unit.
pub(super) fn until(at: impl Borrow<Timestamp>) -> Moment {
    let at = *at.borrow();
    let age = match at.since(Timestamp::now()).as_secs().div_ceil(60) {
        minutes @ 0..60 => format!("in {minutes} min"),
        minutes @ 60..2880 => format!("in {} h", (minutes + 30) / 60),
        minutes => format!("in {} days", (minutes + 12 * 60) / (24 * 60)),
    };
    Moment { at, age }
}

/// A number with its noun: "1 file", "2 files".
pub(super) fn count(number: impl Display, noun: &str) -> String {
    match number.to_string().as_str() {
        "1" => format!("1 {noun}"),
        number => format!("{number} {noun}s"),
    }
}

pub(super) fn tokens(usage: impl Borrow<Usage>) -> String {
    let Usage { input_tokens, output_tokens, .. } = usage.borrow();
    format!("{} in, {output_tokens} out", count(input_tokens, "token"))
}

/// The gateway's messages start in lower case, to follow "error:" on a terminal.
pub(super) fn sentence(message: &str) -> String {
    let mut rest = message.chars();
    rest.next().into_iter().flat_map(char::to_uppercase).chain(rest).collect()
}
