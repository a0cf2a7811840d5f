//! Each forge's proof that it knows the webhook's secret, checked in constant time.

use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use http::HeaderMap;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use super::first_header;
use crate::Token;
use crate::model::ForgeKind;

pub(super) fn holds(kind: ForgeKind, secret: &Token, headers: &HeaderMap, body: &[u8]) -> bool {
    let secret = secret.expose();
    let signed_in = |names: &[&str], prefix: &str| {
        let signature = first_header(headers, names).and_then(|text| text.strip_prefix(prefix));
        let signature = signature.and_then(|digits| hex::decode(digits).ok());
        signature.is_some_and(|signature| mac(secret.as_bytes(), &[body]).ct_eq(&signature).into())
    };
    let github = || signed_in(&["x-hub-signature-256"], "sha256=");
    let gitea = || signed_in(&["x-forgejo-signature", "x-gitea-signature"], "");
    let bitbucket = || signed_in(&["x-hub-signature"], "sha256=");
    let gitlab = || shows_secret(secret, headers) || has_standard_signature(secret, headers, body);
    !secret.is_empty()
        && match kind {
            ForgeKind::GitHub => github(),
            ForgeKind::GitLab => gitlab(),
            ForgeKind::Gitea => gitea(),
            ForgeKind::Git => github() || gitlab() || gitea() || bitbucket(),
        }
}

/// Compared as digests, so that not even the length shows.
fn shows_secret(secret: &str, headers: &HeaderMap) -> bool {
    first_header(headers, &["x-gitlab-token"])
        .is_some_and(|shown| Sha256::digest(shown)[..].ct_eq(&Sha256::digest(secret)[..]).into())
}

/// The Standard Webhooks signature, which GitLab has had since 19.0.
///
/// The timestamp's age is not checked: a replay can only make Holdbay read the forge again.
fn has_standard_signature(secret: &str, headers: &HeaderMap, body: &[u8]) -> bool {
    let header = |name| first_header(headers, &[name]);
    let key = secret.strip_prefix("whsec_").and_then(|key| BASE64_STANDARD.decode(key).ok());
    let (Some(key), Some(id), Some(timestamp), Some(signatures)) =
        (key, header("webhook-id"), header("webhook-timestamp"), header("webhook-signature"))
    else {
        return false;
    };
    let expected = mac(&key, &[format!("{id}.{timestamp}.").as_bytes(), body]);
    (signatures.split(' '))
        .filter_map(|signature| BASE64_STANDARD.decode(signature.strip_prefix("v1,")?).ok())
        .any(|signature| expected.ct_eq(&signature).into())
}

fn mac(key: &[u8], parts: &[&[u8]]) -> Vec<u8> {
    let start = Hmac::<Sha256>::new_from_slice(key).expect("HMAC takes a key of any length");
    parts.iter().fold(start, Mac::chain_update).finalize().into_bytes().to_vec()
}

#[cfg(test)]
mod tests {
    use super::super::headers;
    use super::*;

    /// The example in GitHub's documentation.
    const PHRASE: &str = "It's a Secret to Everybody";
    const BODY: &[u8] = b"Hello, World!";
    const DIGEST: &str = "757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17";
    const KINDS: [ForgeKind; 4] =
        [ForgeKind::GitHub, ForgeKind::GitLab, ForgeKind::Gitea, ForgeKind::Git];

    fn accepted_by(secret: &str, pairs: &[(&'static str, &str)], body: &[u8]) -> Vec<ForgeKind> {
        let holds_for = |kind: &ForgeKind| holds(*kind, &secret.into(), &headers(pairs), body);
        KINDS.into_iter().filter(holds_for).collect()
    }

    #[test]
    fn a_proof_holds_for_its_own_forge_and_for_plain_git() {
        for (header, kind) in [
            (("x-hub-signature-256", &*format!("sha256={DIGEST}")), ForgeKind::GitHub),
            (("x-gitlab-token", PHRASE), ForgeKind::GitLab),
            (("x-gitea-signature", DIGEST), ForgeKind::Gitea),
            (("x-forgejo-signature", DIGEST), ForgeKind::Gitea),
        ] {
            assert_eq!(accepted_by(PHRASE, &[header], BODY), [kind, ForgeKind::Git]);
            assert_eq!(accepted_by("another", &[header], BODY), []);
        }
    }

    #[test]
    fn a_missing_or_cut_proof_or_another_body_is_refused() {
        assert_eq!(accepted_by(PHRASE, &[], BODY), []);
        assert_eq!(accepted_by(PHRASE, &[("x-hub-signature-256", "sha256=")], BODY), []);
        assert_eq!(accepted_by(PHRASE, &[("x-gitea-signature", &DIGEST[..32])], BODY), []);
        assert_eq!(accepted_by(PHRASE, &[("x-gitea-signature", DIGEST)], b"Hello, World!\n"), []);
    }

    #[test]
    fn gitlabs_signature_covers_the_id_and_may_be_one_of_several() {
        let key: [u8; 32] = rand::random();
        let secret = format!("whsec_{}", BASE64_STANDARD.encode(key));
        let signature = BASE64_STANDARD.encode(mac(&key, &[b"7.1700000000.Hello, World!"]));
        let signatures = format!("v1,b2xk v1,{signature}");
        let accepted = |id| {
            let time = ("webhook-timestamp", "1700000000");
            let pairs = [("webhook-id", id), time, ("webhook-signature", &signatures)];
            accepted_by(&secret, &pairs, BODY)
        };
        assert_eq!(accepted("7"), [ForgeKind::GitLab, ForgeKind::Git]);
        assert_eq!(accepted("8"), []);
    }
}
