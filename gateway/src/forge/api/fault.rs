//! What can go wrong with a request, and how that is put to a person.

use std::fmt::Display;

use bytes::Bytes;
use holdbay_reviewer::text::safe_line;
use http::{Response, StatusCode};
use serde_json::Value;

use super::text::clip;
use crate::forge::failure::AUTHORITY_HINT;
use crate::model::Timestamp;
use crate::{Error, ErrorKind};

const LONGEST_QUOTE: usize = 500;

pub(super) type Outcome<T> = Result<T, Fault>;

#[derive(Debug, thiserror::Error)]
pub(super) enum Fault {
    /// The request was never sent.
    #[error("the forge cannot be reached: {0}")]
    Unreachable(String),
    #[error("the forge's reply was lost: {0}")]
    Lost(String),
    #[error("the forge did not answer within {0}")]
    TimedOut(humantime::Duration),
    #[error("the forge's rate limit is reached until {until}{}", quoted(words))]
    RateLimited { until: Timestamp, words: String },
    #[error("the forge answered {status}{}", quoted(words))]
    Answered { status: StatusCode, words: String },
    #[error("the forge redirects to {0}")]
    Redirected(String),
    #[error("the forge's reply cannot be read: {0}")]
    Unreadable(String),
    /// Already has its kind and its hint.
    #[error(transparent)]
    Explained(#[from] Error),
}

impl Fault {
    pub(super) fn answered(reply: &Response<Bytes>) -> Self {
        Self::Answered { status: reply.status(), words: words(reply.body()) }
    }

    pub(super) fn unreadable(cause: impl Display) -> Self {
        Self::Unreadable(quotable(&cause.to_string()))
    }

    pub(super) fn refusal(problem: impl Into<String>, hint: impl Into<String>) -> Self {
        Error::refused(problem).with_hint(hint).into()
    }

    pub(super) fn is(&self, expected: StatusCode) -> bool {
        matches!(self, Self::Answered { status, .. } if *status == expected)
    }

    /// Forges answer 404 as well as 403 to what a credential may not do.
    pub(super) fn is_denial(&self) -> bool {
        self.is(StatusCode::FORBIDDEN) || self.is(StatusCode::NOT_FOUND)
    }

    pub(super) fn says(&self, phrase: &str) -> bool {
        matches!(self, Self::Answered { words, .. } if words.contains(phrase))
    }

    /// Whether the request may have had its effect, or may have it if sent again.
    pub(super) fn is_inconclusive(&self) -> bool {
        match self {
            Self::Lost(_) | Self::TimedOut(_) => true,
            Self::Answered { status, .. } => {
                status.is_server_error() || *status == StatusCode::REQUEST_TIMEOUT
            }
            _ => false,
        }
    }

    fn explain(self, action: Action) -> Error {
        let message = format!("cannot {action}: {self}");
        let (kind, hint) = match &self {
            Self::Explained(error) => {
                (error.kind(), error.hint().unwrap_or("Mend what it names, then try again."))
            }
            Self::Unreachable(cause) if cause.contains("certificate") => {
                (ErrorKind::Forge, AUTHORITY_HINT)
            }
            Self::Unreachable(_) => {
                (ErrorKind::Forge, "Check the address, and your network or proxy, then try again.")
            }
            Self::TimedOut(_) => {
                (ErrorKind::Forge, "Try again. If the forge is always slow, raise forge_timeout.")
            }
            Self::RateLimited { .. } => (ErrorKind::Forge, "Try again after that time."),
            Self::Unreadable(_) => {
                (ErrorKind::Forge, "Check the repo's address and its --forge, then try again.")
            }
            Self::Redirected(_) => (
                ErrorKind::Refused,
                "If the repository has moved, give its new address to `holdbay repo set`.",
            ),
            _ if self.is_inconclusive() => (ErrorKind::Forge, "Try again when the forge is well."),
            _ if self.is(StatusCode::UNAUTHORIZED) => {
                (ErrorKind::Unauthenticated, action.hint_when_unknown())
            }
            _ if self.is_denial() => (ErrorKind::Refused, action.hint_when_denied()),
            _ => (ErrorKind::Refused, "Mend what the forge names, then try again."),
        };
        Error::new(kind, message).with_hint(hint)
    }
}

#[derive(Clone, Copy, Debug, strum::Display)]
pub(super) enum Action {
    #[strum(to_string = "use this credential")]
    Inspect,
    #[strum(to_string = "open or update the pull request")]
    Propose,
    #[strum(to_string = "close the pull request")]
    Close,
    #[strum(to_string = "reopen the pull request")]
    Reopen,
    #[strum(to_string = "set the approval's status")]
    ReportApproval,
    #[strum(to_string = "read the pull request")]
    ReadPullRequest,
    #[strum(to_string = "read the CI results")]
    ReadCi,
    #[strum(to_string = "read the comments")]
    ReadComments,
    #[strum(to_string = "read the issue")]
    ReadIssue,
    #[strum(to_string = "register the webhook")]
    RegisterWebhook,
    #[strum(to_string = "act as the GitHub App")]
    ActAsApp,
    #[strum(to_string = "revoke the GitHub App's token")]
    Revoke,
}

impl Action {
    pub(super) fn setting_open(is_open: bool) -> Self {
        if is_open { Self::Reopen } else { Self::Close }
    }

