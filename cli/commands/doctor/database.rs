//! Whether PostgreSQL answers, and whether the nodes on it make a whole.

use holdbay_gateway::{DatabaseReport, NodeKind, NodeRecord, examine_database};

use super::{Diagnosis, Health, Setup};
use crate::error::Result;

/// Says nothing of SQLite, which needs no setting up.
pub(super) fn check(setup: &Setup<'_>) -> Vec<Diagnosis> {
    // What is wrong with these has been said.
    let (Ok(data), Ok(config)) = (setup.context.data(), &setup.config) else { return Vec::new() };
    let examine = || -> Result<DatabaseReport> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let environment = std::env::vars_os().collect();
        Ok(runtime.block_on(examine_database(&data, &config.database, &environment))?)
    };
    let found = |health, detail: &str| Diagnosis::new("database", health, detail);
    let database = match examine() {
        Ok(DatabaseReport::Sqlite) => return Vec::new(),
        Ok(DatabaseReport::Postgres { url }) => found(Health::Passed, &format!("{url} answers")),
        Ok(DatabaseReport::Unnamed) => found(Health::Warn, "it is PostgreSQL, and no URL is set")
            .with_hint("A node needs `url` under [database], or HOLDBAY_DATABASE_URL."),
        Err(error) => return vec![Diagnosis::failed("database", &error)],
    };
    std::iter::once(database).chain(nodes(&data.nodes())).collect()
}

fn nodes(nodes: &[NodeRecord]) -> Option<Diagnosis> {
    let first = nodes.first()?;
    let mut names: Vec<String> = nodes.iter().map(describe).collect();
    names.sort();
    let found = |health| Diagnosis::new("nodes", health, &names.join("\n"));
    let servers = || nodes.iter().filter(|node| node.kind.serves());
    let differs = |it: &NodeRecord| it.version != first.version || it.settings != first.settings;
    Some(if !nodes.iter().any(|node| node.kind.reviews()) {
        found(Health::Failed).with_hint("None of them does reviews. Start `holdbay worker`.")
    } else if nodes.iter().any(differs) {
        found(Health::Failed).with_hint(
            "They differ, so a verdict depends on who gives it. Restart them with the same \
             version and settings.",
        )
    } else if servers().count() > 1 && servers().any(|node| node.public_url.is_none()) {
        found(Health::Warn).with_hint("Set `public_url` under [server] to the balancer's address.")
    } else {
        found(Health::Passed)
    })
}

fn describe(node: &NodeRecord) -> String {
    let kind = match node.kind {
        NodeKind::Server => "server",
        NodeKind::ServerWithoutReviews => "server without reviews",
        NodeKind::Worker => "worker",
    };
    format!("{kind} on {}, version {}, settings {}", node.host, node.version, node.settings)
}
