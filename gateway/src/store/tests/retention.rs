use super::*;
use crate::notices::Occasion;

async fn spent(tx: &mut Tx, cutoff: Timestamp) -> Vec<TaskId> {
    let cutoffs = Cutoffs { with_changes: Some(cutoff), without_changes: None };
    tx.spent_tasks(cutoffs, TaskId(0), 10).await.unwrap()
}

async fn run(tx: &mut Tx, statement: &'static str) {
    sqlx::query(statement).execute(tx.connection()).await.unwrap();
}

#[tokio::test]
async fn each_kind_of_job_keeps_its_task_and_so_does_recent_talk() {
    let database = Database::new().await;
    let store = database.open().await;
    let mut tx = store.write().await.unwrap();
    let task = task(&mut tx).await;
    let revision = pushed(&mut tx, &task, "fix").await;
    let plan = Plan::plain("ada");
    tx.insert_promotion(&revision, Destination::OwnBranch, &plan, Identity::Bot).await.unwrap();
    tx.queue_notice(revision.id, Occasion::Replied).await.unwrap();
    tx.queue_task_notice(task.id).await.unwrap();
    let change = tx.change_summary(revision.change_id).await.unwrap();
    tx.set_ending(&change, Some(Ending::Closed)).await.unwrap();
    let notices = sqlx::query_scalar("SELECT id FROM notices").fetch_all(tx.connection());
    let notices = notices.await.unwrap().into_iter().map(Work::Notify);
    let check = sqlx::query_scalar("SELECT id FROM checks").fetch_one(tx.connection());
    let works = [
        Work::Check(check.await.unwrap()),
        Work::Review(revision.id),
        Work::Promote(crate::model::PromotionId(1)),
        Work::Follow(change.id),
    ];

    let now = Timestamp::now();
    for work in notices.chain(works) {
        run(&mut tx, "DELETE FROM jobs").await;
        tx.queue_job(Work::Sync(task.repo_id), now).await.unwrap();
        assert_eq!(spent(&mut tx, now).await, [task.id]);
        tx.queue_job(work, now).await.unwrap();
        assert_eq!(spent(&mut tx, now).await, [], "{work:?}");
    }
    run(&mut tx, "DELETE FROM jobs").await;
    run(&mut tx, "UPDATE tasks SET ended_at = 1").await;
    let earlier = now.minus(Duration::from_hours(1));
    assert_eq!(spent(&mut tx, earlier).await, [task.id]);
    tx.log(Actor::GATEWAY.did(Action::Commented, "wrote").in_change(&change)).await.unwrap();
    assert_eq!(spent(&mut tx, earlier).await, []);
}

#[tokio::test]
async fn every_row_of_a_task_goes_with_it() {
    for table in schema::tables(FORMAT).await.unwrap() {
        let names_work = |name: &str| ["task_id", "change_id", "revision_id"].contains(&name);
        let is_tied = |name: &str| table.references.iter().any(|it| it.own_column == name);
        let loose = table.columns.iter().find(|it| names_work(&it.name) && !is_tied(&it.name));
        let outlives = ["events", "discarded_storage"].contains(&&*table.name);
        assert_eq!(loose.is_some(), outlives, "{}", table.name);
    }
}
