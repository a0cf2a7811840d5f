//! The `[repos.NAME.tests]` table, which turns the `test-run` check on for one repo.

use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use globset::{GlobBuilder, GlobMatcher};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};

use crate::server::positive_duration;
use crate::{AllowList, CommandLine, PathSet};

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct TestSettings {
    pub command: CommandLine,
    /// Where the command writes JUnit XML. Each must match a file.
    #[serde(deserialize_with = "one_or_several")]
    pub report: Vec<ReportPath>,
    /// For each run of the command.
    #[serde(default = "default_time_limit", deserialize_with = "positive_duration")]
    pub time_limit: Duration,
    #[serde(default)]
    pub allow: AllowList,
    /// What counts as tests, their data or their settings, besides the customary paths.
    #[serde(default)]
    pub test_paths: PathSet,
    /// What counts as code whatever its name, even if `test_paths` has it too.
    #[serde(default)]
    pub code_paths: PathSet,
}

fn default_time_limit() -> Duration {
    Duration::from_mins(15)
}

fn one_or_several<'de, D: Deserializer<'de>>(given: D) -> Result<Vec<ReportPath>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "`report` is a path in quotes, or a list of them")]
    enum Given {
        One(String),
        Several(Vec<String>),
    }
    let paths = match Given::deserialize(given)? {
        Given::One(path) => vec![path],
        Given::Several(paths) => paths,
    };
    if paths.is_empty() {
        return Err(D::Error::custom("name the JUnit report that the command writes"));
    }
    paths.into_iter().map(|path| ReportPath::parse(path).map_err(D::Error::custom)).collect()
}

/// A path or a glob, from the repository's root.
#[derive(Clone, Debug, Serialize)]
#[serde(into = "String")]
pub struct ReportPath {
    written: String,
    /// The parts before the first wildcard.
    stem: PathBuf,
    /// `None` if it has no wildcard.
    glob: Option<GlobMatcher>,
}

impl ReportPath {
    fn parse(written: String) -> Result<Self, String> {
        let parts = Path::new(&written).components().filter(|part| *part != Component::CurDir);
        let path: PathBuf = parts.collect();
        let is_inside = path.components().all(|part| matches!(part, Component::Normal(_)));
        if !is_inside || path.as_os_str().is_empty() {
            return Err(format!(
                "{written:?} is no file in the repository; write the report's path from its root"
            ));
        }
        let is_plain =
            |part: &&std::ffi::OsStr| !part.to_string_lossy().contains(['*', '?', '[', '{']);
        let stem: PathBuf = path.iter().take_while(is_plain).collect();
        let glob = (stem != path)
            .then(|| GlobBuilder::new(&path.to_string_lossy()).literal_separator(true).build())
            .transpose()
            .map_err(|error| error.to_string())?;
        Ok(Self { written, stem, glob: glob.map(|glob| glob.compile_matcher()) })
    }

    pub fn as_str(&self) -> &str {
        &self.written
    }

    /// The file itself, or for a glob the folder that holds all its matches.
    pub fn stem(&self) -> &Path {
        &self.stem
    }

    pub fn is_glob(&self) -> bool {
        self.glob.is_some()
    }

    pub fn matches(&self, path: &Path) -> bool {
        self.glob.as_ref().map_or(path == self.stem, |glob| glob.is_match(path))
    }
}

impl From<ReportPath> for String {
    fn from(path: ReportPath) -> Self {
        path.written
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reports(value: &str) -> Result<Vec<ReportPath>, String> {
        let settings = toml::from_str::<TestSettings>(&format!("command = 'x'\nreport = {value}"));
        settings.map(|it| it.report).map_err(|error| error.message().to_owned())
    }

    #[test]
    fn a_glob_is_searched_for_from_its_last_plain_folder() {
        let [plain, glob] = &reports("['./out/r.xml', 'out/*/TEST-*.xml']").unwrap()[..] else {
            panic!("expected two");
        };
        assert_eq!((plain.stem(), plain.is_glob()), (Path::new("out/r.xml"), false));
        assert_eq!((glob.stem(), glob.is_glob()), (Path::new("out"), true));
        assert!(glob.matches(Path::new("out/a/TEST-b.xml")));
        assert!(!glob.matches(Path::new("out/a/b/TEST-c.xml")));
    }

    #[test]
    fn a_report_must_be_named_and_lie_in_the_repository() {
        for (value, problem) in [
            ("'/tmp/r.xml'", "no file in the repository"),
            ("'../r.xml'", "no file in the repository"),
            ("''", "no file in the repository"),
            ("[]", "name the JUnit report"),
            ("'a[.xml'", "unclosed character class"),
            ("3", "a path in quotes"),
        ] {
            let error = reports(value).unwrap_err();
            assert!(error.contains(problem), "{value}: {error}");
        }
    }
}
