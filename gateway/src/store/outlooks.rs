//! Reading what surveys found. What is out of date is left out, and said to be pending.

use std::collections::HashMap;

use sqlx::{AssertSqlSafe, query_as};

use super::conditions::id_list;
use super::{Flag, Json, Tx};
use crate::model::{ChangeId, Conflicts, Extent, Outlook, Rival, Size, Trials};
use crate::{Error, Result};

impl Tx {
    pub(crate) async fn outlook(&mut self, id: ChangeId) -> Result<Outlook> {
        let outlook = self.outlooks(&[id]).await?.remove(&id);
        outlook.ok_or_else(|| Error::not_found(format!("there is no change {id}")))
    }

    pub(crate) async fn outlooks(
        &mut self,
        ids: &[ChangeId],
    ) -> Result<HashMap<ChangeId, Outlook>> {
        let mut outlooks = HashMap::new();
        for ids in ids.chunks(500).map(id_list) {
            let mut trials = self.trials(&ids).await?;
            for survey in self.surveys(&ids).await? {
                let id = survey.change_id;
                outlooks.insert(id, survey.outlook(trials.remove(&id).unwrap_or_default()));
            }
        }
        Ok(outlooks)
    }

    async fn surveys(&mut self, ids: &str) -> Result<Vec<SurveyRow>> {
        let sql = format!(
            "SELECT s.*, (SELECT change_id FROM surveys o
                          WHERE o.status = 'due' AND o.repo_id = s.repo_id AND o.target = s.target
                          LIMIT 1) AS awaited
             FROM surveys s WHERE s.change_id IN ({ids})"
        );
        Ok(query_as(AssertSqlSafe(sql)).persistent(false).fetch_all(self.connection()).await?)
    }

    /// A rival with no paths stands for a trial that gave no answer.
    async fn trials(&mut self, ids: &str) -> Result<HashMap<ChangeId, Vec<Rival>>> {
        // The status is a subquery, or the planner might start from every survey that is done.
        let sql = format!(
            "SELECT m.change_id, m.other_id, v.title, m.conflicts FROM trial_merges m
             JOIN changes c ON c.id = m.other_id
             JOIN revisions v ON v.change_id = c.id AND v.number = c.newest_revision
             WHERE m.change_id IN ({ids})
               AND (SELECT status FROM surveys WHERE change_id = m.other_id) = 'done'
             ORDER BY m.change_id, m.other_id"
        );
        let rows: Vec<(ChangeId, ChangeId, String, Json)> =
            query_as(AssertSqlSafe(sql)).persistent(false).fetch_all(self.connection()).await?;
        let mut trials = HashMap::<_, Vec<Rival>>::new();
        for (id, change, title, paths) in rows {
            trials.entry(id).or_default().push(Rival { change, title, paths: paths.try_into()? });
        }
        Ok(trials)
    }
}

#[derive(sqlx::FromRow)]
struct SurveyRow {
    change_id: ChangeId,
    status: String,
    files: Option<i64>,
    added: Option<i64>,
    removed: Option<i64>,
    behind: Option<i64>,
    #[sqlx(try_from = "Json")]
    target_conflicts: Vec<String>,
    is_target_tried: Flag,
    has_untried: Flag,
    /// A change for the same target that has yet to be surveyed, and so may conflict.
    awaited: Option<ChangeId>,
}

impl SurveyRow {
    fn outlook(self, trials: Vec<Rival>) -> Outlook {
        let size = self.size();
        let (behind, conflicts) = match self.status.as_str() {
            "done" => (self.behind, Some(self.conflicts(trials))),
            "due" => (None, Some(Conflicts { target: Trials::PENDING, changes: Trials::PENDING })),
            _ => (None, None),
        };
        Outlook { size, behind, conflicts }
    }

    fn size(&self) -> Option<Size> {
        Some(Size { files: self.files?, added: self.added?, removed: self.removed? })
    }

    fn conflicts(self, trials: Vec<Rival>) -> Conflicts {
        let (undecided, rivals): (Vec<_>, _) =
            trials.into_iter().partition(|it| it.paths.is_empty());
        let extent = |is_whole: bool| if is_whole { Extent::Whole } else { Extent::Partial };
        let with_others = match self.awaited {
            Some(_) => Extent::Pending,
            None => extent(undecided.is_empty() && !self.has_untried.0),
        };
        Conflicts {
            target: Trials { found: self.target_conflicts, extent: extent(self.is_target_tried.0) },
            changes: Trials { found: rivals, extent: with_others },
        }
    }
}
