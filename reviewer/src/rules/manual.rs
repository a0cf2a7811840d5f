//! Writes `docs/rules.md` from the rules, and fails while the stored page is stale.

use imara_diff::{Algorithm, BasicLineDiffPrinter, Diff, InternedInput, UnifiedDiffConfig};

use super::{Example, RULES, Rule};
use crate::agent::{KINDS, Kind};

fn manual() -> String {
    let entries: Vec<String> = RULES.iter().map(entry).collect();
    let opening = include_str!("manual_opening.md").replace('\r', "");
    format!("{opening}\n{}\n{}", entries.join("\n"), model_findings())
}

fn model_findings() -> String {
    let row = |kind: &Kind| format!("| `{}` | `{}` | {} |", kind.name, kind.category, kind.what);
    format!(
        "## The model's findings\n\n\
         These come from [a model](model.md), if one is set up. Each is a `warn` or a `note`.\n\n\
         | Name | Category | Reports |\n|---|---|---|\n{}\n",
        KINDS.iter().map(row).collect::<Vec<_>>().join("\n")
    )
}

fn entry(rule: &Rule) -> String {
    let Rule { name, category, explanation, .. } = rule;
    let example = explanation.example.as_ref().map(example).unwrap_or_default();
    format!(
        "### `{name}`\n\nCategory `{category}`. {}\n\n{}\n{example}",
        explanation.what, explanation.why
    )
}

fn example(Example { path, before, bad, good }: &Example) -> String {
    let diff_to = |after: &str| {
        let input = InternedInput::new(*before, after);
        let diff = Diff::compute(Algorithm::Histogram, &input);
        let printer = BasicLineDiffPrinter(&input.interner);
        let text = diff.unified_diff(&printer, UnifiedDiffConfig::default(), &input).to_string();
        text.split_inclusive('\n').filter(|line| !line.starts_with("@@")).collect::<String>()
    };
    let (bad, good) = (diff_to(bad), diff_to(good));
    format!(
        "\nIn `{path}`, this is reported:\n\n```diff\n{bad}```\n\nThis is not:\n\n```diff\n{good}```\n"
    )
}

#[test]
fn the_manual_is_current() {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/rules.md");
    if std::env::var_os("HOLDBAY_UPDATE_DOCS").is_some() {
        std::fs::write(file, manual()).unwrap();
    }
    let stored = std::fs::read_to_string(file).unwrap().replace("\r\n", "\n");
    assert!(stored == manual(), "run `HOLDBAY_UPDATE_DOCS=1 cargo test`");
}
