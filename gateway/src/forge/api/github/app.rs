//! A GitHub App, which mints a token for one repository and one operation.

use std::collections::BTreeMap;

use http::StatusCode;
use octocrab::EncodingKey;
use octocrab::auth::AppAuth;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::sync::OnceCell;

use self::Level::{Read, Write};
use super::client::Client;
use crate::forge::api::Transport;
use crate::forge::api::fault::{Action, Fault, Outcome, OutcomeExt, quotable};
use crate::forge::api::location::Location;
use crate::forge::api::retry::repeat;
use crate::forge::{Access, Address, Need};
use crate::{Error, Result, Token};

type Permission = (&'static str, Level);

/// All that any operation asks for.
const USEFUL: [Permission; 7] = [
    ("metadata", Read),
    ("contents", Write),
    ("pull_requests", Write),
    ("statuses", Write),
    ("checks", Read),
    ("workflows", Write),
    ("repository_hooks", Write),
];

pub(crate) struct GitHubApp {
    client: Client,
    transport: Transport,
    location: Location,
    installation: OnceCell<Installation>,
}

impl GitHubApp {
    pub(crate) fn new(
        transport: Transport,
        address: &Address,
        id: u64,
        private_key: &Token,
    ) -> Result<Self> {
        let key = EncodingKey::from_rsa_pem(private_key.expose().as_bytes()).map_err(|_| {
            Error::invalid("the GitHub App's key is not an RSA private key in PEM form")
                .with_hint("Give the .pem file that GitHub made for the App.")
        })?;
        let location = Location::of(address)?;
        let app = AppAuth { app_id: id.into(), key };
        let client = Client::as_app(transport.clone(), &location, app);
        Ok(Self { client, transport, location, installation: OnceCell::new() })
    }

    /// Takes the place of `Forge::inspect`, since a minted token shows only a part of the grant.
    pub(crate) async fn inspect(&self, pushes_here: bool) -> Result<Access> {
        let installation = self.installation().await.during(Action::ActAsApp)?;
        installation.inspect(pushes_here).during(Action::Inspect)
    }

    /// The token lasts an hour unless it is revoked.
    pub(crate) async fn mint(&self, need: Need) -> Result<Token> {
        self.request_token(need).await.during(Action::ActAsApp)
    }

    pub(crate) async fn revoke(&self, token: &Token) -> Result<()> {
        let client = Client::with_token(self.transport.clone(), &self.location, token)?;
        match client.delete("/installation/token").await {
            // It has expired, or an attempt whose reply was lost revoked it.
            Err(fault) if fault.is(StatusCode::UNAUTHORIZED) => Ok(()),
            outcome => outcome.during(Action::Revoke),
        }
    }

    async fn installation(&self) -> Outcome<&Installation> {
        let route = format!("/repos/{}/installation", self.location.path);
        self.installation.get_or_try_init(|| self.client.get(&route)).await
    }

    async fn request_token(&self, need: Need) -> Outcome<Token> {
        #[derive(Deserialize)]
        struct Minted {
            token: String,
        }

        let installation = self.installation().await?;
        let route = format!("/app/installations/{}/access_tokens", installation.id);
        // Without either field, the token would get all that the installation has.
        let request = json!({
            "repositories": [self.location.name()],
            "permissions": installation.grant(need)?,
        });
        // A token whose reply was lost is known to nobody, so minting another does no harm.
        let minted: Minted = repeat(|| self.client.post(&route, &request)).await?;
        Ok(minted.token.as_str().into())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[derive(Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
enum Level {
    Read,
    Write,
    #[serde(other)]
    Admin,
}

#[derive(Deserialize)]
struct Installation {
    id: u64,
    app_slug: Option<String>,
    permissions: BTreeMap<String, Level>,
    repository_selection: Option<String>,
    suspended_at: Option<String>,
}

impl Installation {
    fn inspect(&self, pushes_here: bool) -> Outcome<Access> {
        if self.suspended_at.is_some() {
            return Err(Fault::refusal(
                "the App's installation is suspended",
                "Unsuspend it in the settings of the repository's owner.",
            ));
        }
        self.grant(Need::Propose)?;
        if pushes_here {
            self.grant(Need::Push { workflows: false })?;
            self.require(("statuses", Write))?;
        }

        let is_useful =
            |name: &str, level| USEFUL.iter().any(|&(n, most)| n == name && level <= most);
        let needless: Vec<String> = (self.permissions.iter())
            .filter(|&(name, &level)| !is_useful(name, level))
            .map(|(name, level)| format!("{name}: {level}"))
            .collect();
        let mut warnings = Vec::new();
        if !needless.is_empty() {
            warnings.push(format!(
                "The App has permissions that Holdbay does not need ({}). \
                 Take them away in its settings.",
                quotable(&needless.join(", "))
            ));
        }
        if self.repository_selection.as_deref() == Some("all") {
            warnings.push(
                "The App is installed on all repositories of its owner. \
                 Select only those that Holdbay serves."
                    .to_owned(),
            );
        }
        Ok(Access { account: self.app_slug.as_ref().map(|slug| format!("{slug}[bot]")), warnings })
    }

    /// What to ask for. GitHub mints nothing if one permission is missing, so those that the
    /// operation can do without are asked for only if they are there.
    fn grant(&self, need: Need) -> Outcome<BTreeMap<&'static str, Level>> {
        let (required, wanted): (&[Permission], &[Permission]) = match need {
            Need::Inspect => (&[], &[]),
            Need::Fetch => (&[("contents", Read)], &[]),
            Need::Push { workflows: false } => (&[("contents", Write)], &[]),
            Need::Push { workflows: true } => (&[("contents", Write), ("workflows", Write)], &[]),
            // A pull request can be opened only between branches that the token can read.
            Need::Propose => {
                (&[("pull_requests", Write), ("contents", Read)], &[("statuses", Write)])
            }
            Need::Follow => (&[("pull_requests", Read)], &[("statuses", Read), ("checks", Read)]),
            Need::RegisterWebhook => (&[("repository_hooks", Write)], &[]),
        };
        required.iter().try_for_each(|&permission| self.require(permission))?;
        let mut grant = BTreeMap::from([("metadata", Read)]);
        grant.extend(required.iter().chain(wanted).copied().filter(|&asked| self.has(asked)));
        Ok(grant)
    }

    fn has(&self, (name, level): Permission) -> bool {
        self.permissions.get(name).is_some_and(|&held| held >= level)
    }

    fn require(&self, permission @ (name, level): Permission) -> Outcome<()> {
        if self.has(permission) {
            return Ok(());
        }
        let hint = match name {
            "repository_hooks" => "Lend an admin's token with --token-file, or use --print.",
            _ => "Add it in the App's settings, then accept it on the installation.",
        };
        Err(Fault::refusal(format!("the App lacks the permission {name}: {level}"), hint))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    fn installation(permissions: &Value) -> Installation {
        serde_json::from_value(json!({"id": 1, "app_slug": "bay", "permissions": permissions}))
            .unwrap()
    }

    fn least() -> Value {
        json!({"contents": "write", "pull_requests": "write", "statuses": "write"})
    }

    #[test]
    fn a_token_gets_what_its_operation_takes_and_the_installation_has() {
        let grant = |need| json!(installation(&least()).grant(need).unwrap());
        assert_eq!(grant(Need::Inspect), json!({"metadata": "read"}));
        assert_eq!(grant(Need::Fetch), json!({"metadata": "read", "contents": "read"}));
        assert_eq!(
            grant(Need::Follow),
            json!({"metadata": "read", "pull_requests": "read", "statuses": "read"})
        );
    }

    #[test]
    fn a_missing_permission_is_named() {
        let fault = installation(&least()).grant(Need::Push { workflows: true }).unwrap_err();
        assert_eq!(fault.to_string(), "the App lacks the permission workflows: write");
    }

    #[test]
    fn with_a_fork_the_target_need_not_be_writable() {
        let reader = installation(&json!({"contents": "read", "pull_requests": "write"}));
        assert!(reader.inspect(true).is_err());
        assert_eq!(reader.inspect(false).unwrap().account.unwrap(), "bay[bot]");
    }

    #[test]
    fn needless_permissions_are_named() {
        let mut permissions = least();
        assert!(installation(&permissions).inspect(true).unwrap().warnings.is_empty());
        permissions["checks"] = "write".into();
        permissions["secrets"] = "read".into();
        let warnings = installation(&permissions).inspect(true).unwrap().warnings;
        assert!(warnings[0].contains("(checks: write, secrets: read)"), "{warnings:?}");
    }
}
