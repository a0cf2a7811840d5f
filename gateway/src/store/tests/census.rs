use super::*;

#[tokio::test]
async fn the_census_counts_only_what_is_open_live_or_in_trouble() {
    let database = Database::new().await;
    let mut tx = database.open().await.write().await.unwrap();
    tx.probe().await.unwrap();
    assert_eq!(tx.census().await.unwrap(), Census::default());

    let (task, start) = (task(&mut tx).await, Timestamp::now());
    let open = pushed(&mut tx, &task, "open").await;
    let closed = pushed(&mut tx, &task, "closed").await.change_id;
    let closed = tx.change_summary(closed).await.unwrap();
    tx.set_ending(&closed, Some(Ending::Closed)).await.unwrap();
    tx.settle(closed.id).await.unwrap();
    tx.queue_job(Work::Review(open.id), in_an_hour()).await.unwrap();
    tx.record_sync(task.repo_id, start, Some("down")).await.unwrap();

    let census = tx.census().await.unwrap();
    assert_eq!(census.open_changes, [("ready".to_owned(), 1)]);
    assert!(census.jobs.contains(&("review".to_owned(), 1)));
    assert!((start..=Timestamp::now()).contains(&census.oldest_job.unwrap()));
    assert_eq!((census.live_tasks, census.failing_mirrors), (1, 1));

    tx.renew_task(task.id, start).await.unwrap();
    assert_eq!(tx.census().await.unwrap().live_tasks, 0);
}
