//! Runs one of a back end's programs on the host, for its answer or its effect.

use std::process::{Command, Stdio};

use crate::{Error, Log, Result};

const LONGEST_ANSWER: usize = 1 << 20;
const LINES_OF_COMPLAINT: usize = 20;

/// Returns the standard output. `action` completes "cannot …".
pub(super) async fn output(command: Command, action: &str) -> Result<String> {
    let failure = |why: &str| Error::new(format!("cannot {action}: {why}"));
    let mut command = tokio::process::Command::from(command);
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.kill_on_drop(true).spawn().map_err(|it| failure(&it.to_string()))?;

    let (mut stdout, mut stderr) = (Log::new(LONGEST_ANSWER), Log::new(LONGEST_ANSWER));
    tokio::join!(stdout.fill_from(child.stdout.take()), stderr.fill_from(child.stderr.take()));
    let status = child.wait().await.map_err(|error| failure(&error.to_string()))?;
    if status.success() {
        return Ok(stdout.to_text());
    }
    let said = [stderr, stdout].map(|log| last_lines(&log.to_text()));
    let said = said.into_iter().find(|text| !text.is_empty());
    Err(failure(&said.unwrap_or_else(|| status.to_string())))
}

fn last_lines(text: &str) -> String {
    let lines: Vec<&str> = text.trim_end().lines().collect();
    lines[lines.len().saturating_sub(LINES_OF_COMPLAINT)..].join("\n")
}
