//! The command-line options that make a runner or a checker do less.

use super::command::Command;
use super::words::{is_among, mentions};
use super::{Effect, Hindrance, Purpose, Sense, Setting};

/// The programs that have the options (any, if empty), the options, and what they mean.
const OPTIONS: &[(&str, &str, Sense)] = &[
    (
        "",
        "--deselect --exclude --exclude-pattern --exclude-tags --excludes --extend-exclude \
         --extend-ignore --grep-invert --ignore --ignore-glob --ignore-path --ignore-pattern \
         --ignore-vuln --omit --skip --skip-env --test-skip-pattern --testPathIgnorePatterns \
         -DexcludedGroups -Dsurefire.excludes",
        Sense::Excludes,
    ),
    ("go", "-skip", Sense::Excludes),
    ("cargo", "-A --allow", Sense::Excludes),
    ("gradle gradlew", "-x --exclude-task", Sense::Excludes),
    ("mypy pylint", "--disable --disable-error-code", Sense::Excludes),
    (
        "",
        "--fgrep --grep --spec --tag --tags --test-name-pattern --testNamePattern \
         --testPathPattern --testPathPatterns --tests-regex -Dgroups -Dit.test -Dtest",
        Sense::Selects,
    ),
    ("pytest py.test tox", "-k -m", Sense::Selects),
    ("go", "-run", Sense::Selects),
    ("cargo cross", "-E -p --package --test", Sense::Selects),
    ("gradle gradlew", "--tests", Sense::Selects),
    ("dotnet phpunit swift", "--filter", Sense::Selects),
    ("jest vitest", "-t", Sense::Selects),
    ("mocha playwright", "-g --project", Sense::Selects),
    ("mvn mvnw", "-pl", Sense::Selects),
    (
        "",
        "--branches --cov-fail-under --fail-under --fail-under-lines --functions --lines \
         --statements --test-coverage-lines -p:Threshold /p:Threshold",
        Sense::Floor,
    ),
    ("", "--max-warnings", Sense::Ceiling),
    (
        "",
        "--flaky-test-attempts --force-flaky --reruns --rerun-fails --retries --retry \
         -Dsurefire.rerunFailingTestsCount",
        Sense::Allowance,
    ),
    (
        "",
        "--changed --continue-on-collection-errors --coverageThreshold \
         --dangerouslyIgnoreUnhandledErrors \
         --if-present --ignore-missing-imports --last-failed --lf --no-cov --no-strict-optional \
         --onlyChanged --pass-with-no-tests --passWithNoTests --suppress-no-test-exit-code \
         --snapshot-update --update-snapshots --updateSnapshot -DskipITs -Dcheckstyle.skip -Djacoco.skip -short",
        Sense::Loosens,
    ),
    ("cargo cross", "--bins --lib", Sense::Loosens),
    ("jest vitest", "-u", Sense::Loosens),
    (
        "",
        "--100 --check-coverage --coverage --forbid-only --strict -Dwarnings -Werror -race",
        Sense::Guards,
    ),
    ("black cargo prettier ruff rustfmt", "--check", Sense::Guards),
    ("cargo cross", "--all-features --all-targets --workspace", Sense::Guards),
];

const RUNS_NOTHING: &str = "--co --collect-only --dry-run --list --list-tests --listTests --no-run \
    --notest -DskipTests -Dmaven.test.skip -xtest";
const ALWAYS_PASSES: &str = "--exit-zero --fail-never --ignore-run-fail --issues-exit-code=0 \
    --pass-on-failing-test-suite -DtestFailureIgnore -Dmaven.test.failure.ignore -fn";

/// The option, if any, with which the command runs no test or passes whatever happens.
pub(super) fn hindrance(command: &Command, line: u32) -> Option<Hindrance> {
    if command.purpose < Purpose::Check {
        return None;
    }
    canonical(command.arguments()).find_map(|word| {
        let effect = effect_of(word)?;
        Some(Hindrance { effect, cause: word.replace("-xtest", "-x test").into(), line })
    })
}

fn effect_of(word: &str) -> Option<Effect> {
    let effects = [(RUNS_NOTHING, Effect::NeverRuns), (ALWAYS_PASSES, Effect::CannotFail)];
    let option = word.trim_end_matches("=true");
    effects.into_iter().find(|(options, _)| is_among(option, options)).map(|(_, effect)| effect)
}

