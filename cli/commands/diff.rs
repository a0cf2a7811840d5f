//! `holdbay diff`

use anstyle::{AnsiColor, Style};
use holdbay_web::api::v1;

use super::show::shared_commits_notes;
use crate::context::Context;
use crate::error::{Result, Status};
use crate::output::{self, GOOD, STRONG};

/// Print all that a change's newest revision would land
///
/// Secrets are masked, and invisible characters are spelt out.
#[derive(clap::Args)]
pub(crate) struct Diff {
    /// The change's number
    id: i64,
}

impl Diff {
    pub(super) fn run(self, context: &Context) -> Result {
        let client = context.client()?;
        let diff: v1::Diff = client.get(&format!("changes/{}/diff", self.id))?;
        if context.wants_json {
            output::print_json(&diff)?;
            return Ok(Status::Done);
        }
        if anstream::stdout().current_choice() == anstream::ColorChoice::Never {
            output::print_exactly(diff.patch.as_bytes())?;
        } else {
            output::print(&coloured(&diff.patch))?;
        }
        for note in shared_commits_notes(&client.change(self.id)?) {
            output::warn(&note);
        }
        // Last, where it is seen: it is the id to approve, whatever has been pushed since.
        output::notice(&format!(
            "That is commit {}, from merge-base {}.",
            diff.commit, diff.merge_base
        ));
        Ok(Status::Done)
    }
}

fn coloured(patch: &str) -> String {
    let mut in_header = true;
    let lines = patch.lines().map(|line| {
        in_header = line.starts_with("diff ") || (in_header && !line.starts_with('@'));
        let style = match line.bytes().next() {
            _ if in_header => STRONG,
            Some(b'@') => AnsiColor::Cyan.on_default(),
            Some(b'+') => GOOD,
            Some(b'-') => AnsiColor::Red.on_default(),
            _ => Style::new(),
        };
        format!("{style}{line}{style:#}")
    });
    lines.collect::<Vec<_>>().join("\n")
}
