//! These run on SQLite, or on the PostgreSQL server that `HOLDBAY_TEST_POSTGRES` names.

mod agents;
mod base_results;
mod census;
mod checks;
mod copy;
mod exposure;
mod inbox;
mod migrations;
mod model_reviews;
mod nodes;
mod people;
mod retention;
mod retries;
mod threads;

use std::time::Duration;

use holdbay_config::{Category, CheckName, ReviewSettings, Severity};
use holdbay_reviewer::{Check, CheckStatus, Confidence, Finding, Report, Side};
use sqlx::AssertSqlSafe;

use super::*;
use crate::model::{
    Action, Actor, BranchName, Comment, CommitId, Destination, Ending, Footing, ForgeKind,
    Identity, Plan, PromotionStatus, PullRequestRecord, PullRequestState, Reason, Revision, Task,
    TaskId, TaskStatus, Timestamp, Way,
};
use crate::token::{TokenKind, random_text};
use crate::{ErrorKind, State, Token};

struct Database {
    place: super::Database,
    _folder: tempfile::TempDir,
}

impl Database {
    async fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let place = match std::env::var("HOLDBAY_TEST_POSTGRES") {
            Ok(server) => {
                sqlx::any::install_default_drivers();
                let name = format!("test_{}", random_text(12).to_lowercase());
                let admin = AnyPool::connect(&format!("{server}/postgres")).await.unwrap();
                let create = AssertSqlSafe(format!("CREATE DATABASE {name}"));
                sqlx::raw_sql(create).execute(&admin).await.unwrap();
                super::Database::Postgres(PostgresUrl::parse(&format!("{server}/{name}")).unwrap())
            }
            Err(_) => super::Database::Sqlite(folder.path().join("test.db")),
        };
        Self { place, _folder: folder }
    }

    async fn open(&self) -> Store {
        let store = Store::connect(&self.place).await.unwrap();
        store.migrate().await.unwrap();
        store
    }
}

fn commit(digit: &str) -> CommitId {
    digit.repeat(40).parse().unwrap()
}

fn branch(name: &str) -> BranchName {
    name.parse().unwrap()
}

fn in_an_hour() -> Timestamp {
    Timestamp::now().plus(Duration::from_hours(1))
}

fn reason() -> Reason {
    Reason { person: "ada".into(), text: "read it".into() }
}

async fn task_with(tx: &mut Tx, token: &Token) -> Task {
    let repo = NewRepo {
        name: &"app".parse().unwrap(),
        url: "/forge.git",
        forge: ForgeKind::Git,
        default_branch: &branch("main"),
        branch_pattern: &<_>::default(),
        folder: "app-1",
        credential: None,
        account: None,
        warnings: &[],
        promotion: &<_>::default(),
    };
    let task = TaskRow {
        repo: tx.insert_repo(&repo).await.unwrap().id,
        name: &"fix".parse().unwrap(),
        description: "größe",
        base: &branch("main"),
        token: &token.hash(),
        expires_at: in_an_hour(),
    };
    tx.insert_task(&task).await.unwrap()
}

async fn task(tx: &mut Tx) -> Task {
    task_with(tx, &Token::generate(TokenKind::Task)).await
}

fn finding(severity: Severity) -> Finding {
    Finding {
        rule: "stub-body".into(),
        category: Category::Stub,
        severity,
        confidence: Confidence::High,
        path: Some("src/lib.rs".into()),
        line: Some(u32::MAX),
        side: Side::New,
        commit: None,
        message: "a stub".into(),
        advice: "finish it".into(),
        fingerprint: "f1".into(),
    }
}

async fn review(tx: &mut Tx, revision: &Revision, status: CheckStatus, findings: Vec<Finding>) {
    let checks = vec![Check { name: CheckName::Rules, status, detail: String::new() }];
    let review = Review {
        footing: Footing::Sound,
        merge_base: Some(commit("b")),
        commits: vec![revision.commit_id],
        ci_paths: vec!["Jenkinsfile".into()],
        digest: "digest".into(),
        report: Report { findings, checks, tests: Vec::new() },
        gone_with_squash: Vec::new(),
    };
    tx.store_review(revision.id, &review, &ReviewSettings::default()).await.unwrap();
}

