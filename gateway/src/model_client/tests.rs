use holdbay_reviewer::agent::Stop;
use http::{HeaderName, HeaderValue, StatusCode};
use serde_json::json;

use super::fault::Declined;
use super::*;

fn declined(status: u16, headers: &[(&'static str, &'static str)], body: &str) -> Fault {
    let headers = headers
        .iter()
        .map(|(name, value)| (HeaderName::from_static(name), HeaderValue::from_static(value)));
    let (status, headers) = (StatusCode::from_u16(status).unwrap(), Box::new(headers.collect()));
    Fault::Declined(Declined { status, headers, body: body.to_owned() })
}

fn settings(provider: Provider, url: Option<&str>) -> ModelSettings {
    ModelSettings::new(provider, "m", url)
}

#[test]
fn the_pause_that_a_server_names_is_kept() {
    let date = ("date", "Thu, 01 Jan 1970 00:01:40 GMT");
    for (headers, body, millis) in [
        (&[("retry-after", "7")][..], "", 7000),
        (&[("retry-after", "7"), ("retry-after-ms", "250")], "", 250),
        (&[date, ("retry-after", "Thu, 01 Jan 1970 00:02:00 GMT")], "", 20_000),
        (&[], r#"{"error":{"details":[{},{"retryDelay":"37s"}]}}"#, 37_000),
    ] {
        let pause = retry::pause(&declined(429, headers, body), 1);
        assert_eq!(pause, Some(Duration::from_millis(millis)), "{headers:?}");
    }
    for nonsense in ["-1", "NaN", "1e300", "soon"] {
        let pause = retry::pause(&declined(429, &[("retry-after", nonsense)], ""), 1);
        assert!(pause.unwrap() <= Duration::from_millis(500), "{nonsense}");
    }
}

#[test]
fn only_what_may_pass_is_asked_again_and_not_for_ever() {
    for (fault, is_repeated) in [
        (declined(529, &[], ""), true),
        (declined(408, &[], ""), true),
        (declined(400, &[("x-should-retry", "true")], ""), true),
        (Fault::Lost(String::new()), true),
        (declined(500, &[("x-should-retry", "false")], ""), false),
        (declined(401, &[], ""), false),
        (declined(429, &[], r#"{"error":{"code":"insufficient_quota"}}"#), false),
        (declined(429, &[], r#"{"quotaId":"GenerateRequestsPerDayPerProject"}"#), false),
        (declined(500, &[], "tools param requires --jinja flag"), false),
        (Fault::TimedOut, false),
    ] {
        let explained = fault.explain(&settings(Provider::Openai, None), None);
        assert_eq!(retry::pause(&fault, 3).is_some(), is_repeated, "{explained}");
        assert_eq!(retry::pause(&fault, 4), None, "{explained}");
    }
}

#[test]
fn a_servers_words_are_quoted_without_the_key() {
    let key = Token::from(crate::token::random_text(12).as_str());
    let body = json!({ "error": { "message": format!("Wrong key\n{}.", key.expose()) } });
    let fault = declined(401, &[], &body.to_string());
    assert_eq!(
        fault.explain(&settings(Provider::Anthropic, None), Some(&key)).to_string(),
        "the model's server answered 401 (Wrong key …): check the key"
    );
}

#[test]
fn a_long_prompt_and_missing_tools_are_told_from_other_faults() {
    let explain = |body| declined(400, &[], body).explain(&settings(Provider::Gemini, None), None);
    for body in [
        "prompt is too long: 9 tokens > 8 maximum",
        r#"{"error":{"code":400,"type":"exceed_context_size_error"}}"#,
        "This model's maximum context length is 8 tokens",
    ] {
        assert_eq!(explain(body), ModelError::PromptTooLong);
    }
    assert_eq!(
        explain(r#"{"error":"gemma does not support tools"}"#),
        ModelError::ToolsUnsupported
    );
}

#[test]
fn the_reasons_of_gemini_and_the_responses_api_are_read() {
    let incomplete =
        |why| json!({ "status": "incomplete", "incomplete_details": { "reason": why } });
    let candidate = |why| json!({ "candidates": [{ "finishReason": why }] });
    let refusal = json!([{ "content": [{ "type": "refusal" }] }]);
    for (body, expected) in [
        (json!({ "status": "completed", "incomplete_details": null }), Stop::End),
        (json!({ "status": "completed", "output": refusal }), Stop::Refusal),
        (json!({ "status": "failed" }), Stop::Other("failed".into())),
        (incomplete("max_output_tokens"), Stop::OutputLimit),
        (incomplete("content_filter"), Stop::Refusal),
        (candidate("STOP"), Stop::End),
        (candidate("MAX_TOKENS"), Stop::OutputLimit),
        (candidate("SAFETY"), Stop::Refusal),
        (candidate("MALFORMED_FUNCTION_CALL"), Stop::BrokenCall),
        (candidate("OTHER"), Stop::Other("OTHER".into())),
        (json!({ "promptFeedback": { "blockReason": "OTHER" } }), Stop::Refusal),
        (json!({}), Stop::Other(String::new())),
    ] {
        assert_eq!(reply::stop(&body), expected, "{body}");
    }
}

#[test]
fn an_address_gets_the_apis_version_only_if_it_has_no_path() {
    for (provider, url, base) in [
        (Provider::Anthropic, None, "https://api.anthropic.com/v1/"),
        (Provider::Anthropic, Some("http://models.test"), "http://models.test/v1/"),
        (Provider::Gemini, Some("http://models.test"), "http://models.test/v1beta/"),
        (Provider::OpenaiCompatible, Some("http://models.test/api"), "http://models.test/api/"),
    ] {
        assert_eq!(target(&settings(provider, url), None).endpoint.base_url(), base);
    }
}
