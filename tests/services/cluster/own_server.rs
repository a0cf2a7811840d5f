//! A PostgreSQL of one story's own, which demands TLS and a password, and can be restarted.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::{PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, geteuid, kill_process};
use tempfile::TempDir;

use crate::support::{Run, Server, World, isolated, postgres, random_text, wait_until};

struct OwnServer {
    folder: TempDir,
    port: u16,
    password: String,
    process: Option<Child>,
}

impl OwnServer {
    fn new() -> Self {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        // With what a URL could not hold as it is.
        let password = format!("{}@/%41#", random_text(20));
        let mut server =
            Self { folder: tempfile::tempdir().unwrap(), port, password, process: None };
        let folder = server.folder.path();
        fs::set_permissions(folder, fs::Permissions::from_mode(0o755)).unwrap();
        chown(folder, other_user(), None).unwrap();
        fs::write(folder.join("password"), &server.password).unwrap();
        let certify = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 \
                       -subj /CN=db -addext subjectAltName=IP:127.0.0.1 \
                       -addext basicConstraints=CA:FALSE";
        for name in ["own", "other"] {
            let line = format!("{certify} -keyout {name}.key -out {name}.pem");
            Run::of(&mut server.command("openssl", &line)).ok();
        }
        let init = "-D data --username holdbay --pwfile password -E UTF8 --no-locale --no-sync";
        Run::of(&mut server.command(&program("initdb"), init)).ok();
        fs::write(folder.join("data/pg_hba.conf"), "hostssl all all all scram-sha-256\n").unwrap();
        server.start();
        server
    }

    fn command(&self, program: &str, line: &str) -> Command {
        let mut command = isolated(program, self.folder.path());
        if let Some(user) = other_user() {
            command.uid(user);
        }
        command.args(line.split_whitespace());
        command
    }

    fn url(&self, certificate: &str) -> String {
        let (port, folder) = (self.port, self.folder.path().display());
        let tls = format!("sslmode=verify-full&sslrootcert={folder}/{certificate}.pem");
        format!("postgres://holdbay@127.0.0.1:{port}/postgres?{tls}")
    }

    fn start(&mut self) {
        let line = format!(
            "-D data -h 127.0.0.1 -p {} -c unix_socket_directories= -c fsync=off \
             -c ssl=on -c ssl_cert_file=../own.pem -c ssl_key_file=../own.key",
            self.port
        );
        let mut postgres = self.command(&program("postgres"), &line);
        self.process = Some(postgres.stderr(Stdio::null()).spawn().unwrap());
        let mut url = url::Url::parse(&self.url("own")).unwrap();
        url.query_pairs_mut().append_pair("password", &self.password);
        wait_until("PostgreSQL answers", || postgres::run(url.as_str(), "SELECT ''").is_ok());
    }

    /// As a crash would.
    fn stop(&mut self) {
        if let Some(mut process) = self.process.take() {
            kill_process(Pid::from_child(&process), Signal::QUIT).unwrap();
            process.wait().unwrap();
        }
    }
}

impl Drop for OwnServer {
    fn drop(&mut self) {
        self.stop();
    }
}

fn program(name: &str) -> String {
    let folder = std::env::var("HOLDBAY_TEST_POSTGRES_PROGRAMS");
    format!("{}/{name}", folder.expect("tests/services/run finds PostgreSQL's programs"))
}

/// PostgreSQL refuses to run as root.
fn other_user() -> Option<u32> {
    let id = || Run::of(Command::new("id").args(["-u", "postgres"])).ok().line().parse().unwrap();
    geteuid().is_root().then(id)
}

#[test]
fn a_database_behind_tls_and_a_password_is_used_and_its_restart_heals() {
    let (mut database, mut world) = (OwnServer::new(), World::on(None, ""));
    world.server.kill();
    fs::remove_dir_all(world.path("data")).unwrap();
    let serve = |world: &World, url: &str, password: &str| {
        let table = format!("[database]\nurl = '{url}'\npassword = {{ env = 'DB_SECRET' }}");
        fs::write(world.path("own.toml"), format!("[server]\nreview_wait = '5m'\n{table}"))
            .unwrap();
        let mut serve = world.command();
        serve.args("serve --listen 0 --config own.toml".split(' '));
        serve.env("DB_SECRET", password).env("HOLDBAY_LOG", "trace");
        serve
    };
    let (url, password) = (database.url("own"), database.password.clone());
    let secret = &password[..20];
    let refusal = |url: &str, password: &str| {
        Run::of(&mut serve(&world, url, password)).exits(2).omits(secret)
    };
    refusal(&database.url("other"), &password).says("certificate");
    refusal(&url, secret).says("password authentication failed");
    world.server = Server::start(&mut serve(&world, &url, &password), &world.path("server.log"));

    let record = format!("env >{}; echo token", world.path("environment").display());
    let add = ["repo", "add", "app", "http://127.0.0.1:0/app.git", "--forge", "git"];
    Run::of(world.command().args(add).args(["--token-command", &record])).fails();
    let environment = fs::read_to_string(world.path("environment")).unwrap();
    assert!(environment.contains("HOLDBAY_LOG") && !environment.contains(secret));

    world.holdbay("repo add app forge.git").ok();
    let (agent, commit) = world.pushed("fix");
    let waiting = agent.starts_waiting(&world);
    database.stop();
    wait_until("the node has tried in vain", || world.log().contains("cannot reach the database"));
    world.holdbay("list").exits(2).says("has lost its connection to the database");
    database.start();
    wait_until("it is back", || world.log().contains("the database is back"));
    world.holdbay(&format!("promote 1 --approve {commit}")).ok();
    waiting.ends_with("promoted");
    assert!(!world.log().contains(secret));
}
