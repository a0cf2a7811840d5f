//! The reader of a tunnel's first bytes, for the targets in `fuzz/`.

use futures_util::FutureExt;
use holdbay_config::Destination;
use tokio::io::BufReader;

use super::server_name::read_opening;

/// All that the door would pass on, if `sent` arrives in pieces of this size and is let through.
pub fn tls_hello(sent: &[u8], piece: usize, destination: &Destination) -> Option<Vec<u8>> {
    let mut inside = BufReader::with_capacity(piece, sent);
    let opening = read_opening(&mut inside).now_or_never().expect("a slice never waits").ok()?;
    let is_allowed = opening.denial_for(destination).is_none();
    is_allowed.then(|| [&opening.bytes, inside.buffer(), inside.get_ref()].concat())
}
