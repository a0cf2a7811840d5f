//! Jobs, text and ids, where the two databases could differ.

use super::*;
use crate::model::{CheckId, RepoId};

#[tokio::test]
async fn each_lane_gives_its_oldest_jobs_and_no_more_than_were_asked_for() {
    let database = Database::new().await;
    let store = database.open().await;
    let mut tx = store.write().await.unwrap();
    let task = task(&mut tx).await;
    let revision = pushed(&mut tx, &task, "fix").await;
    let model = crate::review::check(CheckName::Model, CheckStatus::Running, "");
    tx.store_checks(revision.id, &[model], &ReviewSettings::default()).await.unwrap();
    let model =
        Work::Check(tx.set_check_subject(revision.id, CheckName::Model, None).await.unwrap());
    let (first, second) = (Work::Check(CheckId(98)), Work::Check(CheckId(99)));
    let (rules, sync) = (Work::Review(revision.id), Work::Sync(RepoId(1)));
    // The push has queued a notice.
    sqlx::query("DELETE FROM jobs").execute(tx.connection()).await.unwrap();
    for work in [first, model, rules, sync, second] {
        tx.queue_job(work, Timestamp(0)).await.unwrap();
    }

    assert!(!tx.has_free_jobs(&[]).await.unwrap());
    assert!(!tx.has_free_jobs(&[Lane::Superseded]).await.unwrap());
    tx.insert_revision(revision.change_id, commit("c"), "Title").await.unwrap();
    assert!(tx.has_free_jobs(&[Lane::Superseded]).await.unwrap());
    for (lane, most, work) in [
        (Lane::Sandbox, 1, first),
        (Lane::Sandbox, 9, second),
        (Lane::Model, 9, model),
        (Lane::Rules, 9, rules),
        (Lane::Forge, 9, sync),
    ] {
        let jobs = tx.claim_jobs(lane, most, in_an_hour()).await.unwrap();
        assert_eq!(jobs.iter().map(|job| job.work).collect::<Vec<_>>(), [work]);
    }
    assert!(!tx.has_free_jobs(&[Lane::Forge, Lane::Model, Lane::Sandbox]).await.unwrap());
    assert_eq!(tx.gone_holders().await.unwrap(), []);

    // Only PostgreSQL has nodes.
    if let Some(node) = store.node() {
        tx.take_turn(node).await.unwrap();
        tx.take_turn(NodeId::random()).await.unwrap_err();
    }
}

#[tokio::test]
async fn a_nul_is_stored_as_a_replacement_character() {
    let database = Database::new().await;
    let mut tx = database.open().await.write().await.unwrap();
    let task = task(&mut tx).await;
    let revision = pushed(&mut tx, &task, "fix").await;
    tx.insert_change_request(&revision, "ada", "one\0two").await.unwrap();
    let stored = sqlx::query_scalar("SELECT message FROM decisions WHERE message = $1");
    let stored: String = stored.bind("one\0two").fetch_one(tx.connection()).await.unwrap();
    assert_eq!(stored, "one\u{fffd}two");
}

#[tokio::test]
async fn a_database_has_no_id_until_it_is_given_one() {
    let database = Database::new().await;
    let store = Store::connect(&database.place).await.unwrap();
    assert_eq!(store.installation_id().await.unwrap(), None);
    store.migrate().await.unwrap();
    assert_eq!(store.installation_id().await.unwrap(), None);
    for id in ["first", "second"] {
        let mut tx = store.write().await.unwrap();
        assert!(!tx.has_been_used().await.unwrap());
        tx.set_installation_id(id).await.unwrap();
        tx.commit().await.unwrap();
        assert_eq!(store.installation_id().await.unwrap().unwrap(), id);
    }
}
