use super::*;
use crate::store::base_results::MOST_KEPT;

#[tokio::test]
async fn a_bases_results_are_kept_for_a_time_and_up_to_a_number() {
    let database = Database::new().await;
    let mut tx = database.open().await.write().await.unwrap();
    let (repo, start) = (task(&mut tx).await.repo_id, Timestamp::now());
    for results in ["first", "größe"] {
        tx.keep_base_results(repo, "0", results).await.unwrap();
    }
    assert_eq!(tx.base_results(repo, "0", start).await.unwrap().as_deref(), Some("größe"));
    assert_eq!(tx.base_results(repo, "0", in_an_hour()).await.unwrap(), None);

    for key in 1..=MOST_KEPT {
        tx.keep_base_results(repo, &key.to_string(), "").await.unwrap();
    }
    let mut kept = Vec::new();
    for key in 0..=MOST_KEPT {
        kept.extend(tx.base_results(repo, &key.to_string(), start).await.unwrap().map(|_| key));
    }
    assert_eq!((i64::try_from(kept.len()).unwrap(), kept.last()), (MOST_KEPT, Some(&MOST_KEPT)));

    tx.drop_base_results(repo).await.unwrap();
    assert_eq!(tx.base_results(repo, &MOST_KEPT.to_string(), start).await.unwrap(), None);
}
