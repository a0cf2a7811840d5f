//! What is said of a credential that may do too little or too much, alike for every forge.

use super::fault::{Fault, quotable};

pub(super) fn archived() -> Fault {
    Fault::refusal("the repository is archived", "Unarchive it on the forge, or add another.")
}

pub(super) fn takes_no_pull_requests() -> Fault {
    Fault::refusal(
        "the repository has pull requests turned off",
        "Turn them on in its settings, or use --forge git to push branches only.",
    )
}

pub(super) fn may_not_push(role: &str) -> Fault {
    Fault::refusal(
        "its account may not push to the repository",
        format!("Give the account the {role} role there, or promote to a fork with --fork."),
    )
}

pub(super) fn lacks_scope(scope: &str) -> Fault {
    Fault::refusal(
        format!(
            "the token lacks the scope {scope}, without which it cannot push and open pull requests"
        ),
        "Make a new token with that scope.",
    )
}

pub(super) fn needless_scopes(held: &[impl AsRef<str>], useful: &[&str]) -> Option<String> {
    let needless: Vec<&str> =
        held.iter().map(AsRef::as_ref).filter(|scope| !useful.contains(scope)).collect();
    (!needless.is_empty()).then(|| {
        let named = quotable(&needless.join(", "));
        format!("The token has scopes that Holdbay does not need: {named}. Make one without them.")
    })
}

pub(super) fn high_role(held: &str, enough: &str) -> String {
    format!(
        "The account is {held} of the repository, which is more than Holdbay needs. \
         Use a bot's account with the {enough} role."
    )
}

pub(super) fn site_admin() -> String {
    "The account is an admin of the whole forge. Use an ordinary account for the bot.".to_owned()
}
