//! Notes where assertions stand in a body: under which conditions, and inside which handlers.

use std::borrow::Cow;
use std::ops::Range;

use crate::inventory::assertion::{Form, Guard, Setting};
use crate::inventory::{Assertion, Snippet, Strength};
use crate::language::syntax::Syntax;

/// The end of a longer assertion is not read.
const LONGEST_CODE: usize = 4000;
const LONGEST_CHAIN: usize = 16;
/// Macros are not searched for assertions below this depth of brackets.
const DEEPEST_MACRO: usize = 32;
/// Each assertion copies the guards around it, so their number needs a bound.
const MOST_GUARDS: usize = 8;
/// How far above a body its `#[should_panic]` is looked for, in lines.
const ATTRIBUTE_REACH: usize = 8;
#[rustfmt::skip]
const BRANCHES: &[&str] = &[
    "if_statement", "if_expression", "elif_clause", "if", "elsif", "unless", "if_modifier",
    "unless_modifier", "ternary_expression", "conditional",
];
const HANDLERS: &[&str] = &["catch_clause", "except_clause", "rescue"];
/// Code whose being reached says nothing about the condition around it.
#[rustfmt::skip]
const DETOURS: &[&str] = &[
    "arrow_function", "function_expression", "closure_expression", "func_literal",
    "lambda_expression", "communication_case", "expression_case", "default_case", "switch_case",
    "for_statement", "for_expression",
];
/// How the words begin with which a handler fails the test, skips it or keeps the error for later.
#[rustfmt::skip]
const ESCALATIONS: &[&str] = &[
    "throw", "raise", "fail", "Fail", "flunk", "reject", "skip", "Skip", "append", "push", "add",
    "Add", "last", "retry", "exit", "False", "false",
];

/// How the assertions begin that are written to fail.
#[rustfmt::skip]
const IMPOSSIBILITIES: &[&str] = &[
    "assert False", "assert false", "assert!(false", "assert(false", "assertTrue(false", ".ok(0)",
    ".ok(false", ".True(false", ".IsTrue(false", ".assertTrue(False", "expect(true).toBe(false)",
    "expect(false).toBe(true)", "true.should.be.false", "false.should.be.true",
];

impl Assertion {
    /// An assertion with no setting yet.
    pub(in crate::language) fn at(strength: Strength, code: &str, line: u32) -> Self {
        let last_line = line + line_breaks(capped(code));
        let step = code.strip_suffix(".unwrap()").or_else(|| code.strip_suffix('?'));
        let step = step.or_else(|| Some(code.strip_suffix("\")")?.rsplit_once(".expect(\"")?.0));
        let form = match (strength, step) {
            _ if is_failure(code) => Form::Silent,
            (Strength::Incidental, Some(step)) => Form::Unwrapped(capped(step).into()),
            (Strength::Incidental, _) if !is_checking_macro(code) => Form::Silent,
            _ => Form::Stated(capped(code).into()),
        };
        Self {
            strength,
            snippet: Snippet::new(code, line),
            last_line,
            form,
            setting: Setting::default(),
        }
    }
}

/// The whole of an assertion that JavaScript spells with properties, as in `a.should.be.ok`.
pub(in crate::language) fn whole(node: Syntax<'_>) -> Syntax<'_> {
    let is_open = node.text().ends_with(".should") || node.text().starts_with("expect(");
    let after = node.source.get(node.range().end..).unwrap_or_default();
    if !is_open || !after.trim_start().starts_with('.') {
        return node;
    }
    let continued = |link: &tree_sitter::Node<'_>| {
        matches!(link.kind(), "member_expression" | "call_expression")
            && link.start_byte() == node.range().start
    };
    let links = std::iter::successors(node.node.parent(), tree_sitter::Node::parent);
    links
        .take(LONGEST_CHAIN)
        .take_while(continued)
        .last()
        .map_or(node, |last| Syntax { node: last, ..node })
}

/// Where one of a body's assertions is.
pub(in crate::language) struct Site {
    range: Range<usize>,
    /// Its place among the body's assertions.
    index: usize,
    /// Whether it fails whenever it is reached.
    is_failure: bool,
}

impl Site {
    pub(in crate::language) fn of(node: Syntax<'_>, index: usize) -> Self {
        Self { range: node.range(), index, is_failure: is_failure(node.text()) }
    }

    pub(in crate::language) fn is_at(&self, node: Syntax<'_>) -> bool {
        self.range == node.range()
    }
}

