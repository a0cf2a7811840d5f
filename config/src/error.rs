//! Says where a settings file is wrong, and what was probably meant.

use std::path::{Path, PathBuf};

use crate::{CheckName, TextFileError};

#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error(transparent)]
    Unreadable(#[from] TextFileError),
    #[error("{}:{line}: {problem}", path.display())]
    Invalid { path: PathBuf, line: usize, problem: String },
}

impl ConfigError {
    pub(crate) fn invalid(path: &Path, text: &str, error: &toml::de::Error) -> Self {
        let offset = error.span().map_or(0, |span| span.start);
        let line = text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1;
        let message = error.message().trim_end();
        let problem = explain_unknown_name(message).unwrap_or_else(|| message.to_owned());
        Self::Invalid { path: path.into(), line, problem }
    }

    pub(crate) fn unknown_check(
        path: &Path,
        text: &str,
        name: CheckName,
        known: &[CheckName],
    ) -> Self {
        let nearest = nearest_name(name.as_str(), known.iter().map(CheckName::as_str));
        let problem = format!(
            "the required check `{name}` is not set up; did you mean `{}`? \
             Or else give it a command, under [reviewers.{name}]",
            nearest.unwrap_or_default()
        );
        let names_it = |line: &str| line.split(['"', '\'']).any(|part| part == name.as_str());
        let line = text.lines().position(names_it).unwrap_or_default() + 1;
        Self::Invalid { path: path.into(), line, problem }
    }
}

/// Rewrites serde's "unknown field `x`, expected one of `a`, `b`".
///
/// The message is the only place where serde offers the valid names.
fn explain_unknown_name(message: &str) -> Option<String> {
    let kind = match message.split_once(" `")?.0 {
        "unknown field" => "setting",
        "unknown variant" => "name",
        _ => return None,
    };
    let mut quoted = message.split('`').skip(1).step_by(2);
    let unknown = quoted.next()?;
    let valid: Vec<&str> = quoted.collect();
    let nearest = nearest_name(unknown, valid.iter().copied())?;
    let valid = valid.join(", ");
    Some(format!("unknown {kind} `{unknown}`; did you mean `{nearest}`? (valid here: {valid})"))
}

/// The candidate that is spelt most like `given`.
pub fn nearest_name<'a>(
    given: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let given = given.to_lowercase();
    let likeness = |name: &str| strsim::jaro_winkler(&given, name);
    candidates.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}
