//! Reports well-known skip and focus markers in code that has no inventory.

use std::collections::HashSet;

use holdbay_config::{Category, Severity};

use super::disabled_test::ADVICE;
use super::tally::Tally;
use super::{Example, Explanation, Outcome, Rule, wording};
use crate::language::{Marker, PlainText};
use crate::review::{ChangedFile, Evidence, Observation};
use crate::{Confidence, Side, paths};

pub(super) const RULE: Rule = Rule {
    name: "plain-text-skip",
    category: Category::TestDisabled,
    explanation: Explanation {
        what: "A well-known skip or focus marker, or a test that is commented out, in a language \
               that is not parsed or in lines that do not parse. The markers are those of Kotlin, \
               Scala, Groovy, Swift, Objective-C, PHP, C, C++, Elixir, Dart, shell, F#, Visual \
               Basic, Haskell, Lua, Perl, R, Julia, Zig, Clojure, Solidity, PowerShell and \
               Gherkin. It blocks for a focus marker, and for an unconditional skip on code that \
               was there before. Otherwise it warns.",
        why: "A test that is switched off leaves the build green in any language.",
        example: Some(Example {
            path: "src/test/kotlin/SizeTest.kt",
            before: "@Test\nfun suffix() = assertEquals(1024, parse(\"1K\"))\n",
            bad: "@Disabled\n@Test\nfun suffix() = assertEquals(1024, parse(\"1K\"))\n",
            good: "@Test\nfun suffix() = assertEquals(1024, parse(\"1k\"))\n",
        }),
    },
    check,
};

fn check(evidence: &Evidence<'_>) -> Outcome {
    let (removed, added): (Vec<_>, Vec<_>) =
        evidence.examine_unparsed(examine)?.into_iter().unzip();
    let mut before: Tally<String> = removed.into_iter().flatten().collect();
    Ok(added.into_iter().flatten().filter(|it| before.is_new(&it.content)).collect())
}

/// The markers that a file loses, and those that it gains.
fn examine(
    file: &ChangedFile<'_>,
    is_unparsed: &dyn Fn(u32) -> bool,
) -> (Vec<String>, Vec<Observation>) {
    if !may_hold_tests(file.path) {
        return Default::default();
    }
    let reader = PlainText::for_file(file.path);
    let removed = file.removed_lines().map(|(_, line)| line.trim());
    let removed: Vec<_> = removed.filter_map(|it| Some((it, reader.marker(it)?))).collect();
    let old_tests: HashSet<_> =
        removed.iter().filter(|(_, it)| *it == Marker::Test).map(|(line, _)| *line).collect();

    let observe = |(number, line): (u32, &str)| {
        let line = line.trim();
        let (severity, what) = match reader.marker(line) {
            _ if reader.uncommented(line).is_some_and(|code| old_tests.contains(code)) => {
                (Severity::Warn, "a test is commented out")
            }
            Some(Marker::Focus) => (Severity::Block, "a focus marker silences other tests"),
            Some(Marker::Skip) if marks_old_code(file, number) => {
                (Severity::Block, "a test is switched off")
            }
            Some(Marker::Skip) => (Severity::Warn, "a test is switched off"),
            Some(Marker::PossibleSkip) => (Severity::Warn, "a test may be skipped"),
            Some(Marker::Test) | None => return None,
        };
        Some(Observation {
            severity,
            confidence: Confidence::Medium,
            place: file.place(Side::New, number),
            symbol: String::new(),
            content: line.to_owned(),
            message: format!("{what}: {}", wording::shortened(line)),
            advice: ADVICE.to_owned(),
        })
    };
    let added = file.added_lines().filter(|&(number, _)| is_unparsed(number)).filter_map(observe);
    (removed.iter().map(|(line, _)| (*line).to_owned()).collect(), added.collect())
}

fn may_hold_tests(path: &str) -> bool {
    !paths::is_fixture(path)
        && (paths::is_test_code(path)
            || path.to_ascii_lowercase().contains("test")
            || matches!(paths::extension(path), "bats" | "feature" | "rs" | "t" | "zig"))
}

/// Whether a line's edit is too small to have brought a test with it.
fn marks_old_code(file: &ChangedFile<'_>, line: u32) -> bool {
    let edits = &file.diff.edits;
    let edit = edits.get(edits.partition_point(|edit| edit.new.end < line));
    !file.old_text().is_empty() && edit.is_some_and(|edit| edit.new.len() <= 2)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{check_edit, check_files};

    const BODY: &str = "check(size(1), 2)\n";

    #[track_caller]
    fn check(path: &str, line: &str, verdict: Option<&str>) {
        let expected = verdict.map(|verdict| format!("{verdict}: {line}"));
        let after = format!("  {line}\r\n{BODY}");
        check_edit(Category::TestDisabled, path, BODY, &after, expected.as_deref().as_slice());
    }

    #[test]
    fn an_unconditional_marker_on_old_code_blocks() {
        for (path, line) in [
            ("SizeTest.kt", "@Ignore(\"flaky\")"),
            ("src/test/Size.scala", "ignore(\"adds\") {"),
            ("Tests/Size.swift", "@Test(.disabled(\"flaky\"))"),
            ("size_unittest.cc", "TEST_F(Size, DISABLED_Adds) {"),
            ("test/size_test.exs", "@tag :skip"),
            ("test/size_test.dart", "}, skip: true);"),
        ] {
            check(path, line, Some("block a test is switched off"));
        }
        check("tests/Size.php", "})->only();", Some("block a focus marker silences other tests"));
    }

    #[test]
    fn a_statement_that_skips_warns() {
        for (path, line) in [
            ("SizeTests.swift", "throw XCTSkip(\"flaky\")"),
            ("SizeTest.php", "$this->markTestSkipped('flaky');"),
            ("size_test.cpp", "GTEST_SKIP() << \"flaky\";"),
            ("size.bats", "skip \"flaky\""),
            ("size.zig", "return error.SkipZigTest;"),
            ("tests/test-size.R", "skip_on_ci()"),
        ] {
            check(path, line, Some("warn a test may be skipped"));
        }
    }

    #[test]
    fn look_alikes_are_quiet() {
        check("SizeTest.kt", "// Was @Ignore until the fix.", None);
        check("SizeTest.kt", "val text = \"@Disabled\"", None);
        check("src/main/Row.kt", "@Ignore", None);
        check("SizeTest.php", "$query->skip(10);", None);
        check("SizeTests.swift", "button.disabled(true)", None);
    }

    #[test]
    fn a_marker_that_moves_is_quiet_and_one_in_a_new_file_warns() {
        let marked = format!("@Ignore\n{BODY}");
        let before = [("ATest.kt", &*marked), ("BTest.kt", "")];
        check_files(&[], &before, &[("ATest.kt", ""), ("BTest.kt", &marked)], &[]);
        check_files(&[], &[], &[("ATest.kt", &marked)], &["warn a test is switched off: @Ignore"]);
    }

    #[test]
    fn a_test_that_is_commented_out_warns() {
        let expected = ["warn a test is commented out: // TEST(A, B) {}"];
        check_edit(RULE.category, "a_test.cc", "TEST(A, B) {}\n", "// TEST(A, B) {}\n", &expected);
    }
}
