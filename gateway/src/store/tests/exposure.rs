use holdbay_config::AllowList;

use super::*;
use crate::model::{Issue, SightingKind, TaskAccess};

#[tokio::test]
async fn a_tasks_access_and_its_issue_are_kept() {
    let database = Database::new().await;
    let mut tx = database.open().await.write().await.unwrap();
    let task = task(&mut tx).await;
    assert_eq!((task.access, tx.issue(task.id).await.unwrap()), (TaskAccess::default(), None));

    let allow = AllowList::parse(["npm"]).unwrap();
    let access = TaskAccess { allow, grants: ["model".to_owned()].into(), issue: Some(41) };
    let issue = Issue {
        number: 41,
        url: None,
        title: "größe".into(),
        author: "ada".into(),
        body: String::new(),
        comments: Vec::new(),
        comments_left_out: 0,
    };
    tx.set_task_access(task.id, &access).await.unwrap();
    tx.insert_issue(task.id, &issue).await.unwrap();
    assert_eq!(tx.task(task.id).await.unwrap().access, access);
    assert_eq!(tx.exposure(task.id).await.unwrap().issue, Some(issue));
}

#[tokio::test]
async fn a_full_list_takes_no_new_sighting_and_still_counts_the_known() {
    let database = Database::new().await;
    let mut tx = database.open().await.write().await.unwrap();
    let task = task(&mut tx).await.id;

    for (target, is_counted) in [("b", true), ("a", true), ("c", false), ("b", true)] {
        let denial = (SightingKind::Denial, target, "why");
        assert_eq!(tx.count_sighting(task, denial, 2).await.unwrap(), is_counted);
    }
    assert!(tx.count_sighting(task, (SightingKind::Host, "c", ""), 2).await.unwrap());
    let denials = tx.exposure(task).await.unwrap().denials;
    let counts: Vec<_> = denials.iter().map(|it| (it.target.as_str(), it.times)).collect();
    assert_eq!(counts, [("b", 2), ("a", 1)]);
}