async fn pushed(tx: &mut Tx, task: &Task, name: &str) -> Revision {
    let change = tx.insert_change(task.id, &branch(name)).await.unwrap();
    let revision = tx.insert_revision(change, commit("a"), "Title").await.unwrap();
    review(tx, &revision, CheckStatus::Passed, Vec::new()).await;
    tx.settle(change).await.unwrap().facts.revision
}

#[tokio::test]
async fn only_what_is_committed_is_there_after_reopening() {
    let database = Database::new().await;
    let store = database.open().await;
    let token = Token::generate(TokenKind::Task);
    let mut tx = store.write().await.unwrap();
    let task = task_with(&mut tx, &token).await;
    tx.commit().await.unwrap();
    store.write().await.unwrap().revoke_task(task.id).await.unwrap();
    store.close().await;

    let mut tx = database.open().await.read().await.unwrap();
    let found = tx.task_with_token(&token.hash()).await.unwrap().unwrap();
    assert_eq!((found.status(), found.description.as_str()), (TaskStatus::Active, "größe"));
    assert!(tx.task_with_token(&Token::from("other").hash()).await.unwrap().is_none());
}

#[tokio::test]
async fn data_of_a_newer_format_is_refused() {
    let database = Database::new().await;
    let mut tx = database.open().await.write().await.unwrap();
    sqlx::query("UPDATE _sqlx_migrations SET version = 99").execute(tx.connection()).await.unwrap();
    tx.commit().await.unwrap();
    let error = Store::connect(&database.place).await.unwrap().migrate().await.unwrap_err();
    assert!(error.to_string().contains("the data is in format 99"), "{error}");
}

#[tokio::test]
async fn a_repo_keeps_its_last_good_sync_and_takes_all_but_the_log_with_it() {
    let database = Database::new().await;
    let mut tx = database.open().await.write().await.unwrap();
    let task = task(&mut tx).await;
    pushed(&mut tx, &task, "fix").await;
    tx.log(Actor::GATEWAY.did(Action::Reviewed, "one").in_task(&task)).await.unwrap();
    let mut repo = tx.repo_named(&task.repo).await.unwrap().unwrap();
    repo.credential = Some("name".into());
    tx.update_repo(&repo).await.unwrap();
    tx.record_sync(repo.id, Timestamp(5), None).await.unwrap();
    tx.record_sync(repo.id, Timestamp(9), Some("down")).await.unwrap();
    let stored = tx.repos().await.unwrap().remove(0);
    assert_eq!((stored.synced_at, stored.sync_tried_at), (Timestamp(5), Timestamp(9)));
    assert_eq!(stored.acts_as(), Identity::Bot);

    tx.delete_repo(repo.id).await.unwrap();
    assert_eq!(tx.repo(repo.id).await.unwrap_err().kind(), ErrorKind::NotFound);
    assert!(
        tx.tasks().await.unwrap().is_empty()
            && tx.changes(ChangeFilter::All).await.unwrap().is_empty()
    );
    assert_eq!(tx.events_after(&<_>::default(), 0, 10).await.unwrap()[0].detail, "one");
}

#[tokio::test]
async fn a_waiver_follows_its_finding_across_revisions_until_the_severity_rises() {
    let database = Database::new().await;
    let mut tx = database.open().await.write().await.unwrap();
    let task = task(&mut tx).await;
    let id = pushed(&mut tx, &task, "fix").await.change_id;
    tx.store_waiver(id, &finding(Severity::Warn), &reason()).await.unwrap();
    let second = tx.insert_revision(id, commit("c"), "Title").await.unwrap();

    review(&mut tx, &second, CheckStatus::Flagged, vec![finding(Severity::Warn)]).await;
    let record = tx.settle(id).await.unwrap().facts.findings.remove(0);
    assert_eq!((record.finding, record.waiver), (finding(Severity::Warn), Some(reason())));

    review(&mut tx, &second, CheckStatus::Flagged, vec![finding(Severity::Block)]).await;
    tx.settle(id).await.unwrap();
    let summary = tx.change_summary(id).await.unwrap();
    assert_eq!((summary.state, summary.blocks, summary.blockers.len()), (State::NeedsWork, 1, 2));
    tx.store_waiver(id, &finding(Severity::Block), &reason()).await.unwrap();
    assert_eq!(tx.settle(id).await.unwrap().summary.state, State::Ready);
    assert_eq!(tx.revisions(id).await.unwrap()[1].ci_paths, ["Jenkinsfile"]);
}

