//! Asks the person's credential helpers, for requests to a forge that git does not make itself.

use std::path::Path;

use url::Url;

use super::{GitProgram, Inherit, Input, LOCAL_TIME_LIMIT};
use crate::{Result, Token};

impl GitProgram {
    /// The name and the password that git would use at `url`, if it knows any.
    pub(crate) async fn users_login(&self, url: &Url) -> Result<Option<(String, Token)>> {
        // No repository, so that none has a say.
        let git = self.for_forge(Path::new("/dev/null"), Inherit::NetworkAndCredentials).await?;
        let question = Input::Bytes(format!("url={url}\n\n").into());
        let output =
            git.args(["credential", "fill"]).reading(question).run(LOCAL_TIME_LIMIT).await?;
        let answer = String::from_utf8_lossy(&output.stdout);
        let field = |prefix: &str| answer.lines().find_map(|line| line.strip_prefix(prefix));
        let password = field("password=").filter(|it| !it.trim().is_empty()).map(Token::from);
        Ok(field("username=").map(str::to_owned).zip(password))
    }
}
