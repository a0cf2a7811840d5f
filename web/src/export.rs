//! The audit log as a file, written while it is sent.

use axum::body::Body;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use csv::{QuoteStyle, Terminator, WriterBuilder};
use futures_util::{StreamExt, TryStreamExt, stream};
use holdbay_gateway::{Error, model};

use crate::App;
use crate::api::{event_filter, v1};

const COLUMNS: [&str; 10] =
    ["id", "at", "actor_kind", "actor", "action", "repo", "task_id", "change", "commit", "detail"];
/// What a spreadsheet takes for the start of a formula. Some take the full-width forms too.
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

type Encoder = fn(Vec<model::Event>) -> Result<Vec<u8>, Error>;

/// Every event that matches, oldest first, as `jsonl` or `csv`.
pub(crate) fn events(app: &App, format: &str, which: &v1::WhichEvents) -> Result<Response, Error> {
    if which.limit.is_some() {
        return Err(Error::invalid("an export holds every entry that matches")
            .with_hint("Leave out the limit, or narrow it with `since` and `until`."));
    }
    let (media_type, head, encode): (_, _, Encoder) = match format {
        "jsonl" => (v1::JSON_LINES, Vec::new(), json_lines),
        "csv" => ("text/csv; charset=utf-8", csv_rows([COLUMNS.map(str::to_owned)])?, csv),
        _ => {
            return Err(Error::not_found("there is no such format").with_hint("Name jsonl or csv."));
        }
    };
    let rows = app.gateway.all_events(event_filter(which)?).map(move |batch| encode(batch?));
    // The error breaks the connection off, so a part never passes for the whole.
    let rows = rows.inspect_err(|error| tracing::error!(%error, "an export failed"));
    let headers = [
        (header::CONTENT_TYPE, media_type.to_owned()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename=\"holdbay-audit.{format}\"")),
    ];
    Ok((headers, Body::from_stream(stream::iter([Ok(head)]).chain(rows))).into_response())
}

fn json_lines(events: Vec<model::Event>) -> Result<Vec<u8>, Error> {
    let mut lines = Vec::new();
    for event in events {
        serde_json::to_writer(&mut lines, &v1::Event::from(event))?;
        lines.push(b'\n');
    }
    Ok(lines)
}

fn csv(events: Vec<model::Event>) -> Result<Vec<u8>, Error> {
    let number = |number: Option<i64>| number.map(|it| it.to_string()).unwrap_or_default();
    csv_rows(events.into_iter().map(v1::Event::from).map(|event| {
        [
            event.id.to_string(),
            event.at,
            event.actor_kind,
            event.actor,
            event.action,
            event.repo.unwrap_or_default(),
            number(event.task_id),
            number(event.change),
            event.commit.unwrap_or_default(),
            event.detail,
        ]
    }))
}

fn csv_rows(rows: impl IntoIterator<Item = [String; COLUMNS.len()]>) -> Result<Vec<u8>, Error> {
    let mut writer = WriterBuilder::new()
        .quote_style(QuoteStyle::Always)
        .terminator(Terminator::CRLF)
        .from_writer(Vec::new());
    for row in rows {
        writer.write_record(row.map(|cell| defused(&cell))).map_err(Error::internal)?;
    }
    writer.into_inner().map_err(Error::internal)
}

/// Puts an apostrophe wherever a formula could start. That is not only at the cell's start: a
/// spreadsheet that is set to split at semicolons or tabs does not see our quotes as quotes.
fn defused(cell: &str) -> String {
    let mut safe = String::with_capacity(cell.len());
    for part in cell.split_inclusive([';', '\t', '\n', '\r']) {
        let is_skipped = |it: char| it.is_whitespace() || it == '"';
        if part.trim_start_matches(is_skipped).starts_with(FORMULA_STARTS) {
            safe.push('\'');
        }
        safe.push_str(part);
    }
    safe
}

#[cfg(test)]
mod tests {
    use super::defused;

    #[test]
    fn no_part_of_a_cell_starts_a_formula() {
        assert_eq!(defused("=1+1"), "'=1+1");
        assert_eq!(defused(" @SUM(A1)"), "' @SUM(A1)");
        assert_eq!(defused("a;+1\n\"-2\t＝3"), "a;'+1\n'\"-2\t'＝3");
        assert_eq!(defused("pushed a=b, sign-off; fine"), "pushed a=b, sign-off; fine");
    }
}
