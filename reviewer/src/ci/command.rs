//! Works out which tool a command line starts, behind any wrappers, and what for.

use super::Purpose;
use super::purpose::{CHECKERS, TEST_RUNNERS};
use super::words::{is_among, words_of};
use crate::paths;

/// Programs that run the rest of their command line.
const WRAPPERS: &str = ". bash bunx c8 call catchsegv cross-env dbus-run-session dotenv env exec \
    nice node nyc php pnpx pwsh py python python2 python3 retry ruby sh source sudo time timeout \
    travis_retry travis_wait ts-node tsx uvx valgrind xargs xvfb-run";

/// Programs that do so after `run`, `exec` and the like.
const MANAGERS: &str = "bundle conda coverage docker docker-compose hatch istanbul mise nix npm \
    pdm pipenv pipx pixi pnpm podman poetry rustup rye uv yarn";

/// Programs whose first operand says what they do.
const TOOLBOXES: &str = "bazel bazelisk cabal cargo cross cypress dart deno django-admin dotnet \
    flutter go manage.py meson mix next ng playwright rails react-scripts sbt stack swift \
    wasm-pack xcodebuild zig";

const PACKAGE_RUNNERS: &str = "bun composer lerna npm nx pnpm turbo yarn";
const TASK_RUNNERS: &str =
    "ant gmake grunt gulp invoke just make npm-run-all poe rake run-p run-s task";
const JVM_BUILDERS: &str = "gradle gradlew mvn mvnw";

/// Options of those programs whose value is the next word.
const VALUE_OPTIONS: &str = "-C -F -P -f -pl -w -x --cwd --dir --directory --exclude-task --file \
    --filter --prefix --workspace";

#[derive(Clone)]
pub(crate) struct Command {
    /// Without quotes, and with the wrappers.
    words: Vec<String>,
    /// The index of the program that does the work.
    program: usize,
    /// The program, with its subcommand or task: `pytest`, `cargo test`, `npm lint`.
    pub(crate) tool: String,
    pub(super) purpose: Purpose,
    pub(crate) callee: Option<Callee>,
}

/// Where the project itself defines what a command does.
#[derive(Clone)]
pub(crate) enum Callee {
    /// A task in one of these files.
    Task {
        files: &'static [&'static str],
        name: String,
    },
    File(String),
}

impl Command {
    /// One command for each task that the line names, as `make lint test` names two.
    pub(super) fn parse(words: &[String]) -> Vec<Self> {
        let Some(program) = find_program(words) else { return Vec::new() };
        let (name, arguments) = (program_name(&words[program]), &words[program + 1..]);
        let jobs = identify(name, &words[program], arguments);
        let build = |(tool, purpose, callee)| Self {
            words: words.to_vec(),
            program,
            tool,
            purpose,
            callee,
        };
        jobs.into_iter().map(build).collect()
    }

    /// A use of a task, an action or a template, which has a name and no command line.
    pub(super) fn named(name: &str, purpose: Purpose, callee: Option<Callee>) -> Self {
        Self { words: vec![name.to_owned()], program: 0, tool: name.to_owned(), purpose, callee }
    }

    pub(crate) fn text(&self) -> String {
        self.words.join(" ")
    }

    pub(super) fn program(&self) -> &str {
        program_name(&self.words[self.program])
    }

    pub(super) fn arguments(&self) -> &[String] {
        &self.words[self.program + 1..]
    }

    pub(super) fn wrappers(&self) -> &[String] {
        &self.words[..self.program]
    }

    /// Whether it succeeds without doing anything that matters.
    fn is_idle(&self) -> bool {
        is_among(&self.tool, ": echo exit printf return sleep true Write-Host")
    }

    /// Whether it only looks at or arranges the workspace.
    pub(crate) fn is_housekeeping(&self) -> bool {
        const PROGRAMS: &str = "[ apt apt-get awk brew cat cd chmod command cp curl date docker \
            export find git grep head jq kill ln ls mkdir mv pip pip3 popd pushd pwd rm sed set tail \
            tar tee test touch trap uname unset wc wget which";
        self.is_idle()
            || is_among(&self.tool, PROGRAMS)
            || self.tool.ends_with(" install")
            || self.arguments().iter().any(|word| is_among(word, "--version install"))
    }
}

