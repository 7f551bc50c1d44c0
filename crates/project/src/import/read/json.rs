//! Reads JSON files one record at a time, so that each record has a line number and a large file is never parsed into
//! one tree.

use std::borrow::Cow;

use serde::Deserialize;
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde_json::{Deserializer, Map, Value};

use crate::import::gaps::{ExportOrigin, ImportError};

/// One JSON object of an export.
pub type Record = Map<String, Value>;

/// A JSON value as the text of a cell, or `None` for a null.
pub fn text(value: &Value) -> Option<Cow<'_, str>> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text.into()),
        other => Some(other.to_string().into()),
    }
}

/// The elements of an array. Any other value gives an empty slice.
pub fn elements(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

struct Cursor<'a> {
    rest: &'a str,
    line: usize,
}

impl Cursor<'_> {
    /// Moves past `length` bytes, and the white space after them.
    fn advance(&mut self, length: usize) {
        let rest = self.rest[length..].trim_start();
        self.line += self.rest[..self.rest.len() - rest.len()].matches('\n').count();
        self.rest = rest;
    }

    fn eat(&mut self, mark: char) -> bool {
        self.rest.starts_with(mark) && {
            self.advance(1);
            true
        }
    }

    fn record(&mut self, file: &ExportOrigin) -> Result<Record, ImportError> {
        let mut values = Deserializer::from_str(self.rest).into_iter();
        match values.next() {
            Some(Ok(Value::Object(record))) => {
                self.advance(values.byte_offset());
                Ok(record)
            }
            Some(Err(error)) => Err(import_error(&error, file, self.line)),
            _ => Err(file.at(self.line).error("expected a JSON object")),
        }
    }
}

/// Visits the objects of a file that holds objects, or arrays of them, one after another.
pub fn each_record(
    text: &str,
    file: &ExportOrigin,
    mut visit: impl FnMut(Record, &ExportOrigin) -> Result<(), ImportError>,
) -> Result<(), ImportError> {
    let mut cursor = Cursor { rest: text, line: 1 };
    let mut take = |cursor: &mut Cursor| {
        let origin = file.at(cursor.line);
        visit(cursor.record(file)?, &origin)
    };
    cursor.advance(0);
    while !cursor.rest.is_empty() {
        if !cursor.eat('[') {
            take(&mut cursor)?;
            continue;
        }
        while !cursor.eat(']') {
            take(&mut cursor)?;
            if !cursor.eat(',') && !cursor.rest.starts_with(']') {
                return Err(file.at(cursor.line).error("this is not JSON: expected `,` or `]`"));
            }
        }
    }
    Ok(())
}

/// An error of the parser, for text that starts at a line of the file.
fn import_error(error: &serde_json::Error, file: &ExportOrigin, first_line: usize) -> ImportError {
    let message = error.to_string();
    let problem = message.rsplit_once(" at line ").map_or(&*message, |(problem, _)| problem);
    let kind = if error.is_data() { "" } else { "this is not JSON: " };
    file.at(first_line + error.line().saturating_sub(1)).error(format!("{kind}{problem}"))
}

/// Hands each object to a function, whether it stands alone or in an array.
struct RecordVisitor<F>(F);

impl<'de, F: FnMut(Record) -> Result<(), String>> Visitor<'de> for &mut RecordVisitor<F> {
    type Value = ();

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("a JSON object")
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<(), A::Error> {
        self.0(Record::deserialize(MapAccessDeserializer::new(fields))?).map_err(de::Error::custom)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut records: A) -> Result<(), A::Error> {
        while let Some(record) = records.next_element()? {
            self.0(record).map_err(de::Error::custom)?;
        }
        Ok(())
    }
}

/// Like [`each_record`], for a file that is too large to hold in memory. An error is placed where its object ends.
pub fn stream_records(
    text: impl std::io::Read,
    file: &ExportOrigin,
    visit: impl FnMut(Record) -> Result<(), String>,
) -> Result<(), ImportError> {
    let (mut parser, mut visitor) = (Deserializer::from_reader(text), RecordVisitor(visit));
    while parser.end().is_err() {
        serde::Deserializer::deserialize_any(&mut parser, &mut visitor)
            .map_err(|error| import_error(&error, file, 1))?;
    }
    Ok(())
}
