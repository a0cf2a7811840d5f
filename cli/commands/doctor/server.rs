//! Whether the server answers, and how each of its repos last fared with its forge.

use std::time::Duration;

use holdbay_web::api::v1::{Repo, Repos};
use reqwest::Method;

use super::{Diagnosis, Health, Setup};
use crate::output::relative;

const TIME_LIMIT: Duration = Duration::from_secs(20);

pub(super) fn check(setup: &Setup<'_>) -> Vec<Diagnosis> {
    let client = match setup.context.client() {
        Ok(client) => client,
        // The other checks are of most use before the first start.
        Err(error) => {
            return vec![Diagnosis { status: Health::Warn, ..Diagnosis::failed("server", &error) }];
        }
    };
    match client.call(client.request(Method::GET, "repos").timeout(TIME_LIMIT)) {
        Ok(Repos { repos }) => {
            let answers = format!("it answers at {}", client.origin());
            let server = Diagnosis::new("server", Health::Passed, &answers);
            std::iter::once(server).chain(repos.iter().map(last_sync)).collect()
        }
        Err(error) => vec![Diagnosis::failed("server", &error)],
    }
}

fn last_sync(repo: &Repo) -> Diagnosis {
    let name = format!("repo {}", repo.name);
    let last = format!("last read from its forge {}", relative(&repo.synced_at));
    match &repo.sync_error {
        None => Diagnosis::new(&name, Health::Passed, &last),
        Some(error) => {
            Diagnosis::new(&name, Health::Failed, &format!("{last}; since then: {error}"))
                .with_hint(format!("Try again with `holdbay repo sync {}`.", repo.name))
        }
    }
}
