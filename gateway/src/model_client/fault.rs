//! Why a request got no reply, and what a person can do about it.

use genai::webc;
use holdbay_config::{ModelSettings, Provider};
use holdbay_reviewer::agent::ModelError;
use holdbay_reviewer::text::safe_line;
use http::{HeaderMap, StatusCode};
use serde_json::{Value, json};

use crate::Token;
use crate::http_client::causes;

/// How much of a server's own words is repeated, in characters.
const LONGEST_QUOTE: usize = 300;

// No API has a code for these that the others share, so they are known by their lower-case words.
const TOO_LONG: &[&str] = &[
    "prompt is too long",
    "context_length_exceeded",
    "exceed_context_size_error",
    "maximum context length",
    "exceeds the maximum number of tokens",
];
const NO_TOOLS: &[&str] = &[
    "does not support tools",
    "enable-auto-tool-choice",
    "tools param requires",
    "function calling is not enabled",
];
const SPENT_QUOTA: &[&str] = &["insufficient_quota", "perday", "credit balance", "usage limit"];

/// Its texts are a peer's, and may hold the key. Only [`Fault::explain`] lets them out.
pub(super) enum Fault {
    Declined(Declined),
    /// No connection was made.
    Unreachable(String),
    /// The connection broke once the request was on its way.
    Lost(String),
    TimedOut,
    Unreadable(String),
}

/// A reply that reports an error.
pub(super) struct Declined {
    pub(super) status: StatusCode,
    pub(super) headers: Box<HeaderMap>,
    pub(super) body: String,
}

impl Fault {
    pub(super) fn may_be_billed(&self) -> bool {
        !matches!(self, Self::Declined(_) | Self::Unreachable(_))
    }

    pub(super) fn explain(&self, settings: &ModelSettings, key: Option<&Token>) -> ModelError {
        let quote = |words: &str| {
            let words =
                key.map_or_else(|| words.to_owned(), |key| words.replace(key.expose(), "…"));
            let words = safe_line(&words.split_whitespace().collect::<Vec<_>>().join(" "));
            words.trim_end_matches('.').chars().take(LONGEST_QUOTE).collect::<String>()
        };
        ModelError::Failed(match self {
            Self::Declined(reply) if reply.is_too_long() => return ModelError::PromptTooLong,
            Self::Declined(reply) if reply.says(NO_TOOLS) => return ModelError::ToolsUnsupported,
            Self::Declined(reply) => {
                let words = Some(quote(&reply.words())).filter(|words| !words.is_empty());
                let words = words.map(|words| format!(" ({words})")).unwrap_or_default();
                let (status, advice) = (reply.status.as_u16(), reply.advice(settings.provider));
                format!("the model's server answered {status}{words}: {advice}")
            }
            Self::Unreachable(cause) | Self::Lost(cause) => format!(
                "no answer came from the model's server ({}): check `url`, and that it is running",
                quote(cause)
            ),
            Self::TimedOut => format!(
                "the model did not answer before the time limit of {}: raise `timeout`",
                humantime::format_duration(settings.timeout)
            ),
            Self::Unreadable(cause) => format!(
                "the reply is not in the form of the {} API ({}): check `provider` and `url`",
                settings.provider,
                quote(cause)
            ),
        })
    }
}

impl Declined {
    /// A router may have sent 200 before the model behind it failed. The body then has the status.
    pub(super) fn in_success(body: &Value) -> Option<Self> {
        let error = body.get("error").filter(|error| error.is_object() || error.is_string())?;
        let code = error["code"].as_u64().and_then(|code| code.try_into().ok());
        let status = code.and_then(|code| StatusCode::from_u16(code).ok()).unwrap_or_default();
        // The rest of the body could hold the model's words, which must not pass for the server's.
        let body = json!({ "error": error }).to_string();
        Some(Self { status, headers: Box::default(), body })
    }

    fn says(&self, phrases: &[&str]) -> bool {
        let body = self.body.to_lowercase();
        phrases.iter().any(|phrase| body.contains(phrase))
    }

    /// Whether the same request would get the same answer, whatever its status suggests.
    pub(super) fn is_final(&self) -> bool {
        self.is_too_long() || self.says(NO_TOOLS) || self.is_spent_quota()
    }

    fn is_too_long(&self) -> bool {
        self.status == StatusCode::PAYLOAD_TOO_LARGE || self.says(TOO_LONG)
    }

    fn is_spent_quota(&self) -> bool {
        self.status == StatusCode::PAYMENT_REQUIRED || self.says(SPENT_QUOTA)
    }

    fn words(&self) -> String {
        let Ok(body) = serde_json::from_str::<Value>(&self.body) else { return self.body.clone() };
        let places = ["/error/message", "/error", "/message", "/detail"];
        places.iter().find_map(|place| body.pointer(place)?.as_str()).unwrap_or_default().to_owned()
    }

    fn advice(&self, provider: Provider) -> &'static str {
        match self.status.as_u16() {
            _ if self.is_spent_quota() => "the account's quota is spent, so see to it there",
            200 => "see to that, or try again later",
            300..=399 => "no redirect is followed, so put the final address in `url`",
            401 | 403 => "check the key",
            404 if provider == Provider::Openai => {
                "check `name` and `url`. A server with no Responses API is `openai-compatible`"
            }
            404 => "check `name` and `url`",
            408 | 409 | 429 | 500.. => "it is busy or down, so try again later",
            _ => "check the `[model]` settings",
        }
    }
}

impl From<genai::Error> for Fault {
    fn from(error: genai::Error) -> Self {
        match error {
            genai::Error::WebModelCall { webc_error, .. } => webc_error.into(),
            // Its own words would repeat the whole request.
            genai::Error::ChatResponseGeneration { cause, .. } => Self::Unreadable(cause),
            other => Self::Unreadable(other.to_string()),
        }
    }
}

impl From<webc::Error> for Fault {
    fn from(error: webc::Error) -> Self {
        match error {
            webc::Error::ResponseFailedStatus { status, headers, body } => {
                Self::Declined(Declined { status, headers, body })
            }
            webc::Error::Reqwest(cause) if cause.is_connect() => Self::Unreachable(causes(&cause)),
            webc::Error::Reqwest(cause) => Self::Lost(causes(&cause)),
            _ => Self::Unreadable("it is not JSON".to_owned()),
        }
    }
}

impl From<serde_json::Error> for Fault {
    fn from(cause: serde_json::Error) -> Self {
        Self::Unreadable(cause.to_string())
    }
}