fn program_name(word: &str) -> &str {
    if let Some(program) = word.strip_prefix('$').and_then(program_in_variable) {
        return program;
    }
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word);
    let name = name.split_once('@').map_or(name, |(name, _)| name);
    let bare = name.rsplit_once('.').filter(|&(stem, extension)| {
        is_among(extension, "bat cmd exe js") && is_known(stem) || stem == "python3"
    });
    bare.map_or(name, |(stem, _)| stem)
}

/// The program that a variable such as `PYTEST` or `CARGO_CMD` is named after.
fn program_in_variable(variable: &str) -> Option<&'static str> {
    let words = words_of(variable);
    let name = words.iter().rfind(|word| !is_among(word, "bin cmd command"))?;
    known_programs().find(|program| program == name && !variable.contains('/'))
}

fn known_programs() -> impl Iterator<Item = &'static str> {
    let lists = [TEST_RUNNERS, CHECKERS, TOOLBOXES, PACKAGE_RUNNERS, TASK_RUNNERS, JVM_BUILDERS];
    lists.into_iter().flat_map(str::split_ascii_whitespace)
}

fn is_known(program: &str) -> bool {
    known_programs().any(|known| known == program)
}

fn is_script(word: &str) -> bool {
    word.starts_with("./")
        || is_among(paths::extension(word), "bash bat cjs cmd js mjs ps1 py rb sh ts")
}

fn find_program(words: &[String]) -> Option<usize> {
    const DEEPEST_WRAPPING: usize = 6;
    let mut index = words.iter().position(|word| !word.contains('='))?;
    for _ in 0..DEEPEST_WRAPPING {
        let (name, rest) = (program_name(&words[index]), &words[index + 1..]);
        let verbs =
            if is_among(name, PACKAGE_RUNNERS) { "dlx exec" } else { "cover develop exec run" };
        let runs_the_rest = match name {
            "node" | "tsx" if rest.iter().any(|word| word == "--test") => false,
            _ if is_among(name, MANAGERS) => operands(rest).take(2).any(|it| is_among(it, verbs)),
            _ => name == "npx" || name.starts_with('$') || is_among(name, WRAPPERS),
        };
        let is_program = |&at: &usize| {
            let (word, before) = (&words[at], &words[at - 1]);
            (is_known(program_name(word)) || is_script(word))
                && !word.contains('=')
                && !is_among(before, "--extra --group --import --require --with -r install")
        };
        match (index + 1..words.len()).find(is_program).filter(|_| runs_the_rest) {
            Some(inner) => index = inner,
            None => break,
        }
    }
    Some(index)
}

fn operands(arguments: &[String]) -> impl Iterator<Item = &str> {
    let previous = [""].into_iter().chain(arguments.iter().map(String::as_str));
    (arguments.iter().zip(previous))
        .take_while(|(word, _)| *word != "--")
        .filter(|(word, before)| {
            !word.starts_with(['-', '+']) && !word.contains('=') && !is_among(before, VALUE_OPTIONS)
        })
        .map(|(word, _)| word.as_str())
}

type Job = (String, Purpose, Option<Callee>);

