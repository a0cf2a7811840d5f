//! Hands a push's pack to `git receive-pack`, with each tip aimed at a staging ref.
//!
//! Git checks the objects and makes them durable. No branch moves until we have a row for it.

use std::time::Duration;

use holdbay_reviewer::text::{safe_line, safe_lines};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};

use super::refusal::Refusal;
use super::storage::{STAGING, TaskStorage};
use super::vet::Ruling;
use crate::Result;
use crate::git::{GitProgram, pktline};
use crate::model::CommitId;

const LARGEST_PACK: u64 = 1 << 30;
/// A delta of a few bytes can ask for a gigabyte, and passes the limit on the pack.
const LARGEST_OBJECT: &str = "512m";
const TIME_LIMIT: Duration = Duration::from_mins(30);
pub(super) const STALL_LIMIT: Duration = Duration::from_mins(2);

/// Refuses each tip that git did not take, and returns what git had to say.
pub(super) async fn receive_pack(
    git: &GitProgram,
    storage: &TaskStorage,
    shallow: &[CommitId],
    rulings: &mut [Ruling],
    pack: &mut (impl AsyncRead + Unpin),
) -> Result<String> {
    let git = git
        .isolated(storage.path())
        .env("GIT_ALLOC_LIMIT", LARGEST_OBJECT)
        .set("receive.fsckObjects", "true")
        .set("receive.maxInputSize", LARGEST_PACK.to_string())
        .set("receive.autogc", "false")
        // The mirror may have thousands of refs, and the task's own already bound the walk.
        .set("core.alternateRefsCommand", "true");
    let mut process =
        git.args(["receive-pack", "--stateless-rpc"]).args([storage.path()]).spawn()?;
    let mut stdin = process.take_stdin()?;
    let commands = staged_commands(shallow, rulings);
    let feed = async move {
        // If either side gives up, git says why.
        if stdin.write_all(&commands).await.is_ok() {
            relay(pack, &mut stdin).await;
        }
    };
    let ((), output) = tokio::join!(feed, process.finish(TIME_LIMIT, |_| {}));
    let output = output?;

    let mut report = Vec::new();
    let mut printed = output.stdout.as_slice();
    while let Ok(Some(line)) = pktline::read(&mut printed).await {
        report.push(String::from_utf8_lossy(&line).into_owned());
    }
    for (index, ruling) in rulings.iter_mut().enumerate() {
        if !report.contains(&format!("ok {STAGING}/{index}")) {
            let prefix = format!("ng {STAGING}/{index} ");
            let reason = report.iter().find_map(|line| line.strip_prefix(&prefix));
            let reason = safe_line(reason.unwrap_or("no reason given"));
            ruling.refuse(Refusal::BadObjects { reason });
        }
    }
    Ok(safe_lines(&output.stderr))
}

/// Reads what is left of a push. Git shows no reason for a refusal until it has sent everything.
pub(super) async fn drain(body: &mut (impl AsyncRead + Unpin)) {
    relay(&mut body.take(LARGEST_PACK * 4), &mut tokio::io::sink()).await;
}

fn staged_commands(shallow: &[CommitId], rulings: &[Ruling]) -> Vec<u8> {
    let mut wire = Vec::new();
    for commit in shallow {
        pktline::write(&mut wire, &[format!("shallow {commit}\n").as_bytes()]);
    }
    let mut capabilities = "\0report-status";
    for (index, ruling) in rulings.iter().enumerate() {
        let Some(tip) = ruling.tip() else { continue };
        let command = format!("{} {} {STAGING}/{index}", git2::Oid::ZERO_SHA1, tip.commit);
        pktline::write(&mut wire, &[command.as_bytes(), capabilities.as_bytes()]);
        capabilities = "";
    }
    wire.extend(pktline::FLUSH);
    wire
}

/// Copies until the end, an error or a stall: a client that hangs must not keep its task's lock.
async fn relay(from: &mut (impl AsyncRead + Unpin), to: &mut (impl AsyncWrite + Unpin)) {
    let mut buffer = vec![0; 64 * 1024];
    while let Ok(Ok(count @ 1..)) = tokio::time::timeout(STALL_LIMIT, from.read(&mut buffer)).await
    {
        if to.write_all(&buffer[..count]).await.is_err() {
            break;
        }
    }
}