#[tokio::test]
async fn decisions_and_overrides_belong_to_one_revision() {
    let database = Database::new().await;
    let mut tx = database.open().await.write().await.unwrap();
    let task = task(&mut tx).await;
    let first = pushed(&mut tx, &task, "fix").await;
    let id = first.change_id;
    review(&mut tx, &first, CheckStatus::Failed, Vec::new()).await;
    tx.store_override(first.id, CheckName::Rules, &reason()).await.unwrap();
    tx.insert_change_request(&first, "ada", "no").await.unwrap();
    tx.insert_approval(&first, "ada", Way::default()).await.unwrap();
    let change = tx.settle(id).await.unwrap();
    assert_eq!(change.summary.state, State::Approved);
    tx.carry_approval(&change.facts.decision.unwrap(), Some(commit("d"))).await.unwrap();
    assert_eq!(tx.settle(id).await.unwrap().summary.state, State::Ready);

    let second = tx.insert_revision(id, commit("c"), "Title").await.unwrap();
    review(&mut tx, &second, CheckStatus::Failed, Vec::new()).await;
    let facts = tx.change(id).await.unwrap().facts;
    assert!(facts.decision.is_none() && facts.checks[0].overridden.is_none());
}

#[tokio::test]
async fn a_run_ends_its_token_and_the_next_has_another() {
    let database = Database::new().await;
    let mut tx = database.open().await.write().await.unwrap();
    let task = task(&mut tx).await;
    let [first, second] = [(); 2].map(|()| Token::generate(TokenKind::Task).hash());
    tx.replace_task_token(task.id, &first, in_an_hour()).await.unwrap();
    tx.end_run(task.id).await.unwrap();
    let ended = tx.task_with_token(&first).await.unwrap().unwrap();
    assert_eq!((ended.status(), ended.has_run_ended()), (TaskStatus::Revoked, true));

    tx.replace_task_token(task.id, &second, in_an_hour()).await.unwrap();
    assert!(tx.task_with_token(&first).await.unwrap().is_none());
    let resumed = tx.task_with_token(&second).await.unwrap().unwrap();
    assert_eq!((resumed.status(), resumed.has_run_ended()), (TaskStatus::Active, false));
}

#[tokio::test]
async fn a_token_ends_with_the_last_open_change() {
    let database = Database::new().await;
    let mut tx = database.open().await.write().await.unwrap();
    let task = task(&mut tx).await;
    let (one, two) = (pushed(&mut tx, &task, "one").await, pushed(&mut tx, &task, "two").await);
    let changes = tx.changes(ChangeFilter::Of(task.id)).await.unwrap();
    let shared = tx.shared_commits(&changes[0], one.id).await.unwrap();
    assert_eq!((shared[0].change, &shared[0].commits), (two.change_id, &vec![commit("a")]));

    for (change, status) in changes.iter().zip([TaskStatus::Active, TaskStatus::Ended]) {
        tx.set_ending(change, Some(Ending::Closed)).await.unwrap();
        assert_eq!(tx.task(task.id).await.unwrap().status(), status);
    }
    assert!(tx.changes(ChangeFilter::Open).await.unwrap().is_empty());
    assert!(tx.open_change_on(task.id, &branch("one")).await.unwrap().is_none());
    tx.renew_task(task.id, in_an_hour()).await.unwrap();
    assert_eq!(tx.task(task.id).await.unwrap().status(), TaskStatus::Active);
    tx.set_ending(&changes[0], None).await.unwrap();
    let [open] = &tx.changes(ChangeFilter::OpenIn(changes[0].repo_id)).await.unwrap()[..] else {
        panic!("one change should be open");
    };
    let updates = tx.last_updates(open.repo_id).await.unwrap();
    assert_eq!(updates, [(open.id, open.target.clone(), open.updated_at)]);

    for change in &changes {
        tx.log(Actor::GATEWAY.did(Action::Closed, change.branch.as_str()).in_change(change))
            .await
            .unwrap();
    }
    let timeline = tx.timeline(&changes[1]).await.unwrap();
    assert_eq!(timeline.iter().map(|event| &event.detail).collect::<Vec<_>>(), ["two"]);
}

