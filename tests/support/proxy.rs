//! An HTTP proxy that is the only way to one host.

use tokio::io::{self, AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Runtime;
use url::Url;

pub(crate) struct Proxy {
    pub(crate) url: String,
    /// The host's URL with the proxy's own port, where a direct request is hung up on.
    pub(crate) hidden_url: String,
    /// Dropping it stops the proxy.
    _runtime: Runtime,
}

impl Proxy {
    /// Takes every request to the host of `url`, whichever host it asks for.
    pub(crate) fn in_front_of(url: &str) -> Self {
        let runtime = Runtime::new().unwrap();
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let address = listener.local_addr().unwrap();
        let mut url = Url::parse(url).unwrap();
        let port = url.port().unwrap();
        url.set_port(Some(address.port())).unwrap();
        runtime.spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(pass_on(client, port));
            }
        });
        Self { url: format!("http://{address}"), hidden_url: url.into(), _runtime: runtime }
    }
}

async fn pass_on(client: TcpStream, port: u16) -> io::Result<()> {
    let mut client = BufReader::new(client);
    // A TLS handshake has no line to wait for.
    if !client.fill_buf().await?.first().is_some_and(u8::is_ascii_uppercase) {
        return Ok(());
    }
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") && client.read_line(&mut head).await? > 0 {}

    let mut host = TcpStream::connect(("127.0.0.1", port)).await?;
    match head.split(' ').collect::<Vec<_>>()[..] {
        ["CONNECT", ..] => client.write_all(b"HTTP/1.1 200 Connected\r\n\r\n").await?,
        [_, target, ..] if target.starts_with("http://") => host.write_all(head.as_bytes()).await?,
        _ => return Ok(()),
    }
    io::copy_bidirectional(&mut client, &mut host).await.map(drop)
}
