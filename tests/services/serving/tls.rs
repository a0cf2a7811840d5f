//! The server's own TLS.

use std::fs;
use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::time::Duration;

use tempfile::TempDir;

use super::afar::Afar;
use super::authority::{Authority, ECDSA};
use super::free_port;
use crate::support::{Machine, Run, Server, World, wait_until};

/// The first bytes of a record that holds a client's hello.
const START_OF_HELLO: &[u8] = b"\x16\x03\x01\x02\x00\x01";

struct Site {
    world: World,
    authority: Authority,
    port: u16,
    url: String,
}

impl Site {
    /// The certificate names `localhost`, and no address. `more` goes under `[server]`.
    fn new(more: &str) -> Self {
        let (mut world, port) = (World::new(), free_port());
        let authority = Authority::new(&world.path("tls"));
        authority.issue("server", ECDSA, "localhost");
        let url = format!("https://localhost:{port}");
        world.restart_with_settings(&format!(
            "[server]\nreview_wait = '5m'\npublic_url = '{url}'\n{more}
             [tls]\nlisten = '{port}'\ncertificate = 'tls/server.pem'\nkey = 'tls/server.key'"
        ));
        Self { world, authority, port, url }
    }

    fn is_trusted_under(&self, authority: &Authority) -> bool {
        let reply = authority.client().get(format!("{}/healthz", self.url)).send();
        reply.is_ok_and(|reply| reply.status().is_success())
    }

    fn sent(&self, bytes: &[u8]) -> TcpStream {
        let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port)).unwrap();
        // It only ends a story that would otherwise hang.
        stream.set_read_timeout(Some(Duration::from_secs(90))).unwrap();
        stream.write_all(bytes).unwrap();
        stream
    }
}

#[test]
fn people_and_agents_work_over_it_and_those_on_its_machine_need_no_certificate() {
    let Site { world, authority, url, .. } = Site::new("");
    assert!(world.server.sign_in_link.starts_with(&format!("{url}/login#")));
    assert!(!world.log().contains("is not for the host"));
    Afar::works(&world, &authority, &url);

    let (_, commit) = world.pushed("near");
    world.holdbay(&format!("promote 3 --approve {commit}")).ok();
    let mut run = world.command();
    run.args("run app near --config settings.toml --read-only ~/tls -- cat".split(' '));
    Run::of(run.arg(authority.file("server.key"))).fails().omits("PRIVATE KEY");
}

