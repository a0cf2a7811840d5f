//! A secret is found through each encoding, and masked where the encoded text has it.

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};

use super::*;

/// Checks that the token is found, and is no longer there after masking.
#[track_caller]
fn check_token(text: &str) {
    let values: Vec<_> = find(text.as_bytes()).into_iter().map(|secret| secret.value).collect();
    assert_eq!(values, [github_token()], "in {text}");
    let hidden: usize = locate(text).iter().map(Range::len).sum();
    assert!(hidden >= github_token().len(), "in {text}");
    assert!(locate(&mask(text)).is_empty(), "in {text}");
}

#[test]
fn base64_is_read_at_any_alignment_and_wrapping() {
    for indent in 0..3 {
        let plain = format!("{}a setting\nnamed={}\nand more", " ".repeat(indent), github_token());
        let encoded = BASE64_STANDARD.encode(&plain);
        check_token(&format!("data:\n  file: {encoded}\n  next: 1"));
        check_token(&format!("/cache/{}", BASE64_URL_SAFE_NO_PAD.encode(&plain)));
        check_token(&format!("file: |\n  {}\r\n  {}\n", &encoded[..50], &encoded[50..]));
    }
}

#[test]
fn a_mask_covers_every_digit_of_base64() {
    check_masked("data: §==", BASE64_STANDARD.encode(github_token()).trim_end_matches('='));
}

#[test]
fn layers_are_read_through() {
    let auth = BASE64_STANDARD.encode(format!("ada:{}", github_token()));
    check_token(
        &BASE64_STANDARD.encode(format!(r#"{{"auths":{{"ghcr.io":{{"auth":"{auth}"}}}}}}"#)),
    );
    let wide: Vec<u8> = github_token().encode_utf16().flat_map(u16::to_le_bytes).collect();
    check_token(&format!("pwsh -EncodedCommand {}", BASE64_STANDARD.encode(wide)));
    check_token(&hex::encode(github_token()));
}

#[test]
fn basic_credentials_are_judged_by_their_password() {
    let basic = |password: &str| BASE64_STANDARD.encode(format!("ada:{password}"));
    for template in ["Authorization: Basic §", "_auth=§", "\"auth\": \"§\""] {
        check_masked(template, &basic(&random(ALPHANUMERIC, 14)));
        check(&template.replace('§', &basic("mypassword")), &[]);
    }
}

#[test]
fn escapes_are_undone() {
    for underscore in ["%5F", r"\u005f", r"\x5f", r"\_", "&#95;", "&#x5F;"] {
        check_token(&format!("see {}", github_token().replace('_', underscore)));
    }
    check_masked(r#""source": ["api_key = \"§\"\n"]"#, &random(ALPHANUMERIC, 24));
}

#[test]
fn literals_side_by_side_are_joined() {
    let token = github_token();
    for seam in ["\" + \"", "\"\n    \"", "\" .\n'", "\\\n"] {
        check_token(&format!("x = \"{}{seam}{}\"", &token[..9], &token[9..]));
    }
    check(&format!("[\"{}\", \"{}\"]", &token[..9], &token[9..]), &[]);
}

#[test]
fn wide_text_is_read_in_either_order() {
    for unit in ["§\0", "\0§", "§\0\0\0", "\0\0\0§"] {
        let wide: Vec<_> =
            github_token().chars().map(|c| unit.replace('§', &c.to_string())).collect();
        check_token(&wide.concat());
        check_token(&format!("narrow{}narrow", wide.concat()).replace("narrow", "narrow\0 "));
    }
}

#[test]
fn encoded_noise_is_quiet() {
    let noise = random(&format!("{ALPHANUMERIC}+/"), 8000);
    check(&format!("src=\"data:image/png;base64,{noise}\""), &[]);
    check(&format!("integrity sha512-{}==", &noise[..86]), &[]);
}
