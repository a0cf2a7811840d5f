//! Adds up what a pack would unpack to, as laid out in `gitformat-pack(5)`.
//!
//! A delta of a few bytes can ask for a gigabyte, but has to state that size first. So this takes
//! no memory and applies no delta. It only ever refuses: what a pack holds is for git to say.

use std::io::{self, BufRead, Read};

use flate2::bufread::ZlibDecoder;
use holdbay_config::LimitSettings;

use crate::limits::{BLOCK, Deadline};
use crate::{Error, Limit, Result};

const DELTA_BY_OFFSET: u8 = 6;
const DELTA_BY_ID: u8 = 7;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Contents {
    pub(super) objects: u32,
    /// Each object counts as a block at least.
    pub(super) bytes: u64,
}

pub(crate) fn measure(
    mut pack: impl BufRead,
    limits: &LimitSettings,
    deadline: &Deadline,
) -> Result<Contents> {
    // A file over its limit may be one that the forge has, which only its id can tell. So git gets
    // to unpack as much of those as it can with ease.
    let mut benefit_of_doubt = limits.push_memory.0 / 4;
    let objects = object_count(&mut pack).map_err(damaged)?;
    let mut bytes = u64::from(objects) * BLOCK;
    for _ in 0..objects {
        deadline.check()?;
        let Entry { kind, length } = Entry::read(&mut pack).map_err(damaged)?;
        let mut data = ZlibDecoder::new(&mut pack).take(length.saturating_add(1));
        let (size, base) = match kind {
            DELTA_BY_OFFSET | DELTA_BY_ID => delta_sizes(&mut data).map_err(damaged)?,
            _ => (length, 0),
        };
        let size = size.max(length);
        if size > limits.file_size.0 {
            let left = benefit_of_doubt.checked_sub(size);
            benefit_of_doubt = left.ok_or_else(|| Limit::FileSize.passed(limits))?;
        }
        // Git copies a base that is not in the pack into it.
        let copied = if kind == DELTA_BY_ID { base } else { 0 };
        bytes = bytes.saturating_add(size.saturating_add(copied).saturating_sub(BLOCK));
        if bytes > limits.unpacked_size.0 {
            return Err(Limit::UnpackedSize.passed(limits));
        }
        io::copy(&mut data, &mut io::sink()).map_err(damaged)?;
        if data.limit() != 1 {
            return Err(damaged(io::Error::other("an object is not of its stated size")));
        }
    }
    Ok(Contents { objects, bytes })
}

fn object_count(pack: &mut impl Read) -> io::Result<u32> {
    match &bytes(pack)? {
        b"PACK\0\0\0\x02" | b"PACK\0\0\0\x03" => bytes(pack).map(u32::from_be_bytes),
        _ => Err(io::Error::other("it does not start as one")),
    }
}

struct Entry {
    kind: u8,
    /// Of its data once that is inflated, which for a delta is not the object's size.
    length: u64,
}

impl Entry {
    /// Leaves `pack` at the entry's data.
    fn read(pack: &mut impl Read) -> io::Result<Self> {
        let [first] = bytes(pack)?;
        let high_bits = if first & 0x80 == 0 { 0 } else { number(pack)? };
        let kind = first >> 4 & 7;
        match kind {
            DELTA_BY_OFFSET => drop(number(pack)?),
            DELTA_BY_ID => drop(bytes::<20>(pack)?),
            _ => {}
        }
        Ok(Self { kind, length: high_bits << 4 | u64::from(first & 0xf) })
    }
}

/// The sizes of a delta's result and of its base.
fn delta_sizes(delta: &mut impl Read) -> io::Result<(u64, u64)> {
    let base = number(delta)?;
    Ok((number(delta)?, base))
}

/// Seven bits a byte, the lowest first. Eight bytes hold any true size, and cannot overflow.
fn number(input: &mut impl Read) -> io::Result<u64> {
    let mut number = 0;
    for position in 0..8 {
        let [byte] = bytes(input)?;
        number |= u64::from(byte & 0x7f) << (7 * position);
        if byte & 0x80 == 0 {
            return Ok(number);
        }
    }
    Err(io::Error::other("a size is out of range"))
}

fn bytes<const COUNT: usize>(input: &mut impl Read) -> io::Result<[u8; COUNT]> {
    let mut bytes = [0; COUNT];
    input.read_exact(&mut bytes).map(|()| bytes)
}

#[expect(clippy::needless_pass_by_value, reason = "it is given to `map_err`")]
fn damaged(cause: io::Error) -> Error {
    match cause.kind() {
        io::ErrorKind::UnexpectedEof => Error::invalid("the pack is cut short"),
        _ => Error::invalid(format!("the pack is damaged: {cause}")),
    }
}

#[cfg(test)]
mod tests {
    use flate2::read::ZlibEncoder;

    use super::*;

    fn measured(entries: &[(&[u8], &[u8])]) -> Result<Contents> {
        let mut pack = b"PACK\0\0\0\x02".to_vec();
        pack.extend(u32::try_from(entries.len()).unwrap().to_be_bytes());
        for (header, data) in entries {
            pack.extend(*header);
            ZlibEncoder::new(*data, flate2::Compression::fast()).read_to_end(&mut pack).unwrap();
        }
        let limits = LimitSettings::default();
        measure(pack.as_slice(), &limits, &Deadline::from_now(&limits))
    }

    #[test]
    fn a_delta_counts_as_its_result_and_a_base_from_outside_counts_too() {
        let mebibyte_from_half = b"\x80\x80\x20\x80\x80\x40";
        let by_id = [b"\x76".as_slice(), &[0; 20]].concat();
        let entries: [(&[u8], &[u8]); 3] =
            [(b"\x33", b"abc"), (b"\x66\x0c", mebibyte_from_half), (&by_id, mebibyte_from_half)];
        assert_eq!(measured(&entries).unwrap(), Contents { objects: 3, bytes: BLOCK + (5 << 19) });
    }

    #[test]
    fn an_entry_that_lies_about_its_size_is_refused() {
        let endless = [0xb3; 12];
        for header in [b"\x32".as_slice(), b"\x34", &endless] {
            let error = measured(&[(header, b"abc")]).unwrap_err();
            assert!(error.to_string().contains("the pack is damaged"), "{error}");
        }
    }
}
