//! Tokens are put together at run time, so that this file holds none.

mod assignments;
mod compressed;
mod encodings;
mod formats;
mod private_keys;

use super::*;
use crate::testing::{ALPHANUMERIC, github_token, random};

#[track_caller]
fn check(text: &str, expected: &[&str]) {
    let kinds: Vec<_> =
        find(text.as_bytes()).iter().map(|secret| secret.kind.to_string()).collect();
    assert_eq!(kinds, expected, "in {text}");
}

/// Checks that the text is masked at `secret`, and nowhere else.
#[track_caller]
fn check_masked(template: &str, secret: &str) {
    let text = template.replace('§', secret);
    let masked: Vec<_> = locate(&text).into_iter().map(|range| &text[range]).collect();
    assert_eq!(masked, [secret], "in {text}");
}

fn private_key(line_break: &str) -> String {
    let lines = [64, 65, 10].map(|length| random(ALPHANUMERIC, length)).join(line_break);
    format!(
        "-----BEGIN RSA PRIVATE KEY-----{line_break}{lines}{line_break}-----END RSA PRIVATE KEY-----"
    )
}

#[test]
fn tokens_as_their_providers_issue_them_are_found() {
    let any = |length| random(ALPHANUMERIC, length);
    let hex = |length| random("0123456789abcdef", length);
    let upper = |length| random("ABCDEFGHJKLMNPQRSTUVWXYZ234567", length);
    let digits = |length| random("123456789", length);
    let samples = [
        format!("hbt_{}", any(40)),
        github_token(),
        format!("github_pat_{}_{}", any(22), any(59)),
        format!("glpat-{}", any(20)),
        format!("npm_{}", any(36)),
        format!("pypi-AgE{}", any(150)),
        format!("rubygems_{}", hex(48)),
        format!("dckr_pat_{}", any(27)),
        format!("AKIA{}", upper(16)),
        format!("aws_secret_access_key = {}", any(40)),
        format!("AccountKey={}==", any(86)),
        format!("AIza{}", any(35)),
        format!("GOCSPX-{}", any(28)),
        format!("dop_v1_{}", hex(64)),
        format!("dapi{}", hex(32)),
        format!("hvs.{}", any(95)),
        format!("{}.atlasv1.{}", any(14), any(67)),
        format!("dp.pt.{}", any(43)),
        format!("sk-ant-api03-{}AA", any(93)),
        format!("sk-proj-{}", any(120)),
        format!("sk-{0}T3BlbkFJ{0}", any(20)),
        format!("sk-or-v1-{}", hex(64)),
        format!("hf_{}", any(34)),
        format!("gsk_{}", any(52)),
        format!("sk_live_{}", any(24)),
        format!("sk_test_{}", any(24)),
        format!("whsec_{}", any(32)),
        format!("shpat_{}", hex(32)),
        format!("xoxb-{}-{}-{}", digits(12), digits(13), any(24)),
        format!("xapp-1-{}-{}-{}", upper(11), digits(13), hex(64)),
        format!("https://hooks.slack.com/services/T{0}/B{0}/{1}", upper(10), any(24)),
        format!("https://discord.com/api/webhooks/{}/{}", digits(19), any(68)),
        format!("bot{}:AA{}", digits(10), any(33)),
        format!("SG.{}.{}", any(22), any(43)),
        format!("lin_api_{}", any(40)),
        format!("glsa_{}_{}", any(32), hex(8)),
        format!("AGE-SECRET-KEY-1{}", upper(58)),
    ];
    for sample in samples {
        let found = find(format!("value: \"{sample}\"").as_bytes());
        assert!(matches!(&found[..], [one] if sample.ends_with(&one.value)), "{sample}");
    }
}

#[test]
fn a_token_must_be_a_whole_word_but_may_follow_an_escape() {
    let token = github_token();
    check(&format!(r"one\n{token} key%3D{token} my_{token}"), &["GitHub token"; 3]);
    check(&format!("Zm9v{token}"), &[]);
    check(&token[..30], &[]);
}

