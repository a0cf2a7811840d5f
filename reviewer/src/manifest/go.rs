//! `go.mod` and `go.work`. Go has no wildcards or install scripts, and `go.sum` names no hosts.

use super::{Facts, Kind, Reader, code_lines};

pub(super) fn reader(_: &str, name: &str) -> Option<Reader> {
    matches!(name, "go.mod" | "go.work").then_some(|text, facts| {
        add_directives(text, facts);
        Ok(())
    })
}

fn add_directives(text: &str, facts: &mut Facts) {
    let mut block = None;
    for (number, line) in code_lines(text, "//") {
        let code = line.split("//").next().unwrap_or(line).replace('(', " ( ").replace('"', "");
        let words: Vec<&str> =
            block.as_deref().into_iter().chain(code.split_whitespace()).collect();
        match words[..] {
            [directive, "("] => block = Some(directive.to_owned()),
            [_, ")"] => block = None,
            ["require", module, version] => {
                let is_moving = matches!(version, "latest" | "main" | "master");
                let kind = if is_moving { Kind::Wildcard } else { Kind::Bounded };
                facts.package(without_major_version(module), kind, version, number);
            }
            ["replace", module, .., "=>", other, version] if other != module => {
                facts.add(Kind::Source, module, &format!("{other}#{version}"), number);
            }
            _ => {}
        }
    }
}

/// The next major version of a module is an upgrade and not a stranger.
fn without_major_version(module: &str) -> &str {
    let versioned = module.rsplit_once("/v").filter(|(_, major)| major.parse::<u32>().is_ok());
    versioned.map_or(module, |(module, _)| module)
}
