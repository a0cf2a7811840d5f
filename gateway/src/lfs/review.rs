//! Finds the content of a change's pointers, for the rules to read or to miss.

use git2::Repository;
use holdbay_reviewer::change::{Change, ChangeError};
use holdbay_reviewer::lfs::{self, Contents, Pointer, Whereabouts};
use tokio::runtime::Handle;

use super::LfsSource;
use crate::{Gateway, Result};

impl Gateway {
    /// Blocks, as the rest of a review does. The forge is asked only about what is not here.
    pub(crate) fn locate_lfs(
        &self,
        source: &LfsSource,
        repository: &Repository,
        change: &Change,
    ) -> Result<Contents> {
        let files = match lfs::pointers(repository, change) {
            Ok(files) => files,
            Err(ChangeError::Git(error)) => return Err(error.into()),
            // The rules cannot walk this history either, and their check says so.
            Err(_) => return Ok(Contents::default()),
        };
        let pointers = files.iter().map(|file| &file.pointer);
        let absent: Vec<Pointer> = pointers.filter(|it| source.find(it).is_none()).cloned().collect();
        let on_forge = Handle::current().block_on(self.ask_forge(source, &absent, 0));
        let locate = |pointer: &Pointer| match (source.held.find(pointer), &on_forge) {
            (Some(file), _) => Whereabouts::Held(file),
            _ if source.cache.find(pointer).is_some() => Whereabouts::Published,
            (_, Ok(on_forge)) if on_forge.contains(pointer) => Whereabouts::Published,
            (_, Ok(_)) => Whereabouts::Missing,
            (_, Err(error)) => Whereabouts::Unknown(error.to_string()),
        };
        let whereabouts: Vec<_> = files.iter().map(|file| locate(&file.pointer)).collect();
        Ok(files.into_iter().zip(whereabouts).collect())
    }
}
