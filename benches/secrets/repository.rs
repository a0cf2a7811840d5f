//! Writes the cases into a git repository, each in its own folder and its own commits.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

pub(crate) struct Case {
    pub(crate) group: &'static str,
    pub(crate) name: String,
    pub(crate) file: &'static str,
    pub(crate) content: Vec<u8>,
    pub(crate) arrival: Arrival,
}

/// How a case's content gets into the history.
#[derive(Clone, Copy)]
pub(crate) enum Arrival {
    Added,
    DeletedLater,
    /// Neither parent has it, and the next commit deletes it.
    InMerge,
    InMessage,
    MarkedBinary,
}

pub(crate) struct Repository {
    folder: TempDir,
    /// The empty first commit.
    pub(crate) root: String,
    /// The case that each commit message belongs to.
    messages: HashMap<String, usize>,
}

impl Repository {
    pub(crate) fn of(cases: &[Case]) -> Self {
        let folder = TempDir::new().unwrap();
        let mut repository = Self { folder, root: String::new(), messages: HashMap::new() };
        repository.git(&["init", "--initial-branch=main"]);
        repository.root = repository.commit("Start");
        for (number, case) in cases.iter().enumerate() {
            repository.add(number, case);
        }
        repository
    }

    pub(crate) fn path(&self) -> &Path {
        self.folder.path()
    }

    /// The number of the case that a finding is about.
    pub(crate) fn case_at(&self, path: &str, commit: &str) -> Option<usize> {
        let by_path = path.split('/').find_map(|part| part.strip_prefix("part-")?.parse().ok());
        by_path.or_else(|| self.messages.get(commit).copied())
    }

    fn add(&mut self, number: usize, case: &Case) {
        let path = self.path().join(format!("part-{number}")).join(case.file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        match case.arrival {
            Arrival::InMessage => {
                let message = format!("Try it\n\n{}", String::from_utf8_lossy(&case.content));
                self.messages.insert(self.commit(&message), number);
                return;
            }
            Arrival::InMerge => {
                self.git(&["switch", "--force-create", "side"]);
                self.commit("Work aside");
                self.git(&["switch", "main"]);
                self.git(&["merge", "--no-ff", "--no-commit", "side"]);
            }
            Arrival::MarkedBinary => {
                fs::write(path.with_file_name(".gitattributes"), "* binary\n").unwrap();
            }
            Arrival::Added | Arrival::DeletedLater => {}
        }
        fs::write(&path, &case.content).unwrap();
        self.commit("Work");
        if matches!(case.arrival, Arrival::DeletedLater | Arrival::InMerge) {
            fs::remove_file(path).unwrap();
            self.commit("Tidy");
        }
    }

    fn commit(&self, message: &str) -> String {
        self.git(&["add", "--all", "--force"]);
        self.git(&["commit", "--allow-empty", "--message", message]);
        self.git(&["rev-parse", "HEAD"])
    }

    fn git(&self, arguments: &[&str]) -> String {
        let output = Command::new("git")
            .current_dir(self.path())
            .env("GIT_CONFIG_GLOBAL", "/dev/null")
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .args(["-c", "user.name=Ada", "-c", "user.email=ada@example.com", "-c", "gc.auto=0"])
            .args(["-c", "maintenance.auto=false"])
            .args(arguments)
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }
}
