use super::*;

#[tokio::test]
async fn a_copy_by_way_of_sqlite_has_every_row_and_reuses_no_id() {
    let (first, last) = (Database::new().await, Database::new().await);
    let (source, target) = (first.open().await, last.open().await);
    let mut tx = source.write().await.unwrap();
    let task = task(&mut tx).await;
    pushed(&mut tx, &task, "fix").await;
    // Enough for several inserts, of which one is cut short by its size.
    for length in (0..100).chain([2 << 20]) {
        tx.log(Actor::GATEWAY.did(Action::Reviewed, "ö".repeat(length))).await.unwrap();
    }
    let gone = pushed(&mut tx, &task, "gone").await.change_id;
    let delete = sqlx::query("DELETE FROM changes WHERE id = $1").bind(gone);
    delete.execute(tx.connection()).await.unwrap();
    tx.set_installation_id("ours").await.unwrap();
    tx.commit().await.unwrap();

    let folder = tempfile::tempdir().unwrap();
    let file = crate::store::Database::Sqlite(folder.path().join("copy.db"));
    let between = Store::connect(&file).await.unwrap();
    source.copy_to(&between, "ours").await.unwrap();
    between.copy_to(&target, "ours").await.unwrap();
    between.copy_to(&target, "ours").await.unwrap();
    let refusal = between.copy_to(&target, "another").await.unwrap_err();
    assert_eq!(refusal.kind(), ErrorKind::Refused);
    assert_eq!(target.faults().await.unwrap(), [""; 0]);

    let (mut original, mut copy) = (source.read().await.unwrap(), target.write().await.unwrap());
    let tables = schema::tables(FORMAT).await.unwrap();
    // All but the record of migrations.
    assert_eq!(tables.len() + 1, original.table_names(source.dialect).await.unwrap().len());
    for table in &tables {
        assert_eq!(copy.tally(table).await.unwrap(), original.tally(table).await.unwrap());
    }
    assert_eq!(copy.insert_change(TaskId(1), &branch("new")).await.unwrap().0, gone.0 + 1);
}
