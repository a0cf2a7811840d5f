//! The lines of source around each finding, masked and printable.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use git2::{Oid, Repository};
use holdbay_config::Category;

use crate::change::{Change, Content, Entry, Mode};
use crate::{Finding, Report, Side, secrets, text};

const CONTEXT: u32 = 1;
const LONGEST_LINE: usize = 160;

/// Numbered lines for the findings that have any, by fingerprint.
#[derive(Debug, Default)]
pub struct Snippets(HashMap<String, Vec<(u32, String)>>);

impl Snippets {
    /// A file that cannot be read has no snippet. Its findings stand without one.
    pub fn read(repo: &Repository, change: &Change, report: &Report) -> Self {
        let entries = entries_by_path(change);
        let mut by_file: HashMap<Entry, Vec<&Finding>> = HashMap::new();
        for finding in report.findings.iter().filter(|finding| finding.line.is_some()) {
            if let Some(entry) = entry_of(repo, &entries, finding) {
                by_file.entry(entry).or_default().push(finding);
            }
        }
        let mut snippets = HashMap::new();
        for (entry, findings) in by_file {
            let content = repo.odb().and_then(|odb| Content::read(&odb, Some(&entry)));
            let Ok(Content::Text { text, .. }) = content else { continue };
            let file = MaskedFile::new(&text);
            snippets.extend(findings.iter().map(|it| (it.fingerprint.clone(), file.around(it))));
        }
        Self(snippets)
    }

    pub(super) fn of(&self, finding: &Finding) -> &[(u32, String)] {
        self.0.get(&finding.fingerprint).map_or(&[], Vec::as_slice)
    }
}

/// The files of the merge-base and of the head, under the paths that findings name.
fn entries_by_path(change: &Change) -> HashMap<String, [Option<&Entry>; 2]> {
    let files = change.files.iter();
    files.map(|file| (file.display_path(), [file.old.as_ref(), file.new.as_ref()])).collect()
}

fn entry_of(
    repo: &Repository,
    entries: &HashMap<String, [Option<&Entry>; 2]>,
    finding: &Finding,
) -> Option<Entry> {
    let path = finding.path.as_ref()?;
    match finding.side {
        Side::Old => entries.get(path)?[0].cloned(),
        Side::New => entries.get(path)?[1].cloned(),
        Side::History => {
            let commit = repo.find_commit(finding.commit.as_ref()?.parse::<Oid>().ok()?).ok()?;
            let id = commit.tree().ok()?.get_path(Path::new(path)).ok()?.id();
            Some(Entry { path: path.clone().into(), mode: Mode::File, id })
        }
    }
}

/// Secrets are looked for in the whole file, since one line of a private key looks like nothing.
struct MaskedFile<'a> {
    text: &'a str,
    lines: Vec<Range<usize>>,
    secrets: Vec<Range<usize>>,
}

impl<'a> MaskedFile<'a> {
    fn new(text: &'a str) -> Self {
        let lines = text.split_inclusive('\n').scan(0, |start, line| {
            let range = *start..*start + line.trim_end_matches(['\r', '\n']).len();
            *start += line.len();
            Some(range)
        });
        Self { text, lines: lines.collect(), secrets: secrets::locate(text) }
    }

    fn around(&self, finding: &Finding) -> Vec<(u32, String)> {
        let line = finding.line.unwrap_or_default();
        // Showing nothing beats showing a secret that only the rule, and not the mask, can see.
        if finding.category == Category::Secret
            && self.range(line).is_none_or(|range| self.secrets_in(range).next().is_none())
        {
            return Vec::new();
        }
        let numbers = line.saturating_sub(CONTEXT)..=line.saturating_add(CONTEXT);
        numbers.filter_map(|number| Some((number, self.shown(self.range(number)?)))).collect()
    }

    fn range(&self, number: u32) -> Option<&Range<usize>> {
        self.lines.get(number.checked_sub(1)? as usize)
    }

    fn secrets_in(&self, line: &Range<usize>) -> impl Iterator<Item = &Range<usize>> {
        let first = self.secrets.partition_point(|secret| secret.end <= line.start);
        self.secrets[first..].iter().take_while(|secret| secret.start < line.end)
    }

    fn shown(&self, line: &Range<usize>) -> String {
        let (mut masked, mut position) = (String::new(), line.start);
        for secret in self.secrets_in(line) {
            masked.push_str(&self.text[position..secret.start.max(position)]);
            masked.push_str(&secrets::abbreviate(&self.text[secret.clone()]));
            position = secret.end.min(line.end);
        }
        masked.push_str(&self.text[position..line.end]);
        if let Some((end, _)) = masked.char_indices().nth(LONGEST_LINE) {
            masked.replace_range(end.., "…");
        }
        text::printable(&masked.replace('\t', "    ")).into_owned()
    }
}
