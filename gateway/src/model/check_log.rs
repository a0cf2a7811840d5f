//! What a check's commands printed in their sandbox. All text in it is masked and safe to print.

use holdbay_reviewer::Check;
use serde::{Deserialize, Serialize};

use super::ChangeId;

#[derive(Clone, Debug)]
pub struct CheckLog {
    pub change: ChangeId,
    pub revision: i64,
    /// While it is running again, the sections are those of the run before.
    pub check: Check,
    pub sections: Vec<LogSection>,
}

impl CheckLog {
    /// Each line of output is marked, so that none can pass for one of ours.
    pub fn text(&self) -> String {
        let Self { change, revision, check: Check { name, status, detail }, sections } = self;
        let mut lines =
            vec![format!("Change {change}, revision {revision}, {name}: {status}. {detail}")];
        for LogSection { title, command, ending, text } in sections {
            lines.push(format!("\n{title}"));
            lines.extend(command.iter().map(|command| format!("$ {command}")));
            lines.extend(text.lines().map(|line| format!("| {line}")));
            lines.extend(ending.iter().map(|ending| format!("The command {ending}.")));
        }
        lines.join("\n") + "\n"
    }
}

/// One command, or a remark between commands.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LogSection {
    pub title: String,
    pub command: Option<String>,
    /// Completes "the command …".
    pub ending: Option<String>,
    pub text: String,
}
