//! A running `holdbay serve`.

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
        let stderr = File::options().append(true).create(true).open(log).unwrap();
        let process = command.stdout(Stdio::piped()).stderr(stderr).spawn().unwrap();
        let mut server = Self {
            process,
            url: String::new(),
            sign_in_link: String::new(),
            greeting: String::new(),
        };
        for line in BufReader::new(server.process.stdout.as_mut().unwrap()).lines() {
            let line = line.unwrap();
            server.greeting.extend([&line, "\n"]);
            if let Some((url, link)) =
                line.strip_prefix("Holdbay is at ").and_then(|it| it.split_once(". Sign in: "))
            {
                (server.url, server.sign_in_link) = (url.to_owned(), link.to_owned());
                break;
            }
        }
        assert!(
            !server.url.is_empty(),
            "it did not start:\n{}",
            std::fs::read_to_string(log).unwrap()
        );
        server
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
