//! Pages, and what a monitor reads.

use super::{LOG_CHECK, LOG_STATUS, Tour};
use crate::routes::call::Role::{Admin, Reviewer, Viewer};
use crate::routes::call::{Call, Open};

const READERS: Open = Open::ToReaders(Viewer);

pub(super) fn visit(tour: &mut Tour<'_>) {
    tour.get(Open::ToAll, "/", &["healthz", "readyz", "assets/icon.svg", "api/v1/openapi.json"]);
    tour.get(Open::ToAll, "/", &["login", "login/callback", "login/provider", "join"]);
    tour.get(Open::To(Viewer), "/", &["metrics"]);

    tour.get(READERS, "/", &["", "pulse", "repos", "repos/app", "tokens"]);
    tour.get(READERS, "/", &["tasks", "tasks/new", "tasks/1", "audit", "audit/export/csv"]);
    tour.get(Open::ToReaders(Admin), "/", &["people"]);

    let conversation = format!("/conversation?new={}", tour.stage.agents[0].id("HEAD"));
    let parts = [
        "",
        &conversation,
        "/pulse",
        "/files?indexes=0",
        "/files/1/images/new",
        "/files/2/lines?first=1&last=2",
        "/revisions/1/outlook",
        "/revisions/1/transcript",
    ];
    tour.get(READERS, "/changes/1", &parts);
    tour.make(
        &Call::new(READERS, &format!("GET /changes/1/revisions/1/checks/{LOG_CHECK}/log"))
            .gets(LOG_STATUS),
    );

    // No handler has a say in these, so they stand for the routes that are added later.
    tour.make(&Call::new(READERS, "GET /not-yet-written").gets(404));
    tour.make(&Call::new(Open::To(Viewer), "GET /api/v1/not-yet-written").gets(404));
    tour.make(&Call::new(Open::To(Reviewer), "POST /api/v1/not-yet-written").gets(404));
}
