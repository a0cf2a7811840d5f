//! The calls that declare tests and suites, with their modifiers, options and aliases.

use super::{JavaScript, arguments, callee_name, is_function, parse_condition};
use crate::inventory::{Condition, Criterion, Hindrance, HindranceKind, Role, naming, one_line};
use crate::language::construct::{Construct, Declaration};
use crate::language::syntax::Syntax;
use crate::language::walker::running_rows;

/// Longer chains of modifiers than any runner has.
const LONGEST_CHAIN: usize = 8;

/// A function that declares tests, with the modifiers that were applied to it.
#[derive(Clone, Default)]
pub(super) struct Declarer {
    is_suite: bool,
    is_focused: bool,
    /// Whether the runner counts the test's assertions, so that even a constant one is a check.
    has_plan: bool,
    hindrances: Vec<(HindranceKind, Condition)>,
    cases: Vec<String>,
}

impl JavaScript {
    /// Remembers what `name` stands for, if `value` declares tests. It may be a pattern.
    pub(super) fn note_alias(&mut self, name: Syntax<'_>, value: Syntax<'_>) {
        let Some(declarer) = self.declarer(value, 0) else { return };
        if name.kind() == "identifier" {
            self.aliases.insert(name.text().to_owned(), declarer);
            return;
        }
        for part in name.parts().filter(|_| name.kind() == "object_pattern") {
            let [key, alias] = ["key", "value"].map(|it| part.field(it).unwrap_or(part).text());
            self.aliases.extend(declarer.clone().modified(key).map(|it| (alias.to_owned(), it)));
        }
    }

    /// A call that declares a test or a suite.
    pub(super) fn declaration<'t>(&self, call: Syntax<'t>) -> Option<Construct<'t>> {
        let callee = call.field("function")?;
        let known = self.declarer(callee, 0);
        let is_guess = known.is_none();
        let mut declarer = known.or_else(|| Declarer::homemade(callee))?;
        let mut arguments: Vec<_> = arguments(call).collect();
        // Deno takes one object, with the name and the function among the options.
        if let [options] = arguments[..] {
            let option = |key| options.parts().find(|it| it.text().starts_with(key));
            let values =
                ["name:", "fn"].map(|key| option(key).map(|it| it.field("value").unwrap_or(it)));
            arguments.splice(..0, values.into_iter().flatten());
        }
        let (&title, rest) = arguments.split_first()?;
        let has_title = matches!(title.kind(), "string" | "template_string");
        let is_function = |it: &Syntax<'_>| is_function(it) || it.kind() == "method_definition";
        let callback = arguments.iter().copied().find(is_function).or_else(|| {
            rest.iter().copied().rfind(|it| matches!(it.kind(), "identifier" | "call_expression"))
        });
        let is_inline = callback.as_ref().is_some_and(is_function);
        if is_guess && !(is_inline && has_title) {
            return None;
        }
        // `pattern.test(text)` and `test.skip(condition, reason)` declare nothing.
        let is_subtest = callee.field("property").is_some_and(|it| it.text() == "test");
        if !is_inline && (is_subtest || !has_title) {
            return None;
        }

        let options = arguments.iter().filter(|argument| argument.kind() == "object");
        options
            .flat_map(|it| it.parts())
            .for_each(|option| self.apply_option(option, &mut declarer));
        if callback.is_none() && declarer.hindrances.is_empty() {
            declarer.hindrances.push((HindranceKind::Skipped, Condition::always()));
        }

        let name = match title.kind() {
            _ if has_title => title.text().get(1..title.text().len() - 1)?,
            _ if is_function(&title) => "(unnamed)",
            _ => title.text(),
        };
        let body = callback.and_then(|it| if is_inline { it.field("body") } else { Some(it) });
        let hindrances = (declarer.hindrances.into_iter()).map(|(kind, when)| Hindrance {
            kind,
            when,
            line: call.line(),
        });
        let declaration = Declaration {
            is_focused: declarer.is_focused,
            ..Declaration::new(name, call, body).hindered_by(hindrances.collect())
        };
        Some(if declarer.is_suite {
            Construct::Group { declaration, role: Role::Support, is_test_code: true }
        } else {
            Construct::Test {
                declaration,
                cases: declarer.cases,
                criterion: if is_inline && !declarer.has_plan {
                    Criterion::Body
                } else {
                    Criterion::Elsewhere
                },
            }
        })
    }

    /// Reads `skip: …`, `todo: …` or `only: …` in an object of options.
    fn apply_option(&self, option: Syntax<'_>, declarer: &mut Declarer) {
        let key = option.field("key").unwrap_or(option).text();
        let value = option.field("value").unwrap_or(option);
        let when = parse_condition(value.field("condition").unwrap_or(value).text());
        match key.trim_matches(['"', '\'']) {
            "skip" | "ignore" => declarer.hindrances.push((HindranceKind::Skipped, when)),
            "todo" | "fails" => declarer.hindrances.push((HindranceKind::ExpectedToFail, when)),
            "only" => declarer.is_focused |= !when.is_never(),
            "plan" => declarer.has_plan = true,
            _ => {}
        }
    }

    /// Reads an expression such as `it`, `test.concurrent.skip` or `describe.each(rows)`.
    fn declarer(&self, node: Syntax<'_>, depth: usize) -> Option<Declarer> {
        let inner = |node| (depth < LONGEST_CHAIN).then(|| self.declarer(node, depth + 1))?;
        match node.kind() {
            "identifier" => {
                self.aliases.get(node.text()).cloned().or_else(|| Declarer::named(node.text()))
            }
            "parenthesized_expression" => inner(node.parts().next()?),
            "ternary_expression" => {
                let condition = parse_condition(node.field("condition")?.text());
                let (yes, no) =
                    (inner(node.field("consequence")?)?, inner(node.field("alternative")?)?);
                let under = |declarer: &Declarer, guard: &Condition| {
                    declarer
                        .hindrances
                        .iter()
                        .map(|(kind, when)| (*kind, when.and(guard)))
                        .collect()
                };
                let hindrances: [Vec<_>; 2] =
                    [under(&yes, &condition), under(&no, &condition.not())];
                Some(Declarer { hindrances: hindrances.concat(), ..yes })
            }
            "member_expression" | "subscript_expression" => {
                let (object, property) = (node.field("object")?, node.parts().last()?);
                let modifier = property.text().trim_matches(['"', '\'']);
                match inner(object) {
                    Some(declarer) => declarer.modified(modifier),
                    None if object.kind() == "identifier" && modifier == "test" => {
                        Some(Declarer::default())
                    }
                    None if matches!(object.text(), "QUnit" | "tap") => match modifier {
                        "module" => Declarer::named("describe"),
                        _ => Declarer::default().modified(modifier),
                    },
                    None => None,
                }
            }
            "call_expression" => {
                let callee = node.field("function")?;
                let mut declarer = inner(callee.field("object")?)?;
                let argument = arguments(node).next();
                let condition = || argument.map(|it| parse_condition(it.text()));
                match callee_name(callee) {
                    "skipIf" => declarer.hindrances.push((HindranceKind::Skipped, condition()?)),
                    "failingIf" | "todoIf" => {
                        declarer.hindrances.push((HindranceKind::ExpectedToFail, condition()?));
                    }
                    "extend" => {}
                    "runIf" | "if" => {
                        declarer.hindrances.push((HindranceKind::Skipped, condition()?.not()));
                    }
                    "each" | "for" => declarer.cases = rows(node.field("arguments")?),
                    _ => return None,
                }
                Some(declarer)
            }
            _ => None,
        }
    }
}

