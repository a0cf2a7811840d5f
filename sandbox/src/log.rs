//! A job's output, bounded: its start and its end are what people read.

use std::collections::VecDeque;

use tokio::io::{AsyncRead, AsyncReadExt};

#[derive(Debug, Default)]
pub struct Log {
    limit: usize,
    start: Vec<u8>,
    end: VecDeque<u8>,
    omitted: usize,
}

impl Log {
    pub(crate) fn new(limit: usize) -> Self {
        Self { limit, ..Self::default() }
    }

    pub fn is_whole(&self) -> bool {
        self.omitted == 0
    }

    /// What was kept. A gap is marked, and swallows the lines it cuts, so no half of a secret is left.
    pub fn to_bytes(&self) -> Vec<u8> {
        let end = Vec::from(self.end.clone());
        if self.is_whole() {
            return [self.start.as_slice(), &end].concat();
        }
        let is_newline = |byte: &u8| *byte == b'\n';
        let before = &self.start[..self.start.iter().rposition(is_newline).map_or(0, |at| at + 1)];
        let after = &end[end.iter().position(is_newline).map_or(end.len(), |at| at + 1)..];
        let omitted = self.omitted + self.start.len() + end.len() - before.len() - after.len();
        [before, format!("[{omitted} bytes left out]\n").as_bytes(), after].concat()
    }

    /// The same log, as a lower limit would have kept it.
    #[must_use]
    pub fn cut_to(&self, limit: usize) -> Self {
        let mut cut = Self::new(limit.min(self.limit));
        let (middle, last) = self.end.as_slices();
        for bytes in [&self.start, middle, last] {
            cut.push(bytes);
        }
        Self { omitted: cut.omitted + self.omitted, ..cut }
    }

    /// The job's own text: it is neither masked nor made safe to print.
    pub fn to_text(&self) -> String {
        String::from_utf8_lossy(&self.to_bytes()).into_owned()
    }

    /// Reads to the end, so that the job never blocks on a full pipe.
    pub(crate) async fn fill_from(&mut self, source: Option<impl AsyncRead + Unpin>) {
        let Some(mut source) = source else { return };
        let mut buffer = vec![0; 16 * 1024];
        while let Ok(count @ 1..) = source.read(&mut buffer).await {
            self.push(&buffer[..count]);
        }
    }

    fn push(&mut self, bytes: &[u8]) {
        let start_limit = self.limit / 4;
        let (first, rest) = bytes.split_at(bytes.len().min(start_limit - self.start.len()));
        self.start.extend(first);
        self.end.extend(rest);
        let excess = self.end.len().saturating_sub(self.limit - start_limit);
        self.end.drain(..excess);
        self.omitted += excess;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kept(limit: usize, text: &str) -> Log {
        let mut log = Log::new(limit);
        text.as_bytes().chunks(3).for_each(|piece| log.push(piece));
        log
    }

    #[test]
    fn output_that_just_fits_is_whole() {
        let log = kept(12, "one\ntwo\nsix\n");
        assert_eq!((log.is_whole(), log.to_text().as_str()), (true, "one\ntwo\nsix\n"));
    }

    #[test]
    fn a_gap_takes_the_lines_that_it_cuts() {
        let log = kept(24, "one\nsecret-that-is-cut-in-two\nlast\n");
        assert_eq!(log.to_text(), "one\n[26 bytes left out]\nlast\n");
        for limit in [24, 32, 99] {
            let longer = kept(limit, "one\nsecret-that-is-cut-in-two\nlast\n");
            assert_eq!(longer.cut_to(24).to_text(), log.to_text());
        }
    }
}
