use super::*;
use crate::model::{ActorKind, Anchor, Column, Lines};

const ADA: Actor<'static> = Actor { kind: ActorKind::Person, name: "ada" };
/// A task can have the name of a person.
const AGENT: Actor<'static> = Actor { kind: ActorKind::Agent, name: "ada" };

#[tokio::test]
async fn a_draft_is_its_authors_alone_until_it_is_sent() {
    let database = Database::new().await;
    let mut tx = database.open().await.write().await.unwrap();
    let task = task(&mut tx).await;
    let change = pushed(&mut tx, &task, "fix").await.change_id;
    let anchor = Anchor {
        commit: commit("a"),
        side: Column::New,
        path: "größe.rs".into(),
        lines: Some(Lines { start: 2, end: 3 }),
        excerpt: "a\nb".into(),
    };
    let thread = tx.insert_thread(change, Some(&anchor), None).await.unwrap();
    let draft = tx.insert_post(thread, ADA, "Why?", true).await.unwrap();

    assert_eq!(tx.thread(change, thread, Some("ada")).await.unwrap().anchor, Some(anchor));
    for reader in [Some("bob"), None] {
        assert!(tx.threads(change, reader).await.unwrap().is_empty());
    }
    assert!(tx.drafts(change, "bob").await.unwrap().is_empty());
    assert!(tx.newest_post_for(change, "bob").await.unwrap().is_none());
    assert_eq!(tx.change_of_thread(thread).await.unwrap(), None);
    assert_eq!(tx.threads_awaiting_agent(change).await.unwrap(), []);

    tx.send_draft(&draft).await.unwrap();
    let sent = tx.newest_post_for(change, "bob").await.unwrap().unwrap();
    assert!(sent.id > draft.id);
    assert_eq!(tx.change_of_thread(thread).await.unwrap(), Some(change));
    assert_eq!(tx.threads_awaiting_agent(change).await.unwrap(), [(thread, sent.id)]);
    assert!(tx.brings(change, commit("a")).await.unwrap());
    assert!(!tx.brings(change, commit("f")).await.unwrap());
}

#[tokio::test]
async fn a_thread_awaits_the_agent_until_it_replies_or_a_person_resolves() {
    let database = Database::new().await;
    let mut tx = database.open().await.write().await.unwrap();
    let task = task(&mut tx).await;
    let change = pushed(&mut tx, &task, "fix").await.change_id;
    let thread = tx.insert_thread(change, None, None).await.unwrap();
    tx.insert_post(thread, ADA, "Why?", false).await.unwrap();
    assert!(tx.newest_post_for(change, "ada").await.unwrap().is_none());

    tx.set_resolver(thread, Some("ada")).await.unwrap();
    assert_eq!(tx.threads_awaiting_agent(change).await.unwrap(), []);
    tx.set_resolver(thread, None).await.unwrap();
    assert_eq!(tx.threads_awaiting_agent(change).await.unwrap().len(), 1);

    tx.insert_post(thread, AGENT, "Because.", false).await.unwrap();
    assert_eq!(tx.threads_awaiting_agent(change).await.unwrap(), []);
    assert_eq!(tx.newest_post_for(change, "ada").await.unwrap().unwrap().body, "Because.");
}
