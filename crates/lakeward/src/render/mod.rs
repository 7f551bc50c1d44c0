//! Renders results and errors as text. Users' data is escaped, so that it never acts as markup, a formula or a terminal
//! command.

pub mod assumptions;
pub mod csv;
pub mod diagnostic;
pub mod json;
pub mod markdown;
pub mod table;
pub mod text;

use clap::ValueEnum;
use lakeward_types::Rows;

/// What a statement without a result prints.
pub const OK: &str = "OK\n";

/// How results are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Table,
    Box,
    Csv,
    Json,
    Markdown,
}

impl Format {
    /// Its name on the command line.
    pub fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().to_string()).unwrap_or_default()
    }
}

/// Renders a result that has columns. Every line ends with a newline.
pub fn rows(rows: &Rows, format: Format) -> String {
    match format {
        Format::Table => table::plain(rows),
        Format::Box => table::boxed(rows),
        Format::Csv => csv::rows(rows),
        Format::Json => json::rows(rows),
        Format::Markdown => markdown::rows(rows),
    }
}

/// Like [`rows`], but fits a table to the width of the screen, if that is known.
pub fn rows_for_width(shown: &Rows, format: Format, width: Option<u16>) -> String {
    match (rows(shown, format), width) {
        (text, Some(width)) if matches!(format, Format::Table | Format::Box) => table::fit_to_width(text, shown, width),
        (text, _) => text,
    }
}

#[cfg(test)]
mod tests {
    use lakeward_types::{DataType, ResultColumn, Value};

    use super::*;

    fn check(format: Format, cells: &[(&str, Value)], expected: &[&str]) {
        let columns = vec![ResultColumn::new("name", DataType::String), ResultColumn::new("amount", DataType::Double)];
        let cells = cells.iter().map(|(name, amount)| vec![Value::from(*name), amount.clone()]).collect();
        assert_eq!(rows(&Rows { columns, rows: cells }, format).lines().collect::<Vec<_>>(), expected);
    }

    #[test]
    fn wide_and_combining_characters_align() {
        let cells = [("東京都", Value::Double(1.5)), ("Zoe\u{308}", Value::Null)];
        check(Format::Table, &cells, &["name    amount", "------  ------", "東京都     1.5", "Zoe\u{308}       NULL"]);
    }

    #[test]
    fn a_cell_cannot_forge_a_row_or_drive_the_terminal() {
        let cells = [("a\nb\u{1b}[2J\u{202e}", Value::Null)];
        let expected = ["name                 amount", "-------------------  ------", r"a\nb\u001B[2J\u202E    NULL"];
        check(Format::Table, &cells, &expected);
    }

    #[test]
    fn a_wide_table_is_fitted_to_the_screen() {
        let columns = vec![ResultColumn::new("who", DataType::String), ResultColumn::new("why", DataType::String)];
        let wide = Rows { columns, rows: vec![vec!["ann".into(), "owner of the catalog that holds it".into()]] };
        let within = |width| rows_for_width(&wide, Format::Table, Some(width));
        assert_eq!(within(39), rows(&wide, Format::Table));
        assert_eq!(within(30), "who\n---\nann\n    why: owner of the catalog\n      that holds it\n");
        let with_null = Rows { rows: vec![wide.rows[0].clone(), vec!["bo".into(), Value::Null]], ..wide.clone() };
        assert!(rows_for_width(&with_null, Format::Table, Some(30)).ends_with("bo\n(Left out where NULL: why)\n"));
        assert_eq!(rows_for_width(&wide, Format::Csv, Some(22)), rows(&wide, Format::Csv));
    }

    #[test]
    fn csv_holds_no_formula_but_keeps_negative_numbers() {
        let cells = [("=1+1", Value::Double(-2.0)), ("-x", Value::Null), (" @a,\"b\"", Value::Null)];
        check(Format::Csv, &cells, &["name,amount", "'=1+1,-2.0", "'-x,", r#""' @a,""b""","#]);
    }

    #[test]
    fn markdown_holds_no_markup() {
        let cells = [("a|b\n<i>*c*</i> [d](e) f_g _h_", Value::Double(1.0))];
        let row = r"| a\|b<br>&lt;i&gt;\*c\*&lt;/i&gt; \[d\](e) f_g \_h\_ | 1.0 |";
        check(Format::Markdown, &cells, &["| name | amount |", "| --- | ---: |", row]);
    }

    #[test]
    fn json_has_strings_for_what_is_no_json_number() {
        let cells = [("\u{9b}", Value::Double(f64::NAN)), ("", Value::Float(0.1))];
        let columns = r#""columns":[{"name":"name","type":"STRING"},{"name":"amount","type":"DOUBLE"}]"#;
        check(Format::Json, &cells, &[&format!(r#"{{{columns},"rows":[["\u009B","NaN"],["",0.1]]}}"#)]);
    }
}
