//! A running git, with all of its children.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt, ReadBuf};
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout};

use crate::{Error, Result};

/// How much of git's error output is kept. The cause is at its end.
const STDERR_LINES: usize = 40;
const STDERR_LINE_LENGTH: usize = 1000;

pub(crate) struct Process {
    group: Group,
    stdin: Option<ChildStdin>,
    stdout: ChildStdout,
    stderr: ChildStderr,
}

#[derive(Debug)]
pub(crate) struct Output {
    pub(crate) succeeded: bool,
    pub(crate) stdout: Vec<u8>,
    /// Its last lines, without progress meters. They may hold anything a peer sent.
    pub(crate) stderr: String,
}

/// Git's output as it comes. Dropping it stops git.
pub struct GitStream {
    _group: Group,
    stdout: ChildStdout,
}

/// Kills the whole process group when dropped: killing git alone leaves `index-pack` running.
struct Group(Child);

impl Process {
    pub(crate) fn new(mut child: Child) -> Result<Self> {
        let pipes = child.stdout.take().zip(child.stderr.take());
        let (stdout, stderr) = pipes.ok_or_else(|| Error::internal("git was started unpiped"))?;
        Ok(Self { stdin: child.stdin.take(), stdout, stderr, group: Group(child) })
    }

    pub(crate) fn take_stdin(&mut self) -> Result<ChildStdin> {
        self.stdin.take().ok_or_else(|| Error::internal("git's input was taken twice"))
    }

    /// Waits for the end, handing each line of error output to `on_progress` as it comes.
    pub(crate) async fn finish(
        self,
        time_limit: Duration,
        on_progress: impl FnMut(&str),
    ) -> Result<Output> {
        let Self { mut group, stdin, mut stdout, stderr } = self;
        drop(stdin);
        let collect = async {
            let mut printed = Vec::new();
            let (_, stderr) = tokio::try_join!(
                stdout.read_to_end(&mut printed),
                last_lines(stderr, on_progress)
            )?;
            Ok(Output { succeeded: group.0.wait().await?.success(), stdout: printed, stderr })
        };
        tokio::time::timeout(time_limit, collect).await.unwrap_or_else(|_| {
            let stderr = format!("it did not finish in {}", humantime::format_duration(time_limit));
            Ok(Output { succeeded: false, stdout: Vec::new(), stderr })
        })
    }

    /// Feeds git `input`, and hands over its output.
    pub(crate) fn stream(self, input: Vec<u8>) -> GitStream {
        let Self { group, stdin, stdout, stderr } = self;
        tokio::spawn(async move {
            let feed = async {
                if let Some(mut stdin) = stdin {
                    // A git that stops reading says why in its own output.
                    stdin.write_all(&input).await.ok();
                }
            };
            if let ((), Ok(words)) = tokio::join!(feed, last_lines(stderr, |_| {}))
                && !words.is_empty()
            {
                let words = holdbay_reviewer::text::safe_line(&words);
                tracing::info!(words, "git complained while serving a fetch");
            }
        });
        GitStream { _group: group, stdout }
    }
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

impl Drop for Group {
    fn drop(&mut self) {
        // `id` is gone once the child has been waited for, when its number may be another's.
        let leader = self.0.id().and_then(|id| Pid::from_raw(id.try_into().ok()?));
        if let Some(leader) = leader {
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
