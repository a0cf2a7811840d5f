//! `holdbay people`

use holdbay_web::api::v1;
use reqwest::Method;

use super::NoFields;
use crate::client::segment;
use crate::context::Context;
use crate::error::{Result, Status};
use crate::output::{self, coloured, relative};
use crate::table::table;

const ROLES: [&str; 3] = ["viewer", "reviewer", "admin"];

/// Manage who is on the team, as an admin
#[derive(clap::Subcommand)]
pub(crate) enum People {
    /// Add a person, and print the one-time link by which they join
    Invite {
        /// Their name in the history. It never changes
        name: String,
        /// A viewer reads, a reviewer also decides, and an admin also manages repos and people
        #[arg(long, value_parser = ROLES, default_value = "reviewer")]
        role: String,
        /// An address by which they can also join through the sign-in provider
        #[arg(long, value_name = "ADDRESS")]
        email: Option<String>,
        /// How long the link works, up to 30d [default: 7d]
        #[arg(long, value_name = "TIME")]
        ttl: Option<String>,
    },
    /// List everyone, removed people too
    List,
    /// Change a person's role or address. It holds at once
    #[command(group = clap::ArgGroup::new("change").required(true).multiple(true))]
    Set {
        /// The person's name
        name: String,
        /// What they may do
        #[arg(long, value_parser = ROLES, group = "change")]
        role: Option<String>,
        /// The address by which the sign-in provider first knows them. An empty one takes it away
        #[arg(long, value_name = "ADDRESS", group = "change")]
        email: Option<String>,
    },
    /// Print a new one-time link for someone who has lost theirs, or their session
    Link {
        /// The person's name
        name: String,
        /// How long the link works, up to 30d [default: 7d]
        #[arg(long, value_name = "TIME")]
        ttl: Option<String>,
    },
    /// Revoke a link that has not been used
    Revoke {
        /// The person's name
        name: String,
    },
    /// End all of a person's sessions, tokens and links, as after a lost laptop
    Reset {
        /// The person's name
        name: String,
    },
    /// Take a person off the team for good. Their name stays in the history
    Remove {
        /// The person's name
        name: String,
    },
}

impl People {
    pub(super) fn run(self, context: &Context) -> Result {
        let client = context.client()?;
        let route = |name: &str, rest: &str| format!("people/{}{rest}", segment(name));
        let tell = |person: v1::Person, news: &str| {
            context.show(&person, |person| format!("{} {news}", person.name))
        };
        match self {
            Self::Invite { name, role, email, ttl } => show_link(
                context,
                &client.post("people", &v1::NewPerson { name, role, email, ttl })?,
            ),
            Self::List => context.show(&client.get("people")?, list),
            Self::Set { name, role, email } => {
                let request = client.request(Method::PATCH, &route(&name, ""));
                let person = client.call(request.json(&v1::PersonChange { role, email }))?;
                context.show(&person, |person| rows(std::slice::from_ref(person)))
            }
            Self::Link { name, ttl } => {
                let request = v1::NewInvitation { ttl };
                show_link(context, &client.post(&route(&name, "/invitation"), &request)?)
            }
            Self::Revoke { name } => {
                tell(client.delete(&route(&name, "/invitation"))?, "is no longer invited.")
            }
            Self::Reset { name } => tell(
                client.post(&route(&name, "/reset"), &NoFields {})?,
                "is signed out everywhere and has no tokens. `holdbay people link` lets them back in.",
            ),
            Self::Remove { name } => tell(
                client.delete(&route(&name, ""))?,
                "is removed. Their approvals stand, and so do the tasks that they made.",
            ),
        }
    }
}

fn show_link(context: &Context, invitation: &v1::Invitation) -> Result {
    context.show(invitation, |invitation| invitation.url.clone())?;
    let v1::Person { name, role, invitation_expires_at, .. } = &invitation.person;
    let expiry = invitation_expires_at.as_deref().map_or("now".to_owned(), relative);
    output::notice(&format!(
        "It signs one browser in as {name} ({role}), and expires {expiry}. Send it privately."
    ));
    Ok(Status::Done)
}

fn list(list: &v1::People) -> String {
    rows(&list.people)
}

fn rows(people: &[v1::Person]) -> String {
    let rows = people.iter().map(|person| {
        [
            person.name.clone(),
            if person.owner { format!("{}, owner", person.role) } else { person.role.clone() },
            coloured(&person.status),
            person.email.clone().unwrap_or_else(|| "-".to_owned()),
            person.invitation_expires_at.as_deref().map_or("-".to_owned(), relative),
        ]
    });
    table(["NAME", "ROLE", "STATUS", "E-MAIL", "LINK EXPIRES"], rows)
}
