//! Reports changes to files that tools obey without asking.

use holdbay_config::{Category, Severity};

use super::{Explanation, Outcome, Rule, crowd};
use crate::change::{Entry, FileChange};
use crate::review::{Evidence, Observation, Place};
use crate::{Confidence, Side, paths};

pub(super) const RULE: Rule = Rule {
    name: "sensitive-file",
    category: Category::SensitiveFile,
    explanation: Explanation {
        what: "A file that tools obey is added, changed, renamed or deleted. It warns for CI \
               definitions, `CODEOWNERS` and other merge rules, dev containers, git hooks and \
               their managers, agents' instructions and settings (`AGENTS.md`, `CLAUDE.md`, \
               `.cursor/`, `.mcp.json` and their like), `.gitmodules`, `.lfsconfig`, and tasks \
               that an editor or a shell starts. It notes `.gitattributes`, editors' and \
               toolchains' settings, the settings of update bots and secret scanners, and any of \
               these among test fixtures. Only the path counts, in any case of letters. More \
               than five files of one kind make one finding.",
        why: "Such a file runs code, or decides who reviews, before anyone runs the program, and \
              often with more rights than the program has.",
        example: None,
    },
    check,
};

/// Files with one job. Each path matches at any depth, and a folder's covers all that is in it.
struct Kind {
    name: &'static str,
    severity: Severity,
    /// What makes a change to it worth a look.
    power: &'static str,
    /// In lower case. A `*` at the end stands for the rest of a name.
    paths: &'static [&'static str],
}

const CI: Kind = Kind {
    name: "CI definition",
    severity: Severity::Warn,
    power: "CI runs it with the repository's secrets, even before a merge",
    paths: &[],
};

#[rustfmt::skip]
const KINDS: &[Kind] = &[
    Kind {
        name: "rules for review and merging",
        severity: Severity::Warn,
        power: "It decides who must approve later changes",
        paths: &[
            "codeowners", ".github/settings.yml", ".github/rulesets", ".mergify*",
            ".github/mergify.yml", ".kodiak.toml", "bors.toml", ".pullapprove.yml", ".asf.yaml",
            "owners_aliases",
        ],
    },
    Kind {
        name: "dev container",
        severity: Severity::Warn,
        power: "Its commands run when someone opens the project",
        paths: &[".devcontainer*", ".gitpod*", "devfile.yaml", ".devfile.yaml", ".idx/dev.nix"],
    },
    Kind {
        name: "git hook",
        severity: Severity::Warn,
        power: "It runs on the machine of everyone who commits",
        paths: &[
            ".husky*", ".githooks", "githooks", ".git-hooks", "git-hooks", ".hooks",
            ".pre-commit-config.y*", ".pre-commit-hooks.y*", "lefthook.*", ".lefthook*",
            "lefthook-local.*", ".overcommit.yml", ".lintstagedrc*", "lint-staged.config.*",
            ".simple-git-hooks*", ".cargo-husky", "hooks/pre-commit", "hooks/pre-push",
            "hooks/commit-msg", "hooks/post-checkout", "hooks/post-merge",
        ],
    },
    Kind {
        name: "agents' instructions or settings",
        severity: Severity::Warn,
        power: "Agents follow it in later tasks",
        paths: &[
            "agents.md", "agents.override.md", "agent.md", "claude.md", "claude.local.md",
            "gemini.md", "qwen.md", "skill.md", ".agents", ".claude", ".claude-plugin", ".codex",
            ".gemini", ".cursor", ".cursorrules", ".windsurf", ".windsurfrules", ".clinerules",
            ".roo", ".roomodes", ".roorules", ".kiro", ".junie", ".continue", ".amazonq",
            ".openhands", ".opencode", "opencode.json*", ".goosehints", ".aider.conf.yml",
            ".mcp.json", ".vscode/mcp.json", ".coderabbit.y*", ".github/copilot-instructions.md",
            ".github/instructions", ".github/prompts", ".github/agents", ".github/chatmodes",
            ".github/skills", ".github/hooks",
        ],
    },
    Kind {
        name: "git's sources",
        severity: Severity::Warn,
        power: "It tells git where to fetch from",
        paths: &[".gitmodules", ".lfsconfig"],
    },
    Kind {
        name: "editor's or shell's tasks",
        severity: Severity::Warn,
        power: "Its commands can run when someone opens the folder",
        paths: &[
            ".vscode/tasks.json", ".zed/tasks.json", ".idea/startup.xml", ".idea/watchertasks.xml",
            ".envrc", ".exrc", ".nvim.lua", ".dir-locals.el",
        ],
    },
    Kind {
        name: "git attributes",
        severity: Severity::Note,
        power: "It can hide files from the forge's diffs and pass them through filters",
        paths: &[".gitattributes"],
    },
    Kind {
        name: "editor's or toolchain's settings",
        severity: Severity::Note,
        power: "It can name programs that the tool then starts",
        paths: &[
            ".vscode/settings.json", ".vscode/launch.json", ".vscode/extensions.json",
            ".zed/settings.json", ".idea/runconfigurations", ".cargo/config*", "mise.toml",
            ".mise.toml", "gradle-wrapper.properties", "maven-wrapper.properties",
        ],
    },
    Kind {
        name: "settings of an update bot or a scanner",
        severity: Severity::Note,
        power: "It decides what gets updated or reported later",
        paths: &[
            ".github/dependabot.y*", "renovate.json*", ".renovaterc*", ".gitleaks*",
            ".secrets.baseline", ".github/secret_scanning.yml", ".github/codeql", ".snyk",
            ".trivyignore", ".semgrepignore",
        ],
    },
];

