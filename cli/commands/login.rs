//! `holdbay login`

use std::io::{self, BufRead, IsTerminal, Read, Write};

use holdbay_config::ServerSettings;
use holdbay_gateway::Token;
use holdbay_web::api::v1::Me;
use rustix::termios::{LocalModes, OptionalActions, tcgetattr, tcsetattr};

use super::whoami::Standing;
use crate::client::Client;
use crate::context::{Context, Source, refuse_in_agents_shell};
use crate::error::{CliError, Result};
use crate::output;
use crate::saved_login::SavedLogin;

/// Far more than any token has.
const LONGEST_LINE: u64 = 1024;

/// Use a team's server from this machine
///
/// It asks for a personal token, or reads one from standard input. The token is checked, then kept
/// with mode 0600 in your config folder. --data, `HOLDBAY_DATA`, `HOLDBAY_URL` and `HOLDBAY_TOKEN`
/// overrule it.
#[derive(clap::Args)]
pub(crate) struct Login {
    /// The server's address
    url: String,
}

impl Login {
    pub(super) fn run(self, context: &Context) -> Result {
        refuse_in_agents_shell()?;
        // It is not repeated, since it may be a token or a sign-in link.
        let url = ServerSettings::parse_public_url(&self.url).map_err(|_| {
            CliError::cannot_run(
                "that is not a server's address",
                "Write it like https://holdbay.example.org. A sign-in link is for a browser.",
            )
        })?;
        let client = Client::new(&url, read_token(&url)?)?;
        if url.starts_with("http:") && !client.is_local() {
            output::warn("this is plain HTTP: whoever can read the network can read your token");
        }
        let me: Me = client.get("me")?;
        if me.operator {
            return Err(CliError::refused(
                "that is the owner's token, which should not leave the data folder",
                "Make a personal one there with `holdbay token new NAME`.",
            ));
        }
        let file = SavedLogin { url: url.clone(), token: client.token().expose().into() }.save()?;
        if !context.connect().is_ok_and(|(_, source)| source == Source::Login) {
            output::warn("--data or a HOLDBAY_ variable overrules this login in this shell");
        }
        context.show(
            &Standing { me, url, source: Source::Login },
            |Standing { me, url, .. }| {
                let (name, role, file) = (&me.name, &me.role, file.display());
                format!("Logged in to {url} as {name} ({role}). The token is kept in {file}.")
            },
        )
    }
}

fn read_token(url: &str) -> Result<Token> {
    let line = if io::stdin().is_terminal() {
        ask_unseen(&format!("Make a token at {url}/tokens and paste it here (it is not shown): "))?
    } else {
        read_line()?
    };
    let token = Token::from(line.as_str());
    let text = token.expose();
    if text.is_empty() || !text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
        return Err(CliError::cannot_run(
            if text.is_empty() { "no token was given" } else { "that is not a token" },
            format!("Make one at {url}/tokens. Paste it at the prompt, or pipe it in."),
        ));
    }
    Ok(token)
}

fn ask_unseen(prompt: &str) -> io::Result<String> {
    let usual = tcgetattr(io::stdin())?;
    let mut quiet = usual.clone();
    quiet.local_modes.remove(LocalModes::ECHO);
    quiet.local_modes.insert(LocalModes::ECHONL);
    tcsetattr(io::stdin(), OptionalActions::Now, &quiet)?;
    let line = write!(io::stderr(), "{prompt}").and_then(|()| read_line());
    tcsetattr(io::stdin(), OptionalActions::Now, &usual)?;
    line
}

fn read_line() -> io::Result<String> {
    let mut line = Vec::new();
    io::stdin().lock().take(LONGEST_LINE).read_until(b'\n', &mut line)?;
    Ok(String::from_utf8_lossy(&line).into_owned())
}
