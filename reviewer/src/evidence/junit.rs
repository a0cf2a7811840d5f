//! Reads JUnit XML. It has no specification, so this follows what runners write.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use roxmltree::Node;
use sha2::{Digest, Sha256};

use super::results::{Case, Results};
use super::test_name::SEPARATOR;
use crate::agent::clip;
use crate::change::decode_utf16;
use crate::inventory::one_line;
use crate::structured::xml_document;
use crate::text::Masker;

const MOST_TESTS: usize = 200_000;
const LONGEST_NAME: usize = 300;
const LONGEST_MESSAGE: usize = 240;

pub(super) struct Reader<'a> {
    pub(super) masker: &'a Masker,
    /// Whether the tree that was tested has a file at a path.
    pub(super) has_file: &'a dyn Fn(&str) -> bool,
}

impl Reader<'_> {
    /// Adds one report's tests. The error completes "the report …".
    pub(super) fn read(&self, bytes: &[u8], results: &mut Results) -> Result<(), String> {
        let text = match decode_utf16(bytes) {
            Some((text, _)) => Cow::Owned(text),
            None => String::from_utf8_lossy(bytes),
        };
        let text = mend(text.trim_start_matches('\u{feff}').trim());
        if text.is_empty() {
            return Err("is empty".to_owned());
        }
        let document = xml_document(&text).map_err(|why| format!("cannot be read, as {why}"))?;
        if !matches!(document.root_element().tag_name().name(), "testsuites" | "testsuite") {
            return Err("is XML, but not JUnit's".to_owned());
        }
        for element in document.descendants().filter(|node| node.has_tag_name("testcase")) {
            let (name, case) = self.test_case(element);
            results.0.entry(name).or_default().add(case);
            if results.0.len() > MOST_TESTS {
                return Err(format!("has more than {MOST_TESTS} tests"));
            }
        }
        Ok(())
    }

    fn test_case(&self, element: Node<'_, '_>) -> (String, Case) {
        let child = |names: &[&str]| {
            element.children().find(|child| names.contains(&child.tag_name().name()))
        };
        let (skip, failure) = (child(&["skipped"]), child(&["failure", "error"]));
        let flake = child(&["flakyFailure", "flakyError"]);
        let status = element.attribute("status").unwrap_or_default();
        // Node reports a failing `todo` test as both skipped and failed, and does not count it.
        let is_todo = skip.is_some_and(|skip| skip.attribute("type") == Some("todo"));
        let fails = !is_todo && (failure.is_some() || matches!(status, "fail" | "failed"));
        let is_skipped =
            !fails && (skip.is_some() || matches!(status, "disabled" | "notrun" | "skipped"));

        let whole_file = self.whole_file(element);
        let is_file = whole_file.is_some();
        let file = whole_file.or_else(|| self.in_tree(element.attribute("file")?));
        let name = match &file {
            Some(file) if is_file => file.clone(),
            _ => full_name(element, file.as_deref()),
        };
        let reason = if is_skipped { skip } else { failure.or(flake) };
        let case = Case {
            passed: u32::from(!fails && !is_skipped),
            failed: u32::from(fails),
            skipped: u32::from(is_skipped),
            is_flaky: flake.is_some() && !fails,
            is_file,
            message: reason.map(|reason| self.message(reason)).unwrap_or_default(),
            file: file.map(|file| self.masker.mask_line(&file)),
        };
        (shorten(self.masker.mask_line(&name)), case)
    }

    /// Node names a file by its absolute path, and pytest as a module with no class.
    fn whole_file(&self, element: Node<'_, '_>) -> Option<String> {
        let name = element.attribute("name")?;
        match element.attribute("classname") {
            Some("") => self.in_tree(&format!("{}.py", name.replace('.', "/"))),
            _ if name.contains(char::is_whitespace) && !name.starts_with('/') => None,
            _ => self.in_tree(name).filter(|path| crate::paths::is_source(path)),
        }
    }

    /// A path from the tree's root. An absolute one has the sandbox's folders before that.
    fn in_tree(&self, path: &str) -> Option<String> {
        const DEEPEST_ROOT: usize = 12;
        let path = path.trim_start_matches("file://").trim_start_matches("./");
        if !path.starts_with('/') {
            return (self.has_file)(path).then(|| path.to_owned());
        }
        let mut endings = path.match_indices('/').take(DEEPEST_ROOT).map(|(at, _)| &path[at + 1..]);
        endings.find(|ending| (self.has_file)(ending)).map(str::to_owned)
    }

    fn message(&self, cause: Node<'_, '_>) -> String {
        let summary = cause.attribute("message").unwrap_or_default();
        // Masked before it is cut, since half of a secret would not be recognised.
        let body = self.masker.mask(cause.text().unwrap_or_default().trim());
        let telling = match summary {
            // Node's word for a skip without a reason.
            "true" => String::new(),
            "collection failure" => exception_in(&body).to_owned(),
            // Rust's says only where it panicked.
            _ if summary.starts_with("thread '") && body.lines().nth(1).is_some() => {
                let is_cause =
                    |line: &&str| !line.starts_with("note:") && *line != "stack backtrace:";
                body.lines().skip(1).take_while(is_cause).collect::<Vec<_>>().join(" ")
            }
            "" => body,
            // pytest goes on to say where each value came from, with addresses in memory.
            _ => self.masker.mask(summary.split("\n +  where ").next().unwrap_or(summary)),
        };
        clip(&self.masker.mask_line(&one_line(&telling)), LONGEST_MESSAGE)
    }
}

