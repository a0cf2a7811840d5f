//! A load balancer that gives each connection to the next node.

use tokio::io::copy_bidirectional;
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Runtime;

use crate::support::Server;

pub(super) struct Balancer {
    pub(super) url: String,
    /// Dropping it stops the balancer.
    _runtime: Runtime,
}

impl Balancer {
    pub(super) fn in_front_of(nodes: &[&Server]) -> Self {
        let nodes: Vec<String> = nodes.iter().map(|it| it.url.replace("http://", "")).collect();
        let runtime = Runtime::new().unwrap();
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        runtime.spawn(async move {
            for node in nodes.into_iter().cycle() {
                let (mut client, _) = listener.accept().await.unwrap();
                tokio::spawn(async move {
                    copy_bidirectional(&mut client, &mut TcpStream::connect(node).await?).await
                });
            }
        });
        Self { url, _runtime: runtime }
    }
}
