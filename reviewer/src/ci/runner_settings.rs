//! The settings of test runners, build tools and coverage tools.

use super::Reading::{Items, Nothing, Options, When};
use super::Sense::{Allowance, Disarms, Excludes, Floor, Guards, Loosens, Selects, Varies};
use super::words::{is_among, mentions};
use super::{Key, Setting, options, read_settings, shell};
use crate::paths;

const ON: &str = "true 1 yes";
const OFF: &str = "false off";

/// The first key that matches counts.
const KEYS: &[Key] = &[
    Key("json dependencies|devdependencies|peerdependencies|scripts", Nothing),
    Key("dependencies|dependencymanagement|optimizedeps|deps|configurations", Nothing),
    // Python
    Key("pytest addopts", Options("pytest")),
    Key("pytest testpaths", Items(Selects)),
    Key("pytest norecursedirs", Items(Excludes)),
    Key("pytest filterwarnings", When("error", Guards)),
    Key("pytest xfailstrict", When(ON, Guards)),
    Key("pytest reruns", Items(Allowance)),
    Key("conftest collectignore|collectignoreglob", Items(Excludes)),
    Key("coverage|coveragerc failunder", Items(Floor)),
    Key("coverage|coveragerc omit|excludelines|excludealso", Items(Excludes)),
    Key("coverage|coveragerc run branch", When(ON, Guards)),
    Key("tox envlist", Items(Varies)),
    Key("noxfile options sessions", Items(Varies)),
    // JavaScript
    Key("jest coveragethreshold", Items(Floor)),
    Key(
        "jest testpathignorepatterns|coveragepathignorepatterns|modulepathignorepatterns",
        Items(Excludes),
    ),
    Key("jest testmatch|roots", Items(Selects)),
    Key("jest|vite|vitest testnamepattern", Items(Selects)),
    Key("jest|vite|vitest passwithnotests|dangerouslyignoreunhandlederrors", When(ON, Loosens)),
    Key("vite|vitest coverage lines|branches|functions|statements", Items(Floor)),
    Key("vite|vitest coverage include", Nothing),
    Key("vite|vitest test exclude", Items(Excludes)),
    Key("vite|vitest test include", Items(Selects)),
    Key("vite|vitest|mocha|mocharc|playwright|cypress|nextest retry|retries", Items(Allowance)),
    Key("mocha|mocharc ignore|exclude", Items(Excludes)),
    Key("mocha|mocharc spec|grep|fgrep", Items(Selects)),
    Key("playwright|cypress testignore|grepinvert|excludespecpattern", Items(Excludes)),
    Key("playwright|cypress testmatch|grep|specpattern", Items(Selects)),
    Key("playwright projects name", Items(Varies)),
    Key("nyc|nycrc|c8|c8rc|taprc lines|branches|functions|statements", Items(Floor)),
    Key("nyc|nycrc|c8|c8rc|taprc exclude", Items(Excludes)),
    Key("nyc|nycrc|c8|c8rc|taprc checkcoverage", When(ON, Guards)),
    Key("stryker|strykerconfig thresholds break", Items(Floor)),
    Key("stryker|strykerconfig excludedmutations|ignoremutations|ignoremethods", Items(Excludes)),
    // Rust
    Key("cargo bin|bench|example", Nothing),
    Key("cargo autotests|test|doctest", When(OFF, Loosens)),
    Key("nextest defaultfilter", Items(Excludes)),
    Key("tarpaulin failunder", Items(Floor)),
    Key("tarpaulin exclude|excludefiles", Items(Excludes)),
    // Java. Maven's plugins are told apart in `surefire_settings`.
    Key("pom profile skiptests", When(ON, Loosens)),
    Key("pom skiptests|testfailureignore", When(ON, Disarms)),
    Key("pom properties maven test skip|ignore", When(ON, Disarms)),
    Key("pom skipits", When(ON, Loosens)),
    Key("pom properties jacoco skip", When(ON, Loosens)),
    Key("pom rerunfailingtestscount", Items(Allowance)),
    Key("pom excludedgroups", Items(Excludes)),
    Key("pom limit minimum", Items(Floor)),
    Key("pom mutationthreshold|coveragethreshold", Items(Floor)),
    Key(
        "pom jacoco classratio|instructionratio|methodratio|branchratio|lineratio|complexityratio",
        Items(Floor),
    ),
    Key("pom haltonfailure|failifnotests", When(OFF, Loosens)),
    Key("gradle test ignorefailures", When(ON, Disarms)),
    Key("gradle test enabled|isenabled|onlyif", When(OFF, Disarms)),
    Key("gradle ignorefailures|isignorefailures", When(ON, Loosens)),
    Key("gradle excludetestsmatching|excludetags|excludecategories", Items(Excludes)),
    Key("gradle test exclude", Items(Excludes)),
    Key("gradle includetestsmatching|includetags", Items(Selects)),
    Key("gradle limit minimum", Items(Floor)),
    Key("gradle maxretries", Items(Allowance)),
    // Ruby
    Key("minimumcoverage|minimumcoveragebyfile", Items(Floor)),
    Key("addfilter|excludepattern|filterrunexcluding", Items(Excludes)),
    Key("rakefile|rake failonerror", When(OFF, Disarms)),
    Key("rakefile|rake rspecopts", Options("rspec")),
    Key("rakefile|rake testfiles exclude", Items(Excludes)),
    Key("rakefile|rake testfiles|pattern", Items(Selects)),
    Key("defaultretrycount", Items(Allowance)),
    // .NET
    Key("propertygroup threshold", Items(Floor)),
    Key("propertygroup istestproject", When(OFF, Loosens)),
    Key("propertygroup collectcoverage", When(ON, Guards)),
    Key(
        "propertygroup|runsettings excludebyfile|vstesttestcasefilter|testcasefilter",
        Items(Excludes),
    ),
    // Coverage services
    Key("codecov status target", Items(Floor)),
    Key("codecov status threshold", Items(Allowance)),
    Key("codecov status informational", When(ON, Loosens)),
    Key("codecov status project|patch", When(OFF, Loosens)),
    Key("codecov ignore", Items(Excludes)),
];

