//! The example in `examples/nginx/`, run by a real nginx.

use std::fs::{self, File};
use std::process::Child;

use rustix::process::{Pid, Signal, kill_process};

use super::afar::Afar;
use super::authority::{Authority, ECDSA};
use super::free_port;
use crate::support::{World, isolated, wait_until};

const EXAMPLE: &str = include_str!("../../../examples/nginx/holdbay.conf");

/// Around the example. It has no folder that it could write a body to, and so little patience that
/// a wait ends in an error unless the example gives it more.
const MAIN: &str = "
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
    access_log off;
    client_body_temp_path /dev/null;
    proxy_temp_path /dev/null;
    fastcgi_temp_path /dev/null;
    scgi_temp_path /dev/null;
    uwsgi_temp_path /dev/null;
    proxy_read_timeout 1s;
    include holdbay.conf;
}";

struct Nginx(Child);

impl Nginx {
    fn start(world: &World, authority: &Authority, port: u16) -> Self {
        let live = "/etc/letsencrypt/live/holdbay.example.org";
        let file = |name| authority.file(name).display().to_string();
        let changes = [
            ("127.0.0.1:7700", world.server.url.replace("http://", "")),
            ("listen 443", format!("listen 127.0.0.1:{port}")),
            (&format!("{live}/fullchain.pem"), file("server.pem")),
            (&format!("{live}/privkey.pem"), file("server.key")),
            ("/var/log/nginx/holdbay.log", "access.log".to_owned()),
        ];
        let site = changes.iter().fold(EXAMPLE.to_owned(), |site, (old, new)| {
            assert!(site.contains(old), "the example has no {old}");
            site.replace(old, new)
        });
        fs::write(world.path("holdbay.conf"), site).unwrap();
        fs::write(world.path("nginx.conf"), MAIN).unwrap();

        let (folder, errors) = (world.path(""), world.path("nginx.log"));
        let mut command = isolated("/usr/sbin/nginx", &folder);
        command.args(["-e", "stderr", "-c", "nginx.conf", "-p"]).arg(&folder);
        let mut nginx = Self(command.stderr(File::create(&errors).unwrap()).spawn().unwrap());
        wait_until("nginx answers", || {
            assert_eq!(nginx.0.try_wait().unwrap(), None, "{:?}", fs::read_to_string(&errors));
            authority.client().get(format!("https://localhost:{port}/readyz")).send().is_ok()
        });
        nginx
    }
}

impl Drop for Nginx {
    fn drop(&mut self) {
        kill_process(Pid::from_child(&self.0), Signal::TERM).ok();
        self.0.wait().unwrap();
    }
}

#[test]
fn people_and_agents_work_through_it() {
    let port = free_port();
    let url = format!("https://localhost:{port}");
    let world = World::with_settings(&format!(
        "[server]\nreview_wait = '5m'\npublic_url = '{url}'\ntrusted_proxies = ['127.0.0.1']"
    ));
    let authority = Authority::new(&world.path("tls"));
    authority.issue("server", ECDSA, "localhost");
    let _nginx = Nginx::start(&world, &authority, port);
    Afar::works(&world, &authority, &url);

    // This client is on loopback too, so what it says of those before it is believed.
    let request = authority.client().get(format!("{url}/grants/none?key=hbt_hidden"));
    request.header("x-forwarded-for", "192.0.2.1").send().unwrap();
    assert!(world.log().contains("client=192.0.2.1"));
    let requests = || fs::read_to_string(world.path("access.log")).unwrap();
    wait_until("nginx has logged it", || requests().contains("/grants/none"));
    assert!(!requests().contains("hbt_"));
}
