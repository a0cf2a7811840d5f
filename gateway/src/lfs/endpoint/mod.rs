//! Where a forge keeps its objects: behind the batch API, or in a local repository's folder.

mod batch;
mod connection;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use bytes::Bytes;
use futures_util::stream::BoxStream;
use futures_util::{StreamExt, TryStreamExt};
use holdbay_reviewer::lfs::Pointer;
use tokio_util::io::ReaderStream;
use url::Url;

use super::Shelf;
use crate::forge::Remote;
use crate::{Error, Result};
use batch::{Download, Upload};
use connection::Connection;

/// How many objects move at once, as in git-lfs.
pub(super) const TRANSFERS: usize = 8;
const CHUNK: usize = 64 << 10;

pub(super) type Chunks = BoxStream<'static, Result<Bytes>>;

pub(super) enum Endpoint<'a> {
    Web(Box<Connection<'a>>),
    Local(Shelf),
}

/// An object that the forge has.
pub(super) enum Offer<'a> {
    Web(&'a Connection<'a>, Download),
    Local(PathBuf),
}

/// An object that the forge lacks, and will take.
pub(super) enum Vacancy<'a> {
    Web(&'a Connection<'a>, Box<Upload>),
    Local(&'a Shelf),
}

impl<'a> Endpoint<'a> {
    pub(super) async fn of(remote: &'a Remote<'a>) -> Result<Self> {
        if let Some(url) = remote.address.web_url() {
            return Ok(Self::Web(Box::new(Connection::open(remote, url).await?)));
        }
        let address = remote.address.as_str();
        let path = match Url::parse(address) {
            Ok(url) if url.scheme() == "file" => url.to_file_path().ok(),
            _ => address.starts_with('/').then(|| PathBuf::from(address)),
        };
        let path = path.ok_or_else(|| {
            Error::refused(format!("Holdbay cannot carry Git LFS over ssh, to {address}"))
                .with_hint("A person can give the repo its https address with `holdbay repo set`.")
        })?;
        let spellings = [path.join(".git"), path.clone(), path.with_added_extension("git")];
        let git_dir = spellings.iter().find(|it| it.join("objects").is_dir()).ok_or_else(|| {
            Error::refused(format!("cannot find the LFS objects of {address}"))
                .with_hint("Give the repo the path of a bare repository, or of a main worktree.")
        })?;
        Ok(Self::Local(Shelf::in_repository(git_dir, git_dir.join("lfs/tmp"))))
    }

    /// Those of the objects that the forge has.
    pub(super) async fn offers(&self, wanted: &[Pointer]) -> Result<HashMap<Pointer, Offer<'_>>> {
        Ok(match self {
            Self::Web(forge) => (forge.downloads(wanted).await?.into_iter())
                .map(|(pointer, download)| (pointer, Offer::Web(forge, download)))
                .collect(),
            Self::Local(shelf) => (wanted.iter())
                .filter_map(|pointer| Some((pointer.clone(), Offer::Local(shelf.find(pointer)?))))
                .collect(),
        })
    }

    /// Those of the objects that the forge lacks.
    pub(super) async fn vacancies(&self, ours: &[Pointer]) -> Result<Vec<(Pointer, Vacancy<'_>)>> {
        Ok(match self {
            Self::Web(forge) => (forge.uploads(ours).await?.into_iter())
                .map(|(pointer, upload)| (pointer, Vacancy::Web(forge, Box::new(upload))))
                .collect(),
            Self::Local(shelf) => (ours.iter().filter(|pointer| shelf.find(pointer).is_none()))
                .map(|pointer| (pointer.clone(), Vacancy::Local(shelf)))
                .collect(),
        })
    }
}

impl Offer<'_> {
    /// The content as the forge sends it, not yet checked.
    pub(super) async fn open(&self) -> Result<Chunks> {
        match self {
            Self::Web(forge, download) => forge.download(download).await,
            Self::Local(file) => read(file).await,
        }
    }
}

impl Vacancy<'_> {
    pub(super) async fn fill(&self, pointer: &Pointer, file: &Path) -> Result<()> {
        let mut content = read(file).await?;
        match self {
            Self::Web(forge, upload) => forge.upload(upload, pointer, content).await,
            Self::Local(shelf) => {
                let mut arrival = shelf.expect(pointer).await?;
                while let Some(chunk) = content.try_next().await? {
                    arrival.write(&chunk).await?;
                }
                arrival.finish().await?.shelve().await
            }
        }
    }
}

pub(super) async fn read(file: &Path) -> Result<Chunks> {
    let file = tokio::fs::File::open(file).await?;
    Ok(ReaderStream::with_capacity(file, CHUNK).map_err(Error::from).boxed())
}
