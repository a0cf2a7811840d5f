//! Reports the code from elsewhere that a change brings into the build.

#[cfg(test)]
mod tests;

use std::collections::HashSet;

use holdbay_config::{Category, Severity};

use super::{Example, Explanation, Outcome, Rule, crowd, wording};
use crate::change::Entry;
use crate::manifest::{self, Ecosystem, Fact, Kind, Manifest};
use crate::review::{ChangedFile, Evidence, Observation, Place};
use crate::structured::Unreadable;
use crate::{Confidence, Side, paths, text};

pub(super) const RULE: Rule = Rule {
    name: "changed-dependency",
    category: Category::Dependency,
    explanation: Explanation {
        what: "A change to what Cargo, npm, Yarn, pnpm, Bun, pip, uv, Poetry, PDM, Pipenv, Go, \
               Maven, Gradle, NuGet or Bundler fetches or runs:\n\n\
               | What | Severity |\n|---|---|\n\
               | New packages in a manifest | `note` |\n\
               | A wildcard version, or a version that is dropped | `warn` |\n\
               | A package from git, a URL or an alias | `warn`; `note` if only the revision \
               changes |\n\
               | An install script added or changed, or a new `build.rs` | `warn` |\n\
               | A dependency that has an install script, where the lockfile says so | `note` |\n\
               | A lockfile or a setting names a host or registry that it did not name before | \
               `warn`; `note` for the first one in a format that always names one |\n\
               | A manifest that does not parse | `warn` |\n\n\
               Upgrades, removals, packages of the same repository and packages that move \
               between changed manifests are not reported, and among test fixtures all is a \
               note. No registry is asked whether a package exists or is safe. In manifests that \
               are programs (`setup.py`, Gradle, `Gemfile`), only what is written out is read.",
        why: "A dependency runs with the rights of whoever builds the project, and models make \
              up package names that anyone can then register.",
        example: Some(Example {
            path: "Cargo.toml",
            before: "[dependencies]\nmemchr = \"2.6\"\n",
            bad: "[dependencies]\nmemchr = { git = \"https://forge.example/someone/memchr\" }\n",
            good: "[dependencies]\nmemchr = \"2.7\"\n",
        }),
    },
    check,
};

const NAMED_PACKAGES: usize = 8;

/// One file's facts before and after.
struct Versions {
    ecosystem: Ecosystem,
    place: Place,
    is_fixture: bool,
    old: Vec<Fact>,
    new: Result<Vec<Fact>, Unreadable>,
    /// Names the new version, for a finding about all of it.
    blob: String,
}

/// What any of the changed files said before, so that a move between them is no news.
type Known<'a> = HashSet<(Ecosystem, Kind, &'a str, &'a str)>;

fn check(evidence: &Evidence<'_>) -> Outcome {
    let files = evidence.examine_files(|path| Manifest::at(path).is_some(), read)?;
    let mut files: Vec<Versions> = files.into_iter().flatten().collect();
    drop_workspace_packages(evidence, &mut files)?;

    // What a fixture had excuses nothing in the product.
    let mut known = Known::new();
    for file in files.iter().filter(|file| !file.is_fixture) {
        let shared = file.old.iter().filter(|fact| !matches!(fact.kind, Kind::Script));
        known.extend(shared.map(|fact| (file.ecosystem, fact.kind, &*fact.name, &*fact.detail)));
    }
    let observations = files.iter().flat_map(|file| file.compare(&known)).collect();
    Ok(crowd::fold(observations, crowd::FEW, |it| it.message.clone()))
}

/// npm's workspaces ask for one another by `*`. The merge-base says which they are, since the
/// branch could claim any package as one.
fn drop_workspace_packages(
    evidence: &Evidence<'_>,
    files: &mut [Versions],
) -> Result<(), git2::Error> {
    let manifests = files.iter_mut().filter(|file| file.ecosystem == Ecosystem::Npm);
    let with_wildcards: Vec<_> = (manifests.flat_map(|file| &mut file.new))
        .filter(|facts| facts.iter().any(|fact| fact.kind == Kind::Wildcard))
        .collect();
    if with_wildcards.is_empty() {
        return Ok(());
    }
    let lockfile = evidence.text_at(Side::Old, "package-lock.json")?.unwrap_or_default();
    let own: HashSet<_> = manifest::workspace_packages(&lockfile).collect();
    for facts in with_wildcards {
        facts.retain(|it| {
            !(matches!(it.kind, Kind::Package | Kind::Wildcard) && own.contains(&*it.name))
        });
    }
    Ok(())
}

fn read(file: &ChangedFile<'_>) -> Option<Versions> {
    let manifest_of =
        |entry: &Option<Entry>| Manifest::at(&String::from_utf8_lossy(&entry.as_ref()?.path));
    let (old, new) = (manifest_of(&file.file.old), manifest_of(&file.file.new));
    Some(Versions {
        ecosystem: new.as_ref().or(old.as_ref())?.ecosystem,
        place: file.place(Side::New, None),
        is_fixture: paths::is_fixture(file.path),
        old: old.and_then(|it| it.read(file.old_text()).ok()).unwrap_or_default(),
        new: new.map_or(Ok(Vec::new()), |it| it.read(file.new_text())),
        blob: file.file.new.as_ref().map(|entry| entry.id.to_string()).unwrap_or_default(),
    })
}

