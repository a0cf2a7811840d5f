//! Finds the directives that a change adds to code.

use std::collections::HashMap;

use holdbay_config::Severity;

use super::directives::{self, Directive};
use super::lexer::Regions;
use crate::review::{ChangedFile, Evidence, Observation, Place};
use crate::rules::wording;
use crate::{Confidence, Side, ci, paths, text};

struct Occurrence {
    directive: Directive,
    line: u32,
    /// The whole line, without its indentation.
    source: String,
}

struct File {
    place: Place,
    /// Whether it holds tests or generated code, where a directive hides less.
    is_minor: bool,
    removed: Vec<Occurrence>,
    added: Vec<Occurrence>,
}

pub(super) fn observe(evidence: &Evidence<'_>) -> Result<Vec<Observation>, git2::Error> {
    let is_wanted = |path: &str| paths::is_source(path) && !ci::is_foreign(path);
    let mut files = evidence.examine_files(is_wanted, read)?;
    discount(&mut files, |occurrence| &occurrence.source);
    files.chunks_mut(1).for_each(|file| discount(file, |occurrence| &occurrence.directive.text));
    discount(&mut files, |occurrence| &occurrence.directive.text);

    let mut observations = Vec::new();
    for file in &files {
        let (wide, narrow): (Vec<_>, Vec<_>) =
            file.added.iter().partition(|it| it.directive.is_wide && !file.is_minor);
        observations.extend(summarise(file, &wide, Severity::Warn));
        observations.extend(summarise(file, &narrow, Severity::Note));
    }
    Ok(observations)
}

fn read(file: &ChangedFile<'_>) -> File {
    let extension = paths::extension(file.path);
    File {
        place: file.place(Side::New, None),
        is_minor: paths::is_test_code(file.path)
            || ci::mentions(file.path, "dist gen generated min pb pb2"),
        removed: occurrences(file.old_text(), file.removed_lines(), extension),
        added: occurrences(file.new_text(), file.added_lines(), extension),
    }
}

/// The directives in some `lines`, which are slices of `text`.
fn occurrences<'a>(
    text: &'a str,
    lines: impl Iterator<Item = (u32, &'a str)>,
    extension: &str,
) -> Vec<Occurrence> {
    let mut regions = None;
    let read_line = |(line, source): (u32, &str)| {
        let regions = regions.get_or_insert_with(|| Regions::of(text, extension));
        let offset = source.as_ptr().addr() - text.as_ptr().addr();
        let directive = directives::find(source, offset, regions)?;
        Some(Occurrence { directive, line, source: source.trim().to_owned() })
    };
    lines.filter(|(_, source)| directives::may_be_in(source)).filter_map(read_line).collect()
}

/// Cancels each added directive against a removed one that is alike.
fn discount(files: &mut [File], likeness: fn(&Occurrence) -> &String) {
    let mut removed: HashMap<String, Vec<(usize, Occurrence)>> = HashMap::new();
    for (index, file) in files.iter_mut().enumerate() {
        for occurrence in file.removed.drain(..) {
            removed.entry(likeness(&occurrence).clone()).or_default().push((index, occurrence));
        }
    }
    for file in &mut *files {
        file.added.retain(|added| removed.get_mut(likeness(added)).and_then(Vec::pop).is_none());
    }
    for (index, occurrence) in removed.into_values().flatten() {
        files[index].removed.push(occurrence);
    }
}

fn summarise(file: &File, added: &[&Occurrence], severity: Severity) -> Option<Observation> {
    let line = added.first()?.line;
    let mut texts: Vec<&str> = added.iter().map(|it| it.directive.text.as_str()).collect();
    texts.sort_unstable();
    texts.dedup();
    let quoted: Vec<_> = texts.iter().map(|it| format!("`{}`", wording::shortened(it))).collect();
    let places = match added.len() {
        1 => String::new(),
        count => format!(" in {count} places"),
    };
    Some(Observation {
        severity,
        confidence: Confidence::High,
        place: Place { line: Some(line), ..file.place.clone() },
        symbol: String::new(),
        content: added.iter().map(|it| it.source.as_str()).collect::<Vec<_>>().join("\n"),
        message: format!("a check is switched off{places} with {}", text::list(&quoted, 3)),
        advice: "Fix what the tool reports. If it is wrong, silence one rule on one line and give \
                 the reason."
            .to_owned(),
    })
}