pub(super) fn settings(command: &Command, line: u32) -> Vec<Setting> {
    let mut settings = read("", command.wrappers(), line);
    // A wrapper measures coverage, for which tests and samples do not count.
    settings.retain(|it| !mentions(&it.value, "bench benchmarks examples spec test tests"));
    settings.extend(read(command.program(), command.arguments(), line));
    if command.purpose == Purpose::Test {
        let arguments = command.arguments();
        let (name, selected): (_, Vec<_>) = match command.tool.as_str() {
            "cargo test" => ("the filter", cargo_filters(arguments).collect()),
            _ if command.program() == "cargo" => ("", Vec::new()),
            _ => ("the list of paths", test_paths(arguments).collect()),
        };
        settings.extend(selected.iter().map(|it| Setting::new(Sense::Selects, name, it, line)));
        // As in `go test $(go list ./... | grep -v slow)`.
        let dropped = arguments.iter().flat_map(|word| word.split("grep -v").skip(1));
        let patterns = dropped.map(|it| it.trim_matches([')', '|', ' ']));
        settings.extend(patterns.map(|it| Setting::new(Sense::Excludes, "grep -v", it, line)));
    }
    settings
}

/// The settings among options that a file or a variable adds to every run of a program.
pub(super) fn read_standing(program: &str, arguments: &[String], line: u32) -> Vec<Setting> {
    let disarming = canonical(arguments).filter(|word| effect_of(word).is_some());
    let disarming = disarming.map(|word| Setting::new(Sense::Disarms, word, "", line));
    disarming.chain(read(program, arguments, line)).collect()
}

fn read(program: &str, arguments: &[String], line: u32) -> Vec<Setting> {
    // A package script hands its options on to a runner that is not named here.
    let program = if is_among(program, "bun npm pnpm yarn") { "jest" } else { program };
    let words: Vec<&str> = canonical(arguments).collect();
    let mut settings = Vec::new();
    for (index, word) in words.iter().enumerate().filter(|(_, word)| word.starts_with(['-', '/'])) {
        let (option, attached) = word.split_once('=').map_or((*word, None), |(a, b)| (a, Some(b)));
        let Some(&(_, _, sense)) = OPTIONS.iter().find(|(programs, options, _)| {
            (programs.is_empty() || is_among(program, programs)) && is_among(option, options)
        }) else {
            continue;
        };
        let value = attached.or(words.get(index + 1).copied()).unwrap_or_default();
        let mut add = |sense, value| settings.push(Setting::new(sense, option, value, line));
        match sense {
            Sense::Loosens | Sense::Guards if attached == Some("false") => {}
            Sense::Loosens | Sense::Guards => add(sense, ""),
            Sense::Selects if value.starts_with("not ") || value.starts_with(['!', '~']) => {
                value.split(" and ").for_each(|part| add(Sense::Excludes, part));
            }
            Sense::Selects | Sense::Excludes => {
                value.split([',', '|']).for_each(|it| add(sense, it));
            }
            _ => add(sense, value),
        }
    }
    settings
}

/// The arguments, with one spelling for options that have several.
fn canonical(arguments: &[String]) -> impl Iterator<Item = &str> {
    arguments.iter().enumerate().map(|(index, word)| {
        match (word.as_str(), arguments.get(index + 1).map(String::as_str)) {
            ("-D" | "--deny", Some("warnings")) => "-Dwarnings",
            ("-x" | "--exclude-task", Some("test")) => "-xtest",
            ("--all", _) => "--workspace",
            (word, _) => word,
        }
    })
}

/// The operands that look like files or folders of tests.
fn test_paths(arguments: &[String]) -> impl Iterator<Item = &str> {
    const SWITCHES: &str = "-race --check-leaks --ci --coverage --runInBand --test --verbose";
    let previous = [""].into_iter().chain(arguments.iter().map(String::as_str));
    let operands = arguments.iter().zip(previous).filter(|(word, before)| {
        let may_be_value = before.starts_with('-')
            && !before.contains('=')
            && !is_among(before, SWITCHES)
            && !before.chars().all(|letter| "-qsvx".contains(letter));
        !may_be_value && !word.starts_with('-') && !word.contains(['=', '$', '{', ' '])
    });
    operands.map(|(word, _)| word.as_str()).filter(|word| {
        word.contains('/') && !word.ends_with("proj") || *word == "tests" || word.contains(".test.")
    })
}

/// The operands of `cargo test`, which are parts of the names of the tests to run.
fn cargo_filters(arguments: &[String]) -> impl Iterator<Item = &str> {
    const SWITCHES: &str =
        "-- --all --all-features --all-targets --lib --locked --release --workspace test";
    let operands = arguments
        .windows(2)
        .filter(|pair| is_among(&pair[0], SWITCHES) && pair[1].starts_with(char::is_alphabetic));
    operands.map(|pair| pair[1].as_str())
}