fn identify(name: &str, written: &str, arguments: &[String]) -> Vec<Job> {
    const MOST_TASKS: usize = 16;
    let has = |list: &str| arguments.iter().any(|word| is_among(word, list));
    let mut operands = operands(arguments).take(MOST_TASKS);
    let job = |operand: &str, purpose| vec![(format!("{name} {operand}"), purpose, None)];
    let own_purpose = Purpose::of_program(name);

    if has("--help --version") || own_purpose != Purpose::Other && has("--fix --write install") {
        vec![(name.to_owned(), Purpose::Other, None)]
    } else if is_among(name, "node tsx") && has("--test") {
        job("--test", Purpose::Test)
    } else if name == "tox" || name == "nox" {
        let is_check = arguments.iter().any(|word| {
            Purpose::of_name(word) == Purpose::Check || is_among(word, "docs format style")
        });
        vec![(name.to_owned(), if is_check { Purpose::Check } else { Purpose::Test }, None)]
    } else if own_purpose != Purpose::Other {
        vec![(name.to_owned(), own_purpose, None)]
    } else if is_among(name, "c8 coverage nyc") && has("check-coverage report") {
        let has_limit =
            arguments.iter().any(|it| it.contains("fail-under") || it.contains("check"));
        job("report", if has_limit { Purpose::Check } else { Purpose::Other })
    } else if is_among(name, TOOLBOXES) {
        let subcommand = operands.find(|it| !is_among(it, "hack miri") && !it.starts_with('$'));
        let subcommand = subcommand.unwrap_or_default();
        job(subcommand, subcommand_purpose(name, subcommand, operands.next()))
    } else if is_among(name, JVM_BUILDERS) {
        let testing =
            if name.starts_with("mvn") { "deploy install package verify" } else { "build check" };
        let purpose =
            |goal| if is_among(goal, testing) { Purpose::Test } else { Purpose::of_name(goal) };
        let default = name.starts_with("mvn").then_some(Purpose::Test);
        let purpose = operands.map(purpose).max().or(default).unwrap_or_default();
        vec![(name.trim_end_matches('w').to_owned(), purpose, None)]
    } else if is_among(name, PACKAGE_RUNNERS) {
        match operands.find(|operand| !is_among(operand, "run run-many run-script workspaces")) {
            None | Some("add" | "ci" | "i" | "install") => job("install", Purpose::Other),
            Some("t") => vec![task("npm", "test")],
            Some(script) => vec![task("npm", script)],
        }
    } else if is_among(name, TASK_RUNNERS) {
        let runner = if name.contains("run-") { "npm" } else { name };
        let tasks: Vec<_> = operands.map(|operand| task(runner, operand)).collect();
        match name {
            _ if !tasks.is_empty() => tasks,
            "rake" => job("default", Purpose::Test),
            _ => job("default", Purpose::Build),
        }
    } else if is_script(written) || written.contains('/') {
        let stem = name.split_once('.').map_or(name, |(stem, _)| stem);
        let first = operands.next().filter(|operand| !operand.contains(['/', '.', ' ']));
        let purpose = Purpose::of_name(&format!("{stem} {}", first.unwrap_or_default()));
        let purpose = if name.contains(".test.") { Purpose::Test } else { purpose };
        let file = Callee::File(written.trim_start_matches("./").to_owned());
        vec![(name.to_owned(), purpose, Some(file))]
    } else {
        vec![(name.to_owned(), Purpose::Other, None)]
    }
}

fn subcommand_purpose(program: &str, subcommand: &str, next: Option<&str>) -> Purpose {
    match (program, subcommand, next) {
        (_, _, Some("archive" | "clean" | "list" | "report" | "show-env")) => Purpose::Other,
        ("cypress", "run", _) | (_, "llvm-cov" | "mutants" | "stryker" | "t" | "tarpaulin", _) => {
            Purpose::Test
        }
        (_, "deny" | "fmt" | "format", _) => Purpose::Check,
        (_, "make" | "task" | "xtask", Some(task)) => Purpose::of_name(task),
        _ => Purpose::of_name(subcommand),
    }
}

fn task(runner: &str, name: &str) -> Job {
    let files: &[&str] = match runner {
        "npm" => &["package.json"],
        "make" | "gmake" => &["Makefile", "GNUmakefile", "makefile"],
        "just" => &["justfile", "Justfile"],
        _ => &[],
    };
    let purpose = Purpose::of_name(name).max(Purpose::of_program(name));
    (format!("{runner} {name}"), purpose, Some(Callee::Task { files, name: name.to_owned() }))
}
