//! Lines of a file outside any diff, found and masked just as a diff does it.

use std::ops::RangeInclusive;

use git2::Repository;
use holdbay_reviewer::change::Entry;

use super::Span;
use super::reveal::find_entry;
use super::source::Source;
use crate::Result;
use crate::model::CommitId;

/// The file of a commit that is displayed under this path.
pub(crate) fn find_file(
    repository: &Repository,
    commit: CommitId,
    path: &str,
) -> Result<Option<Entry>> {
    find_entry(repository, repository.find_commit(commit.0)?.tree_id(), &[], path)
}

/// The text must have these lines. They are printable, and without their endings.
pub(crate) fn masked_lines(
    text: &str,
    commit: CommitId,
    lines: RangeInclusive<u32>,
) -> impl Iterator<Item = String> {
    let source = Source::new(text, commit, None);
    lines.map(move |line| source.spans(line).iter().map(Span::to_string).collect())
}
