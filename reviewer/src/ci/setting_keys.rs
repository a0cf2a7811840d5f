//! Picks the settings that a table of keys describes out of a file of any format.

use super::words::is_among;
use super::{Sense, Setting, literals, options, shell};
use crate::paths;
use crate::structured::Format;

/// Describes a setting wherever a tool allows it to be written.
///
/// The pattern is a row of words, each with alternatives between bars. They must occur in this
/// order among the parts of the file's name and the keys that lead to a value, with anything
/// between them. Case, dashes and underscores do not count. So `pytest addopts` is found in
/// `pytest.ini`, under `[tool:pytest]` and under `[tool.pytest.ini_options]`. A star is any key.
pub(crate) struct Key(pub(crate) &'static str, pub(crate) Reading);

#[derive(Clone, Copy)]
pub(crate) enum Reading {
    /// Each item of the value is a setting.
    Items(Sense),
    /// A setting when the value is one of these words.
    When(&'static str, Sense),
    /// The value holds this program's command-line options.
    Options(&'static str),
    /// Not a setting, although a later key would match.
    Nothing,
}

pub(crate) fn read_settings(path: &str, text: &str, table: &[Key]) -> Vec<Setting> {
    let name = paths::file_name(path);
    let all_keys = plain(name) + &plain(text);
    let table: Vec<&Key> = table.iter().filter(|key| key.may_be_in(&all_keys)).collect();
    if table.iter().all(|key| matches!(key.1, Reading::Nothing)) {
        return Vec::new();
    }
    let (mut settings, mut options) = (Vec::new(), Vec::new());
    let mut visit = |keys: &[&str], value: &str, line: u32| {
        let written = name.split('.').chain(keys.iter().flat_map(|key| key.split(['.', ':'])));
        let written: Vec<&str> = written.collect();
        let plain: Vec<String> = written.iter().map(|key| plain(key)).collect();
        let found = table.iter().find_map(|&key| Some((key, key.position_in(&plain)?)));
        match found {
            Some((Key(_, Reading::Options(program)), _)) => {
                let words = if value.starts_with("not ") {
                    vec![value.to_owned()]
                } else {
                    shell::split_words(value)
                };
                options.extend(words.into_iter().map(|word| (*program, line, word)));
            }
            Some((key, at)) => key.read(&written[at..].join("."), value, line, &mut settings),
            None => {}
        }
    };
    match format_of(path, text).and_then(|format| format.parse(text).ok()) {
        Some(tree) => tree.visit_scalars(&mut visit),
        None => literals::read(text).iter().for_each(|it| visit(&it.keys, it.text, it.line)),
    }
    // An option and its value may be two items of a list.
    for run in options.chunk_by(|a, b| a.0 == b.0) {
        let words: Vec<String> = run.iter().map(|(_, _, word)| word.clone()).collect();
        settings.extend(options::read_standing(run[0].0, &words, run[0].1));
    }
    settings
}

fn format_of(path: &str, text: &str) -> Option<Format> {
    let is_bare = paths::file_name(path).rfind('.').is_none_or(|dot| dot == 0);
    match Format::of(path) {
        None if is_bare && text.trim_start().starts_with('{') => Some(Format::Json),
        None if is_bare && text.lines().any(|line| line.starts_with('[')) => Some(Format::Ini),
        format => format,
    }
}

fn plain(key: &str) -> String {
    key.chars()
        .filter(|c| !matches!(c, '-' | '_' | '@' | '#'))
        .map(|c| c.to_ascii_lowercase())
        .collect()
}

impl Key {
    fn may_be_in(&self, plain_text: &str) -> bool {
        self.0
            .rsplit(' ')
            .all(|word| word.split('|').any(|it| it == "*" || plain_text.contains(it)))
    }

    /// The index of the key that the pattern's last word matches.
    fn position_in(&self, keys: &[String]) -> Option<usize> {
        let mut keys = keys.iter().enumerate();
        self.0.split(' ').try_fold(0, |_, word| {
            keys.find(|(_, key)| word.split('|').any(|it| it == "*" || it == *key))
                .map(|(index, _)| index)
        })
    }

    fn read(&self, name: &str, value: &str, line: u32, settings: &mut Vec<Setting>) {
        for (line, value) in (line..).zip(value.lines()) {
            match self.1 {
                Reading::Items(sense) => {
                    let separators: &[char] = if value.contains('{') && sense != Sense::Varies {
                        &[]
                    } else {
                        &[',', ';']
                    };
                    let items = value.split(separators).flat_map(|item| match sense {
                        Sense::Varies => item.split(['{', '}', '-']).collect(),
                        _ => vec![item],
                    });
                    let items =
                        items.filter(|item| !item.trim().is_empty() && !item.contains("$("));
                    settings.extend(items.map(|item| Setting::new(sense, name, item, line)));
                }
                Reading::When(words, sense) if is_among(&value.to_ascii_lowercase(), words) => {
                    settings.push(Setting::new(sense, name, value, line));
                }
                _ => {}
            }
        }
    }
}
