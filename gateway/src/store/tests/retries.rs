use super::*;

/// An approved revision whose promotion has failed, and is to be tried again.
async fn waiting(tx: &mut Tx) -> Revision {
    let task = task(tx).await;
    let revision = pushed(tx, &task, "fix").await;
    review_on(tx, &revision, Some(commit("b"))).await;
    let revision = tx.revision(revision.id).await.unwrap();
    tx.insert_approval(&revision, "ada", Way::default()).await.unwrap();
    let plan = Plan::plain("ada");
    let promotion = tx.insert_promotion(&revision, Destination::OwnBranch, &plan, Identity::Bot);
    let mut promotion = promotion.await.unwrap();
    (promotion.status, promotion.retry_until) = (PromotionStatus::Failed, Some(in_an_hour()));
    tx.update_promotion(&promotion).await.unwrap();
    revision
}

async fn review_on(tx: &mut Tx, revision: &Revision, merge_base: Option<CommitId>) {
    let passed = crate::review::check(CheckName::Rules, CheckStatus::Passed, "");
    let review = Review {
        footing: if merge_base.is_some() { Footing::Sound } else { Footing::TargetGone },
        merge_base,
        commits: Vec::new(),
        ci_paths: Vec::new(),
        digest: String::new(),
        report: Report { checks: vec![passed], ..Report::default() },
        gone_with_squash: Vec::new(),
    };
    tx.store_review(revision.id, &review, &ReviewSettings::default()).await.unwrap();
}

#[tokio::test]
async fn a_gate_that_shuts_calls_a_retry_off_for_good() {
    let database = Database::new().await;
    let mut tx = database.open().await.write().await.unwrap();
    let revision = waiting(&mut tx).await;
    let change = tx.settle(revision.change_id).await.unwrap().summary;
    assert!(change.promotion_retry_until.is_some());
    assert_eq!(tx.promotions_awaiting_retry(change.repo_id).await.unwrap().len(), 1);

    for ending in [Some(Ending::Closed), None] {
        tx.set_ending(&change, ending).await.unwrap();
        assert_eq!(tx.settle(change.id).await.unwrap().summary.promotion_retry_until, None);
    }
    assert_eq!(tx.change_summary(change.id).await.unwrap().state, State::Approved);
    assert!(tx.promotions_awaiting_retry(change.repo_id).await.unwrap().is_empty());
}

#[tokio::test]
async fn a_merge_base_is_remembered_for_as_long_as_there_is_none() {
    let database = Database::new().await;
    let mut tx = database.open().await.write().await.unwrap();
    let revision = waiting(&mut tx).await;
    for (merge_base, last) in [(None, "b"), (None, "b"), (Some(commit("c")), "c"), (None, "c")] {
        review_on(&mut tx, &revision, merge_base).await;
        assert_eq!(tx.revision(revision.id).await.unwrap().last_base(), Some(commit(last)));
    }
}

#[tokio::test]
async fn an_attempt_that_neither_failed_nor_ended_is_unfinished() {
    let database = Database::new().await;
    let mut tx = database.open().await.write().await.unwrap();
    let work = Work::Sync(crate::model::RepoId(1));
    let job = tx.queue_job(work, in_an_hour()).await.unwrap();
    tx.count_failure(&job).await.unwrap();
    for unfinished in [0, 1, 2] {
        let history = tx.job_history(&job).await.unwrap();
        assert_eq!((history.failures, history.unfinished), (1, unfinished));
        tx.count_rerun(&job).await.unwrap();
    }
}
