//! `holdbay token`

use holdbay_web::api::v1;

use crate::client::segment;
use crate::context::Context;
use crate::error::{Result, Status};
use crate::output::{self, coloured, relative};
use crate::table::table;

/// Manage your personal API tokens
#[derive(clap::Subcommand)]
pub(crate) enum Token {
    /// Make a token for `holdbay login` or a script, and print it
    ///
    /// It is shown only now, and may do whatever your role may. Never give one to an agent.
    New {
        /// What you will know it by, like laptop
        name: String,
        /// How long it works, like 12h or 90d [default: until it is revoked]
        #[arg(long, value_name = "TIME")]
        ttl: Option<String>,
    },
    /// List your tokens, with when each was last used
    List,
    /// End one of your tokens
    Revoke {
        /// The token's name
        name: String,
    },
}

impl Token {
    pub(super) fn run(self, context: &Context) -> Result {
        let client = context.client()?;
        match self {
            Self::New { name, ttl } => {
                let created: v1::CreatedToken =
                    client.post("tokens", &v1::NewToken { name, ttl })?;
                context.show(&created, |created| created.token.clone())?;
                let life = match &created.about.expires_at {
                    Some(at) => format!("expires {}", relative(at)),
                    None => "works until you revoke it".to_owned(),
                };
                output::notice(&format!("It is shown only now, and {life}."));
                Ok(Status::Done)
            }
            Self::List => context.show(&client.get("tokens")?, list),
            Self::Revoke { name } => {
                let token: v1::PersonalToken =
                    client.delete(&format!("tokens/{}", segment(&name)))?;
                context.show(&token, |token| format!("The token {} is revoked.", token.name))
            }
        }
    }
}

fn list(list: &v1::PersonalTokens) -> String {
    if list.tokens.is_empty() {
        return "No tokens yet. Make one with: holdbay token new NAME".to_owned();
    }
    let when = |at: Option<&str>| at.map_or("never".to_owned(), relative);
    let rows = list.tokens.iter().map(|token| {
        [
            token.name.clone(),
            coloured(&token.status),
            relative(&token.created_at),
            when(token.expires_at.as_deref()),
            when(token.last_used_at.as_deref()),
        ]
    });
    table(["NAME", "STATUS", "MADE", "EXPIRES", "LAST USED"], rows)
}
