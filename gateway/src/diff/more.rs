//! What a page asks for after it has loaded: further files, context and images.

use std::ops::RangeInclusive;

use holdbay_reviewer::colour::Painter;

use super::budget::{Budget, TIME_FOR_COLOUR};
use super::{Comparison, File, Image, Line, View};
use crate::model::Change;
use crate::{Error, Gateway, Result};

const MOST_CONTEXT_LINES: u32 = 2000;

/// How much of a file to give.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// As on the page: no lines of a folded or a long file.
    Usual,
    Whole,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Version {
    Old,
    New,
}

impl Gateway {
    /// Some files of [`Self::diff`]. At least one is read, and the rest as far as one reply goes.
    pub async fn diff_of_files(
        &self,
        change: &Change,
        view: View,
        indexes: Vec<usize>,
        extent: Extent,
    ) -> Result<Vec<File>> {
        let budget = match extent {
            Extent::Usual => Budget::PAGE,
            Extent::Whole => Budget::WHOLE_FILES,
        };
        let gateway = self.clone();
        self.with_comparison(change, view, move |comparison| {
            let mut files = comparison.name(indexes)?;
            budget.fill(comparison, &gateway.0.shown_files, &mut files)?;
            Ok(files)
        })
        .await
    }

    /// Unchanged lines of a file, by their numbers in the new version. Of many, only the first.
    pub async fn context(
        &self,
        change: &Change,
        view: View,
        index: usize,
        numbers: RangeInclusive<u32>,
    ) -> Result<Vec<Line>> {
        self.with_comparison(change, view, move |comparison| comparison.context(index, numbers))
            .await
    }

    pub async fn image(
        &self,
        change: &Change,
        view: View,
        index: usize,
        version: Version,
    ) -> Result<Image> {
        self.with_comparison(change, view, move |comparison| comparison.image(index, version)).await
    }
}

impl Comparison<'_> {
    pub(super) fn context(&self, index: usize, numbers: RangeInclusive<u32>) -> Result<Vec<Line>> {
        let (first, last) = numbers.into_inner();
        if first == 0 || last < first {
            return Err(Error::invalid(format!("there are no lines from {first} to {last}"))
                .with_hint("Lines count from 1, and the last cannot come before the first."));
        }
        let numbers = first..=last.min(first.saturating_add(MOST_CONTEXT_LINES - 1));
        let (odb, unread) = (self.repository.odb()?, self.unread(self.file(index)?, &[]));
        Ok(unread.read(&odb)?.context(&numbers, &Painter::with_time_limit(TIME_FOR_COLOUR)))
    }

    pub(super) fn image(&self, index: usize, version: Version) -> Result<Image> {
        let (odb, file) = (self.repository.odb()?, self.file(index)?);
        let entry = match version {
            Version::Old => &file.old,
            Version::New => &file.new,
        };
        let image = entry.as_ref().map(|entry| Image::read(&odb, entry)).transpose()?;
        image.flatten().ok_or_else(|| {
            Error::not_found("that version of the file is no image that can be shown")
                .with_hint("`holdbay checkout` fetches it.")
        })
    }
}
