//! What an operator writes.

use std::io::Write;

use holdbay_config::{AllowList, ConfigError, Destination, fuzzing, read_text_file};
use holdbay_gateway::fuzzing as gateway;
use holdbay_reviewer::fuzzing::gitleaks_rules;
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use crate::input::{parts, text};

/// `holdbay.toml`, in any encoding. A refusal names one of its lines.
pub(crate) fn file(bytes: &[u8]) {
    let mut file = NamedTempFile::new().expect("there is room for a file");
    file.write_all(bytes).expect("there is room for its bytes");
    let text = read_text_file(file.path()).expect("any bytes are some text");
    match fuzzing::settings(&text) {
        Ok(config) => {
            for repo in config.named_repos() {
                let _overlaid = (config.review_for(repo), config.model_for(repo));
            }
        }
        Err(ConfigError::Invalid { line, .. }) => {
            assert!((1..=text.split('\n').count()).contains(&line));
        }
        Err(other) => panic!("{other}"),
    }
}

/// An entry on each line. A list reads back as it is stored, and a denied host can be allowed.
pub(crate) fn allow_list(input: &[u8]) {
    let text = text(input);
    if let Ok(list) = AllowList::parse(text.lines()) {
        assert_eq!(AllowList::parse(list.entries()), Ok(list));
    }
    for (host, port) in text.lines().zip([443, 8443].into_iter().cycle()) {
        let Some(denied) = Destination::new(host, port) else { continue };
        let advised = AllowList::parse([denied.entry()]);
        assert!(advised.is_ok_and(|list| list.covers(&denied)), "{denied:?}");
    }
}

/// Three parts: a URL's user, the rest of its password, and what follows. No password is shown.
pub(crate) fn database_url(input: &[u8]) {
    let [user, punctuation, place] = parts(input).map(text);
    // No input can hold a digest of itself.
    let password = hex::encode(Sha256::digest(input));
    let user = user.replace(|c: char| !c.is_ascii_alphanumeric(), "");
    for url in [
        format!("postgres://{user}:{password}{punctuation}@{place}"),
        format!("postgres://{user}:{punctuation}{password}@{place}"),
        text(input).into_owned(),
    ] {
        let shown = gateway::database_url(&url, &password).unwrap_or_else(|it| it.explained());
        assert!(!shown.contains(&password), "{url} is shown as {shown}");
    }
}

/// A refusal names the file.
pub(crate) fn gitleaks(file: &[u8]) {
    if let Err(refusal) = gitleaks_rules(&text(file)) {
        assert!(refusal.starts_with("gitleaks.toml: "), "{refusal}");
    }
}
