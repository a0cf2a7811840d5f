//! Push options, as in `git push -o summary=…`. They end here: none goes to the forge.

use tokio::io::AsyncRead;

use crate::agents::SummaryText;
use crate::git::pktline;
use crate::{Error, Result};

const MOST_OPTIONS: usize = 1000;

#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct PushOptions {
    /// An option cannot hold a newline, so each one is a line. Kept only until it is too long.
    summary: Option<String>,
    has_unknown: bool,
}

impl PushOptions {
    pub(super) async fn read(body: &mut (impl AsyncRead + Unpin)) -> Result<Self> {
        let mut options = Self::default();
        for _ in 0..=MOST_OPTIONS {
            let Some(option) = pktline::read(body).await? else { return Ok(options) };
            let Some(line) = option.strip_prefix(b"summary=") else {
                options.has_unknown = true;
                continue;
            };
            let summary = options.summary.get_or_insert_default();
            // One that is cut here is still too long, and so is refused rather than shortened.
            if summary.trim().len() <= SummaryText::LONGEST {
                summary.extend([String::from_utf8_lossy(line).trim_end(), "\n"]);
            }
        }
        Err(Error::invalid(format!("this push has over {MOST_OPTIONS} options"))
            .with_hint("Push again with fewer."))
    }

    /// The summary, and what the agent should hear of its options. A bad one costs no push.
    pub(super) fn vet(&self) -> (Option<SummaryText>, String) {
        let mut remarks = String::new();
        if self.has_unknown {
            remarks += "Push options are ignored, except summary=TEXT. None goes to the forge.\n";
        }
        match self.summary.as_deref().map(SummaryText::new).transpose() {
            Ok(summary) => (summary, remarks),
            Err(error) => {
                let advice = "Set it with: holdbay agent summary -m \"…\"";
                (None, format!("{remarks}No summary was set, as {error}. {advice}\n"))
            }
        }
    }
}
