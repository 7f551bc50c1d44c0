//! Reads exports into the inventory. The format of a file is detected from its contents, never from its name.

pub mod api;
mod csv;
mod json;
mod layout;
pub mod logs;
mod rows;
mod scim;
mod terraform;

pub use terraform::{Side, UNKNOWN, is_harmless, read_declared, unknown_reason};

use lakeward_query::csv_sniffer::normalize_line_ends;

use super::gaps::{ExportOrigin, ImportError};
use super::inventory::Inventory;
use layout::ExportLayout;

const NO_ROWS: &str = "Files with nothing in them";

/// Reads exports of any format, one at a time.
#[derive(Default)]
pub struct ExportReader {
    pub inventory: Inventory,
    scim: scim::ScimReader,
    pub logs: logs::Logs,
    /// Terraform documents override the other exports, so they are applied last.
    pub terraform: Vec<terraform::Document>,
}

impl ExportReader {
    /// Detects the format of one export, and reads it.
    pub fn add(&mut self, file: &str, bytes: &[u8]) -> Result<(), ImportError> {
        let file = ExportOrigin::new(file);
        if let Some(format) = logs::LogFormat::of(&bytes[..bytes.len().min(logs::START_LENGTH)]) {
            return self.logs.read(&file, format, bytes);
        }
        // UTF-8, unless a byte order mark says otherwise.
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
        let text = normalize_line_ends(&text);
        if let Some(at) = text.find(['\u{fffd}', '\0']).filter(|_| is_malformed || text.contains('\0')) {
            let line = text[..at].matches('\n').count() + 1;
            return Err(file.at(line).error("this is not UTF-8: save the file as UTF-8 CSV, or as JSON"));
        }
        let has_content = match text.trim_start().chars().next() {
            None => false,
            Some('[' | '{') => self.add_json(&text, &file)?,
            Some(_) => csv::read(&text, &file, &mut self.inventory).map(|()| true)?,
        };
        if !has_content {
            self.inventory.gaps.add(NO_ROWS, file.to_string(), None);
        }
        Ok(())
    }

    pub fn add_view(&mut self, name: &str, columns: &[String], all: &[Vec<Option<String>>]) -> Result<(), ImportError> {
        let view = ExportOrigin::new(name);
        let layout = ExportLayout::of(columns.iter().map(String::as_str)).map_err(|why| view.error(why.text()))?;
        rows::begin(&layout, &view, &mut self.inventory);
        // The rows come in no particular order, so their numbers would say nothing.
        let mut cells = all.iter().map(|row| row.iter().map(Option::as_deref).collect());
        cells.try_for_each(|cells| rows::read(&layout.row(cells, &view), &mut self.inventory))
    }

    /// Reads a JSON export, and returns whether it had any record.
    fn add_json(&mut self, text: &str, file: &ExportOrigin) -> Result<bool, ImportError> {
        let (mut last, mut has_content) = (None::<(Vec<String>, ExportLayout)>, false);
        json::each_record(text, file, |record, origin| {
            has_content = true;
            if terraform::is_terraform(&record) {
                self.terraform.push(terraform::Document::new(record, file)?);
                return Ok(());
            }
            if scim::is_scim(&record) {
                return self.scim.read(&record, origin, &mut self.inventory);
            }
            // Spark leaves nulls out, so each row may have other keys.
            let (_, layout) = match last.take().filter(|(keys, _)| keys.iter().eq(record.keys())) {
                Some(same) => last.insert(same),
                None => {
                    let layout =
                        ExportLayout::of(record.keys().map(String::as_str)).map_err(|why| origin.error(why.text()))?;
                    rows::begin(&layout, file, &mut self.inventory);
                    last.insert((record.keys().cloned().collect(), layout))
                }
            };
            let cells: Vec<_> = record.values().map(json::text).collect();
            rows::read(&layout.row(cells.iter().map(Option::as_deref).collect(), origin), &mut self.inventory)
        })?;
        Ok(has_content)
    }

    /// Applies the chosen side of the Terraform documents, and returns the complete inventory.
    pub fn inventory(mut self, side: Side) -> Result<Inventory, ImportError> {
        self.scim.finish(&mut self.inventory.gaps);
        terraform::apply_documents(&self.terraform, side, &mut self.inventory)?;
        Ok(self.inventory)
    }
}
