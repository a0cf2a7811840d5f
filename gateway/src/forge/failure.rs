//! Turns git's complaints into a cause and a next step, keeping the forge's own words.

use super::Address;
use crate::model::BranchName;
use crate::{Error, ErrorKind};

pub(super) const AUTHORITY_HINT: &str = "For a private authority, name its file in git's \
    http.sslCAInfo setting. GIT_SSL_CAINFO in the server's environment overrules that.";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Cause {
    UnknownHost,
    Unreachable,
    Unwell,
    Certificate,
    ChangedHostKey,
    HostKey,
    SshKey,
    Credentials,
    Ownership,
    Shallow,
    NoRepository,
}

/// The first match counts: a failed ssh login also ends in words about a missing repository.
const SIGNS: &[(Cause, &[&str])] = &[
    (Cause::UnknownHost, &["could not resolve"]),
    (Cause::Certificate, &["certificate"]),
    (Cause::ChangedHostKey, &["identification has changed"]),
    (Cause::HostKey, &["host key verification failed"]),
    (Cause::SshKey, &["permission denied (", "permission denied, please"]),
    (
        Cause::Credentials,
        &["authentication failed", "could not read username", "could not read password"],
    ),
    (Cause::Credentials, &["error: 401", "error: 403", "access denied", "denied to"]),
    (
        Cause::Unreachable,
        &["failed to connect", "connection refused", "timed out", "unreachable", "did not finish"],
    ),
    (Cause::Unreachable, &["operation too slow", "empty reply", "connection reset"]),
    (Cause::Unwell, &["returned error: 5"]),
    (Cause::Ownership, &["dubious ownership"]),
    (Cause::Shallow, &["shallow roots"]),
    (
        Cause::NoRepository,
        &["not found", "not appear to be a git repo", "not a git repo", "not valid", "not exist"],
    ),
];

fn cause(words: &str) -> Option<Cause> {
    let words = words.to_lowercase();
    let shows = |signs: &[&str]| signs.iter().any(|sign| words.contains(sign));
    SIGNS.iter().find(|(_, signs)| shows(signs)).map(|&(cause, _)| cause)
}

pub(super) fn may_be_misspelt(words: &str) -> bool {
    matches!(cause(words), None | Some(Cause::NoRepository))
}

pub(super) fn explain(verb: &str, address: &Address, words: &str, has_token: bool) -> Error {
    let cause = cause(words);
    let (reason, hint) = match cause {
        Some(Cause::UnknownHost) => {
            ("the host's name is unknown", "Check the spelling, and your network or proxy.")
        }
        Some(Cause::Unreachable) => {
            ("the host does not answer", "Check the address and your network, then try again.")
        }
        Some(Cause::Unwell) => ("the forge is out of order", "Try again when it is well."),
        Some(Cause::Certificate) => ("the host's certificate is not trusted", AUTHORITY_HINT),
        Some(Cause::ChangedHostKey) => (
            "the host's key is not the one that ssh knows",
            "Someone may be posing as the forge. Compare the key with the one that it publishes.",
        ),
        Some(Cause::HostKey) => (
            "ssh does not know the host's key",
            "Connect once with `ssh`, as the user who runs the server, and accept the key.",
        ),
        Some(Cause::SshKey) => (
            "the host refused your ssh keys",
            "Load the key with `ssh-add` before starting the server: Holdbay never prompts.",
        ),
        Some(Cause::Credentials) if has_token => (
            "the forge refused the token",
            "Check that it has not expired, and that it may read and write this repository.",
        ),
        Some(Cause::Credentials) => (
            "the forge wants credentials, and git has none that it accepts",
            "Give a bot's token with --token-file, or set up a git credential helper.",
        ),
        Some(Cause::Ownership) => (
            "it belongs to another user",
            "Run the server as that user, or reach the repository over ssh.",
        ),
        Some(Cause::Shallow) => {
            ("it is a shallow clone", "Run `git fetch --unshallow` in it, or add its origin.")
        }
        Some(Cause::NoRepository) => (
            "there is no repository there",
            "Check the address. Forges also say this of a private repository that you may not read.",
        ),
        None => ("git failed", "Mend what it names, then try again."),
    };
    let was_refused = matches!(cause, Some(Cause::Credentials | Cause::SshKey));
    let kind = if was_refused { ErrorKind::Refused } else { ErrorKind::Forge };
    Error::new(kind, format!("cannot {verb} {address}: {reason}{}", quoted(words))).with_hint(hint)
}

/// The forge was reached, and turned one branch down.
pub(super) fn rejection(branch: &BranchName, verdict: &str, words: &str) -> Error {
    if verdict.contains("stale info") {
        return Error::refused(format!("{branch} moved on the forge during the promotion"))
            .with_hint("Nothing was overwritten. Promote again to see where it stands.");
    }
    // Forges frame their reason with lines that say nothing.
    let says_something = |line: &&str| {
        line.strip_prefix("remote:").is_some_and(|said| !["", "error:"].contains(&said.trim()))
    };
    let said: Vec<&str> = words.lines().filter(says_something).collect();
    Error::refused(format!("the forge refused {branch}: {verdict}{}", quoted(&said.join("\n"))))
        .with_hint("The approval stands. Mend the cause on the forge, then promote again.")
}

fn quoted(words: &str) -> String {
    words.lines().flat_map(|line| ["\n  ", line]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rejection_quotes_only_the_reason() {
        let words = "remote: \nremote: error:  \nremote: error: Protected\nTo a.example";
        let error = rejection(&"fix".parse().unwrap(), "declined", words);
        assert_eq!(
            error.to_string(),
            "the forge refused fix: declined\n  remote: error: Protected"
        );
    }

    #[test]
    fn the_first_complaint_decides() {
        let closing = "\nfatal: Could not read from remote repository.\nand the repository exists.";
        for (words, expected) in [
            ("git@a.example: Permission denied (publickey).", Cause::SshKey),
            ("Host key verification failed.", Cause::HostKey),
            (
                "HOST IDENTIFICATION HAS CHANGED!\nHost key verification failed.",
                Cause::ChangedHostKey,
            ),
            ("ssh: Could not resolve hostname a.example: Name not found", Cause::UnknownHost),
            ("ssh: connect to host a.example port 22: Connection refused", Cause::Unreachable),
            ("ERROR: Repository not found.", Cause::NoRepository),
            ("server certificate verification failed. CAfile: none", Cause::Certificate),
        ] {
            assert_eq!(cause(&format!("{words}{closing}")), Some(expected), "{words}");
        }
    }
}