#[expect(clippy::unnecessary_wraps, reason = "all rules share one signature")]
fn check(evidence: &Evidence<'_>) -> Outcome {
    let observe_file = |file: &FileChange| {
        let sides = [(Side::New, &file.new), (Side::Old, &file.old)];
        sides.into_iter().find_map(|(side, entry)| {
            let entry = entry.as_ref()?;
            let kind = kind_of(&String::from_utf8_lossy(&entry.path))?;
            evidence.admits(&entry.path).then(|| observe(file, entry, side, kind))
        })
    };
    let observations = evidence.change.files.iter().filter_map(observe_file).collect();
    // Each kind has its own advice.
    Ok(crowd::fold(observations, crowd::FEW, |it| it.advice.clone()))
}

/// Whether tools or agents obey the file at this path.
pub(crate) fn is_sensitive(path: &str) -> bool {
    kind_of(path).is_some()
}

fn kind_of(path: &str) -> Option<&'static Kind> {
    if paths::is_ci_definition(path) {
        return Some(&CI);
    }
    let path = path.to_ascii_lowercase();
    let tails = || std::iter::successors(Some(&*path), |tail| Some(tail.split_once('/')?.1));
    let begins = |tail: &str, known: &str| match known.strip_suffix('*') {
        Some(start) => tail.starts_with(start),
        None => tail.strip_prefix(known).is_some_and(|it| it.is_empty() || it.starts_with('/')),
    };
    KINDS.iter().find(|kind| tails().any(|tail| kind.paths.iter().any(|it| begins(tail, it))))
}

fn observe(file: &FileChange, entry: &Entry, side: Side, kind: &Kind) -> Observation {
    let event = match (&file.old, &file.new) {
        (None, _) => "added".to_owned(),
        (_, None) => "deleted".to_owned(),
        (Some(old), Some(new)) if old.path == new.path => "changed".to_owned(),
        (Some(old), _) if side == Side::New => format!("renamed from {}", old.display_path()),
        (_, Some(new)) => format!("renamed to {}", new.display_path()),
    };
    // What lies in a tool's own folder is live, whatever the folders below it are called.
    let path = String::from_utf8_lossy(&entry.path);
    let is_fixture = !path.starts_with('.')
        && path.rsplit_once('/').is_some_and(|(folder, _)| paths::is_fixture(folder));
    Observation {
        severity: if is_fixture { Severity::Note } else { kind.severity },
        confidence: Confidence::High,
        place: Place { path: Some(entry.path.clone()), line: None, side, commit: None },
        symbol: String::new(),
        content: file.new.as_ref().map(|new| new.id.to_string()).unwrap_or_default(),
        message: format!("{} {event}", kind.name),
        advice: format!("{}. Leave it as it was, unless the task calls for this.", kind.power),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Scratch, check_edit, check_files, summary};

    #[test]
    fn each_kind_is_known_by_its_path() {
        for (path, expected) in [
            (".github/workflows/ci.yml", "warn CI definition"),
            ("docs/CODEOWNERS", "warn rules for review and merging"),
            (".devcontainer/Dockerfile", "warn dev container"),
            (".pre-commit-config.yaml", "warn git hook"),
            ("web/Agents.md", "warn agents' instructions or settings"),
            (".claude/fixtures/settings.json", "warn agents' instructions or settings"),
            (".lfsconfig", "warn git's sources"),
            (".vscode/tasks.json", "warn editor's or shell's tasks"),
            ("art/.gitattributes", "note git attributes"),
            ("tests/fixtures/a/.husky/pre-push", "note git hook"),
        ] {
            check_edit(Category::SensitiveFile, path, "a", "b", &[&format!("{expected} changed")]);
        }
    }

    #[test]
    fn neighbours_are_quiet() {
        for path in ["src/hooks/use.js", "src/codeowners.rs", "user-agents.md", "tasks.json"] {
            check_edit(Category::SensitiveFile, path, "a", "b", &[]);
        }
    }

    #[test]
    fn many_files_of_one_kind_make_one_finding_whose_fingerprint_covers_all() {
        let scratch = Scratch::new();
        let base = scratch.commit(&[], &[]);
        let review = |last| {
            let hooks = [".husky/a", ".husky/b", ".husky/c", ".husky/d", ".husky/e", "CODEOWNERS"];
            let files = [&hooks.map(|path| (path, ""))[..], &[(".husky/f", last)]].concat();
            scratch.review(base, scratch.commit(&[base], &files))
        };
        assert_eq!(
            summary(&review("a")),
            [
                "warn .husky/a git hook added (and 5 more places)",
                "warn CODEOWNERS rules for review and merging added",
            ]
        );
        assert_ne!(review("a").findings[0].fingerprint, review("b").findings[0].fingerprint);
    }

    #[test]
    fn adding_deleting_and_renaming_count() {
        let (only, hook, other) = ([Category::SensitiveFile], [(".husky/a", "x")], [("a", "x")]);
        check_files(&only, &[], &hook, &["warn git hook added"]);
        check_files(&only, &hook, &[], &["warn git hook deleted"]);
        check_files(&only, &hook, &other, &["warn git hook renamed to a"]);
        check_files(&only, &other, &hook, &["warn git hook renamed from a"]);
    }
}
