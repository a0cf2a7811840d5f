//! Remembers the files that were lately shown, since a page is loaded again after each decision.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use holdbay_reviewer::change::FileChange;
use quick_cache::Weighter;
use quick_cache::unsync::Cache;

use super::budget::Outcome;
use super::hunks::Marks;
use super::{Body, Line, Span};
use crate::Gateway;

/// About two full pages.
const CAPACITY_BYTES: u64 = 4 << 20;
/// An idle server holds none of it.
const KEPT_UNUSED: Duration = Duration::from_mins(5);

/// All that shapes an outcome. A blob's id comes from the asker's own tree, so tasks stay apart.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Key {
    pub(super) file: FileChange,
    pub(super) marks: Marks,
    pub(super) most_rows: usize,
}

#[derive(Debug, Default)]
pub(crate) struct FileCache(Mutex<Option<InUse>>);

#[derive(Debug)]
struct InUse {
    files: Cache<Key, Outcome, Bytes>,
    last_used: Instant,
}

impl FileCache {
    pub(super) fn get(&self, key: &Key) -> Option<Outcome> {
        let mut guard = self.lock();
        let cache = guard.as_mut()?;
        cache.last_used = Instant::now();
        cache.files.get(key).cloned()
    }

    pub(super) fn keep(&self, key: Key, outcome: Outcome) {
        // A masked secret names the commit to reveal it from, which the key does not.
        if spans(outcome.body.as_deref()).any(|span| matches!(span, Span::Secret { .. })) {
            return;
        }
        let empty = || InUse {
            files: Cache::with_weighter(CAPACITY_BYTES, Bytes),
            last_used: Instant::now(),
        };
        self.lock().get_or_insert_with(empty).files.insert(key, outcome);
    }

    fn lock(&self) -> MutexGuard<'_, Option<InUse>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Gateway {
    pub(crate) async fn forget_unused_diffs(self) {
        loop {
            tokio::time::sleep(KEPT_UNUSED / 5).await;
            self.0.shown_files.lock().take_if(|cache| cache.last_used.elapsed() > KEPT_UNUSED);
        }
    }
}

#[derive(Clone, Debug)]
struct Bytes;

impl Weighter<Key, Outcome> for Bytes {
    fn weight(&self, key: &Key, outcome: &Outcome) -> u64 {
        const FOR_EACH_FILE: usize = 512;
        /// What the allocator adds to a span's three blocks.
        const FOR_EACH_SPAN: usize = size_of::<Span>() + 48;
        let of_span = |span: &Span| match span {
            Span::Plain(text) => FOR_EACH_SPAN + text.heap_size(),
            Span::Secret { .. } | Span::Hidden(_) => FOR_EACH_SPAN,
        };
        let body = outcome.body.as_deref();
        let paths: usize = key.file.old.iter().chain(&key.file.new).map(|it| it.path.len()).sum();
        let lines = body.map_or(0, |body| body.lines().count()) * size_of::<Line>();
        (FOR_EACH_FILE + paths + lines + spans(body).map(of_span).sum::<usize>()) as u64
    }
}

fn spans(body: Option<&Body>) -> impl Iterator<Item = &Span> {
    body.into_iter().flat_map(Body::lines).flat_map(|line| &line.spans)
}
