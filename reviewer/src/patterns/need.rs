//! What a rule asks of a value, beyond its syntax, before a match counts.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};
use serde::Deserialize;
use tree_sitter::Node;

use super::bindings::Bindings;
use super::flow::{self, Origin, Value};

/// A literal that begins an SQL statement or one of its clauses. Lower case needs more of the
/// statement, since "select a file from" is also English.
static SQL: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?x) (?: ["'`{(\[] | ^ ) \s* (?:
          (?: WITH \s .* )? SELECT \s .* \b FROM \b
        | INSERT \s+ (?: OR \s+ \w+ \s+ )? INTO \s | UPDATE \s .* \b SET \s | DELETE \s+ FROM \s
        | DROP \s+ (?: TABLE | DATABASE ) \s | ORDER \s+ BY \s | VALUES \s* \(
        | (?: WHERE | AND ) \s+ [\w.]+ \s* (?: [=<>] | != | I?LIKE \b | IN \b )
        | select \s+ \* \s+ from \s | select \s .* \s from \s .* \s (?: where | order \s by ) \s
        | insert \s+ into \s+ \S+ \s* (?: \( | values ) | delete \s+ from \s+ \S+ \s+ where \s
        | update \s+ \S+ \s+ set \s+ \w+ \s* = )"#;
    let mut builder = RegexBuilder::new(pattern);
    builder.unicode(false).dot_matches_new_line(true).build().expect("the pattern is valid")
});

/// SQL that goes on with a value: after a comparison, in a row, or in quotes in a list.
const VALUE_PLACE: &str = r#"(?:
      (?: = | [^=-]> | < | \b (?: i?like | between ) ) \s* (?: \\?['"] %* )?
    | \b values \s* \( [^)]* | \b in \s* \( \s* \\?' )"#;

/// A value's place that is filled by interpolation or by joining strings.
static JOINED_VALUE: LazyLock<Regex> =
    LazyLock::new(|| value_place(r#"[$\#]? \{ | ["'`] \s* (?: \+ | << | \) \s* \. append )"#));

/// One that is filled by `printf`. Without such a call, `%s` is a parameter of the query.
static FORMATTED_VALUE: LazyLock<Regex> = LazyLock::new(|| value_place(r"% (?: \(\w+\) )? [sv]"));

fn value_place(gap: &str) -> Regex {
    Regex::new(&format!("(?isx-u) {VALUE_PLACE} (?: {gap} )")).expect("the pattern is valid")
}

/// The part of a match that a [`Need`] is about.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Subject {
    #[default]
    Match,
    FirstArgument,
    LastArgument,
    AnyArgument,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Need {
    /// Anything but a constant.
    Variable,
    /// Text put together from something that is not constant, or a request's input.
    Built,
    /// Built, and worded as SQL.
    Sql,
    /// A request's input, in a function that does not check where the path leads.
    RequestPath,
}

impl Need {
    /// Whether a match can meet the need at all, by a test that is cheaper than [`Self::met_by`].
    pub(super) fn is_possible(self, source: &str) -> bool {
        self != Self::Sql || SQL.is_match(source.as_bytes())
    }

    /// Whether a match is most likely harmless.
    ///
    /// Names and clauses of SQL cannot be parameters, so careful code joins them in as well.
    pub(super) fn is_customary(self, source: &str, origin: Origin) -> bool {
        const FORMATTERS: &[&str] = &["printf(", "format(", "formatted(", "\" %", "' %"];
        let is_formatted = || FORMATTERS.iter().any(|it| source.contains(it));
        self == Self::Sql
            && origin != Origin::Request
            && !JOINED_VALUE.is_match(source.as_bytes())
            && !(is_formatted() && FORMATTED_VALUE.is_match(source.as_bytes()))
    }

    /// Where the subject's value comes from, if it meets the need.
    pub(super) fn met_by<'t>(
        self,
        subject: Subject,
        node: Node<'t>,
        text: &'t str,
        bindings: &Bindings<'t>,
    ) -> Option<Origin> {
        let nodes = match subject {
            Subject::Match => vec![node],
            Subject::FirstArgument => flow::arguments(node).into_iter().take(1).collect(),
            Subject::LastArgument => flow::arguments(node).pop().into_iter().collect(),
            Subject::AnyArgument => flow::arguments(node),
        };
        let values = nodes.into_iter().map(|node| flow::trace(node, text, bindings));
        let Value { origin, is_built } = values.fold(Value::default(), Value::or);
        let is_met = match self {
            Self::Variable => origin > Origin::Constant,
            Self::Built => is_built || origin == Origin::Request,
            Self::Sql => is_built,
            Self::RequestPath => {
                origin == Origin::Request && !bindings.is_path_confined_at(node.start_byte())
            }
        };
        is_met.then_some(origin)
    }
}
