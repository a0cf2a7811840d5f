//! What an agent does: as JSON, at its clone's address, over MCP, and through a grant.

use serde_json::json;

use super::{LOG_CHECK, LOG_STATUS, Tour};
use crate::routes::call::{Call, Caller, Open};

const OWN: Open = Open::OnlyTo(Caller::Task);

pub(super) fn visit(tour: &mut Tour<'_>) {
    for (open, at) in [(Open::ToTasks, "/api/v1/agent"), (Open::ToTasksOfRepo, "/git/app.git")] {
        tour.get(open, at, &["/status"]);
        tour.get(Open::ToTasks, at, &["/wait?timeout=0"]);
        tour.make(
            &Call::new(OWN, &format!("GET {at}/log?check={LOG_CHECK}&change=1")).gets(LOG_STATUS),
        );
        for (action, body) in [
            ("reply", json!({ "thread": 1, "message": "It was slow" })),
            ("summary", json!({ "change": 1, "message": "Skips a test" })),
            ("stuck", json!({ "change": 1, "message": "It stays slow" })),
        ] {
            tour.make(&Call::new(OWN, &format!("POST {at}/{action}")).json(&body));
        }
    }
    let with_issue = Open::OnlyTo(Caller::Stranger);
    tour.get(with_issue, "", &["/api/v1/agent/issue", "/git/hub.git/issue"]);
    tour.get(Open::ToTasksOfRepo, "/git/app.git", &["/help"]);
    tour.make(&Call::new(Open::ToTasks, "GET /git/app.git/not-yet-written").gets(404));

    let status = json!({ "name": "status", "arguments": {} });
    let status = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": status });
    let mcp = Call::new(Open::ToTasks, "POST /mcp").json(&status).repeatable();
    tour.make(&mcp.header("accept", "application/json, text/event-stream"));

    tour.make(&Call::new(OWN, "POST /grants/service/granted").body("a question"));
}
