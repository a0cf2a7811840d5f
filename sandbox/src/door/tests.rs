//! The door against listeners of the tests' own, in raw HTTP so that no client tidies a request.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::Mutex;

use async_trait::async_trait;
use tokio::io::AsyncReadExt;
use tokio::net::TcpListener;

use super::*;

/// Answers each connection with the first thing that it was sent.
struct Echo {
    address: SocketAddr,
    heard: Arc<Mutex<Vec<String>>>,
}

impl Echo {
    async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let echo = Self { address: listener.local_addr().unwrap(), heard: Arc::default() };
        let heard = echo.heard.clone();
        tokio::spawn(async move {
            while let Ok((mut stream, _)) = listener.accept().await {
                let mut request = vec![0; BUFFER];
                let length = stream.read(&mut request).await.unwrap();
                let request = String::from_utf8_lossy(&request[..length]);
                heard.lock().unwrap().push(request.to_string());
                let reply = format!("HTTP/1.1 200 OK\r\n\r\n{request}");
                stream.write_all(reply.as_bytes()).await.ok();
            }
        });
        echo
    }

    fn name(&self) -> String {
        format!("localhost:{}", self.address.port())
    }

    fn heard(&self) -> String {
        self.heard.lock().unwrap().concat()
    }
}

#[derive(Debug)]
struct Forgetful;

#[async_trait]
impl Witness for Forgetful {
    async fn connecting(&self, _: &Destination) -> Result<(), String> {
        Err("the disk is full".to_owned())
    }

    async fn denied(&self, _: &Denial) {}

    fn how_to_allow(&self, _: &str) -> String {
        String::new()
    }
}

fn host(variables: &[(&str, &str)]) -> Host {
    let environment: BTreeMap<_, _> =
        variables.iter().map(|(name, value)| (name.into(), value.into())).collect();
    Host { program: "holdbay".into(), environment, private: Vec::new() }
}

fn list(entries: &[&str]) -> AllowList {
    AllowList::parse(entries).unwrap()
}

fn door(allowed: &[&str], private: &[&str]) -> (Door, Arc<DenialLog>) {
    let log = Arc::new(DenialLog::new("Add --allow {entry}."));
    (Door::new(list(allowed), list(private), &host(&[]), log.clone()), log)
}

async fn knock(door: &Door, request: &str) -> UnixStream {
    let (mut inside, outside) = UnixStream::pair().unwrap();
    tokio::spawn(door.clone().serve(outside));
    inside.write_all(request.as_bytes()).await.unwrap();
    inside
}

async fn rest_of(mut stream: UnixStream) -> String {
    let mut reply = Vec::new();
    stream.read_to_end(&mut reply).await.unwrap();
    String::from_utf8_lossy(&reply).into_owned()
}

async fn get(door: &Door, target: &str) -> String {
    let headers = "Host: inside:1\r\nCookie: a=b\r\nConnection: close\r\n";
    rest_of(knock(door, &format!("GET {target} HTTP/1.1\r\n{headers}\r\n")).await).await
}

/// The head of the reply, and the tunnel if there is one.
async fn connect(door: &Door, target: &str) -> (String, UnixStream) {
    let mut stream = knock(door, &format!("CONNECT {target} HTTP/1.1\r\n\r\n")).await;
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        head.push(stream.read_u8().await.unwrap().into());
    }
    (head, stream)
}

fn client_hello(name: &'static str) -> Vec<u8> {
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let config = rustls::ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_root_certificates(rustls::RootCertStore::empty())
        .with_no_client_auth();
    let mut hello = Vec::new();
    let client = rustls::ClientConnection::new(Arc::new(config), name.try_into().unwrap());
    client.unwrap().write_tls(&mut hello).unwrap();
    hello
}

#[tokio::test]
async fn an_open_route_reaches_the_gateway_under_its_prefix() {
    let gateway = Echo::start().await;
    let url = format!("http://{}/holdbay/", gateway.address);
    let door = door(&[], &[]).0.with_gateway(&url, &["/git/a.git"]).unwrap();

    assert!(get(&door, "/git/a.git/info/refs?service=x").await.starts_with("HTTP/1.1 200"));
    let heard = gateway.heard();
    assert!(heard.starts_with("GET /holdbay/git/a.git/info/refs?service=x "), "{heard}");
    assert!(heard.contains("holdbay-door: inside:1\r\n"), "{heard}");
    assert!(!heard.contains("cookie") && !heard.contains("transfer-encoding"), "{heard}");
}

#[tokio::test]
async fn no_spelling_of_another_route_reaches_the_gateway() {
    let gateway = Echo::start().await;
    let (door, log) = door(&[], &[]);
    let door = door.with_gateway(&format!("http://{}", gateway.address), &["/mcp"]).unwrap();

    for path in ["/", "/login", "/mcpx", "/mcp/../login", "/mcp/%2e%2e/login", "/mcp/..%2flogin"] {
        assert!(get(&door, path).await.starts_with("HTTP/1.1 403"), "{path}");
    }
    assert!(get(&door, &format!("http://{}/mcp", gateway.address)).await.contains(" 403 "));
    assert_eq!(gateway.heard(), "");
    assert!(log.to_text().contains("/login was denied: it is not one of the gateway's routes"));
}

