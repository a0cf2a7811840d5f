//! The CPU time of `holdbay scan`, beside `git log -p -U0` and the secret scanners that are installed.
//!
//! `cargo bench --bench scan -- PATH-TO-A-CLONE`. `docs/benchmarks.md` has the method.

#![expect(clippy::print_stdout, clippy::unwrap_used, reason = "a benchmark prints, or fails")]

use std::fs;
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::time::Duration;

use wait4::Wait4;

const COMMITS: usize = 30;
const REPEATS: usize = 5;
const MOST_FOR_A_COMMIT: f64 = 8.0;
const MOST_FOR_HISTORY: f64 = 2.0;
const MOST_FOR_TENFOLD: f64 = 11.0;
const MOST_BYTES: u64 = 256_000_000;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Tool {
    GitLog,
    Holdbay,
    HoldbaySecrets,
    Kingfisher,
    Gitleaks,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Cost {
    cpu: Duration,
    peak_bytes: u64,
}

fn main() -> ExitCode {
    let Some(project) = std::env::args().skip(1).find(|argument| !argument.starts_with('-')) else {
        println!("Name a clone of a Rust project: cargo bench --bench scan -- PATH");
        return ExitCode::from(2);
    };
    let scratch = tempfile::tempdir().unwrap();
    let repo = scratch.path();
    let project = fs::canonicalize(project).unwrap();
    git(repo, &["clone", "--no-local", "--single-branch", project.to_str().unwrap(), "."]);
    let met = [one_commit(repo), whole_history(repo), tenfold(repo)];
    if met == [true; 3] { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn one_commit(repo: &Path) -> bool {
    println!("One commit, as the median over the {COMMITS} newest to Rust files");
    let commits =
        git(repo, &["log", "--no-merges", "--format=%H", &format!("-{COMMITS}"), "--", "*.rs"]);
    let ranges = commits.lines().map(|head| (git(repo, &["rev-parse", &format!("{head}^")]), head));
    compare(repo, &ranges.collect::<Vec<_>>(), Tool::Holdbay, MOST_FOR_A_COMMIT)
}

fn whole_history(repo: &Path) -> bool {
    println!("Secrets in the whole history");
    let root = git(repo, &["rev-list", "--first-parent", "--max-parents=0", "HEAD"]);
    compare(repo, &[(root, "HEAD")], Tool::HoldbaySecrets, MOST_FOR_HISTORY)
}

/// Prints each tool's median cost as a multiple of git's, and says whether ours is within `most`.
fn compare(repo: &Path, ranges: &[(String, &str)], ours: Tool, most: f64) -> bool {
    let tools = [Tool::GitLog, ours, Tool::Kingfisher, Tool::Gitleaks];
    let by_range: Vec<_> = (ranges.iter())
        .map(|(base, head)| in_turns(&tools.map(|tool| move || tool.cost(repo, base, head))))
        .collect();
    let overall = |tool: usize| median(by_range.iter().map(|costs| costs[tool]));
    let plain = overall(0).unwrap();
    println!("  git log     {:>8.1?}", plain.cpu);
    let ratio = |cost: Cost| cost.cpu.div_duration_f64(plain.cpu);
    for (tool, name) in (1..).zip(["Holdbay", "Kingfisher", "gitleaks"]) {
        let Some(cost) = overall(tool) else {
            println!("  {name:<11} not installed");
            continue;
        };
        let megabytes = cost.peak_bytes / 1_000_000;
        println!("  {name:<11} {:>8.1?}  {:>6.1} times  {megabytes:>4} MB", cost.cpu, ratio(cost));
    }
    let is_met = overall(1).is_some_and(|it| ratio(it) <= most && it.peak_bytes <= MOST_BYTES);
    println!("  target      at most {most} times: {}", if is_met { "met" } else { "MISSED" });
    is_met
}

/// The median cost of each run. They take turns, since a shared machine's speed drifts.
fn in_turns<const N: usize>(runs: &[impl Fn() -> Option<Cost>; N]) -> [Option<Cost>; N] {
    let rounds: Vec<_> = (0..REPEATS).map(|_| runs.each_ref().map(|run| run())).collect();
    std::array::from_fn(|run| median(rounds.iter().map(|round| round[run])))
}

/// Every Rust file of the project, once and then ten times over, each with an edit at both ends.
fn tenfold(repo: &Path) -> bool {
    let files = git(repo, &["ls-files", "*.rs"]);
    let commit_copies = |copies: usize, version: &str| {
        for (copy, file) in (0..copies).flat_map(|copy| files.lines().map(move |file| (copy, file)))
        {
            let text = fs::read_to_string(repo.join(file)).unwrap();
            let path = repo.join(format!("copy{copy}/{file}"));
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            let function =
                format!("fn {version}_{copy}(count: u64) -> u64 {{\n    count + 1\n}}\n");
            fs::write(path, format!("{function}{text}\nmod tail {{\n{function}}}\n")).unwrap();
        }
        git(repo, &["add", "--all"]);
        git(
            repo,
            &[
                "-c",
                "user.name=Bench",
                "-c",
                "user.email=bench@example.invalid",
                "commit",
                "-m",
                version,
            ],
        );
    };
    commit_copies(10, "first");
    commit_copies(1, "second");
    commit_copies(10, "third");
    let ranges = [("HEAD~2", "HEAD~"), ("HEAD~", "HEAD")];
    let [small, large] =
        in_turns(&ranges.map(|(base, head)| move || Tool::Holdbay.cost(repo, base, head)))
            .map(Option::unwrap);

    let (count, ratio) = (files.lines().count(), large.cpu.div_duration_f64(small.cpu));
    println!(
        "A change to {count} files takes {:.1?}, and to ten times as many {:.1?}",
        small.cpu, large.cpu
    );
    println!(
        "  {ratio:.1} times (at most {MOST_FOR_TENFOLD}), {} MB",
        large.peak_bytes / 1_000_000
    );
    ratio <= MOST_FOR_TENFOLD && large.peak_bytes <= MOST_BYTES
}

impl Tool {
    /// The cost of one run, or `None` if the tool is not installed.
    fn cost(self, repo: &Path, base: &str, head: &str) -> Option<Cost> {
        let range = format!("{base}..{head}");
        let holdbay = env!("CARGO_BIN_EXE_holdbay");
        let (program, line, statuses) = match self {
            Self::GitLog => ("git", format!("log -p -U0 {range}"), [0, 0]),
            Self::Holdbay => (holdbay, format!("scan --format json {range}"), [0, 1]),
            Self::HoldbaySecrets => {
                (holdbay, format!("scan --format json --only secret {range}"), [0, 1])
            }
            Self::Kingfisher => (
                "kingfisher",
                format!(
                    "scan . --no-validate --no-update-check -q -f jsonl --since-commit {base} --branch {head}"
                ),
                [0, 200],
            ),
            Self::Gitleaks => ("gitleaks", format!("git --no-banner --log-opts={range} ."), [0, 1]),
        };
        let mut command = Command::new(program);
        command.args(line.split(' ')).current_dir(repo).stdout(Stdio::null()).stderr(Stdio::null());
        let ended = command.spawn().ok()?.wait4().unwrap();
        assert!(statuses.contains(&ended.status.code().unwrap()), "{program} {line} failed");
        Some(Cost { cpu: ended.rusage.utime + ended.rusage.stime, peak_bytes: ended.rusage.maxrss })
    }
}

/// `None` if any cost is missing.
fn median(costs: impl Iterator<Item = Option<Cost>>) -> Option<Cost> {
    let mut costs: Vec<_> = costs.collect::<Option<_>>()?;
    costs.sort();
    Some(costs[costs.len() / 2])
}

fn git(repo: &Path, args: &[&str]) -> String {
    let output = Command::new("git").args(args).current_dir(repo).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim_end().to_owned()
}
