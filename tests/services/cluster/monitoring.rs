//! What a monitor and a load balancer learn from each node.

use reqwest::blocking::{Client, Response};

use super::{database, leave_reviews, node};
use crate::support::{World, postgres, wait_until};

fn get(url: &str, token: &str) -> Response {
    let client = Client::builder().no_proxy().tls_certs_only([]).timeout(None).build().unwrap();
    client.get(url).bearer_auth(token).send().unwrap()
}

#[test]
fn a_worker_offers_its_health_and_its_own_metrics_and_no_api() {
    let mut world = World::new();
    leave_reviews(&mut world);
    let worker = node(&world, "worker", "worker");
    let (_, metrics) = worker.greeting.trim_end().split_once("Metrics: ").unwrap();
    let (url, owner) = (metrics.trim_end_matches("/metrics"), world.owner_token());
    let (agent, _) = world.pushed("fix");

    let reviewed = r#"holdbay_reviews_total{check="rules",status="passed"} 1"#;
    assert!(get(metrics, &owner).text().unwrap().contains(reviewed));
    assert!(!world.page("/metrics").contains(reviewed));
    for (route, token, status) in [
        ("readyz", "", 200),
        ("metrics", "", 401),
        ("metrics", &agent.token, 403),
        ("api/v1/changes", &owner, 404),
    ] {
        assert_eq!(get(&format!("{url}/{route}"), token).status(), status, "{route}");
    }
    world.holdbay("worker --listen 0.0.0.0:0").exits(2).says("--allow-cleartext");
}

#[test]
fn a_node_is_alive_and_not_ready_while_it_has_no_database() {
    let world = World::new();
    let probe = |route: &str| get(&format!("{}/{route}", world.server.url), "").text().unwrap();
    let (server, name) = database(&world).url.rsplit_once('/').unwrap();
    let run = |statement: &str| postgres::run(&format!("{server}/postgres"), statement).unwrap();

    run(&format!("ALTER DATABASE {name} ALLOW_CONNECTIONS false"));
    run(&format!(
        "SELECT pg_terminate_backend(pid)::text FROM pg_stat_activity WHERE datname = '{name}'"
    ));
    wait_until("it is not ready", || probe("readyz") == "not ready: database\n");
    assert_eq!(probe("healthz"), "ok\n");

    run(&format!("ALTER DATABASE {name} ALLOW_CONNECTIONS true"));
    wait_until("it is ready again", || probe("readyz") == "ok\n");
}
