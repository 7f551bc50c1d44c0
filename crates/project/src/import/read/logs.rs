//! Exports of `system.access.audit` and of the lineage tables. They may have millions of rows, so they are read as
//! streams, and only each distinct use is kept.

use std::collections::BTreeMap;
use std::io::{BufReader, Read};

use chrono::{Datelike, NaiveDate};
use lakeward_query::csv_sniffer::{find_header, normalize_line_ends};
use lakeward_review::audit::{LoggedUse, uses_of_audit_event, uses_of_lineage};
use serde_json::Value;

use super::json::{self, Record};
use super::layout::column_name;
use crate::import::gaps::{ExportOrigin, ImportError};

/// How many bytes at the start of an export are enough to tell whether it is a log.
pub const START_LENGTH: usize = 1 << 18;

/// A log has one of the columns in each of these lists.
const KNOWN_BY: [&[&str]; 2] = [
    &["action_name", "source_table_full_name", "target_table_full_name", "source_path", "target_path"],
    &["event_time", "event_date", "request_params"],
];

/// How a day may be written. A spreadsheet rewrites dates in the manner of its country.
const DATE_FORMATS: [&str; 8] =
    ["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y", "%d-%b-%Y", "%b %d, %Y"];

/// What the logs say.
#[derive(Default)]
pub struct Logs {
    /// The first and the last day of each use, by principal.
    pub uses: BTreeMap<(String, LoggedUse), (NaiveDate, NaiveDate)>,
    pub event_count: usize,
    /// How many events of the current export show a use, and how many of those do not show whose it is.
    use_count: usize,
    unattributed_count: usize,
}

/// How the export of a log is written.
#[derive(Clone, Copy)]
pub enum LogFormat {
    Csv { separator: u8 },
    Json,
}

fn is_log_header<'a>(columns: impl Iterator<Item = &'a str>) -> bool {
    let columns = Vec::from_iter(columns.map(column_name));
    KNOWN_BY.iter().all(|names| columns.iter().any(|column| names.contains(&column.as_str())))
}

/// Refuses a log without a column that every use needs. Its uses would be lost, and their grants would look unused.
fn check_columns(columns: &[String]) -> Result<(), String> {
    let has_any = |names: &[&str]| columns.iter().any(|column| names.contains(&column.as_str()));
    let needed: &[&[&str]] = match has_any(&["action_name"]) {
        true => {
            &[&["request_params"], &["user_identity", "user_identity.email", "email"], &["event_time", "event_date"]]
        }
        false => &[&["created_by"], &["source_table_full_name"], &["target_table_full_name"]],
    };
    needed
        .iter()
        .find(|names| !has_any(names))
        .map_or(Ok(()), |names| Err(format!("the column {} is missing", names[0])))
}

impl LogFormat {
    /// The format of an export that starts with these bytes, if it is a log.
    pub fn of(start: &[u8]) -> Option<Self> {
        let text = normalize_line_ends(&encoding_rs::UTF_8.decode(start).0);
        let first = text.trim_start();
        if first.starts_with(['[', '{']) {
            let mut records = serde_json::Deserializer::from_str(first.trim_start_matches('[')).into_iter::<Record>();
            return is_log_header(records.next()?.ok()?.keys().map(String::as_str)).then_some(Self::Json);
        }
        let (header, _) = find_header(&text, |record| is_log_header(record.cells.iter()).then(|| record.text.clone()))?;
        Some(Self::Csv { separator: header.bytes().find(|byte| b",;\t|".contains(byte))? })
    }
}

impl Logs {
    /// Reads one export.
    pub fn read(&mut self, file: &ExportOrigin, format: LogFormat, bytes: impl Read) -> Result<(), ImportError> {
        let text = encoding_rs_io::DecodeReaderBytesBuilder::new().strip_bom(true).build(bytes);
        (self.use_count, self.unattributed_count) = (0, 0);
        match format {
            LogFormat::Csv { separator } => self.read_csv(file, separator, text),
            LogFormat::Json => json::stream_records(BufReader::new(text), file, |record| {
                let cells = BTreeMap::from_iter(record.into_iter().map(|(key, value)| (column_name(&key), value)));
                self.add_event(&|name| cells.get(name).and_then(json::text))
            }),
        }?;
        // JSON has no header to check, and may leave out a field that is null.
        if self.use_count > 0 && self.use_count == self.unattributed_count {
            return Err(file.at(1).error("no event says who acted: export user_identity or created_by too"));
        }
        Ok(())
    }

