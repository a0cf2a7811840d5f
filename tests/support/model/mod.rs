//! A model's server that follows a script, and keeps what it is sent.

mod wire;

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{AppendHeaders, IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use serde_json::{Value, json};
use tempfile::NamedTempFile;
use tokio::sync::watch;

use super::{HttpForge, random_text, wait_until};
pub(crate) use wire::{Api, SIGNATURE};

pub(crate) struct ScriptedModel {
    pub(crate) key: String,
    key_file: NamedTempFile,
    server: HttpForge,
    stage: Arc<Stage>,
}

/// What the server does with one request. After the script's end, it finds nothing.
#[derive(Clone)]
pub(crate) enum Step {
    Answer(Value),
    Call(&'static str, Value),
    /// A sound answer, which ends for this reason.
    Stop(&'static str),
    /// A sound answer, to a prompt of which it read so many tokens.
    Count(usize),
    Decline(u16, &'static [(&'static str, &'static str)], Value),
    /// The whole body of a success.
    Body(Value),
}

struct Stage {
    api: Api,
    key: String,
    is_held: watch::Sender<bool>,
    record: Mutex<Record>,
}

#[derive(Default)]
struct Record {
    script: VecDeque<Step>,
    requests: Vec<Value>,
    /// The requests whose sender is still there, and has no answer yet.
    waiting: usize,
    tokens: usize,
    context: Option<usize>,
    /// What llama.cpp would say of its chat template.
    supports_tools: Option<bool>,
}

impl ScriptedModel {
    pub(crate) fn start(api: Api) -> Self {
        let (key, key_file) = (random_text(24), NamedTempFile::new().unwrap());
        std::fs::write(&key_file, format!("{key}\n")).unwrap();
        let is_held = watch::Sender::new(false);
        let stage = Arc::new(Stage { api, key: key.clone(), is_held, record: Mutex::default() });
        let routes = Router::new().route("/props", get(properties)).fallback(answer);
        let server = HttpForge::serve(routes.with_state(stage.clone()));
        Self { key, key_file, server, stage }
    }

    /// A `[model]` table that leads here, and `more` lines after it.
    pub(crate) fn settings(&self, more: &str) -> String {
        let key_file = self.key_file.path().display();
        self.settings_without_key(&format!("key_file = '{key_file}'\n{more}"))
    }

    pub(crate) fn settings_without_key(&self, more: &str) -> String {
        let (provider, url) = (self.stage.api.provider(), &self.server.url);
        format!("[model]\nprovider = '{provider}'\nname = 'scripted'\nurl = '{url}'\n{more}\n")
    }

    pub(crate) fn then(&self, step: Step) -> &Self {
        self.stage.record().script.push_back(step);
        self
    }

    /// It cuts longer prompts without a word.
    pub(crate) fn cut_prompts_to(&self, tokens: usize) {
        self.stage.record().context = Some(tokens);
    }

    /// It says so when asked, as llama.cpp does.
    pub(crate) fn supports_tools(&self, answer: bool) {
        self.stage.record().supports_tools = Some(answer);
    }

    /// No request is answered until [`Self::release`].
    pub(crate) fn hold(&self) {
        self.stage.is_held.send_replace(true);
    }

    pub(crate) fn release(&self) {
        self.stage.is_held.send_replace(false);
    }

    pub(crate) fn requests(&self) -> Vec<Value> {
        self.stage.record().requests.clone()
    }

    /// The tokens that it has billed.
    pub(crate) fn tokens(&self) -> usize {
        self.stage.record().tokens
    }

    /// Waits until so many requests have come in all, and so many of them are still open.
    #[track_caller]
    pub(crate) fn wait_for(&self, requests: usize, open: usize) {
        wait_until(&format!("{open} of {requests} requests are open"), || {
            let record = self.stage.record();
            (record.requests.len(), record.waiting) == (requests, open)
        });
    }
}

impl Stage {
    fn record(&self) -> MutexGuard<'_, Record> {
        self.record.lock().unwrap()
    }
}

/// The server drops a request's handler when its sender hangs up.
struct Waiting<'a>(&'a Stage);

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        self.0.record().waiting -= 1;
    }
}

async fn properties(State(stage): State<Arc<Stage>>, headers: HeaderMap) -> Response {
    match stage.record().supports_tools {
        Some(answer) if stage.api.key_in(&headers) == stage.key => {
            Json(json!({ "chat_template_caps": { "supports_tools": answer } })).into_response()
        }
        _ => StatusCode::NOT_FOUND.into_response(),
    }
}

async fn answer(
    State(stage): State<Arc<Stage>>,
    uri: Uri,
    headers: HeaderMap,
    Json(request): Json<Value>,
) -> Response {
    let api = stage.api;
    if uri.path() != api.path() {
        return StatusCode::NOT_FOUND.into_response();
    }
    let key = api.key_in(&headers);
    if key != stage.key {
        let error = json!({ "error": { "message": format!("Wrong key: {key}") } });
        return (StatusCode::UNAUTHORIZED, Json(error)).into_response();
    }
    let prompt_tokens =
        (request.to_string().len() / 3).min(stage.record().context.unwrap_or(usize::MAX));
    // Whether a count is round enough to be tested is chance, so that takes no step of a script.
    if request["max_tokens"] == 16 || request["max_completion_tokens"] == 16 {
        stage.record().tokens += prompt_tokens + wire::OUTPUT_TOKENS;
        return Json(api.text(&Value::Null, Some("length"), prompt_tokens)).into_response();
    }
    let _waiting = {
        let mut record = stage.record();
        record.requests.push(request);
        record.waiting += 1;
        Waiting(&stage)
    };
    stage.is_held.subscribe().wait_for(|is_held| !is_held).await.unwrap();

    let mut record = stage.record();
    let nothing = json!({ "summary": "Nothing stands out.", "findings": [], "look_first": [] });
    let step = record.script.pop_front().unwrap_or(Step::Answer(nothing.clone()));
    let body = match step {
        Step::Answer(answer) => api.text(&answer, None, prompt_tokens),
        Step::Call(tool, arguments) => api.call(tool, &arguments, prompt_tokens),
        Step::Stop(reason) => api.text(&nothing, Some(reason), prompt_tokens),
        Step::Count(tokens) => api.text(&nothing, None, tokens),
        Step::Body(body) => body,
        Step::Decline(status, headers, body) => {
            let headers = AppendHeaders(headers.iter().copied());
            return (StatusCode::from_u16(status).unwrap(), headers, Json(body)).into_response();
        }
    };
    record.tokens += prompt_tokens + wire::OUTPUT_TOKENS;
    Json(body).into_response()
}
