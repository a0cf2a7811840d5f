//! Sees one job through from outside: its start, its door, its limits and its end.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;
use std::time::Duration;

use rustix::process::Pid;
use tokio::io::AsyncWriteExt;
use tokio::net::{UnixListener, UnixStream};
use tokio::process::Child;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tokio_util::task::AbortOnDropHandle;

use crate::backend::Launch;
use crate::error::Doing;
use crate::janitor::Janitor;
use crate::protocol::{self, CONTROL_SOCKET, DOOR_SOCKET, GRACE, Order, Report};
use crate::{
    Door, Ending, Error, Job, Limits, Log, Outcome, Result, Sandbox, Streams, Workspace, launcher,
};

/// The entry has its own grace to use up first.
const EXIT_WAIT: Duration = GRACE.saturating_add(Duration::from_secs(10));
const LAST_OUTPUT_WAIT: Duration = Duration::from_secs(1);
/// Beyond this a job's connections wait, so that it cannot use up our open files.
const MOST_CONNECTIONS: usize = 256;

pub(crate) async fn run(sandbox: &Sandbox, workspace: &Workspace, job: Job) -> Result<Outcome> {
    let folder = tempfile::Builder::new()
        .prefix("holdbay-")
        .rand_bytes(12)
        .permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700))
        .tempdir()
        .doing("make a temporary folder")?;
    let control = listen(&folder.path().join(CONTROL_SOCKET))?;
    let door = listen(&folder.path().join(DOOR_SOCKET))?;
    let launch = Launch {
        folder: folder.path(),
        workspace,
        limits: Limits { time: job.time_limit.unwrap_or(sandbox.limits.time), ..sandbox.limits },
        has_terminal: job.streams == Streams::Terminal,
    };
    let (command, view) = sandbox.backend.launcher(&launch).await?;
    let order = Order {
        command: job.command.clone(),
        env: sandbox.env.clone().into_iter().chain(job.env.clone()).collect(),
        view,
        has_door: job.door.is_some(),
        has_terminal: launch.has_terminal,
        process_limit: launch.limits.processes,
    };
    let _door = job.door.clone().map(|it| AbortOnDropHandle::new(tokio::spawn(admit(door, it))));

    let janitor = sandbox.backend.clearing_up(&launch).as_ref().map(Janitor::hire).transpose()?;
    let (mut child, attachment) = launcher::spawn(command, job.streams)?;
    let limit = if let Streams::Captured { limit } = job.streams { limit } else { 0 };
    let (mut stdout, mut stderr) = (Log::new(limit), Log::new(limit));
    let (out, err) = (child.stdout.take(), child.stderr.take());
    let ending = {
        let logging = async { tokio::join!(stdout.fill_from(out), stderr.fill_from(err)) };
        let supervision = Supervision { sandbox, launch: &launch, job: &job, child };
        while_draining(supervision.run(control, &order), logging).await
    };
    attachment.finish().await;
    let ending = ending?;
    janitor.into_iter().for_each(Janitor::dismiss);
    match ending {
        Some(ending) => Ok(Outcome { ending, stdout, stderr, project: order.view.project }),
        None => Err(sandbox.backend.explain_failed_start(stderr.to_text().trim())),
    }
}

struct Supervision<'a> {
    sandbox: &'a Sandbox,
    launch: &'a Launch<'a>,
    job: &'a Job,
    child: Child,
}

