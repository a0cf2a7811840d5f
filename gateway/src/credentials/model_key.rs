//! Finds the model's key where the settings say that it is.

use holdbay_config::{KeySource, read_text_file};

use super::command;
use crate::{Error, HostEnvironment, Result, Token};

pub(crate) async fn read(source: &KeySource, host: &HostEnvironment) -> Result<Token> {
    let (key, place) = match source {
        KeySource::File(path) => {
            let text = read_text_file(path).map_err(|cause| {
                Error::refused(format!("no key for the model: {cause}"))
                    .with_hint("Put the key in that file, or mend `key_file`.")
            })?;
            (Token::from(text.as_str()), "its file")
        }
        KeySource::Variable(name) => {
            (host.get(name).ok_or_else(|| unset(name))?.into(), "its variable")
        }
        KeySource::Command { program, arguments } => {
            let key = command::run(program, arguments, host).await;
            (key.map_err(|error| error.within("no key for the model"))?, "its command's first line")
        }
    };
    if key.expose().is_empty() || !key.expose().chars().all(|c| c.is_ascii_graphic()) {
        return Err(Error::invalid("the model's key is empty, or has a character that no key has")
            .with_hint(format!("Have the key alone in {place}.")));
    }
    if is_wrapped(key.expose()) {
        return Err(Error::invalid("the model's key has quotes around it, or a name before it")
            .with_hint(format!("Have the key alone in {place}.")));
    }
    Ok(key)
}

/// As in a line of a `.env` file. A key may itself end in `=`.
pub(super) fn is_wrapped(key: &str) -> bool {
    let name = key.trim_end_matches('=').split_once('=').map(|(name, _)| name);
    key.starts_with(['"', '\'']) || name.is_some_and(|name| name.to_lowercase().ends_with("key"))
}

fn unset(variable: &str) -> Error {
    // A key given in place of its variable's name must not be repeated.
    let is_name = !variable.contains(|c: char| c.is_ascii_lowercase());
    let name = if is_name { variable } else { "the variable in `key_env`" };
    Error::refused(format!("no key for the model: {name} is not set"))
        .with_hint("Set it where Holdbay is started, or name a `key_file` or `key_command`.")
}
