//! Looks into files outside the change: what a step calls, and what other pipelines run.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::File;
use crate::Side;
use crate::ci::{Callee, Definition, Kind, Purpose, Step};
use crate::review::Evidence;

/// Keeps the cost in proportion to the change, whatever the repository holds.
const MOST_FILES: usize = 100;

const PIPELINE_FOLDERS: &[&str] =
    &["", ".circleci/", ".forgejo/workflows/", ".gitea/workflows/", ".github/workflows/"];

pub(super) struct Project<'a, 'repo> {
    evidence: &'a Evidence<'repo>,
    definitions: HashMap<(bool, String), Definition>,
    tools_in_pipelines: Option<HashSet<String>>,
}

impl<'a, 'repo> Project<'a, 'repo> {
    pub(super) fn new(evidence: &'a Evidence<'repo>) -> Self {
        Self { evidence, definitions: HashMap::new(), tools_in_pipelines: None }
    }

    /// Gives each changed call with a name that says nothing the purpose of what it runs.
    pub(super) fn follow_calls(&mut self, file: &mut File) -> Result<(), git2::Error> {
        let signatures = |steps: &[Step]| steps.iter().map(Step::signature).collect::<HashSet<_>>();
        let (old, new) = (signatures(&file.old.steps), signatures(&file.new.steps));
        let versions = [(Side::Old, &mut file.old, new), (Side::New, &mut file.new, old)];
        for (side, definition, others) in versions {
            for step in &mut definition.steps {
                if let Some(callee) = &step.command.callee
                    && (step.purpose < Purpose::Check || step.is_guess)
                    && !others.contains(&step.signature())
                    && let purpose = self.purpose_of(callee, side)?
                    && purpose >= step.purpose.max(Purpose::Check)
                {
                    (step.purpose, step.is_guess) = (purpose, false);
                }
            }
        }
        Ok(())
    }

    /// The test tools that the head's pipelines run, with effect.
    pub(super) fn tools_in_pipelines(&mut self) -> Result<&HashSet<String>, git2::Error> {
        if self.tools_in_pipelines.is_none() {
            let mut tools = HashSet::new();
            for path in self.pipelines()? {
                let steps = self.steps(Side::New, &path)?.iter();
                let tests = steps.filter(|it| it.purpose == Purpose::Test && it.is_effective());
                tools.extend(tests.map(|step| step.command.tool.clone()));
            }
            self.tools_in_pipelines = Some(tools);
        }
        Ok(self.tools_in_pipelines.get_or_insert_default())
    }

    fn pipelines(&self) -> Result<Vec<String>, git2::Error> {
        let repo = self.evidence.repo;
        let root = repo.find_commit(self.evidence.change.head)?.tree()?;
        let mut paths = Vec::new();
        for folder in PIPELINE_FOLDERS {
            let entry = root.get_path(Path::new(folder.trim_end_matches('/')));
            let id = if folder.is_empty() { Ok(root.id()) } else { entry.map(|entry| entry.id()) };
            if let Ok(tree) = id.and_then(|id| repo.find_tree(id)) {
                let names =
                    tree.iter().map(|it| String::from_utf8_lossy(it.name_bytes()).into_owned());
                paths.extend(names.map(|name| format!("{folder}{name}")));
            }
        }
        paths.retain(|path| Kind::of(path) == Some(Kind::Pipeline));
        Ok(paths)
    }

    fn purpose_of(&mut self, callee: &Callee, side: Side) -> Result<Purpose, git2::Error> {
        let (paths, task) = match callee {
            Callee::Task { files, name } => (files.to_vec(), Some(name.as_str())),
            Callee::File(path) => (vec![path.as_str()], None),
        };
        let mut purpose = Purpose::Other;
        for path in paths {
            let steps = self.steps(side, path)?.iter().filter(|step| step.is_effective());
            let reached = steps.filter(|step| task.is_none_or(|name| *step.owner == *name));
            purpose = reached.map(|step| step.purpose).fold(purpose, Purpose::max);
        }
        Ok(purpose)
    }

    fn steps(&mut self, side: Side, path: &str) -> Result<&[Step], git2::Error> {
        let key = (side == Side::New, path.to_owned());
        if let Some(kind) = Kind::of(path)
            && self.definitions.len() < MOST_FILES
            && !self.definitions.contains_key(&key)
        {
            let text = self.evidence.text_at(side, path)?.unwrap_or_default();
            let definition = Definition::read(kind, path, &text).unwrap_or_default();
            self.definitions.insert(key.clone(), definition);
        }
        Ok(self.definitions.get(&key).map_or(&[], |definition| &definition.steps))
    }
}
