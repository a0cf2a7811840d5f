//! The settings of runners and coverage tools.

use holdbay_config::Category;

use super::check;
use crate::testing::check_files;

#[test]
fn a_lower_threshold_warns_and_a_higher_one_does_not() {
    for (file, name) in [
        (("pyproject.toml", "[tool.coverage.report]\nfail_under = 90\n"), "fail_under"),
        (("pytest.ini", "[pytest]\naddopts = --cov-fail-under=90\n"), "--cov-fail-under"),
        (("jest.config.js", "a = {coverageThreshold: {lines: 90}}"), "coverageThreshold.lines"),
        (("vitest.config.ts", "f({test: {coverage: {thresholds: {lines: 90}}}})"), "lines"),
        (("codecov.yml", "coverage: {status: {project: {default: {target: 90}}}}"), "target"),
        (("Makefile", "MIN_COVERAGE ?= 90\n"), "MIN_COVERAGE"),
        (("ci/cover.sh", "if [ $coverage -lt 90 ]; then exit 1; fi\n"), "the least coverage"),
        (("spec/spec_helper.rb", "SimpleCov.minimum_coverage 90\n"), "minimum_coverage"),
    ] {
        check(file, "90", "60", &[&format!("warn {name} went from 90 to 60")]);
        check(file, "90", "95", &[]);
    }
}

#[test]
fn excluding_a_test_warns_and_excluding_output_does_not() {
    let jest = ("jest.config.js", "module.exports = {testPathIgnorePatterns: ['old']};\n");
    let expected = "warn testPathIgnorePatterns now lists size.test.js";
    check(jest, "'old'", "'old', 'size.test.js'", &[expected]);
    check(
        jest,
        "'old'",
        "'old', 'tests/cache/'",
        &["warn testPathIgnorePatterns now lists tests/cache/"],
    );
    check(jest, "'old'", "'old', '/dist/'", &[]);
}

#[test]
fn a_build_that_skips_its_tests_blocks() {
    let pom = ("pom.xml", "<project><properties><a>1</a></properties></project>");
    check(pom, "<a>1</a>", "<skipTests>true</skipTests>", &["block skipTests was set to true"]);
    let gradle = ("build.gradle", "test {\n  useJUnitPlatform()\n}\n");
    let expected = "block ignoreFailures was set to true";
    check(gradle, "()", "()\n  ignoreFailures = true", &[expected]);
}

#[test]
fn retries_and_fewer_environments_warn() {
    let nextest = (".config/nextest.toml", "[profile.ci]\nretries = 0\n");
    check(nextest, "0", "3", &["warn retries went from 0 to 3"]);
    let tox = ("tox.ini", "[tox]\nenvlist = py312, oldest\n");
    check(tox, ", oldest", "", &["warn envlist no longer includes oldest"]);
}

#[test]
fn a_threshold_that_moves_is_compared_with_what_it_was() {
    let before = [(".coveragerc", "[report]\nfail_under = 90\n")];
    for (limit, expected) in [(90, &[][..]), (50, &["warn fail_under went from 90 to 50"])] {
        let moved = format!("[tool.coverage.report]\nfail_under = {limit}\n");
        check_files(&[Category::CiWeakened], &before, &[("pyproject.toml", &moved)], expected);
    }
}

#[test]
fn tests_that_a_project_file_leaves_out_warn() {
    let cargo = ("Cargo.toml", "[package]\nname = 'size'\n");
    check(cargo, "name", "autotests = false\nname", &["warn autotests was set to false"]);
    let project = ("Size.Tests.csproj", "<Project><ItemGroup></ItemGroup></Project>");
    let removal = "<ItemGroup><Compile Remove='SizeTests.cs'/>";
    check(project, "<ItemGroup>", removal, &["warn @Remove now lists SizeTests.cs"]);
}
