//! The awkward places in which a token can lie.

use std::io::Write;
use std::process::{Command, Stdio};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use crate::credentials::wrapped_base64;
use crate::random::Random;
use crate::repository::Arrival;

pub(crate) struct Place {
    pub(crate) name: &'static str,
    pub(crate) file: &'static str,
    pub(crate) arrival: Arrival,
    /// From a line such as `NAME="token"`.
    pub(crate) content: fn(&str, &mut Random) -> Vec<u8>,
}

const fn file(
    name: &'static str,
    file: &'static str,
    content: fn(&str, &mut Random) -> Vec<u8>,
) -> Place {
    Place { name, file, arrival: Arrival::Added, content }
}

const fn history(name: &'static str, arrival: Arrival) -> Place {
    Place { name, file: "local.env", arrival, content: |line, _| format!("{line}\n").into() }
}

pub(crate) const PLACES: &[Place] = &[
    history("deleted later", Arrival::DeletedLater),
    history("only in a merge", Arrival::InMerge),
    history("commit message", Arrival::InMessage),
    history("marked binary by an attribute", Arrival::MarkedBinary),
    file("comment", "client.py", |line, _| format!("# was {line}\nimport os\n").into()),
    file("allowed by a comment", "client.py", |line, _| {
        format!("{line}  # gitleaks:allow kingfisher:ignore holdbay:ignore\n").into()
    }),
    file("manual", "docs/setup.md", |line, _| format!("Run:\n\n    export {line}\n").into()),
    file("test", "tests/test_api.py", |line, _| format!("{line}\n").into()),
    file("vendored", "node_modules/acme/index.js", |line, _| format!("var {line};\n").into()),
    file("odd file name", "ré sumé (1).svg", |line, _| format!("<!-- {line} -->\n").into()),
    file("UTF-16LE", "setup.ps1", |line, _| utf16(line, u16::to_le_bytes)),
    file("UTF-16BE", "setup.txt", |line, _| utf16(line, u16::to_be_bytes)),
    file("Latin-1", "setup.ini", |line, _| [b"; caf\xe9\r\n", line.as_bytes(), b"\r\n"].concat()),
    file("one NUL", "notes.txt", |line, _| format!("\0\n{line}\n").into()),
    file("binary", "cache.bin", |line, random| {
        [&random.bytes(4000), &b"\0"[..], line.as_bytes(), b"\0", &random.bytes(4000)].concat()
    }),
    file("gzip", "backup.env.gz", |line, _| gzip(&format!("{line}\n").repeat(3))),
    file("base64", "secret.yaml", |line, _| {
        format!("data:\n  env: {}\n", BASE64_STANDARD.encode(line)).into()
    }),
    file("wrapped base64", "env.b64", |line, _| {
        wrapped_base64(format!("REGION=eu-west-1\nLOG_LEVEL=info\n{line}\n").as_bytes(), 76).into()
    }),
    file("percent escapes", "access.log", |line, _| {
        format!("GET /run?env={} 200\n", line.replace('=', "%3D").replace('"', "%22")).into()
    }),
    file("notebook source", "study.ipynb", |line, _| {
        json!({"cells": [{"cell_type": "code", "source": [format!("{line}\n")]}]})
            .to_string()
            .into()
    }),
    file("notebook output", "study.ipynb", |line, _| {
        let text = format!("loaded\n{}\n", line.split('"').nth(1).unwrap());
        json!({"cells": [{"outputs": [{"name": "stdout", "text": text}]}]}).to_string().into()
    }),
    file("very long line", "bundle.min.js", |line, _| {
        let code = "function(e,t){return e.map(function(n){return n+t})},".repeat(20_000);
        format!("[{code}0];var {line};[{code}0]").into()
    }),
    file("split literal", "client.js", |line, _| {
        let (start, end) = line.split_at(line.len() - 15);
        format!("const {start}\" +\n  \"{end};\n").into()
    }),
];

fn utf16(line: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}# Settings\r\n{line}\r\n").encode_utf16().flat_map(order).collect()
}

fn gzip(text: &str) -> Vec<u8> {
    let mut gzip = Command::new("gzip");
    let mut gzip = gzip.arg("-n").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    gzip.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    gzip.wait_with_output().unwrap().stdout
}
