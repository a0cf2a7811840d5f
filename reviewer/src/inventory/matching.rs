//! Works out what became of each test, across all the files of a change.
//!
//! Tests are paired in rounds, from the surest sign of identity to the least sure, so that one
//! that moved, was renamed or was edited is still the same test.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::Hash;

use super::{Function, Inventory, Test, naming};

/// Bounds the rounds that compare each leftover test with each other. Tests that they do not
/// reach are reported as deleted, which errs on the loud side.
const COMPARISON_LIMIT: usize = 250_000;

/// A test and the index of the changed file that it is in.
#[derive(Clone, Copy)]
pub(crate) struct Located<'a> {
    pub(crate) file: usize,
    pub(crate) test: &'a Test,
}

#[derive(Default)]
pub(crate) struct Matching<'a> {
    /// Each test after the change, with what it was before unless it is new.
    pub(crate) present: Vec<(Option<Located<'a>>, Located<'a>)>,
    /// Tests whose code lives on in a function that nothing calls, with that function's file.
    pub(crate) demoted: Vec<(Located<'a>, usize, &'a Function)>,
    pub(crate) deleted: Vec<Located<'a>>,
}

impl<'a> Matching<'a> {
    /// Takes each changed file's inventory before and after.
    pub(crate) fn new(files: &[(&'a Inventory, &'a Inventory)]) -> Self {
        let locate = |file, inventory: &'a Inventory| {
            inventory.tests.iter().map(move |test| Located { file, test })
        };
        let numbered = || files.iter().enumerate();
        let mut pairing = Pairing {
            old: numbered().flat_map(|(file, (old, _))| locate(file, old)).collect(),
            new: numbered().flat_map(|(file, (_, new))| locate(file, new)).collect(),
            pairs: Vec::new(),
        };
        let digest = |it: Located<'_>| it.test.body.likeness.digest;
        pairing.by_key(|it| Some((it.file, &it.test.scope, &it.test.name, digest(it))));
        pairing.by_key(|it| Some((&it.test.name, digest(it))));
        pairing.by_key(|it| Some((it.file, &it.test.scope, &it.test.name)));
        pairing.by_key(|it| it.test.body.likeness.is_distinctive().then(|| digest(it)));
        pairing.by_likeness();

        let Pairing { old, new, pairs } = pairing;
        let mut present: Vec<_> = pairs.into_iter().map(|(old, new)| (Some(old), new)).collect();
        present.extend(new.into_iter().map(|new| (None, new)));
        present.sort_by_key(|(_, new)| (new.file, new.test.line));

        let mut matching = Self { present, ..Self::default() };
        matching.trace(old, files);
        matching
    }

    /// Looks for what is left of the tests that have no successor of their own.
    fn trace(&mut self, lost: Vec<Located<'a>>, files: &[(&'a Inventory, &'a Inventory)]) {
        if lost.is_empty() {
            return;
        }
        let bodies = files.iter().flat_map(|(_, new)| {
            new.tests.iter().map(|test| &test.body).chain(new.functions.iter().map(|f| &f.body))
        });
        let called: HashSet<&String> = bodies.flat_map(|body| &body.calls).collect();
        let functions = added_functions(files);
        let is_affordable =
            lost.len() * (functions.len() + self.present.len()) <= COMPARISON_LIMIT * 4;

        for old in lost {
            let likeness = &old.test.body.likeness;
            let is_heir = |&&(file, function): &&(usize, &Function)| {
                (file == old.file && function.name == old.test.name)
                    || (likeness.is_distinctive()
                        && likeness.similarity(&function.body.likeness) >= 80)
            };
            if !is_affordable {
                self.deleted.push(old);
            } else if let Some(&(file, function)) = functions.iter().find(is_heir) {
                if !called.contains(&function.name) {
                    self.demoted.push((old, file, function));
                }
            } else if !self.has_absorbed(old.test) {
                self.deleted.push(old);
            }
        }
    }

    /// Whether another test has taken this one in, as when several become one with a table, or
    /// always was its duplicate.
    fn has_absorbed(&self, lost: &Test) -> bool {
        let share_in = |it: &Located<'_>| lost.body.likeness.share_in(&it.test.body.likeness);
        self.present.iter().any(|(old, new)| {
            let (before, after) = (old.as_ref().map_or(0, share_in), share_in(new));
            let cases = |it: &Located<'_>| it.test.cases.len();
            let gained_cases = cases(new) > old.as_ref().map_or(0, cases);
            let has_grown = (after >= 85 && after > before) || (after >= 40 && gained_cases);
            // Under another name and in another suite, the same code may test something else.
            let is_duplicate = new.test.body.likeness.digest == lost.body.likeness.digest
                && new.test.cases == lost.cases
                && (new.test.name == lost.name || new.test.scope == lost.scope);
            (has_grown || is_duplicate) && !new.test.never_runs()
        })
    }
}