#[test]
fn placeholders_are_quiet() {
    check(&format!("ghp_{}", "x".repeat(36)), &[]);
    check(&format!("AKIA{}EXAMPLE", "IOSFODNN7"), &[]);
    check("-----BEGIN PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----", &[]);
    check(&private_key("\n").replace("PRIVATE", "PUBLIC"), &[]);
    for password in ["password", "${DB_PASSWORD}", "<password>", "DB_PASSWORD", "postgres", "%s"] {
        check(&format!("postgres://app:{password}@db.acme.io/app"), &[]);
    }
    check("https://acme.io:8080/@scope/name", &[]);
}

#[test]
fn a_token_that_a_person_typed_out_is_quiet() {
    for body in [&ALPHANUMERIC[..36], &"k7Qz".repeat(9), "thisIsTheTokenThatTheTestsAreUsing01"] {
        check(&format!("ghp_{body}"), &[]);
    }
}

#[test]
fn a_word_beside_a_real_token_does_not_make_it_a_placeholder() {
    check(&format!("sk-proj-{}-example", random(ALPHANUMERIC, 100)), &["OpenAI key"]);
}

#[test]
fn an_orderly_account_number_does_not_make_a_token_a_placeholder() {
    check(&format!("xoxb-{0}-{0}-{1}", "1234567890", random(ALPHANUMERIC, 24)), &["Slack token"]);
}

#[test]
fn a_hash_at_the_end_of_a_name_is_no_token() {
    let hash = random("0123456789abcdef", 32);
    check(&format!("restore cache-key-{hash}"), &[]);
    check(&format!("send with key-{hash}"), &["Mailgun key"]);
}

#[test]
fn a_signed_link_may_name_its_key() {
    let id = format!("AKIA{}", random("ABCDEFGHJKLMNPQRSTUVWXYZ234567", 16));
    check(&format!("logo.png?X-Amz-Credential={id}%2F20310101%2Fus-east-1"), &[]);
    check(&format!("logo.png?id={id}"), &["AWS access key"]);
}

#[test]
fn stray_letters_in_binary_data_do_not_hide_a_token() {
    check(&format!("\x01q7{}\x02", github_token()), &["GitHub token"]);
}

#[test]
fn a_password_that_begins_like_a_token_shows_nothing() {
    assert_eq!(abbreviate(&format!("pat{}", random(ALPHANUMERIC, 30))), "…");
}

#[test]
fn text_made_of_near_misses_takes_linear_time() {
    let started = std::time::Instant::now();
    for unit in
        ["eyJ-", "key=", "@", "a://b:", "\\n", "-----BEGIN PRIVATE KEY", "\"d\"", "a\0", "MII"]
    {
        check(&unit.repeat(100_000 / unit.len()), &[]);
    }
    assert!(started.elapsed().as_secs() < 30);
}

#[test]
fn a_private_key_is_masked_whole_however_it_is_wrapped() {
    for line_break in ["\n", "\r\n", r"\n", "\\n\" +\n    \""] {
        let expected = format!("KEY-----{line_break}…{line_break}-----END");
        assert!(mask(&private_key(line_break)).contains(&expected), "{line_break:?}");
    }
}

#[test]
fn only_a_strong_password_for_a_real_host_is_certain() {
    let certainty = |password: &str, host| {
        find(format!("amqp://app:{password}@{host}/").as_bytes())[0].certainty
    };
    assert_eq!(certainty(&random(ALPHANUMERIC, 16), "mq.acme.io"), Certainty::Known);
    assert_eq!(certainty(&random(ALPHANUMERIC, 16), "localhost:5672"), Certainty::Guess);
    assert_eq!(certainty("sunflower", "mq.acme.io"), Certainty::Faint);
}

#[test]
fn a_mask_shows_the_ends_of_a_token_and_nothing_of_a_password() {
    let token = github_token();
    let url = |password: &str| format!("https://bot:{password}@acme.io");
    assert_eq!(mask(&url(&token)), url(&format!("ghp_…{}", &token[36..])));
    assert_eq!(mask(&url(&random(ALPHANUMERIC, 30))), url("…"));
    assert_eq!(abbreviate("ghp_short"), "…");
}

#[test]
fn utf16_inside_other_text_is_located() {
    let wide: String = github_token().chars().flat_map(|c| [c, '\0']).collect();
    assert_eq!(mask(&format!("é={wide}\n")), "é=…\0\n");
}
