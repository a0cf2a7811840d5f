//! What people decided: approvals, requests for changes, waivers and overrides.

use holdbay_config::CheckName;
use holdbay_reviewer::Finding;
use sqlx::{query, query_as};

use super::Tx;
use super::columns::Named;
use crate::Result;
use crate::model::{
    ChangeId, CommitId, Decision, DecisionKind, Reason, Revision, RevisionId, Timestamp, Way,
};

impl Tx {
    pub(crate) async fn insert_approval(
        &mut self,
        revision: &Revision,
        person: &str,
        way: Way,
    ) -> Result<()> {
        self.insert_decision(revision, DecisionKind::Approval, person, "", Some(way)).await
    }

    pub(crate) async fn insert_change_request(
        &mut self,
        revision: &Revision,
        person: &str,
        message: &str,
    ) -> Result<()> {
        self.insert_decision(revision, DecisionKind::ChangeRequest, person, message, None).await
    }

    async fn insert_decision(
        &mut self,
        revision: &Revision,
        kind: DecisionKind,
        person: &str,
        message: &str,
        way: Option<Way>,
    ) -> Result<()> {
        query(
            "INSERT INTO decisions (revision_id, kind, person, message, merge_base, way, decided_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7)",
        )
        .bind(revision.id)
        .bind(kind)
        .bind(person)
        .bind(message)
        .bind(revision.merge_base)
        .bind(way)
        .bind(Timestamp::now())
        .execute(self.connection())
        .await?;
        self.end_stuck(revision.change_id).await
    }

    pub(crate) async fn latest_decision(
        &mut self,
        revision: RevisionId,
    ) -> Result<Option<Decision>> {
        let found =
            query_as("SELECT * FROM decisions WHERE revision_id = $1 ORDER BY id DESC LIMIT 1");
        Ok(found.bind(revision).fetch_optional(self.connection()).await?)
    }

    /// Lets an approval stand on a later merge-base.
    pub(crate) async fn carry_approval(
        &mut self,
        approval: &Decision,
        merge_base: Option<CommitId>,
    ) -> Result<()> {
        let update = query("UPDATE decisions SET merge_base = $2 WHERE id = $1");
        update.bind(approval.id).bind(merge_base).execute(self.connection()).await?;
        Ok(())
    }

    pub(crate) async fn store_waiver(
        &mut self,
        change: ChangeId,
        finding: &Finding,
        reason: &Reason,
    ) -> Result<()> {
        query(
            "INSERT INTO waivers VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT (change_id, fingerprint) DO UPDATE
             SET severity = $3, person = $4, reason = $5",
        )
        .bind(change)
        .bind(&finding.fingerprint)
        .bind(Named(finding.severity))
        .bind(&reason.person)
        .bind(&reason.text)
        .execute(self.connection())
        .await?;
        Ok(())
    }

    pub(crate) async fn store_override(
        &mut self,
        revision: RevisionId,
        check: CheckName,
        reason: &Reason,
    ) -> Result<()> {
        query(
            "INSERT INTO overrides VALUES ($1, $2, $3, $4)
             ON CONFLICT (revision_id, check_name) DO UPDATE SET person = $3, reason = $4",
        )
        .bind(revision)
        .bind(Named(check))
        .bind(&reason.person)
        .bind(&reason.text)
        .execute(self.connection())
        .await?;
        Ok(())
    }
}
