//! How many paths a tree spells, and how deep they go.
//!
//! A dozen trees that repeat one another can spell a billion paths, so each is counted once, by its
//! id. The counts outlast the push: the next one reads only the trees that it changes.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use git2::{ErrorClass, ObjectType, Oid, Repository};
use holdbay_config::LimitSettings;
use quick_cache::unsync::Cache;

use crate::limits::Deadline;
use crate::{Error, Limit, Result};

/// More folders than Chromium has, in about 10 MB.
const TREES_REMEMBERED: usize = 100_000;
/// What an entry takes in a tree besides its name: a mode and an id.
const ENTRY_BYTES: u64 = 28;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Shape {
    /// Files and folders, since empty folders can be repeated just as well.
    pub(super) paths: u64,
    /// How many folders lie within one another.
    pub(super) nesting: u64,
    /// The most bytes of trees on the way to one path, which whoever walks it holds in memory.
    pub(super) listing: u64,
    /// One of its own entries is one thing to git and another to libgit2.
    pub(super) is_ambiguous: bool,
}

/// Shared by all tasks. A tree is looked up only once its task is known to have it.
#[derive(Debug)]
pub(crate) struct KnownShapes(Mutex<Cache<Oid, Shape>>);

impl Default for KnownShapes {
    fn default() -> Self {
        Self(Mutex::new(Cache::new(TREES_REMEMBERED)))
    }
}

impl KnownShapes {
    fn lock(&self) -> MutexGuard<'_, Cache<Oid, Shape>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Counts the trees of one push.
pub(super) struct Counter<'a> {
    pub(super) repository: &'a Repository,
    pub(super) limits: &'a LimitSettings,
    pub(super) deadline: &'a Deadline,
    pub(super) known: &'a KnownShapes,
    /// Never forgets, unlike `known`, so that no tree is counted twice.
    pub(super) counted: HashMap<Oid, Shape>,
}

impl Counter<'_> {
    pub(super) fn shape_of(&mut self, tree: Oid) -> Result<Shape> {
        self.count(tree, 0, 0)
    }

    /// `depth` and `listed` say how far the walk has come, and bound its own stack and memory.
    fn count(&mut self, tree: Oid, depth: u64, listed: u64) -> Result<Shape> {
        let known = self.counted.get(&tree).copied();
        if let Some(shape) = known.or_else(|| self.known.lock().get(&tree).copied()) {
            return Ok(shape);
        }
        self.deadline.check()?;
        if depth > LimitSettings::DEEPEST_NESTING {
            return Err(Limit::Nesting.passed(self.limits));
        }
        if listed > self.limits.metadata_size.0.max(LimitSettings::default().metadata_size.0) {
            return Err(Limit::MetadataSize.passed(self.limits));
        }
        let (own, folders) = self.read(tree)?;
        let mut shape = own;
        for folder in folders {
            let inner = self.count(folder, depth + 1, listed + own.listing)?;
            shape.paths = shape.paths.saturating_add(inner.paths);
            shape.nesting = shape.nesting.max(inner.nesting + 1);
            shape.listing = shape.listing.max(inner.listing + own.listing);
        }
        self.counted.insert(tree, shape);
        self.known.lock().insert(tree, shape);
        Ok(shape)
    }

    /// The shape of a tree's own entries, and the folders among them.
    fn read(&self, tree: Oid) -> Result<(Shape, Vec<Oid>)> {
        let (mut shape, mut folders) = (Shape::default(), Vec::new());
        let entries = self.repository.find_tree(tree).map_err(|error| match error.class() {
            // Git lets through some that libgit2 does not, such as one with an overlong mode.
            ErrorClass::Tree => Error::invalid(format!("tree {tree} cannot be parsed")),
            _ => Error::from(error),
        })?;
        for entry in &entries {
            shape.paths += 1;
            shape.listing += ENTRY_BYTES + entry.name_bytes().len() as u64;
            shape.is_ambiguous |= !is_plain_mode(entry.filemode_raw());
            folders.extend((entry.kind() == Some(ObjectType::Tree)).then(|| entry.id()));
        }
        Ok((shape, folders))
    }
}

/// Git's checks only warn of the others. It takes an unknown kind for a submodule, where libgit2
/// sees a file, as it does in a link that has execute bits. Old tools gave files and folders any
/// permissions, and those do no harm.
fn is_plain_mode(mode: i32) -> bool {
    matches!(mode, 0o040_000..=0o047_777 | 0o100_000..=0o107_777 | 0o120_000 | 0o160_000)
}
