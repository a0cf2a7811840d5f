//! The stored format, whose one number covers the database and the data folder's layout.
//!
//! It is the number of migrations, so a change of the layout alone comes with an empty one. The
//! folder is marked before the database is migrated, and so never claims less than it holds.

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use crate::data_dir::write_private;
use crate::maintenance::ensure_no_unfinished_restore;
use crate::store::{FORMAT, Store, peek_at_format};
use crate::{DataDir, Error, Result};

/// Refuses data that this release must not touch. It writes nothing, not even a lock.
pub(crate) async fn ensure_usable(data: &DataDir) -> Result<()> {
    ensure_no_unfinished_restore(data)?;
    if let Some(format) = marked(data)? {
        ensure_readable("the data", format)?;
    }
    let stored = peek_at_format(&data.database()).await?;
    stored.map_or(Ok(()), |format| ensure_readable("the data", format))
}

pub(crate) fn ensure_readable(what: &str, format: i64) -> Result<()> {
    if format > FORMAT { Err(too_new(what, format)) } else { Ok(()) }
}

pub(crate) fn too_new(what: &str, format: i64) -> Error {
    Error::refused(format!(
        "{what} is in format {format}, and this Holdbay reads only up to {FORMAT}"
    ))
    .with_hint("Nothing was changed. Run the newer Holdbay that wrote it.")
}

/// For work that reads beside a server, which may be an older one, and so must not migrate.
pub(crate) async fn ensure_current(store: &Store) -> Result<()> {
    match store.format().await? {
        FORMAT => Ok(()),
        older => Err(Error::invalid(format!("the data is still in format {older}, not {FORMAT}"))
            .with_hint(
                "Use the Holdbay that serves it, or start this one's server to upgrade it.",
            )),
    }
}

pub(crate) fn mark(data: &DataDir) -> Result<()> {
    if marked(data)? != Some(FORMAT) {
        write_private(&file(data), &FORMAT.to_string())?;
    }
    Ok(())
}

fn marked(data: &DataDir) -> Result<Option<i64>> {
    let text = match fs::read_to_string(file(data)) {
        Err(cause) if [ErrorKind::NotFound, ErrorKind::NotADirectory].contains(&cause.kind()) => {
            return Ok(None);
        }
        text => text.map_err(|cause| data.unusable(&cause))?,
    };
    text.trim().parse().map(Some).map_err(|_| {
        Error::refused(format!("{} does not hold the number of a format", file(data).display()))
            .with_hint("Nothing was changed. If no newer Holdbay wrote that file, delete it.")
    })
}

fn file(data: &DataDir) -> PathBuf {
    data.path().join("format")
}