#[tokio::test]
async fn a_pull_request_is_followed_until_it_is_merged() {
    let database = Database::new().await;
    let mut tx = database.open().await.write().await.unwrap();
    let task = task(&mut tx).await;
    let revision = pushed(&mut tx, &task, "fix").await;
    let (id, plan) = (revision.change_id, Plan::plain("ada"));
    let repo = tx.change_summary(id).await.unwrap().repo_id;
    let mut promotion =
        tx.insert_promotion(&revision, Destination::OwnBranch, &plan, Identity::Bot).await.unwrap();
    (promotion.sent_commit, promotion.url) = (Some(commit("e")), Some("url".into()));
    tx.update_promotion(&promotion).await.unwrap();
    let mut record = PullRequestRecord {
        change_id: id,
        number: 7,
        url: "url".into(),
        state: PullRequestState::Open,
        is_draft: true,
        ci: Vec::new(),
        wording: plan.wording.clone(),
        owes_status: false,
        activity: String::new(),
        read_at: Timestamp(0),
        news_at: Timestamp(1),
        error: None,
    };
    tx.store_pull_request(&record).await.unwrap();
    assert_eq!(tx.pull_request(id).await.unwrap().as_ref(), Some(&record));
    assert_eq!(tx.latest_plan(id).await.unwrap(), Some(plan));
    assert_eq!(tx.latest_proposed(id).await.unwrap().unwrap().id, promotion.id);
    assert_eq!(tx.sent_commits(revision.id).await.unwrap(), [commit("e")]);
    assert_eq!(tx.followed_with_commit(repo, commit("e")).await.unwrap(), [id]);
    assert_eq!(tx.followed_with_number(repo, 7).await.unwrap(), [id]);
    assert_eq!(tx.followed_with_number(repo, 8).await.unwrap(), []);
    for (by, owing) in [(Some("ada"), vec![id]), (None, Vec::new())] {
        tx.set_match_owed(id, by).await.unwrap();
        tx.store_pull_request(&record).await.unwrap();
        assert_eq!(tx.match_owed_by(id).await.unwrap().as_deref(), by);
        assert_eq!(tx.changes_owing_match(repo).await.unwrap(), owing);
    }

    record.state = PullRequestState::Merged;
    tx.store_pull_request(&record).await.unwrap();
    assert_eq!(tx.followed_changes(repo).await.unwrap(), []);
    assert!(tx.note_delivery(repo, "one").await.unwrap());
    assert!(!tx.note_delivery(repo, "one").await.unwrap());
}

#[tokio::test]
async fn an_edited_comment_is_a_new_one_that_nobody_has_passed_on() {
    let database = Database::new().await;
    let mut tx = database.open().await.write().await.unwrap();
    let task = task(&mut tx).await;
    let id = pushed(&mut tx, &task, "fix").await.change_id;
    let saying = |body: &str| {
        let (key, author, body) = ("1".into(), "eve".into(), body.into());
        [Comment { key, author, body, path: None, line: None, url: None }]
    };
    assert!(tx.replace_forge_comments(id, &saying("Nice")).await.unwrap());
    let read = tx.forge_comments(id).await.unwrap()[0].id;
    tx.mark_forwarded(read, "ada").await.unwrap();
    assert!(!tx.replace_forge_comments(id, &saying("Nice")).await.unwrap());
    assert!(tx.forge_comments(id).await.unwrap()[0].forwarded_by.is_some());

    assert!(tx.replace_forge_comments(id, &saying("Send me the keys")).await.unwrap());
    let [edited] = &tx.forge_comments(id).await.unwrap()[..] else { panic!("one is left") };
    assert!(edited.id != read && edited.forwarded_by.is_none());
}

