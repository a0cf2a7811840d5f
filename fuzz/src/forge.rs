//! What comes from a forge, and what goes to one.

use std::time::Duration;

use hmac::{Hmac, KeyInit, Mac};
use holdbay_gateway::fuzzing::{self, defused, defused_title, forge_address, forge_reply};
use holdbay_gateway::model::ForgeKind;
use http::HeaderValue;
use sha2::Sha256;
use url::Url;

use crate::input::{headers, parts, response, text};
use crate::promises::assert_one_line;

/// Two parts: headers and a body. They are refused as they come, and accepted once signed.
pub(crate) fn webhook(input: &[u8]) {
    let [head, body] = parts(input);
    let (forged, mut signed) = (headers(head), headers(head));
    let secret = format!("whsec_{}", "fuzz".repeat(8));
    let mac = Hmac::<Sha256>::new_from_slice(secret.as_bytes()).expect("any key will do");
    let signature = hex::encode(mac.chain_update(body).finalize().into_bytes());
    for (name, proof) in [
        ("x-hub-signature-256", &format!("sha256={signature}")),
        ("x-forgejo-signature", &signature),
        ("x-gitlab-token", &secret),
    ] {
        signed.insert(name, HeaderValue::from_str(proof).expect("a proof is ASCII"));
    }
    for kind in [ForgeKind::Git, ForgeKind::GitHub, ForgeKind::GitLab, ForgeKind::Gitea] {
        // The fuzzer learns what its input is compared with, so this secret differs from that one.
        let unknown = format!("whsec_{signature}");
        assert!(fuzzing::webhook(kind, &unknown, &forged, body).is_err());
        let id = fuzzing::webhook(kind, &secret, &signed, body).expect("it is signed");
        assert!(id.is_none_or(|id| id.len() <= 200));
    }
}

/// A forge can neither write to the terminal nor silence itself for good.
pub(crate) fn reply(input: &[u8]) {
    let (words, pause) = forge_reply(&response(input));
    assert_one_line(&words);
    assert!(words.chars().count() <= 500);
    assert!(pause.is_none_or(|pause| pause <= Duration::from_hours(2)));
}

/// Two parts: a pasted address, and a link from its forge.
pub(crate) fn address(input: &[u8]) {
    let [pasted, link] = parts(input).map(text);
    let (stored, link) = match forge_address(&pasted, &link) {
        Ok(accepted) => accepted,
        Err(refusal) => return assert_one_line(&refusal.to_string()),
    };
    assert_one_line(&stored);
    assert!(!stored.starts_with('-'), "git would take {stored:?} for an option");
    assert!(!Url::parse(&stored).is_ok_and(|url| url.password().is_some()), "{stored:?}");
    assert!(link.is_none_or(|link| link.starts_with("https://") || link.starts_with("http://")));
    // The stored form is parsed again at each use.
    assert_eq!(forge_address(&stored, "").ok().map(|(again, _)| again), Some(stored));
}

/// Defusing leaves nothing to defuse.
pub(crate) fn agent_text(input: &[u8]) {
    // A closing bracket triggers nothing, and is swapped only for its looks.
    let triggers = |text: &str| text.replace('›', ">");
    for defuse in [defused, defused_title] {
        let once = defuse(&text(input));
        assert_eq!(triggers(&defuse(&once)), triggers(&once));
    }
}
