//! Reports placeholders that stand where product code should be.

use std::collections::{HashMap, HashSet};

use holdbay_config::{Category, Severity};

use super::tally::Tally;
use super::{Example, Explanation, Outcome, Rule, wording};
use crate::change::Edit;
use crate::inventory::{
    Admission, Function, Placeholder, Remark, Role, Snippet, Stance, Substance,
};
use crate::review::{Evidence, Observation, Source};
use crate::{Confidence, paths};

pub(super) const RULE: Rule = Rule {
    name: "stub-body",
    category: Category::Stub,
    explanation: Explanation {
        what: "A placeholder in place of a body or a branch, a body that only prints or comments \
               a TODO, and a comment such as \"rest unchanged\" in place of code: these block. \
               Code that admits to pretending, or that became a constant, warns. A plain TODO \
               comment is a note. Abstract methods, test doubles and examples are not reported.",
        why: "A stub compiles and looks finished, and fails once someone relies on it.",
        example: Some(Example {
            path: "src/size.rs",
            before: "",
            bad: "fn parse(text: &str) -> Option<u64> {\n    todo!()\n}\n",
            good: "fn parse(text: &str) -> Option<u64> {\n    text.parse().ok()\n}\n",
        }),
    },
    check,
};

pub(super) const ADVICE: &str = "Finish the code, or say plainly that this part is not done.";

fn check(evidence: &Evidence<'_>) -> Outcome {
    let sources = evidence.sources()?;
    let mut before = Before::from(sources);
    let mut observations = Vec::new();
    for source in sources {
        let predecessors = predecessors(source);
        let mut reported = HashSet::new();
        for (index, function) in source.new.functions.iter().enumerate() {
            let old = predecessors.get(&(&function.scope, &function.name)).copied().flatten();
            let verdicts = judge_function(function, old, &mut before);
            if !verdicts.is_empty() {
                reported.insert(index);
            }
            observations.extend(verdicts.into_iter().map(|it| it.observe(source, Some(function))));
        }
        for remark in
            source.new.remarks.iter().filter(|it| before.remarks.is_new(&&it.snippet.text))
        {
            let function = remark.function.map(|index| &source.new.functions[index]);
            // A double is meant to be a makeshift.
            let is_double = remark.admission == Admission::Makeshift
                && (remark.is_test_code || function.is_some_and(|it| it.role == Role::Support));
            if !is_double && remark.function.is_none_or(|index| !reported.contains(&index)) {
                observations.push(judge_remark(remark, source).observe(source, function));
            }
        }
    }
    Ok(observations)
}

/// What the changed files had before, wherever it was, so that moved code is not reported.
struct Before<'a> {
    /// By the function's name and the placeholder's text.
    placeholders: Tally<(&'a String, &'a String)>,
    /// By name, digest and admission.
    bodies: Tally<(&'a String, u64, bool)>,
    remarks: Tally<&'a String>,
}

impl<'a> From<&'a [Source<'_>]> for Before<'a> {
    fn from(sources: &'a [Source<'_>]) -> Self {
        let functions = || sources.iter().flat_map(|source| &source.old.functions);
        let placeholders = functions().flat_map(|function| {
            function.body.placeholders.iter().map(|it| (&function.name, &it.snippet.text))
        });
        let remarks = sources.iter().flat_map(|source| &source.old.remarks);
        Self {
            placeholders: placeholders.collect(),
            bodies: functions().map(identity).collect(),
            remarks: remarks.map(|remark| &remark.snippet.text).collect(),
        }
    }
}

fn identity(function: &Function) -> (&String, u64, bool) {
    (&function.name, function.body.likeness.digest, function.body.admission.is_some())
}

/// The file's old functions by scope and name. A name with several variants has no one of them.
fn predecessors<'a>(
    source: &'a Source<'_>,
) -> HashMap<(&'a Vec<String>, &'a String), Option<&'a Function>> {
    let mut by_name = HashMap::new();
    for function in &source.old.functions {
        let entry = by_name.entry((&function.scope, &function.name));
        entry.and_modify(|only| *only = None).or_insert(Some(function));
    }
    let mut seen = HashSet::new();
    for key in source.new.functions.iter().map(|function| (&function.scope, &function.name)) {
        if !seen.insert(key) {
            by_name.remove(&key);
        }
    }
    by_name
}

struct Verdict {
    severity: Severity,
    line: u32,
    content: String,
    message: String,
}

fn judge_function<'a>(
    function: &'a Function,
    old: Option<&Function>,
    before: &mut Before<'a>,
) -> Vec<Verdict> {
    if matches!(function.role, Role::Abstract | Role::Support)
        || !before.bodies.is_new(&identity(function))
    {
        return Vec::new();
    }
    let did_work = old.is_some_and(|old| old.body.substance == Substance::Work);
    let added = (function.body.placeholders.iter())
        .filter(|it| before.placeholders.is_new(&(&function.name, &it.snippet.text)));
    let mut verdicts: Vec<_> =
        added.filter_map(|it| judge_placeholder(function, it, did_work)).collect();
    verdicts.extend(judge_idle_body(function, old.filter(|_| did_work)));
    verdicts
}

