//! A change's size and conflicts. They name other tasks' work, so only people get them.

use holdbay_gateway::model;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Change;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ListedChange {
    #[serde(flatten)]
    pub summary: Change,
    #[serde(flatten)]
    pub outlook: Outlook,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Outlook {
    pub size: Option<Size>,
    pub behind: Option<i64>,
    /// Null once the change has ended.
    pub conflicts: Option<Conflicts>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Size {
    pub files: i64,
    pub added: i64,
    pub removed: i64,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Conflicts {
    /// What is found is paths.
    pub target: Trials<String>,
    pub changes: Trials<Rival>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Trials<T> {
    /// `clean`, `conflict`, `pending` or `unknown`.
    pub status: String,
    /// Every trial has run and given an answer.
    pub complete: bool,
    pub found: Vec<T>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Rival {
    pub id: i64,
    pub paths: Vec<String>,
}

impl From<(model::ChangeSummary, model::Outlook)> for ListedChange {
    fn from((summary, outlook): (model::ChangeSummary, model::Outlook)) -> Self {
        Self { summary: summary.into(), outlook: outlook.into() }
    }
}

impl From<model::Outlook> for Outlook {
    fn from(model::Outlook { size, behind, conflicts }: model::Outlook) -> Self {
        Self {
            size: size.map(|model::Size { files, added, removed }| Size { files, added, removed }),
            behind,
            conflicts: conflicts
                .map(|it| Conflicts { target: it.target.into(), changes: it.changes.into() }),
        }
    }
}

impl<T: From<S>, S> From<model::Trials<S>> for Trials<T> {
    fn from(trials: model::Trials<S>) -> Self {
        Self {
            status: trials.status().to_string(),
            complete: trials.extent == model::Extent::Whole,
            found: trials.found.into_iter().map(T::from).collect(),
        }
    }
}

impl From<model::Rival> for Rival {
    fn from(rival: model::Rival) -> Self {
        Self { id: rival.change.0, paths: rival.paths }
    }
}