#[test]
fn links_stay_encrypted_for_a_caller_who_came_by_another_name() {
    let site = Site::new("");
    let request = site.authority.client().post(format!("{}/api/v1/tasks", site.url));
    let request = request.header("host", "holdbay.internal").bearer_auth(site.world.owner_token());
    let task = request.body(r#"{"repo": "app", "name": "fix"}"#).send().unwrap().text().unwrap();
    assert!(task.contains(r#""https://agent:"#) && task.contains("@holdbay.internal/git/app.git"));
}

#[test]
fn a_renewal_is_taken_up_once_both_of_its_files_are_there() {
    let site = Site::new("");
    let next = Authority::new(&site.world.path("next"));
    next.issue("server", "rsa:2048", "localhost");
    let install = |name| fs::copy(next.file(name), site.authority.file(name)).unwrap();

    install("server.pem");
    wait_until("the log has the mismatch", || {
        site.world.log().contains("is not that of the first")
    });
    assert!(site.is_trusted_under(&site.authority) && !site.is_trusted_under(&next));
    install("server.key");
    wait_until("the new one is served", || site.is_trusted_under(&next));
    assert!(!site.is_trusted_under(&site.authority));
}

#[test]
fn handshakes_that_stall_hold_up_nobody_and_plain_http_gets_no_answer() {
    let site = Site::new("");
    let _stalled: Vec<_> = (0..40).map(|_| site.sent(START_OF_HELLO)).collect();
    assert!(site.is_trusted_under(&site.authority));
    assert!(!site.world.log().contains("handshake stalled"));

    let mut reply = Vec::new();
    site.sent(b"GET /healthz HTTP/1.1\r\nHost: here\r\n\r\n").read_to_end(&mut reply).ok();
    assert!(!reply.starts_with(b"HTTP"));
}

#[test]
fn a_handshake_that_stalls_is_ended() {
    let site = Site::new("idle_timeout = '1s'");
    for mut stream in [site.sent(b""), site.sent(START_OF_HELLO)] {
        assert_eq!(stream.read(&mut [0]).unwrap(), 0);
    }
}

/// A folder with a pair of files, `server.pem` and `server.key`, and no data yet.
fn unused_home() -> (TempDir, Machine, Authority) {
    let home = tempfile::tempdir().unwrap();
    let (machine, authority) = (Machine(home.path().to_owned()), Authority::new(home.path()));
    authority.issue("server", ECDSA, "localhost");
    (home, machine, authority)
}

fn write_settings(machine: &Machine, public_url: &str, certificate: &str, key: &str) {
    let tls = format!("[tls]\nlisten = '0'\ncertificate = '{certificate}'\nkey = '{key}'");
    let settings = format!("[server]\npublic_url = '{public_url}'\n{tls}");
    fs::write(machine.0.join("holdbay.toml"), settings).unwrap();
}

const SERVE: &str = "serve --data data --listen 0 --config holdbay.toml";

#[test]
fn a_file_that_cannot_serve_is_explained_before_anything_is_made() {
    let (home, machine, authority) = unused_home();
    authority.issue("other", ECDSA, "localhost");
    authority.issue("weak", "rsa:1024", "localhost");
    authority.openssl("pkey -in server.key -out locked.key -aes128 -passout pass:word");
    authority.openssl("ec -in server.key -out locked-old.key -aes128 -passout pass:word");
    authority.openssl("x509 -in server.pem -out server.der -outform der");
    let key = fs::read_to_string(authority.file("server.key")).unwrap();
    fs::write(authority.file("cut.key"), &key[..120]).unwrap();

    for (certificate, key_file, words) in [
        ("none.pem", "server.key", "Check `certificate` under [tls]"),
        ("server.pem", "none.key", "Check `key` under [tls]"),
        ("server.key", "server.pem", "server.key holds no whole certificate"),
        ("server.der", "server.key", "server.der holds no whole certificate in PEM"),
        ("server.pem", "server.pem", "server.pem holds no whole private key"),
        ("server.pem", "cut.key", "cut.key holds no whole private key"),
        ("server.pem", "other.key", "other.key is not that of the first certificate"),
        ("server.pem", "locked.key", "locked.key is encrypted"),
        ("server.pem", "locked-old.key", "locked-old.key is encrypted"),
        ("weak.pem", "weak.key", "RSA of at least 2048 bits"),
    ] {
        write_settings(&machine, "https://localhost", certificate, key_file);
        machine.holdbay(SERVE).exits(2).says(words).omits(key.lines().nth(1).unwrap());
    }
    write_settings(&machine, "http://localhost", "server.pem", "server.key");
    machine.holdbay(SERVE).exits(2).says("needs an https `public_url`");
    assert!(!home.path().join("data").exists());
}

#[test]
fn one_file_for_both_as_windows_saves_it_will_do_and_another_name_gets_a_warning() {
    let (home, machine, authority) = unused_home();
    authority.openssl("ec -in server.key -out old-form.key");
    let both =
        ["old-form.key", "server.pem"].map(|it| fs::read_to_string(authority.file(it)).unwrap());
    let text = format!("\u{feff}{}", both.concat().replace('\n', "\r\n"));
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    fs::write(authority.file("both.pem"), utf16).unwrap();
    write_settings(&machine, "https://holdbay.example", "both.pem", "both.pem");

    let log = home.path().join("log");
    let _server = Server::start(machine.command().args(SERVE.split(' ')), &log);
    assert!(fs::read_to_string(log).unwrap().contains("is not for the host in public_url"));
}
