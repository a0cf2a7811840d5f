//! A running `holdbay serve` or `holdbay worker`.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};

use rustix::process::{Pid, Signal, kill_process};

pub(crate) struct Server {
    process: Child,
    pub(crate) url: String,
    pub(crate) sign_in_link: String,
    /// All that it printed before it was ready.
    pub(crate) greeting: String,
}

impl Server {
    /// Starts a `serve` command, and returns once it has printed its sign-in link.
    pub(crate) fn start(command: &mut Command, log: &Path) -> Self {
        let (mut server, rest) = Self::start_until("Holdbay is at ", command, log);
        let (url, link) = rest.split_once(". Sign in: ").unwrap();
        (server.url, server.sign_in_link) = (url.to_owned(), link.to_owned());
        server
    }

    /// Starts a `worker` command, which has no address, and returns once it takes work.
    #[cfg(feature = "service-tests")]
    pub(crate) fn start_worker(command: &mut Command, log: &Path) -> Self {
        Self::start_until("Holdbay is taking reviews", command, log).0
    }

    /// Also returns the rest of the line that starts with `words`.
    fn start_until(words: &str, command: &mut Command, log: &Path) -> (Self, String) {
        let stderr = File::options().append(true).create(true).open(log).unwrap();
        let process = command.stdout(Stdio::piped()).stderr(stderr).spawn().unwrap();
        let (url, sign_in_link, greeting) = Default::default();
        let mut server = Self { process, url, sign_in_link, greeting };
        let rest =
            BufReader::new(server.process.stdout.as_mut().unwrap()).lines().find_map(|line| {
                let line = line.unwrap();
                server.greeting.extend([&line, "\n"]);
                line.strip_prefix(words).map(str::to_owned)
            });
        let Some(rest) = rest else {
            panic!("it did not start:\n{}", std::fs::read_to_string(log).unwrap());
        };
        (server, rest)
    }

    pub(crate) fn id(&self) -> Pid {
        Pid::from_child(&self.process)
    }

    /// Sends SIGTERM, and waits.
    pub(crate) fn stop(&mut self) -> ExitStatus {
        kill_process(self.id(), Signal::TERM).unwrap();
        self.process.wait().unwrap()
    }

    /// As a power cut would, but for the page cache.
    pub(crate) fn kill(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
    }
}
