//! Serving objects: from a task's shelf, from the repo's cache, or from the forge into the cache.

use std::collections::HashSet;
use std::time::Duration;

use bytes::Bytes;
use futures_util::stream;
use futures_util::{StreamExt, TryStreamExt};
use holdbay_reviewer::lfs::Pointer;
use tokio::sync::mpsc;

use super::endpoint::{self, Endpoint, Offer, TRANSFERS};
use super::{LfsSource, Shelf};
use crate::forge::Need;
use crate::limits::holding;
use crate::{Error, ErrorKind, Gateway, Outflow, Result};

/// Objects up to this size are fetched while their batch is answered. They then share one loan of
/// the credential, where each download would take its own.
const LARGEST_PREFETCH: u64 = 4 << 20;
/// git-lfs gives up on a reply after 30 seconds of silence.
const PREFETCH_TIME_LIMIT: Duration = Duration::from_secs(15);

impl Gateway {
    /// Whether each object can be downloaded, in the order given.
    pub async fn offer_lfs(&self, source: &LfsSource, wanted: &[Pointer]) -> Vec<Result<()>> {
        let absent: HashSet<_> = wanted.iter().filter(|it| source.find(it).is_none()).collect();
        let asked: Vec<Pointer> = absent.iter().copied().cloned().collect();
        let on_forge = self.ask_forge(source, &asked, LARGEST_PREFETCH).await;
        let offer = |pointer| match &on_forge {
            _ if !absent.contains(pointer) => Ok(()),
            Ok(on_forge) if on_forge.contains(pointer) => Ok(()),
            Ok(_) => Err(no_such_object()),
            Err(error) => Err(Error::from_explained(error.kind(), &error.explained())),
        };
        wanted.iter().map(offer).collect()
    }

    /// Content that does not match its pointer ends in an error, short of its full length.
    pub async fn download_lfs(&self, source: &LfsSource, pointer: &Pointer) -> Result<Outflow> {
        let transfer = self.begin_transfer(source.client)?;
        Ok(holding(self.lfs_content(source, pointer).await?, transfer))
    }

    async fn lfs_content(&self, source: &LfsSource, pointer: &Pointer) -> Result<Outflow> {
        if let Some(file) = source.find(pointer) {
            return endpoint::read(&file).await;
        }
        let (sender, mut receiver) = mpsc::channel(4);
        let (gateway, source, pointer) = (self.clone(), source.clone(), pointer.clone());
        self.in_background(async move {
            if let Err(error) = gateway.fetch_lfs(&source, &pointer, Some(&sender)).await {
                sender.send(Err(error)).await.ok();
            }
        });
        let first = receiver.recv().await.transpose()?;
        let rest = stream::poll_fn(move |context| receiver.poll_recv(context));
        Ok(stream::iter(first.map(Ok)).chain(rest).boxed())
    }

    /// Those of the objects that the forge has. Any of up to `prefetch` bytes may be cached too.
    pub(super) async fn ask_forge(
        &self,
        source: &LfsSource,
        wanted: &[Pointer],
        prefetch: u64,
    ) -> Result<HashSet<Pointer>> {
        if wanted.is_empty() {
            return Ok(HashSet::new());
        }
        let repo = self.0.store.read().await?.repo(source.repo).await?;
        let remote = self.remote(&repo, Need::Fetch).await?;
        let endpoint = Endpoint::of(&remote).await?;
        let offers = endpoint.offers(wanted).await?;
        let small: Vec<_> = (offers.iter().filter(|(pointer, _)| pointer.size() <= prefetch))
            .map(|(pointer, offer)| cache(offer, pointer, &source.cache, None))
            .collect();
        // What fails here is tried again by its download, which reports the cause.
        let fetch_all = stream::iter(small).buffer_unordered(TRANSFERS).count();
        tokio::time::timeout(PREFETCH_TIME_LIMIT, fetch_all).await.ok();
        Ok(offers.into_keys().collect())
    }

    /// Brings one object from the forge into the cache.
    pub(super) async fn fetch_lfs(
        &self,
        source: &LfsSource,
        pointer: &Pointer,
        reader: Option<&mpsc::Sender<Result<Bytes>>>,
    ) -> Result<()> {
        let repo = self.0.store.read().await?.repo(source.repo).await?;
        let remote = self.remote(&repo, Need::Fetch).await?;
        let endpoint = Endpoint::of(&remote).await?;
        let offers = endpoint.offers(std::slice::from_ref(pointer)).await?;
        cache(offers.get(pointer).ok_or_else(no_such_object)?, pointer, &source.cache, reader).await
    }
}

/// The reader stays one chunk behind, so that it gets the last only once the whole is checked.
async fn cache(
    offer: &Offer<'_>,
    pointer: &Pointer,
    shelf: &Shelf,
    reader: Option<&mpsc::Sender<Result<Bytes>>>,
) -> Result<()> {
    let (mut content, mut arrival) = (offer.open().await?, shelf.expect(pointer).await?);
    let mut last = None;
    while let Some(chunk) = content.try_next().await? {
        arrival.write(&chunk).await.map_err(blame_forge)?;
        pass_on(reader, last.replace(chunk)).await;
    }
    arrival.finish().await.map_err(blame_forge)?.shelve().await?;
    pass_on(reader, last).await;
    Ok(())
}

async fn pass_on(reader: Option<&mpsc::Sender<Result<Bytes>>>, chunk: Option<Bytes>) {
    if let Some((reader, chunk)) = reader.zip(chunk) {
        // If the reader has left, its next try finds the object in the cache.
        reader.send(Ok(chunk)).await.ok();
    }
}

fn blame_forge(error: Error) -> Error {
    if error.kind() != ErrorKind::Invalid {
        return error;
    }
    Error::new(ErrorKind::Forge, format!("as the forge sends it, {error}"))
        .with_hint("Someone who has the file must upload it to the forge again.")
}

/// The same whether or not another task holds it.
fn no_such_object() -> Error {
    Error::not_found("neither this task nor the forge has the object")
}
