//! Follows a shell script far enough to know which commands run, and whose failure counts.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use super::command::Command;
use super::step::Site;
use super::words::is_among;
use super::{Effect, Purpose, Step};

/// Below this depth a script is read line by line.
const MOST_DEPTH: usize = 100;
/// Recovery from errors can take quadratic time.
const TIME_LIMIT: Duration = Duration::from_secs(5);

/// The shell's options.
#[derive(Clone, Copy)]
pub(super) struct Shell {
    pub(super) stops_at_errors: bool,
    pub(super) sees_through_pipes: bool,
}

impl Shell {
    pub(super) const PLAIN: Self = Self { stops_at_errors: false, sees_through_pipes: false };
    pub(super) const STRICT: Self = Self { stops_at_errors: true, sees_through_pipes: true };

    /// The options after `set`, or an interpreter's line, with these arguments.
    pub(super) fn with<'a>(mut self, arguments: impl IntoIterator<Item = &'a str>) -> Self {
        let mut is_on = true;
        for word in arguments {
            if word.starts_with(['-', '+']) && !word.starts_with("--") {
                is_on = word.starts_with('-');
                self.stops_at_errors =
                    if word.contains('e') { is_on } else { self.stops_at_errors };
            } else if word == "errexit" {
                self.stops_at_errors = is_on;
            } else if word == "pipefail" {
                self.sees_through_pipes = is_on;
            }
        }
        self
    }

    /// The steps of a script that starts on `line`.
    pub(super) fn read(self, text: &str, line: u32, site: &Site) -> Vec<Step> {
        let mut reader = Reader {
            text,
            first_line: line,
            shell: self,
            ever_stops: text.contains("set -e"),
            ever_waits: text.contains("wait"),
            ahead: Site::default(),
            launchers: HashSet::new(),
            steps: Vec::new(),
        };
        match parse(text) {
            Some(tree) => {
                let place =
                    Place { site: site.clone(), is_checked: true, exit: Exit::Certain, depth: 0 };
                reader.sequence(&children(tree.root_node()), &place);
            }
            None => reader.read_by_line(text, line, site),
        }
        reader.steps
    }
}

pub(super) fn read_file(text: &str) -> Vec<Step> {
    let interpreter = text.lines().next().filter(|line| line.starts_with("#!"));
    match interpreter {
        Some(line) if !line.contains("sh") => Vec::new(),
        // A file that names no interpreter is run or sourced with options that are not known.
        None => Shell { stops_at_errors: true, ..Shell::PLAIN }.read(text, 1, &Site::default()),
        Some(line) => Shell::PLAIN.with(line.split(' ')).read(text, 1, &Site::default()),
    }
}

/// Splits at spaces outside quotes, and drops the quotes.
pub(super) fn split_words(text: &str) -> Vec<String> {
    let (mut words, mut word, mut quote) = (Vec::new(), String::new(), None);
    for c in text.chars().chain([' ']) {
        match quote {
            Some(open) if c == open => quote = None,
            None if matches!(c, '"' | '\'') => quote = Some(c),
            None if c.is_whitespace() => words.push(std::mem::take(&mut word)),
            _ => word.push(c),
        }
    }
    words.retain(|word| !word.is_empty() && word != "\\");
    words
}

fn parse(text: &str) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok()?;
    let deadline = Instant::now() + TIME_LIMIT;
    let mut check_time = |_: &ParseState| {
        if Instant::now() < deadline { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let options = ParseOptions::new().progress_callback(&mut check_time);
    let mut read = |at: usize, _| text.as_bytes().get(at..).unwrap_or_default();
    parser.parse_with_options(&mut read, None, Some(options))
}

fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| child.kind() != "comment").collect()
}

/// Where in a script a statement stands.
#[derive(Clone)]
struct Place {
    site: Site,
    /// Whether its status is used even if the shell does not stop at errors.
    is_checked: bool,
    exit: Exit,
    depth: usize,
}

