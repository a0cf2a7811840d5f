//! Carries the requests of the openidconnect crate, through the proxy and authorities of git.

use std::time::Duration;

use futures_util::future::BoxFuture;
use holdbay_config::OidcSettings;
use http_body_util::{BodyExt, Limited};
use openidconnect::{AsyncHttpClient, HttpRequest, HttpResponse};
use url::Url;

use crate::git::GitProgram;
use crate::{Error, ErrorKind, Result, http_client};

const TIME_LIMIT: Duration = Duration::from_secs(15);
const LARGEST_REPLY: usize = 1 << 20;

pub(super) struct Transport<'a>(pub(super) &'a GitProgram);

impl<'c> AsyncHttpClient<'c> for Transport<'_> {
    type Error = Error;
    type Future = BoxFuture<'c, Result<HttpResponse>>;

    fn call(&'c self, request: HttpRequest) -> Self::Future {
        Box::pin(send(self.0, request))
    }
}

async fn send(git: &GitProgram, request: HttpRequest) -> Result<HttpResponse> {
    let mut request = reqwest::Request::try_from(request).map_err(|cause| failed(&cause))?;
    ensure_private(request.url())?;
    *request.timeout_mut() = Some(TIME_LIMIT);
    // A provider's keys and tokens are often on other hosts than its issuer.
    let client = http_client::for_host(git, request.url()).await?;
    let reply = client.execute(request).await.map_err(|cause| failed(&cause))?;
    let (head, body) = http::Response::<reqwest::Body>::from(reply).into_parts();
    let body =
        Limited::new(body, LARGEST_REPLY).collect().await.map_err(|cause| failed(&*cause))?;
    Ok(HttpResponse::from_parts(head, body.to_bytes().into()))
}

pub(super) fn ensure_private(url: &Url) -> Result<()> {
    if OidcSettings::is_private(url) {
        return Ok(());
    }
    Err(Error::refused(format!("the provider names {url}, which is not reached over https")))
}

fn failed(cause: &(dyn std::error::Error + 'static)) -> Error {
    Error::new(ErrorKind::Forge, http_client::causes(cause))
}
