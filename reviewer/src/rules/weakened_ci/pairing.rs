//! Finds what became of each step, across all files of a change.

use std::collections::{HashMap, VecDeque};

use super::File;
use crate::ci::{Definition, Purpose, Step};

/// A step with its file.
#[derive(Clone, Copy)]
pub(super) struct Located<'a> {
    pub(super) file: &'a File,
    pub(super) step: &'a Step,
}

impl<'a> Located<'a> {
    /// The job, task or script, told apart from its namesakes in other files.
    pub(super) fn home(self) -> (&'a str, &'a str) {
        (&self.file.path, &self.step.owner)
    }
}

pub(super) struct Pairing<'a> {
    pub(super) files: &'a [File],
    /// Each old step that changed or moved, with its successor.
    pub(super) changed: Vec<[Located<'a>; 2]>,
    pub(super) removed: Vec<Located<'a>>,
    pub(super) added: Vec<Located<'a>>,
}

#[derive(Clone, Copy)]
enum Within {
    Owner,
    File,
    Change,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Same {
    Everything,
    Text,
    Tool,
    Purpose,
}

/// From the surest likeness to the loosest.
const ROUNDS: &[(Same, Within)] = &[
    (Same::Everything, Within::Owner),
    (Same::Text, Within::Owner),
    (Same::Everything, Within::File),
    (Same::Tool, Within::Owner),
    (Same::Text, Within::File),
    (Same::Purpose, Within::Owner),
    (Same::Everything, Within::Change),
    (Same::Text, Within::Change),
    (Same::Tool, Within::File),
    (Same::Tool, Within::Change),
    (Same::Purpose, Within::File),
];

pub(super) fn pair(files: &[File]) -> Pairing<'_> {
    let (removed, added) = (steps(files, |file| &file.old), steps(files, |file| &file.new));
    let mut pairing = Pairing { files, changed: Vec::new(), removed, added };
    for &(same, within) in ROUNDS {
        pairing.take_pairs(same, within);
    }
    pairing
}

/// All steps of one version of the files.
pub(super) fn steps(files: &[File], version: fn(&File) -> &Definition) -> Vec<Located<'_>> {
    let of_file = |file| version(file).steps.iter().map(move |step| Located { file, step });
    files.iter().flat_map(of_file).collect()
}

impl<'a> Pairing<'a> {
    fn take_pairs(&mut self, same: Same, within: Within) {
        let key = |located: Located<'a>| {
            let (Located { step, .. }, (path, owner)) = (located, located.home());
            let likeness = match same {
                Same::Everything => step.signature(),
                Same::Text => format!("{} {}", step.command.tool, step.command.text()),
                Same::Tool => format!("{:?} {}", step.purpose, step.command.tool),
                Same::Purpose if step.purpose < Purpose::Check => return None,
                Same::Purpose => format!("{:?}", step.purpose),
            };
            Some(match within {
                Within::Owner => (path, owner, likeness),
                Within::File => (path, "", likeness),
                Within::Change => ("", "", likeness),
            })
        };
        let mut candidates: HashMap<_, VecDeque<usize>> = HashMap::new();
        for (index, &new) in self.added.iter().enumerate() {
            if let Some(key) = key(new) {
                candidates.entry(key).or_default().push_back(index);
            }
        }
        let mut added: Vec<_> = self.added.drain(..).map(Some).collect();
        self.removed.retain(|&old| {
            let index = key(old).and_then(|key| candidates.get_mut(&key)?.pop_front());
            let Some(new) = index.and_then(|index| added[index].take()) else { return true };
            if same != Same::Everything {
                self.changed.push([old, new]);
            }
            false
        });
        self.added.extend(added.into_iter().flatten());
    }
}
