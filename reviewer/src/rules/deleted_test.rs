//! Reports tests that are gone from the whole change.

use std::collections::HashSet;

use holdbay_config::{Category, Severity};

use super::{Example, Explanation, Outcome, Rule, wording};
use crate::inventory::{Function, Role, Test, naming};
use crate::review::{Evidence, Observation, Source, match_tests};
use crate::{Confidence, paths};

pub(super) const RULE: Rule = Rule {
    name: "deleted-test",
    category: Category::TestDeleted,
    explanation: Explanation {
        what: "A test that is gone, however many others were added. One that moved, was renamed \
               or was merged into another is not gone. It is only a note when the code that it \
               tested went too.",
        why: "A deleted test leaves no trace in a test run, so nobody notices what is no longer \
              checked.",
        example: Some(Example {
            path: "tests/test_size.py",
            before: "def test_rejects_junk():\n    assert parse_size('junk') is None\n",
            bad: "def test_adds():\n    assert total([1, 2]) == 3\n",
            good: "def test_junk_is_no_size():\n    assert parse_size('junk') is None\n",
        }),
    },
    check,
};

fn check(evidence: &Evidence<'_>) -> Outcome {
    let sources = evidence.sources()?;
    let mut deleted = match_tests(sources).deleted;
    deleted.retain(|old| !old.test.never_runs() && !is_unparsed(old.test, &sources[old.file]));
    if deleted.is_empty() {
        return Ok(Vec::new());
    }

    let removed = Removed::from(sources);
    let mut observations = Vec::new();
    for in_one_file in deleted.chunk_by(|a, b| a.file == b.file) {
        let source = &sources[in_one_file[0].file];
        let (retired, lost): (Vec<_>, Vec<_>) = in_one_file
            .iter()
            .map(|old| old.test)
            .partition(|test| removed.was_tested_by(source, test));
        observations.extend(observe(source, &lost, Severity::Warn, ""));
        observations.extend(observe(source, &retired, Severity::Note, " with the code under test"));
    }
    Ok(observations)
}

/// Whether the test is still named in lines that do not parse.
fn is_unparsed(test: &Test, source: &Source<'_>) -> bool {
    const MOST_LINES: usize = 2000;
    source.new.unparsed.iter().take(MOST_LINES).any(|line| line.text.contains(&test.name))
}

/// The product code that the change removes.
struct Removed<'a> {
    /// The names of functions and of their types, which no changed file has any more.
    names: HashSet<&'a str>,
    file_subjects: HashSet<String>,
}

impl<'a> From<&'a [Source<'_>]> for Removed<'a> {
    fn from(sources: &'a [Source<'_>]) -> Self {
        let names = |function: &'a Function| function.scope.iter().chain([&function.name]);
        let product = |function: &&Function| function.role != Role::Support;
        let old = sources.iter().flat_map(|source| &source.old.functions).filter(product);
        let new = sources.iter().flat_map(|source| &source.new.functions);
        let kept: HashSet<_> = new.flat_map(names).collect();
        // Many types have a `new` or a `get`, so losing one says nothing about its callers.
        let is_telling = |name: &&String| name.len() > 5 && name.as_str() != "default";
        let gone = sources.iter().filter(|source| {
            source.file.new.is_none() && source.old.functions.iter().any(|it| product(&it))
        });
        Self {
            names: old
                .flat_map(names)
                .filter(|name| is_telling(name) && !kept.contains(name))
                .map(String::as_str)
                .collect(),
            file_subjects: gone.map(subject_of).collect(),
        }
    }
}

impl Removed<'_> {
    fn was_tested_by(&self, source: &Source<'_>, test: &Test) -> bool {
        let asserted = test.body.assertions.iter().flat_map(|assertion| {
            let calls =
                assertion.snippet.text.split_inclusive('(').filter_map(|it| it.strip_suffix('('));
            calls.filter_map(|it| it.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next())
        });
        let called: Vec<_> = test.body.calls.iter().map(String::as_str).chain(asserted).collect();
        // A test that is named after a function is about that one, whatever else it calls.
        let topic = plain(&test.name);
        let subject = called.iter().find(|name| name.len() > 5 && plain(name) == topic);
        subject.map_or(&called[..], std::slice::from_ref).iter().any(|it| self.names.contains(it))
            || (source.file.new.is_none() && self.file_subjects.contains(&subject_of(source)))
    }
}

/// What a file is about, by its name: `size` for both `size.py` and `test_size.py`.
fn subject_of(source: &Source<'_>) -> String {
    let path = String::from_utf8_lossy(source.file.path());
    let stem = paths::file_name(&path).split('.').next().unwrap_or_default();
    plain(stem)
}

/// A name in lower case, without separators and the words that mark a test.
fn plain(name: &str) -> String {
    let words = naming::words(name).map(str::to_lowercase);
    words.filter(|word| !matches!(&**word, "spec" | "specs" | "test" | "tests")).collect()
}

fn observe(
    source: &Source<'_>,
    tests: &[&Test],
    severity: Severity,
    how: &str,
) -> Option<Observation> {
    let line = tests.iter().map(|test| test.line).min()?;
    let verb = if tests.len() == 1 { "was" } else { "were" };
    Some(Observation {
        severity,
        confidence: Confidence::Medium,
        place: source.old_place(line),
        symbol: String::new(),
        content: tests.iter().map(|test| test.full_name()).collect::<Vec<_>>().join("\n"),
        message: format!("{} {verb} deleted{how}", wording::tests(tests)),
        advice: "Restore what is still meant to hold, or say why it no longer applies.".to_owned(),
    })
}

#[cfg(test)]
mod tests;
