//! The list of tasks, the page of one, and the form for a new one.

use std::num::NonZero;

use askama::Template;
use axum::extract::State;
use axum::http::Uri;
use holdbay_gateway::Viewer;
use holdbay_gateway::model::{ChangeSummary, PageNumber, Repo, Task, TaskId, TaskStatus};
use serde::Deserialize;

use super::address::{Address, Pager};
use super::exposure::ExposureSection;
use super::words::Badge;
use super::{Checked, Page, render, words};
use crate::App;
use crate::auth::Reader;
use crate::extract::{Options, Segment};

#[derive(Template)]
#[template(path = "tasks/list.html")]
struct TasksPage<'a> {
    viewer: &'a Viewer,
    tasks: &'a [Task],
    only_active: bool,
    pager: Pager,
}

#[derive(Template)]
#[template(path = "tasks/task.html")]
struct TaskPage<'a> {
    viewer: &'a Viewer,
    task: &'a Task,
    changes: &'a [ChangeSummary],
    /// Its own, and those that the settings give every task.
    hosts: Vec<String>,
    exposure: ExposureSection<'a>,
}

#[derive(Template)]
#[template(path = "tasks/new.html")]
struct NewTaskPage<'a> {
    viewer: &'a Viewer,
    /// It may name the repo to start with.
    address: Address,
    repos: &'a [Repo],
    grants: Vec<&'a str>,
}

#[derive(Deserialize)]
pub(super) struct Query {
    #[serde(default)]
    active: bool,
    page: Option<NonZero<u32>>,
}

pub(super) async fn list(
    State(app): State<App>,
    reader: Checked<Reader>,
    query: Checked<Options<Query>>,
    uri: Uri,
) -> Page {
    let (Reader(viewer), Options(query)) = (reader?, query?);
    let page = query.page.map_or(PageNumber::FIRST, PageNumber);
    let tasks = app.gateway.page_of_tasks(query.active, page).await?;
    render(&TasksPage {
        viewer: &viewer,
        tasks: &tasks.items,
        only_active: query.active,
        pager: Pager::numbered(&Address::of(&uri), page, tasks.has_more),
    })
}

pub(super) async fn task(
    State(app): State<App>,
    reader: Checked<Reader>,
    id: Checked<Segment<i64>>,
) -> Page {
    let (Reader(viewer), Segment(id)) = (reader?, id?);
    let (task, changes) = app.gateway.task_with_changes(TaskId(id)).await?;
    let hosts = app.gateway.effective_access(task.id).await?.hosts.entries();
    let exposure = ExposureSection { exposure: &app.gateway.exposure(task.id).await? };
    render(&TaskPage { viewer: &viewer, task: &task, changes: &changes, hosts, exposure })
}

pub(super) async fn new(State(app): State<App>, reader: Checked<Reader>, uri: Uri) -> Page {
    let Reader(viewer) = reader?;
    let repos = app.gateway.repos().await?;
    let grants = app.gateway.grant_names();
    render(&NewTaskPage { viewer: &viewer, address: Address::of(&uri), repos: &repos, grants })
}

fn status_badge(task: &Task) -> Badge {
    let (label, tone) = match task.status() {
        TaskStatus::Active => ("Active", "good"),
        TaskStatus::Expired => ("Expired", "caution"),
        TaskStatus::Ended => ("Ended", "quiet"),
        TaskStatus::Revoked if task.has_run_ended() => ("Run ended", "quiet"),
        TaskStatus::Revoked => ("Revoked", "bad"),
    };
    Badge { label, tone }
}
