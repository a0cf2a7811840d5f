//! What reviews found: findings, and the commits that they covered.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use holdbay_config::{Category, CheckName, ReviewSettings, Severity};
use holdbay_reviewer::{Confidence, Finding, Report, Side, TestChange};
use sqlx::{query, query_as, query_scalar};

use super::columns::Named;
use super::{Flag, Json, Tx};
use crate::Result;
use crate::model::{
    ChangeId, ChangeSummary, CommitId, FindingRecord, Footing, Reason, Revision, RevisionId,
    SharedCommits, TaskId, Timestamp,
};

/// The outcome of one review of one revision.
#[derive(Debug)]
pub(crate) struct Review {
    pub(crate) footing: Footing,
    pub(crate) merge_base: Option<CommitId>,
    pub(crate) commits: Vec<CommitId>,
    pub(crate) ci_paths: Vec<String>,
    pub(crate) digest: String,
    pub(crate) report: Report,
    /// The positions of the findings that a squash would leave behind.
    pub(crate) gone_with_squash: Vec<usize>,
}

impl Tx {
    /// Replaces whatever the rules' earlier review of the revision left.
    pub(crate) async fn store_review(
        &mut self,
        revision: RevisionId,
        review: &Review,
        settings: &ReviewSettings,
    ) -> Result<()> {
        query(
            "UPDATE revisions SET footing = $2, merge_base = $3, ci_paths = $4, review_digest = $5,
                 lost_base = CASE WHEN $3 IS NULL THEN COALESCE(merge_base, lost_base) END
             WHERE id = $1",
        )
        .bind(revision)
        .bind(review.footing)
        .bind(review.merge_base)
        .bind(Json::of(&review.ci_paths)?)
        .bind(&review.digest)
        .execute(self.connection())
        .await?;
        let stale = query("DELETE FROM revision_commits WHERE revision_id = $1");
        stale.bind(revision).execute(self.connection()).await?;
        for commit in &review.commits {
            let insert = query("INSERT INTO revision_commits VALUES ($1, $2)");
            insert.bind(revision).bind(commit).execute(self.connection()).await?;
        }
        let Report { findings, checks, tests } = &review.report;
        let upsert = query(
            "INSERT INTO test_changes VALUES ($1, $2)
             ON CONFLICT (revision_id) DO UPDATE SET tests = $2",
        );
        upsert.bind(revision).bind(Json::of(tests)?).execute(self.connection()).await?;
        self.replace_findings(revision, CheckName::Rules, findings, &review.gone_with_squash)
            .await?;
        self.store_checks(revision, checks, settings).await
    }

    pub(crate) async fn test_changes(&mut self, revision: RevisionId) -> Result<Vec<TestChange>> {
        let found = query_scalar("SELECT tests FROM test_changes WHERE revision_id = $1");
        let found: Option<Json> = found.bind(revision).fetch_optional(self.connection()).await?;
        Ok(found.map(Vec::try_from).transpose()?.unwrap_or_default())
    }

    /// Those of other checks stay.
    pub(crate) async fn replace_findings(
        &mut self,
        revision: RevisionId,
        check: CheckName,
        findings: &[Finding],
        gone_with_squash: &[usize],
    ) -> Result<()> {
        let stale = query("DELETE FROM findings WHERE revision_id = $1 AND check_name = $2");
        stale.bind(revision).bind(Named(check)).execute(self.connection()).await?;
        for (position, (index, finding)) in (0..).zip(findings.iter().enumerate()) {
            let goes_with_squash = Flag(gone_with_squash.contains(&index));
            self.insert_finding(revision, check, position, finding, goes_with_squash).await?;
        }
        Ok(())
    }

    pub(crate) async fn mark_grown(&mut self, revision: RevisionId) -> Result<()> {
        let update = query("UPDATE revisions SET grown_at = $2 WHERE id = $1");
        update.bind(revision).bind(Timestamp::now()).execute(self.connection()).await?;
        Ok(())
    }

