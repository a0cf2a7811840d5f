//! HTTP clients that reach a host as git would: through its proxy, trusting its authorities.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Duration;

use reqwest::redirect::Policy;
use reqwest::{Certificate, Client, ClientBuilder, NoProxy, Proxy};
use url::Url;

use crate::git::GitProgram;
use crate::{Error, HostEnvironment, Result, blocking};

const CONNECT_TIME_LIMIT: Duration = Duration::from_secs(20);
/// For a connection on which nothing moves. A whole request's limit is its caller's to set.
const SILENCE_LIMIT: Duration = Duration::from_mins(2);

/// A client for the host of `url`. It follows no redirect, which could carry a token off.
pub(crate) async fn for_host(git: &GitProgram, url: &Url) -> Result<Client> {
    build(git, url, Client::builder().read_timeout(SILENCE_LIMIT)).await
}

/// The same with no limit on silence, since reqwest counts all of an upload as such.
pub(crate) async fn for_uploads(git: &GitProgram, url: &Url) -> Result<Client> {
    build(git, url, Client::builder()).await
}

/// A model is silent until its whole reply is ready.
pub(crate) async fn for_model(git: &GitProgram, url: &Url) -> Result<Client> {
    build(git, url, Client::builder().tcp_keepalive(Duration::from_secs(30))).await
}

async fn build(git: &GitProgram, url: &Url, builder: ClientBuilder) -> Result<Client> {
    // Only the origin, since arguments are public and a path can be a secret.
    let origin = url.origin().ascii_serialization();
    let settings = git.users_settings(&["--get-urlmatch", "http", &origin]).await?;
    let settings: HashMap<String, String> = settings.into_iter().collect();
    let (proxy, authorities) =
        (proxy(git.host(), &settings, url)?, authorities_file(git.host(), &settings));
    let is_encrypted = url.scheme() == "https";
    blocking(move || {
        let builder = builder
            .user_agent(concat!("holdbay/", env!("CARGO_PKG_VERSION")))
            .redirect(Policy::none())
            .connect_timeout(CONNECT_TIME_LIMIT)
            // genai builds reqwest with it, and a small reply could then fill the memory.
            .no_gzip()
            .no_proxy();
        let builder = proxy.into_iter().fold(builder, ClientBuilder::proxy);
        let builder = match authorities {
            // Plain HTTP must work on a machine that has no certificates.
            _ if !is_encrypted => builder.tls_certs_only([]),
            Some(file) => builder.tls_certs_merge(read_authorities(&file)?),
            None => builder,
        };
        builder.build().map_err(|cause| {
            Error::refused(format!("cannot set up a connection to {origin}: {}", causes(&cause)))
                .with_hint("Install the system's certificates, or name a file in http.sslCAInfo.")
        })
    })
    .await
}

/// An error with its sources, since reqwest's own words only say that a request failed.
pub(crate) fn causes(error: &(dyn std::error::Error + 'static)) -> String {
    let chain = std::iter::successors(Some(error), |error| error.source());
    chain.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}

fn proxy(
    host: &HostEnvironment,
    settings: &HashMap<String, String>,
    url: &Url,
) -> Result<Option<Proxy>> {
    let variables: &[&str] = match url.scheme() {
        "https" => &["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"],
        _ => &["http_proxy", "all_proxy", "ALL_PROXY"],
    };
    let first_set = |names: &[&str]| names.iter().find_map(|name| host.get(name));
    let address = settings.get("http.proxy").map(String::as_str).or_else(|| first_set(variables));
    let Some(address) = address.filter(|address| !address.is_empty()) else { return Ok(None) };
    // The address may hold a password, so the error leaves it out.
    let proxy = Proxy::all(address).map_err(|_| {
        Error::refused("the proxy's address cannot be used")
            .with_hint("Write it as http://HOST:PORT, in https_proxy or git's http.proxy.")
    })?;
    Ok(Some(proxy.no_proxy(first_set(&["no_proxy", "NO_PROXY"]).and_then(NoProxy::from_string))))
}

fn authorities_file(host: &HostEnvironment, settings: &HashMap<String, String>) -> Option<PathBuf> {
    let named = (host.get("GIT_SSL_CAINFO"))
        .or_else(|| settings.get("http.sslcainfo").map(String::as_str))
        .or_else(|| host.get("CURL_CA_BUNDLE"))
        .or_else(|| host.get("SSL_CERT_FILE"))?;
    Some(match named.strip_prefix("~/").zip(host.get("HOME")) {
        Some((rest, home)) => PathBuf::from(home).join(rest),
        None => named.into(),
    })
}

fn read_authorities(file: &std::path::Path) -> Result<Vec<Certificate>> {
    let unusable = |problem: String| {
        Error::refused(problem).with_hint("Name a file of PEM certificates in http.sslCAInfo.")
    };
    let text = holdbay_config::read_text_file(file).map_err(|error| unusable(error.to_string()))?;
    let certificates = Certificate::from_pem_bundle(text.as_bytes()).unwrap_or_default();
    if certificates.is_empty() {
        return Err(unusable(format!("{} holds no certificate", file.display())));
    }
    Ok(certificates)
}
