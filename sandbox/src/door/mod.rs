//! The one way out of a sandbox.

use tokio::net::UnixStream;

#[derive(Clone, Debug)]
pub struct Door;

impl Door {
    /// Answers one connection from inside, to its end.
    pub(crate) async fn serve(self, mut stream: UnixStream) {
        tokio::io::AsyncWriteExt::shutdown(&mut stream).await.ok();
    }
}
