//! Finds the checks that a change switches off in the settings of linters and type checkers.

use holdbay_config::Severity;

use crate::ci::Reading::{Items, Nothing, When};
use crate::ci::Sense::{Excludes, Grade, Guards, Loosens, Selects, Varies};
use crate::ci::{self, Key, Setting, is_among};
use crate::review::{ChangedFile, Evidence, Observation};
use crate::rules::loosened_setting;
use crate::{Side, paths};

const ON: &str = "true 1 yes";
const OFF: &str = "false off";

/// The first key that matches counts.
const KEYS: &[Key] = &[
    Key("dependencies|devdependencies|scripts", Nothing),
    Key("precommitconfig hooks id", Items(Varies)),
    // Python
    Key(
        "ruff|flake8|pycodestyle ignore|extendignore|perfileignores|extendperfileignores",
        Items(Excludes),
    ),
    Key("ruff|flake8|mypy|pyright|pyrightconfig exclude|extendexclude", Items(Excludes)),
    Key("ruff|flake8 select", Items(Selects)),
    Key("pylint|pylintrc disable|ignore|ignorepaths", Items(Excludes)),
    Key("bandit skips|excludedirs", Items(Excludes)),
    Key("mypy ignoreerrors", When(ON, Loosens)),
    Key("mypy disableerrorcode", Items(Excludes)),
    Key("mypy strict", When(ON, Guards)),
    Key(
        "mypy checkuntypeddefs|disallowuntypeddefs|disallowincompletedefs|strictoptional|warnreturnany",
        Items(Grade),
    ),
    Key("pyright|pyrightconfig typecheckingmode", When("strict", Guards)),
    Key("pyright|pyrightconfig ignore", Items(Excludes)),
    Key("pyright|pyrightconfig", When("false none off", Loosens)),
    // JavaScript
    Key("compileroptions strict", When(ON, Guards)),
    Key(
        "compileroptions checkjs|noimplicitany|noimplicitreturns|noimplicitthis|nounusedlocals|\
         nounusedparameters|nouncheckedindexedaccess|strictfunctiontypes|strictnullchecks|\
         strictpropertyinitialization|noemitonerror",
        Items(Grade),
    ),
    Key("compileroptions nocheck", When(ON, Loosens)),
    Key("tsconfig exclude", Items(Excludes)),
    Key("next ignorebuilderrors|ignoreduringbuilds", When(ON, Loosens)),
    Key("eslint|eslintrc|eslintconfig|oxlintrc rules * *", Nothing),
    Key("eslint|eslintrc|eslintconfig|oxlintrc|biome rules", Items(Grade)),
    Key(
        "eslint|eslintrc|eslintconfig|oxlintrc ignores|ignorepatterns|globalignores",
        Items(Excludes),
    ),
    Key("biome linter enabled", When(OFF, Loosens)),
    // Rust
    Key("cargo lints priority|checkcfg|workspace", Nothing),
    Key("cargo lints", Items(Grade)),
    Key("deny|audit advisories ignore", Items(Excludes)),
    // Go
    Key("golangci linters enable", Items(Varies)),
    Key("golangci linters disable", Items(Excludes)),
    Key("golangci excluderules|exclusions text|path|paths", Items(Excludes)),
    Key("golangci exclude|excludes|excludedirs|excludefiles|skipdirs|skipfiles", Items(Excludes)),
    // Ruby
    Key("rubocop|rubocoptodo enabled", When(OFF, Loosens)),
    Key("rubocop|rubocoptodo exclude", Items(Excludes)),
    // Java
    Key("pom properties checkstyle|pmd|spotbugs|spotless skip", When(ON, Loosens)),
    Key("pom failonviolation|failonwarning|failsonerror", When(OFF, Loosens)),
    Key("gradle abortonerror|allwarningsaserrors|warningsaserrors", Items(Grade)),
    // .NET
    Key("propertygroup nowarn|warningsnotaserrors", Items(Excludes)),
    Key(
        "propertygroup treatwarningsaserrors|nullable|runanalyzers|enablenetanalyzers",
        Items(Grade),
    ),
    Key("editorconfig|globalconfig dotnetdiagnostic", Items(Grade)),
];

pub(super) fn observe(evidence: &Evidence<'_>) -> Result<Vec<Observation>, git2::Error> {
    let read_both = |file: &ChangedFile<'_>| {
        let settings = [file.old_text(), file.new_text()].map(|text| read(file.path, text));
        let is_edited = file.file.old.is_some() && file.file.new.is_some();
        (file.place(Side::New, None), is_edited, settings)
    };
    let files = evidence.examine_files(may_hold_settings, read_both)?;
    let versions: Vec<_> = files.iter().map(|(.., [old, new])| [&old[..], &new[..]]).collect();
    let mut observations = Vec::new();
    // A new file sets its own standard.
    for ((place, is_edited, _), loosenings) in files.iter().zip(ci::loosenings_across(&versions)) {
        let counted =
            loosenings.iter().filter(|it| *is_edited || it.has_moved && it.sense == Grade);
        observations.extend(counted.map(|it| loosened_setting::observe(it, place, Severity::Warn)));
    }
    Ok(observations)
}

fn may_hold_settings(path: &str) -> bool {
    const NAMES: &str = ".bandit .editorconfig .eslintignore .flake8 .globalconfig .pylintrc \
        .semgrepignore audit.toml build.gradle build.gradle.kts cargo.toml deny.toml package.json \
        pom.xml pylintrc pyproject.toml setup.cfg tox.ini";
    const TOOLS: &str = "biome eslintrc golangci mypy oxlintrc pre-commit-config \
        pyrightconfig rubocop rubocop_todo ruff tsconfig";
    let name = paths::file_name(path).to_ascii_lowercase();
    let tool = name.trim_start_matches('.').split('.').next().unwrap_or_default();
    let holds_settings = is_among(&name, NAMES)
        || is_among(tool, TOOLS) && (name.starts_with('.') || !paths::is_source(&name))
        || name.starts_with("eslint.config.")
        || name.starts_with("next.config.")
        || is_among(paths::extension(&name), "csproj props");
    holds_settings && paths::extension(&name) != "md" && !ci::is_foreign(path)
}

fn read(path: &str, text: &str) -> Vec<Setting> {
    const NOT_SOURCE: &str = "build cache coverage dist docs fixtures generated git modules next \
        out target tmp tox vendor venv";
    let mut settings = if path.ends_with("ignore") {
        let lines = (1..)
            .zip(text.lines())
            .filter(|(_, it)| !it.trim().is_empty() && !it.starts_with(['#', '!']));
        lines
            .map(|(line, pattern)| Setting::new(Excludes, paths::file_name(path), pattern, line))
            .collect()
    } else {
        ci::read_settings(path, text, KEYS)
    };
    settings.retain(|it| it.sense != Excludes || !ci::mentions(&it.value, NOT_SOURCE));
    settings
}