/// Gives the assertions of a body their settings, and adds those that the walker cannot see.
pub(in crate::language) fn survey(
    body: Syntax<'_>,
    mut sites: Vec<Site>,
    assertions: &mut Vec<Assertion>,
) {
    sites.retain(|site| site.is_failure || assertions[site.index].is_telling());
    sites.sort_by_key(|site| (site.range.start, usize::MAX - site.range.end));
    descend(body, &sites, &Way::default(), assertions);
    if body.kind() == "token_tree" && assertions.is_empty() {
        add_macros(body, DEEPEST_MACRO, assertions);
    }
    assertions.extend(expected_panic(body));
}

/// What was passed on the way down to a node.
#[derive(Clone, Default)]
struct Way<'t> {
    setting: Setting,
    /// What a failure here demands, and the node that says so.
    failure: Option<(Form, Syntax<'t>)>,
}

fn descend<'t>(node: Syntax<'t>, mut sites: &[Site], way: &Way<'t>, assertions: &mut [Assertion]) {
    while let [site, rest @ ..] = sites
        && site.range == node.range()
    {
        settle(&mut assertions[site.index], site.is_failure, way);
        assertions[site.index].setting.is_swallowed |= is_idle_catch(node);
        sites = rest;
    }
    if sites.is_empty() {
        return;
    }
    let children: Vec<_> = node.parts().collect();
    let handlers: Vec<_> =
        children.iter().copied().filter(|it| HANDLERS.contains(&it.kind())).collect();
    let fork = Fork { node, children: &children, handlers: &handlers, sites };
    // What an arm's failure demands is the same for all arms.
    let matched = (node.kind() == "match_expression").then(|| fork.matched()).flatten();
    let mut way = Cow::Borrowed(way);
    for &child in &children {
        if let Some(guard) = shortcut(child)
            .filter(|_| way.setting.guards.len() < MOST_GUARDS && within(sites, child).is_empty())
        {
            way.to_mut().setting.guards.push(guard);
        }
        let inside = within(sites, child);
        if inside.is_empty() {
            continue;
        }
        let mut turned = fork.turn(child, &way);
        if let Some(failure) = &matched {
            turned = Some(Way { setting: way.setting.clone(), failure: Some(failure.clone()) });
        }
        descend(child, inside, turned.as_ref().unwrap_or(&way), assertions);
    }
}

/// The guard that `if … { continue }` puts on the rest of a loop's body.
fn shortcut(statement: Syntax<'_>) -> Option<Guard> {
    let end = statement.text().trim_end_matches(|c: char| c.is_whitespace() || ";}".contains(c));
    let branch = end.ends_with("continue").then_some(statement)?;
    let branch =
        if branch.kind() == "expression_statement" { branch.parts().next()? } else { branch };
    let test = branch.field("condition").filter(|_| BRANCHES.contains(&branch.kind()))?;
    Some(Guard { text: capped(test.text()).into(), holds: false })
}

fn settle(assertion: &mut Assertion, is_failure: bool, way: &Way<'_>) {
    assertion.setting = way.setting.clone();
    let Some((form, origin)) = way.failure.as_ref().filter(|_| is_failure) else { return };
    if let Form::Required(guard) = form {
        assertion.setting.guards.retain(|other| other.text != guard.text);
    }
    // The handler is there for the error that this failure asks for.
    assertion.setting.is_swallowed &= !matches!(form, Form::Caught(_));
    assertion.form = form.clone();
    let head = capped(origin.text()).lines().next().unwrap_or_default();
    assertion.snippet = Snippet::new(
        head.trim_end_matches([' ', '{', ':']),
        origin.line().min(assertion.snippet.line),
    );
}

fn within<'s>(sites: &'s [Site], node: Syntax<'_>) -> &'s [Site] {
    let range = node.range();
    let start = sites.partition_point(|site| site.range.start < range.start);
    &sites[start..sites.partition_point(|site| site.range.start < range.end)]
}

/// A node, from which the way goes on to each child.
struct Fork<'f, 't> {
    node: Syntax<'t>,
    children: &'f [Syntax<'t>],
    handlers: &'f [Syntax<'t>],
    sites: &'f [Site],
}