impl Versions {
    fn compare(&self, known: &Known<'_>) -> Vec<Observation> {
        let new = match &self.new {
            Ok(facts) => facts,
            Err(cause) => {
                let message = format!("its dependencies were not checked, since {cause}");
                let observation = self.observe(Severity::Warn, None, message, "Mend the file.");
                return vec![Observation { content: self.blob.clone(), ..observation }];
            }
        };
        let mut seen: HashSet<_> = self.old.iter().map(identity).collect();
        let mut before = Before::of(&self.old);
        // A bound in one list holds for the others too.
        for fact in new.iter().filter(|fact| fact.kind == Kind::Bounded) {
            before.bounded.remove(&*fact.name);
        }
        let news: Vec<&Fact> = (new.iter())
            .filter(|fact| seen.insert(identity(fact)))
            .filter(|fact| {
                // That another file has no version for a package does not explain losing it here.
                fact.kind == Kind::Unbounded
                    || !known.contains(&(self.ecosystem, fact.kind, &*fact.name, &*fact.detail))
            })
            .collect();

        let mut observations: Vec<_> =
            news.iter().filter_map(|fact| self.judge(fact, &before)).collect();
        observations.extend(self.list(&news, Kind::Package, "new package"));
        observations.extend(self.list(
            &news,
            Kind::LockedScript,
            "new package with install scripts",
        ));
        observations
    }

    fn judge(&self, fact: &Fact, before: &Before<'_>) -> Option<Observation> {
        const PIN: &str = "Ask for the versions that were tested.";
        let (name, detail) = (wording::shortened(&fact.name), wording::shortened(&fact.detail));
        let (severity, message, advice) = match fact.kind {
            Kind::Wildcard => {
                (Severity::Warn, format!("{name} takes any newer version (\"{detail}\")"), PIN)
            }
            Kind::Unbounded if before.bounded.contains(&*fact.name) => {
                (Severity::Warn, format!("{name} no longer names a version"), PIN)
            }
            Kind::Source => {
                let is_upgrade = before.sources.contains(&(&*fact.name, location(&fact.detail)));
                let severity = if is_upgrade { Severity::Note } else { Severity::Warn };
                let advice = "Use a release from the project's registry, or say why not.";
                let name = if name.is_empty() { "a package" } else { &name };
                (severity, format!("{name} now comes from {detail}"), advice)
            }
            Kind::Script => {
                let message = match name.as_str() {
                    "" => "new script that runs at install or build time".to_owned(),
                    _ => format!("{name} runs at install or build time: {detail}"),
                };
                (
                    Severity::Warn,
                    message,
                    "It runs for everyone who installs. Do without if you can.",
                )
            }
            Kind::UsualRegistry if !before.names_registry => {
                let advice = "Check that this is the registry that the project means to use.";
                (Severity::Note, format!("packages come from {detail}"), advice)
            }
            Kind::Registry | Kind::UsualRegistry => {
                let advice = "Keep to the project's registry, even if you work through a mirror.";
                (Severity::Warn, format!("packages now come from {detail}"), advice)
            }
            Kind::Package | Kind::Bounded | Kind::Unbounded | Kind::LockedScript => return None,
        };
        let content = match fact.kind {
            Kind::Script if name.is_empty() => self.blob.clone(),
            _ => format!("{:?} {} {}", fact.kind, fact.name, fact.detail),
        };
        Some(Observation { content, ..self.observe(severity, Some(fact.line), message, advice) })
    }

    /// One note for all the news of a kind.
    fn list(&self, news: &[&Fact], kind: Kind, noun: &str) -> Option<Observation> {
        let facts: Vec<_> = news.iter().filter(|fact| fact.kind == kind).collect();
        let line = facts.iter().map(|fact| fact.line).min()?;
        let names: Vec<_> = facts.iter().map(|fact| wording::shortened(&fact.name)).collect();
        let heading = match names.len() {
            1 => noun.to_owned(),
            count => format!("{count} {}", noun.replace("package", "packages")),
        };
        let message = format!("{heading}: {}", text::list(&names, NAMED_PACKAGES));
        let advice = "Check that each is needed, and that the name is the one its authors publish.";
        let observation = self.observe(Severity::Note, Some(line), message, advice);
        Some(Observation { content: format!("{noun} {}", names.join(" ")), ..observation })
    }

    fn observe(
        &self,
        severity: Severity,
        line: Option<u32>,
        message: String,
        advice: &str,
    ) -> Observation {
        Observation {
            severity: if self.is_fixture { Severity::Note } else { severity },
            confidence: Confidence::High,
            place: Place { line, ..self.place.clone() },
            symbol: String::new(),
            content: String::new(),
            message,
            advice: advice.to_owned(),
        }
    }
}

/// What the old version of a file said, as far as it changes the weight of news.
struct Before<'a> {
    bounded: HashSet<&'a str>,
    sources: HashSet<(&'a str, &'a str)>,
    names_registry: bool,
}

impl<'a> Before<'a> {
    fn of(facts: &'a [Fact]) -> Self {
        let of_kind = |kind| facts.iter().filter(move |fact| fact.kind == kind);
        Self {
            bounded: of_kind(Kind::Bounded).map(|fact| &*fact.name).collect(),
            sources: of_kind(Kind::Source).map(|it| (&*it.name, location(&it.detail))).collect(),
            names_registry: of_kind(Kind::UsualRegistry).next().is_some(),
        }
    }
}

fn identity(fact: &Fact) -> (Kind, &str, &str) {
    (fact.kind, &fact.name, &fact.detail)
}

/// A source without its revision, which follows a `#`, or for pip an `@` in the path.
fn location(source: &str) -> &str {
    let source = source.split('#').next().unwrap_or(source);
    match source.rsplit_once('@') {
        Some((url, _)) if url.contains("://") => url,
        _ => source,
    }
}