const TEST_PROJECT_KEYS: &[Key] = &[
    Key("propertygroup targetframeworks text|condition", Nothing),
    Key("propertygroup targetframeworks", Items(Varies)),
    Key("itemgroup compile remove", Items(Excludes)),
];

const SUREFIRE_KEYS: &[Key] = &[
    Key("configuration skip|skipexec", When(ON, Disarms)),
    Key("configuration excludes", Items(Excludes)),
    Key("configuration includes|groups", Items(Selects)),
];

/// Whether a file of this name, in lower case, may hold such settings.
pub(super) fn may_be_in(name: &str) -> bool {
    const NAMES: &str = ".c8rc .coveragerc .rspec .simplecov .taprc cargo.toml conftest.py \
        nextest.toml pom.xml pytest.ini pytest.toml rails_helper.rb setup.cfg spec_helper.rb \
        test_helper.rb";
    const TOOLS: &str = "c8 cypress jest nyc playwright stryker vite vitest";
    let mut parts = name.trim_start_matches('.').split(['.', '-']);
    let first = parts.next().unwrap_or_default();
    is_among(name, NAMES)
        || is_among(first, "c8rc codecov mocharc nycrc tarpaulin") && paths::extension(name) != "md"
        || is_among(first, TOOLS) && parts.any(|part| part == "config" || part == "conf")
        || is_among(paths::extension(name), "csproj fsproj gradle props runsettings targets")
        || name.ends_with(".gradle.kts")
}

pub(super) fn read(path: &str, text: &str) -> Vec<Setting> {
    let name = paths::file_name(path);
    let mut settings = match name {
        ".rspec" => options::read_standing("rspec", &shell::split_words(text), 1),
        _ => read_settings(path, text, KEYS),
    };
    if name == "pom.xml" {
        settings.extend(surefire_settings(text));
    } else if name.ends_with("proj") && mentions(name, "specs test tests") {
        settings.extend(read_settings(path, text, TEST_PROJECT_KEYS));
    }
    settings.retain(|setting| setting.sense != Excludes || !is_routine_exclusion(name, setting));
    settings
}

/// Many of Maven's plugins have a `skip` or `excludes`, so those that run tests are read alone.
fn surefire_settings(pom: &str) -> Vec<Setting> {
    let profiles = pom.find("<profiles>").zip(pom.rfind("</profiles>"));
    let (mut settings, mut offset, mut lines_before) = (Vec::new(), 0, 0);
    for part in pom.split_inclusive("<plugin>") {
        let plugin = part.split_once("</plugin>").map_or("", |(plugin, _)| plugin);
        let is_optional = profiles.is_some_and(|(start, end)| (start..end).contains(&offset));
        if !is_optional
            && (plugin.contains("surefire-plugin") || plugin.contains("failsafe-plugin"))
        {
            let found = read_settings("plugin.xml", &format!("<p>{plugin}</p>"), SUREFIRE_KEYS);
            settings
                .extend(found.into_iter().map(|it| Setting { line: it.line + lines_before, ..it }));
        }
        offset += part.len();
        lines_before += part.bytes().map(|byte| u32::from(byte == b'\n')).sum::<u32>();
    }
    settings
}

/// Whether what is left out is no test, or for a coverage tool no product code.
fn is_routine_exclusion(file_name: &str, setting: &Setting) -> bool {
    const NEVER_CHECKED: &str = "bin build cache config coverage d dist docs examples fixtures \
        generated git migrations mocks modules next obj out target tmp tox vendor venv worktrees";
    const NOT_PRODUCT: &str =
        "abstractmethod benches checking implemented main overload pragma repr spec test tests";
    let (name, value) = (&setting.name, &setting.value);
    let is_for_coverage = is_among(name, "add_filter exclude_also exclude_lines omit")
        || name.starts_with("coverage")
        || mentions(file_name, "c8rc codecov nyc nycrc tarpaulin");
    if is_for_coverage {
        return mentions(value, NEVER_CHECKED) || mentions(value, NOT_PRODUCT);
    }
    let names_tests = mentions(value, "spec test tests") && !mentions(value, "fixtures mocks");
    mentions(value, NEVER_CHECKED) && !names_tests
}
