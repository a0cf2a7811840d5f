//! What we send to a pushing git: the refs at the start, and the outcome at the end.

use super::vet::Ruling;
use crate::git::pktline::{self, Band};
use crate::model::CommitId;

/// `delete-refs` is offered so that a deletion reaches us, and can be refused with a reason.
const CAPABILITIES: &str = "\0report-status delete-refs side-band-64k quiet atomic ofs-delta \
                            push-options object-format=sha1 agent=holdbay";

/// A task always has its base, so the list is never empty.
pub(super) fn advertisement(branches: &[(String, CommitId)]) -> Vec<u8> {
    let mut wire = Vec::new();
    for (index, (name, tip)) in branches.iter().enumerate() {
        let capabilities = if index == 0 { CAPABILITIES } else { "" };
        pktline::write(&mut wire, &[format!("{tip} refs/heads/{name}{capabilities}\n").as_bytes()]);
    }
    wire.extend(pktline::FLUSH);
    wire
}

/// `message` is shown to the agent after "remote:", if its git can show one.
pub(super) fn outcome(rulings: &[Ruling], message: &str, has_side_band: bool) -> Vec<u8> {
    let mut report = Vec::new();
    // Anything but "ok" here would make git hide each ref's reason.
    pktline::write(&mut report, &[b"unpack ok\n"]);
    for Ruling { name, outcome } in rulings {
        match outcome {
            Ok(_) => pktline::write(&mut report, &[b"ok ", name, b"\n"]),
            Err(refusal) => {
                pktline::write(&mut report, &[b"ng ", name, format!(" {refusal}\n").as_bytes()]);
            }
        }
    }
    report.extend(pktline::FLUSH);
    if !has_side_band {
        return report;
    }
    let mut wire = Vec::new();
    pktline::write_band(&mut wire, Band::Message, message.as_bytes());
    pktline::write_band(&mut wire, Band::Data, &report);
    wire.extend(pktline::FLUSH);
    wire
}
