//! The list of repos, and each repo's settings.

use askama::Template;
use axum::extract::State;
use holdbay_gateway::model::{Identity, Repo};
use holdbay_gateway::{Count, InboxFilter, Turns, Viewer};

use super::words::Badge;
use super::{Checked, Page, render, words};
use crate::App;
use crate::auth::Reader;
use crate::extract::Segment;

#[derive(Template)]
#[template(path = "repos/list.html")]
struct ReposPage<'a> {
    viewer: &'a Viewer,
    repos: &'a [Repo],
}

#[derive(Template)]
#[template(path = "repos/repo.html")]
struct RepoPage<'a> {
    viewer: &'a Viewer,
    repo: &'a Repo,
    switches: Vec<Switch>,
    open_changes: Count,
}

/// One setting of promotion that is on or off, under its name in the API.
struct Switch {
    name: &'static str,
    label: &'static str,
    is_on: bool,
}

pub(super) async fn list(State(app): State<App>, reader: Checked<Reader>) -> Page {
    let Reader(viewer) = reader?;
    render(&ReposPage { viewer: &viewer, repos: &app.gateway.repos().await? })
}

pub(super) async fn repo(
    State(app): State<App>,
    reader: Checked<Reader>,
    name: Checked<Segment<String>>,
) -> Page {
    let (Reader(viewer), Segment(name)) = (reader?, name?);
    let repo = app.gateway.repo(&name.parse()?).await?;
    let its_own = InboxFilter { repo: Some(repo.name.clone()), ..InboxFilter::default() };
    let open_changes = app.gateway.count_changes(Turns::Open, &its_own).await?;
    render(&RepoPage { viewer: &viewer, repo: &repo, switches: switches(&repo), open_changes })
}

fn switches(Repo { promotion, .. }: &Repo) -> Vec<Switch> {
    let switches = [
        ("squash", "Publish each change as one commit", promotion.squash),
        ("sign_off", "Add the approver's Signed-off-by to each commit", promotion.sign_off),
        ("draft", "Open pull requests as drafts", promotion.draft),
        ("fast_forward", "Fast-forward the target, with no pull request", promotion.fast_forward),
    ];
    switches.map(|(name, label, is_on)| Switch { name, label, is_on }).into()
}

fn sync_badge(repo: &Repo) -> Badge {
    match repo.sync_error {
        Some(_) => Badge { label: "Cannot be read", tone: "bad" },
        None => Badge { label: "In sync", tone: "good" },
    }
}

fn acts_as(repo: &Repo) -> &str {
    match (repo.acts_as(), &repo.account) {
        (Identity::Bot, Some(account)) => account,
        (Identity::Bot, None) => "a bot",
        (Identity::Person, _) => "the server's user",
    }
}
