//! Signing in, where the body is the only credential, and signing out.

use serde_json::{Value, json};

use super::Tour;
use crate::routes::call::{Call, Open, Role};
use crate::support::provider::Signature;

const VIEWERS: Open = Open::To(Role::Viewer);

pub(super) fn visit(tour: &mut Tour<'_>) {
    let ada = json!({ "name": "ada", "role": "viewer", "email": "ada@example.org" });
    let invitation = tour.api(Open::To(Role::Admin), "POST people", &ada);
    let link = tour.api(VIEWERS, "POST sign-in-links", &Value::Null);
    for (line, link) in [("POST /join", invitation), ("POST /login", link)] {
        let of_task = json!({ "token": tour.stage.agents[0].token });
        tour.make(&Call::new(Open::ToNone, line).json(&of_task));
        let (_, token) = link["url"].as_str().unwrap().split_once('#').unwrap();
        tour.make(&Call::new(Open::ToAll, line).json(&json!({ "token": token })));
    }

    let departure = tour.make(&Call::new(Open::ToAll, "POST /login/provider"));
    let claims = json!({ "sub": "1", "email": "ada@example.org", "email_verified": true });
    let url = departure["url"].as_str().unwrap();
    let (code, state) = tour.stage.provider.authorize(url, &claims, Signature::Good);
    for (open, state) in [(Open::ToNone, "another's"), (Open::ToAll, &state)] {
        let arrival = json!({ "attempt": departure["attempt"], "code": code, "state": state });
        tour.make(&Call::new(open, "POST /login/callback").json(&arrival));
    }

    tour.make(&Call::new(VIEWERS, "POST /logout"));
    tour.stage.sign_in_again(Role::Viewer);
    tour.api(VIEWERS, "DELETE sessions", &Value::Null);
}
