//! What a GitHub App has been granted on a repository, and how much of that an operation takes.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::forge::api::fault::{Fault, Outcome, quotable};
use crate::forge::{Access, Need};

type Permission = (&'static str, Level);

/// All that any operation asks for.
const USEFUL: [Permission; 8] = [
    ("metadata", Level::Read),
    ("contents", Level::Write),
    ("pull_requests", Level::Write),
    ("statuses", Level::Write),
    ("checks", Level::Read),
    ("issues", Level::Read),
    ("workflows", Level::Write),
    ("repository_hooks", Level::Write),
];

#[derive(Deserialize)]
pub(super) struct Installation {
    pub(super) id: u64,
    app_slug: Option<String>,
    permissions: BTreeMap<String, Level>,
    repository_selection: Option<String>,
    suspended_at: Option<String>,
}

impl Installation {
    pub(super) fn inspect(&self, pushes_here: bool) -> Outcome<Access> {
        if self.suspended_at.is_some() {
            return Err(Fault::refusal(
                "the App's installation is suspended",
                "Unsuspend it in the settings of the repository's owner.",
            ));
        }
        self.grant(Need::Propose)?;
        if pushes_here {
            self.grant(Need::Push { workflows: false })?;
            self.require(("statuses", Level::Write))?;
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
    pub(super) fn grant(&self, need: Need) -> Outcome<BTreeMap<&'static str, Level>> {
        let (required, wanted): (&[Permission], &[Permission]) = match need {
            Need::Inspect => (&[], &[]),
            Need::Fetch => (&[("contents", Level::Read)], &[]),
            Need::Push { workflows: false } => (&[("contents", Level::Write)], &[]),
            Need::Push { workflows: true } => {
                (&[("contents", Level::Write), ("workflows", Level::Write)], &[])
            }
            // A pull request can be opened only between branches that the token can read.
            Need::Propose => (
                &[("pull_requests", Level::Write), ("contents", Level::Read)],
                &[("statuses", Level::Write)],
            ),
            Need::Follow => (
                &[("pull_requests", Level::Read)],
                &[("statuses", Level::Read), ("checks", Level::Read)],
            ),
            Need::ReadIssue => (&[("issues", Level::Read)], &[]),
            Need::RegisterWebhook => (&[("repository_hooks", Level::Write)], &[]),
        };
        required.iter().try_for_each(|&permission| self.require(permission))?;
        let mut grant = BTreeMap::from([("metadata", Level::Read)]);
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[derive(Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(super) enum Level {
    Read,
    Write,
    #[serde(other)]
    Admin,
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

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
