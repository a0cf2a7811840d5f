//! Finds a grant's key anew for each call, so that a changed file holds at once.

use holdbay_config::{GrantSettings, SecretSource};

use super::model_key::is_wrapped;
use super::read_secret;
use crate::{Error, HostEnvironment, Result, Token};

pub(crate) fn read(
    name: &str,
    grant: &GrantSettings,
    host: &HostEnvironment,
) -> Result<Option<Token>> {
    let Some(source) = &grant.key else { return Ok(None) };
    let unusable =
        |problem: &str| Error::refused(format!("the grant {name} has no key: {problem}"));
    let key = read_secret(source, host).map_err(|error| {
        let problem = match source {
            SecretSource::Variable { env } => Token::withheld_from(&error.to_string(), env),
            _ => error.to_string(),
        };
        unusable(&problem).with_hint(error.hint().unwrap_or_default())
    })?;
    let text = key.expose();
    if text.is_empty() || !text.chars().all(|c| c.is_ascii_graphic()) || is_wrapped(text) {
        return Err(unusable("what should hold it is empty, or holds more than a key")
            .with_hint("Have the key alone there, with no name, quotes or spaces."));
    }
    Ok(Some(key))
}