impl Supervision<'_> {
    /// `None` means that the back end gave up before the entry was heard from.
    async fn run(mut self, control: UnixListener, order: &Order) -> Result<Option<Ending>> {
        let (limit, stop) = (self.launch.limits.time, self.job.stop.clone());
        let mut interruption = std::pin::pin!(async {
            tokio::select! {
                () = sleep(limit) => Ending::OutOfTime(limit),
                () = stop.cancelled() => Ending::Stopped,
            }
        });
        let mut entry = tokio::select! {
            accepted = control.accept() => accepted.doing("hear from the sandbox")?.0,
            _ = self.child.wait() => return Ok(None),
            ending = &mut interruption => {
                self.kill().await;
                return Ok(Some(ending));
            }
        };
        // Only the first caller, which runs before any of the job's code, gets the order.
        drop(control);
        let watched = self.process_to_watch(&entry)?;
        protocol::send(&mut entry, order).await.doing("give the sandbox its command")?;

        let ending = tokio::select! {
            report = protocol::receive(&mut entry) => report.ok().map(|it| ending_of(&it, order)),
            ending = &mut interruption => Some(ending),
            ending = self.limit_exceeded(watched) => {
                self.kill().await;
                return Ok(Some(ending));
            }
        };
        let status = self.wind_up(entry).await;
        Ok(Some(ending.unwrap_or(Ending::Exited(status))))
    }

    fn process_to_watch(&self, entry: &UnixStream) -> Result<Option<Pid>> {
        let launcher = self.child.id().and_then(|id| Pid::from_raw(id.cast_signed()));
        let caller = entry.peer_cred().ok().and_then(|caller| Pid::from_raw(caller.pid()?));
        self.sandbox.backend.process_to_watch(launcher, caller)
    }

    async fn limit_exceeded(&self, watched: Option<Pid>) -> Ending {
        match watched {
            Some(root) => self.launch.limits.exceeded_under(root).await,
            None => std::future::pending().await,
        }
    }

    /// Returns only once nothing of the job runs, since callers go on to touch its files.
    async fn wind_up(&mut self, mut entry: UnixStream) -> u8 {
        entry.shutdown().await.ok();
        if let Ok(Ok(status)) = timeout(EXIT_WAIT, self.child.wait()).await {
            return shell_status(status);
        }
        self.kill().await;
        128 + 9
    }

    async fn kill(&mut self) {
        self.sandbox.backend.kill(self.launch, &mut self.child).await;
        self.child.kill().await.ok();
    }
}

fn ending_of(report: &Report, order: &Order) -> Ending {
    let program = order.command.first().map(|name| name.to_string_lossy()).unwrap_or_default();
    match *report {
        Report::Exited(status) => Ending::Exited(status),
        Report::NotFound => Ending::NotStarted(format!("there is no {program} in the sandbox")),
        Report::NotStarted { os_error } => {
            let cause =
                os_error.map_or(io::ErrorKind::InvalidInput.into(), io::Error::from_raw_os_error);
            Ending::NotStarted(format!("{program}: {cause}"))
        }
    }
}

pub(crate) fn shell_status(status: ExitStatus) -> u8 {
    let number = status.code().or(status.signal().map(|signal| 128 + signal));
    number.and_then(|number| u8::try_from(number).ok()).unwrap_or(u8::MAX)
}

/// A process that got away could hold the pipes open for ever, so `draining` is not waited out.
async fn while_draining<T>(work: impl Future<Output = T>, draining: impl Future) -> T {
    let (mut work, mut draining) = (std::pin::pin!(work), std::pin::pin!(draining));
    tokio::select! {
        result = &mut work => {
            timeout(LAST_OUTPUT_WAIT, draining).await.ok();
            result
        }
        _ = &mut draining => work.await,
    }
}

fn listen(socket: &Path) -> Result<UnixListener> {
    UnixListener::bind(socket)
        .doing(format_args!("listen on {}", socket.display()))
        .map_err(|error: Error| error.with_hint("Set TMPDIR to a folder with a short path."))
}

/// Dropping this ends every connection.
async fn admit(listener: UnixListener, door: Door) {
    let mut connections = JoinSet::new();
    loop {
        tokio::select! {
            Some(_) = connections.join_next() => {}
            accepted = listener.accept(), if connections.len() < MOST_CONNECTIONS => match accepted {
                Ok((stream, _)) => drop(connections.spawn(door.clone().serve(stream))),
                // Out of open files, most likely.
                Err(_) => sleep(Duration::from_millis(100)).await,
            },
        }
    }
}
