//! A running git, with all of its children.

use std::fs::File;
use std::io;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use rustix::process::{Pid, Resource, Signal, kill_process_group};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt, ReadBuf};
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout};

use super::watcher::{Watched, Watcher};
use crate::{Error, Result};

/// How much of git's error output is kept. The cause is at its end.
const STDERR_LINES: usize = 40;
const STDERR_LINE_LENGTH: usize = 1000;

pub(crate) struct Process {
    group: Group,
    stdin: Option<ChildStdin>,
    input: Vec<u8>,
    stdout: ChildStdout,
    stderr: ChildStderr,
}

/// What git reads.
pub(crate) enum Input {
    Bytes(Vec<u8>),
    File(File),
}

#[derive(Debug)]
pub(crate) struct Output {
    pub(crate) succeeded: bool,
    pub(crate) stdout: Vec<u8>,
    /// Its last lines, without progress meters. They may hold anything a peer sent.
    pub(crate) stderr: String,
}

/// Git's output as it comes. Dropping it stops git.
pub(crate) struct GitStream {
    _group: Group,
    stdout: ChildStdout,
}

/// Kills the whole process group when dropped: killing git alone leaves its children running.
struct Group {
    watched: Option<Watched>,
    leader: Child,
}

impl Process {
    pub(crate) fn new(mut leader: Child) -> Result<Self> {
        let (stdin, pipes) = (leader.stdin.take(), leader.stdout.take().zip(leader.stderr.take()));
        let (stdout, stderr) = pipes.ok_or_else(|| Error::internal("git was started unpiped"))?;
        Ok(Self {
            group: Group { watched: None, leader },
            stdin,
            input: Vec::new(),
            stdout,
            stderr,
        })
    }

    pub(super) fn fed_with(self, input: Vec<u8>) -> Self {
        Self { input, ..self }
    }

    pub(super) fn watched_by(mut self, watcher: Option<Watcher>) -> Self {
        self.group.watched = watcher.zip(self.group.leader.id()).map(|(it, group)| it.watch(group));
        self
    }

    /// Done from outside, since doing it between fork and exec takes `unsafe`.
    #[cfg(target_os = "linux")]
    pub(super) fn confine(&self, ceilings: &[(Resource, u64)]) {
        let Some(leader) = self.group.id() else { return };
        for &(resource, most) in ceilings {
            let limit = rustix::process::Rlimit { current: Some(most), maximum: Some(most) };
            // This fails if git has ended, or already has a lower limit.
            rustix::process::prlimit(Some(leader), resource, limit).ok();
        }
    }

    #[cfg(not(target_os = "linux"))]
    pub(super) fn confine(&self, _ceilings: &[(Resource, u64)]) {}

    /// Waits for the end, handing each line of error output to `on_progress` as it comes.
    pub(crate) async fn finish(
        self,
        time_limit: Duration,
        on_progress: impl FnMut(&str),
    ) -> Result<Output> {
        let Self { mut group, stdin, input, mut stdout, stderr } = self;
        let collect = async {
            let mut printed = Vec::new();
            let ((), _, stderr) = tokio::try_join!(
                feed(stdin, input),
                stdout.read_to_end(&mut printed),
                last_lines(stderr, on_progress)
            )?;
            Ok(Output { succeeded: group.leader.wait().await?.success(), stdout: printed, stderr })
        };
        // Boxed, or its size would be part of every future that may run git.
        tokio::time::timeout(time_limit, Box::pin(collect)).await.unwrap_or_else(|_| {
            let stderr = format!("it did not finish in {}", humantime::format_duration(time_limit));
            Ok(Output { succeeded: false, stdout: Vec::new(), stderr })
        })
    }

    pub(crate) fn stream(self) -> GitStream {
        let Self { group, stdin, input, stdout, stderr } = self;
        tokio::spawn(async move {
            if let Ok(((), words)) =
                tokio::try_join!(feed(stdin, input), last_lines(stderr, |_| {}))
                && !words.is_empty()
            {
                let words = holdbay_reviewer::text::safe_line(&words);
                tracing::info!(words, "git complained while serving a fetch");
            }
        });
        GitStream { _group: group, stdout }
    }
}

async fn feed(stdin: Option<ChildStdin>, input: Vec<u8>) -> io::Result<()> {
    if let Some(mut stdin) = stdin {
        // A git that stops reading says why in its own output.
        stdin.write_all(&input).await.ok();
    }
    Ok(())
}

async fn last_lines(mut stderr: ChildStderr, mut on_line: impl FnMut(&str)) -> io::Result<String> {
    let mut kept = std::collections::VecDeque::new();
    let mut line = Vec::new();
    let mut buffer = vec![0; 4096];
    loop {
        let count = stderr.read(&mut buffer).await?;
        let bytes: &[u8] = if count == 0 { b"\n" } else { &buffer[..count] };
        for &byte in bytes {
            if byte != b'\n' && byte != b'\r' {
                line.extend((line.len() < STDERR_LINE_LENGTH).then_some(byte));
                continue;
            }
            let text = String::from_utf8_lossy(&line).trim_end().to_owned();
            line.clear();
            if !text.is_empty() {
                on_line(&text);
                kept.extend((!is_meter(&text)).then_some(text));
                kept.drain(..kept.len().saturating_sub(STDERR_LINES));
            }
        }
        if count == 0 {
            return Ok(Vec::from(kept).join("\n"));
        }
    }
}

fn is_meter(line: &str) -> bool {
    line.contains("% (") || line.contains(" objects: ")
}

impl Group {
    /// Gone once the leader has been waited for, when its number may be another's.
    fn id(&self) -> Option<Pid> {
        Pid::from_raw(self.leader.id()?.try_into().ok()?)
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        if let Some(leader) = self.id() {
            kill_process_group(leader, Signal::KILL).ok();
        }
    }
}

impl AsyncRead for GitStream {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stdout).poll_read(context, buffer)
    }
}
