//! What the agent had from outside.

use holdbay_web::api::v1::{Exposure, GivenIssue};

use crate::output::{CAUTION, FAINT, counted};
use crate::table::columns;

pub(in crate::commands) fn view(exposure: &Exposure) -> String {
    let times = |count| format!("{FAINT}({}){FAINT:#}", counted(count, "time"));
    let calls = exposure.calls.iter().map(|call| {
        let path = call.path.as_deref().unwrap_or("on further paths");
        ("called", format!("{} {} {path} {}", call.grant, call.method, times(call.count)))
    });
    let denials = (exposure.denials.iter())
        .map(|it| ("denied", format!("{}: {} {}", it.target, it.reason, times(it.count))));
    let unlisted = (exposure.unlisted_denials > 0).then(|| {
        let others = "others, which came once this list was full";
        ("denied", format!("{others} {}", times(exposure.unlisted_denials)))
    });
    let rows = (exposure.issue.iter().map(issue_row))
        .chain(calls)
        .chain(exposure.hosts.iter().map(|host| ("reached", host.clone())))
        .chain(denials)
        .chain(unlisted);
    let rows = columns(rows.map(|(label, value)| [format!("{FAINT}{label}{FAINT:#}"), value]));
    let style = if exposure.injection == "possible" { CAUTION } else { FAINT };
    format!("{style}{}{style:#}\n{rows}", exposure.summary).trim_end().to_owned()
}

fn issue_row(issue: &GivenIssue) -> (&'static str, String) {
    let GivenIssue { number, title, author, commenters, read, .. } = issue;
    let comments = match commenters.as_slice() {
        [] => String::new(),
        names => format!(", with comments by {}", names.join(", ")),
    };
    let label = if *read { "read" } else { "not read" };
    (label, format!("issue #{number} by {author}{comments}: {title}"))
}
