//! A host that has git and nothing more.

use std::fs;

use tempfile::TempDir;

use super::forge::Host;
use super::{Clone, HttpForge, random_text};

pub(crate) struct PlainGit {
    server: HttpForge,
    project: Clone,
    password: String,
    root: TempDir,
}

impl Host for PlainGit {
    const KIND: &str = "git";

    fn start() -> Self {
        let root = tempfile::tempdir().unwrap();
        let project = Clone::at(root.path().join("team/app.git"));
        project.git("init --bare --initial-branch=main").ok();
        let password = random_text(24);
        Self { server: HttpForge::start(root.path(), Some(&password)), project, password, root }
    }

    fn url(&self) -> String {
        format!("{}/team/app.git", self.server.url)
    }

    fn token(&self, _account: &str) -> String {
        self.password.clone()
    }

    fn fork(&self, account: &str) -> String {
        Clone::at(self.root.path().join(account)).git("clone --bare ../team/app.git").ok();
        format!("{}/{account}/app.git", self.server.url)
    }

    fn protect(&self, pattern: &str) -> &'static str {
        let words = "Ask the release manager first";
        let script = format!("case $1 in refs/heads/{pattern}) echo '{words}' >&2; exit 1;; esac");
        self.project.hook("update", &script);
        words
    }

    fn unprotect(&self) {
        fs::remove_file(self.project.path.join("hooks/update")).unwrap();
    }
}
