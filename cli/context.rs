//! What every command starts from: the data folder, the server, and the form of output.

use std::path::PathBuf;

use holdbay_gateway::{DataDir, Token};
use serde::Serialize;

use crate::client::Client;
use crate::error::{CliError, Result, Status};
use crate::output;
use crate::saved_login::SavedLogin;

pub(crate) const TASK_TOKEN: &str = "HOLDBAY_TASK_TOKEN";
pub(crate) const SERVER_URL: &str = "HOLDBAY_URL";
pub(crate) const PERSONAL_TOKEN: &str = "HOLDBAY_TOKEN";

pub(crate) struct Context {
    named_data: Option<PathBuf>,
    pub(crate) wants_json: bool,
}

/// Where a person's token came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Source {
    Environment,
    Login,
    DataFolder,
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
        Ok(self.connect()?.0)
    }

    /// The variables come first, then a data folder that was named, then the saved login, then the
    /// default data folder. A token that was stored for one server never goes to another.
    pub(crate) fn connect(&self) -> Result<(Client, Source)> {
        refuse_in_agents_shell()?;
        let wanted = variable(SERVER_URL);
        let given = variable(PERSONAL_TOKEN).map(|text| Token::from(text.as_str()));
        if let (Some(url), Some(token)) = (&wanted, &given) {
            return Ok((Client::new(url, token.clone())?, Source::Environment));
        }
        let is_wanted = |url: &str| wanted.as_ref().is_none_or(|wanted| is_same(url, wanted));
        let login = if self.names_data() { None } else { SavedLogin::load()? };
        if let Some(login) = login.filter(|login| is_wanted(&login.url)) {
            let source = if given.is_some() { Source::Environment } else { Source::Login };
            let token = given.unwrap_or_else(|| login.token.as_str().into());
            return Ok((Client::new(&login.url, token)?, source));
        }

        let data = self.data()?;
        let url = data.server_url().filter(|url| is_wanted(url)).ok_or_else(|| match &wanted {
            Some(url) => CliError::cannot_run(
                format!("{SERVER_URL} is {url}, and {PERSONAL_TOKEN} is not set"),
                format!(
                    "Set it to a token of that server, run `holdbay login`, or unset {SERVER_URL}."
                ),
            ),
            None => CliError::cannot_run(
                format!("no server is running on {}", data.path().display()),
                "Start one with `holdbay serve`, name its data folder with --data, or use a \
                 team's with `holdbay login URL`.",
            ),
        })?;
        Ok(match given {
            Some(token) => (Client::new(&url, token)?, Source::Environment),
            None => (Client::new(&url, data.owner_token()?)?, Source::DataFolder),
        })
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

fn is_same(one: &str, other: &str) -> bool {
    let plain =
        |url: &str| url.trim().trim_end_matches('/').replace("//localhost:", "//127.0.0.1:");
    plain(one) == plain(other)
}
