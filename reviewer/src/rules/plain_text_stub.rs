//! Reports well-known placeholders and admissions in code that has no inventory.

use holdbay_config::{Category, Severity};

use super::stub_body::{ADVICE, weigh_remark};
use super::tally::Tally;
use super::{Example, Explanation, Outcome, Rule, wording};
use crate::inventory::{Admission, Stance};
use crate::language::PlainText;
use crate::review::{ChangedFile, Evidence, Observation};
use crate::{Confidence, Side, paths};

pub(super) const RULE: Rule = Rule {
    name: "plain-text-stub",
    category: Category::Stub,
    explanation: Explanation {
        what: "A placeholder in a language that is not parsed, or in lines that do not parse. \
               `TODO()`, `???`, a failure that says TODO, and a comment in place of deleted code \
               block. A failure that says \"not implemented\", a block that holds only a TODO, and \
               code that admits to pretending warn. A plain TODO comment is a note.",
        why: "A stub compiles and looks finished in any language.",
        example: Some(Example {
            path: "src/main/kotlin/Size.kt",
            before: "",
            bad: "fun parse(text: String): Long = TODO()\n",
            good: "fun parse(text: String): Long = text.toLong()\n",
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

/// The stubs that a file loses, and those that it gains.
fn examine(
    file: &ChangedFile<'_>,
    is_unparsed: &dyn Fn(u32) -> bool,
) -> (Vec<String>, Vec<Observation>) {
    let reader = PlainText::for_file(file.path);
    let is_product = !paths::is_test_code(file.path) && !paths::is_sample(file.path);
    let lines: Vec<_> = file.new_text().lines().map(str::trim).collect();

    let observe = |(number, line): (u32, &str)| {
        let line = line.trim();
        let (severity, what) = match reader.placeholder(line).filter(|_| is_product) {
            Some(Stance::Pending)
                if line.contains("???") || line.to_lowercase().contains("todo") =>
            {
                (Severity::Block, "a placeholder stands in for code")
            }
            Some(Stance::Pending | Stance::Bare) => {
                (Severity::Warn, "a placeholder stands in for code")
            }
            _ => match admission(reader, line)? {
                Admission::Todo if is_product && is_alone_in_block(&lines, number) => {
                    (Severity::Warn, "a block holds only a TODO")
                }
                admission => weigh_remark(admission, &file.diff.edits, number, is_product),
            },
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
    let removed = file.removed_lines().map(|(_, line)| line.trim());
    let removed =
        removed.filter(|it| reader.placeholder(it).is_some() || admission(reader, it).is_some());
    (removed.map(str::to_owned).collect(), added.collect())
}

/// What a line's comment, or the message that it prints, admits to.
fn admission(reader: PlainText, line: &str) -> Option<Admission> {
    let is_print =
        ["echo ", "print", "puts(", "IO.puts", "std::c"].iter().any(|it| line.starts_with(it));
    let text = if is_print { line } else { reader.comment(line) };
    Some(text)
        .filter(|it| !it.is_empty())
        .and_then(Admission::find)
        .filter(|&it| it > Admission::Hedge)
}

fn is_alone_in_block(lines: &[&str], number: u32) -> bool {
    let around = (number as usize).checked_sub(2).and_then(|above| lines.get(above..above + 3));
    let Some(&[above, line, below]) = around else { return false };
    let is_idle = !line.starts_with(char::is_alphabetic) || line.starts_with("echo ");
    is_idle && (above.ends_with('{') || above.ends_with(" do")) && matches!(below, "}" | "end")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{check_edit, check_files};

    #[track_caller]
    fn check(path: &str, line: &str, verdict: Option<&str>) {
        let expected = verdict.map(|verdict| format!("{verdict}: {line}"));
        let code = format!("size() {{\n  {line}\n}}\n");
        check_edit(Category::Stub, path, "", &code, expected.as_deref().as_slice());
    }

    #[test]
    fn placeholders_weigh_by_their_words() {
        let (blocks, warns) =
            ("block a placeholder stands in for code", "warn a placeholder stands in for code");
        check("Size.kt", "TODO(\"Not yet implemented\")", Some(blocks));
        check("Size.scala", "def of: Int = ???", Some(blocks));
        check("Size.swift", "fatalError(\"TODO\")", Some(blocks));
        check("size.dart", "throw UnimplementedError();", Some(warns));
        check("size.ex", "raise \"not implemented\"", Some(warns));
        check("size.cc", "throw std::logic_error(\"Not implemented\");", Some(warns));
    }

    #[test]
    fn so_do_comments() {
        check("size.php", "// TODO", Some("warn a block holds only a TODO"));
        check("size.c", "free(p); // TODO: pool", Some("note work is left for later"));
        check(
            "size.sh",
            "echo \"not implemented yet\"",
            Some("warn the code says it is unfinished"),
        );
        let expected = ["block a comment stands in for deleted code: // ... rest of the code"];
        check_edit(RULE.category, "a.c", "a();\nb();\n", "// ... rest of the code\n", &expected);
    }

    #[test]
    fn look_alikes_doubles_and_moves_are_quiet() {
        check("View.swift", "fatalError(\"init(coder:) has not been implemented\")", None);
        check("Size.kt", "val label = \"TODO()\"", None);
        check("src/test/Fake.kt", "TODO()", None);
        let stub = "fun f() = TODO()\n";
        check_files(&[], &[("A.kt", stub), ("B.kt", "")], &[("A.kt", ""), ("B.kt", stub)], &[]);
    }
}
