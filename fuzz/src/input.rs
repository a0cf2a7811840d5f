//! Gives bytes the shapes that targets need. Each shape stays readable in an editor.

use std::borrow::Cow;

use bytes::Bytes;
use http::{HeaderMap, HeaderName, HeaderValue, Response, StatusCode};
use memchr::memmem;

const DIVIDER: &[u8] = b"\n=====\n";

pub(crate) fn text(bytes: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(bytes)
}

/// What stands between lines of `=====`. Missing parts are empty, and the last takes the rest.
pub(crate) fn parts<const N: usize>(mut rest: &[u8]) -> [&[u8]; N] {
    std::array::from_fn(|index| match memmem::find(rest, DIVIDER).filter(|_| index + 1 < N) {
        Some(at) => {
            let part = &rest[..at];
            rest = &rest[at + DIVIDER.len()..];
            part
        }
        None => std::mem::take(&mut rest),
    })
}

/// Lines of `name: value`, without those that no HTTP parser would let through.
pub(crate) fn headers(lines: &[u8]) -> HeaderMap {
    let header = |line: &[u8]| {
        let (name, value) = line.split_at(memchr::memchr(b':', line)?);
        let value = HeaderValue::from_bytes(value[1..].trim_ascii()).ok()?;
        Some((HeaderName::from_bytes(name).ok()?, value))
    };
    lines.split(|&byte| byte == b'\n').filter_map(header).collect()
}

/// Three parts: a status, headers and a body.
pub(crate) fn response(input: &[u8]) -> Response<Bytes> {
    let [status, head, body] = parts(input);
    let mut response = Response::new(Bytes::copy_from_slice(body));
    *response.status_mut() = StatusCode::from_bytes(status).unwrap_or_default();
    *response.headers_mut() = headers(head);
    response
}

/// A size for the pieces in which bytes arrive. It varies with their length.
pub(crate) fn piece_size(bytes: &[u8]) -> usize {
    1 << (bytes.len() % 12)
}
