//! The readers of a push, for the targets in `fuzz/`.

use futures_util::FutureExt;
use holdbay_config::LimitSettings;

use super::request::PushRequest;
use crate::Result;
use crate::git::pktline;
use crate::limits::Deadline;

/// The packets up to the first flush or fault.
pub fn packets(mut wire: &[u8]) -> Vec<Vec<u8>> {
    std::iter::from_fn(|| pktline::read(&mut wire).now_or_never()?.ok()?).collect()
}

pub fn framed(line: &[u8]) -> Vec<u8> {
    let mut wire = Vec::new();
    pktline::write(&mut wire, &[line, b"\n"]);
    wire
}

/// The push's summary and the remarks on its options. It leaves `body` at the start of the pack.
pub fn push_request(body: &mut &[u8]) -> Result<String> {
    let request = PushRequest::read(body).now_or_never().expect("a slice never waits")?;
    let (summary, remarks) = request.options.vet();
    Ok(remarks + summary.as_ref().map_or("", |summary| summary.as_str()))
}

/// What a pack would unpack to. It leaves `pack` after the last object.
pub fn unpacked_size(pack: &mut &[u8], limits: &LimitSettings) -> Result<u64> {
    super::pack::measure(pack, limits, &Deadline::from_now(limits)).map(|contents| contents.bytes)
}
