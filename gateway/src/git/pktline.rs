//! Git's packet framing, as in `gitprotocol-common(5)`: data packets, flushes and side bands.

use tokio::io::{AsyncRead, AsyncReadExt};

pub(crate) const FLUSH: &[u8] = b"0000";
const HEADER: usize = 4;
const LONGEST_PACKET: usize = 65520;

#[derive(Debug, thiserror::Error)]
pub(crate) enum PacketError {
    #[error("the request ends in the middle of a packet")]
    Truncated(#[from] std::io::Error),
    #[error("expected a packet's length, and found \"{}\"", .0.escape_ascii())]
    BadLength([u8; HEADER]),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Band {
    Data = 1,
    /// Shown to the user after "remote:".
    Message = 2,
}

/// The next packet without its final newline, or `None` at a flush.
pub(crate) async fn read(
    input: &mut (impl AsyncRead + Unpin),
) -> Result<Option<Vec<u8>>, PacketError> {
    let mut header = [0; HEADER];
    input.read_exact(&mut header).await?;
    let mut length = [0; 2];
    hex::decode_to_slice(header, &mut length).map_err(|_| PacketError::BadLength(header))?;
    match usize::from(u16::from_be_bytes(length)) {
        0 => Ok(None),
        length @ HEADER..=LONGEST_PACKET => {
            let mut payload = vec![0; length - HEADER];
            input.read_exact(&mut payload).await?;
            payload.pop_if(|last| *last == b'\n');
            Ok(Some(payload))
        }
        _ => Err(PacketError::BadLength(header)),
    }
}

/// Appends one packet made of `parts`, which the caller keeps within a packet's size.
pub(crate) fn write(output: &mut Vec<u8>, parts: &[&[u8]]) {
    let length = HEADER + parts.iter().map(|part| part.len()).sum::<usize>();
    debug_assert!(length <= LONGEST_PACKET);
    output.extend(format!("{length:04x}").bytes());
    output.extend(parts.concat());
}

/// Appends data of any length on a side band.
pub(crate) fn write_band(output: &mut Vec<u8>, band: Band, data: &[u8]) {
    for chunk in data.chunks(LONGEST_PACKET - HEADER - 1) {
        write(output, &[&[band as u8], chunk]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn long_data_is_split_and_reads_back_whole() {
        let data = vec![b'x'; 150_000];
        let mut wire = Vec::new();
        write_band(&mut wire, Band::Message, &data);
        wire.extend(FLUSH);

        let (mut input, mut received) = (wire.as_slice(), Vec::new());
        while let Some(packet) = read(&mut input).await.unwrap() {
            assert_eq!(packet[0], 2);
            received.extend_from_slice(&packet[1..]);
        }
        assert_eq!(received, data);
    }

    #[tokio::test]
    async fn bad_framing_is_an_error() {
        for wire in ["", "00", "0003", "+005a", "zzzz", "fff1", "0009abc"] {
            assert!(read(&mut wire.as_bytes()).await.is_err(), "{wire}");
        }
    }
}
