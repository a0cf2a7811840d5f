//! Pipes that stand between a job and the terminal or files that are this process's streams.
//!
//! Whoever holds one of those can use it the other way too: read what is typed at the terminal that
//! takes its output, or open its input's file anew through `/proc` and write to that.

use std::fs::{File, Permissions};
use std::io::{self, IsTerminal, Read, Write, stderr, stdin};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::process::Stdio;
use std::time::Duration;

use tokio::sync::oneshot;

const LAST_OUTPUT_WAIT: Duration = Duration::from_secs(1);

/// Output that is on its way from a job.
#[derive(Default)]
pub(crate) struct Conduits(Vec<oneshot::Receiver<()>>);

impl Conduits {
    /// A job's standard output, which goes to `target`, and its standard error.
    pub(crate) fn outputs(&mut self, target: BorrowedFd<'_>) -> io::Result<(File, File)> {
        let (target, errors) = (duplicate(target)?, duplicate(stderr())?);
        let identity = |file: &File| file.metadata().map(|it| (it.dev(), it.ino()));
        // One pipe keeps the two in order.
        let is_shared = identity(&target)? == identity(&errors)?;
        let output = self.towards(target)?;
        let errors = if is_shared { output.try_clone()? } else { self.towards(errors)? };
        Ok((output, errors))
    }

    pub(crate) fn carry(&mut self, from: File, to: File) {
        let (done, end) = oneshot::channel();
        std::thread::spawn(move || {
            // It fails when one side has gone, and then nobody is left to tell.
            copy(from, to).ok();
            done.send(()).ok();
        });
        self.0.push(end);
    }

    /// Passes on what the job wrote last. A process that got away could write for ever.
    pub(crate) async fn finish(self) {
        tokio::time::timeout(LAST_OUTPUT_WAIT, futures_util::future::join_all(self.0)).await.ok();
    }

    fn towards(&mut self, target: File) -> io::Result<File> {
        if !needs_pipe(&target)? {
            return Ok(target);
        }
        let (reader, writer) = pipe()?;
        self.carry(reader, target);
        Ok(writer)
    }
}

/// A job's standard input. What is typed at a terminal is not for it.
pub(crate) fn input() -> io::Result<Stdio> {
    let source = duplicate(stdin())?;
    if source.is_terminal() {
        return Ok(Stdio::null());
    } else if !needs_pipe(&source)? {
        return Ok(source.into());
    }
    let (reader, writer) = pipe()?;
    std::thread::spawn(move || copy(source, writer).ok());
    Ok(reader.into())
}

pub(crate) fn duplicate(stream: impl AsFd) -> io::Result<File> {
    stream.as_fd().try_clone_to_owned().map(File::from)
}

fn needs_pipe(stream: &File) -> io::Result<bool> {
    let kind = stream.metadata()?.file_type();
    Ok(kind.is_file() || kind.is_dir() || stream.is_terminal())
}

/// Its mode lets a separate user open `/dev/stderr`. No path leads anybody else to it.
fn pipe() -> io::Result<(File, File)> {
    let (reader, writer) = io::pipe()?;
    let [reader, writer] = [OwnedFd::from(reader), OwnedFd::from(writer)].map(File::from);
    reader.set_permissions(Permissions::from_mode(0o666)).ok();
    Ok((reader, writer))
}

/// `io::copy` would splice, which overwrites what others write to the same file meanwhile.
fn copy(mut from: File, mut to: File) -> io::Result<()> {
    let mut buffer = [0; 8192];
    loop {
        match from.read(&mut buffer) {
            Ok(0) => return Ok(()),
            Ok(count) => to.write_all(&buffer[..count])?,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
}
