use super::*;
use crate::model::{ChangeId, Extent, MergeStatus, PageNumber};
use crate::{EventFilter, InboxFilter, Turn, Turns, WithFindings};

fn clean_survey() -> Survey {
    Survey { is_target_tried: true, has_untried: false, ..Survey::failed(Some(commit("b"))) }
}

/// A change that touches `a.rs`, with its survey stored.
async fn surveyed(tx: &mut Tx, task: &Task, name: &str) -> ChangeId {
    let id = pushed(tx, task, name).await.change_id;
    let change = tx.change_summary(id).await.unwrap();
    tx.store_touched_paths(&change, vec![b"a.rs"]).await.unwrap();
    let round = tx.last_survey(id).await.unwrap().round;
    assert!(tx.store_survey(id, round, &clean_survey()).await.unwrap());
    id
}

/// With the target, and with other changes.
async fn statuses(tx: &mut Tx, id: ChangeId) -> (MergeStatus, MergeStatus) {
    let conflicts = tx.outlook(id).await.unwrap().conflicts.unwrap();
    (conflicts.target.status(), conflicts.changes.status())
}

#[tokio::test]
async fn nothing_is_clean_while_a_survey_that_bears_on_it_is_due() {
    use MergeStatus::{Clean, Pending};
    let database = Database::new().await;
    let mut tx = database.open().await.write().await.unwrap();
    let task = task(&mut tx).await;
    let first = surveyed(&mut tx, &task, "first").await;
    assert_eq!(statuses(&mut tx, first).await, (Clean, Clean));

    let second = pushed(&mut tx, &task, "second").await.change_id;
    assert_eq!(tx.due_surveys().await.unwrap(), [second]);
    assert_eq!(statuses(&mut tx, first).await, (Clean, Pending));
    let round = tx.last_survey(second).await.unwrap().round;
    tx.insert_revision(second, commit("c"), "Again").await.unwrap();
    assert!(!tx.store_survey(second, round, &clean_survey()).await.unwrap());
    assert_eq!(statuses(&mut tx, second).await, (Pending, Pending));

    assert_eq!(tx.surveyed_targets(task.repo_id).await.unwrap(), [branch("main")]);
    tx.outdate_surveys(task.repo_id, &task.base, Some(commit("b"))).await.unwrap();
    assert_eq!(statuses(&mut tx, first).await.0, Clean);
    tx.outdate_surveys(task.repo_id, &task.base, Some(commit("d"))).await.unwrap();
    assert_eq!(statuses(&mut tx, first).await.0, Pending);
}

#[tokio::test]
async fn a_change_keeps_only_so_many_rivals_and_says_that_there_may_be_more() {
    let database = Database::new().await;
    let mut tx = database.open().await.write().await.unwrap();
    let task = task(&mut tx).await;
    let popular = surveyed(&mut tx, &task, "popular").await;
    for name in ["one", "two"] {
        let id = surveyed(&mut tx, &task, name).await;
        assert!(tx.neighbours(id, 9).await.unwrap().contains(&popular));
        let trial = TrialMerge { other: popular, conflicts: vec!["a.rs".into()], is_whole: true };
        tx.replace_trials(id, &[trial], 1).await.unwrap();
    }
    let rivals = tx.outlook(popular).await.unwrap().conflicts.unwrap().changes;
    assert_eq!((rivals.found.len(), rivals.extent), (1, Extent::Partial));
}

#[tokio::test]
async fn every_filter_suits_this_database() {
    let database = Database::new().await;
    let mut tx = database.open().await.write().await.unwrap();
    let task = task(&mut tx).await;
    let stamp = tx.inbox_stamp().await.unwrap();
    let id = surveyed(&mut tx, &task, "fix").await;
    assert!(tx.inbox_stamp().await.unwrap() > stamp);
    let filter = InboxFilter {
        repo: Some(task.repo.clone()),
        findings: Some(WithFindings::Neither),
        search: format!("TITLE fix aaaa #{id}").parse().unwrap(),
    };
    let entries = tx.inbox_entries(Turns::Open, &filter, PageNumber::FIRST).await.unwrap().items;
    assert_eq!((entries[0].change.id, entries[0].checks.len()), (id, 1));
    assert_eq!(
        tx.count_changes(Turns::Only(Turn::Person), &filter).await.unwrap().to_string(),
        "1"
    );
    assert!(
        tx.inbox_entries(Turns::Only(Turn::Agent), &filter, PageNumber::FIRST)
            .await
            .unwrap()
            .items
            .is_empty()
    );
    assert_eq!(tx.page_of_tasks(true, PageNumber::FIRST).await.unwrap().items.len(), 1);

    let event = Actor::GATEWAY.did(Action::Reviewed, "found 100%").in_change(&entries[0].change);
    tx.log(event).await.unwrap();
    let filter = EventFilter {
        repo: Some(task.repo.clone()),
        actor: Some("holdbay".into()),
        action: Some(Action::Reviewed),
        change: Some(id),
        since: Some(Timestamp(0)),
        until: Some(in_an_hour()),
        before: Some(i64::MAX),
        search: "0% aaaa".parse().unwrap(),
    };
    assert_eq!(tx.newest_events(&filter, 9).await.unwrap().len(), 1);
}
