//! One type for each kind of id, so that swapping two arguments fails to compile.

use std::fmt;
use std::str::FromStr;

use crate::Error;

macro_rules! row_ids {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub i64);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    )*};
}

row_ids!(RepoId, TaskId, ChangeId, RevisionId, PromotionId, CommentId, NoticeId, ThreadId, PostId);

/// Outside the gateway, people go by their names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PersonId(pub(crate) i64);

/// One check of one revision. Outside the gateway, it goes by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct CheckId(pub(crate) i64);

/// A full commit id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CommitId(pub(crate) git2::Oid);

impl CommitId {
    pub const HEX_LENGTH: usize = 40;

    /// For showing only. A short id can be forged, so nothing is decided by one.
    pub fn short(&self) -> String {
        format!("{:.7}", self.0.to_string())
    }
}

impl FromStr for CommitId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        // git2 would pad a short id with zeros.
        match text.parse() {
            Ok(id) if text.len() == Self::HEX_LENGTH => Ok(Self(id)),
            _ => Err(Error::invalid("a commit must be given by its full id of 40 hex digits")
                .with_hint("`holdbay show ID` prints it.")),
        }
    }
}

impl fmt::Display for CommitId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
