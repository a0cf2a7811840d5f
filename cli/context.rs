//! What every command starts from: the data folder, the server, and the form of output.

use std::path::PathBuf;

use holdbay_gateway::{DataDir, Token};
use serde::Serialize;

use crate::client::Client;
use crate::error::{CliError, Result, Status};
use crate::output;

pub(crate) const TASK_TOKEN: &str = "HOLDBAY_TASK_TOKEN";
pub(crate) const SERVER_URL: &str = "HOLDBAY_URL";
const PERSONAL_TOKEN: &str = "HOLDBAY_TOKEN";

pub(crate) struct Context {
    named_data: Option<PathBuf>,
    pub(crate) wants_json: bool,
}

impl Context {
    pub(crate) fn new(named_data: Option<PathBuf>, wants_json: bool) -> Self {
        Self { named_data, wants_json }
    }

    pub(crate) fn names_data(&self) -> bool {
        self.named_data.is_some()
    }

    pub(crate) fn data(&self) -> Result<DataDir> {
        let default = || Some(dirs::data_dir()?.join("holdbay"));
        let path = self.named_data.clone().or_else(default).ok_or_else(|| {
            CliError::cannot_run("you have no user data folder", "Name one with --data.")
        })?;
        Ok(DataDir::new(&path)?)
    }

    /// A client that speaks as the person.
    pub(crate) fn client(&self) -> Result<Client> {
        refuse_in_agents_shell()?;
        let (url, token) = (variable(SERVER_URL), variable(PERSONAL_TOKEN));
        if let (Some(url), Some(token)) = (&url, &token) {
            return Client::new(url, Token::from(token.as_str()));
        }
        let data = self.data()?;
        let own_url = data.server_url();
        // The owner's token goes to this folder's own server, and to no other.
        if let Some(url) = url.filter(|url| !own_url.as_ref().is_some_and(|own| is_same(own, url)))
        {
            return Err(CliError::cannot_run(
                format!("{SERVER_URL} is {url}, and {PERSONAL_TOKEN} is not set"),
                format!(
                    "Set it to what `owner.token` holds in that server's data folder, or unset {SERVER_URL}."
                ),
            ));
        }
        let url = own_url.ok_or_else(|| {
            CliError::cannot_run(
                format!("no server is running on {}", data.path().display()),
                "Start one with `holdbay serve`, or name its data folder with --data.",
            )
        })?;
        Client::new(
            &url,
            token.map_or_else(|| data.owner_token(), |text| Ok(text.as_str().into()))?,
        )
    }

    /// Prints a command's result, as JSON or as `describe` words it.
    pub(crate) fn show<T: Serialize>(
        &self,
        result: &T,
        describe: impl FnOnce(&T) -> String,
    ) -> Result {
        if self.wants_json {
            output::print_json(result)?;
        } else {
            output::print(&describe(result))?;
        }
        Ok(Status::Done)
    }
}

/// Keeps an agent from deciding by mistake. Only a sandbox keeps one from doing it on purpose.
pub(crate) fn refuse_in_agents_shell() -> Result<()> {
    if variable(TASK_TOKEN).is_some() {
        return Err(CliError::refused(
            format!("this command is for a person, and {TASK_TOKEN} is set"),
            "An agent can push, and run `holdbay agent status`.",
        ));
    }
    Ok(())
}

pub(crate) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.trim().is_empty())
}

fn is_same(own: &str, given: &str) -> bool {
    own == given.trim().trim_end_matches('/').replace("//localhost:", "//127.0.0.1:")
}
