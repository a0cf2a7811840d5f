//! A task calls a service through the gateway, and never holds its key.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::thread;

use axum::Router;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::routing::get;
use reqwest::Method;

use super::{KEY, call, granted, with_grant};
use crate::support::{HttpForge, Listener};

#[test]
fn the_service_gets_the_real_key_and_nothing_of_the_agents() {
    let service = Listener::start();
    let world = with_grant(&service.url("/api/"), "");
    let agent = granted(&world);
    let token = &agent.token;

    let request = call(&world, &agent, Method::POST, &format!("/v1/messages?a=%2F&key={token}"))
        .header("authorization", "Bearer mine")
        .header("cookie", "session=1")
        .header("x-http-method-override", "DELETE")
        .header("x_original_url", "/admin")
        .header("x-other-key", token)
        .header("range", "bytes=0-3")
        .header("model-version", "2");
    let reply = request.body("Hello").send().unwrap();
    assert_eq!(reply.text().unwrap(), "/api/v1/messages?a=%2F");

    let [heard] = service.wait_for("/api/v1/messages");
    assert_eq!([heard.header("x-api-key"), heard.header("model-version")], [KEY, "2"]);
    assert_eq!([&heard.body, heard.header("content-length")], ["Hello", "5"]);
    for name in ["authorization", "cookie", "x-http-method-override", "x_original_url", "range"] {
        assert_eq!(heard.header(name), "", "{name}");
    }
    assert!(!format!("{heard:?}").contains(token));
    assert!(!world.has_recorded(KEY));
}

#[test]
fn the_token_is_taken_wherever_an_sdk_puts_a_key() {
    let service = Listener::start();
    let world = with_grant(&service.url(""), "");
    let token = granted(&world).token;
    let get =
        |query: &str| world.request(Method::GET, &format!("/grants/model/v1/messages{query}"));

    for request in [
        get("").bearer_auth(&token),
        get("").basic_auth("me", Some(&token)),
        get("").header("x-goog-api-key", &token),
        get("").header("authorization", format!("token {token}")),
        get(&format!("?key={token}")),
    ] {
        assert_eq!(request.send().unwrap().status(), 200);
    }
    assert_eq!(get("").send().unwrap().status(), 401);
    assert_eq!(get("").bearer_auth(world.owner_token()).send().unwrap().status(), 401);
    assert_eq!(service.requests("/v1/messages").len(), 5);
}

#[test]
fn only_its_task_its_methods_and_its_paths_get_through() {
    let service = Listener::start();
    let world = with_grant(&service.url(""), "");
    let (agent, other) = (granted(&world), world.agent("other"));
    // Raw, since a client would tidy these paths.
    let refusal = |token: &str, line: &str, header: &str| {
        let mut stream = TcpStream::connect(&world.server.url["http://".len()..]).unwrap();
        let head = format!("x-api-key: {token}\r\nhost: a\r\n{header}connection: close");
        write!(stream, "{line} HTTP/1.1\r\n{head}\r\n\r\n").unwrap();
        let reply = std::io::read_to_string(stream).unwrap();
        assert!(reply.starts_with("HTTP/1.1 403"), "{line}: {reply}");
        reply
    };

    assert!(refusal(&other.token, "GET /grants/model/v1/messages", "").contains("--grant"));
    refusal(&agent.token, "GET /grants/model/v1/messages", "sec-fetch-dest: script\r\n");
    for line in [
        "DELETE /grants/model/v1/messages",
        "GET /grants/model",
        "GET /grants/model/v1/messages-admin",
        "GET /grants/model/v1/messages/../keys",
        "GET /grants/model/v1/messages/%2e%2e/keys",
        "GET /grants/model/v1/messages/..%2Fkeys",
        "POST /grants/model/v1/messages?%5Fmethod=DELETE",
    ] {
        assert!(refusal(&agent.token, line, "").contains("allows GET, POST under /v1/messages"));
    }
    assert!(service.requests("/v1/messages").is_empty() && service.requests("/v1/keys").is_empty());
    world.holdbay("show 1").ok().says("DELETE /grants/model/v1/messages: the grant does not allow");
}

#[test]
fn an_upload_that_is_denied_gets_its_reason_and_not_a_broken_connection() {
    let world = with_grant("https://model.example", "");
    let (token, body) = (granted(&world).token, vec![b'x'; 32 << 20]);
    let mut stream = TcpStream::connect(&world.server.url["http://".len()..]).unwrap();
    let head = format!("x-api-key: {token}\r\nconnection: close\r\ncontent-length: {}", body.len());
    write!(stream, "POST /grants/model/v1/files HTTP/1.1\r\nhost: a\r\n{head}\r\n\r\n").unwrap();
    stream.write_all(&body).unwrap();
    assert!(std::io::read_to_string(stream).unwrap().contains("allows GET, POST under"));
}

