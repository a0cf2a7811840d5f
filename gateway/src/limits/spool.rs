//! Holds what passes between a client and git, so that git never has to go at the client's pace.
//!
//! A little is kept in memory. More goes to a file with no name, which not even a crash leaves behind.

use std::mem;
use std::path::PathBuf;

use futures_util::TryStreamExt;
use tokio::fs::File;
use tokio::io::{AsyncRead, AsyncSeekExt, AsyncWriteExt};
use tokio_util::io::ReaderStream;

use super::{Client, Share};
use crate::git::Input;
use crate::{Error, Gateway, Result, blocking};

const IN_MEMORY: usize = 128 << 10;
const CHUNK: usize = 16 << 10;

pub(crate) struct Spool {
    /// What follows the file's content.
    tail: Vec<u8>,
    file: Option<File>,
    length: u64,
    folder: PathBuf,
    room: Share,
    /// For all of one client's spools together.
    most_room: u64,
}

pub(crate) struct Spooled {
    pub(crate) content: Input,
    /// Counts against the client, and so is kept for as long as the content is.
    pub(crate) room: Share,
}

pub(crate) enum Filled {
    Whole(Spooled),
    TooLong,
    /// With the client's other transfers, it is more than a task may store.
    NoRoom,
}

impl Gateway {
    pub(crate) fn spool(&self, client: Client) -> Spool {
        Spool {
            tail: Vec::new(),
            file: None,
            length: 0,
            folder: self.0.data.scratch(),
            room: self.0.allowances.scratch.empty(client),
            most_room: self.limits().disk_per_task.0,
        }
    }
}

impl Spool {
    /// Takes in a request's body, and stops reading as soon as that does not fit.
    pub(crate) async fn fill(mut self, body: impl AsyncRead + Unpin, most: u64) -> Result<Filled> {
        let mut chunks = ReaderStream::with_capacity(body, CHUNK);
        while let Some(chunk) = chunks.try_next().await.map_err(Error::of_request)? {
            if self.length + chunk.len() as u64 > most {
                return Ok(Filled::TooLong);
            }
            if !self.write(&chunk).await? {
                return Ok(Filled::NoRoom);
            }
        }
        self.finish().await.map(Filled::Whole)
    }

    /// False, with nothing written, if the client has no room left.
    pub(super) async fn write(&mut self, chunk: &[u8]) -> Result<bool> {
        let length = self.length + chunk.len() as u64;
        if length > IN_MEMORY as u64 && !self.room.grow(length - self.room.amount(), self.most_room)
        {
            return Ok(false);
        }
        self.length = length;
        self.tail.extend_from_slice(chunk);
        if self.tail.len() > IN_MEMORY {
            self.file = Some(self.write_out().await?);
        }
        Ok(true)
    }

    pub(super) async fn finish(mut self) -> Result<Spooled> {
        let content = if self.file.is_some() {
            let mut file = self.write_out().await?;
            // Only this reports the last write's failure.
            file.flush().await?;
            file.rewind().await?;
            Input::File(file.into_std().await)
        } else {
            Input::Bytes(mem::take(&mut self.tail))
        };
        Ok(Spooled { content, room: self.room })
    }

    async fn write_out(&mut self) -> Result<File> {
        let mut file = if let Some(file) = self.file.take() {
            file
        } else {
            let folder = self.folder.clone();
            blocking(move || Ok(tempfile::tempfile_in(folder)?)).await?.into()
        };
        file.write_all(&self.tail).await?;
        self.tail.clear();
        Ok(file)
    }
}
