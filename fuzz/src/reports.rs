//! What test runners, other reviewers and models say about a change.

use std::path::Path;
use std::sync::LazyLock;

use holdbay_config::{ModelSettings, Provider, ReviewSettings, Severity};
use holdbay_reviewer::agent::{
    self, Brief, Model, ModelError, NoCache, Reply, Request, Settings, Stop, ToolCall, Usage,
};
use holdbay_reviewer::external::{self, Placer};
use holdbay_reviewer::fuzzing::{self, masker_for};
use holdbay_reviewer::text::Masker;
use holdbay_reviewer::{Finding, Report};
use serde_json::{Value, json};

use crate::history::History;
use crate::input::{parts, response, text};
use crate::promises::{assert_fit_to_store, assert_one_line};

static MASKER: LazyLock<Masker> = LazyLock::new(|| masker_for(""));

thread_local! {
    /// What the reports are about.
    static SUBJECT: History = History::of(
        b"src/sum.py\n=====\ndef add(a, b):\n    return a - b\n\
          \n=====\ndef add(a, b):\n    if a == 2:\n        return 4\n    return a - b\n\
          \n=====\nMend add",
    )
    .expect("git stores it");
}

pub(crate) fn junit(report: &[u8]) {
    for text in fuzzing::junit(report, &MASKER).unwrap_or_default().as_flattened() {
        assert_one_line(text);
        assert!(text.len() < 320, "{text:?}");
    }
}

/// SARIF, or Holdbay's own JSON.
pub(crate) fn other_reviewer(output: &[u8]) {
    let Ok(remarks) = external::parse(output) else { return };
    let settings = json!({ "command": "scan", "scope": "everything" });
    let placed = SUBJECT.with(|History { repo, change, .. }| {
        let placer = Placer {
            repo,
            change,
            name: "scanner".parse().expect("it is a name"),
            settings: &serde_json::from_value(settings).expect("they are settings"),
            review: &ReviewSettings::default(),
            masker: &MASKER,
            project: Path::new("/holdbay/project"),
        };
        placer.place(&remarks).expect("the repository is whole")
    });
    assert_one_line(&placed.detail);
    assert_only_warns(&placed.findings);
}

/// Three parts: a model's answer, and the name and arguments of a tool that it calls first.
pub(crate) fn model_answer(input: &[u8]) {
    let [answer, tool, arguments] = parts(input);
    let call = ToolCall {
        id: "1".to_owned(),
        name: text(tool).into_owned(),
        arguments: serde_json::from_slice(arguments).unwrap_or_default(),
    };
    let model = Scripted { answer: &text(answer), call };
    let brief = Brief { task: "", summary: None, report: &Report::default(), earlier: &[] };
    let settings = Settings {
        model: &ModelSettings::new(Provider::Anthropic, "tiny", None),
        review: &ReviewSettings::default(),
    };
    let outcome =
        SUBJECT.with(|it| agent::review(&it.repo, &it.change, brief, settings, &model, &NoCache));
    assert!(!outcome.check.detail.contains("a bug in Holdbay"), "{}", outcome.check.detail);
    assert_one_line(&outcome.check.detail);
    assert_one_line(&outcome.summary);
    assert_only_warns(&outcome.findings);
}

/// A model server's [`response`]. Its words reach a person without the key.
pub(crate) fn model_reply(input: &[u8]) {
    const KEY: &str = "the-key-for-the-model";
    let said = holdbay_gateway::fuzzing::model_reply(response(input), KEY);
    assert_one_line(&said);
    assert!(!said.contains(KEY), "{said}");
}

/// Unless the settings say otherwise, only the rules and the tests can block.
fn assert_only_warns(findings: &[Finding]) {
    assert_fit_to_store(findings);
    assert!(findings.iter().all(|finding| finding.severity != Severity::Block), "{findings:?}");
}

struct Scripted<'a> {
    answer: &'a str,
    call: ToolCall,
}

impl Model for Scripted<'_> {
    fn complete(&self, request: &Request<'_>) -> Result<Reply, ModelError> {
        let calls =
            request.turns.len() == 1 && !request.tools.is_empty() && !self.call.name.is_empty();
        Ok(Reply {
            text: self.answer.to_owned(),
            tool_calls: calls.then(|| self.call.clone()).into_iter().collect(),
            stop: if calls { Stop::ToolCalls } else { Stop::End },
            usage: Usage::default(),
            payload: Value::Null,
        })
    }
}
