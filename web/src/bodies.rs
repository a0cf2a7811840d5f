//! A request's body, within the limits on its size and on how long it may stall.

use axum::body::{Body, Bytes};
use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};
use holdbay_gateway::{Error, Limit};

use crate::App;

/// The body as it comes, for a route that bounds its size itself. It ends at its first error.
pub(crate) fn chunks(app: &App, body: Body) -> BoxStream<'static, Result<Bytes, Error>> {
    let limits = *app.gateway.limits();
    let chunks = stream::try_unfold(body.into_data_stream(), move |mut body| async move {
        match tokio::time::timeout(limits.stall_time, body.try_next()).await {
            Ok(Ok(chunk)) => Ok(chunk.map(|chunk| (chunk, body))),
            Ok(Err(cause)) => Err(Error::invalid(format!("the request broke off: {cause}"))
                .with_hint("Send it again.")),
            Err(_) => Err(Limit::StallTime.passed(&limits)),
        }
    });
    chunks.fuse().boxed()
}

/// The whole body, of at most `limits.request_size`.
pub(crate) async fn whole(app: &App, body: Body) -> Result<Vec<u8>, Error> {
    let limits = app.gateway.limits();
    let body = at_most(app, body, limits.request_size.0).await?;
    body.ok_or_else(|| Limit::RequestSize.passed(limits))
}

/// `None` as soon as it has more than `most` bytes.
pub(crate) async fn at_most(app: &App, body: Body, most: u64) -> Result<Option<Vec<u8>>, Error> {
    let (mut chunks, mut whole) = (chunks(app, body), Vec::new());
    while let Some(chunk) = chunks.try_next().await? {
        if (whole.len() + chunk.len()) as u64 > most {
            return Ok(None);
        }
        whole.extend_from_slice(&chunk);
    }
    Ok(Some(whole))
}