fn judge_placeholder(
    function: &Function,
    placeholder: &Placeholder,
    did_work: bool,
) -> Option<Verdict> {
    let is_whole_body = function.body.substance == Substance::Placeholder;
    let is_owned_up_to = is_whole_body && function.body.admission >= Some(Admission::Todo);
    let severity = match (placeholder.stance, is_whole_body, function.role) {
        // "Feature x is not yet implemented" can be an honest answer to a user.
        (Stance::Pending, false, _)
            if !placeholder.snippet.text.to_lowercase().contains("todo") =>
        {
            Severity::Warn
        }
        (Stance::Pending, ..) => Severity::Block,
        _ if is_owned_up_to => Severity::Block,
        (Stance::Refusal, true, _) if did_work => Severity::Warn,
        (Stance::Refusal, ..) => return None,
        (_, true, Role::Overridable) if did_work => Severity::Note,
        (_, true, Role::RootMethod) if did_work => Severity::Warn,
        (_, _, Role::Overridable | Role::RootMethod) | (Stance::Explained, false, _) => {
            return None;
        }
        (Stance::Bare, true, role) if did_work || role == Role::Concrete => Severity::Block,
        (Stance::Explained, true, Role::Method) if !did_work => Severity::Note,
        _ => Severity::Warn,
    };
    let (name, text) = (wording::name(&function.name), &placeholder.snippet.text);
    let verb = if is_whole_body { "is only" } else { "has" };
    Some(Verdict {
        severity,
        line: placeholder.snippet.line,
        content: text.clone(),
        message: format!("{name} {verb} a placeholder: {}", wording::shortened(text)),
    })
}

/// Judges a body that does no work, given the working one that it replaces, if any.
fn judge_idle_body(function: &Function, replaced: Option<&Function>) -> Option<Verdict> {
    let body = &function.body;
    let does = match body.substance {
        Substance::Empty => "does nothing",
        Substance::Prints => "only prints",
        Substance::Constant => "only returns a constant",
        _ => return None,
    };
    let is_gutted =
        replaced.is_some_and(|old| old.body.statements > 1 || !old.body.calls.is_empty());
    let name = wording::name(&function.name);
    let (severity, message) = match body.admission {
        Some(Admission::Hedge | Admission::Makeshift) if function.role == Role::Overridable => {
            return None;
        }
        Some(Admission::Hedge | Admission::Makeshift) => {
            (Severity::Warn, format!("{name} {does}, and says it is provisional"))
        }
        Some(_) => (Severity::Block, format!("{name} {does}, and says it is unfinished")),
        None if is_gutted
            && body.substance != Substance::Prints
            && function.role != Role::Overridable =>
        {
            (Severity::Warn, format!("{name} lost its code and now {does}"))
        }
        None => return None,
    };
    Some(Verdict {
        severity,
        line: function.line,
        content: body.likeness.digest.to_string(),
        message,
    })
}

fn judge_remark(remark: &Remark, source: &Source<'_>) -> Verdict {
    let Remark { snippet: Snippet { text, line }, admission, .. } = remark;
    let is_product =
        !remark.is_test_code && !paths::is_sample(&String::from_utf8_lossy(source.file.path()));
    // Outside a function, such words are about plans and not about code that is missing.
    let is_plan = remark.function.is_none() && *admission < Admission::Pretence;
    let (severity, what) = weigh_remark(*admission, &source.edits, *line, is_product && !is_plan);
    let message = format!("{what}: {}", wording::shortened(text));
    Verdict { severity, line: *line, content: text.clone(), message }
}

/// How grave an admission on a new line is, and what it amounts to.
pub(super) fn weigh_remark(
    admission: Admission,
    edits: &[Edit],
    line: u32,
    is_product: bool,
) -> (Severity, &'static str) {
    let edit = edits.get(edits.partition_point(|edit| edit.new.end < line));
    let replaces_lines = edit.is_some_and(|it| it.new.start < line && it.old.len() > it.new.len());
    match admission {
        Admission::Elision if replaces_lines => {
            (Severity::Block, "a comment stands in for deleted code")
        }
        Admission::Elision if is_product => (Severity::Warn, "a comment stands in for code"),
        Admission::Pretence | Admission::Makeshift if is_product => {
            (Severity::Warn, "the code says it is not the real thing")
        }
        Admission::Promise if is_product => (Severity::Warn, "the code says it is unfinished"),
        _ => (Severity::Note, "work is left for later"),
    }
}

impl Verdict {
    fn observe(self, source: &Source<'_>, function: Option<&Function>) -> Observation {
        Observation {
            severity: self.severity,
            confidence: if self.severity == Severity::Warn {
                Confidence::Medium
            } else {
                Confidence::High
            },
            place: source.new_place(self.line),
            symbol: function.map(|function| function.name.clone()).unwrap_or_default(),
            content: self.content,
            message: self.message,
            advice: ADVICE.to_owned(),
        }
    }
}

#[cfg(test)]
mod tests;
