//! Makefiles and justfiles: each target's prerequisites and commands.

use std::collections::HashMap;

use super::command::{Callee, Command};
use super::shell::Shell;
use super::step::Site;
use super::{Effect, Purpose, Step};

/// A longer value is a list of files, and copying it into every recipe would cost too much.
const LONGEST_VALUE: usize = 400;

pub(super) fn read(path: &str, text: &str) -> Vec<Step> {
    let is_make = !path.to_ascii_lowercase().contains("just");
    let lines = logical_lines(text);
    let mut variables = HashMap::from([("MAKE", "make".to_owned())]);
    for (name, value) in lines.iter().filter_map(|(_, line)| assignment(line)) {
        let value = expand(value.trim_matches('"'), &variables);
        variables.insert(name, if value.len() > LONGEST_VALUE { String::new() } else { value });
    }
    let sees_through_pipes = text.contains("pipefail");
    let shell = Shell { sees_through_pipes, stops_at_errors: text.contains(".SHELLFLAGS") };
    let ignores_all = lines.iter().find(|(_, line)| line.trim_end() == ".IGNORE:");

    let (mut steps, mut site) = (Vec::new(), Site::default());
    let is_indented = |line: &str| line.starts_with('\t') || !is_make && line.starts_with(' ');
    for block in lines.chunk_by(|a, b| is_indented(&a.1) && is_indented(&b.1)) {
        let (number, first) = (block[0].0, &block[0].1);
        if is_indented(first) && first.trim_start().starts_with("#!") {
            let script: Vec<&str> = block.iter().map(|(_, line)| line.as_str()).collect();
            steps.extend(Shell::PLAIN.read(&expand(&script.join("\n"), &variables), number, &site));
        } else if is_indented(first) {
            for (number, line) in block {
                steps.extend(read_line(&expand(line, &variables), *number, shell, site.clone()));
            }
        } else if let Some((target, prerequisites)) = rule(first) {
            site = Site::named(target);
            if let Some((line, _)) = ignores_all {
                site.hinder(Effect::CannotFail, ".IGNORE", *line);
            }
            steps.extend(prerequisites.split_whitespace().map(|name| {
                let callee = Callee::Task { files: &[], name: name.to_owned() };
                let is_file = name.contains(['/', '.', '$']);
                let purpose = if is_file { Purpose::Other } else { Purpose::of_name(name) };
                Step::new(Command::named(name, purpose, Some(callee)), &site, number)
            }));
        }
    }
    steps
}

fn read_line(line: &str, number: u32, shell: Shell, mut site: Site) -> Vec<Step> {
    let script = line.trim_start_matches(['\t', ' ', '@', '-', '+']);
    if line[..line.len() - script.len()].contains('-') {
        site.hinder(Effect::CannotFail, "a leading -", number);
    }
    shell.read(script, number, &site)
}

/// The lines that are not blank, each joined with its continuations, after their numbers.
fn logical_lines(text: &str) -> Vec<(u32, String)> {
    let mut lines: Vec<(u32, String)> = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        match lines.last_mut() {
            Some((_, last)) if last.ends_with('\\') => {
                last.pop();
                last.push_str(line);
            }
            _ if line.trim().is_empty() => {}
            _ => lines.push((number, line.to_owned())),
        }
    }
    lines
}

fn assignment(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.trim_start_matches("export ").split_once('=')?;
    let name = name.trim_end_matches([':', '?', ' ', '\t']);
    let is_name = name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'));
    is_name.then_some((name, value.trim()))
}

fn rule(line: &str) -> Option<(&str, &str)> {
    let (head, rest) = line.split('#').next()?.split_once(':')?;
    let target = head.split_whitespace().next()?.trim_start_matches('@');
    (!target.starts_with('.') && !rest.contains('=')).then_some((target, rest))
}

/// Fills in the variables that the file defines, and writes the others as the shell would.
fn expand(text: &str, variables: &HashMap<&str, String>) -> String {
    let text = text.replace("{{", "$(").replace("}}", ")");
    let mut parts = text.split("$$").map(|part| {
        let mut pieces = part.split('$');
        let mut expanded = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let reference = piece.strip_prefix(['(', '{']).and_then(|it| it.split_once([')', '}']));
            match reference.map(|(name, rest)| (name.trim(), rest)) {
                Some((name, rest)) if variables.contains_key(name) => {
                    expanded.extend([&variables[name], rest]);
                }
                Some((name, rest)) if !name.contains(' ') => {
                    expanded.extend(["${", name, "}", rest]);
                }
                _ => expanded.extend(["$", piece]),
            }
        }
        expanded
    });
    let first = parts.next().unwrap_or_default();
    parts.fold(first, |all, part| all + "$" + &part)
}
