//! Results as tables with aligned columns, with or without borders.

use std::collections::BTreeSet;

use comfy_table::{
    CellAlignment, ColumnConstraint, ContentArrangement, ContentLineStyle, LineStyle, Table, TableStyle, Width,
};
use lakeward_types::{Rows, Value};
use unicode_width::UnicodeWidthStr;

use super::text::{fill_lines, printable, printable_keeping, wrapped};

const BOX: TableStyle = TableStyle::new()
    .top_border(LineStyle::new('┌', '─', '┬', '┐'))
    .header_lines(ContentLineStyle::new('│', '│', '│'))
    .header_separator(LineStyle::new('├', '─', '┼', '┤'))
    .content_lines(ContentLineStyle::new('│', '│', '│'))
    .bottom_border(LineStyle::new('└', '─', '┴', '┘'));

/// Renders a table without borders, as Databricks' manuals show results.
pub fn plain(rows: &Rows) -> String {
    let (names, cells) = (names(rows), cells(rows));
    let mut widths: Vec<_> = names.iter().map(|name| name.width().max(1)).collect();
    for row in &cells {
        widths.iter_mut().zip(row).for_each(|(width, cell)| *width = widest(cell).max(*width));
    }
    let rule = widths.iter().map(|width| "-".repeat(*width)).collect();
    let mut text = String::new();
    for row in [names, rule].into_iter().chain(cells) {
        for ((cell, width), column) in row.iter().zip(&widths).zip(&rows.columns) {
            let padding = " ".repeat(width.saturating_sub(widest(cell)));
            let parts: [&str; 2] = if column.data_type.is_numeric() { [&padding, cell] } else { [cell, &padding] };
            text.extend(parts.into_iter().chain(["  "]));
        }
        text.truncate(text.trim_end_matches(' ').len());
        text.push('\n');
    }
    text
}

/// Renders a table with borders.
pub fn boxed(rows: &Rows) -> String {
    format!("{}\n", box_table(rows))
}

/// Returns `text`, the rendered table, if it fits the width. Otherwise renders the rows again, in whichever of two
/// narrower forms takes fewer lines.
pub fn fit_to_width(text: String, rows: &Rows, width: u16) -> String {
    if rows.columns.len() == 1 || rows.rows.is_empty() || widest(&text) <= width.into() {
        return text;
    }
    let forms = [with_wrapped_cells(rows, width), Some(with_named_values_beneath(rows, width.into()))];
    forms.into_iter().flatten().min_by_key(|form| form.lines().count()).unwrap_or(text)
}

/// A box in which cells are wrapped between words, if their longest words fit side by side.
fn with_wrapped_cells(rows: &Rows, width: u16) -> Option<String> {
    let (names, cells) = (names(rows), cells(rows));
    // The longest word, with a space on either side.
    let longest_word = |at: usize| {
        let words = cells.iter().chain([&names]).flat_map(|row| row[at].split(' '));
        words.map(UnicodeWidthStr::width).max().unwrap_or(0) + 2
    };
    let min_width: Vec<_> = (0..names.len()).map(longest_word).collect();
    (min_width.iter().sum::<usize>() + names.len() < width.into()).then(|| {
        let mut table = box_table(rows);
        let at_least =
            |min_width: usize| ColumnConstraint::LowerBoundary(Width::Fixed(min_width.try_into().unwrap_or(width)));
        table.set_constraints(min_width.into_iter().map(at_least));
        table.load_style(BOX.row_separator(LineStyle::new('├', '─', '┼', '┤')));
        format!("{}\n", table.set_content_arrangement(ContentArrangement::Dynamic).set_width(width))
    })
}

