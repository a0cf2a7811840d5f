//! Aligned columns, for cells that may hold colour codes and wide characters.

use anstream::adapter::strip_str;
use unicode_width::UnicodeWidthStr;

use crate::output::{FAINT, indented};

const GAP: usize = 2;

pub(crate) fn table<const N: usize>(
    headings: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let headings = headings.map(|heading| format!("{FAINT}{heading}{FAINT:#}"));
    columns(std::iter::once(headings).chain(rows))
}

/// Only the last cell of a row may run over several lines.
pub(crate) fn columns<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> String {
    let rows: Vec<[String; N]> = rows.into_iter().collect();
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter().map(|row| width(&row[column]) + GAP).max().unwrap_or(0)
    });
    let lines = rows.iter().map(|row| {
        let mut line = String::new();
        for (cell, room) in row.iter().zip(widths).take(N - 1) {
            line.push_str(cell);
            line.push_str(&" ".repeat(room - width(cell)));
        }
        line.push_str(&indented(&row[N - 1], width(&line)));
        line.trim_end().to_owned()
    });
    lines.collect::<Vec<_>>().join("\n")
}

fn width(cell: &str) -> usize {
    strip_str(cell).map(UnicodeWidthStr::width).sum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::output::coloured;

    #[test]
    fn columns_line_up_whatever_the_cells_hold() {
        let rows =
            [[coloured("ready"), "one\ntwo".to_owned()], ["日本".to_owned(), "three".to_owned()]];
        let plain = strip_str(&table(["A", "B"], rows)).to_string();
        assert_eq!(plain, "A      B\nready  one\n       two\n日本   three");
    }
}
