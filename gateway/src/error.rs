//! The gateway's one error: a kind for callers to branch on, and words for people.

use std::{fmt, io};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum ErrorKind {
    /// The request makes no sense as it stands.
    Invalid,
    /// The credential is missing, unknown or no longer good.
    Unauthenticated,
    /// The credential is good, but not for this.
    Forbidden,
    NotFound,
    /// The request is understood, and the present state does not allow it.
    Refused,
    /// It is over a limit, and will be so again if it is repeated.
    TooLarge,
    /// Its sender has too much under way, or has failed too often. Later it may work.
    TooMany,
    /// Its sender stopped in the middle of it.
    Stalled,
    /// The forge could not be reached, or said no.
    Forge,
    /// The data folder or the database has no room for a write.
    DiskFull,
    /// This node has no connection to the database for now.
    Unavailable,
    /// A fault of ours. Its words are for the log, not for a client.
    Internal,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
    hint: Option<String>,
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), hint: None }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    pub fn not_found(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::NotFound, message)
    }

    pub(crate) fn refused(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Refused, message)
    }

    pub fn internal(cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Internal, cause.to_string())
    }

    pub(crate) fn disk_full() -> Self {
        Self::new(ErrorKind::DiskFull, "the server's disk is full")
            .with_hint("Nothing that it had accepted is lost. Try again once there is room.")
    }

    /// From reading a request's body, whose reader may have put an error of ours inside.
    pub(crate) fn of_request(cause: io::Error) -> Self {
        let unreadable = |cause| Self::invalid(format!("cannot read the request: {cause}"));
        cause.downcast().unwrap_or_else(unreadable)
    }

    pub(crate) fn cut_off() -> Self {
        Self::new(ErrorKind::Unavailable, "the server has lost its connection to the database")
            .with_hint("Nothing that it had accepted is lost. Try again in a moment.")
    }

    /// Adds the next step.
    #[must_use]
    pub fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    /// Says first how far the work had come.
    pub(crate) fn within(self, context: &str) -> Self {
        Self { message: format!("{context}: {}", self.message), ..self }
    }

    pub(crate) fn of_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }

    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Whether the cause is in this server, and not in the request or on the forge.
    pub(crate) fn is_ours(&self) -> bool {
        matches!(self.kind, ErrorKind::Internal | ErrorKind::DiskFull | ErrorKind::Unavailable)
    }

    pub fn hint(&self) -> Option<&str> {
        self.hint.as_deref()
    }

    /// The cause and the next step as one text, for places with room for only one.
    pub fn explained(&self) -> String {
        match &self.hint {
            Some(hint) => format!("{}\n{hint}", self.message),
            None => self.message.clone(),
        }
    }

    /// Undoes [`Self::explained`]. A message's further lines are indented, and a hint is not.
    pub(crate) fn from_explained(kind: ErrorKind, text: &str) -> Self {
        match text.rsplit_once('\n') {
            Some((message, hint)) if !hint.starts_with(' ') => {
                Self::new(kind, message).with_hint(hint)
            }
            _ => Self::new(kind, text),
        }
    }
}

/// The operator's to mend, so its words are shown and nothing is tried again.
impl From<holdbay_sandbox::Error> for Error {
    fn from(cause: holdbay_sandbox::Error) -> Self {
        Self { hint: cause.hint().map(str::to_owned), ..Self::refused(cause.to_string()) }
    }
}

/// Whether git's words, or the system's, name a full disk. A peer's words do not count.
pub(crate) fn tells_of_full_disk(words: &str) -> bool {
    const SIGNS: [&str; 3] = ["No space left on device", "quota exceeded", "Out of diskspace"];
    let mut own = words.lines().filter(|line| !line.starts_with("remote:"));
    own.any(|line| SIGNS.iter().any(|sign| line.ends_with(sign)))
}

fn is_database_full(cause: &sqlx::Error) -> bool {
    // SQLITE_FULL, SQLITE_IOERR_SHMSIZE, and PostgreSQL's disk_full.
    let code = cause.as_database_error().and_then(sqlx::error::DatabaseError::code);
    matches!(code.as_deref(), Some("13" | "4874" | "53100"))
}

fn is_database_away(cause: &sqlx::Error) -> bool {
    // PostgreSQL's admin_shutdown, crash_shutdown and cannot_connect_now.
    let code = cause.as_database_error().and_then(sqlx::error::DatabaseError::code);
    matches!(code.as_deref(), Some("57P01" | "57P02" | "57P03"))
        || matches!(cause, sqlx::Error::Io(_) | sqlx::Error::PoolClosed)
}

impl From<sqlx::Error> for Error {
    fn from(cause: sqlx::Error) -> Self {
        if is_database_full(&cause) {
            Self::disk_full()
        } else if is_database_away(&cause) {
            // A query can find that out before the node's session does.
            tracing::warn!(%cause, "a query was cut off");
            Self::cut_off()
        } else {
            Self::internal(format_args!("database: {cause}"))
        }
    }
}

fn is_storage_full(cause: &io::Error) -> bool {
    matches!(cause.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded)
}

fn is_git_storage_full(cause: &git2::Error) -> bool {
    cause.class() == git2::ErrorClass::Os && tells_of_full_disk(cause.message())
}

macro_rules! internal_fault {
    ($($source:ty => $label:literal $(unless $is_full:ident)?),* $(,)?) => {$(
        impl From<$source> for Error {
            fn from(cause: $source) -> Self {
                $(if $is_full(&cause) {
                    return Self::disk_full();
                })?
                Self::internal(format_args!("{}: {cause}", $label))
            }
        }
    )*};
}

internal_fault! {
    git2::Error => "git storage" unless is_git_storage_full,
    io::Error => "input or output" unless is_storage_full,
    serde_json::Error => "stored JSON",
    tokio::task::JoinError => "background work",
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_database_that_hangs_up_is_unavailable_and_no_fault_of_ours() {
        let kind = |cause: sqlx::Error| Error::from(cause).kind();
        assert_eq!(kind(io::Error::from(io::ErrorKind::BrokenPipe).into()), ErrorKind::Unavailable);
        assert_eq!(kind(sqlx::Error::PoolClosed), ErrorKind::Unavailable);
        assert_eq!(kind(sqlx::Error::RowNotFound), ErrorKind::Internal);
    }
}
