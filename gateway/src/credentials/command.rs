//! Asks a password manager, or any command of the operator's, for a token.

use std::process::Stdio;
use std::time::Duration;

use tokio::process::Command;

use crate::git::Process;
use crate::{Error, HostEnvironment, Result, Token};

const TIME_LIMIT: Duration = Duration::from_mins(1);

pub(super) async fn ask(command: &Token, host: &HostEnvironment) -> Result<Token> {
    #[expect(clippy::disallowed_methods, reason = "the operator's command is not git")]
    let mut shell = Command::new("/bin/sh");
    // By way of the environment, since other users can read a process's arguments.
    shell.env_clear().envs(host.whole()).env("HOLDBAY_TOKEN_COMMAND", command.expose());
    shell.args(["-c", r#"eval "$HOLDBAY_TOKEN_COMMAND""#]);
    first_line(shell, command.expose()).await
}

/// The same with no shell.
pub(super) async fn run(
    program: &str,
    arguments: &[String],
    host: &HostEnvironment,
) -> Result<Token> {
    #[expect(clippy::disallowed_methods, reason = "the operator's command is not git")]
    let mut command = Command::new(program);
    command.env_clear().envs(host.whole()).args(arguments);
    first_line(command, program).await
}

/// The first line that it prints, which is where `pass` and its like keep the secret.
async fn first_line(mut command: Command, as_given: &str) -> Result<Token> {
    command.current_dir("/").process_group(0);
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let child = command.spawn().map_err(|cause| {
        Error::refused(format!("the token's command did not start: {cause}"))
            .with_hint("Name a program on the server's PATH, or give its full path.")
    })?;
    let output = Process::new(child)?.finish(TIME_LIMIT, |_| {}).await?;

    let printed = String::from_utf8_lossy(&output.stdout);
    let token = printed.trim_start_matches('\u{feff}').lines().next().unwrap_or_default().trim();
    if output.succeeded {
        return Ok(Token::from(token));
    }
    let words = output.stderr.lines().last().unwrap_or("it gave no reason");
    let words = if token.is_empty() { words.to_owned() } else { words.replace(token, "…") };
    let words = Token::withheld_from(&words, as_given);
    Err(Error::refused(format!("the token's command failed: {words}")).with_hint(
        "It runs as the server's user, in /, and cannot prompt. Unlock what it reads, then try again.",
    ))
}
