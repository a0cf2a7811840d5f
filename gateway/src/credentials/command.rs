//! Asks a password manager, or any command of the operator's, for a token.

use std::process::Stdio;
use std::time::Duration;

use holdbay_reviewer::text::safe_line;
use tokio::process::Command;

use crate::git::Process;
use crate::{Error, HostEnvironment, Result, Token};

const TIME_LIMIT: Duration = Duration::from_mins(1);

/// The first line that it prints, which is where `pass` and its like keep the secret.
pub(super) async fn ask(command: &Token, host: &HostEnvironment) -> Result<Token> {
    #[expect(clippy::disallowed_methods, reason = "the operator's command is not git")]
    let mut shell = Command::new("/bin/sh");
    // By way of the environment, since other users can read a process's arguments.
    shell.env_clear().envs(host.whole()).env("HOLDBAY_TOKEN_COMMAND", command.expose());
    shell.args(["-c", r#"eval "$HOLDBAY_TOKEN_COMMAND""#]).current_dir("/").process_group(0);
    shell.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let output = Process::new(shell.spawn()?)?.finish(TIME_LIMIT, |_| {}).await?;

    let printed = String::from_utf8_lossy(&output.stdout);
    let token = printed.trim_start_matches('\u{feff}').lines().next().unwrap_or_default().trim();
    if output.succeeded {
        return Ok(Token::from(token));
    }
    let words = output.stderr.lines().last().unwrap_or("it gave no reason");
    let words = if token.is_empty() { words.to_owned() } else { words.replace(token, "…") };
    Err(Error::refused(format!("the token's command failed: {}", safe_line(&words))).with_hint(
        "It runs as the server's user, in /, and cannot prompt. Unlock what it reads, then try again.",
    ))
}
