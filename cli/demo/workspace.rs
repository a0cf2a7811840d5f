//! A folder in which one scripted party edits files and runs git.

use std::path::PathBuf;
use std::process::Command;
use std::{fs, io};

use crate::error::{CliError, Result};

pub(super) struct Workspace {
    folder: PathBuf,
    author: &'static str,
}

impl Workspace {
    pub(super) fn create(folder: PathBuf, author: &'static str) -> io::Result<Self> {
        fs::create_dir(&folder)?;
        Ok(Self { folder, author })
    }

    pub(super) fn write(&self, file: &str, text: &str) -> io::Result<()> {
        let path = self.folder.join(file);
        path.parent().map(fs::create_dir_all).transpose()?;
        fs::write(path, text)
    }

    /// Puts `addition` in front of the first `anchor` in a file.
    pub(super) fn insert_before(&self, file: &str, anchor: &str, addition: &str) -> io::Result<()> {
        let mut text = fs::read_to_string(self.folder.join(file))?;
        let place =
            text.find(anchor).ok_or_else(|| io::Error::other(format!("{file} lacks {anchor}")))?;
        text.insert_str(place, addition);
        self.write(file, &text)
    }

    pub(super) fn commit(&self, message: &str) -> Result<()> {
        self.git(&["add", "--all"])?;
        self.git(&["commit", "--message", message]).map(drop)
    }

    /// Runs git without the user's settings, and returns what it told the terminal.
    pub(super) fn git(&self, args: &[&str]) -> Result<String> {
        let email = format!("{}@demo.invalid", self.author.to_lowercase());
        let mut git = Command::new("git");
        git.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        git.env("GIT_CONFIG_NOSYSTEM", "1").current_dir(&self.folder);
        git.args([
            "-c",
            &format!("user.name={}", self.author),
            "-c",
            &format!("user.email={email}"),
        ]);
        let output = git.args(args).output()?;
        let words = String::from_utf8_lossy(&output.stderr);
        let words = words.lines().map(str::trim_end).collect::<Vec<_>>().join("\n");
        if output.status.success() {
            return Ok(words);
        }
        Err(CliError::cannot_run(
            format!("the demo's git failed: {words}"),
            "Check that git works here.",
        ))
    }
}
