//! Reading a secret from where the settings say that it is.

use holdbay_config::{SecretSource, read_text_file};

use crate::{Error, HostEnvironment, Result, Token};

pub(crate) fn read_secret(source: &SecretSource, host: &HostEnvironment) -> Result<Token> {
    match source {
        SecretSource::Text(text) => Ok(text.as_str().into()),
        SecretSource::File { file } => match read_text_file(file) {
            Ok(text) => Ok(text.as_str().into()),
            Err(error) => Err(Error::invalid(error.to_string())
                .with_hint("A relative path starts from the folder of the settings file.")),
        },
        SecretSource::Variable { env } => host.get(env).map(Token::from).ok_or_else(|| {
            Error::invalid(format!("{env} is not set"))
                .with_hint("Set it in the server's environment, and restart the server.")
        }),
    }
}
