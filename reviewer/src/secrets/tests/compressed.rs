//! Secrets in gzip streams and zip files.

use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::bufread::{DeflateEncoder, GzEncoder};
use holdbay_config::Category;

use super::*;
use crate::testing::Scratch;

fn gzip(content: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    GzEncoder::new(content, Compression::default()).read_to_end(&mut packed).unwrap();
    packed
}

/// A member as a writer that streams leaves it, with no sizes in its header.
fn zip_member(content: &[u8]) -> Vec<u8> {
    let mut packed = [b"PK\x03\x04\x14\0\x08\0\x08\0", &[0; 16][..], b"\x04\0\0\0.env"].concat();
    DeflateEncoder::new(content, Compression::default()).read_to_end(&mut packed).unwrap();
    packed
}

fn settings() -> Vec<u8> {
    format!("{}CI={}\n", "DEBUG=1\n".repeat(40), github_token()).into_bytes()
}

fn kinds(bytes: &[u8]) -> Vec<String> {
    find(bytes).into_iter().map(|secret| secret.kind.into_owned()).collect()
}

#[test]
fn each_container_is_opened() {
    let whole = gzip(&settings());
    for packed in [
        whole.clone(),
        whole[..whole.len() - 8].to_vec(),
        [zip_member(b"nothing here"), zip_member(&settings())].concat(),
        zip_member(&whole),
        [&[0; 512], &whole[..]].concat(),
    ] {
        assert_eq!(kinds(&packed), ["compressed GitHub token"]);
    }
}

#[test]
fn secrets_in_one_stream_stay_apart() {
    let both = format!("{}\nnpm_{}", github_token(), random(ALPHANUMERIC, 37).split_off(1));
    assert_eq!(kinds(&gzip(both.as_bytes())).len(), 2);
    let packed = gzip(format!("{}{both}", "DEBUG=1\n".repeat(40)).as_bytes());
    assert_eq!(kinds(&packed), ["compressed GitHub token", "compressed npm token"]);
}

#[test]
fn a_stream_in_base64_is_masked_whole() {
    let encoded = BASE64_STANDARD.encode(gzip(&settings()));
    assert_eq!(mask(&format!("data: {}", encoded.trim_end_matches('='))), "data: …");
}

#[test]
fn a_stream_that_blows_up_is_read_only_in_part() {
    let padding = vec![b'\n'; 1 << 20];
    assert_eq!(kinds(&gzip(&[&settings()[..], &padding].concat())).len(), 1);
    assert!(kinds(&gzip(&[&padding[..], &settings()].concat())).is_empty());
}

#[test]
fn what_is_left_packed_is_reported_as_unchecked() {
    let scratch = Scratch::new();
    let base = scratch.commit(&[], &[]);
    let files = [("huge.gz", gzip(&vec![b'\n'; 1 << 20])), ("tar.gz", gzip(&vec![0; 10 << 10]))];
    let head = scratch.commit_tree(&[base], scratch.tree(&files), "Ada", "Add archives");
    let findings = scratch.review(base, head).findings.into_iter();
    let unchecked = findings.filter(|it| it.category == Category::Unchecked);
    assert_eq!(unchecked.map(|it| it.path.unwrap()).collect::<Vec<_>>(), ["huge.gz"]);
}
