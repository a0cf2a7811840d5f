//! Writes a diff in the format of `git diff --full-index`, masked and printable.
//!
//! What that format cannot say goes on `#` lines between files, which `git apply` skips.

use std::fmt;

use git2::Oid;
use holdbay_reviewer::change::{Entry, FileChange, Mode};
use holdbay_reviewer::secrets;
use holdbay_reviewer::text::is_hidden;

use super::{Body, Comparison, Line, LineEnding, LineKind, Note};
use crate::Result;

pub(super) fn write(comparison: &Comparison<'_>) -> Result<String> {
    let mut text = String::new();
    for file in &comparison.change.files {
        let body = comparison.plain_body(file)?;
        if is_replaced_by_another_kind(file, &body) {
            let deleted = FileChange { old: file.old.clone(), new: None };
            let added = FileChange { old: None, new: file.new.clone() };
            for file in [&deleted, &added] {
                text += &Section { file, body: &comparison.plain_body(file)? }.to_string();
            }
        } else {
            text += &Section { file, body: &body }.to_string();
        }
    }
    Ok(text)
}

/// One section cannot turn a file into a link, or show the text that replaces a binary.
fn is_replaced_by_another_kind(file: &FileChange, body: &Body) -> bool {
    let (Some(old), Some(new)) = (&file.old, &file.new) else { return false };
    let is_special = |entry: &Entry| matches!(entry.mode, Mode::Symlink | Mode::Submodule);
    (old.mode != new.mode && (is_special(old) || is_special(new)))
        || (is_opaque(body) && !body.hunks.is_empty())
}

fn is_opaque(body: &Body) -> bool {
    body.notes.iter().any(|note| matches!(note, Note::Binary { .. } | Note::TooLarge { .. }))
}

struct Section<'a> {
    file: &'a FileChange,
    body: &'a Body,
}

impl fmt::Display for Section<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { file, body } = self;
        for note in &body.notes {
            if !matches!(note, Note::Empty | Note::Submodule { .. }) {
                writeln!(f, "# {}: {note}", file.display_path())?;
            }
        }
        write_header(f, file)?;

        let id = |entry: &Option<Entry>| entry.as_ref().map_or(Oid::ZERO_SHA1, |entry| entry.id);
        if id(&file.old) == id(&file.new) {
            return Ok(());
        }
        write!(f, "index {}..{}", id(&file.old), id(&file.new))?;
        match (&file.old, &file.new) {
            (Some(old), Some(new)) if old.mode == new.mode => writeln!(f, " {}", octal(new.mode))?,
            _ => writeln!(f)?,
        }
        self.write_contents(f)
    }
}

impl Section<'_> {
    fn write_contents(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |prefix, entry: &Option<Entry>| {
            entry.as_ref().map_or_else(|| "/dev/null".to_owned(), |entry| quoted(prefix, entry))
        };
        let (old_name, new_name) = (name("a/", &self.file.old), name("b/", &self.file.new));
        if is_opaque(self.body) {
            return writeln!(f, "Binary files {old_name} and {new_name} differ");
        }
        let names = format!("--- {old_name}\n+++ {new_name}");
        if let [Note::Submodule { old, new }] = self.body.notes[..] {
            let range = |is_present| if is_present { "1" } else { "0,0" };
            writeln!(f, "{names}\n@@ -{} +{} @@", range(old.is_some()), range(new.is_some()))?;
            old.iter().try_for_each(|commit| writeln!(f, "-Subproject commit {commit}"))?;
            new.iter().try_for_each(|commit| writeln!(f, "+Subproject commit {commit}"))?;
        } else if !self.body.hunks.is_empty() {
            writeln!(f, "{names}")?;
        }
        for hunk in &self.body.hunks {
            writeln!(f, "{hunk}")?;
            hunk.lines.iter().try_for_each(|line| write_line(f, line))?;
        }
        Ok(())
    }
}

fn write_header(f: &mut fmt::Formatter<'_>, file: &FileChange) -> fmt::Result {
    let (old, new) = (file.old.as_ref(), file.new.as_ref());
    let Some((from, to)) = old.or(new).zip(new.or(old)) else { return Ok(()) };
    writeln!(f, "diff --git {} {}", quoted("a/", from), quoted("b/", to))?;
    if old.is_none() {
        writeln!(f, "new file mode {}", octal(to.mode))?;
    } else if new.is_none() {
        writeln!(f, "deleted file mode {}", octal(from.mode))?;
    } else if from.mode != to.mode {
        writeln!(f, "old mode {}\nnew mode {}", octal(from.mode), octal(to.mode))?;
    }
    if from.path != to.path {
        writeln!(f, "rename from {}\nrename to {}", quoted("", from), quoted("", to))?;
    }
    Ok(())
}

fn write_line(f: &mut fmt::Formatter<'_>, line: &Line) -> fmt::Result {
    f.write_str(match line.kind {
        LineKind::Context => " ",
        LineKind::Added => "+",
        LineKind::Removed => "-",
    })?;
    line.spans.iter().try_for_each(|span| write!(f, "{span}"))?;
    f.write_str(match line.ending {
        LineEnding::Lf => "\n",
        // Right before a newline, a carriage return cannot overwrite anything.
        LineEnding::CrLf => "\r\n",
        LineEnding::Missing => "\n\\ No newline at end of file\n",
    })
}

/// A path as git reads it back: in C's quotes if it holds anything awkward.
fn quoted(prefix: &str, entry: &Entry) -> String {
    let is_awkward = |c: char| is_hidden(c) || "\"\\\t\n".contains(c);
    if !secrets::locate(&String::from_utf8_lossy(&entry.path)).is_empty() {
        return format!("{prefix}{}", entry.display_path());
    }
    match str::from_utf8(&entry.path) {
        Ok(path) if !path.contains(is_awkward) => format!("{prefix}{path}"),
        _ => {
            let escape = |&byte: &u8| match byte {
                b'"' | b'\\' => format!("\\{}", char::from(byte)),
                b' '..=b'~' => char::from(byte).to_string(),
                _ => format!("\\{byte:03o}"),
            };
            format!("\"{prefix}{}\"", entry.path.iter().map(escape).collect::<String>())
        }
    }
}

fn octal(mode: Mode) -> &'static str {
    match mode {
        Mode::File => "100644",
        Mode::Executable => "100755",
        Mode::Symlink => "120000",
        Mode::Submodule => "160000",
    }
}
