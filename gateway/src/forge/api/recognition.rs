//! Tells which kind of forge an address is on, with no credential.

use bytes::Bytes;
use futures_util::future::join_all;
use http::{Response, StatusCode};
use serde_json::Value;

use super::location::Location;
use super::transport::{self, Transport};
use crate::forge::Address;
use crate::model::ForgeKind;

/// Asks only the address's own origin, and settles for plain git when unsure.
pub(crate) async fn recognise(transport: &Transport, address: &Address) -> ForgeKind {
    let readings = Location::readings(address).unwrap_or_default();
    let (Some(root), Some(deepest)) = (readings.first(), readings.last()) else {
        return ForgeKind::Git;
    };
    if let Some(kind) = by_name(root) {
        return kind;
    }
    let candidates = [(ForgeKind::Gitea, deepest), (ForgeKind::GitHub, deepest)]
        .into_iter()
        .chain(readings.iter().map(|reading| (ForgeKind::GitLab, reading)));
    let probes = candidates.map(|(kind, location)| probe(transport, kind, location));
    let probes: Vec<_> = probes.collect();
    join_all(probes).await.into_iter().flatten().next().unwrap_or_default()
}

pub(super) fn by_name(location: &Location) -> Option<ForgeKind> {
    match location.bare_host()? {
        "github.com" => Some(ForgeKind::GitHub),
        host if host.ends_with(".ghe.com") => Some(ForgeKind::GitHub),
        "gitlab.com" => Some(ForgeKind::GitLab),
        "codeberg.org" | "gitea.com" => Some(ForgeKind::Gitea),
        "bitbucket.org" | "dev.azure.com" | "git.sr.ht" => Some(ForgeKind::Git),
        _ => None,
    }
}

async fn probe(transport: &Transport, kind: ForgeKind, location: &Location) -> Option<ForgeKind> {
    let (route, is_its_reply): (_, fn(&Response<Bytes>) -> bool) = match kind {
        ForgeKind::Git => return None,
        ForgeKind::GitHub => ("api/v3/meta", is_github),
        ForgeKind::GitLab => (GITLAB_ROUTE, is_gitlab),
        ForgeKind::Gitea => ("api/v1/version", is_gitea),
    };
    let request = transport::get(&format!("{}/{route}", location.site)).ok()?;
    is_its_reply(&transport.attempt(&request).await.ok()?).then_some(kind)
}

pub(super) const GITLAB_ROUTE: &str = "api/v4/version";

/// GitLab tells its version only to those who sign in, but refuses in words of its own.
pub(super) fn is_gitlab(reply: &Response<Bytes>) -> bool {
    let body = json(reply);
    let is_refusal = reply.status() == StatusCode::UNAUTHORIZED;
    (is_refusal && body["message"] == "401 Unauthorized")
        || (body["version"].is_string() && body["revision"].is_string())
}

/// In private mode, Enterprise Server gives itself away only by its headers.
fn is_github(reply: &Response<Bytes>) -> bool {
    let headers = ["x-github-enterprise-version", "x-github-request-id"];
    headers.iter().any(|name| reply.headers().contains_key(*name))
        || json(reply)["verifiable_password_authentication"].is_boolean()
}

fn is_gitea(reply: &Response<Bytes>) -> bool {
    let body = json(reply);
    let has_one_field = body.as_object().is_some_and(|fields| fields.len() == 1);
    (reply.status().is_success() && has_one_field && body["version"].is_string())
        || body["message"] == "Only signed in user is allowed to call APIs."
}

fn json(reply: &Response<Bytes>) -> Value {
    transport::parse(reply).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_real_hosts_are_known_by_name() {
        for (host, expected) in [
            ("github.com", Some(ForgeKind::GitHub)),
            ("www.GitHub.com", Some(ForgeKind::GitHub)),
            ("acme.ghe.com", Some(ForgeKind::GitHub)),
            ("gitlab.com", Some(ForgeKind::GitLab)),
            ("codeberg.org", Some(ForgeKind::Gitea)),
            ("github.com.example", None),
            ("github.com:8443", None),
            ("gitlab.example", None),
        ] {
            let address = format!("https://{host}/me/app").parse().unwrap();
            assert_eq!(by_name(&Location::of(&address).unwrap()), expected, "{host}");
        }
    }

    #[test]
    fn a_reply_is_taken_for_one_forge_at_most() {
        for (status, body, expected) in [
            (200, r#"{"verifiable_password_authentication":true}"#, [true, false, false]),
            (401, r#"{"message":"401 Unauthorized"}"#, [false, true, false]),
            (200, r#"{"version":"19.0.0","revision":"1a2b"}"#, [false, true, false]),
            (200, r#"{"version":"1.25.5"}"#, [false, false, true]),
            (401, "401 Unauthorized", [false; 3]),
            (200, "<html>Welcome</html>", [false; 3]),
        ] {
            let reply = Response::builder().status(status).body(body.into()).unwrap();
            assert_eq!(
                [is_github(&reply), is_gitlab(&reply), is_gitea(&reply)],
                expected,
                "{body}"
            );
        }
    }
}
