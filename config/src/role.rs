//! What a person on the team may do.

use serde::Deserialize;
use strum::{Display, EnumString};

/// Each role may do all that the one before it may.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[derive(Deserialize, Display, EnumString)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Role {
    Viewer,
    Reviewer,
    Admin,
}

impl Role {
    /// To comment, waive, approve, promote, reveal secrets and make tasks.
    pub fn may_review(self) -> bool {
        self >= Self::Reviewer
    }

    /// To manage repos and people.
    pub fn may_administer(self) -> bool {
        self >= Self::Admin
    }

    /// "a viewer", "an admin".
    pub fn with_article(self) -> &'static str {
        match self {
            Self::Viewer => "a viewer",
            Self::Reviewer => "a reviewer",
            Self::Admin => "an admin",
        }
    }
}