    fn hint_when_unknown(self) -> &'static str {
        match self {
            Self::ActAsApp => "Check the App's id, its private key, and this machine's clock.",
            _ => {
                "The token may have expired or been revoked. Give a new one to `holdbay repo set`."
            }
        }
    }

    fn hint_when_denied(self) -> &'static str {
        match self {
            Self::RegisterWebhook => {
                "Only an admin can. Lend an admin's token with --token-file, or use --print."
            }
            Self::ActAsApp => "Check the address, and that the App is installed on the repository.",
            Self::ReadPullRequest => {
                "If it was deleted, promote the change again or close it. If not, check the bot's rights."
            }
            Self::ReadIssue => {
                "Check its number, and that the bot may read issues, as docs/forges.md says."
            }
            Self::Inspect => {
                "Check the address and --forge, and that the bot has the permissions in docs/forges.md."
            }
            _ => "Check the address, and that the bot has the permissions in docs/forges.md.",
        }
    }
}

pub(super) trait OutcomeExt<T> {
    /// Puts a fault into words for a person.
    fn during(self, action: Action) -> crate::Result<T>;

    /// `None` for what is not there, or not there for this credential.
    fn unless_denied(self) -> Outcome<Option<T>>;
}

impl<T> OutcomeExt<T> for Outcome<T> {
    fn during(self, action: Action) -> crate::Result<T> {
        self.map_err(|fault| fault.explain(action))
    }

    fn unless_denied(self) -> Outcome<Option<T>> {
        match self {
            Err(fault) if fault.is_denial() => Ok(None),
            other => other.map(Some),
        }
    }
}

/// The forge's own account of a failure.
pub(super) fn words(body: &[u8]) -> String {
    let text = String::from_utf8_lossy(body);
    match serde_json::from_str::<Value>(&text) {
        Ok(reply) => {
            let parts = ["message", "errors", "error", "error_description"];
            quotable(&joined(parts.iter().map(|part| flatten(&reply[part])), ": "))
        }
        // A proxy's error page says no more than its status does.
        Err(_) if text.trim_start().starts_with('<') => String::new(),
        Err(_) => quotable(text.trim()),
    }
}

/// GitHub explains in a list of objects, and GitLab in a list or a map from field to list.
fn flatten(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => joined(items.iter().map(flatten), "; "),
        Value::Object(fields) => fields.get("message").map_or_else(
            || joined(fields.iter().map(|(name, said)| format!("{name} {}", flatten(said))), ", "),
            flatten,
        ),
        other => other.to_string(),
    }
}

fn joined(parts: impl Iterator<Item = String>, separator: &str) -> String {
    parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(separator)
}

/// Masked before it is cut, since half a secret would not be recognised.
pub(super) fn quotable(text: &str) -> String {
    clip(&safe_line(text), LONGEST_QUOTE)
}

fn quoted(words: &str) -> String {
    if words.is_empty() { String::new() } else { format!(": {words}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_forges_words_are_kept() {
        for (body, expected) in [
            (r#"{"message":"Failed","errors":[{"code":"custom","message":"No"}]}"#, "Failed: No"),
            (r#"{"errors":[{"field":"head","code":"invalid"}]}"#, "field head, code invalid"),
            (r#"{"message":["Another is open: !4"]}"#, "Another is open: !4"),
            (r#"{"message":{"title":["is too long","is odd"]}}"#, "title is too long; is odd"),
            (
                r#"{"error":"invalid_token","error_description":"Expired"}"#,
                "invalid_token: Expired",
            ),
            ("Retry later\n", "Retry later"),
            ("<html>502</html>", ""),
        ] {
            assert_eq!(words(body.as_bytes()), expected);
        }
    }

    #[test]
    fn a_forge_cannot_write_to_the_terminal() {
        let said = words(format!("\u{1b}[2J\n{}", "long ".repeat(1000)).as_bytes());
        assert!(!said.contains(char::is_control));
        assert!(said.chars().count() <= LONGEST_QUOTE);
    }

    #[test]
    fn the_status_tells_a_no_from_what_may_work_later() {
        for (status, expected) in [
            (StatusCode::UNAUTHORIZED, ErrorKind::Unauthenticated),
            (StatusCode::NOT_FOUND, ErrorKind::Refused),
            (StatusCode::UNPROCESSABLE_ENTITY, ErrorKind::Refused),
            (StatusCode::BAD_GATEWAY, ErrorKind::Forge),
        ] {
            let error = Fault::Answered { status, words: "So".into() }.explain(Action::Propose);
            assert_eq!(error.kind(), expected);
            assert!(error.to_string().ends_with(": So"));
        }
    }
}
