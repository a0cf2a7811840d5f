//! `holdbay comment`

use clap::ArgGroup;
use holdbay_web::api::v1::{Markdown, NewReply, NewThread, SendFinding, Thread, Threads};
use reqwest::Method;

use super::show::out_of_reach;
use super::{NoFields, decide};
use crate::client::Client;
use crate::context::Context;
use crate::error::Result;
use crate::output;

/// Comment on a change or its lines, reply in a thread, or resolve one
///
/// The agent can read and answer a comment as soon as it is sent. To have it change the code, write
/// drafts and send them with `holdbay request-changes`. No comment reaches the forge.
#[derive(clap::Args)]
#[command(group = ArgGroup::new("subject").args(["place", "reply", "edit", "delete", "resolve", "reopen", "send", "finding"]))]
#[command(group = ArgGroup::new("deed").required(true).args(["message", "delete", "resolve", "reopen", "send", "finding"]))]
pub(crate) struct Comment {
    /// The change's number
    id: i64,
    /// A file or its lines in the newest revision [default: the change as a whole]
    #[arg(value_name = "PATH[:LINE[-LINE]]")]
    place: Option<String>,
    /// The comment, in Markdown
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
    message: Option<String>,
    /// Mean the file as it was before the change
    #[arg(long, requires = "place")]
    old: bool,
    /// Reply in a thread, which reopens it if it was resolved
    #[arg(long, value_name = "THREAD")]
    reply: Option<i64>,
    /// Keep it to yourself until you approve, request changes or use --send
    #[arg(long, conflicts_with_all = ["delete", "resolve", "reopen", "send", "finding"])]
    draft: bool,
    /// Replace the text of one of your drafts
    #[arg(long, value_name = "DRAFT")]
    edit: Option<i64>,
    /// Delete one of your drafts
    #[arg(long, value_name = "DRAFT")]
    delete: Option<i64>,
    /// Send your drafts with no decision
    #[arg(long)]
    send: bool,
    /// Mark a thread as settled
    #[arg(long, value_name = "THREAD")]
    resolve: Option<i64>,
    /// Open a resolved thread again
    #[arg(long, value_name = "THREAD")]
    reopen: Option<i64>,
    /// Send a finding to the agent, and make it the agent's turn
    #[arg(long, value_name = "FINGERPRINT")]
    finding: Option<String>,
}

impl Comment {
    pub(super) fn run(self, context: &Context) -> Result {
        if let Some(fingerprint) = self.finding {
            let request = SendFinding { fingerprint };
            return decide(context, self.id, "send-finding", &request, "Sent.");
        }
        let client = context.client()?;
        if let Some((threads, done)) = self.change_drafts(&client)? {
            self.warn_if_unheard(&client);
            return context.show(&threads, |_| done.to_owned());
        }
        let thread = self.change_thread(&client)?;
        self.warn_if_unheard(&client);
        context.show(&thread, |thread| self.outcome(thread))
    }

    /// The comment is stored by now, so a failure to look is not worth an error.
    fn warn_if_unheard(&self, client: &Client) {
        let is_sent = self.send || self.message.is_some() && !self.draft && self.edit.is_none();
        let Some(Ok(detail)) = is_sent.then(|| client.change(self.id)) else { return };
        let has_stopped = (detail.change.summary.state == "promoted").then(|| {
            format!(
                "a comment on a promoted change wakes no agent. `holdbay request-changes {}` does.",
                self.id
            )
        });
        if let Some(why) = out_of_reach(&detail).or(has_stopped) {
            output::warn(&why);
        }
    }

    /// `None` if that is not what was asked for.
    fn change_drafts(&self, client: &Client) -> Result<Option<(Threads, &'static str)>> {
        let id = self.id;
        let draft = |method, draft| client.request(method, &format!("changes/{id}/drafts/{draft}"));
        let (request, done) = match (self.edit, self.delete) {
            (Some(edited), _) => {
                let text = Markdown { body: self.body() };
                (draft(Method::PATCH, edited).json(&text), "The draft is changed.")
            }
            (_, Some(deleted)) => (draft(Method::DELETE, deleted), "The draft is deleted."),
            _ if self.send => {
                let route = format!("changes/{id}/send-drafts");
                (client.request(Method::POST, &route), "Your drafts are sent.")
            }
            _ => return Ok(None),
        };
        Ok(Some((client.call(request)?, done)))
    }

    fn change_thread(&self, client: &Client) -> Result<Thread> {
        let threads = format!("changes/{}/threads", self.id);
        let (body, draft) = (self.body(), self.draft);
        match (self.reply, self.resolve, self.reopen) {
            (Some(id), ..) => {
                client.post(&format!("{threads}/{id}/reply"), &NewReply { body, draft })
            }
            (_, Some(id), _) => client.post(&format!("{threads}/{id}/resolve"), &NoFields {}),
            (.., Some(id)) => client.post(&format!("{threads}/{id}/reopen"), &NoFields {}),
            (None, None, None) => {
                let place = self.place.as_deref().map(at).unwrap_or_default();
                let side = self.old.then(|| "old".to_owned());
                client.post(&threads, &NewThread { body, draft, side, ..place })
            }
        }
    }

    fn body(&self) -> String {
        self.message.clone().unwrap_or_default()
    }

    fn outcome(&self, thread: &Thread) -> String {
        let (change, subject) = (self.id, format!("thread {}, on {}", thread.id, thread.place()));
        match (self.resolve, self.reopen, thread.comments.last()) {
            (Some(_), ..) => format!("Resolved {subject}."),
            (_, Some(_), _) => format!("Reopened {subject}."),
            (.., Some(draft)) if self.draft => format!(
                "Saved draft {} in {subject}.\nSend your drafts with `holdbay request-changes \
                 {change}`, with an approval, or with `holdbay comment {change} --send`.",
                draft.id
            ),
            _ => format!("Sent in {subject}."),
        }
    }
}

/// A path may hold a colon, so what follows the last one counts only if it reads as lines.
fn at(place: &str) -> NewThread {
    let with_lines = place.rsplit_once(':').and_then(|(path, lines)| {
        let (start, end) = lines.split_once('-').unwrap_or((lines, lines));
        Some((path, Some(start.parse().ok()?), Some(end.parse().ok()?)))
    });
    let (path, start_line, end_line) = with_lines.unwrap_or((place, None, None));
    let path = Some(path.strip_prefix("./").unwrap_or(path).to_owned());
    NewThread { path, start_line, end_line, ..NewThread::default() }
}
