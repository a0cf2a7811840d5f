//! What a program, a task or a step is for, going by its name.

use super::words::{is_among, mentions, words_of};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Purpose {
    #[default]
    Other,
    Build,
    /// Lints, types, formats, audits and coverage limits.
    Check,
    Test,
}

pub(super) const TEST_RUNNERS: &str = "_mocha ava bats behave borp busted ctest cucumber cucumber-js ginkgo \
    gotestsum jasmine jest karma mocha nose2 nosetests nox nunit3-console pest phpunit py.test \
    pytest qunit rspec stestr stryker tap tape testcafe tox unittest uvu vitest vstest.console wdio";

pub(super) const CHECKERS: &str = "actionlint bandit basedpyright biome black brakeman checkstyle codespell \
    eslint flake8 gofmt golangci-lint gosec govulncheck hadolint isort ktlint mypy oxlint phpcs \
    phpstan pip-audit pre-commit prettier psalm pylint pyright rubocop ruff rustfmt semgrep \
    shellcheck srb standard standardrb staticcheck stylelint svelte-check swiftlint tsc tsd ty \
    vue-tsc xo yamllint";

const TEST_WORDS: &str = "coverage cov cypress doctest doctests e2e fuzz fuzzer fuzzers fuzzing \
    jest miri mocha nextest playwright pytest rspec runtests spec specs test testing tests \
    testsuite tox unittest unittests vitest";

const CHECK_WORDS: &str = "analyze audit check checks checkstyle ci clippy codeql eslint flake8 \
    golangci lint linter linters linting lints mypy pyright rubocop ruff semver spotbugs tsc \
    typecheck types typescript typing validate verify vet";

/// Work around the tests, which may fail or go without any test being affected.
const CHORE_WORDS: &str = "archive artifact artifacts badge cache checkout clean cleanup codecov \
    collect combine comment configure copy coveralls create data debug dependencies deploy deps \
    down download dump env fix fixtures gen generate html init install logs merge notify open \
    prepare print publish pypi release remove report reporter reports restore result results save \
    seed serve server set setup show start stop summary teardown ui up update upload wait watch";

/// Whether a name is that of work around the tests, such as an upload or a release.
pub(crate) fn is_chore(name: &str) -> bool {
    mentions(name, CHORE_WORDS)
}

impl Purpose {
    pub(super) fn of_program(program: &str) -> Self {
        if is_among(program, TEST_RUNNERS) {
            Self::Test
        } else if is_among(program, CHECKERS) {
            Self::Check
        } else {
            Self::Other
        }
    }

    /// For a name that a project chose, such as `test:unit` or "Upload test results".
    pub(crate) fn of_name(name: &str) -> Self {
        let words = words_of(name);
        let has = |list: &str| words.iter().any(|word| is_among(word, list));
        let builds = has("build compile");
        if has(CHORE_WORDS) {
            Self::Other
        } else if has(TEST_WORDS) && !(builds && words.len() == 2) && !has("lint types typescript")
        {
            Self::Test
        } else if has(CHECK_WORDS) {
            Self::Check
        } else if builds {
            Self::Build
        } else {
            Self::Other
        }
    }
}