/// pytest marks an exception's lines with `E`, and the one with its type says the most.
fn exception_in(traceback: &str) -> &str {
    let mut marked = traceback.lines().filter_map(|line| line.strip_prefix("E "));
    let has_type = |line: &&str| line.split_whitespace().next().is_some_and(|it| it.ends_with(':'));
    marked.find(has_type).or(traceback.lines().last()).unwrap_or_default()
}

/// The class and the name. Where the class says nothing, the file and the suites stand for it.
fn full_name(element: Node<'_, '_>, file: Option<&str>) -> String {
    let name = element.attribute("name").unwrap_or("(unnamed)");
    let mut parts = vec![name];
    match element.attribute("classname") {
        Some(class) if !["", "test", name].contains(&class) => parts.push(class),
        _ => {
            let suites = element.ancestors().filter(|node| node.has_tag_name("testsuite"));
            parts.extend(suites.filter_map(|suite| suite.attribute("name")).chain(file));
        }
    }
    parts.reverse();
    // Node 20 escapes quotation marks twice.
    parts.join(SEPARATOR).replace("&quot;", "\"")
}

/// Names that differ only in what is cut off stay apart.
fn shorten(name: String) -> String {
    if name.len() <= LONGEST_NAME {
        return name;
    }
    format!("{}{}", clip(&name, LONGEST_NAME), hex::encode(&Sha256::digest(&name)[..4]))
}

/// Spells out the characters that XML forbids and that runners copy from a test's output anyway.
fn mend(text: &str) -> Cow<'_, str> {
    static SUSPECT: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"[\x00-\x08\x0B\x0C\x0E-\x1F\x{FFFE}\x{FFFF}]|&#(x[[:xdigit:]]+|[0-9]+);";
        Regex::new(pattern).expect("the pattern is valid")
    });
    let mended = SUSPECT.replace_all(text, |found: &Captures<'_>| {
        let code = match found.get(1).map(|digits| digits.as_str()) {
            None => found[0].chars().next().map(u32::from),
            Some(digits) => match digits.strip_prefix('x') {
                Some(digits) => u32::from_str_radix(digits, 16).ok(),
                None => digits.parse().ok(),
            },
        };
        match code.unwrap_or(u32::MAX) {
            0x9 | 0xa | 0xd | 0x20..=0xd7ff | 0xe000..=0xfffd | 0x1_0000..=0x10_ffff => {
                found[0].to_owned()
            }
            code => format!("\\u{{{code:x}}}"),
        }
    });
    // Node leaves `>` as it is, which is allowed anywhere but here.
    if mended.contains("]]>") && !mended.contains("<![CDATA[") {
        return mended.replace("]]>", "]]&gt;").into();
    }
    mended
}
