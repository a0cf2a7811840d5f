//! Shows a person the title and description before the forge gets them.

use std::io::{self, IsTerminal, Write};
use std::process::Command;

use holdbay_web::api::v1::Proposal;

use crate::commands::show;
use crate::error::{CliError, Result};
use crate::output::{self, indented};

/// What the person settles on, or `None` for a no. Without a terminal there is nobody to ask.
pub(super) fn ask(mut proposal: Proposal) -> Result<Option<Proposal>> {
    if !io::stdin().is_terminal() || !io::stderr().is_terminal() {
        return Ok(Some(proposal));
    }
    loop {
        output::notice(&format!("The forge gets:\n  {}", indented(&show::proposal(&proposal), 2)));
        write!(io::stderr(), "Go on, edit it, or stop? [Y/e/n] ")?;
        let mut answer = String::new();
        if io::stdin().read_line(&mut answer)? == 0 {
            return Ok(None);
        }
        match answer.trim().to_lowercase().as_str() {
            "" | "y" | "yes" => return Ok(Some(proposal)),
            "n" | "no" => return Ok(None),
            "e" | "edit" => match edited(&proposal) {
                Ok(new) => proposal = new,
                Err(error) => drop(error.report(false)),
            },
            _ => {}
        }
    }
}

/// What was typed into the editor would otherwise go with the refusal.
pub(super) fn rescue(Proposal { title, description }: &Proposal) {
    output::notice(&format!(
        "Your wording was not stored, so here it is:\n\n{title}\n\n{description}\n"
    ));
}

/// As a commit message is edited: the first line is the title.
fn edited(Proposal { title, description }: &Proposal) -> Result<Proposal> {
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("PULL_REQUEST.md");
    std::fs::write(&file, format!("{title}\n\n{description}\n"))?;
    // Git knows the person's editor, from any of the places that can name it.
    let script = r#"editor=$(git var GIT_EDITOR) && eval "$editor \"\$1\"""#;
    if !Command::new("sh").args(["-c", script, "sh"]).arg(&file).status()?.success() {
        return Err(CliError::cannot_run(
            "the editor failed",
            "Name one in EDITOR, or pass --title and --description.",
        ));
    }
    let text = holdbay_config::read_text_file(&file)
        .map_err(|error| CliError::cannot_run(error.to_string(), "Save the file, and keep it."))?;
    if text.trim().is_empty() {
        return Err(CliError::cannot_run(
            "the file was left empty, so the wording is as it was",
            "Its first line is the title.",
        ));
    }
    let (title, description) = text.trim().split_once('\n').unwrap_or((text.trim(), ""));
    Ok(Proposal { title: title.trim().to_owned(), description: description.trim().to_owned() })
}
