//! Reads the assertions of tests and helpers into checks.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::inventory::assertion::{Claim, Demand};
use crate::inventory::matching::Located;
use crate::inventory::{Assertion, Body, Function, Inventory, Test};
use crate::language::Script;
use crate::review::{ChangedFile, Evidence, Source};

/// One version of a test or a helper.
#[derive(Clone, Copy)]
pub(super) struct Unit<'a> {
    pub(super) file: usize,
    pub(super) name: &'a str,
    pub(super) body: &'a Body,
    pub(super) test: Option<&'a Test>,
}

impl<'a> Unit<'a> {
    pub(super) fn helper(file: usize, function: &'a Function) -> Self {
        Self { file, name: &function.name, body: &function.body, test: None }
    }

    pub(super) fn is_telling(&self) -> bool {
        self.body.assertions.iter().any(Assertion::is_telling)
    }
}

impl<'a> From<Located<'a>> for Unit<'a> {
    fn from(Located { file, test }: Located<'a>) -> Self {
        Self { file, name: &test.name, body: &test.body, test: Some(test) }
    }
}

/// One claim of an assertion.
#[derive(Clone)]
pub(super) struct Check<'a> {
    pub(super) claim: Claim,
    pub(super) assertion: &'a Assertion,
    /// Whether the change touches the assertion's lines.
    pub(super) is_edited: bool,
}

impl Check<'_> {
    pub(super) fn can_fail(&self) -> bool {
        self.claim.demand != Demand::Nothing && !self.assertion.setting.is_swallowed
    }
}

/// Both versions of each changed file that holds assertions, by its index among the sources.
pub(super) struct Reading(HashMap<usize, File>);

pub(super) struct File {
    pub(super) old: Version,
    pub(super) new: Version,
    /// Whether a variable has a new value, which can reach tests that were not edited.
    redefines: bool,
}

pub(super) struct Version {
    pub(super) script: Script,
    /// The lines of each edit, from 0.
    edits: Vec<Range<u32>>,
    edited_atoms: OnceCell<HashSet<String>>,
}

impl Reading {
    pub(super) fn new(
        evidence: &Evidence<'_>,
        sources: &[Source<'_>],
    ) -> Result<Self, git2::Error> {
        let asserting = sources.iter().enumerate().filter(|(_, source)| {
            [&source.old, &source.new].iter().any(|it| it.telling_assertions().next().is_some())
        });
        let indexes: HashMap<_, _> = asserting.map(|(index, it)| (it.file.path(), index)).collect();
        let paths: HashSet<_> = indexes.keys().map(|path| String::from_utf8_lossy(path)).collect();
        let files = evidence.examine_files(
            |path| paths.contains(path),
            |changed| {
                let &index = indexes.get(changed.file.path())?;
                Some((index, File::new(changed, &sources[index])))
            },
        )?;
        Ok(Self(files.into_iter().flatten().collect()))
    }

    pub(super) fn file(&self, unit: &Unit<'_>) -> Option<&File> {
        self.0.get(&unit.file)
    }

    pub(super) fn may_differ(&self, old: &Unit<'_>, new: &Unit<'_>) -> bool {
        let mut assertions = old.body.assertions.iter().zip(&new.body.assertions);
        old.body.likeness.digest != new.body.likeness.digest
            || old.body.assertions.len() != new.body.assertions.len()
            || assertions.any(|(old, new)| old.form != new.form || old.setting != new.setting)
            || self.file(new).is_some_and(|file| file.redefines)
    }

    pub(super) fn old_checks<'a>(&self, unit: &Unit<'a>) -> Vec<Check<'a>> {
        self.file(unit).map_or_else(Vec::new, |file| file.old.checks(unit.body))
    }

    pub(super) fn new_checks<'a>(&self, unit: &Unit<'a>) -> Vec<Check<'a>> {
        self.file(unit).map_or_else(Vec::new, |file| file.new.checks(unit.body))
    }
}

impl File {
    fn new(changed: &ChangedFile<'_>, source: &Source<'_>) -> Self {
        let version = |text: &str, inventory: &Inventory, edits| Version {
            script: Script::new(changed.path, text.to_owned(), inventory),
            edits,
            edited_atoms: OnceCell::new(),
        };
        let edits = || changed.diff.edits.iter();
        let name = |(_, line)| Some(Script::definition(line)?.0);
        let defined: HashSet<_> = changed.removed_lines().filter_map(name).collect();
        Self {
            old: version(
                changed.old_text(),
                &source.old,
                edits().map(|it| it.old.clone()).collect(),
            ),
            new: version(
                changed.new_text(),
                &source.new,
                edits().map(|it| it.new.clone()).collect(),
            ),
            redefines: changed.added_lines().filter_map(name).any(|name| defined.contains(name)),
        }
    }

    /// The names and literals that the edit of an old assertion removes, and those that it adds.
    pub(super) fn edit_of(&self, old: &Assertion) -> Option<[Vec<String>; 2]> {
        let index = self.old.edit_of(old)?;
        Some([&self.old, &self.new].map(|it| it.script.atoms_on(it.edits[index].clone())))
    }
}

impl Version {
    fn checks<'a>(&self, body: &'a Body) -> Vec<Check<'a>> {
        let mut checks = Vec::new();
        for assertion in &body.assertions {
            let is_edited = self.edit_of(assertion).is_some();
            let claims = self.script.claims(assertion).into_iter();
            checks.extend(claims.map(|claim| Check { claim, assertion, is_edited }));
        }
        checks
    }

    fn edit_of(&self, assertion: &Assertion) -> Option<usize> {
        let index = self.edits.partition_point(|edit| edit.end < assertion.snippet.line);
        (self.edits.get(index)?.start < assertion.last_line).then_some(index)
    }

    /// The names and literals on all the edited lines.
    pub(super) fn edited_atoms(&self) -> &HashSet<String> {
        self.edited_atoms.get_or_init(|| {
            self.edits.iter().flat_map(|lines| self.script.atoms_on(lines.clone())).collect()
        })
    }
}