#[test]
fn a_reply_brings_back_no_key_and_cannot_act_as_our_page() {
    let echo = async |uri: Uri, headers: HeaderMap| {
        let key = headers["x-api-key"].to_str().unwrap().to_owned();
        let encoding = uri.query().unwrap_or("identity").to_owned();
        let own = [("location", "/v1/messages/next"), ("content-type", "text/html")];
        let harmful = [("set-cookie", "a=b"), ("content-security-policy", "default-src *")];
        let echoed = [("x-seen", format!("key {key}")), ("content-encoding", encoding)];
        (StatusCode::FOUND, own, harmful, echoed, format!("<script>{key}</script>"))
    };
    let service = HttpForge::serve(Router::new().route("/v1/messages", get(echo)));
    let world = with_grant(&service.url, "");
    let agent = granted(&world);

    let reply = call(&world, &agent, Method::GET, "/v1/messages").send().unwrap();
    let (headers, stars) = (reply.headers().clone(), "*".repeat(KEY.len()));
    assert_eq!(reply.status(), 302);
    assert_eq!(reply.text().unwrap(), format!("<script>{stars}</script>"));
    assert_eq!(headers["x-seen"], format!("key {stars}"));
    assert_eq!(headers["content-security-policy"], "sandbox; default-src 'none'");
    assert_eq!(headers["content-disposition"], "attachment");
    assert!(!headers.contains_key("set-cookie"));

    let compressed = call(&world, &agent, Method::GET, "/v1/messages?br").send().unwrap();
    assert_eq!(compressed.status(), 502);
}

#[test]
fn a_redirect_and_a_link_to_the_next_page_lead_back_through_the_grant() {
    let first_page = async |headers: HeaderMap| {
        let host = headers["host"].to_str().unwrap();
        let next = format!(r#"<http://{host}/api/v1/messages?page=2>; rel="next""#);
        (StatusCode::FOUND, [("location", "/api/v1/messages/1".to_owned()), ("link", next)])
    };
    let service = HttpForge::serve(Router::new().route("/api/v1/messages", get(first_page)));
    let world = with_grant(&format!("{}/api", service.url), "");

    let reply = call(&world, &granted(&world), Method::GET, "/v1/messages").send().unwrap();
    let grant = format!("{}/grants/model", world.server.url);
    assert_eq!(reply.headers()["location"], format!("{grant}/v1/messages/1"));
    assert_eq!(reply.headers()["link"], format!(r#"<{grant}/v1/messages?page=2>; rel="next""#));
}

#[test]
fn events_come_as_they_are_sent_and_stop_with_the_task() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let world = with_grant(&format!("http://{}", listener.local_addr().unwrap()), "");
    let agent = granted(&world);
    // It sends one event, and never ends its reply.
    let service = thread::spawn(move || {
        let mut stream = BufReader::new(listener.accept().unwrap().0);
        stream.by_ref().lines().find(|line| line.as_ref().unwrap().is_empty());
        let reply = "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n\r\ndata: one\n\n";
        stream.get_mut().write_all(reply.as_bytes()).unwrap();
        stream.read_to_end(&mut Vec::new()).ok();
    });

    let mut reply = call(&world, &agent, Method::GET, "/v1/messages").send().unwrap();
    let mut event = [0; 11];
    reply.read_exact(&mut event).unwrap();
    assert_eq!(&event, b"data: one\n\n");

    world.holdbay("task revoke 1").ok();
    assert!(reply.read_to_end(&mut Vec::new()).is_err(), "half a reply must not look whole");
    service.join().unwrap();
    assert_eq!(call(&world, &agent, Method::GET, "/v1/messages").send().unwrap().status(), 401);
}

#[test]
fn a_service_that_is_away_is_named() {
    let closed = TcpListener::bind("127.0.0.1:0").unwrap();
    let world = with_grant(&format!("http://{}", closed.local_addr().unwrap()), "");
    let agent = granted(&world);
    let hang_up = thread::spawn(move || drop(closed.accept()));

    let reply = call(&world, &agent, Method::GET, "/v1/messages").send().unwrap();
    assert_eq!(reply.status(), 502);
    assert!(reply.text().unwrap().contains("the service behind model cannot be reached"));
    hang_up.join().unwrap();
}