impl<'t> Fork<'_, 't> {
    /// The way to a child, if it differs from the way here.
    fn turn(&self, child: Syntax<'t>, way: &Way<'t>) -> Option<Way<'t>> {
        let kind = self.node.kind();
        let with = |change: &dyn Fn(&mut Setting), failure| {
            let mut setting = way.setting.clone();
            change(&mut setting);
            Some(Way { setting, failure })
        };
        if let Some((guard, other)) = self.branch(child) {
            let required = Form::Required(Guard { holds: !guard.holds, ..guard.clone() });
            // Where the other branch fails or skips the test, nothing passes unchecked.
            let is_free =
                way.setting.guards.len() < MOST_GUARDS && !other.is_some_and(|it| self.stops(it));
            with(
                &|it| it.guards.extend(is_free.then(|| guard.clone())),
                Some((required, self.node)),
            )
        } else if HANDLERS.contains(&child.kind()) {
            with(&|it| it.is_in_handler = true, None)
        } else if let Some(&first) =
            self.handlers.first().filter(|it| child.range().end <= it.range().start)
        {
            let head = capped(first.text()).split(['{', '\n']).next().unwrap_or_default();
            let swallows = self.handlers.iter().take(MOST_GUARDS).any(|it| swallows(it.text()));
            let is_blanket = swallows && self.handlers.len() == 1 && takes_any_error(head);
            let swallow = |it: &mut Setting| {
                it.is_swallowed |= swallows;
                it.is_blanketed |= is_blanket;
            };
            with(&swallow, Some((Form::Caught(head.into()), first)))
        } else if self.suppresses(child) {
            with(&|it| it.is_swallowed = true, None)
        } else if kind == "let_declaration" && self.node.field("alternative")?.node == child.node {
            let text = capped(self.node.text()).split(" else").next()?.into();
            with(&|_| {}, Some((Form::Required(Guard { text, holds: true }), self.node)))
        } else if way.failure.is_some() && DETOURS.contains(&kind) {
            with(&|_| {}, None)
        } else {
            None
        }
    }

    /// The guard of a child that is a branch, and the other branch.
    fn branch(&self, child: Syntax<'t>) -> Option<(Guard, Option<Syntax<'t>>)> {
        let (node, kind) = (self.node, self.node.kind());
        let guard = |test: Syntax<'_>, holds| Guard { text: capped(test.text()).into(), holds };
        if kind == "binary_expression" && node.field("right")?.node == child.node {
            let sign = node.field("operator")?.text();
            let test = node.field("left").filter(|_| matches!(sign, "&&" | "||"))?;
            return Some((guard(test, sign == "&&"), None));
        }
        let test = BRANCHES.contains(&kind).then(|| node.field("condition"))??;
        let then = node.field("consequence").or_else(|| node.field("body"));
        let (otherwise, holds) = (node.field("alternative"), !kind.starts_with("unless"));
        if then.is_some_and(|then| then.node == child.node) {
            Some((guard(test, holds), otherwise))
        } else {
            (child.range().start >= otherwise?.range().start).then(|| (guard(test, !holds), then))
        }
    }

    fn stops(&self, branch: Syntax<'_>) -> bool {
        let text = capped(branch.text());
        matches!(within(self.sites, branch), [only] if only.is_failure && !text.contains("if "))
            || ["skip(", "Skip", "skip "].iter().any(|word| text.contains(word))
    }

    /// Whether the node is `with suppress(…)`, `.catch(…)`, `catch_unwind(…)` or `… rescue nil`
    /// around a child.
    fn suppresses(&self, child: Syntax<'_>) -> bool {
        let [first, .., last] = self.children else { return false };
        match self.node.kind() {
            "with_statement" => capped(first.text()).contains("suppress("),
            "rescue_modifier" => child.node == first.node,
            "call_expression" if child.node == first.node => is_idle_catch(self.node),
            "let_declaration" => {
                first.text() == "_" && capped(last.text()).contains("catch_unwind")
            }
            _ => false,
        }
    }

    fn matched(&self) -> Option<(Form, Syntax<'t>)> {
        let passes = |arm: &Syntax<'_>| !within(self.sites, *arm).iter().any(|it| it.is_failure);
        let arms = self.node.field("body")?.parts().filter(passes).take(MOST_GUARDS);
        let passing = arms.filter_map(|arm| Some(capped(arm.field("pattern")?.text()).into()));
        let subject = capped(self.node.field("value")?.text()).into();
        Some((Form::Matched { subject, passing: passing.collect() }, self.node))
    }
}