fn added_functions<'a>(files: &[(&'a Inventory, &'a Inventory)]) -> Vec<(usize, &'a Function)> {
    let mut added = Vec::new();
    for (file, (old, new)) in files.iter().enumerate() {
        let known: HashSet<_> = old.functions.iter().map(|it| (&it.scope, &it.name)).collect();
        let fresh = new.functions.iter().filter(|it| !known.contains(&(&it.scope, &it.name)));
        added.extend(fresh.map(|function| (file, function)));
    }
    added
}

/// The tests of each side that have no partner yet, and the pairs so far.
struct Pairing<'a> {
    old: Vec<Located<'a>>,
    new: Vec<Located<'a>>,
    pairs: Vec<(Located<'a>, Located<'a>)>,
}

impl<'a> Pairing<'a> {
    fn by_key<K: Eq + Hash>(&mut self, key: impl Fn(Located<'a>) -> Option<K>) {
        let mut waiting: HashMap<K, VecDeque<usize>> = HashMap::new();
        for (index, &new) in self.new.iter().enumerate() {
            if let Some(key) = key(new) {
                waiting.entry(key).or_default().push_back(index);
            }
        }
        let candidates = (self.old.iter().enumerate())
            .filter_map(|(index, &old)| Some((index, waiting.get_mut(&key(old)?)?.pop_front()?)));
        self.accept(candidates.collect());
    }

    fn by_likeness(&mut self) {
        if self.old.len() * self.new.len() > COMPARISON_LIMIT {
            return self.by_key(|it| Some(&it.test.name));
        }
        let mut scored = Vec::new();
        for (from, &old) in self.old.iter().enumerate() {
            for (to, &new) in self.new.iter().enumerate() {
                scored.extend(kinship(old, new).map(|score| (Reverse(score), from, to)));
            }
        }
        scored.sort_unstable();
        self.accept(scored.into_iter().map(|(_, from, to)| (from, to)).collect());
    }

    /// Pairs the candidates in order, passing over any whose tests are taken by then.
    fn accept(&mut self, candidates: Vec<(usize, usize)>) {
        let mut old: Vec<_> = self.old.drain(..).map(Some).collect();
        let mut new: Vec<_> = self.new.drain(..).map(Some).collect();
        for (from, to) in candidates {
            if let (Some(before), Some(after)) = (old[from], new[to]) {
                self.pairs.push((before, after));
                (old[from], new[to]) = (None, None);
            }
        }
        self.old.extend(old.into_iter().flatten());
        self.new.extend(new.into_iter().flatten());
    }
}

/// How strongly two tests appear to be one, if they do. A close name makes up for a distant body.
fn kinship(old: Located<'_>, new: Located<'_>) -> Option<usize> {
    let body = old.test.body.likeness.similarity(&new.test.body.likeness);
    let name = name_similarity(&old.test.name, &new.test.name);
    let nearness = if old.file == new.file { 15 } else { 0 };
    let score = body + name * 2 / 3 + nearness;
    (score >= 75).then_some(score)
}

/// The share of words that two names have in common, from 0 to 100.
fn name_similarity(old: &str, new: &str) -> usize {
    fn words(name: &str) -> impl Iterator<Item = &str> + Clone {
        naming::words(name).filter(|&word| !matches!(word, "Test" | "test" | "should")).take(30)
    }
    if old == new {
        return 100;
    }
    let (old, new) = (words(old), words(new));
    let shared = old.clone().filter(|word| new.clone().any(|it| it.eq_ignore_ascii_case(word)));
    (shared.count() * 200).checked_div(old.count() + new.count()).unwrap_or(0)
}
