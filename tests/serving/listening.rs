//! Where the server listens, how long it waits for a request, and whom it takes for the client.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use reqwest::Method;

use crate::support::{Machine, Server, World, wait_until};

const HALF_A_HEAD: &str = "GET /healthz HTTP/1.1\r\nHost: here\r\n";

fn sent(world: &World, text: &str) -> TcpStream {
    let mut stream = TcpStream::connect(world.server.url.trim_start_matches("http://")).unwrap();
    stream.write_all(text.as_bytes()).unwrap();
    stream
}

/// The time limit only ends a story that would otherwise hang.
fn until_closed(mut stream: TcpStream) -> String {
    stream.set_read_timeout(Some(Duration::from_secs(90))).unwrap();
    let mut reply = String::new();
    stream.read_to_string(&mut reply).unwrap();
    reply
}

#[test]
fn beyond_loopback_in_the_clear_is_refused_before_anything_is_made() {
    let home = tempfile::tempdir().unwrap();
    let machine = Machine(home.path().to_owned());
    fs::write(home.path().join("open.toml"), "[server]\nlisten = '0.0.0.0:0'").unwrap();
    for how in
        ["--listen 0.0.0.0:0", "--listen [::]:0", "--config open.toml", "--demo --listen 0.0.0.0:0"]
    {
        let refusal = machine.holdbay(&format!("serve --data data {how}")).exits(2);
        refusal.says("beyond loopback and in the clear").says("[tls]").says("--allow-cleartext");
        assert!(!home.path().join("data").exists());
    }
}

#[test]
fn a_flag_or_a_setting_allows_it_and_the_log_warns() {
    for how in ["--allow-cleartext", "--config allowed.toml"] {
        let home = tempfile::tempdir().unwrap();
        let (machine, log) = (Machine(home.path().to_owned()), home.path().join("log"));
        fs::write(home.path().join("allowed.toml"), "[server]\nallow_cleartext = true").unwrap();
        let line = format!("serve --data data --listen 0.0.0.0:0 {how}");
        let server = Server::start(machine.command().args(line.split(' ')), &log);
        assert!(server.url.starts_with("http://127.0.0.1:"));
        machine.holdbay("list --data data").ok();
        assert!(fs::read_to_string(log).unwrap().contains("beyond loopback in the clear"));
    }
}

#[test]
fn connections_that_stall_hold_up_no_request_and_no_stop() {
    let mut world = World::new();
    let silent: Vec<_> = (0..40).map(|_| sent(&world, "")).collect();
    let mut slow = sent(&world, HALF_A_HEAD);
    world.pushed("fix");
    slow.write_all(b"Connection: close\r\n\r\n").unwrap();
    assert!(until_closed(slow).ends_with("ok\n"));

    assert_eq!(world.server.stop().code(), Some(0));
    assert!(silent.into_iter().all(|stream| until_closed(stream).is_empty()));
}

#[test]
fn a_connection_with_no_whole_request_is_closed_and_one_that_awaits_its_reply_is_not() {
    let mut world = World::new();
    let (agent, _) = world.pushed("fix");
    world.restart_with_settings("[server]\nidle_timeout = '2s'");
    let wait = format!(
        "GET /api/v1/agent/wait?timeout=3s HTTP/1.1\r\nHost: here\r\nAuthorization: Bearer {}\r\n\r\n",
        agent.token
    );
    let [silent, slow, waiting] = ["", HALF_A_HEAD, &wait].map(|text| sent(&world, text));
    assert_eq!(until_closed(silent), "");
    assert!(!until_closed(slow).contains("200 OK"));
    assert!(until_closed(waiting).contains(r#""reason":"timeout""#));
}

#[test]
fn a_peer_that_stops_reading_loses_its_connection() {
    let world = World::without_repo("[limits]\nstall_time = '2s'");
    // Many times what the two sockets can hold.
    let _deaf =
        sent(&world, &"GET /api/v1/openapi.json HTTP/1.1\r\nHost: here\r\n\r\n".repeat(500));
    wait_until("it is being answered", || world.log().contains("openapi.json"));
    let only_the_scrapes = "\nholdbay_http_connections 1\n";
    wait_until("it is dropped", || world.page("/metrics").contains(only_the_scrapes));
}

#[test]
fn a_forwarded_address_counts_only_as_far_as_trusted_proxies_vouch_for_it() {
    let client_of = |world: &World, lines: &[&str]| {
        let request = world.request(Method::GET, "/healthz");
        lines.iter().fold(request, |it, line| it.header("x-forwarded-for", *line)).send().unwrap();
        let log = world.log();
        let line = log.lines().rfind(|line| line.contains("/healthz")).unwrap();
        line.split_once("client=").unwrap().1.to_owned()
    };
    let mut world = World::without_repo("");
    assert_eq!(client_of(&world, &["192.0.2.1"]), "127.0.0.1");

    world.restart_with_settings("[server]\ntrusted_proxies = ['127.0.0.1', '10.0.0.0/8']");
    for (lines, client) in [
        (&[][..], "127.0.0.1"),
        (&["192.0.2.1"], "192.0.2.1"),
        (&["198.51.100.1, 192.0.2.1, 10.1.2.3"], "192.0.2.1"),
        (&["198.51.100.1", "192.0.2.1:5000", "::ffff:10.1.2.3"], "192.0.2.1"),
        (&["[2001:db8::1]:443"], "2001:db8::1"),
        (&["192.0.2.1, unknown, 10.1.2.3"], "10.1.2.3"),
    ] {
        assert_eq!(client_of(&world, lines), client, "{lines:?}");
    }
}

#[test]
fn the_cookie_is_named_for_the_public_port_and_not_for_the_nodes_own() {
    let world = World::without_repo("[server]\npublic_url = 'https://holdbay.example'");
    assert!(world.follow(&world.server.sign_in_link).unwrap().cookie.starts_with("holdbay_443="));
}