    async fn insert_finding(
        &mut self,
        revision: RevisionId,
        check: CheckName,
        position: i64,
        finding: &Finding,
        goes_with_squash: Flag,
    ) -> Result<()> {
        query(
            "INSERT INTO findings
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)",
        )
        .bind(revision)
        .bind(Named(check))
        .bind(position)
        .bind(&finding.rule)
        .bind(Named(finding.category))
        .bind(Named(finding.severity))
        .bind(Named(finding.confidence))
        .bind(&finding.path)
        .bind(finding.line.map(i64::from))
        .bind(Named(finding.side))
        .bind(&finding.commit)
        .bind(&finding.message)
        .bind(&finding.advice)
        .bind(&finding.fingerprint)
        .bind(goes_with_squash)
        .execute(self.connection())
        .await?;
        Ok(())
    }

    /// In any revision of any of the task's changes.
    pub(crate) async fn has_found_secret(&mut self, task: TaskId) -> Result<bool> {
        let found = query(
            "SELECT 1 FROM changes c
             JOIN revisions r ON r.change_id = c.id JOIN findings f ON f.revision_id = r.id
             WHERE c.task_id = $1 AND f.category = $2 LIMIT 1",
        );
        let found = found.bind(task).bind(Named(Category::Secret));
        Ok(found.fetch_optional(self.connection()).await?.is_some())
    }

    pub(crate) async fn findings(&mut self, revision: &Revision) -> Result<Vec<FindingRecord>> {
        let rows: Vec<FindingRow> = query_as(
            "SELECT f.*, w.person, w.reason, w.severity AS waived_severity FROM findings f
             LEFT JOIN waivers w ON w.change_id = $2 AND w.fingerprint = f.fingerprint
             WHERE f.revision_id = $1 ORDER BY f.position",
        )
        .bind(revision.id)
        .bind(revision.change_id)
        .fetch_all(self.connection())
        .await?;
        let mut records: Vec<_> = rows.into_iter().map(FindingRecord::from).collect();
        records.sort_by_key(|record| (Reverse(record.finding.severity), record.check));
        Ok(records)
    }

    /// Commits of this change that another change in its repo holds without an approval.
    pub(crate) async fn shared_commits(
        &mut self,
        change: &ChangeSummary,
        revision: RevisionId,
    ) -> Result<Vec<SharedCommits>> {
        let rows: Vec<(ChangeId, CommitId)> = query_as(
            "SELECT c.id, ours.commit_id FROM revision_commits ours
             JOIN revision_commits theirs ON theirs.commit_id = ours.commit_id
             JOIN revisions v ON v.id = theirs.revision_id
             JOIN changes c ON c.id = v.change_id AND c.newest_revision = v.number
             JOIN tasks t ON t.id = c.task_id
             WHERE ours.revision_id = $1 AND c.id <> $2 AND t.repo_id = $3
               AND c.state IN ('reviewing', 'needs-work', 'ready', 'closed')
             ORDER BY ours.commit_id",
        )
        .bind(revision)
        .bind(change.id)
        .bind(change.repo_id)
        .fetch_all(self.connection())
        .await?;
        let mut by_change = BTreeMap::<ChangeId, Vec<CommitId>>::new();
        for (other, commit) in rows {
            by_change.entry(other).or_default().push(commit);
        }
        Ok(by_change
            .into_iter()
            .map(|(change, commits)| SharedCommits { change, commits })
            .collect())
    }
}

#[derive(sqlx::FromRow)]
struct FindingRow {
    check_name: Named<CheckName>,
    rule: String,
    category: Named<Category>,
    severity: Named<Severity>,
    confidence: Named<Confidence>,
    path: Option<String>,
    line: Option<i64>,
    side: Named<Side>,
    commit_id: Option<String>,
    message: String,
    advice: String,
    fingerprint: String,
    goes_with_squash: Flag,
    person: Option<String>,
    reason: Option<String>,
    waived_severity: Option<Named<Severity>>,
}

impl From<FindingRow> for FindingRecord {
    fn from(row: FindingRow) -> Self {
        // A waiver lapses when the severity rises above the one that the person accepted.
        let holds = row.waived_severity.is_some_and(|waived| waived.0 >= row.severity.0);
        let finding = Finding {
            rule: row.rule,
            category: row.category.0,
            severity: row.severity.0,
            confidence: row.confidence.0,
            path: row.path,
            line: row.line.and_then(|line| line.try_into().ok()),
            side: row.side.0,
            commit: row.commit_id,
            message: row.message,
            advice: row.advice,
            fingerprint: row.fingerprint,
        };
        let waiver = reason(row.person, row.reason).filter(|_| holds);
        Self {
            check: row.check_name.0,
            finding,
            waiver,
            goes_with_squash: row.goes_with_squash.into(),
        }
    }
}

pub(super) fn reason(person: Option<String>, text: Option<String>) -> Option<Reason> {
    Some(Reason { person: person?, text: text? })
}
