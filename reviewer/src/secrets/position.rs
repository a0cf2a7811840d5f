//! Finds passwords that have no name, by their position in a command, a call or a record.
//!
//! Long options such as `--password` name their value, so `assignment` finds those.

use std::sync::{LazyLock, OnceLock};

use aho_corasick::AhoCorasick;
use regex::bytes::Regex;

use super::assignment::{Role, judge};
use super::{Secret, ahead, compile, leading};

const LONGEST_LINE: usize = 400;

const FIRST_ARGUMENT: &str = r#"^[^(]*\( *["']"#;
const SECOND_ARGUMENT: &str = r#"^[^(]*\((?:\{[^{}]*\}|[^(){},]+), *b?["']"#;
const THIRD_ARGUMENT: &str = r#"^[^(]*\([^(),]+,[^(),]+, *["']"#;

/// A mark, and what stands between its start and the password, or right before the password.
pub(super) const POSITIONS: &[(&str, &str)] = &[
    // Commands
    ("curl ", r#" (?:-u ?|--user[ =])["']?[^\s:]*:["']?"#),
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
    ("ConvertTo-SecureString ", r#"^\S+ (?:-String )?["']"#),
    ("IDENTIFIED ", r#" BY ["']"#),
    ("identified by ", r#" by ["']"#),
    // Calls
    ("login(", SECOND_ARGUMENT),
    ("auth=(", SECOND_ARGUMENT),
    ("auth(", SECOND_ARGUMENT),
    ("Auth(", SECOND_ARGUMENT),
    ("Credential(", SECOND_ARGUMENT),
    ("Credentials(", SECOND_ARGUMENT),
    ("PasswordAuthentication(", SECOND_ARGUMENT),
    ("AuthenticationHeaderValue(", SECOND_ARGUMENT),
    ("jwt.sign(", SECOND_ARGUMENT),
    ("jwt.verify(", SECOND_ARGUMENT),
    ("jwt.encode(", SECOND_ARGUMENT),
    ("jwt.decode(", SECOND_ARGUMENT),
    ("createHmac(", SECOND_ARGUMENT),
    ("Algorithm.HMAC", FIRST_ARGUMENT),
    ("getConnection(", THIRD_ARGUMENT),
    ("mysqli_connect(", THIRD_ARGUMENT),
    ("new PDO(", THIRD_ARGUMENT),
    // A line of `.pgpass`
    (":5432:", r"^:5432:[\w*-]+:[\w*.@-]+:"),
];

static FINDER: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let marks = POSITIONS.iter().map(|position| position.0);
    AhoCorasick::new(marks).expect("the marks are few and short")
});

pub(super) fn find(bytes: &[u8]) -> impl Iterator<Item = Secret> {
    static LEADS: [OnceLock<Regex>; POSITIONS.len()] = [const { OnceLock::new() }; _];
    FINDER.find_iter(bytes).filter_map(|hit| {
        let index = hit.pattern().as_usize();
        let line = ahead(bytes, hit.start(), LONGEST_LINE);
        let line = &line[..memchr::memchr(b'\n', line).unwrap_or(line.len())];
        let lead = LEADS[index].get_or_init(|| compile(POSITIONS[index].1)).find(line)?;
        let is_inside = |byte: u8| byte.is_ascii_graphic() && !b"\"'`\\".contains(&byte);
        let start = hit.start() + lead.end();
        judge(Role::Password, bytes, start..start + leading(&line[lead.end()..], is_inside))
    })
}
