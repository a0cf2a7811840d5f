//! The operator's rules. What is loaded stays loaded, so each test has a prefix of its own.

use holdbay_config::{Category, ReviewSettings, RuleFile};

use super::dialect;
use crate::review;
use crate::secrets::{check_settings, mask};
use crate::testing::{Scratch, github_token, summary};

fn settings(files: &[(&str, &str)]) -> ReviewSettings {
    let file = |&(path, text): &(&str, &str)| RuleFile { path: path.into(), text: text.into() };
    ReviewSettings { gitleaks_files: files.iter().map(file).collect(), ..Default::default() }
}

/// Checks the places of the findings in one commit of these files.
#[track_caller]
fn check(rules: &[(&str, &str)], files: &[(&str, &str)], expected: &[&str]) {
    let scratch = Scratch::new();
    let base = scratch.commit(&[], &[]);
    let change = scratch.change(base, scratch.commit(&[base], files));
    let report = review(&scratch.repo, &change, &settings(rules), &[Category::Secret]);
    let lines = summary(&report);
    let places: Vec<_> = lines.iter().filter_map(|line| line.split(' ').nth(1)).collect();
    assert_eq!(places, expected, "{report:?}");
}

#[test]
fn a_rule_needs_its_keyword_its_entropy_and_its_path() {
    let rules = r"[[rules]]
        id = 'alpha'
        regex = '(alfa)~(\w{8})'
        secretGroup = 2
        entropy = 2
        keywords = ['Vault']
        path = '\.cfg$'";
    let files = [
        ("a.cfg", "VAULT\nalfa~k3j9x0qp"),
        ("b.cfg", "alfa~z8w2m5rt"),
        ("c.cfg", "vault alfa~aaaabbbb"),
        ("d.txt", "vault alfa~p1o6c4nv"),
    ];
    check(&[("rules.toml", rules)], &files, &["a.cfg:2"]);
    assert_eq!(mask(files[0].1), "VAULT\nalfa~…");
}

#[test]
fn what_a_rule_finds_is_masked_once_the_settings_are_checked() {
    assert_eq!(mask("is bravo~1234 é"), "is bravo~1234 é");
    check_settings(&settings(&[("r.toml", "[[rules]]\nid = 'b'\nregex = 'bravo~\\d+ .'")]))
        .unwrap();
    assert_eq!(mask("is bravo~1234 é"), "is …");
}

#[test]
fn allowlists_narrow_the_files_rules_and_no_others() {
    let rules = r"[allowlist]
        paths = ['^vendor/']
        stopwords = ['Demo']
        [[rules]]
        id = 'charlie'
        regex = 'charlie~\w+'
        [[rules.allowlists]]
        condition = 'AND'
        paths = ['^docs/']
        regexTarget = 'line'
        regexes = ['^shown']";
    let files = [
        ("a", "charlie~demo1\nshown charlie~2"),
        ("docs/b", "shown charlie~3\ncharlie~4"),
        ("vendor/c", &format!("charlie~5\n{}", github_token())),
    ];
    check(&[("rules.toml", rules)], &files, &["a:2", "docs/b:2", "vendor/c:2"]);
}

#[test]
fn a_file_extends_another_and_a_path_alone_is_a_rule() {
    let base = r"rules = [
        { id = 'delta', regex = 'delta~\d' },
        { id = 'echo', regex = 'echo~\d' },
        { id = 'store', path = '\.jks$' },
    ]";
    let own = "extend = { path = 'base.toml', disabledRules = ['echo'] }
        rules = [{ id = 'delta', allowlist = { regexes = ['0'] } }]";
    let files = [("a", "delta~0\ndelta~1\necho~1"), ("b.jks", "")];
    check(&[("etc/own.toml", own), ("etc/base.toml", base)], &files, &["a:2", "b.jks"]);
}

#[test]
fn a_fault_is_named_with_its_file_and_rule() {
    for (text, expected) in [
        ("\nrules = 1", "line 2: invalid type: integer `1`, expected a sequence"),
        ("[[rules]]\nregex = 'a'", "rule number 1 has no `id`"),
        ("[[rules]]\nid = 'x'", "rule x: it has neither `regex` nor `path`"),
        ("[[rules]]\nid = 'x'\nregex = '('", "rule x: `regex` does not compile: unclosed group"),
        (
            "[[rules]]\nid = 'x'\nregex = 'a'\nsecretGroup = 1",
            "rule x: `secretGroup` is 1, but `regex` has no such group",
        ),
        ("extend.path = 'b.toml'", "it extends b.toml: list that under `gitleaks_files` too"),
        ("extend.path = 'a.toml'", "`extend.path` leads in a circle"),
    ] {
        let outcome = check_settings(&settings(&[("a.toml", text)]));
        assert_eq!(outcome, Err(format!("a.toml: {expected}")));
    }
}

#[test]
fn patterns_mean_what_they_do_in_go() {
    for (pattern, text) in [
        (r"^\${{ a{2} }}$", "${{ aa }}"),
        (r"^\<a\>$", "<a>"),
        (r"^[[\w-.&&]+[[:digit:]]$", "[a-&1"),
        (r"^\Qa.b\E\p{Greek}$", "a.bλ"),
    ] {
        assert!(dialect::compile(pattern).unwrap().is_match(text.as_bytes()), "{pattern}");
    }
}
