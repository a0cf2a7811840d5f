//! People and their credentials.

use super::*;
use crate::model::{Email, Role, TokenName};

#[tokio::test]
async fn access_holds_only_for_its_kind_and_its_time() {
    let database = Database::new().await;
    let mut tx = database.open().await.write().await.unwrap();
    let owner = tx.owner_id("ada").await.unwrap();
    assert_eq!(tx.owner_id("another name").await.unwrap(), owner);
    let [lasting, withdrawn, expired] = ["a", "b", "c"].map(Token::from);
    let kind = TokenKind::Session;
    for (token, expiry) in
        [(&lasting, None), (&withdrawn, Some(in_an_hour())), (&expired, Some(Timestamp(1)))]
    {
        tx.grant_access(Grant::new(owner, kind, token, expiry)).await.unwrap();
    }
    tx.withdraw_access(&withdrawn.hash()).await.unwrap();

    assert_eq!(tx.holder(&[kind], &lasting.hash()).await.unwrap().unwrap().name, "ada");
    for (kind, token) in [(TokenKind::Personal, &lasting), (kind, &withdrawn), (kind, &expired)] {
        assert!(tx.holder(&[kind], &token.hash()).await.unwrap().is_none());
    }
    tx.withdraw_all_access(owner).await.unwrap();
    assert!(tx.holder(&[kind], &lasting.hash()).await.unwrap().is_none());
}

#[tokio::test]
async fn a_person_is_found_by_name_address_and_account_even_once_removed() {
    let database = Database::new().await;
    let mut tx = database.open().await.write().await.unwrap();
    let owner = tx.owner_id("zoe").await.unwrap();
    let email: Email = "ada@example.org".parse().unwrap();
    let id = tx.insert_person(&"Ada".parse().unwrap(), Role::Viewer, Some(&email)).await.unwrap();
    let (link, token, expiry) = (Token::from("a"), Token::from("b"), Some(in_an_hour()));
    let invitation = Grant::new(id, TokenKind::Invitation, &link, expiry);
    tx.grant_access(Grant { issued_by: Some(owner), ..invitation }).await.unwrap();
    let name: TokenName = "laptop".parse().unwrap();
    let personal = Grant::new(id, TokenKind::Personal, &token, None);
    tx.grant_access(Grant { name: Some(&name), ..personal }).await.unwrap();
    tx.note_use(&token.hash()).await.unwrap();
    tx.note_joining(id).await.unwrap();
    tx.bind_account(id, "issuer", "7").await.unwrap();

    let mut ada = tx.person_named("ADA").await.unwrap().unwrap();
    assert_eq!((ada.role, ada.invitation_expires_at), (Role::Viewer, expiry));
    assert!(tx.personal_tokens(id).await.unwrap()[0].last_used_at.is_some());
    ada.removed_at = Some(Timestamp::now());
    tx.update_person(&ada).await.unwrap();
    assert!(tx.holder(&[TokenKind::Personal], &token.hash()).await.unwrap().is_none());
    assert_eq!(tx.person_with_account("issuer", "7").await.unwrap().unwrap().id, id);
    assert!(tx.person_with_account("another", "7").await.unwrap().is_none());

    let anew = tx.insert_person(&"ada2".parse().unwrap(), Role::Admin, Some(&email)).await.unwrap();
    assert_eq!(tx.person_with_email(&email).await.unwrap().unwrap().id, anew);
    let names: Vec<String> = tx.people().await.unwrap().into_iter().map(|it| it.name).collect();
    assert_eq!(names, ["zoe", "Ada", "ada2"]);
}
