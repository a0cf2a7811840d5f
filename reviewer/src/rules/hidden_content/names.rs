//! Finds new paths that a person or a file system would take for something else.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use git2::{Oid, Repository, Tree};
use holdbay_config::Severity;

use super::{Role, Sign, characters};
use crate::review::{Evidence, Observation, Place};
use crate::{Side, text};

pub(super) fn check(evidence: &Evidence<'_>) -> Result<Vec<Observation>, git2::Error> {
    let (mut observations, mut folders) = (Vec::new(), Folders::of_head(evidence)?);
    for file in &evidence.change.files {
        let Some(path) = file.new.as_ref().map(|new| &new.path) else { continue };
        if file.old.as_ref().is_some_and(|old| old.path == *path) || !evidence.admits(path) {
            continue;
        }
        let message = match oddity(path) {
            Some(oddity) => Some(format!("the path {oddity}")),
            None => folders.twin(path)?.map(|twin| {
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

/// The head's folders, each listed when a new path first leads through it.
struct Folders<'a> {
    repo: &'a Repository,
    root: Oid,
    listings: HashMap<Oid, Listing>,
    /// A folder's twin is reported once, however many new files it holds.
    reported: HashSet<&'a [u8]>,
}

/// A folder's names with their objects, by their lower case.
type Listing = HashMap<String, Vec<(Vec<u8>, Oid)>>;

impl<'a> Folders<'a> {
    fn of_head(evidence: &Evidence<'a>) -> Result<Self, git2::Error> {
        let (repo, root) =
            (evidence.repo, evidence.repo.find_commit(evidence.change.head)?.tree_id());
        Ok(Self { repo, root, listings: HashMap::new(), reported: HashSet::new() })
    }

    /// Another path that a file system without case takes for this one or for one of its folders.
    fn twin(&mut self, path: &'a [u8]) -> Result<Option<Vec<u8>>, git2::Error> {
        let (mut folder, mut start) = (self.root, 0);
        for name in path.split(|&byte| byte == b'/') {
            let listing = match self.listings.entry(folder) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(place) => place.insert(list(&self.repo.find_tree(folder)?)),
            };
            let alike = || listing.get(&fold(name)).into_iter().flatten();
            if let Some((other, _)) = alike().find(|(other, _)| other != name)
                && self.reported.insert(&path[..start + name.len()])
            {
                return Ok(Some([&path[..start], other].concat()));
            }
            let Some(&(_, id)) = alike().find(|(other, _)| other == name) else { break };
            (folder, start) = (id, start + name.len() + 1);
        }
        Ok(None)
    }
}

fn list(folder: &Tree<'_>) -> Listing {
    let mut listing = Listing::new();
    for entry in folder {
        let name = entry.name_bytes();
        listing.entry(fold(name)).or_default().push((name.to_vec(), entry.id()));
    }
    listing
}

fn fold(name: &[u8]) -> String {
    String::from_utf8_lossy(name).to_lowercase()
}
