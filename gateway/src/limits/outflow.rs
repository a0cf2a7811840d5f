//! Sends a long reply to a client that may read it slowly, or stop reading.
//!
//! A reply's body is not polled while its client reads nothing, so it could never notice a stall.
//! The sending is therefore a task of its own, which owns all that the transfer holds.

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
    pub(crate) fn send_out(&self, content: Outflow, transfer: Share) -> Outflow {
        self.start_sending(content, transfer, None)
    }

    /// If a slow reader keeps others from the slots, git's output goes to `spill` at full speed.
    pub(crate) fn send_out_from_git(
        &self,
        output: impl AsyncRead + Send + 'static,
        slots: Vec<Slot>,
        transfer: Share,
        spill: Spool,
    ) -> Outflow {
        self.start_sending(chunks(output, slots), transfer, Some(spill))
    }

    fn start_sending(&self, content: Outflow, transfer: Share, spill: Option<Spool>) -> Outflow {
        let (sender, mut receiver) = mpsc::channel(1);
        let gateway = self.clone();
        tokio::spawn(async move {
            tokio::select! {
                () = gateway.send(content, &sender, spill) => {}
                () = sender.closed() => {}
            }
            // Before the client can see the end, and begin its next.
            drop(transfer);
        });
        stream::poll_fn(move |context| receiver.poll_recv(context)).boxed()
    }

    async fn send(
        &self,
        mut content: Outflow,
        sender: &mpsc::Sender<Result<Bytes>>,
        mut spill: Option<Spool>,
    ) {
        let (mut lag, mut silence) = (Duration::ZERO, Duration::ZERO);
        while silence < self.limits().stall_time {
            let began = Instant::now();
            let room = timeout(TICK, sender.reserve()).await;
            lag += began.elapsed();
            if let Ok(room) = room {
                let (Ok(room), Some(chunk)) = (room, content.next().await) else { return };
                room.send(chunk);
                silence = Duration::ZERO;
            } else {
                silence += TICK;
            }
            let is_in_the_way = lag >= PATIENCE && self.0.allowances.has_queue_for_git();
            if let Some(spill) = spill.take_if(|_| is_in_the_way) {
                content = read_ahead(content, spill).await.unwrap_or_else(|error| {
                    tracing::error!(%error, "cannot set a slow fetch aside");
                    stream::iter([Err(error)]).boxed()
                });
            }
        }
        tracing::info!("ending a download whose client has stopped reading");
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
        Input::File(file) => chunks(tokio::fs::File::from_std(file), room),
    };
    Ok(ahead.chain(rest).boxed())
}

/// `held` is dropped with the stream.
fn chunks(source: impl AsyncRead + Send + 'static, held: impl Send + 'static) -> Outflow {
    let chunks = ReaderStream::with_capacity(source, CHUNK).map_err(move |cause| {
        let _ = &held;
        Error::from(cause)
    });
    chunks.boxed()
}
