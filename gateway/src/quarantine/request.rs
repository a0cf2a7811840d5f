//! The head of a push: everything up to the pack.

use tokio::io::AsyncRead;

use super::options::PushOptions;
use crate::git::pktline::{self, PacketError};
use crate::model::CommitId;
use crate::{Error, Result};

/// Far above `git push --all --tags` of any real project.
const MOST_LINES: usize = 20_000;
const LONGEST_LINE: usize = 2000;
const MOST_BYTES: usize = 3_000_000;

#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct PushRequest {
    pub(super) commands: Vec<Command>,
    /// All of the commands take effect, or none.
    pub(super) is_atomic: bool,
    pub(super) has_side_band: bool,
    /// The client's history is cut off. Ours must be whole all the same.
    pub(super) is_shallow: bool,
    pub(super) options: PushOptions,
}

/// A wish to move one ref. `None` stands for a ref that is absent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Command {
    pub(super) old: Option<CommitId>,
    pub(super) new: Option<CommitId>,
    /// Any bytes at all, until it is vetted.
    pub(super) name: Vec<u8>,
}

impl PushRequest {
    /// Leaves `body` at the start of the pack.
    pub(super) async fn read(body: &mut (impl AsyncRead + Unpin)) -> Result<Self> {
        let mut request = Self::default();
        let mut options_follow = false;
        for line in read_section(body).await? {
            if let Some(id) = line.strip_prefix(b"shallow ") {
                object_id(id)?;
                request.is_shallow = true;
                continue;
            }
            let mut parts = line.splitn(2, |&byte| byte == 0);
            request.commands.push(Command::parse(parts.next().unwrap_or_default())?);
            for capability in parts.next().unwrap_or_default().split(|&byte| byte == b' ') {
                request.is_atomic |= capability == b"atomic";
                request.has_side_band |= capability == b"side-band-64k";
                options_follow |= capability == b"push-options";
            }
        }
        if options_follow {
            request.options = PushOptions::read(body).await?;
        }
        Ok(request)
    }
}

impl Command {
    fn parse(line: &[u8]) -> Result<Self> {
        let mut fields = line.splitn(3, |&byte| byte == b' ');
        match (fields.next(), fields.next(), fields.next()) {
            (Some(old), Some(new), Some(name)) => {
                Ok(Self { old: object_id(old)?, new: object_id(new)?, name: name.to_vec() })
            }
            _ => Err(malformed("expected a command: two object ids and a ref")),
        }
    }
}

async fn read_section(body: &mut (impl AsyncRead + Unpin)) -> Result<Vec<Vec<u8>>> {
    let (mut lines, mut bytes) = (Vec::new(), 0);
    while let Some(line) = pktline::read(body).await? {
        bytes += line.len();
        if lines.len() == MOST_LINES || bytes > MOST_BYTES || line.len() > LONGEST_LINE {
            return Err(malformed(format_args!(
                "it has over {MOST_LINES} refs or {MOST_BYTES} bytes of them, or one of over \
                 {LONGEST_LINE} bytes"
            )));
        }
        lines.push(line);
    }
    Ok(lines)
}

fn object_id(hex: &[u8]) -> Result<Option<CommitId>> {
    let id = str::from_utf8(hex).ok().and_then(|hex| hex.parse::<CommitId>().ok());
    let id = id.ok_or_else(|| malformed("expected an object id of 40 hex digits"))?;
    Ok((!id.0.is_zero()).then_some(id))
}

fn malformed(problem: impl std::fmt::Display) -> Error {
    Error::invalid(format!("this push cannot be read: {problem}")).with_hint("Push with git.")
}

impl From<PacketError> for Error {
    fn from(error: PacketError) -> Self {
        match error {
            PacketError::Truncated(cause) if matches!(cause.get_ref(), Some(inner) if inner.is::<Self>()) => {
                Self::of_request(cause)
            }
            error => malformed(error),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn section(lines: &[&str]) -> Vec<u8> {
        let mut wire = Vec::new();
        for line in lines {
            pktline::write(&mut wire, &[line.as_bytes()]);
        }
        [&wire, pktline::FLUSH].concat()
    }

    #[tokio::test]
    async fn it_reads_shallow_lines_commands_and_options_and_stops_at_the_pack() {
        let (zero, id) = ("0".repeat(40), "a".repeat(40));
        let first = format!("{zero} {id} refs/heads/a\0 atomic push-options side-band-64k");
        let commands = [&format!("shallow {id}\n"), &first, &format!("{id} {zero} refs/heads/b\n")];
        let wire = [section(&commands.map(String::as_str)), section(&["ci.skip"]), b"PACK".into()];
        let wire = wire.concat();

        let mut body = wire.as_slice();
        let request = PushRequest::read(&mut body).await.unwrap();

        let id: CommitId = id.parse().unwrap();
        let commands = vec![
            Command { old: None, new: Some(id), name: b"refs/heads/a".into() },
            Command { old: Some(id), new: None, name: b"refs/heads/b".into() },
        ];
        let flags = PushRequest {
            is_atomic: true,
            has_side_band: true,
            is_shallow: true,
            options: PushOptions::read(&mut section(&["ci.skip"]).as_slice()).await.unwrap(),
            ..<_>::default()
        };
        assert_eq!(request, PushRequest { commands, ..flags });
        assert_ne!(request.options, PushOptions::default());
        assert_eq!(body, b"PACK");
    }

    #[tokio::test]
    async fn what_is_not_a_command_is_refused() {
        for line in ["push-cert", "abc def refs/heads/a", "shallow x", &"a".repeat(3000)] {
            assert!(PushRequest::read(&mut section(&[line]).as_slice()).await.is_err(), "{line}");
        }
    }
}
