//! Packs that git would not write, and a push that sends one as it is.

use std::io::Read;

use aws_lc_rs::digest::{SHA1_FOR_LEGACY_USE_ONLY, digest};
use flate2::Compression;
use flate2::read::ZlibEncoder;
use git2::{ObjectType, Oid};
use reqwest::Method;

use crate::support::{Agent, World};

/// What one byte of a delta can copy.
const STRIDE: usize = 64 << 10;
const DELTA_BY_ID: u8 = 7;

#[derive(Default)]
pub(super) struct Pack {
    entries: Vec<Vec<u8>>,
}

impl Pack {
    pub(super) fn add(&mut self, kind: ObjectType, data: &[u8]) -> Oid {
        self.add_entry(kind.raw().try_into().unwrap(), &[], data);
        Oid::hash_object(kind, data).unwrap()
    }

    /// Adds `count` different files of `size` bytes and one, as deltas of a small one.
    pub(super) fn add_expanding_files(&mut self, count: u8, size: usize) {
        let base = self.add(ObjectType::Blob, &vec![b'a'; STRIDE]);
        for last_byte in 0..count {
            let (sizes, copies) = ([STRIDE, size + 1].map(number), vec![0x80; size / STRIDE]);
            let delta = [sizes.concat(), copies, vec![1, last_byte]].concat();
            self.add_entry(DELTA_BY_ID, base.as_bytes(), &delta);
        }
    }

    /// Adds nine trees that spell over a billion paths, and returns the outermost.
    pub(super) fn add_billion_paths(&mut self) -> Oid {
        let (mut mode, mut inner) = ("100644", self.add(ObjectType::Blob, b"x"));
        for _ in 0..9 {
            let entry = |name| [format!("{mode} {name}\0").as_bytes(), inner.as_bytes()].concat();
            let tree: Vec<u8> = (0..10).flat_map(entry).collect();
            (mode, inner) = ("40000", self.add(ObjectType::Tree, &tree));
        }
        inner
    }

    pub(super) fn add_commit(&mut self, tree: &str, parent: &str) -> String {
        let person = "Tester <tester@example.invalid> 1700000000 +0000";
        let text =
            format!("tree {tree}\nparent {parent}\nauthor {person}\ncommitter {person}\n\nA\n");
        self.add(ObjectType::Commit, text.as_bytes()).to_string()
    }

    /// The body of a push of `tip` to a new branch.
    pub(super) fn as_push_of(&self, tip: &str) -> Vec<u8> {
        let count = u32::try_from(self.entries.len()).unwrap().to_be_bytes();
        let pack = [b"PACK\0\0\0\x02".as_slice(), &count, &self.entries.concat()].concat();
        let command = format!("{} {tip} refs/heads/made\0report-status", Oid::ZERO_SHA1);
        let head = format!("{:04x}{command}0000", command.len() + 4);
        [head.as_bytes(), &pack, digest(&SHA1_FOR_LEGACY_USE_ONLY, &pack).as_ref()].concat()
    }

    fn add_entry(&mut self, kind: u8, base: &[u8], data: &[u8]) {
        let first = 0x80 | kind << 4 | u8::try_from(data.len() & 0xf).unwrap();
        let mut entry = [&[first], number(data.len() >> 4).as_slice(), base].concat();
        ZlibEncoder::new(data, Compression::default()).read_to_end(&mut entry).unwrap();
        self.entries.push(entry);
    }
}

/// Returns the server's report.
pub(super) fn send(world: &World, agent: &Agent, push: Vec<u8>) -> String {
    let request = world.request(Method::POST, "/git/app.git/git-receive-pack").body(push);
    request.bearer_auth(&agent.token).send().unwrap().text().unwrap()
}

fn number(number: usize) -> Vec<u8> {
    let low = u8::try_from(number & 0x7f).unwrap();
    match number >> 7 {
        0 => vec![low],
        high => [vec![low | 0x80], self::number(high)].concat(),
    }
}
