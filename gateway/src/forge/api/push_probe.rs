//! Asks a forge whether a token may push, for the tokens whose permissions no API tells.

use base64::prelude::{BASE64_STANDARD, Engine};
use http::StatusCode;
use http::header::AUTHORIZATION;

use super::fault::{Fault, Outcome};
use super::location::Location;
use super::transport::{self, Transport};
use crate::Token;

/// Makes the first request of a push, which only lists refs. Only a plain no counts as one.
pub(super) async fn is_refused(
    transport: &Transport,
    location: &Location,
    token: &Token,
) -> Outcome<bool> {
    let mut request =
        transport::get(&format!("{}.git/info/refs?service=git-receive-pack", location.page()))?;
    let login = BASE64_STANDARD.encode(format!("x-access-token:{}", token.expose()));
    request.headers_mut().insert(AUTHORIZATION, transport::authorization("Basic", &login)?);
    match transport.exchange(&request).await {
        Ok(reply) => Ok(reply.status() == StatusCode::FORBIDDEN),
        // More refs than a reply may hold, or an address that git will complain of itself.
        Err(Fault::Unreadable(_) | Fault::Redirected(_)) => Ok(false),
        Err(fault) => Err(fault),
    }
}
