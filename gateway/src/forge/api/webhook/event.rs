//! Picks out what a delivery is about. Whatever is odd or unknown is `Other`, and never an error.

use http::HeaderMap;
use serde_json::Value;
use url::form_urlencoded;

use super::{Event, first_header};
use crate::model::ForgeKind;

pub(super) fn read(kind: ForgeKind, headers: &HeaderMap, body: &[u8]) -> Event {
    let name = |names: &[&str]| first_header(headers, names).unwrap_or_default();
    let event = match kind {
        ForgeKind::Git => Some(Event::Pushed),
        ForgeKind::GitHub => github_style(name(&["x-github-event"]), &payload(body)),
        ForgeKind::Gitea => {
            github_style(name(&["x-forgejo-event", "x-gitea-event"]), &payload(body))
        }
        ForgeKind::GitLab => gitlab(name(&["x-gitlab-event"]), &payload(body)),
    };
    event.unwrap_or(Event::Other)
}

/// JSON, by itself or as a form's field.
fn payload(body: &[u8]) -> Value {
    serde_json::from_slice(body).unwrap_or_else(|_| {
        let field = form_urlencoded::parse(body).find(|(name, _)| name == "payload");
        field.and_then(|(_, json)| serde_json::from_str(&json).ok()).unwrap_or_default()
    })
}

fn github_style(name: &str, payload: &Value) -> Option<Event> {
    match name {
        "push" | "create" | "delete" => Some(Event::Pushed),
        "status" => ci(&payload["sha"]),
        "check_run" | "check_suite" | "workflow_run" | "workflow_job" => {
            ci(&payload[name]["head_sha"])
        }
        "issue_comment" if payload["issue"]["pull_request"].is_null() => None,
        _ if name == "issue_comment" || name.starts_with("pull_request") => {
            pull_request(&payload["pull_request"]["number"])
                .or_else(|| pull_request(&payload["issue"]["number"]))
                .or_else(|| pull_request(&payload["number"]))
        }
        _ => None,
    }
}

fn gitlab(name: &str, payload: &Value) -> Option<Event> {
    let subject = &payload["object_attributes"];
    let merge_request = pull_request(&payload["merge_request"]["iid"]);
    match name {
        "Push Hook" => Some(Event::Pushed),
        "Merge Request Hook" => pull_request(&subject["iid"]),
        "Note Hook" => merge_request,
        // A merge request's pipeline can run on a trial merge, a commit that Holdbay never saw.
        "Pipeline Hook" => merge_request.or_else(|| ci(&subject["sha"])),
        "Job Hook" => ci(&payload["sha"]),
        _ => None,
    }
}

fn pull_request(number: &Value) -> Option<Event> {
    number.as_i64().map(Event::PullRequest)
}

fn ci(commit: &Value) -> Option<Event> {
    commit.as_str()?.parse().ok().map(Event::Ci)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::super::headers;
    use super::*;

    const FOURTH: Event = Event::PullRequest(4);

    fn event(kind: ForgeKind, header: &'static str, name: &str, body: &str) -> Event {
        read(kind, &headers(&[(header, name)]), body.as_bytes())
    }

    #[test]
    fn github_and_gitea_name_their_events_alike() {
        let sha = "a".repeat(40);
        let ci = Event::Ci(sha.parse().unwrap());
        for (name, payload, expected) in [
            ("push", json!({}), Event::Pushed),
            ("pull_request", json!({"pull_request": {"number": 4}}), FOURTH),
            ("pull_request_rejected", json!({"number": 4}), FOURTH),
            ("issue_comment", json!({"issue": {"number": 4, "pull_request": {}}}), FOURTH),
            ("issue_comment", json!({"issue": {"number": 4, "pull_request": null}}), Event::Other),
            ("status", json!({"sha": sha}), ci),
            ("check_run", json!({"check_run": {"head_sha": sha}}), ci),
            ("status", json!({"sha": "main"}), Event::Other),
            ("pull_request", json!([]), Event::Other),
            ("ping", json!({}), Event::Other),
        ] {
            let body = payload.to_string();
            assert_eq!(event(ForgeKind::GitHub, "x-github-event", name, &body), expected, "{body}");
            assert_eq!(event(ForgeKind::Gitea, "x-gitea-event", name, &body), expected, "{body}");
        }
    }

    #[test]
    fn gitlab_counts_merge_requests_by_iid() {
        let sha = "a".repeat(40);
        for (name, payload, expected) in [
            ("Merge Request Hook", json!({"object_attributes": {"id": 99, "iid": 4}}), FOURTH),
            ("Note Hook", json!({"merge_request": {"iid": 4}}), FOURTH),
            ("Note Hook", json!({"issue": {"iid": 4}}), Event::Other),
            (
                "Pipeline Hook",
                json!({"object_attributes": {"iid": 9, "sha": sha}, "merge_request": null}),
                Event::Ci(sha.parse().unwrap()),
            ),
        ] {
            let body = payload.to_string();
            assert_eq!(event(ForgeKind::GitLab, "x-gitlab-event", name, &body), expected, "{body}");
        }
    }

    #[test]
    fn a_payload_may_come_in_a_form() {
        let form = "payload=%7B%22number%22%3A+4%7D";
        assert_eq!(event(ForgeKind::GitHub, "x-github-event", "pull_request", form), FOURTH);
    }

    #[test]
    fn on_plain_git_every_delivery_is_a_push() {
        assert_eq!(event(ForgeKind::Git, "x-github-event", "ping", "not JSON"), Event::Pushed);
    }
}
