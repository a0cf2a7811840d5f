//! The inbox's order, counts and rows.

use std::collections::HashMap;

use holdbay_config::CheckName;
use holdbay_reviewer::{Check, CheckStatus};
use sqlx::{AssertSqlSafe, query, query_as, query_as_with, query_scalar, query_scalar_with};

use super::Tx;
use super::columns::Named;
use super::conditions::{Conditions, id_list};
use crate::Result;
use crate::inbox::{Count, InboxEntry, InboxFilter, Turn, Turns, WithFindings};
use crate::model::{ChangeId, ChangeSummary, PageNumber, Paged, Timestamp};

/// A change, one of its checks with status and detail, and that check's count of notes.
type CheckRow = (ChangeId, Named<CheckName>, Named<CheckStatus>, String, i64);

impl Tx {
    /// Gives a change whose turn has changed its new place: last in a person's queue, and first
    /// in any other turn.
    pub(crate) async fn place_in_inbox(&mut self, change: &ChangeSummary) -> Result<()> {
        let (turn, now) = (Turn::of(change), Timestamp::now().0);
        query(
            "UPDATE changes SET turn = $2, place = $3 WHERE id = $1 AND COALESCE(turn, -1) <> $2",
        )
        .bind(change.id)
        .bind(turn as i64)
        .bind(if turn == Turn::Person { now } else { -now })
        .execute(self.connection())
        .await?;
        self.touch_inbox().await
    }

    /// Tells open inboxes of a write that leaves no event.
    pub(crate) async fn touch_inbox(&mut self) -> Result<()> {
        query("UPDATE inbox SET touches = touches + 1").execute(self.connection()).await?;
        Ok(())
    }

    pub(crate) async fn inbox_stamp(&mut self) -> Result<i64> {
        let stamp = "SELECT touches + COALESCE((SELECT MAX(id) FROM events), 0) FROM inbox";
        Ok(query_scalar(stamp).fetch_one(self.connection()).await?)
    }

    pub(crate) async fn count_changes(
        &mut self,
        turns: Turns,
        filter: &InboxFilter,
    ) -> Result<Count> {
        let (sql, arguments) = conditions(turns, filter)?.between(
            "SELECT COUNT(*) FROM (SELECT 1 FROM changes c",
            &format!("LIMIT {}) AS counted", Count::LIMIT),
        );
        Ok(Count(query_scalar_with(sql, arguments).fetch_one(self.connection()).await?))
    }

    /// Finds the page in the index alone, and only then reads its rows.
    pub(crate) async fn inbox_entries(
        &mut self,
        turns: Turns,
        filter: &InboxFilter,
        page: PageNumber,
    ) -> Result<Paged<InboxEntry>> {
        let mut conditions = conditions(turns, filter)?;
        let (rows, offset) = (PageNumber::ROWS, conditions.bind(page.offset())?);
        let (sql, arguments) = conditions.between(
            "SELECT c.id, ABS(c.place) FROM changes c",
            &format!("ORDER BY c.turn, c.place, c.id LIMIT {rows} OFFSET {offset}"),
        );
        let places: Paged<(ChangeId, Timestamp)> =
            Paged::of(query_as_with(sql, arguments).fetch_all(self.connection()).await?);
        let ids: Vec<ChangeId> = places.items.iter().map(|(id, _)| *id).collect();

        let changes = self.changes_among(&ids).await?.into_iter();
        let mut changes: HashMap<_, _> = changes.map(|change| (change.id, change)).collect();
        let mut reviews = self.newest_reviews(&ids).await?;
        let mut outlooks = self.outlooks(&ids).await?;
        let tasks = self.tasks_of(&ids).await?;
        let entries = places.items.into_iter().filter_map(|(id, since)| {
            let (checks, notes) = reviews.remove(&id).unwrap_or_default();
            let outlook = outlooks.remove(&id).unwrap_or_default();
            let change = changes.remove(&id)?;
            let task = tasks.iter().find(|task| task.id == change.task_id)?.clone();
            Some(InboxEntry { change, since, notes, checks, outlook, task })
        });
        Ok(Paged { items: entries.collect(), has_more: places.has_more })
    }

    /// The checks of each change's newest revision, and how many notes they left.
    async fn newest_reviews(
        &mut self,
        ids: &[ChangeId],
    ) -> Result<HashMap<ChangeId, (Vec<Check>, i64)>> {
        let sql = format!(
            "SELECT c.id, k.name, k.status, k.detail,
                    (SELECT COUNT(*) FROM findings f
                     WHERE f.revision_id = v.id AND f.check_name = k.name AND f.severity = 'note')
             FROM changes c
             JOIN revisions v ON v.change_id = c.id AND v.number = c.newest_revision
             JOIN checks k ON k.revision_id = v.id
             WHERE c.id IN ({})",
            id_list(ids)
        );
        let rows: Vec<CheckRow> =
            query_as(AssertSqlSafe(sql)).persistent(false).fetch_all(self.connection()).await?;
        let mut reviews = HashMap::<_, (Vec<Check>, i64)>::new();
        for (id, Named(name), Named(status), detail, notes) in rows {
            let review = reviews.entry(id).or_default();
            review.0.push(Check { name, status, detail });
            review.0.sort_by_key(|check| check.name);
            review.1 += notes;
        }
        Ok(reviews)
    }
}

fn conditions(turns: Turns, filter: &InboxFilter) -> Result<Conditions> {
    let mut conditions = Conditions::default();
    let (first, last) = turns.first_and_last();
    conditions.given("c.turn >= ?", Some(first as i64))?;
    conditions.given("c.turn <= ?", Some(last as i64))?;
    conditions.given(
        "(SELECT repo_id FROM tasks WHERE id = c.task_id) = (SELECT id FROM repos WHERE name = ?)",
        filter.repo.as_ref(),
    )?;
    match filter.findings {
        Some(WithFindings::Blocks) => conditions.require("c.blocks > 0"),
        Some(WithFindings::Warnings) => conditions.require("c.warnings > 0"),
        // A review that has not ended has not found nothing.
        Some(WithFindings::Neither) => {
            conditions.require("c.blocks = 0 AND c.warnings = 0 AND c.state <> 'reviewing'");
        }
        None => {}
    }
    for word in filter.search.words() {
        let places = places_to_search(&mut conditions, word)?;
        conditions.require(&places.join(" OR "));
    }
    Ok(conditions)
}

fn places_to_search(conditions: &mut Conditions, word: &str) -> Result<Vec<String>> {
    let mut places = Vec::new();
    if let Ok(number) = word.trim_start_matches('#').parse::<i64>() {
        places.push(format!("c.id = {}", conditions.bind(number)?));
        if word.starts_with('#') {
            return Ok(places);
        }
    }
    places.extend([
        conditions.contains("c.branch", word)?,
        conditions.contains("(SELECT name FROM tasks WHERE id = c.task_id)", word)?,
        conditions.contains(
            "(SELECT r.name FROM tasks t JOIN repos r ON r.id = t.repo_id WHERE t.id = c.task_id)",
            word,
        )?,
        conditions.contains(
            "(SELECT title FROM revisions WHERE change_id = c.id AND number = c.newest_revision)",
            word,
        )?,
    ]);
    if let Some(pattern) = conditions.commit_pattern(word)? {
        places.push(format!(
            "EXISTS (SELECT 1 FROM revisions v LEFT JOIN revision_commits k ON k.revision_id = v.id
                     WHERE v.change_id = c.id
                       AND (v.commit_id LIKE {pattern} OR k.commit_id LIKE {pattern}))"
        ));
    }
    Ok(places)
}
