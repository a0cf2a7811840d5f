//! Reads as many files as one request should, so that a huge change opens as fast as a small one.

use std::num::NonZero;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use git2::Odb;
use holdbay_reviewer::change::{FileChange, Mode};
use holdbay_reviewer::colour::Painter;
use rayon::ThreadPoolBuilder;
use rayon::iter::{ParallelBridge, ParallelIterator};

use super::cache::{FileCache, Key};
use super::pair::Unread;
use super::{Body, Comparison, File, Group, Line, Span, Tally};
use crate::{Error, Result};

/// For all the files of one request. Those that come later are shown without colour.
pub(super) const TIME_FOR_COLOUR: Duration = Duration::from_secs(10);
const MOST_THREADS: usize = 8;
/// How many times as long a file with a finding may be, and still be shown unasked.
const LEEWAY_FOR_FINDINGS: usize = 5;

/// No further file is begun once one of the first three is spent.
#[derive(Clone, Copy, Debug)]
pub(super) struct Budget {
    pub(super) files: usize,
    /// Bounds the time spent on comparing.
    pub(super) bytes_read: usize,
    /// Bounds the size of the reply. See [`weight`].
    pub(super) rows: usize,
    /// The rows from which a file counts as long. With `None`, no file is long or folded.
    pub(super) longest: Option<usize>,
}

/// What reading a file gave.
#[derive(Clone, Debug, Default)]
pub(super) struct Outcome {
    tally: Option<Tally>,
    /// `None` if it has too many rows.
    pub(super) body: Option<Arc<Body>>,
}

impl Budget {
    pub(super) const PAGE: Self =
        Self { files: 200, bytes_read: 12 << 20, rows: 4000, longest: Some(2000) };
    /// For files that a person has asked for by name.
    pub(super) const WHOLE_FILES: Self = Self { longest: None, ..Self::PAGE };

    /// Reads files in the order in which a page shows them.
    pub(super) fn fill(
        self,
        comparison: &Comparison<'_>,
        cache: &FileCache,
        files: &mut [File],
    ) -> Result<()> {
        let mut queue: Vec<&mut File> = files.iter_mut().collect();
        queue.sort_by_key(|file| file.group);
        let queue: Vec<_> = (queue.into_iter().take(self.files))
            .map(|file| {
                (comparison.unread(&comparison.change.files[file.index], &file.findings), file)
            })
            .collect();

        // Threads of its own, since reviews can keep the shared ones busy for a minute.
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        let threads =
            ThreadPoolBuilder::new().num_threads(queue.len().min(cores).clamp(1, MOST_THREADS));
        let threads = threads.build().map_err(Error::internal)?;
        let spending = Spending {
            budget: self,
            odb: comparison.repository.odb()?,
            cache,
            painter: Painter::with_time_limit(TIME_FOR_COLOUR),
            bytes_read: AtomicUsize::new(0),
            rows: AtomicUsize::new(0),
        };
        let fill = |(unread, file): (Unread<'_>, &mut File)| spending.fill(&unread, file);
        threads.install(|| queue.into_iter().par_bridge().try_for_each(fill))
    }

    fn most_rows(self, group: Group) -> usize {
        self.longest.map_or(usize::MAX, |longest| match group {
            Group::Folded(_) => 0,
            Group::Findings => longest * LEEWAY_FOR_FINDINGS,
            _ => longest,
        })
    }
}

struct Spending<'a> {
    budget: Budget,
    odb: Odb<'a>,
    cache: &'a FileCache,
    painter: Painter,
    bytes_read: AtomicUsize,
    rows: AtomicUsize,
}

impl Spending<'_> {
    fn fill(&self, unread: &Unread<'_>, file: &mut File) -> Result<()> {
        if self.rows.load(Ordering::Relaxed) >= self.budget.rows
            || self.bytes_read.load(Ordering::Relaxed) >= self.budget.bytes_read
        {
            return Ok(());
        }
        let most_rows = self.budget.most_rows(file.group);
        let key = Key { file: unread.file.clone(), marks: unread.marks.clone(), most_rows };
        let outcome = if let Some(known) = self.cache.get(&key) {
            known
        } else {
            let outcome = self.read(unread, most_rows)?;
            if !self.painter.has_expired() {
                self.cache.keep(key, outcome.clone());
            }
            outcome
        };
        self.rows.fetch_add(outcome.body.as_deref().map_or(0, weight), Ordering::Relaxed);
        file.is_long = outcome.body.is_none() && most_rows > 0;
        (file.tally, file.body) = (outcome.tally, outcome.body);
        Ok(())
    }

    fn read(&self, unread: &Unread<'_>, most_rows: usize) -> Result<Outcome> {
        let size = stored_size(&self.odb, unread.file)?;
        if size > self.budget.bytes_read && self.budget.longest.is_some() {
            return Ok(Outcome::default());
        }
        self.bytes_read.fetch_add(size, Ordering::Relaxed);
        let pair = unread.read(&self.odb)?;
        let tally = pair.tally();
        let may_fit = tally.added + tally.removed < most_rows;
        let body = may_fit.then(|| pair.styled_body(&self.painter)).transpose()?;
        let body = body.filter(|body| weight(body) < most_rows);
        Ok(Outcome { tally: Some(tally), body: body.map(Arc::new) })
    }
}

fn stored_size(odb: &Odb<'_>, file: &FileChange) -> Result<usize> {
    let blobs = file.old.iter().chain(&file.new).filter(|entry| entry.mode != Mode::Submodule);
    blobs.map(|entry| Ok(odb.read_header(entry.id)?.0)).sum()
}

/// Its size in ordinary rows: a minified line, or one full of hidden characters, counts as many.
fn weight(body: &Body) -> usize {
    const ROW_BYTES: usize = 200;
    let of_span = |span: &Span| match span {
        Span::Plain(text) => text.as_str().len() / ROW_BYTES,
        Span::Secret { .. } | Span::Hidden(_) => 1,
    };
    let of_line = |line: &Line| 1 + line.spans.iter().map(of_span).sum::<usize>();
    body.lines().map(of_line).sum()
}
