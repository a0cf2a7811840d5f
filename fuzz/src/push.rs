//! What git and git-lfs send.

use holdbay_config::LimitSettings;
use holdbay_gateway::fuzzing::{framed, packets, push_request, unpacked_size};
use holdbay_gateway::model::{BranchName, BranchPattern, GitIdentity, PersonName, Search};
use holdbay_reviewer::lfs::Pointer;

use crate::input::text;
use crate::promises::{assert_one_line, assert_printable};

/// What is read, and then written, reads the same.
pub(crate) fn pkt_line(wire: &[u8]) {
    let read = packets(wire);
    let written: Vec<u8> = read.iter().flat_map(|line| framed(line)).collect();
    assert_eq!(packets(&written), read);
}

/// The pack starts after a flush, and whatever the agent is told is printable.
pub(crate) fn request(body: &[u8]) {
    let mut pack = body;
    match push_request(&mut pack) {
        Ok(said) => {
            assert!(body[..body.len() - pack.len()].ends_with(b"0000"));
            assert_printable(&said);
        }
        Err(refusal) => assert_one_line(&refusal.to_string()),
    }
}

/// A pack that is let through is within the limit, and would not be if it were cut short.
pub(crate) fn pack(pack: &[u8]) {
    let (limits, mut rest) = (LimitSettings::default(), pack);
    match unpacked_size(&mut rest, &limits) {
        Ok(size) => {
            assert!(size <= limits.unpacked_size.0);
            assert!(unpacked_size(&mut &pack[..pack.len() - rest.len() - 1], &limits).is_err());
        }
        Err(refusal) => assert_one_line(&refusal.to_string()),
    }
}

/// A name that is accepted is shown as it is, so it must be safe to show.
pub(crate) fn names(input: &[u8]) {
    let text = text(input);
    let shown = [
        text.parse::<BranchName>().map(|name| name.to_string()),
        text.parse::<BranchPattern>().map(|name| name.to_string()),
        text.parse::<PersonName>().map(|name| name.to_string()),
        text.parse::<GitIdentity>().map(|name| name.to_string()),
        text.parse::<Search>().map(|_| String::new()),
    ];
    for shown in shown {
        assert_one_line(&shown.unwrap_or_else(|refusal| refusal.to_string()));
    }
    if let Ok(identity) = text.parse::<GitIdentity>() {
        assert_eq!(identity.to_string().parse().ok(), Some(identity));
    }
}

/// A pointer reads the same in its usual form, and its id is safe in a path.
pub(crate) fn lfs_pointer(blob: &[u8]) {
    let Some(pointer) = Pointer::parse(blob) else { return };
    let (oid, size) = (pointer.oid(), pointer.size());
    assert_eq!(hex::decode(oid).map(|digest| digest.len()), Ok(32));
    let usual =
        format!("version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize {size}\n");
    assert_eq!(Pointer::parse(usual.as_bytes()), Some(pointer));
}
