//! What of a request's head goes on to a service, and what of a reply's comes back.

use holdbay_config::GrantSettings;
use holdbay_sandbox::{DOOR_HEADER, remove_hop_headers};
use http::header::{self, HeaderMap, HeaderName, HeaderValue};
use url::form_urlencoded;

use super::echo::EchoFilter;
use crate::{Error, ErrorKind, Result, Token};

/// In these lists, a name that ends in `-` stands for all that begin so.
const NOT_FOR_SERVICE: &[&str] = &[
    // Who is asking.
    "api-key",
    "authorization",
    "cookie",
    "private-token",
    "sudo",
    "x-api-key",
    "x-goog-api-key",
    // Ways to ask for another method, host or path than the one that was permitted.
    "forwarded",
    "host",
    "x-forwarded-",
    "x-host",
    "x-http-method",
    "x-http-method-",
    "x-method-override",
    "x-original-",
    "x-real-ip",
    "x-rewrite-url",
    // In pieces, an echo of the key would not be recognised.
    "if-range",
    "range",
    DOOR_HEADER,
];

/// A browser, or a proxy in front of us, would take these as our own word.
const NOT_FOR_AGENT: &[&str] = &[
    "access-control-",
    "alt-svc",
    "cache-control",
    "cdn-cache-control",
    "clear-site-data",
    "content-security-policy-",
    "cross-origin-",
    "nel",
    "referrer-policy",
    "refresh",
    "report-to",
    "reporting-endpoints",
    "service-worker-allowed",
    "set-cookie",
    "strict-transport-security",
    "surrogate-control",
    "www-authenticate",
    "x-accel-",
    "x-content-type-options",
    "x-frame-options",
    "x-sendfile",
];

const ON_EVERY_REPLY: &[(&str, &str)] = &[
    ("content-disposition", "attachment"),
    ("content-security-policy", "sandbox; default-src 'none'"),
    // nginx would otherwise hold events back.
    ("x-accel-buffering", "no"),
];

const METHOD_PARAMETERS: &[&str] =
    &["_method", ".method", "$httpmethod", "x-http-method-override", "x-method-override"];

pub(super) fn for_service(
    headers: HeaderMap,
    token: &Token,
    grant: &GrantSettings,
    key: Option<&Token>,
) -> Result<HeaderMap> {
    let holds_token =
        |value: &HeaderValue| String::from_utf8_lossy(value.as_bytes()).contains(token.expose());
    let mut headers = passed_on(headers, NOT_FOR_SERVICE, |value| {
        Some(value.clone()).filter(|value| !holds_token(value))
    });
    headers.insert(header::ACCEPT_ENCODING, HeaderValue::from_static("identity"));
    if let Some(key) = key {
        let name = HeaderName::try_from(grant.header.name()).map_err(Error::internal)?;
        let value = HeaderValue::try_from(grant.header.value_with(key.expose()));
        let mut value = value.map_err(Error::internal)?;
        value.set_sensitive(true);
        headers.insert(name, value);
    }
    Ok(headers)
}

pub(super) fn for_agent(headers: HeaderMap, filter: &EchoFilter) -> Result<HeaderMap> {
    let mut encodings = headers.get_all(header::CONTENT_ENCODING).iter();
    if filter.has_key() && encodings.any(|encoding| encoding != "identity") {
        let problem = "the service compressed its reply, which then cannot be searched for the key";
        return Err(Error::new(ErrorKind::Forge, problem)
            .with_hint("The service must heed `Accept-Encoding: identity`."));
    }
    let mut headers = passed_on(headers, NOT_FOR_AGENT, |value| {
        let mut bytes = value.as_bytes().to_vec();
        filter.blot(&mut bytes);
        HeaderValue::try_from(bytes).ok()
    });
    for (name, value) in ON_EVERY_REPLY {
        headers.insert(*name, HeaderValue::from_static(value));
    }
    Ok(headers)
}

/// With its `?` and without the token, or `None` if it would override the method.
pub(super) fn query_for_service(query: &str, token: &Token) -> Option<String> {
    let overrides = form_urlencoded::parse(query.replace(';', "&").as_bytes())
        .any(|(name, _)| METHOD_PARAMETERS.contains(&name.to_lowercase().as_str()));
    let pairs = query.split('&').filter(|pair| !pair.is_empty() && !pair.contains(token.expose()));
    let kept = pairs.collect::<Vec<_>>().join("&");
    (!overrides).then(|| if kept.is_empty() { kept } else { format!("?{kept}") })
}

/// Whether a browser wants the reply as a document, a script or the like.
pub(super) fn is_for_a_page(headers: &HeaderMap) -> bool {
    headers.get("sec-fetch-dest").is_some_and(|destination| destination != "empty")
}

fn passed_on(
    mut headers: HeaderMap,
    barred: &[&str],
    vet: impl Fn(&HeaderValue) -> Option<HeaderValue>,
) -> HeaderMap {
    remove_hop_headers(&mut headers);
    let is_barred = |name: &HeaderName| {
        // Many frameworks do not tell the two apart.
        let name = name.as_str().replace('_', "-");
        barred.iter().any(|it| if it.ends_with('-') { name.starts_with(it) } else { name == *it })
    };
    let kept = headers.iter().filter(|(name, _)| !is_barred(name));
    kept.filter_map(|(name, value)| Some((name.clone(), vet(value)?))).collect()
}
