//! Chooses the files that a page shows at once, so that a huge change opens as fast as a small one.

use std::collections::HashSet;

use git2::Odb;
use holdbay_reviewer::change::{FileChange, Mode};

use super::{Comparison, File, Line, Span};
use crate::Result;

/// What is left to spend.
#[derive(Clone, Copy, Debug)]
pub(super) struct Budget {
    pub(super) files: usize,
    /// Bounds the time spent on comparing.
    pub(super) bytes_read: usize,
    /// Bounds the size of the page. See [`weight`].
    pub(super) rows: usize,
}

impl Budget {
    pub(super) const PAGE: Self = Self { files: 200, bytes_read: 12 << 20, rows: 4000 };

    /// Gives a body to each file that fits.
    pub(super) fn fill(mut self, comparison: &Comparison<'_>, files: &mut [File]) -> Result<()> {
        let flagged: HashSet<&str> =
            comparison.findings.iter().filter_map(|it| it.finding.path.as_deref()).collect();
        let mut queue: Vec<_> = comparison.change.files.iter().zip(files).collect();
        queue.sort_by_key(|(_, file)| !flagged.contains(file.path.as_str()));

        let odb = comparison.repository.odb()?;
        for (change, file) in queue.into_iter().take(self.files) {
            // No file gets more than half of what is left, so a lockfile cannot crowd out the code.
            let size = stored_size(&odb, change)?;
            if size > self.bytes_read / 2 {
                continue;
            }
            self.bytes_read -= size;
            let body = comparison.body(change)?;
            let rows: usize = body.lines().map(weight).sum();
            if rows <= self.rows / 2 {
                self.rows -= rows;
                file.body = Some(body);
            }
        }
        Ok(())
    }
}

fn stored_size(odb: &Odb<'_>, file: &FileChange) -> Result<usize> {
    let blobs = file.old.iter().chain(&file.new).filter(|entry| entry.mode != Mode::Submodule);
    blobs.map(|entry| Ok(odb.read_header(entry.id)?.0)).sum()
}

/// A line in ordinary rows: a minified one, or one full of hidden characters, counts as many.
fn weight(line: &Line) -> usize {
    const ROW_BYTES: usize = 200;
    let of_span = |span: &Span| match span {
        Span::Plain(text) => text.len() / ROW_BYTES,
        Span::Secret { .. } | Span::Hidden(_) => 1,
    };
    1 + line.spans.iter().map(of_span).sum::<usize>()
}
