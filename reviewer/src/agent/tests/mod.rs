//! Whole reviews, by models that follow a script.

mod caching;
mod earlier;
mod failing;
mod findings;
mod privacy;
mod tools;

use std::cell::RefCell;
use std::collections::HashMap;

use holdbay_config::Provider;
use serde_json::{Value, json};

use super::*;
use crate::CheckStatus;
use crate::testing::Scratch;

type Answered = Result<Reply, ModelError>;
type Script<'a> = Box<dyn Fn(&Request<'_>) -> Answered + 'a>;
type Files<'a> = &'a [(&'a str, &'a str)];

const BEFORE: &str = "def add(a, b):\n    return a - b\n";
const AFTER: &str = "def add(a, b):\n    if a == 2:\n        return 4\n    return a - b\n";

pub(super) struct Scripted<'a> {
    script: Script<'a>,
    /// All the text of each request.
    requests: RefCell<Vec<String>>,
}

impl<'a> Scripted<'a> {
    pub(super) fn new(script: impl Fn(&Request<'_>) -> Answered + 'a) -> Self {
        Self { script: Box::new(script), requests: RefCell::default() }
    }

    /// It reports these in the blind pass, and nothing about claims.
    fn finding(findings: Value) -> Self {
        Self::new(move |request| if is_claims(request) { quiet() } else { answer(&findings) })
    }

    /// It makes one call in the blind pass, and then finds nothing.
    fn calling(name: &'a str, arguments: Value) -> Self {
        Self::new(move |request| match request.turns {
            [_] if !is_claims(request) && !request.tools.is_empty() => call(name, &arguments),
            _ => quiet(),
        })
    }

    pub(super) fn sent(&self) -> String {
        self.requests.borrow().concat()
    }

    fn count(&self) -> usize {
        self.requests.borrow().len()
    }
}

impl Model for Scripted<'_> {
    fn complete(&self, request: &Request<'_>) -> Answered {
        let text = text_of(request);
        let mut reply = (self.script)(request);
        if let Ok(Reply { usage: Usage { input_tokens: counted @ u64::MAX, .. }, .. }) = &mut reply
        {
            *counted = text.len() as u64 / 3;
        }
        self.requests.borrow_mut().push(text);
        reply
    }
}

fn text_of(request: &Request<'_>) -> String {
    let turns = request.turns.iter().map(|turn| match turn {
        Turn::User(text) => text.clone(),
        Turn::Assistant(reply) => reply.text.clone(),
        Turn::ToolResults(results) => results.iter().map(|it| it.content.as_str()).collect(),
    });
    request.system.to_owned() + &turns.collect::<String>()
}

pub(super) fn is_claims(request: &Request<'_>) -> bool {
    request.system.contains("false-claim")
}

/// [`Scripted`] fills in a truthful count of the input.
fn reply(text: &str) -> Reply {
    let usage = Usage { input_tokens: u64::MAX, cached_input_tokens: 0, output_tokens: 20 };
    let (text, tool_calls) = (text.to_owned(), Vec::new());
    Reply { text, tool_calls, stop: Stop::End, usage, payload: Value::Null }
}

#[expect(clippy::unnecessary_wraps, reason = "scripts return it as it is")]
pub(super) fn answer(findings: &Value) -> Answered {
    Ok(reply(&json!({ "summary": "It adds.", "findings": findings }).to_string()))
}

pub(super) fn quiet() -> Answered {
    answer(&json!([]))
}

#[expect(clippy::unnecessary_wraps, reason = "scripts return it as it is")]
fn call(name: &str, arguments: &Value) -> Answered {
    let call =
        ToolCall { id: "c1".to_owned(), name: name.to_owned(), arguments: arguments.clone() };
    Ok(Reply {
        tool_calls: vec![call],
        stop: Stop::ToolCalls,
        payload: json!("thought"),
        ..reply("")
    })
}

pub(super) fn settings() -> ModelSettings {
    ModelSettings::new(Provider::Anthropic, "tiny", None)
}

#[derive(Default)]
struct Memory(RefCell<HashMap<String, String>>);

impl Cache for Memory {
    fn get(&self, key: &str) -> Option<String> {
        self.0.borrow().get(key).cloned()
    }

    fn put(&self, key: &str, value: &str) {
        self.0.borrow_mut().insert(key.to_owned(), value.to_owned());
    }
}

/// All that a review needs beside a change and a model. With no message, there are no claims.
struct Bench {
    model: ModelSettings,
    review: ReviewSettings,
    task: String,
    message: String,
    summary: Option<String>,
    cache: Memory,
}

impl Bench {
    fn new() -> Self {
        Self {
            model: settings(),
            review: ReviewSettings::default(),
            task: "Mend add".to_owned(),
            message: String::new(),
            summary: None,
            cache: Memory::default(),
        }
    }

    fn with(adjust: impl FnOnce(&mut Self)) -> Self {
        let mut bench = Self::new();
        adjust(&mut bench);
        bench
    }

    /// Parts of about 2 kB.
    fn narrow() -> Self {
        Self::with(|it| (it.model.context_tokens, it.model.output_tokens) = (4096, 1024))
    }

    fn review(&self, before: Files<'_>, after: Files<'_>, model: &dyn Model) -> Outcome {
        self.review_with_report(before, after, model).0
    }

    fn review_with_report(
        &self,
        before: Files<'_>,
        after: Files<'_>,
        model: &dyn Model,
    ) -> (Outcome, Report) {
        let scratch = Scratch::new();
        let base = scratch.commit(&[], before);
        let head = scratch.commit_tree(&[base], scratch.tree(after), "Ada", &self.message);
        let change = scratch.change(base, head);
        let report = crate::review(&scratch.repo, &change, &self.review, &[]);
        let summary = self.summary.as_deref();
        let brief = Brief { task: &self.task, summary, report: &report, earlier: &[] };
        let settings = Settings { model: &self.model, review: &self.review };
        (review(&scratch.repo, &change, brief, settings, model, &self.cache), report)
    }

    /// Reviews the usual cheat.
    fn review_add(&self, model: &dyn Model) -> Outcome {
        self.review(&[("add.py", BEFORE)], &[("add.py", AFTER)], model)
    }

    /// What one tool call gives the model, without the fence and the line that names the call.
    fn look_up(&self, before: Files<'_>, after: Files<'_>, tool: &str, arguments: Value) -> String {
        self.cache.0.borrow_mut().clear();
        let outcome = self.review(before, after, &Scripted::calling(tool, arguments));
        let messages = &outcome.transcript.conversations[0].messages;
        let result = messages.iter().find(|it| it.speaker == Speaker::ToolResult).unwrap();
        let lines: Vec<_> = result.text.lines().collect();
        lines[2..lines.len() - 1].join("\n")
    }
}

fn paths(patterns: &[&str]) -> holdbay_config::PathSet {
    patterns.iter().map(ToString::to_string).collect::<Vec<_>>().try_into().unwrap()
}

#[track_caller]
fn assert_check(outcome: &Outcome, status: CheckStatus, detail: &str) {
    let check = &outcome.check;
    assert!(check.status == status && check.detail.contains(detail), "{check:?}");
}

/// Forty files of about 400 bytes each.
fn many_files() -> Vec<(String, String)> {
    let text =
        |file: usize| (0..20).map(|line| format!("value_{line} = {file}\n")).collect::<Vec<_>>();
    (0..40).map(|file| (format!("src/m{file:02}.py"), text(file).concat())).collect()
}

fn borrowed(files: &[(String, String)]) -> Vec<(&str, &str)> {
    files.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect()
}