    fn read_csv(&mut self, file: &ExportOrigin, separator: u8, text: impl Read) -> Result<(), ImportError> {
        let mut reader =
            csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(text);
        let (mut record, mut header, mut columns) = (csv::StringRecord::new(), csv::StringRecord::new(), Vec::new());
        let line = |position: Option<&csv::Position>| file.at(position.map_or(1, |position| position.line() as usize));
        let unreadable = |error: csv::Error| match error.kind() {
            csv::ErrorKind::Utf8 { .. } => {
                line(error.position()).error("this is not UTF-8: save the file as UTF-8 CSV, or as JSON")
            }
            _ => line(error.position()).error(error.to_string()),
        };
        while reader.read_record(&mut record).map_err(unreadable)? {
            if columns.is_empty() && is_log_header(record.iter()) {
                (columns, header) = (record.iter().map(column_name).collect(), record.clone());
                check_columns(&columns).map_err(|problem| line(record.position()).error(problem))?;
            }
            // A title, a header that concatenated files repeat, and an empty row.
            if columns.is_empty() || record == header || record.iter().all(|cell| cell.trim().is_empty()) {
                continue;
            }
            if record.len() != columns.len() {
                let problem = format!("this row has {} cells, and the header {}", record.len(), columns.len());
                return Err(line(record.position()).error(problem));
            }
            let cell = |name: &str| Some(record.get(columns.iter().position(|column| column == name)?)?.into());
            self.add_event(&cell).map_err(|problem| line(record.position()).error(problem))?;
        }
        Ok(())
    }

    /// Adds the uses of one row, given a lookup of its cells.
    fn add_event<'r>(&mut self, cell: &dyn Fn(&str) -> Option<std::borrow::Cow<'r, str>>) -> Result<(), String> {
        let text = |name: &str| {
            cell(name).map(|text| text.trim().to_string()).filter(|text| !matches!(&**text, "" | "null" | "NULL"))
        };
        let nested = |name: &str| match text(name).map(|text| serde_json::from_str(&text)) {
            Some(Ok(Value::Object(fields))) => Ok(fields),
            Some(_) => Err(format!("{name} is not JSON: export to_json({name}) AS {name}")),
            None => Ok(Record::new()),
        };
        // A field of a struct may have been selected as a column of its own.
        let field = |column: &str, name: &str| match text(name).or_else(|| text(&format!("{column}.{name}"))) {
            None => nested(column).map(|fields| fields.get(name).and_then(json::text).map(String::from)),
            found => Ok(found),
        };
        self.event_count += 1;
        let (uses, principals) = match text("action_name") {
            Some(action) => {
                let parameters = nested("request_params")?;
                let uses = uses_of_audit_event(&action, |name| parameters.get(name)?.as_str());
                if uses.is_empty() || field("response", "status_code")?.is_some_and(|code| !code.starts_with('2')) {
                    return Ok(());
                }
                (uses, [field("user_identity", "email")?, field("identity_metadata", "run_as")?])
            }
            None => {
                let [source, target] = ["source", "target"]
                    .map(|end| text(&format!("{end}_table_full_name")).or_else(|| text(&format!("{end}_path"))));
                (uses_of_lineage(source.as_deref(), target.as_deref()), [text("created_by"), None])
            }
        };
        let day = day(&text("event_date").or_else(|| text("event_time")).ok_or("this row has no event_time")?)?;
        self.use_count += usize::from(!uses.is_empty());
        self.unattributed_count += usize::from(!uses.is_empty() && principals.iter().all(Option::is_none));
        for principal in principals.into_iter().flatten() {
            for used in &uses {
                let (first, last) = self.uses.entry((principal.to_lowercase(), used.clone())).or_insert((day, day));
                (*first, *last) = (day.min(*first), day.max(*last));
            }
        }
        Ok(())
    }
}

/// The day with which a date or a timestamp starts.
fn day(text: &str) -> Result<NaiveDate, String> {
    let read = |format| {
        let (day, rest) = NaiveDate::parse_and_remainder(text, format).ok()?;
        ((1000..=9999).contains(&day.year()) && !rest.starts_with(|c: char| c.is_ascii_digit())).then_some(day)
    };
    let mut readings = DATE_FORMATS.into_iter().filter_map(read);
    match readings.next() {
        // The usual spelling is first, and has no other reading.
        Some(day) if text.get(4..5) == Some("-") || readings.all(|other| other == day) => Ok(day),
        Some(_) => Err(format!("the date {text} could have its day or its month first: export it as year-month-day")),
        None => Err(format!("{text} is not a date: export it as year-month-day")),
    }
}
