//! Holds the four runs: none twice for the same tree, and each failure once more.

use git2::{ObjectType, Oid, Repository};

use super::junit::Reader;
use super::results::Results;
use super::trees::{Mix, Sorting};
use super::{Cache, Execution, Exit, Origin, Run, RunKind, Runner};
use crate::change::entry_at;
use crate::text::{self, Masker};

/// A compiler reports imports, names and types in turn, and each can take a round.
const MOST_NARROWINGS: u32 = 3;

pub(super) struct Trials {
    pub(super) base: Trial,
    pub(super) revision: Trial,
    pub(super) old_tests: Trial,
    pub(super) new_tests: Trial,
}

#[derive(Clone)]
pub(super) struct Trial {
    pub(super) origin: Origin,
    results: Option<Results>,
    /// Why there are no results, or what they do not explain. A masked clause.
    pub(super) trouble: Option<String>,
    /// The trouble of a first attempt, which the second did not have.
    pub(super) stumble: Option<String>,
}

impl Trials {
    pub(super) fn hold<R: Runner>(
        repo: &Repository,
        sorting: &Sorting<'_>,
        masker: &Masker,
        runner: &R,
        cache: &dyn Cache,
    ) -> Result<Self, R::Error> {
        let mut session = Session { repo, masker, runner, held: Vec::new() };
        let revision = session.try_tree(RunKind::Revision, sorting.revision)?;
        let base = session.try_base(sorting.base, cache)?;
        let mut try_mix = |kind, mix| match revision.results() {
            Some(results) if !results.is_aborted() => session.try_mix(kind, mix),
            _ => Ok(Trial::not_run(None)),
        };
        let old_tests = try_mix(RunKind::OldTests, sorting.old_tests_on_new_code())?;
        let new_tests = try_mix(RunKind::NewTests, sorting.new_tests_on_old_code())?;
        Ok(Self { base, revision, old_tests, new_tests })
    }

    pub(super) fn runs(&self) -> Vec<Run> {
        let trials = [
            (RunKind::Base, &self.base),
            (RunKind::Revision, &self.revision),
            (RunKind::OldTests, &self.old_tests),
            (RunKind::NewTests, &self.new_tests),
        ];
        let run = |(kind, trial): (RunKind, &Trial)| Run {
            kind,
            origin: trial.origin,
            counts: trial.results().map(Results::counts),
            trouble: trial.trouble.clone(),
        };
        trials.map(run).into()
    }
}

impl Trial {
    fn not_run(trouble: Option<String>) -> Self {
        Self { origin: Origin::NotRun, results: None, trouble, stumble: None }
    }

    pub(super) fn results(&self) -> Option<&Results> {
        self.results.as_ref()
    }

    /// The results, if they tell which tests there are.
    pub(super) fn roster(&self) -> Option<&Results> {
        self.results().filter(|results| !results.is_aborted())
    }
}

struct Session<'a, R> {
    repo: &'a Repository,
    masker: &'a Masker,
    runner: &'a R,
    held: Vec<(Oid, RunKind, Trial)>,
}

/// One run of the command.
struct Attempt {
    results: Result<Results, String>,
    exit: Exit,
    output: String,
}

