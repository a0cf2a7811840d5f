//! Finds the content of a change's pointers, for the rules to read or to miss.

use git2::Repository;
use holdbay_config::{Category, ReviewSettings};
use holdbay_reviewer::Report;
use holdbay_reviewer::change::{Change, ChangeError};
use holdbay_reviewer::lfs::{self, Contents, Pointer, Whereabouts};
use tokio::runtime::Handle;

use super::LfsSource;
use crate::model::ChangeSummary;
use crate::{Gateway, Result};

/// The reviewer's rules, with one task's objects within their reach.
pub(crate) struct Rules {
    gateway: Gateway,
    source: LfsSource,
}

impl Gateway {
    pub(crate) fn rules_for(&self, change: &ChangeSummary) -> Rules {
        Rules { gateway: self.clone(), source: self.lfs_of(change) }
    }
}

impl Rules {
    /// Blocks. It runs the categories in `only`, or all if that is empty.
    pub(crate) fn run(
        &self,
        repository: &Repository,
        change: &Change,
        settings: &ReviewSettings,
        only: &[Category],
    ) -> Result<Report> {
        let contents = self.locate(repository, change)?;
        Ok(lfs::review_with_lfs(repository, change, contents, settings, only))
    }

    /// The forge is asked only about what is not here.
    fn locate(&self, repository: &Repository, change: &Change) -> Result<Contents> {
        let Self { gateway, source } = self;
        let files = match lfs::pointers(repository, change) {
            Ok(files) => files,
            Err(ChangeError::Git(error)) => return Err(error.into()),
            // The rules cannot walk this history either, and their check says so.
            Err(_) => return Ok(Contents::default()),
        };
        let pointers = files.iter().map(|file| &file.pointer);
        let absent: Vec<Pointer> =
            pointers.filter(|it| source.find(it).is_none()).cloned().collect();
        let on_forge = Handle::current().block_on(gateway.ask_forge(source, &absent, 0));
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