/// What an `exit 0` here means for the commands after it.
#[derive(Clone, Copy)]
enum Exit {
    Certain,
    Conditional,
    /// It ends a branch such as the one for `--help`.
    Aside,
}

impl Place {
    fn hindered(&self, effect: Effect, cause: &str, line: u32) -> Self {
        let mut place = self.clone();
        place.site.hinder(effect, cause, line);
        place
    }

    fn checked(&self) -> Self {
        Self { is_checked: true, ..self.clone() }
    }
}

struct Reader<'a> {
    text: &'a str,
    first_line: u32,
    shell: Shell,
    /// Whether the script has a `set -e` anywhere.
    ever_stops: bool,
    ever_waits: bool,
    /// What hinders all commands from here on.
    ahead: Site,
    /// The script's functions that run what they are given.
    launchers: HashSet<&'a str>,
    steps: Vec<Step>,
}

impl<'a> Reader<'a> {
    fn source(&self, node: Node<'_>) -> &'a str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    fn line(&self, node: Node<'_>) -> u32 {
        self.first_line.saturating_add(u32::try_from(node.start_position().row).unwrap_or(0))
    }

    fn read_by_line(&mut self, text: &str, first_line: u32, site: &Site) {
        for (line, text) in (first_line..).zip(text.lines()) {
            let mut site = site.clone();
            if text.contains("|| true") {
                site.hinder(Effect::CannotFail, "|| true", line);
            }
            let commands = text
                .split(['&', '|', ';', '(', ')'])
                .flat_map(|it| Command::parse(&split_words(it)));
            self.steps.extend(commands.map(|command| Step::new(command, &site, line)));
        }
    }

    fn sequence(&mut self, statements: &[Node<'_>], place: &Place) {
        for (index, &statement) in statements.iter().enumerate() {
            let is_checked = match statements.get(index + 1).map(|&next| self.source(next)) {
                None => place.is_checked,
                Some(next) => {
                    let reads_status = next.contains("$?") || next.contains("PIPESTATUS");
                    next == "exit" || reads_status && !is_idle(next)
                }
            };
            let detached = self.detached(statement, place);
            let place = detached.as_ref().unwrap_or(place);
            let shell = self.shell;
            let next = statements.get(index + 1);
            let reads_pipe = next.is_some_and(|&next| self.source(next).contains("PIPESTATUS"));
            self.shell.sees_through_pipes |= reads_pipe;
            self.statement(
                statement,
                &Place { is_checked, depth: place.depth + 1, ..place.clone() },
            );
            if reads_pipe {
                self.shell = shell;
            }
        }
    }

    /// The place of a statement that is sent to the background, and that nothing waits for.
    fn detached(&self, statement: Node<'_>, place: &Place) -> Option<Place> {
        let rest = self.text.get(statement.end_byte()..)?.trim_start().strip_prefix('&')?;
        let is_awaited = rest.starts_with(['&', '>']) || self.ever_waits;
        (!is_awaited)
            .then(|| place.hindered(Effect::Unheeded, "&, with no wait", self.line(statement)))
    }

    fn each(&mut self, nodes: &[Node<'_>], place: &Place) {
        for &node in nodes {
            self.statement(node, place);
        }
    }

    fn statement(&mut self, node: Node<'_>, place: &Place) {
        if place.depth > MOST_DEPTH {
            return self.read_by_line(self.source(node), self.line(node), &place.site);
        }
        let (parts, place) = (children(node), &Place { depth: place.depth + 1, ..place.clone() });
        match (node.kind(), &parts[..]) {
            ("command", _) => self.command(node, place),
            ("list", &[left, right]) => self.list(left, right, place),
            ("pipeline", [sources @ .., last]) => self.pipeline(sources, *last, place),
            ("if_statement" | "elif_clause", [condition, body @ ..]) => {
                self.branch(node, *condition, body, place);
            }
            ("function_definition", [name, body, ..]) => {
                let site = Site { owner: self.source(*name).into(), ..place.site.clone() };
                if runs_its_arguments(self.source(*body)) {
                    self.launchers.insert(self.source(*name));
                }
                // Options are often set below a function, but before it is called.
                let outer = (self.shell, std::mem::take(&mut self.ahead));
                self.shell.stops_at_errors |= self.ever_stops;
                self.statement(*body, &Place { site, exit: Exit::Certain, ..place.checked() });
                (self.shell, self.ahead) = outer;
            }
            ("redirected_statement", [body, ..]) => self.statement(*body, place),
            ("compound_statement" | "else_clause", _) => self.sequence(&parts, place),
            ("subshell" | "do_group" | "case_item", _) => {
                self.sequence(&parts, &Place { exit: Exit::Aside, ..place.clone() });
            }
            ("while_statement", _) => {
                let place = Place { exit: Exit::Aside, ..place.checked() };
                self.each(&parts, &place);
            }
            _ => self.each(&parts, place),
        }
    }

    fn list(&mut self, left: Node<'_>, right: Node<'_>, place: &Place) {
        let is_fallback =
            self.text.get(left.end_byte()..right.start_byte()).is_some_and(|it| it.contains("||"));
        let (first, second, line) = (self.source(left), self.source(right), self.line(right));
        let left_place = match is_fallback {
            true if is_idle(second) => {
                place.hindered(Effect::CannotFail, &format!("|| {second}"), line)
            }
            true if second.starts_with(first) => {
                place.checked().hindered(Effect::Retried, "||", line)
            }
            true if right.kind() == "test_command" && second.contains("$?") => {
                place.checked().hindered(Effect::MayFail, &format!("|| {second}"), line)
            }
            true => place.checked(),
            false => place.clone(),
        };
        self.statement(left, &left_place);

        let right_place = if first == if is_fallback { "true" } else { "false" } {
            place.hindered(Effect::NeverRuns, first, line)
        } else if left.kind() == "test_command" || first.starts_with("test ") {
            Place { exit: Exit::Conditional, ..place.hindered(Effect::Conditional, first, line) }
        } else if !is_fallback && left.kind() == "command" && is_idle(first) {
            place.clone()
        } else {
            Place { exit: Exit::Aside, ..place.clone() }
        };
        self.statement(right, &right_place);
    }

    fn pipeline(&mut self, sources: &[Node<'_>], last: Node<'_>, place: &Place) {
        let end = self.source(last);
        // Any other program may judge the output, and fail for it.
        let passes_on =
            is_among(end.split(' ').next().unwrap_or_default(), "cat head sed sort tail tee");
        let piped = if let Some((_, fallback)) = end.rsplit_once("||").filter(|(_, it)| is_idle(it))
        {
            place.hindered(Effect::CannotFail, &format!("||{fallback}"), self.line(last))
        } else if self.shell.sees_through_pipes {
            place.clone()
        } else {
            let effect = if passes_on { Effect::Unheeded } else { Effect::MayFail };
            place.hindered(effect, &format!("| {end}, without pipefail"), self.line(last))
        };
        self.each(sources, &piped);
        self.statement(last, place);
    }

    fn branch(&mut self, whole: Node<'_>, condition: Node<'_>, body: &[Node<'_>], place: &Place) {
        let (test, line) = (self.source(condition), self.line(whole));
        let only_reports = body.iter().all(|&part| is_idle(self.source(part)));
        let cause = format!("if {test}");
        let tested = if only_reports {
            place.hindered(Effect::CannotFail, &cause, line)
        } else {
            place.checked()
        };
        self.statement(condition, &tested);

        let is_alternative = |part: &Node<'_>| matches!(part.kind(), "elif_clause" | "else_clause");
        let (then, otherwise) =
            body.split_at(body.iter().position(is_alternative).unwrap_or(body.len()));
        let under = |effect| {
            let exit =
                if matches!(place.exit, Exit::Aside) { Exit::Aside } else { Exit::Conditional };
            Place { exit, ..place.hindered(effect, &cause, line) }
        };
        let effect = if test == "false" { Effect::NeverRuns } else { Effect::Conditional };
        self.sequence(then, &under(effect));
        self.each(otherwise, &under(Effect::Conditional));
    }

    fn command(&mut self, node: Node<'_>, place: &Place) {
        let parts = children(node).into_iter().filter(|part| !part.kind().ends_with("redirect"));
        let words: Vec<String> =
            parts.map(|part| split_words(self.source(part)).join(" ")).collect();
        let line = self.line(node);
        let mut site = place.site.clone();
        site.hindrances.extend(self.ahead.hindrances.iter().cloned());
        if !place.is_checked && !self.shell.stops_at_errors {
            site.hinder(Effect::Unheeded, "the script goes on after a failure", line);
        }

        match &words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["set", arguments @ ..] => self.shell = self.shell.with(arguments.iter().copied()),
            ["trap", "exit 0" | "true; exit 0", ..] => {
                self.ahead.hinder(Effect::CannotFail, self.source(node), line);
            }
            ["exit" | "return"] | ["exit" | "return", "0"] => self.leave(node, place),
            [.., "bash" | "sh", flags @ ("-c" | "-ec" | "-lc"), script]
                if !script.contains("sh -") =>
            {
                return self.steps.extend(Shell::PLAIN.with([*flags]).read(script, line, &site));
            }
            [function, ..] if self.launchers.contains(*function) => {
                if let Some(commands) = launched(&words[1..]) {
                    // The function sees the status, and may keep it for the end.
                    site.hindrances.retain(|it| it.effect != Effect::Unheeded);
                    let steps = commands.into_iter().map(|it| Step::new(it, &site, line));
                    return self.steps.extend(steps);
                }
            }
            _ => {}
        }
        self.steps.extend(Command::parse(&words).into_iter().map(|it| Step::new(it, &site, line)));
    }

    fn leave(&mut self, node: Node<'_>, place: &Place) {
        let condition = place.site.hindrances.last().filter(|it| it.effect == Effect::Conditional);
        let (exit, line) = (self.source(node), self.line(node));
        match (place.exit, condition) {
            (Exit::Certain, _) => self.ahead.hinder(Effect::NeverRuns, exit, line),
            (Exit::Conditional, Some(condition)) => {
                self.ahead.hinder(
                    Effect::Conditional,
                    &format!("{exit} {}", condition.cause),
                    line,
                );
            }
            _ => {}
        }
    }
}

fn runs_its_arguments(body: &str) -> bool {
    body.lines().any(|line| {
        let command = line.trim_start().trim_start_matches("if ").trim_start_matches("! ");
        ["eval ", "\"$@\"", "$@"].iter().any(|it| command.starts_with(it))
    })
}

/// The check among a function's arguments, as in `stage "Unit" "go test"` or `stage unit go test`.
fn launched(arguments: &[String]) -> Option<Vec<Command>> {
    const MOST_LABELS: usize = 3;
    let from = |at: usize| match &arguments[at] {
        quoted if quoted.contains(' ') => Command::parse(&split_words(quoted)),
        _ => Command::parse(&arguments[at..]),
    };
    let mut candidates = (0..arguments.len().min(MOST_LABELS + 1)).map(from);
    candidates.find(|commands| commands.iter().any(|it| it.purpose >= Purpose::Check))
}

/// Whether a piece of script only prints and succeeds, so that it keeps no record of a failure.
fn is_idle(script: &str) -> bool {
    let unquoted: String = script.split(['"', '\'']).step_by(2).collect();
    let statements = unquoted.split([';', '\n', '&', '|', '{', '}', '(', ')']);
    statements.map(|it| it.trim().trim_start_matches("else").trim_start()).all(|statement| {
        let program = statement.split(' ').next().unwrap_or_default();
        let is_recorded = statement.contains(">>") && !script.contains("STEP_SUMMARY");
        matches!(statement, "" | "2" | "exit 0" | "return 0")
            || statement.starts_with('#')
            || is_among(program, ": /bin/true echo printf true") && !is_recorded
    })
}
