//! Joins a loopback port inside the sandbox to the door's socket, since few programs speak to one.

use std::io;
use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::time::Duration;

use tokio::net::{TcpListener, TcpStream, UnixStream};

const BUFFER: usize = 64 * 1024;

/// Returns the door's address. It is served for as long as the runtime lives.
pub(super) async fn open(port: u16, door: PathBuf) -> io::Result<String> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
    let url = format!("http://{}", listener.local_addr()?);
    tokio::spawn(async move {
        loop {
            match listener.accept().await {
                Ok((inside, _)) => drop(tokio::spawn(join(inside, door.clone()))),
                // Out of open files, most likely.
                Err(_) => tokio::time::sleep(Duration::from_millis(100)).await,
            }
        }
    });
    Ok(url)
}

async fn join(mut inside: TcpStream, door: PathBuf) -> io::Result<(u64, u64)> {
    inside.set_nodelay(true)?;
    let mut outside = UnixStream::connect(door).await?;
    tokio::io::copy_bidirectional_with_sizes(&mut inside, &mut outside, BUFFER, BUFFER).await
}
