//! Sends git's output to a client that may read it slowly.
//!
//! A reply's body is not polled while its client reads nothing. So the sending is a task of its own,
//! which can see that others wait for its git meanwhile.

use std::time::{Duration, Instant};

use bytes::Bytes;
use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};
use tokio::io::AsyncRead;
use tokio::sync::mpsc;
use tokio::time::timeout;
use tokio_util::io::ReaderStream;

use super::spool::Spool;
use super::{Share, Slot, Spooled};
use crate::git::Input;
use crate::{Error, Gateway, Result};

/// How long in all a git may wait for its reader, before others' waiting for its slot counts.
const PATIENCE: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(250);
const CHUNK: usize = 64 << 10;

/// The body of a reply. Dropping it ends the work behind it.
pub type Outflow = BoxStream<'static, Result<Bytes>>;

impl Gateway {
    /// If a slow reader keeps others from the slots, git's output goes to `spill` at full speed.
    pub(crate) fn send_out(
        &self,
        output: impl AsyncRead + Send + 'static,
        slots: Vec<Slot>,
        transfer: Share,
        spill: Spool,
    ) -> Outflow {
        let (sender, mut receiver) = mpsc::channel(1);
        let (gateway, content) = (self.clone(), holding(chunks(output), slots));
        tokio::spawn(async move {
            tokio::select! {
                () = gateway.send(content, &sender, spill) => {}
                () = sender.closed() => {}
            }
        });
        holding(stream::poll_fn(move |context| receiver.poll_recv(context)).boxed(), transfer)
    }

    async fn send(&self, mut content: Outflow, sender: &mpsc::Sender<Result<Bytes>>, spill: Spool) {
        let (mut spill, mut lag) = (Some(spill), Duration::ZERO);
        loop {
            let began = Instant::now();
            let room = timeout(TICK, sender.reserve()).await;
            lag += began.elapsed();
            if let Ok(room) = room {
                let (Ok(room), Some(chunk)) = (room, content.next().await) else { return };
                room.send(chunk);
            }
            let is_in_the_way = lag >= PATIENCE && self.0.allowances.has_queue_for_git();
            if let Some(spill) = spill.take_if(|_| is_in_the_way) {
                content = read_ahead(content, spill).await.unwrap_or_else(|error| {
                    tracing::error!(%error, "cannot set a slow fetch aside");
                    stream::iter([Err(error)]).boxed()
                });
            }
        }
    }
}

/// The same content, of which as much as there is room for has been taken from its source.
async fn read_ahead(mut content: Outflow, mut spill: Spool) -> Result<Outflow> {
    let mut rest = stream::empty().boxed();
    while let Some(chunk) = content.try_next().await? {
        if !spill.write(&chunk).await? {
            rest = stream::iter([Ok(chunk)]).chain(content).boxed();
            break;
        }
    }
    let Spooled { content, room } = spill.finish().await?;
    let ahead = match content {
        Input::Bytes(bytes) => stream::iter([Ok(bytes.into())]).boxed(),
        Input::File(file) => holding(chunks(tokio::fs::File::from_std(file)), room),
    };
    Ok(ahead.chain(rest).boxed())
}

fn chunks(source: impl AsyncRead + Send + 'static) -> Outflow {
    ReaderStream::with_capacity(source, CHUNK).map_err(Error::from).boxed()
}

/// `held` is dropped at the content's end, or with it.
pub(crate) fn holding(content: Outflow, held: impl Send + 'static) -> Outflow {
    let end = stream::once(async move { drop(held) }).filter_map(|()| async { None });
    content.chain(end).boxed()
}