/// A table of as many columns as fit. The values of the others go beneath each row, each after its column's name.
fn with_named_values_beneath(rows: &Rows, width: usize) -> String {
    let (names, cells) = (names(rows), cells(rows));
    let column_width = |at: usize| cells.iter().chain([&names]).map(|row| row[at].width()).max().unwrap_or(0) + 2;
    let ends = (0..names.len())
        .scan(0, |end, at| Some(std::mem::replace(end, *end + column_width(at)) + column_width(at) - 2));
    let count = ends.take_while(|end| *end <= width).count().max(1);
    // A table of one value would keep its line breaks.
    let start = Rows {
        rows: cells.iter().map(|row| row[..count].iter().map(Value::from).collect()).collect(),
        ..first_columns(rows, count)
    };
    let (table, mut left_out) = (plain(&start), BTreeSet::new());
    let mut lines = table.lines().map(|line| format!("{line}\n"));
    let mut text: String = lines.by_ref().take(2).collect();
    for ((line, values), texts) in lines.zip(&rows.rows).zip(&cells) {
        text += &line;
        for at in count..names.len() {
            match values[at] {
                Value::Null => drop(left_out.insert(at)),
                _ => {
                    text += &fill_lines(
                        format!("{}: {}", names[at], texts[at]).split_inclusive(' '),
                        ["    ", "      "],
                        width,
                    )
                }
            }
        }
    }
    let left_out = Vec::from_iter(left_out.into_iter().map(|at| names[at].as_str())).join(", ");
    if left_out.is_empty() { text } else { text + &wrapped(&format!("(Left out where NULL: {left_out})"), "", width) }
}

fn first_columns(rows: &Rows, count: usize) -> Rows {
    Rows { columns: rows.columns[..count].to_vec(), rows: rows.rows.iter().map(|row| row[..count].to_vec()).collect() }
}

/// Renders a table whose last column is long. If it is too wide for the screen, that column goes beneath each row,
/// wrapped between words.
pub fn with_last_column_beneath(rows: &Rows, width: Option<u16>) -> String {
    const INDENT: &str = "    ";
    let whole = plain(rows);
    let (Some(width), Some((_, columns))) =
        (width.filter(|width| widest(&whole) > (*width).into()), rows.columns.split_last())
    else {
        return whole;
    };
    let start = first_columns(rows, columns.len());
    let short = plain(&start);
    let last_cells =
        cells(rows).into_iter().map(|mut row| wrapped(&row.pop().unwrap_or_default(), INDENT, width.into()));
    if widest(&short) > width.into() {
        // Even the other columns are too wide, so each row's cells run on like words in a paragraph. A cell is broken
        // only if it is wider than the screen.
        let inline_cells = |row: &Vec<String>| {
            let cells: Vec<_> = row.iter().map(|cell| format!("{cell}  ")).collect();
            let pieces =
                cells.iter().flat_map(|cell| cell.split_inclusive(move |c| c == ' ' && cell.width() > width.into()));
            fill_lines(pieces, ["", "  "], width.into())
        };
        return cells(&start).iter().zip(last_cells).map(|(row, last)| inline_cells(row) + &last).collect();
    }
    short
        .lines()
        .zip([String::new(), String::new()].into_iter().chain(last_cells))
        .map(|(line, last)| format!("{line}\n{last}"))
        .collect()
}

fn box_table(rows: &Rows) -> Table {
    let mut table = Table::new();
    table.load_style(BOX).set_header(names(rows)).add_rows(cells(rows));
    for (column, heading) in table.column_iter_mut().zip(&rows.columns) {
        if heading.data_type.is_numeric() {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table
}

fn widest(cell: &str) -> usize {
    cell.lines().map(UnicodeWidthStr::width).max().unwrap_or(0)
}

fn names(rows: &Rows) -> Vec<String> {
    rows.columns.iter().map(|column| printable(&column.name).into_owned()).collect()
}

/// The text of each cell. Line breaks are escaped, so that a value cannot look like further rows. A result that is a
/// single value, such as a definition, keeps its line breaks.
fn cells(rows: &Rows) -> Vec<Vec<String>> {
    let kept: &[char] = if (rows.rows.len(), rows.columns.len()) == (1, 1) { &['\n'] } else { &[] };
    let cell = |value: &Value| printable_keeping(&value.to_string(), kept).into_owned();
    rows.rows.iter().map(|row| row.iter().map(cell).collect()).collect()
}