#[tokio::test]
async fn a_host_that_is_not_allowed_is_denied_with_the_way_to_allow_it() {
    let site = Echo::start().await;
    let name = site.name();
    let (door, log) = door(&["localhost:1"], &[&name]);

    let words = format!("{name} was denied: it is not on the allow-list. Add --allow {name}.");
    assert!(connect(&door, &name).await.0.starts_with(&format!("HTTP/1.1 403 Holdbay: {words}")));
    assert!(get(&door, &format!("http://{name}/")).await.ends_with(&format!("{words}\n")));
    assert_eq!((log.to_text(), site.heard()), (format!("{words}\n"), String::new()));
}

#[tokio::test]
async fn an_allowed_host_with_a_private_address_needs_the_operators_word() {
    let site = Echo::start().await;
    let (name, address) = (site.name(), site.address.to_string());
    let (door, _) = door(&[&name, &address], &[]);

    for target in [name, address, format!("2130706433:{}", site.address.port())] {
        assert!(connect(&door, &target).await.0.contains("it has a private address"), "{target}");
    }
    assert_eq!(site.heard(), "");
}

#[tokio::test]
async fn plain_http_goes_to_the_host_in_the_url_whatever_the_header_says() {
    let site = Echo::start().await;
    let name = site.name();
    let (door, _) = door(&[&name], &[&name]);

    let reply = get(&door, &format!("http://{name}/simple/?a=1")).await;
    assert!(reply.contains("GET /simple/?a=1 HTTP/1.1\r\n"), "{reply}");
    assert!(site.heard().contains(&format!("host: {name}\r\n")), "{reply}");
}

#[tokio::test]
async fn a_tunnel_carries_tls_only_for_the_host_that_it_was_opened_to() {
    let site = Echo::start().await;
    let name = site.name();
    let (door, log) = door(&[&name], &[&name]);
    let greet = async |hello: &[u8]| {
        let (head, mut tunnel) = connect(&door, &name).await;
        assert!(head.starts_with("HTTP/1.1 200"), "{head}");
        tunnel.write_all(hello).await.unwrap();
        rest_of(tunnel).await
    };

    assert_eq!(greet(&client_hello("Other.example")).await, "");
    assert!(log.to_text().starts_with("Other.example:"));
    assert_eq!(greet(b"\x16\x03\x01\x00\x04\x01\x00\x00\x00").await, "");
    assert!(greet(&client_hello("LocalHost")).await.contains("LocalHost"));
    assert!(greet(b"SSH-2.0-test\r\n").await.ends_with("SSH-2.0-test\r\n"));
    assert!(!site.heard().contains("Other.example"));
}

#[tokio::test]
async fn a_connection_that_cannot_be_recorded_is_refused() {
    let site = Echo::start().await;
    let name = site.name();
    let door = Door::new(list(&[&name]), list(&[&name]), &host(&[]), Arc::new(Forgetful));

    assert!(connect(&door, &name).await.0.contains("cannot be recorded: the disk is full"));
    assert!(get(&door, &format!("http://{name}/")).await.starts_with("HTTP/1.1 503"));
    assert_eq!(site.heard(), "");
}

#[tokio::test]
async fn the_machines_own_proxy_is_used_with_its_credential() {
    let proxy = Echo::start().await;
    let url = format!("http://me:secret@{}", proxy.address);
    let host = host(&[("HTTPS_PROXY", &url), ("http_proxy", &url)]);
    // A label that is too long for DNS, so that no look-up leaves this machine.
    let name = format!("{}.invalid", "a".repeat(64));
    let door = Door::new(list(&[&name]), list(&[]), &host, Arc::new(DenialLog::new("")));

    assert!(connect(&door, &format!("{name}:443")).await.0.starts_with("HTTP/1.1 200"));
    get(&door, &format!("http://{name}/a")).await;
    let heard = proxy.heard();
    assert!(heard.contains(&format!("CONNECT {name}:443 ")), "{heard}");
    assert!(heard.contains(&format!("GET http://{name}/a ")), "{heard}");
    assert_eq!(heard.matches("Basic bWU6c2VjcmV0").count(), 2, "{heard}");
}

#[tokio::test]
async fn a_flood_of_denials_is_counted() {
    let (door, log) = door(&[], &[]);
    for number in 0..53 {
        get(&door, &format!("/{number}")).await;
    }
    assert_eq!(log.to_text().lines().count(), 51);
    assert!(log.to_text().ends_with("Further requests that were denied: 3.\n"));
}
