//! A git repository that someone works in.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::run::{Run, isolated};

pub(crate) struct Clone {
    pub(crate) path: PathBuf,
}

impl Clone {
    /// Makes the folder, and nothing in it.
    pub(crate) fn at(path: PathBuf) -> Self {
        fs::create_dir_all(&path).unwrap();
        Self { path }
    }

    pub(crate) fn command(&self) -> Command {
        let mut git = isolated("git", &self.path);
        for role in ["AUTHOR", "COMMITTER"] {
            git.env(format!("GIT_{role}_NAME"), "Tester");
            git.env(format!("GIT_{role}_EMAIL"), "tester@example.invalid");
        }
        git
    }

    /// Runs git with the words of `line` as its arguments.
    pub(crate) fn git(&self, line: &str) -> Run {
        Run::of(self.command().args(line.split_whitespace()))
    }

    pub(crate) fn write(&self, file: impl AsRef<Path>, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path.join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    /// Installs a shell script as a hook.
    pub(crate) fn hook(&self, name: &str, script: &str) {
        let file = self.git(&format!("rev-parse --git-path hooks/{name}")).ok().line();
        self.write(&file, format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(self.path.join(file), fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// Commits everything, and returns the commit's id.
    pub(crate) fn commit(&self, message: &str) -> String {
        self.git("add --all --force").ok();
        Run::of(self.command().args(["commit", "--allow-empty", "--message", message])).ok();
        self.id("HEAD")
    }

    /// Commits one new, harmless file.
    pub(crate) fn commit_file(&self, name: &str) -> String {
        self.write(name, format!("{name}\n")).commit(&format!("Add {name}"))
    }

    pub(crate) fn id(&self, name: &str) -> String {
        self.git(&format!("rev-parse --verify {name}")).ok().line()
    }

    pub(crate) fn has_object(&self, id: &str) -> bool {
        self.git(&format!("cat-file -e {id}")).status == Some(0)
    }

    /// Every ref's full name.
    pub(crate) fn refs(&self) -> Vec<String> {
        self.git("for-each-ref --format=%(refname)")
            .ok()
            .stdout
            .lines()
            .map(str::to_owned)
            .collect()
    }

    #[track_caller]
    pub(crate) fn push(&self) -> Run {
        self.git("push --force origin HEAD").ok()
    }
}
