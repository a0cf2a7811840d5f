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
    /// Print only what is new since this revision, without what a rebase brought in
    #[arg(long, value_name = "REVISION", conflicts_with = "commit")]
    since: Option<i64>,
    /// Print this revision, and not the newest
    #[arg(long)]
    revision: Option<i64>,
    /// Print only this commit, by its full id
    #[arg(long)]
    commit: Option<String>,
}

impl Diff {
    pub(super) fn run(self, context: &Context) -> Result {
        let client = context.client()?;
        let diff: v1::Diff = client.get(&format!("changes/{}/diff?{}", self.id, self.query()))?;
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
        let is_whole = self.since.is_none() && self.commit.is_none();
        output::notice(&format!(
            "That is {}commit {}, from merge-base {}.",
            if is_whole { "" } else { "a part of " },
            diff.commit,
            diff.merge_base
        ));
        Ok(Status::Done)
    }

    fn query(&self) -> String {
        let number = |revision: Option<i64>| revision.as_ref().map(i64::to_string);
        let fields = [
            ("from", number(self.since)),
            ("to", number(self.revision)),
            ("commit", self.commit.clone()),
        ];
        let given = fields.into_iter().filter_map(|(name, value)| Some((name, value?)));
        url::form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish()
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
