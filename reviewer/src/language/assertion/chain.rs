//! Reads `a.b(c).d e` as a row of names with their arguments.

use super::tokens::{Token, split};

/// How the Ruby methods begin that are given any first argument without parentheses.
const COMMANDS: &[&str] = &["assert", "refute", "must_", "wont_", "should", "eq", "be", "include"];

pub(super) struct Link<'t, 'a> {
    pub(super) name: &'a str,
    /// All that the name is called on, without the dot.
    pub(super) receiver: &'t [Token<'a>],
    pub(super) types: &'t [Token<'a>],
    pub(super) arguments: Vec<&'t [Token<'a>]>,
    /// Whether nothing follows it.
    pub(super) is_last: bool,
}

/// With `has_commands`, arguments need no parentheses.
pub(super) fn links<'t, 'a>(tokens: &'t [Token<'a>], has_commands: bool) -> Vec<Link<'t, 'a>> {
    let mut links = Vec::new();
    let mut rest = tokens;
    while let [first, after @ ..] = rest {
        let receiver = &tokens[..(tokens.len() - rest.len()).saturating_sub(1)];
        rest = after;
        let Token::Word(name) = *first else { continue };
        let mut types: &[Token<'_>] = &[];
        if let [Token::Group('<', inside), after @ ..]
        | [Token::Sign("::"), Token::Group('<', inside), after @ ..] = rest
        {
            (types, rest) = (inside, after);
        }
        let mut arguments: &[Token<'_>] = &[];
        match rest {
            [Token::Group('(', inside), after @ ..]
            | [Token::Sign("!"), Token::Group(_, inside), after @ ..] => {
                (arguments, rest) = (inside, after);
            }
            [next, ..] if has_commands && begins_arguments(name, next) => {
                let end = rest.iter().position(|token| token.is_any(&["do"]));
                (arguments, rest) = rest.split_at(end.unwrap_or(rest.len()));
            }
            _ => {}
        }
        let arguments = split(arguments, &[","]);
        links.push(Link { name, receiver, types, arguments, is_last: rest.is_empty() });
        if has_commands && rest.first().is_some_and(|token| token.is_any(&["do"])) {
            break;
        }
    }
    links
}

fn begins_arguments(name: &str, next: &Token<'_>) -> bool {
    match next {
        Token::Word(_) | Token::Number(_) | Token::Text(_) => true,
        Token::Sign("." | "::") | Token::Group('{', _) => false,
        _ => COMMANDS.iter().any(|command| name.starts_with(command)),
    }
}

/// The name and the value of `name=value` or `name: value`.
pub(super) fn keyword<'t, 'a>(argument: &'t [Token<'a>]) -> Option<(&'a str, &'t [Token<'a>])> {
    match argument {
        [Token::Word(name), Token::Sign("=" | ":"), value @ ..] => Some((name, value)),
        _ => None,
    }
}
