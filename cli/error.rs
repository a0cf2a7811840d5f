//! How a command ends, and the one place that turns that into words and an exit status.

use std::process::ExitCode;

use holdbay_gateway::ErrorKind;
use holdbay_web::api::v1::{Failure, Problem};

use crate::output::{self, BAD, FAINT};

pub(crate) type Result<T = Status, E = CliError> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    Done,
    /// Also findings that block.
    Refused,
    /// Also bad usage.
    CouldNotRun,
    /// That of a command which was run for the person.
    Inherited(u8),
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(match status {
            Status::Done => 0,
            Status::Refused => 1,
            Status::CouldNotRun => 2,
            Status::Inherited(status) => status,
        })
    }
}

#[derive(Debug)]
pub(crate) struct CliError(Problem);

impl CliError {
    pub(crate) fn refused(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(ErrorKind::Refused, message.into(), Some(hint.into()))
    }

    pub(crate) fn cannot_run(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, message.into(), Some(hint.into()))
    }

    fn new(kind: ErrorKind, message: String, hint: Option<String>) -> Self {
        Self(Problem { kind: <&str>::from(kind).to_owned(), message, hint })
    }

    pub(crate) fn message(&self) -> &str {
        &self.0.message
    }

    pub(crate) fn hint(&self) -> Option<&str> {
        self.0.hint.as_deref()
    }

    pub(crate) fn report(self, as_json: bool) -> Status {
        let Self(problem) = self;
        output::notice(&format!("{BAD}error:{BAD:#} {}", problem.message));
        if let Some(hint) = &problem.hint {
            output::notice(&format!("{FAINT}hint:{FAINT:#} {hint}"));
        }
        let refusals = [
            ErrorKind::Refused,
            ErrorKind::Forbidden,
            ErrorKind::Unauthenticated,
            ErrorKind::TooLarge,
            ErrorKind::TooMany,
        ];
        let was_refused = refusals.iter().any(|kind| <&str>::from(kind) == problem.kind);
        if as_json {
            output::print_json(&Failure { error: problem }).ok();
        }
        if was_refused { Status::Refused } else { Status::CouldNotRun }
    }
}

impl From<CliError> for Failure {
    fn from(CliError(error): CliError) -> Self {
        Self { error }
    }
}

impl From<Problem> for CliError {
    fn from(problem: Problem) -> Self {
        Self(problem)
    }
}

/// The gateway runs in this process only under `serve`, where any error means it could not start.
impl From<holdbay_gateway::Error> for CliError {
    fn from(error: holdbay_gateway::Error) -> Self {
        Self::new(ErrorKind::Invalid, error.to_string(), error.hint().map(str::to_owned))
    }
}

impl From<holdbay_sandbox::Error> for CliError {
    fn from(error: holdbay_sandbox::Error) -> Self {
        Self::new(ErrorKind::Invalid, error.to_string(), error.hint().map(str::to_owned))
    }
}

impl From<holdbay_config::ConfigError> for CliError {
    fn from(error: holdbay_config::ConfigError) -> Self {
        Self::cannot_run(error.to_string(), "docs/configuration.md lists every setting.")
    }
}

impl From<std::io::Error> for CliError {
    fn from(error: std::io::Error) -> Self {
        Self::new(ErrorKind::Internal, error.to_string(), None)
    }
}
