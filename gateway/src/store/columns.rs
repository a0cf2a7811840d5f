//! How our types travel to and from columns, which are all `BIGINT` or `TEXT`.

use holdbay_config::{Category, CheckName, Severity};
use holdbay_reviewer::{CheckStatus, Confidence, Side};
use serde::de::DeserializeOwned;
use sqlx::any::{AnyTypeInfo, AnyValueRef};
use sqlx::encode::IsNull;
use sqlx::error::BoxDynError;
use sqlx::{Any, Database, Decode, Encode, Type};

use crate::model::{
    Action, ActorKind, Answer, BranchName, BranchPattern, ChangeId, Column, CommentId, CommitId,
    DecisionKind, Destination, Ending, Footing, ForgeKind, GitIdentity, Identity, NoticeId, Plan,
    PostId, PromotionId, PromotionSettings, PromotionStatus, PullRequestState, RepoId, RepoName,
    RevisionId, Stuck, TaskId, TaskName, ThreadId, Timestamp, Way, Wording,
};
use crate::model::{CheckId, Email, PersonId, PersonName, Role, TokenName};
use crate::model::{Issue, SightingKind, TaskAccess};
use crate::notices::Occasion;
use crate::policy::State;
use crate::token::TokenKind;

/// Stores each type as `$column`, given the ways there and back.
macro_rules! columns {
    ($column:ty, |$ours:ident| $encode:expr, |$stored:ident| $decode:expr, $($name:ty),+) => {$(
        impl Type<Any> for $name {
            fn type_info() -> AnyTypeInfo {
                <$column as Type<Any>>::type_info()
            }

            fn compatible(other: &AnyTypeInfo) -> bool {
                <$column as Type<Any>>::compatible(other)
            }
        }

        impl Encode<'_, Any> for $name {
            fn encode_by_ref(
                &self,
                buffer: &mut <Any as Database>::ArgumentBuffer,
            ) -> Result<IsNull, BoxDynError> {
                let $ours = self;
                <$column as Encode<Any>>::encode($encode, buffer)
            }
        }

        impl Decode<'_, Any> for $name {
            fn decode(value: AnyValueRef<'_>) -> Result<Self, BoxDynError> {
                let $stored = <$column as Decode<Any>>::decode(value)?;
                Ok($decode)
            }
        }
    )+};
}

columns! {
    i64, |ours| ours.0, |stored| Self(stored),
    RepoId, TaskId, ChangeId, RevisionId, PromotionId, CommentId, NoticeId, Timestamp,
    ThreadId, PostId, PersonId, CheckId
}
columns! {
    String, |ours| ours.to_string(), |stored| Self::from_store(stored),
    RepoName, TaskName, BranchName, BranchPattern, PersonName, TokenName
}
columns! {
    String, |ours| ours.to_string(), |stored| stored.parse()?,
    Email, SightingKind, TokenKind,
    CommitId, Action, ActorKind, DecisionKind, Destination, Ending, Footing, ForgeKind, Identity,
    GitIdentity, PromotionStatus, PullRequestState, State, Occasion, Column
}
columns! {
    String, |ours| serde_json::to_string(ours)?, |stored| serde_json::from_str(&stored)?,
    Answer, Issue, Plan, PromotionSettings, Stuck, TaskAccess, Way, Wording
}
columns! { i64, |ours| i64::from(ours.0), |stored| Self(stored != 0), Flag }
columns! {
    String, |ours| ours.0.to_string(), |stored| Self(stored.parse()?),
    Named<Category>, Named<CheckName>, Named<CheckStatus>, Named<Confidence>, Named<Severity>,
    Named<Role>, Named<Side>
}
columns! { String, |ours| ours.0.clone(), |stored| Self(stored), Json }

/// Another crate's enum, stored under its name.
pub(crate) struct Named<T>(pub(super) T);

impl From<Named<Role>> for Role {
    fn from(named: Named<Role>) -> Self {
        named.0
    }
}

/// A `bool`, stored as 0 or 1.
pub(crate) struct Flag(pub(super) bool);

impl From<Flag> for bool {
    fn from(flag: Flag) -> Self {
        flag.0
    }
}

/// A list, stored as JSON text.
pub(crate) struct Json(String);

impl Json {
    pub(super) fn of(list: &[impl serde::Serialize]) -> serde_json::Result<Self> {
        serde_json::to_string(list).map(Self)
    }
}

impl<T: DeserializeOwned> TryFrom<Json> for Vec<T> {
    type Error = serde_json::Error;

    fn try_from(json: Json) -> serde_json::Result<Self> {
        serde_json::from_str(&json.0)
    }
}
