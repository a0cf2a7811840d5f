//! A client that sends or reads only as far as a story wants.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use crate::support::{Agent, World};

pub(super) struct Socket(BufReader<TcpStream>);

impl Socket {
    /// Promises `length` bytes, and returns once the server has begun to read them.
    pub(super) fn uploading(world: &World, agent: &Agent, request: &str, length: usize) -> Self {
        let more = format!(
            "Host: holdbay\r\nConnection: close\r\nExpect: 100-continue\r\nContent-Length: {length}"
        );
        let mut socket = Self::open(world, agent, &format!("{request} HTTP/1.1\r\n{more}"));
        assert_eq!(socket.status(), "100");
        socket
    }

    /// Asks for all of `main`, and returns once the reply has begun.
    pub(super) fn cloning(world: &World, agent: &Agent) -> Self {
        let wants = format!("0032want {}\n00000009done\n", world.forge.id("main"));
        let head = format!(
            "POST /git/app.git/git-upload-pack HTTP/1.0\r\nContent-Length: {}",
            wants.len()
        );
        let mut socket = Self::open(world, agent, &head);
        socket.send(wants.as_bytes());
        assert_eq!(socket.status(), "200");
        socket
    }

    pub(super) fn open(world: &World, agent: &Agent, head: &str) -> Self {
        let stream = TcpStream::connect(world.server.url.trim_start_matches("http://")).unwrap();
        // This only ends a story that would otherwise hang.
        stream.set_read_timeout(Some(Duration::from_mins(2))).unwrap();
        let mut socket = Self(BufReader::new(stream));
        socket.send(format!("{head}\r\nAuthorization: Bearer {}\r\n\r\n", agent.token).as_bytes());
        socket
    }

    pub(super) fn send(&mut self, bytes: &[u8]) {
        self.0.get_mut().write_all(bytes).unwrap();
    }

    /// Reads a reply's head.
    pub(super) fn status(&mut self) -> String {
        let lines = self.0.by_ref().lines().map(Result::unwrap);
        let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
        head[0].split(' ').nth(1).unwrap().to_owned()
    }

    pub(super) fn rest(mut self) -> Vec<u8> {
        let mut rest = Vec::new();
        self.0.read_to_end(&mut rest).unwrap();
        rest
    }
}