impl Declarer {
    fn named(name: &str) -> Option<Self> {
        let suite = Self { is_suite: true, ..Self::default() };
        match name {
            "it" | "test" | "specify" => Some(Self::default()),
            "describe" | "suite" | "context" => Some(suite),
            "xit" | "xtest" | "xspecify" => Self::default().modified("skip"),
            "xdescribe" | "xcontext" => suite.modified("skip"),
            "fit" => Self::default().modified("only"),
            "fdescribe" => suite.modified("only"),
            _ => None,
        }
    }

    /// A project's own wrapper, such as `itOnLinux` or `describeIf(online)`, from another file.
    fn homemade(callee: Syntax<'_>) -> Option<Self> {
        const CONDITIONS: &[&str] =
            &["conditional", "if", "maybe", "on", "only", "skip", "unless", "when"];
        let name = callee.field("function").unwrap_or(callee);
        let name = Some(name.text()).filter(|_| name.kind() == "identifier")?;
        let is_suite = naming::has_word(name, &["describe"]);
        let is_declarer = is_suite || naming::has_word(name, &["it", "test"]);
        (is_declarer && naming::has_word(name, CONDITIONS)).then(|| {
            let when = Condition::opaque(&format!("{} says so", callee.text()));
            Self { is_suite, hindrances: vec![(HindranceKind::Skipped, when)], ..Self::default() }
        })
    }

    fn modified(mut self, modifier: &str) -> Option<Self> {
        match modifier {
            "skip" | "todo" | "fixme" | "ignore" => {
                self.hindrances.push((HindranceKind::Skipped, Condition::always()));
            }
            "failing" | "fails" | "fail" => {
                self.hindrances.push((HindranceKind::ExpectedToFail, Condition::always()));
            }
            "only" => self.is_focused = true,
            "describe" | "suite" => self.is_suite = true,
            "concurrent" | "sequential" | "serial" | "parallel" | "it" | "test" => {}
            _ => return None,
        }
        Some(self)
    }
}

/// The rows that `each` is given, as an array or as a template with a line of headings.
fn rows(arguments: Syntax<'_>) -> Vec<String> {
    if arguments.kind() == "template_string" {
        let lines = arguments.unquoted().lines().map(one_line);
        return lines.filter(|line| !line.is_empty()).skip(1).collect();
    }
    let table = arguments.parts().next().map(|it| match it.kind() {
        "as_expression" => it.parts().next().unwrap_or(it),
        _ => it,
    });
    running_rows(table.filter(|it| it.kind() == "array").into_iter().flat_map(Syntax::parts))
}
