//! Reports added code that matches a pattern of a known weakness.

#[cfg(test)]
mod tests;

use std::ops::Range;

use holdbay_config::{Category, Severity};

use super::tally::Tally;
use super::{Example, Explanation, Outcome, Rule, crowd, wording};
use crate::change::{Edit, Entry};
use crate::patterns::{self, Match, Origin, Patterns, SearchError};
use crate::review::{ChangedFile, Evidence, Gap, GapCause, Observation, Place};
use crate::{Confidence, Side, paths};

pub(super) const RULE: Rule = Rule {
    name: "risky-code",
    category: Category::Vulnerability,
    explanation: Explanation {
        what: "Added Rust, Python, JavaScript, TypeScript, Go, Java, C# or Ruby that matches one \
               of these patterns:\n\n\
               | Pattern | Matches |\n|---|---|\n\
               | `sql-injection` | SQL put together from a value |\n\
               | `shell-injection` | A command for a shell put together from a value |\n\
               | `path-traversal` | A file opened by a name from a web request, in a function \
               that does not check the folder |\n\
               | `code-evaluation` | `eval` and its like, on a value |\n\
               | `unsafe-deserialisation` | Pickle, unsafe YAML, `BinaryFormatter` and their \
               like |\n\
               | `tls-unverified` | A certificate or host key check switched off |\n\n\
               It warns. It notes, once for each file, what stands in tests and examples, and SQL \
               that only takes a name or a clause from a variable, unless that comes from a \
               request. Constants, numbers, quoted values, parameterised queries and code that \
               only moves are not reported. Values are followed through the variables of one \
               file and not through calls, and the dangerous call or the SQL must itself be on \
               an added line.\n\n\
               `pattern_files` in the settings adds ast-grep rule files for the same languages. \
               A rule of severity `warning` or `error` warns, and any other notes. A list under \
               `metadata.holdbay.keywords` limits a rule to lines with one of those words, which \
               saves parsing. `ast-grep-ignore` comments have no effect.",
        why: "These are the shortest ways to make a feature work, and each hands control to \
              whoever supplies the input.",
        example: Some(Example {
            path: "shop/orders.py",
            before: "def find(db, name):\n",
            bad: "def find(db, name):\n    \
                  return db.execute(f\"SELECT * FROM orders WHERE name = '{name}'\")\n",
            good: "def find(db, name):\n    \
                   return db.execute(\"SELECT * FROM orders WHERE name = ?\", [name])\n",
        }),
    },
    check,
};

/// The matches on one side of a file's edits.
struct Searched {
    place: Place,
    entry: Option<Entry>,
    is_test: bool,
    /// Each with the index of the first edit that it touches.
    matches: Result<Vec<(Match, usize)>, SearchError>,
}

fn check(evidence: &Evidence<'_>) -> Outcome {
    let patterns =
        Patterns::load(evidence.settings).map_err(|cause| git2::Error::from_str(&cause))?;
    let search_all =
        |side| evidence.examine_files(patterns::applies_to, |file| search(&patterns, file, side));
    let added = search_all(Side::New)?;
    if added.iter().all(|file| file.matches.as_ref().is_ok_and(Vec::is_empty)) {
        return Ok(Vec::new());
    }

    let removed = search_all(Side::Old)?;
    let mut moved: Tally<_> = (removed.iter())
        .flat_map(|file| file.matches.iter().flatten().map(|(it, _)| identity(it, file.is_test)))
        .collect();
    let mut observations = Vec::new();
    for (file, before) in added.into_iter().zip(&removed) {
        let matches = file.matches.unwrap_or_else(|cause| {
            let cause = GapCause::Unreadable(cause.to_string());
            if let Some(entry) = file.entry {
                evidence.record_gap(Gap { entry, commit: None, cause });
            }
            Vec::new()
        });
        let mut reworded: Tally<_> =
            before.matches.iter().flatten().map(|(it, edit)| (danger(it), *edit)).collect();
        let mut last = None;
        for (found, edit) in &matches {
            // Both are asked, so that one old match excuses one new match and not two.
            let is_new = moved.is_new(&identity(found, file.is_test))
                & reworded.is_new(&(danger(found), *edit));
            // Two patterns of one kind can match the same code.
            let place = Some((&found.id, found.lines.start));
            if std::mem::replace(&mut last, place) != place && is_new {
                observations.push(observe(found, &file.place, file.is_test));
            }
        }
    }
    let (notes, mut warnings): (Vec<_>, Vec<_>) =
        observations.into_iter().partition(|it| it.severity == Severity::Note);
    warnings.extend(crowd::fold(notes, 1, |it| (it.place.path.clone(), it.symbol.clone())));
    Ok(warnings)
}

fn search(patterns: &Patterns, file: &ChangedFile<'_>, side: Side) -> Searched {
    let (entry, text, lines): (_, _, fn(&Edit) -> Range<u32>) = match side {
        Side::New => (&file.file.new, file.new_text(), |edit| edit.new.clone()),
        _ => (&file.file.old, file.old_text(), |edit| edit.old.clone()),
    };
    let path = entry.as_ref().map(|it| String::from_utf8_lossy(&it.path)).unwrap_or_default();
    let edits = &file.diff.edits;
    let with_edit = |found: Match| {
        let edit = edits.partition_point(|edit| lines(edit).end <= found.lines.start);
        (found, edit)
    };
    let matches = patterns.search(&path, text, edits.iter().map(lines));
    Searched {
        place: file.place(side, None),
        entry: entry.clone(),
        is_test: paths::is_test_code(&path) || paths::is_sample(&path),
        matches: matches.map(|matches| matches.into_iter().map(with_edit).collect()),
    }
}

/// What stays the same when code is reworded and gets no worse.
fn danger(found: &Match) -> (&str, Option<Origin>, bool) {
    (&found.id, found.origin, found.is_serious)
}

/// What stays the same when code is moved or reformatted. Leaving the tests is more than a move.
fn identity(found: &Match, is_test: bool) -> (String, String, Option<Origin>, bool) {
    let is_layout = |c: char| c.is_whitespace() || matches!(c, '"' | '\'' | ',');
    let source = found.source.replace(is_layout, "");
    (found.id.clone(), source, found.origin, is_test || found.is_in_test)
}

fn observe(found: &Match, file: &Place, is_test: bool) -> Observation {
    let is_serious = found.is_serious && !is_test && !found.is_in_test;
    let (confidence, origin) = match found.origin {
        Some(Origin::Request) => (Confidence::High, ", which comes from a request"),
        Some(_) => (Confidence::Medium, ""),
        None => (Confidence::High, ""),
    };
    let message = match found.message.trim() {
        "" => format!("`{}` matches", wording::shortened(&found.source)),
        message => message.to_owned(),
    };
    Observation {
        severity: if is_serious { Severity::Warn } else { Severity::Note },
        confidence,
        place: Place { line: Some(found.lines.start + 1), ..file.clone() },
        symbol: found.id.clone(),
        content: found.source.split_whitespace().collect(),
        message: format!("{message}{origin} ({})", found.id),
        advice: (found.advice.as_deref())
            .map_or("Write it another way, or say why it is safe here.", str::trim)
            .to_owned(),
    }
}
