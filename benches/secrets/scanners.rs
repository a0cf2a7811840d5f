//! Runs each scanner with its default rules, and with nothing that would reach a network.

use std::collections::HashSet;
use std::io::ErrorKind;
use std::process::Command;

use serde_json::{Deserializer, Value};

use crate::repository::Repository;

pub(crate) struct Scanner {
    pub(crate) name: &'static str,
    program: &'static str,
    /// Run inside the repository. `ROOT` stands for its first commit.
    arguments: &'static str,
    /// The exit codes of a scan that finished.
    codes: [i32; 2],
    /// JSON pointers to the list of findings, if there is one, and to a finding's path and commit.
    pointers: [&'static str; 3],
}

pub(crate) const SCANNERS: [Scanner; 3] = [
    Scanner {
        name: "Holdbay",
        program: env!("CARGO_BIN_EXE_holdbay"),
        arguments: "scan --repo . --only secret --format json ROOT..HEAD",
        codes: [0, 1],
        pointers: ["/findings", "/path", "/commit"],
    },
    Scanner {
        name: "Kingfisher",
        program: "kingfisher",
        arguments: "scan . --no-validate --no-update-check -q -f jsonl",
        codes: [0, 200],
        pointers: ["", "/finding/path", "/finding/git_metadata/commit/id"],
    },
    Scanner {
        name: "gitleaks",
        program: "gitleaks",
        arguments: "git . --no-banner --report-format json --report-path -",
        codes: [0, 1],
        pointers: ["", "/File", "/Commit"],
    },
];

impl Scanner {
    /// The numbers of the cases that it reports, unless it is not installed.
    pub(crate) fn scan(&self, repository: &Repository) -> Option<HashSet<usize>> {
        let arguments = self.arguments.replace("ROOT", &repository.root);
        let mut command = Command::new(self.program);
        command.args(arguments.split(' ')).current_dir(repository.path());
        let output = match command.output() {
            Err(error) if error.kind() == ErrorKind::NotFound => return None,
            output => output.unwrap(),
        };
        let has_finished = output.status.code().is_some_and(|code| self.codes.contains(&code));
        assert!(has_finished, "{}: {}", self.name, String::from_utf8_lossy(&output.stderr));

        let [list, path, commit] = self.pointers;
        let documents = Deserializer::from_slice(&output.stdout).into_iter::<Value>();
        let findings = documents.map(Result::unwrap).flat_map(|document| {
            document.pointer(list).and_then(Value::as_array).cloned().unwrap_or(vec![document])
        });
        let case = |finding: Value| {
            let text = |pointer| finding.pointer(pointer).and_then(Value::as_str).unwrap_or("");
            repository.case_at(text(path), text(commit))
        };
        Some(findings.filter_map(case).collect())
    }
}
