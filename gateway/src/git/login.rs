//! Asks the person's credential helpers, for requests to a forge that git does not make itself.

use std::path::Path;

use tokio::io::AsyncWriteExt;
use url::Url;

use super::{GitProgram, Inherit, LOCAL_TIME_LIMIT};
use crate::{Result, Token};

impl GitProgram {
    /// The name and the password that git would use at `url`, if it knows any.
    pub(crate) async fn users_login(&self, url: &Url) -> Result<Option<(String, Token)>> {
        // No repository, so that none has a say.
        let git = self.for_forge(Path::new("/dev/null"), Inherit::NetworkAndCredentials).await?;
        let mut process = git.args(["credential", "fill"]).spawn()?;
        process.take_stdin()?.write_all(format!("url={url}\n\n").as_bytes()).await?;
        let output = process.finish(LOCAL_TIME_LIMIT, |_| {}).await?;
        let answer = String::from_utf8_lossy(&output.stdout);
        let field = |prefix: &str| answer.lines().find_map(|line| line.strip_prefix(prefix));
        let password = field("password=").filter(|it| !it.trim().is_empty()).map(Token::from);
        Ok(field("username=").map(str::to_owned).zip(password))
    }
}
