use holdbay_reviewer::agent::{Conversation, Outcome, Pointer, Transcript, Usage};

use super::*;

fn outcome() -> Outcome {
    let pointer =
        Pointer { path: "a.rs".into(), line: 3, side: Side::New, reason: "größe".into() };
    let status = CheckStatus::Flagged;
    Outcome {
        check: Check { name: CheckName::Model, status, detail: String::new() },
        findings: vec![Finding { category: Category::Model, ..finding(Severity::Warn) }],
        summary: "It adds a stub.".into(),
        look_first: vec![pointer],
        usage: Usage { input_tokens: 30, cached_input_tokens: 20, output_tokens: 10 },
        transcript: Transcript { model: "m".into(), conversations: vec![Conversation::default()] },
    }
}

#[tokio::test]
async fn the_models_review_and_the_rules_do_not_replace_each_other() {
    let database = Database::new().await;
    let mut tx = database.open().await.write().await.unwrap();
    let task = task(&mut tx).await;
    let revision = pushed(&mut tx, &task, "fix").await;
    let (id, outcome) = (revision.id, outcome());
    assert_eq!(tx.model_review(id).await.unwrap(), None);

    let of_rules = [Severity::Block, Severity::Note].map(finding);
    for _ in 0..2 {
        tx.store_model_outcome(id, &outcome).await.unwrap();
        tx.replace_findings(id, CheckName::Model, &outcome.findings, &[]).await.unwrap();
        tx.add_model_usage(id, outcome.usage).await.unwrap();
        review(&mut tx, &revision, CheckStatus::Flagged, of_rules.to_vec()).await;
    }
    let sources: Vec<_> = tx.findings(&revision).await.unwrap().iter().map(|it| it.check).collect();
    assert_eq!(sources, [CheckName::Rules, CheckName::Model, CheckName::Rules]);
    let stored = tx.model_review(id).await.unwrap().unwrap();
    assert_eq!((&stored.summary, &stored.look_first), (&outcome.summary, &outcome.look_first));
    assert_eq!((stored.usage.total(), stored.usage.cached_input_tokens), (80, 40));
    assert_eq!(tx.transcript(id).await.unwrap().as_ref(), Some(&outcome.transcript));

    tx.forget_model_outcome(id).await.unwrap();
    assert_eq!(tx.transcript(id).await.unwrap(), None);
    assert_eq!(tx.model_review(id).await.unwrap(), None);
}

#[tokio::test]
async fn tokens_are_booked_by_the_day() {
    let database = Database::new().await;
    let mut tx = database.open().await.write().await.unwrap();
    assert_eq!(tx.book_tokens(1, 100, 0).await.unwrap(), 100);
    assert_eq!(tx.book_tokens(1, 30, 100).await.unwrap(), 30);
    assert_eq!(tx.book_tokens(2, 5, 0).await.unwrap(), 5);
}

#[tokio::test]
async fn a_cached_answer_is_one_tasks_until_it_is_old() {
    let database = Database::new().await;
    let mut tx = database.open().await.write().await.unwrap();
    let task = task(&mut tx).await.id;
    tx.cache_answer(task, "key", "first").await.unwrap();
    tx.cache_answer(task, "key", "second").await.unwrap();
    tx.drop_cached_answers(Timestamp(0)).await.unwrap();
    assert_eq!(tx.cached_answer(task, "key").await.unwrap().as_deref(), Some("second"));
    assert_eq!(tx.cached_answer(TaskId(task.0 + 1), "key").await.unwrap(), None);
    tx.drop_cached_answers(in_an_hour()).await.unwrap();
    assert_eq!(tx.cached_answer(task, "key").await.unwrap(), None);
}
