//! Finds new paths that a person or a file system would take for something else.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use holdbay_config::Severity;

use super::{Role, Sign, characters};
use crate::review::{Evidence, Observation, Place};
use crate::{Side, text};

/// A folder's names, by their lower case.
type Listing = HashMap<String, Vec<Vec<u8>>>;

pub(super) fn check(evidence: &Evidence<'_>) -> Result<Vec<Observation>, git2::Error> {
    let (mut observations, mut listings) = (Vec::new(), HashMap::new());
    let mut visited = HashSet::new();
    for file in &evidence.change.files {
        let Some(path) = file.new.as_ref().map(|new| &new.path) else { continue };
        if file.old.as_ref().is_some_and(|old| old.path == *path) || !evidence.admits(path) {
            continue;
        }
        let message = match oddity(path) {
            Some(oddity) => Some(format!("the path {oddity}")),
            None => twin(evidence, path, &mut visited, &mut listings)?.map(|twin| {
                format!("the path differs only by case from {}", text::safe_bytes(&twin))
            }),
        };
        observations.extend(message.map(|message| {
            let (content, advice) = (message.clone(), "Give it a plain name of its own.");
            let place =
                Place { path: Some(path.clone()), line: None, side: Side::New, commit: None };
            Sign { severity: Severity::Warn, line: None, content, message, advice }.at(place)
        }));
    }
    Ok(observations)
}

fn oddity(path: &[u8]) -> Option<&'static str> {
    let Ok(path) = str::from_utf8(path) else { return Some("is not UTF-8") };
    // Windows drops dots and spaces from the end of a name, and knows `.git` as `git~1`.
    let is_special = |name: &str| {
        let name = name.trim_end_matches(['.', ' ']).to_ascii_lowercase();
        matches!(name.as_str(), "" | ".git" | "git~1")
    };
    if path.contains(['\n', '\t']) || !characters::check(&[(1, path)], &[], Role::Obeyed).is_empty()
    {
        Some("has a line break or a hidden character")
    } else if path.contains('\\') {
        Some("has a backslash, which Windows takes for a folder")
    } else if path.split('/').any(is_special) {
        Some("leads into git's own folder or out of its own")
    } else {
        None
    }
}

/// Another path of the head that a file system without case takes for this one or its folder.
fn twin<'p>(
    evidence: &Evidence<'_>,
    path: &'p [u8],
    visited: &mut HashSet<&'p [u8]>,
    listings: &mut HashMap<&'p [u8], Listing>,
) -> Result<Option<Vec<u8>>, git2::Error> {
    let fold = |name: &[u8]| String::from_utf8_lossy(name).to_lowercase();
    let mut start = 0;
    for name in path.split(|&byte| byte == b'/') {
        let (with_slash, end) = (&path[..start], start + name.len());
        start = end + 1;
        if !visited.insert(&path[..end]) {
            continue;
        }
        let listing = match listings.entry(with_slash) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                let mut listing = Listing::new();
                for name in evidence.names_in_head(with_slash.strip_suffix(b"/").unwrap_or(b""))? {
                    listing.entry(fold(&name)).or_default().push(name);
                }
                place.insert(listing)
            }
        };
        let mut alike = listing.get(&fold(name)).into_iter().flatten();
        if let Some(other) = alike.find(|other| *other != name) {
            return Ok(Some([with_slash, other].concat()));
        }
    }
    Ok(None)
}
