//! The report as a person reads it in a terminal.

use std::fmt::{self, Formatter};

use anstyle::{AnsiColor, Style};
use holdbay_config::Severity;

use super::Snippets;
use crate::{Check, CheckStatus, Finding, Report, Side};

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const RED: Style = AnsiColor::Red.on_default().bold();
const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
const GREEN: Style = AnsiColor::Green.on_default();

/// The report with colour codes, which the caller strips where they are not wanted.
pub fn text(report: &Report, snippets: &Snippets) -> String {
    fmt::from_fn(|out| {
        report.findings.iter().try_for_each(|it| write_finding(out, it, snippets))?;
        report.checks.iter().try_for_each(|check| write_check(out, check))?;
        write_totals(out, &report.findings)
    })
    .to_string()
}

fn write_finding(out: &mut Formatter<'_>, finding: &Finding, snippets: &Snippets) -> fmt::Result {
    let Finding { severity, advice, rule, fingerprint, .. } = finding;
    let message = finding.attributed_message();
    let colour = match severity {
        Severity::Block => RED,
        Severity::Warn => YELLOW,
        Severity::Note => DIM,
    };
    writeln!(out, "{colour}{severity:<5}{colour:#}  {BOLD}{}{BOLD:#}  {message}", place(finding))?;
    for (number, line) in snippets.of(finding) {
        let mark = if Some(*number) == finding.line { '>' } else { ' ' };
        writeln!(out, "  {colour}{mark}{colour:#}{DIM}{number:>6} |{DIM:#} {line}")?;
    }
    writeln!(out, "       {advice}")?;
    writeln!(out, "       {DIM}{rule} {fingerprint}{DIM:#}\n")
}

fn place(finding: &Finding) -> String {
    let commit = finding.commit.as_deref().unwrap_or_default();
    let Some(path) = &finding.path else { return format!("commit {commit:.7}") };
    let line = finding.line.map(|line| format!(":{line}")).unwrap_or_default();
    match finding.side {
        Side::New => format!("{path}{line}"),
        Side::Old => format!("{path}{line} (before)"),
        Side::History => format!("{path}{line} (in {commit:.7})"),
    }
}

fn write_check(out: &mut Formatter<'_>, Check { name, status, detail }: &Check) -> fmt::Result {
    let colour = match status {
        CheckStatus::Passed => GREEN,
        CheckStatus::Flagged => YELLOW,
        CheckStatus::Failed => RED,
        CheckStatus::Running | CheckStatus::NotConfigured => DIM,
    };
    writeln!(out, "{name}: {colour}{}{colour:#}. {detail}", status.to_string().replace('-', " "))
}

fn write_totals(out: &mut Formatter<'_>, findings: &[Finding]) -> fmt::Result {
    let total = |severity, noun| {
        crate::text::count(findings.iter().filter(|f| f.severity == severity).count(), noun)
    };
    let blocks = total(Severity::Block, "block");
    let (warnings, notes) = (total(Severity::Warn, "warning"), total(Severity::Note, "note"));
    writeln!(out, "{BOLD}{blocks}, {warnings}, {notes}{BOLD:#}")
}
