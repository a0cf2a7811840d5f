//! Bundler's `Gemfile` and lockfile, and gemspecs. They are programs, read a statement at a time.

use super::{Facts, Kind, Reader, code_lines, lockfile, quoted, read_script, without_credentials};
use crate::paths;

pub(super) fn reader(_: &str, name: &str) -> Option<Reader> {
    let is_program = matches!(name, "gemfile" | "gems.rb")
        || matches!(paths::extension(name), "gemfile" | "gemspec");
    Some(match name {
        "gemfile.lock" | "gems.locked" => |text, facts| {
            lockfile::read(text, &["remote"], Kind::UsualRegistry, facts);
            Ok(())
        },
        "extconf.rb" => read_script,
        _ if is_program => |text, facts| {
            add_statements(text, facts);
            Ok(())
        },
        _ => return None,
    })
}

fn add_statements(text: &str, facts: &mut Facts) {
    let mut lines = code_lines(text, "#")
        .map(|(number, line)| (number, line.split(" # ").next().unwrap_or(line).trim_end()));
    while let Some((number, first)) = lines.next() {
        let mut statement = first.to_owned();
        while statement.ends_with([',', '('])
            && let Some((_, more)) = lines.next()
        {
            statement.push_str(more);
        }
        let Some(subject) = quoted(&statement).next() else { continue };
        let callee = statement.split([' ', '(', '"', '\'']).next().unwrap_or_default();
        match callee.rsplit('.').next().unwrap_or(callee) {
            "source" => facts.registry(Kind::UsualRegistry, subject, number),
            "git" | "github" => {
                facts.add(Kind::Source, "a group of gems", &without_credentials(subject), number);
            }
            "extensions" => facts.add(Kind::Script, "extensions", subject, number),
            "gem" | "add_dependency" | "add_runtime_dependency" | "add_development_dependency" => {
                add_gem(subject, &statement, number, facts);
            }
            _ => {}
        }
    }
}

fn add_gem(name: &str, statement: &str, line: u32, facts: &mut Facts) {
    let option = |key: &str| {
        let mut arguments =
            statement.split(',').skip(1).map(|it| it.trim_start_matches([' ', ':']));
        let value = arguments.find_map(|it| it.strip_prefix(key)?.strip_prefix([':', ' ', '=']))?;
        Some(quoted(value).next().unwrap_or(value.trim()))
    };
    let is_version = |it: &&str| it.starts_with(|c: char| c.is_ascii_digit() || "<>=~".contains(c));
    if let Some(place) = ["git", "github", "gist", "source"].into_iter().find_map(option) {
        let revision = ["ref", "tag", "branch"].into_iter().find_map(option);
        let source = [Some(place), revision].into_iter().flatten().collect::<Vec<_>>().join("#");
        facts.package(name, Kind::Source, &without_credentials(&source), line);
    } else if option("path").is_none() {
        match quoted(statement).nth(1).filter(is_version) {
            None | Some(">= 0") => facts.package(name, Kind::Unbounded, "", line),
            Some(version) => facts.package(name, Kind::Bounded, version, line),
        }
    }
}