impl<R: Runner> Session<'_, R> {
    fn try_base(&mut self, tree: Oid, cache: &dyn Cache) -> Result<Trial, R::Error> {
        if let Some(results) = cache.get(tree).and_then(|kept| serde_json::from_str(&kept).ok()) {
            let trial = Trial {
                origin: Origin::Cached,
                results: Some(results),
                trouble: None,
                stumble: None,
            };
            return Ok(self.remember(tree, RunKind::Base, trial));
        }
        let trial = self.try_tree(RunKind::Base, tree)?;
        if let Some(results) = trial.roster().filter(|_| trial.trouble.is_none()) {
            cache.put(tree, &serde_json::to_string(results).expect("plain data serialises"));
        }
        Ok(trial)
    }

    fn try_tree(&mut self, kind: RunKind, tree: Oid) -> Result<Trial, R::Error> {
        if let Some(trial) = self.recall(tree) {
            return Ok(trial);
        }
        let mix = Mix::plain(tree);
        let first = self.attempt(kind.title(), &mix)?;
        let trial = self.confirm(kind, &mix, first, 1)?;
        Ok(self.remember(tree, kind, trial))
    }

    /// Tests that do not load on the other side's code can stop all the others, so they are left out.
    fn try_mix(&mut self, kind: RunKind, mut mix: Mix) -> Result<Trial, R::Error> {
        let mut times = 0;
        loop {
            let tree = match mix.write(self.repo) {
                Ok(tree) => tree,
                Err(error) => {
                    let why = format!("the two could not be combined: {}", error.message());
                    return Ok(Trial::not_run(Some(self.masker.mask_line(&why))));
                }
            };
            if let Some(trial) = self.recall(tree) {
                let origin = if times == 0 { trial.origin } else { Origin::Ran { times } };
                return Ok(Trial { origin, ..trial });
            }
            let without = if times == 0 { "" } else { ", without those that did not load" };
            let attempt = self.attempt(&format!("{}{without}", kind.title()), &mix)?;
            times += 1;
            let may_narrow = times <= MOST_NARROWINGS;
            if may_narrow
                && attempt.complaint().is_some_and(|it| mix.leave_out_blamed(self.repo, &it))
            {
                continue;
            }
            // A runner that was left with no test fails for that, which would only mislead.
            if times > 1 && attempt.results.is_err() && !matches!(attempt.exit, Exit::CutShort(_)) {
                let trouble = Some("the tests do not load on this code".to_owned());
                return Ok(Trial { origin: Origin::Ran { times }, ..Trial::not_run(trouble) });
            }
            return self.confirm(kind, &mix, attempt, times);
        }
    }

    /// Runs a failure once more, from a fresh copy, to tell flaky from broken.
    fn confirm(
        &self,
        kind: RunKind,
        tree: &Mix,
        first: Attempt,
        times: u32,
    ) -> Result<Trial, R::Error> {
        if !first.is_worth_repeating() {
            return Ok(first.into_trial(times));
        }
        let again = self.attempt(&format!("{}, once more", kind.title()), tree)?;
        let (mut first, again) = (first.into_trial(times + 1), again.into_trial(times + 1));
        let stumble = first.trouble.clone().filter(|_| again.trouble.is_none());
        Ok(match (&mut first.results, again.results) {
            (Some(results), Some(second)) => {
                results.confirm_with(second);
                Trial { trouble: again.trouble, stumble, ..first }
            }
            (Some(_), None) => first,
            (None, results) => Trial { results, stumble, ..again },
        })
    }

    fn attempt(&self, title: &str, tree: &Mix) -> Result<Attempt, R::Error> {
        let Execution { exit, output, reports } = self.runner.run(title, tree)?;
        let root = self.repo.find_tree(tree.write(self.repo)?)?;
        let committed = |path: &[u8]| entry_at(self.repo, &root, path).ok().flatten();
        let has_file = |path: &str| committed(path.as_bytes()).is_some();
        let reader = Reader { masker: self.masker, has_file: &has_file };

        let results = reports.and_then(|reports| {
            let mut results = Results::default();
            for report in reports {
                let id = Oid::hash_object(ObjectType::Blob, &report.content).ok();
                let read = if committed(&report.path).is_some_and(|file| Some(file.id) == id) {
                    Err("is a committed file, and not one that the command wrote".to_owned())
                } else {
                    reader.read(&report.content, &mut results)
                };
                read.map_err(|why| format!("the report {} {why}", text::safe_bytes(&report.path)))?;
            }
            if results.0.is_empty() {
                Err("the report lists no test".to_owned())
            } else {
                Ok(results)
            }
        });
        let results = results.map_err(|why| self.masker.mask_line(&why));
        Ok(Attempt { results, exit, output })
    }

    fn recall(&self, tree: Oid) -> Option<Trial> {
        let (_, kind, trial) = self.held.iter().find(|(held, ..)| *held == tree)?;
        Some(Trial { origin: Origin::SameAs(*kind), ..trial.clone() })
    }

    fn remember(&mut self, tree: Oid, kind: RunKind, trial: Trial) -> Trial {
        self.held.push((tree, kind, trial.clone()));
        trial
    }
}

impl Attempt {
    /// A command that ran into a limit would only do so again, at the limit's full cost.
    fn is_worth_repeating(&self) -> bool {
        match self.exit {
            Exit::Success => self.results.as_ref().is_ok_and(Results::has_failures),
            Exit::Failure(_) => true,
            Exit::CutShort(_) => false,
        }
    }

    /// Text that names the files at fault, if the command failed before any test ran.
    fn complaint(&self) -> Option<String> {
        match (&self.results, &self.exit) {
            (Ok(results), _) if results.is_aborted() => {
                let files = results.unloaded_files().filter_map(|case| case.file.as_deref());
                Some(files.collect::<Vec<_>>().join("\n"))
            }
            (Err(_), Exit::Failure(_)) => Some(self.output.clone()),
            _ => None,
        }
    }

    fn into_trial(self, times: u32) -> Trial {
        let (results, trouble) = match (self.results, self.exit) {
            (_, Exit::CutShort(how)) => (None, Some(format!("the command {how}"))),
            (Err(why), Exit::Failure(how)) => (None, Some(format!("the command {how}, and {why}"))),
            (Err(why), Exit::Success) => (None, Some(why)),
            (Ok(results), Exit::Failure(how)) if !results.has_failures() => {
                (Some(results), Some(format!("the command {how}")))
            }
            (Ok(results), _) if !results.ran_any() => {
                (Some(results), Some("no test ran".to_owned()))
            }
            (Ok(results), _) => (Some(results), None),
        };
        Trial {
            origin: Origin::Ran { times },
            results,
            trouble: trouble.map(|it| text::safe_line(&it)),
            stumble: None,
        }
    }
}