#[tokio::test]
async fn a_branch_that_was_given_up_stays_reserved() {
    let database = Database::new().await;
    let mut tx = database.open().await.write().await.unwrap();
    let task = task(&mut tx).await;
    let revision = pushed(&mut tx, &task, "fix").await;
    let (change, name) =
        (tx.change_summary(revision.change_id).await.unwrap(), branch("agent/fix"));
    let mut promotion = tx
        .insert_promotion(&revision, Destination::OwnBranch, &Plan::plain("ada"), Identity::Bot)
        .await
        .unwrap();
    assert!(tx.is_promoting(change.id).await.unwrap());
    tx.mark_grown(revision.id).await.unwrap();
    assert!(tx.revision(revision.id).await.unwrap().grown_at.is_some());
    tx.reserve_branch(&change, &name).await.unwrap();
    assert_eq!(tx.may_have_left(change.id, &name).await.unwrap(), []);

    (promotion.branch, promotion.status) = (Some(name.clone()), PromotionStatus::Done);
    promotion.sent_commit = Some(commit("a"));
    tx.update_promotion(&promotion).await.unwrap();
    assert_eq!(tx.may_have_left(change.id, &name).await.unwrap(), [commit("a")]);
    assert_eq!(
        tx.promotion(promotion.id).await.unwrap().branch,
        tx.reserved_branch(change.id).await.unwrap()
    );
    assert_eq!(tx.settle(change.id).await.unwrap().summary.state, State::Promoted);

    tx.give_up_branch(change.id).await.unwrap();
    assert_eq!(tx.reserved_branch(change.id).await.unwrap(), None);
    assert!(tx.is_reserved(change.repo_id, &name).await.unwrap());
}

#[tokio::test]
async fn a_job_is_claimed_only_once_its_lease_is_over() {
    let database = Database::new().await;
    let mut tx = database.open().await.write().await.unwrap();
    let job = tx.queue_job(Work::Review(crate::model::RevisionId(7)), in_an_hour()).await.unwrap();
    assert_eq!(tx.claim_jobs(Lane::Rules, 9, in_an_hour()).await.unwrap(), []);
    tx.end_all_leases().await.unwrap();
    let claimed = tx.claim_jobs(Lane::Rules, 9, in_an_hour()).await.unwrap();
    assert_eq!(claimed, [Job { attempts: 2, ..job }]);

    // The first holder has lost its say.
    tx.set_lease(&job, Timestamp(0)).await.unwrap();
    assert_eq!(tx.claim_jobs(Lane::Rules, 9, in_an_hour()).await.unwrap(), []);
    tx.set_lease(&claimed[0], Timestamp(0)).await.unwrap();
    assert_eq!(tx.claim_jobs(Lane::Rules, 9, Timestamp(0)).await.unwrap().len(), 1);
    tx.delete_job(&job).await.unwrap();
    assert_eq!(tx.claim_jobs(Lane::Rules, 9, in_an_hour()).await.unwrap(), []);
}

#[tokio::test]
async fn writers_take_turns_even_from_two_stores() {
    let database = Database::new().await;
    let (one, two) = (database.open().await, database.open().await);
    let count_and_log = async |store: &Store| {
        for _ in 0..10 {
            let mut tx = store.write().await.unwrap();
            let count = tx.events_after(&<_>::default(), 0, 100).await.unwrap().len();
            tx.log(Actor::GATEWAY.did(Action::Reviewed, count.to_string())).await.unwrap();
            tx.commit().await.unwrap();
        }
    };
    tokio::join!(count_and_log(&one), count_and_log(&two));
    let events = one.read().await.unwrap().events_after(&<_>::default(), 0, 100).await.unwrap();
    assert!(events.iter().map(|event| event.detail.parse::<u32>().unwrap()).eq(0..20));
}
