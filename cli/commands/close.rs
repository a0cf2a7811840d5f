//! `holdbay close`

use holdbay_web::api::v1::{self, ChangeDetail};

use crate::context::Context;
use crate::error::Result;
use crate::output::coloured;

/// Close a change, and its pull request
///
/// Its revisions and its branch on the forge are kept. The task's token ends with its last open change.
#[derive(clap::Args)]
pub(crate) struct Close {
    /// The change's number
    id: i64,
    /// Leave its pull request open, for someone to take over
    #[arg(long)]
    keep_pull_request: bool,
}

impl Close {
    pub(super) fn run(self, context: &Context) -> Result {
        let request = v1::Close { keep_pull_request: self.keep_pull_request };
        let detail = context.client()?.post(&format!("changes/{}/close", self.id), &request)?;
        context.show(&detail, |detail| format!("Nothing is deleted. {}", standing(detail)))
    }
}

/// The state of a change, and that of its pull request.
pub(super) fn standing(detail: &ChangeDetail) -> String {
    let change = &detail.change.summary;
    let pull_request = (detail.pull_request.as_ref())
        .map(|it| format!(", and pull request #{} is {}", it.number, coloured(&it.state)));
    let (id, state) = (change.id, coloured(&change.state));
    format!("Change {id} is now {state}{}.", pull_request.unwrap_or_default())
}