/// Whether the node is a promise with a `.catch(…)` that lets the test pass.
fn is_idle_catch(node: Syntax<'_>) -> bool {
    node.kind() == "call_expression"
        && node
            .field("function")
            .and_then(|it| it.field("property"))
            .is_some_and(|it| it.text() == "catch")
        && node.field("arguments").is_some_and(|it| it.text().contains("=>") && swallows(it.text()))
}

fn takes_any_error(head: &str) -> bool {
    let mut kinds =
        head.split(|c: char| !c.is_alphanumeric()).filter(|it| it.starts_with(char::is_uppercase));
    kinds.all(|it| matches!(it, "AssertionError" | "BaseException" | "Exception" | "Throwable"))
}

fn swallows(handler: &str) -> bool {
    let handler = capped(handler);
    let code = handler.lines().filter(|line| !line.trim_start().starts_with(['#', '/']));
    // What a message says does not count.
    let code = code.flat_map(|line| line.split(['"', '\'', '`']).step_by(2));
    let mut words = code.flat_map(|piece| piece.split(|c: char| !c.is_alphanumeric()));
    !words.any(|word| ESCALATIONS.iter().any(|it| word.starts_with(it)))
        && !handler.contains("done(e")
}

/// Whether the code fails its test whenever it is reached.
fn is_failure(code: &str) -> bool {
    let code = &code[..code.floor_char_boundary(100)];
    let callee = code.split(['(', ' ', '!']).next().unwrap_or_default();
    let (receiver, name) = callee.rsplit_once('.').unwrap_or(("", callee));
    match name {
        "fail" | "Fail" | "FailNow" | "Fatal" | "Fatalf" | "flunk" | "unreachable" => true,
        "panic" if code.starts_with("panic!") => true,
        // Test doubles throw too, to play a fault.
        "panic" | "raise" | "throw" => {
            let code = code.to_ascii_lowercase();
            ["assert", "expected ", "should"].iter().any(|word| code.contains(word))
        }
        "Error" | "Errorf" => {
            matches!(receiver.rsplit('.').next(), Some("t" | "b" | "f" | "tb" | "tt"))
        }
        _ => IMPOSSIBILITIES
            .iter()
            .any(|it| code.starts_with(it) || code[receiver.len()..].starts_with(it)),
    }
}

/// Whether the code calls a macro that a project seems to have written for its checks.
fn is_checking_macro(code: &str) -> bool {
    let name = code.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
    code[name.len()..].starts_with('!')
        && ["assert", "eq", "check", "expect"].iter().any(|word| name.starts_with(word))
}

/// Finds the assertions in a test that a macro declares, whose body is only tokens.
fn add_macros(tokens: Syntax<'_>, depth: usize, assertions: &mut Vec<Assertion>) {
    let mut previous: Option<Syntax<'_>> = None;
    for child in tokens.parts() {
        if child.kind() == "token_tree" {
            let code = previous
                .map(|name| (&child.source[name.range().start..child.range().end], name.line()));
            match code.filter(|(code, _)| is_checking_macro(code)) {
                Some((code, line)) => {
                    assertions.push(Assertion::at(Strength::Incidental, code, line));
                }
                None if depth > 0 => add_macros(child, depth - 1, assertions),
                None => {}
            }
        }
        previous = Some(child);
    }
}

/// Reads the `#[should_panic]` above a body as the assertion that it is.
fn expected_panic(body: Syntax<'_>) -> Option<Assertion> {
    let start = (body.kind() == "block").then(|| body.range().start)?;
    let above =
        &body.source[body.source.floor_char_boundary(start.saturating_sub(LONGEST_CODE))..start];
    let lines = (1..).zip(above.lines().rev().skip(1).take(ATTRIBUTE_REACH).map(str::trim));
    let mut attributes = lines.take_while(|(_, line)| line.starts_with("#["));
    let (distance, code) = attributes.find(|(_, line)| line.starts_with("#[should_panic"))?;
    let mut assertion =
        Assertion::at(Strength::Incidental, code, body.line().saturating_sub(distance));
    assertion.form = Form::Caught(code.into());
    Some(assertion)
}

fn capped(code: &str) -> &str {
    &code[..code.floor_char_boundary(LONGEST_CODE)]
}

fn line_breaks(code: &str) -> u32 {
    u32::try_from(memchr::memchr_iter(b'\n', code.as_bytes()).count()).unwrap_or(0)
}
