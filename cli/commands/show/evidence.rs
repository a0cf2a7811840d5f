//! What running the tests showed.

use holdbay_web::api::v1::{ChangeDetail, NamedTest, TestGroup, TestRun};

use crate::output::{FAINT, STRONG};
use crate::table::columns;

/// For each verdict. `--json` has more.
const MOST_SHOWN: usize = 10;

pub(super) fn view(detail: &ChangeDetail) -> String {
    let Some(evidence) = &detail.test_evidence else { return String::new() };
    let mut lines = vec![columns(evidence.runs.iter().map(run_row)).trim_end().to_owned()];
    lines.extend(evidence.groups.iter().map(group));
    lines.extend_from_slice(&evidence.remarks);
    lines.push(format!(
        "{FAINT}From running the agent's code, which could forge a report.{FAINT:#}"
    ));
    let id = detail.change.summary.id;
    lines.push(format!("{FAINT}Read its output with: holdbay show {id} --log test-run{FAINT:#}"));
    lines.join("\n")
}

fn run_row(TestRun { title, summary, trouble, .. }: &TestRun) -> [String; 2] {
    let trouble = trouble.as_ref().map(|trouble| format!(": {trouble}")).unwrap_or_default();
    [format!("{FAINT}{title}{FAINT:#}"), format!("{summary}{trouble}")]
}

fn group(TestGroup { title, total, tests, .. }: &TestGroup) -> String {
    let row = |NamedTest { name, path, line, .. }: &NamedTest| {
        let line = line.map(|line| format!(":{line}")).unwrap_or_default();
        let place = path.as_ref().map(|path| format!("  {FAINT}{path}{line}{FAINT:#}"));
        format!("\n  {name}{}", place.unwrap_or_default())
    };
    let rows: String = tests.iter().take(MOST_SHOWN).map(row).collect();
    let more = total.checked_sub(MOST_SHOWN).filter(|&more| more > 0);
    let more = more.map(|more| format!("\n  {FAINT}and {more} more{FAINT:#}")).unwrap_or_default();
    format!("{STRONG}{title}{STRONG:#} ({total}){rows}{more}")
}
