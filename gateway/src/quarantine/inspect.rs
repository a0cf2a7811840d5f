//! Holds what a push brings against the limits on files, trees and commits.
//!
//! Every object is looked at, whichever commit it is in, and also if it is in none: a fetch can ask
//! for any by its id. What the forge already has is never too much.

use std::collections::HashMap;

use git2::{ObjectType, Oid, Repository};
use holdbay_config::LimitSettings;
use holdbay_reviewer::text::safe_line;

use super::base::Base;
use super::shape::{Counter, KnownShapes, Shape};
use crate::limits::Deadline;
use crate::model::CommitId;
use crate::{Error, Limit, Result};

const LONGEST_NAME_SHOWN: usize = 100;

pub(super) struct Inspector<'a> {
    repository: &'a Repository,
    base: &'a Base<'a>,
    limits: &'a LimitSettings,
    deadline: &'a Deadline,
    counter: Counter<'a>,
    /// The most that the base has in each respect. Worked out when a tree is over a limit.
    base_shape: Option<Shape>,
}

impl<'a> Inspector<'a> {
    pub(super) fn new(
        repository: &'a Repository,
        base: &'a Base<'a>,
        limits: &'a LimitSettings,
        deadline: &'a Deadline,
        known: &'a KnownShapes,
    ) -> Self {
        let counter = Counter { repository, limits, deadline, known, counted: HashMap::new() };
        Self { repository, base, limits, deadline, counter, base_shape: None }
    }

    /// Returns the objects with files first, each tree after those in it, and commits last.
    pub(super) fn check_objects(&mut self, objects: Vec<Oid>) -> Result<Vec<Oid>> {
        let odb = self.repository.odb()?;
        let (mut files, mut trees, mut commits) = (Vec::new(), Vec::new(), Vec::new());
        let mut large_file = None;
        // Sizes come first, since they can be had without loading anything.
        for id in objects {
            self.deadline.check()?;
            let (size, kind) = odb.read_header(id)?;
            let (list, most) = match kind {
                ObjectType::Blob => (&mut files, self.limits.file_size),
                ObjectType::Tree => (&mut trees, self.limits.metadata_size),
                _ => (&mut commits, self.limits.metadata_size),
            };
            list.push(id);
            if size as u64 > most.0 && !self.base.forge_has(id)? {
                if kind != ObjectType::Blob {
                    return Err(Limit::MetadataSize.passed(self.limits));
                }
                large_file = Some(id);
            }
        }
        if let Some(file) = large_file {
            return Err(self.too_large(file, &trees));
        }
        self.check_commits(&commits)?;

        let trees = trees.into_iter().map(|tree| Ok((self.check_tree(tree)?.nesting, tree)));
        let mut trees = trees.collect::<Result<Vec<_>>>()?;
        trees.sort_unstable();
        Ok(files
            .into_iter()
            .chain(trees.into_iter().map(|(_, tree)| tree))
            .chain(commits)
            .collect())
    }

    /// A branch can also grow too long by many pushes.
    pub(super) fn check_branch(&self, tip: CommitId) -> Result<()> {
        let mut walk = self.repository.revwalk()?;
        walk.push(tip.0)?;
        if let Some(shown) = self.base.shown_tip() {
            walk.hide(shown.0)?;
        }
        self.check_commits(&walk.collect::<Result<Vec<_>, _>>()?)
    }

    fn check_commits(&self, commits: &[Oid]) -> Result<()> {
        if self.excess_of(commits)?.is_none() {
            return Ok(());
        }
        let mut new = Vec::new();
        for &commit in commits {
            self.deadline.check()?;
            new.extend((!self.base.forge_has(commit)?).then_some(commit));
        }
        self.excess_of(&new)?.map_or(Ok(()), |limit| Err(limit.passed(self.limits)))
    }

    fn excess_of(&self, commits: &[Oid]) -> Result<Option<Limit>> {
        if commits.len() as u64 > self.limits.commits {
            return Ok(Some(Limit::Commits));
        }
        let (odb, mut bytes) = (self.repository.odb()?, 0);
        for &commit in commits {
            bytes += odb.read_header(commit)?.0 as u64;
        }
        Ok((bytes > self.limits.metadata_size.0).then_some(Limit::MetadataSize))
    }

    fn check_tree(&mut self, tree: Oid) -> Result<Shape> {
        let (shape, limits) = (self.counter.shape_of(tree)?, self.limits);
        if shape.is_ambiguous && !self.base.forge_has(tree)? {
            return Err(Error::invalid(format!("tree {tree} has a mode that git never writes")));
        }
        let excess_over = |base: Shape| {
            if shape.paths > base.paths.saturating_add(limits.paths) {
                Some(Limit::Paths)
            } else if shape.nesting > base.nesting.max(limits.nesting) {
                Some(Limit::Nesting)
            } else {
                let most = base.listing.saturating_add(limits.metadata_size.0);
                (shape.listing > most).then_some(Limit::MetadataSize)
            }
        };
        if excess_over(Shape::default()).is_none() || self.base.forge_has(tree)? {
            return Ok(shape);
        }
        excess_over(self.base_shape()?).map_or(Ok(shape), |limit| Err(limit.passed(limits)))
    }

    fn base_shape(&mut self) -> Result<Shape> {
        if let Some(known) = self.base_shape {
            return Ok(known);
        }
        let mut most = Shape::default();
        for tip in self.base.shown_tip().into_iter().chain(self.base.forges_tip()?) {
            let shape = self.counter.shape_of(self.repository.find_commit(tip.0)?.tree_id())?;
            most.paths = most.paths.max(shape.paths);
            most.nesting = most.nesting.max(shape.nesting);
            most.listing = most.listing.max(shape.listing);
        }
        Ok(*self.base_shape.insert(most))
    }

    /// Names the file, if one of the trees does.
    fn too_large(&self, file: Oid, trees: &[Oid]) -> Error {
        let name_in = |tree: &Oid| {
            let tree = self.repository.find_tree(*tree).ok()?;
            let name = safe_line(&String::from_utf8_lossy(tree.get_id(file)?.name_bytes()));
            Some(name.chars().take(LONGEST_NAME_SHOWN).collect::<String>())
        };
        let name = trees.iter().take_while(|_| self.deadline.check().is_ok()).find_map(name_in);
        let name = name.unwrap_or_else(|| file.to_string());
        Limit::FileSize.passed(self.limits).within(&format!("{name} is too large"))
    }
}
