//! What a diff compares, as a query string: `to=3`, `from=1&to=3` or `to=3&commit=…`.

use holdbay_gateway::diff::{Part, Scope, View};
use holdbay_gateway::model::Change;
use holdbay_gateway::{Error, ErrorKind, Gateway, Result};
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Debug, Default, Deserialize, PartialEq, JsonSchema)]
pub struct ScopeQuery {
    /// Only what is new since this revision.
    from: Option<i64>,
    /// The revision, if not the newest.
    to: Option<i64>,
    /// Only this one of its commits.
    commit: Option<String>,
    /// That of a diff which the caller already has. If it is another by now, this is refused.
    merge_base: Option<String>,
}

impl ScopeQuery {
    pub(crate) fn scope(&self) -> Result<Scope> {
        let part = match (self.from, &self.commit) {
            (None, None) => Part::Whole,
            (Some(earlier), None) => Part::Since(earlier),
            (None, Some(commit)) => Part::Commit(commit.parse()?),
            (Some(_), Some(_)) => {
                return Err(Error::invalid("a diff is either of one commit or between revisions")
                    .with_hint("Give `from` or `commit`, and not both."));
            }
        };
        Ok(Scope { revision: self.to, part })
    }

    pub(crate) async fn view(&self, gateway: &Gateway, change: &Change) -> Result<View> {
        let view = gateway.view(change, self.scope()?).await?;
        // One page must never mix the files of two diffs.
        match &self.merge_base {
            Some(shown) if view.revision.base != shown.parse()? => Err(Error::new(
                ErrorKind::Refused,
                "the diff has changed since this page was loaded; load it again",
            )),
            _ => Ok(view),
        }
    }

    /// The query that gives exactly this view again, or else a refusal.
    pub(crate) fn pinning(view: View) -> String {
        let part = match view.part {
            Part::Whole => String::new(),
            Part::Since(earlier) => format!("from={}&", earlier.number),
            Part::Commit(commit) => format!("commit={commit}&"),
        };
        format!("{part}to={}&merge_base={}", view.revision.number, view.revision.base)
    }
}
