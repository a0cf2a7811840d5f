//! Finds passwords that a program takes behind a short option, as in `curl -u user:password`.
//!
//! Long options such as `--password` name their value, so `assignment` finds those.

use std::sync::{LazyLock, OnceLock};

use aho_corasick::AhoCorasick;
use regex::bytes::Regex;

use super::assignment::{Role, judge};
use super::{Secret, ahead, compile, leading};

const LONGEST_COMMAND: usize = 400;

/// How a command begins, and what stands right before its password.
pub(super) const COMMANDS: &[(&str, &str)] = &[
    ("curl ", r#" (?:-u ?|--user[ =])["']?[^\s:]*:"#),
    ("mysql", r#" -p["']?"#),
    ("mariadb", r#" -p["']?"#),
    ("mongo", r#" -p +["']?"#),
    ("sshpass ", r#" -p *["']?"#),
    (" login ", r#" -p +["']?"#),
    ("redis-cli ", r#" -a +["']?"#),
    ("sqlcmd ", r#" -P *["']?"#),
    ("ldap", r#" -w +["']?"#),
    ("twine ", r#" -p +["']?"#),
    ("openssl ", r#" ["']?pass:"#),
    ("IDENTIFIED ", r#" BY ["']"#),
    ("identified by ", r#" by ["']"#),
];

static FINDER: LazyLock<AhoCorasick> = LazyLock::new(|| {
    AhoCorasick::new(COMMANDS.iter().map(|command| command.0)).expect("the names are few and short")
});

pub(super) fn find(bytes: &[u8]) -> impl Iterator<Item = Secret> {
    static OPTIONS: [OnceLock<Regex>; COMMANDS.len()] = [const { OnceLock::new() }; _];
    FINDER.find_iter(bytes).filter_map(|hit| {
        let index = hit.pattern().as_usize();
        let line = ahead(bytes, hit.start(), LONGEST_COMMAND);
        let line = &line[..memchr::memchr(b'\n', line).unwrap_or(line.len())];
        let option = OPTIONS[index].get_or_init(|| compile(COMMANDS[index].1)).find(line)?;
        let is_inside = |byte: u8| byte.is_ascii_graphic() && !b"\"'`\\".contains(&byte);
        let start = hit.start() + option.end();
        judge(Role::Password, bytes, start..start + leading(&line[option.end()..], is_inside))
    })
}
