//! `holdbay agent`

mod wait;

use std::io;
use std::path::{Path, PathBuf};

use holdbay_config::{CheckName, read_text_file};
use holdbay_gateway::Token;
use holdbay_web::api::v1::{
    AgentMessage, AgentReply, AgentStatus, CheckLog, Issue, Receipt, Worded,
};
use serde::Serialize;
use url::Url;

use crate::client::Client;
use crate::context::{Context, SERVER_URL, TASK_TOKEN, variable};
use crate::error::{CliError, Result};

/// What an agent can do with its task token
///
/// These read `HOLDBAY_TASK_TOKEN` and `HOLDBAY_URL`, or else the remote of the clone that they
/// run in. They never read the data folder.
#[derive(clap::Subcommand)]
pub(crate) enum Agent {
    /// Show the task, its findings with advice, a person's comments, and what to do next
    Status,
    /// Show the issue that the task is about, with its comments
    Issue,
    Wait(wait::Wait),
    /// Print what a check's commands wrote in their sandbox, for your newest revision
    Log {
        /// The check's name, as `status` shows it
        check: CheckName,
        /// The change's number, if the task has several
        #[arg(long, value_name = "ID")]
        change: Option<i64>,
    },
    /// Reply to a person's comment
    ///
    /// Push any fix first: once every comment has a reply, it is a person's turn again.
    Reply {
        /// The thread's number, as `status` shows it
        thread: i64,
        #[command(flatten)]
        words: Words,
    },
    /// Say what you did, what you tested, and what you left undone
    ///
    /// A person reads it beside the change, and a model may check it against the diff.
    /// `git push -o summary=TEXT` sets it too.
    Summary(About),
    /// Say that you cannot do the task properly, and why
    ///
    /// It becomes a person's turn, until they answer or you push. This works before any push too.
    Stuck(About),
}

#[derive(clap::Args)]
pub(crate) struct About {
    #[command(flatten)]
    words: Words,
    /// The change's number, if the task has several
    #[arg(long, value_name = "ID")]
    change: Option<i64>,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub(crate) struct Words {
    /// Your words
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
    message: Option<String>,
    /// A file that holds them, or - for standard input
    #[arg(short = 'F', long, value_name = "FILE")]
    file: Option<PathBuf>,
}

impl Agent {
    pub(super) fn run(self, context: &Context) -> Result {
        let client = client()?;
        let say = |route: &str, About { words, change }| {
            let said = AgentMessage { message: words.read()?, change };
            show::<Receipt>(context, &client.post(route, &said)?)
        };
        match self {
            Self::Status => show::<AgentStatus>(context, &client.get("agent/status")?),
            Self::Issue => show::<Issue>(context, &client.get("agent/issue")?),
            Self::Wait(wait) => show(context, &wait.run(&client)?),
            Self::Log { check, change } => {
                let change = change.map(|id| format!("&change={id}")).unwrap_or_default();
                show::<CheckLog>(context, &client.get(&format!("agent/log?check={check}{change}"))?)
            }
            Self::Reply { thread, words } => {
                let reply = AgentReply { thread, message: words.read()? };
                show::<Receipt>(context, &client.post("agent/reply", &reply)?)
            }
            Self::Summary(about) => say("agent/summary", about),
            Self::Stuck(about) => say("agent/stuck", about),
        }
    }
}

impl Words {
    fn read(self) -> Result<String> {
        let Some(file) = self.file else { return Ok(self.message.unwrap_or_default()) };
        let text = if file == Path::new("-") {
            io::read_to_string(io::stdin())
                .map_err(|cause| format!("cannot read the input: {cause}"))
        } else {
            read_text_file(&file).map_err(|error| error.to_string())
        };
        text.map_err(|why| {
            CliError::cannot_run(why, "Name a text file, or give the words with -m.")
        })
    }
}

fn show<T: Worded + Serialize>(context: &Context, reply: &T) -> Result {
    context.show(reply, |reply| reply.text().to_owned())
}

fn client() -> Result<Client> {
    let (remotes_url, remotes_token) = gateway_remote().unzip();
    let url = variable(SERVER_URL).or(remotes_url);
    let token = variable(TASK_TOKEN).or(remotes_token.flatten());
    let (url, token) = url.zip(token).ok_or_else(|| {
        CliError::cannot_run(
            "cannot tell which task this is",
            format!("Run this in the task's clone, or set {TASK_TOKEN} and {SERVER_URL}."),
        )
    })?;
    Client::new(&url, Token::from(token.as_str()))
}

/// The server's address and the token, from a remote that `task new` gave.
fn gateway_remote() -> Option<(String, Option<String>)> {
    let clone = git2::Repository::discover(".").ok()?;
    let names = clone.remotes().ok()?;
    names.iter().flatten().flatten().find_map(|name| {
        let url = Url::parse(clone.find_remote(name).ok()?.url().ok()?).ok()?;
        let (prefix, _repo) =
            url.path().rsplit_once("/git/").filter(|_| url.username() == "agent")?;
        let origin = url.origin().ascii_serialization();
        Some((format!("{origin}{prefix}"), url.password().map(str::to_owned)))
    })
}
