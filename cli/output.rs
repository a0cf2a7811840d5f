//! Writing to the terminal. Colour is dropped where there is none, or `NO_COLOR` is set.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, SystemTime};

use anstyle::{AnsiColor, Style};
use serde::Serialize;

pub(crate) const BAD: Style = AnsiColor::Red.on_default().bold();
pub(crate) const CAUTION: Style = AnsiColor::Yellow.on_default();
pub(crate) const GOOD: Style = AnsiColor::Green.on_default();
pub(crate) const YOURS: Style = AnsiColor::Cyan.on_default().bold();
pub(crate) const STRONG: Style = Style::new().bold();
pub(crate) const FAINT: Style = Style::new().dimmed();

/// Prints a result, with one final newline.
pub(crate) fn print(text: &str) -> io::Result<()> {
    let text = text.strip_suffix('\n').unwrap_or(text);
    unless_pipe_closed(writeln!(anstream::stdout().lock(), "{text}"))
}

/// Prints bytes as they are.
pub(crate) fn print_exactly(bytes: &[u8]) -> io::Result<()> {
    unless_pipe_closed(io::stdout().lock().write_all(bytes))
}

pub(crate) fn print_json(value: &impl Serialize) -> io::Result<()> {
    print_exactly(format!("{}\n", serde_json::to_string_pretty(value)?).as_bytes())
}

/// `holdbay list | head` is no error.
fn unless_pipe_closed(outcome: io::Result<()>) -> io::Result<()> {
    outcome.or_else(
        |error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) },
    )
}

/// Says something beside the result, on standard error.
pub(crate) fn notice(text: &str) {
    writeln!(anstream::stderr(), "{text}").ok();
}

pub(crate) fn warn(text: &str) {
    notice(&format!("{CAUTION}warning:{CAUTION:#} {text}"));
}

/// One line that is written over on a terminal. Elsewhere, only finished steps are shown.
pub(crate) fn progress(line: &str) {
    let is_finished = line.ends_with("done.");
    if io::stderr().is_terminal() {
        write!(io::stderr(), "\r\x1b[K{line:.78}{}", if is_finished { "\n" } else { "" }).ok();
    } else if is_finished {
        notice(line);
    }
}

/// The colour of a state, a status or a severity.
pub(crate) fn style_of(word: &str) -> Style {
    match word {
        "block" | "failed" | "refused" => BAD,
        "warn" | "flagged" | "needs-work" | "not-configured" | "expired" => CAUTION,
        "ready" | "approved" | "invited" => YOURS,
        "passed" | "promoted" | "merged" | "active" => GOOD,
        _ => FAINT,
    }
}

pub(crate) fn coloured(word: &str) -> String {
    let style = style_of(word);
    format!("{style}{word}{style:#}")
}

/// "5 min ago" or "in 8 h", for an RFC 3339 time.
pub(crate) fn relative(time: &str) -> String {
    match humantime::parse_rfc3339(time).map(|time| time.duration_since(SystemTime::now())) {
        Ok(Ok(ahead)) => format!("in {}", rounded(ahead)),
        Ok(Err(behind)) => format!("{} ago", rounded(behind.duration())),
        Err(_) => time.to_owned(),
    }
}

fn rounded(duration: Duration) -> String {
    let seconds = duration.as_secs();
    let (unit, name) = match seconds {
        0..90 => (1, "s"),
        90..5400 => (60, "min"),
        5400..172_800 => (3600, "h"),
        _ => (86_400, "d"),
    };
    format!("{} {name}", (seconds + unit / 2) / unit)
}

/// "1 block", "2 blocks".
pub(crate) fn counted(count: i64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Keeps a text's further lines from passing for lines of ours.
pub(crate) fn indented(text: &str, width: usize) -> String {
    text.replace('\n', &format!("\n{:width$}", ""))
}
