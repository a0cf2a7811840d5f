//! Private keys in each wrapping, and the public things that look like them.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::*;

/// 304 bytes of DER whose sequence opens with these.
fn der(opening: &[u8]) -> Vec<u8> {
    [&[0x30, 0x82, 1, 44], opening, random(ALPHANUMERIC, 300 - opening.len()).as_bytes()].concat()
}

#[test]
fn every_armour_is_known() {
    for template in [
        "-----BEGIN OPENSSH PRIVATE KEY----- § -----END OPENSSH PRIVATE KEY-----",
        "-----BEGIN PGP PRIVATE KEY BLOCK-----\nVersion: 2\n\n§\n-----END",
        "---- BEGIN SSH2 ENCRYPTED PRIVATE KEY ----\nComment: \"ada\"\n§\n---- END",
        "PuTTY-User-Key-File-3: ssh-ed25519\nPrivate-Lines: 1\n§\n",
        r#"{"kty": "EC", "crv": "P-256", "d": "§"}"#,
        "<RSAKeyValue><InverseQ>AQAB</InverseQ><D>§</D></RSAKeyValue>",
    ] {
        check_masked(template, &random(ALPHANUMERIC, 64));
    }
}

#[test]
fn a_key_needs_no_armour_and_a_certificate_is_no_key() {
    let (key, certificate) = (der(&[2, 1, 0, 2, 0x41]), der(&[0x30, 0x82, 1, 0]));
    assert_eq!(find(&key)[0].kind, "private key");
    check_masked("signing: '§'", &BASE64_STANDARD.encode(key));
    check(&BASE64_STANDARD.encode(certificate), &[]);
}

#[test]
fn a_key_in_base64_is_the_same_key() {
    let value = |text: &str| find(text.as_bytes()).remove(0).value;
    let key = private_key("\n");
    assert_eq!(value(&format!("tls.key: {}", BASE64_STANDARD.encode(&key))), value(&key));
}

#[test]
fn a_key_that_a_manual_cuts_short_is_quiet() {
    check(
        &format!("-----BEGIN PRIVATE KEY-----\n{}\n...\n-----END", random(ALPHANUMERIC, 64)),
        &[],
    );
}

#[test]
fn code_that_only_names_the_header_is_quiet() {
    let hash = random("0123456789abcdef", 64);
    let header = "'-----BEGIN PRIVATE KEY-----'";
    check(&format!("if text.startswith({header}):\n    return load(text, id='{hash}')"), &[]);
    check(&format!("{header}\nMIIEvQIBADAN{}", "x".repeat(52)), &[]);
}
