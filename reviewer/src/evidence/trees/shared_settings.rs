//! Splices the tests' part of a manifest that also describes the code.
//!
//! Dependencies stay with the code, even those for tests, or the lockfile would no longer fit.

use serde_json::{Map, Value};

use super::Split;

/// Paths of keys. A final `*` stands for any ending.
type Keys = &'static [&'static [&'static str]];

#[rustfmt::skip]
const PACKAGE_JSON: Keys = &[
    &["scripts", "test*"], &["scripts", "pretest*"], &["scripts", "posttest*"], &["ava"], &["c8"],
    &["jest*"], &["mocha"], &["nyc"], &["tap"],
];
const PYPROJECT_TOML: Keys = &[&["tool", "pytest"], &["tool", "coverage"], &["tool", "tox"]];
#[rustfmt::skip]
const CARGO_TOML: Keys = &[
    &["test"], &["profile", "test"], &["package", "autotests"], &["lib", "test"], &["lib", "doctest"],
    &["lib", "harness"],
];
const SETUP_CFG_SECTIONS: &[&str] = &["[tool:pytest]", "[coverage:", "[tox:", "[testenv"];

pub(super) fn is_shared(name: &str) -> bool {
    matches!(name, "Cargo.toml" | "package.json" | "pyproject.toml" | "setup.cfg")
}

/// `None` if the file is no such manifest.
pub(super) fn split(name: &str, old: &str, new: &str) -> Option<Split> {
    let split = match name {
        "package.json" => split_tables::<Json>(PACKAGE_JSON, old, new),
        "pyproject.toml" => split_tables::<Toml>(PYPROJECT_TOML, old, new),
        "Cargo.toml" => split_tables::<Toml>(CARGO_TOML, old, new),
        "setup.cfg" => Some(split_sections(old, new)),
        _ => return None,
    };
    Some(split.unwrap_or(Split::Inseparable))
}

trait Format {
    fn read(text: &str) -> Option<Value>;
    fn write(value: &Value) -> Option<String>;
}

struct Json;

impl Format for Json {
    fn read(text: &str) -> Option<Value> {
        serde_json::from_str(text).ok()
    }

    fn write(value: &Value) -> Option<String> {
        serde_json::to_string_pretty(value).ok()
    }
}

struct Toml;

impl Format for Toml {
    fn read(text: &str) -> Option<Value> {
        toml::from_str(text).ok()
    }

    fn write(value: &Value) -> Option<String> {
        toml::to_string(value).ok()
    }
}

fn split_tables<F: Format>(keys: Keys, old: &str, new: &str) -> Option<Split> {
    let (old, new) = (F::read(old)?, F::read(new)?);
    let with_tests_of = |code: &Value, tests: &Value| {
        let mut mixed = code.as_object()?.clone();
        for path in keys {
            graft(&mut mixed, tests.as_object(), path);
        }
        Some(Value::Object(mixed))
    };
    let (old_tests, new_tests) = (with_tests_of(&new, &old)?, with_tests_of(&old, &new)?);
    Some(if old_tests == new {
        Split::Code
    } else if old_tests == old {
        Split::Tests
    } else {
        Split::Both { old_tests: F::write(&old_tests)?, new_tests: F::write(&new_tests)? }
    })
}

/// Makes `table` have what `source` has at a path of keys, even if that is nothing.
fn graft(table: &mut Map<String, Value>, source: Option<&Map<String, Value>>, path: &[&str]) {
    match path {
        [] => {}
        [pattern] => {
            let matches = |key: &str| {
                pattern.strip_suffix('*').map_or(key == *pattern, |start| key.starts_with(start))
            };
            table.retain(|key, _| !matches(key));
            let taken = source.into_iter().flatten().filter(|(key, _)| matches(key));
            table.extend(taken.map(|(key, value)| (key.clone(), value.clone())));
        }
        [key, rest @ ..] => {
            let source = source.and_then(|source| source.get(*key)?.as_object());
            let before = table.get(*key).and_then(Value::as_object).cloned().unwrap_or_default();
            let mut inner = before.clone();
            graft(&mut inner, source, rest);
            if inner.is_empty() && !before.is_empty() && source.is_none() {
                table.shift_remove(*key);
            } else if inner != before {
                table.insert((*key).to_owned(), inner.into());
            }
        }
    }
}

fn split_sections(old: &str, new: &str) -> Split {
    let [(old_code, old_tests), (new_code, new_tests)] = [old, new].map(|text| {
        let (mut code, mut tests, mut is_for_tests) = (String::new(), String::new(), false);
        for line in text.lines() {
            if line.starts_with('[') {
                is_for_tests = SETUP_CFG_SECTIONS.iter().any(|start| line.starts_with(start));
            }
            let part = if is_for_tests { &mut tests } else { &mut code };
            part.extend([line, "\n"]);
        }
        (code, tests)
    });
    if old_tests.trim() == new_tests.trim() {
        Split::Code
    } else if old_code.trim() == new_code.trim() {
        Split::Tests
    } else {
        Split::Both { old_tests: new_code + &old_tests, new_tests: old_code + &new_tests }
    }
}
