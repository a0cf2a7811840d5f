//! A revision's checks: how each stands, what it was planned for, and what its last run left.

use holdbay_config::{CheckName, ReviewSettings};
use holdbay_reviewer::{Check, CheckStatus};
use serde::de::DeserializeOwned;
use sqlx::{query, query_as, query_scalar};

use super::columns::Named;
use super::reviews::reason;
use super::{Flag, Json, Tx};
use crate::model::{CheckId, CheckRecord, LogSection, RevisionId};
use crate::{Error, Result};

impl Tx {
    pub(crate) async fn store_checks(
        &mut self,
        revision: RevisionId,
        checks: &[Check],
        settings: &ReviewSettings,
    ) -> Result<()> {
        for check in checks {
            query(
                "INSERT INTO checks (revision_id, name, status, detail, required)
                 VALUES ($1, $2, $3, $4, $5)
                 ON CONFLICT (revision_id, name) DO UPDATE
                 SET status = $3, detail = $4, required = $5",
            )
            .bind(revision)
            .bind(Named(check.name))
            .bind(Named(check.status))
            .bind(&check.detail)
            .bind(Flag(settings.requires(check.name)))
            .execute(self.connection())
            .await?;
        }
        Ok(())
    }

    pub(crate) async fn checks(&mut self, revision: RevisionId) -> Result<Vec<CheckRecord>> {
        let rows: Vec<CheckRow> = query_as(
            "SELECT c.name, c.status, c.detail, c.required, c.subject, o.person, o.reason,
                    CAST(CASE WHEN c.log IS NULL THEN 0 ELSE 1 END AS BIGINT) AS has_log
             FROM checks c
             LEFT JOIN overrides o ON o.revision_id = c.revision_id AND o.check_name = c.name
             WHERE c.revision_id = $1",
        )
        .bind(revision)
        .fetch_all(self.connection())
        .await?;
        let mut records: Vec<_> = rows.into_iter().map(CheckRecord::from).collect();
        records.sort_by_key(|record| record.check.name);
        Ok(records)
    }

    /// Which check of which revision a job is about.
    pub(crate) async fn check_place(&mut self, id: CheckId) -> Result<(RevisionId, CheckName)> {
        let found = query_as("SELECT revision_id, name FROM checks WHERE id = $1");
        let found: Option<(RevisionId, Named<CheckName>)> =
            found.bind(id).fetch_optional(self.connection()).await?;
        let (revision, Named(name)) = found.ok_or_else(|| Error::not_found("the check is gone"))?;
        Ok((revision, name))
    }

    /// The check must have been stored.
    pub(crate) async fn set_check_subject(
        &mut self,
        revision: RevisionId,
        name: CheckName,
        subject: Option<&str>,
    ) -> Result<CheckId> {
        let update = query_scalar(
            "UPDATE checks SET subject = $3 WHERE revision_id = $1 AND name = $2 RETURNING id",
        );
        let update = update.bind(revision).bind(Named(name)).bind(subject);
        Ok(update.fetch_one(self.connection()).await?)
    }

    /// Replaces those of the run before.
    pub(crate) async fn store_check_output(
        &mut self,
        id: CheckId,
        report: Option<&str>,
        log: &[LogSection],
    ) -> Result<()> {
        let log = if log.is_empty() { None } else { Some(Json::of(log)?) };
        let update = query("UPDATE checks SET report = $2, log = $3 WHERE id = $1");
        update.bind(id).bind(report).bind(log).execute(self.connection()).await?;
        Ok(())
    }

    pub(crate) async fn check_log(
        &mut self,
        revision: RevisionId,
        name: CheckName,
    ) -> Result<Option<Vec<LogSection>>> {
        let sql = "SELECT log FROM checks WHERE revision_id = $1 AND name = $2 AND log IS NOT NULL";
        self.json_of_check(sql, revision, name).await
    }

    pub(crate) async fn check_report<T: DeserializeOwned>(
        &mut self,
        revision: RevisionId,
        name: CheckName,
    ) -> Result<Option<T>> {
        let sql =
            "SELECT report FROM checks WHERE revision_id = $1 AND name = $2 AND report IS NOT NULL";
        self.json_of_check(sql, revision, name).await
    }

    /// With its findings, and a person's leave to go without it.
    pub(crate) async fn delete_check(
        &mut self,
        revision: RevisionId,
        name: CheckName,
    ) -> Result<()> {
        for sql in [
            "DELETE FROM overrides WHERE revision_id = $1 AND check_name = $2",
            "DELETE FROM checks WHERE revision_id = $1 AND name = $2",
        ] {
            query(sql).bind(revision).bind(Named(name)).execute(self.connection()).await?;
        }
        self.replace_findings(revision, name, &[], &[]).await
    }

    async fn json_of_check<T: DeserializeOwned>(
        &mut self,
        sql: &'static str,
        revision: RevisionId,
        name: CheckName,
    ) -> Result<Option<T>> {
        let found = query_scalar(sql).bind(revision).bind(Named(name));
        let text: Option<String> = found.fetch_optional(self.connection()).await?;
        Ok(text.as_deref().map(serde_json::from_str).transpose()?)
    }
}

#[derive(sqlx::FromRow)]
struct CheckRow {
    name: Named<CheckName>,
    status: Named<CheckStatus>,
    detail: String,
    required: Flag,
    subject: Option<String>,
    has_log: Flag,
    person: Option<String>,
    reason: Option<String>,
}

impl From<CheckRow> for CheckRecord {
    fn from(row: CheckRow) -> Self {
        Self {
            check: Check { name: row.name.0, status: row.status.0, detail: row.detail },
            required: row.required.into(),
            overridden: reason(row.person, row.reason),
            has_log: row.has_log.into(),
            subject: row.subject,
        }
    }
}
