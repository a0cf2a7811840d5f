use std::num::NonZero;

use futures_util::FutureExt;

use super::*;
use crate::model::{Stuck, StuckCause};

fn plea() -> Stuck {
    Stuck { cause: StuckCause::Said, reason: "größe".into(), since: Timestamp(1) }
}

#[tokio::test]
async fn a_listener_hears_once_of_a_commit_that_touched_its_task() {
    let database = Database::new().await;
    let store = database.open().await;
    let mut tx = store.write().await.unwrap();
    let task = task(&mut tx).await;
    let change = pushed(&mut tx, &task, "fix").await.change_id;
    tx.commit().await.unwrap();
    let (mut own, mut other) = (store.listen(task.id), store.listen(TaskId(task.id.0 + 1)));
    // One that leaves must not take the signal with it.
    drop(store.listen(task.id));

    store.write().await.unwrap().settle(change).await.unwrap();
    let mut tx = store.write().await.unwrap();
    tx.settle(change).await.unwrap();
    assert_eq!(own.touched().now_or_never(), None, "neither is committed");
    tx.commit().await.unwrap();
    assert_eq!(own.touched().now_or_never(), Some(()));
    assert_eq!(own.touched().now_or_never(), None);
    assert_eq!(other.touched().now_or_never(), None);
}

#[tokio::test]
async fn what_an_agent_says_is_kept_until_it_is_answered() {
    let database = Database::new().await;
    let mut tx = database.open().await.write().await.unwrap();
    let task = task(&mut tx).await;
    let revision = pushed(&mut tx, &task, "fix").await;
    let id = revision.change_id;
    review(&mut tx, &revision, CheckStatus::Flagged, vec![finding(Severity::Block)]).await;

    tx.count_try(id, false, None).await.unwrap();
    assert_eq!(tx.settle(id).await.unwrap().summary.stuck, None);
    tx.count_try(id, true, NonZero::new(2)).await.unwrap();
    assert_eq!(tx.settle(id).await.unwrap().summary.stuck.unwrap().cause, StuckCause::Blocked);
    tx.store_plea(id, &plea()).await.unwrap();
    tx.settle(id).await.unwrap();
    assert_eq!(tx.change_summary(id).await.unwrap().stuck, Some(plea()));
    tx.insert_change_request(&revision, "ada", "Go on").await.unwrap();
    tx.settle(id).await.unwrap();
    assert_eq!(tx.change_summary(id).await.unwrap().stuck, None);
    tx.mark_replied(id).await.unwrap();
    assert_eq!(tx.settle(id).await.unwrap().summary.state, State::Ready);

    for text in ["first", "second"] {
        tx.store_agent_summary(&revision, text).await.unwrap();
    }
    assert_eq!(tx.agent_summary(id).await.unwrap().unwrap().text, "second");

    tx.set_task_stuck(task.id, Some(&plea()), None).await.unwrap();
    tx.queue_task_notice(task.id).await.unwrap();
    assert_eq!(tx.stuck_tasks().await.unwrap()[0].stuck, Some(plea()));
}
