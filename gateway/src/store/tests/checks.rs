use super::*;
use crate::model::LogSection;

#[tokio::test]
async fn a_check_keeps_its_subject_and_its_output_until_it_is_deleted() {
    let database = Database::new().await;
    let mut tx = database.open().await.write().await.unwrap();
    let task = task(&mut tx).await;
    let revision = pushed(&mut tx, &task, "fix").await;
    let (name, settings) = ("lint".parse().unwrap(), ReviewSettings::default());
    let lint = |status| [Check { name, status, detail: String::new() }];
    tx.store_checks(revision.id, &lint(CheckStatus::Running), &settings).await.unwrap();
    review(&mut tx, &revision, CheckStatus::Flagged, vec![finding(Severity::Warn)]).await;
    let id = tx.set_check_subject(revision.id, name, Some("diff")).await.unwrap();
    assert_eq!(tx.check_place(id).await.unwrap(), (revision.id, name));

    let log = vec![LogSection { title: "Größe".into(), ..LogSection::default() }];
    tx.store_check_output(id, Some("[7]"), &log).await.unwrap();
    tx.store_checks(revision.id, &lint(CheckStatus::Failed), &settings).await.unwrap();
    let [rules, stored] = tx.checks(revision.id).await.unwrap().try_into().unwrap();
    assert_eq!((rules.check.name, rules.has_log), (CheckName::Rules, false));
    assert_eq!((stored.subject.as_deref(), stored.has_log), (Some("diff"), true));
    assert_eq!(tx.check_log(revision.id, name).await.unwrap(), Some(log));
    assert_eq!(tx.check_report(revision.id, name).await.unwrap(), Some([7]));

    tx.store_check_output(id, None, &[]).await.unwrap();
    assert_eq!(tx.check_log(revision.id, name).await.unwrap(), None);
    assert_eq!(tx.check_report::<[u8; 1]>(revision.id, name).await.unwrap(), None);

    tx.replace_findings(revision.id, name, &[finding(Severity::Block)], &[]).await.unwrap();
    tx.store_override(revision.id, name, &reason()).await.unwrap();
    tx.delete_check(revision.id, name).await.unwrap();
    assert_eq!(tx.check_place(id).await.unwrap_err().kind(), ErrorKind::NotFound);
    assert_eq!(tx.findings(&revision).await.unwrap().len(), 1);
    tx.store_checks(revision.id, &lint(CheckStatus::Failed), &settings).await.unwrap();
    assert_eq!(tx.checks(revision.id).await.unwrap()[1].overridden, None);
}
