//! The review as a workbook, with a sheet for each owner to mark grants on. Every cell is written as a string, so none
//! is taken for a formula, a number or a date.

use std::collections::{BTreeMap, HashMap};

use lakeward_catalog::{Metastore, SecurableId};
use lakeward_syntax::ast::Verb;
use lakeward_types::quote_identifier;
use rust_xlsxwriter::{DataValidation, Format, FormatAlign, Url, Workbook, Worksheet, XlsxError};

use super::Report;
use crate::audit::script::Permission;
use crate::audit::section::{Section, governed_objects, name_with_size, shown_name};
use crate::sensitive::SensitiveTags;

/// Excel's limits. The rows that do not fit go on to another sheet.
const ROWS_PER_SHEET: usize = 1_000_000;
const LONGEST_CELL: usize = 32_000;
const LONGEST_SHEET_NAME: usize = 31;
/// The row of a sheet that has the columns' names, counted from 0. The title and the explanation are above it.
const HEADER_ROW: u32 = 2;

const DECISION: &str = "keep or revoke";
const GRANT_COLUMNS: [&str; 8] =
    [DECISION, "who", "privilege", "type", "object", "sensitive", "granted at", "to revoke it"];

impl Report<'_> {
    /// The bytes of the workbook.
    pub fn workbook(&self) -> Result<Vec<u8>, XlsxError> {
        let by_owner = grants_by_owner(self.metastore, self.sensitive);
        let owners = by_owner.iter().map(|(owner, section)| (owner.as_str(), section));
        let others = self.changes.iter().chain(&self.attention).chain([&self.unknowns]).map(|one| (one.title, one));
        let (mut contents, mut sheets) = (Worksheet::new(), Vec::new());
        write_heading(
            contents.set_name("Contents")?,
            "Access review",
            &self.scope,
            &["sheet", "rows", "what it holds"],
        )?;
        for (title, section) in others.chain(owners) {
            for rows in section.rows.chunks(ROWS_PER_SHEET).chain(section.rows.is_empty().then_some(&[][..])) {
                let (name, row) = (sheet_name(sheets.len() + 1, title), HEADER_ROW + 1 + sheets.len() as u32);
                contents.write_url(row, 0, Url::new(format!("internal:'{name}'!A1")).set_text(cut(title)))?;
                contents.write_number_with_format(
                    row,
                    1,
                    rows.len() as u32,
                    &Format::new().set_align(FormatAlign::Left),
                )?;
                contents.write_string(row, 2, cut(&section.explanation))?;
                sheets.push(sheet(&name, title, section, rows)?);
            }
        }
        contents.set_column_width(0, 36)?.set_column_width(2, 120)?;
        let mut workbook = Workbook::new();
        std::iter::once(contents).chain(sheets).for_each(|sheet| workbook.push_worksheet(sheet));
        workbook.save_to_buffer()
    }
}

/// The grants on each owner's objects, by the owner's name.
fn grants_by_owner(metastore: &Metastore, sensitive: &SensitiveTags) -> BTreeMap<String, Section> {
    let (mut sections, mut names) = (BTreeMap::new(), HashMap::new());
    for on in governed_objects(metastore) {
        let object = &metastore[on];
        let row = |who: String, privilege: String, stamp: &lakeward_catalog::Stamp, revoke: String| {
            let is_sensitive = if holds_sensitive_data(metastore, sensitive, on) { "yes" } else { "" };
            let place = stamp.origin.as_ref().map(ToString::to_string).unwrap_or_default();
            let (kind, name) = (object.kind.keyword().to_string(), metastore.full_name(on));
            vec![String::new(), who, privilege, kind, name, is_sensitive.to_string(), place, revoke]
        };
        let mut rows = Vec::from_iter(object.grants().iter().map(|grant| {
            let who =
                names.entry(grant.principal).or_insert_with(|| name_with_size(metastore, grant.principal)).clone();
            let revoke = Permission { on, principal: grant.principal, privilege: grant.privilege }
                .statement(Verb::Revoke, metastore);
            row(who, metastore.privilege_name(grant.privilege, on), &grant.stamp, format!("{revoke};"))
        }));
        let recipients = object.share().into_iter().flat_map(|share| &share.recipients);
        rows.extend(recipients.filter(|(id, _)| metastore[*id].is_live()).map(|(id, stamp)| {
            let (share, name) = (metastore.sql_object(on), metastore[*id].name());
            let revoke = format!("REVOKE SELECT ON {share} FROM RECIPIENT {};", quote_identifier(name));
            row(format!("recipient {name}"), "SELECT".to_string(), stamp, revoke)
        }));
        if !rows.is_empty() {
            let owner = object.owner.map_or("No owner".to_string(), |id| shown_name(metastore, id));
            let whose =
                if object.owner.is_some() { format!("what {owner} owns") } else { "objects that have no owner".into() };
            let explanation = format!("The grants on {whose}. Mark each one keep or revoke.");
            sections
                .entry(owner)
                .or_insert_with(|| Section::new("Grants", explanation, &GRANT_COLUMNS))
                .rows
                .extend(rows);
        }
    }
    sections
}

/// Whether an object, or anything in it, has a sensitive tag.
fn holds_sensitive_data(metastore: &Metastore, sensitive: &SensitiveTags, on: SecurableId) -> bool {
    metastore[on].parent().is_some() && metastore.subtree(on).any(|id| sensitive.is_tagged(metastore, id, None))
}

/// A name that Excel accepts. The number keeps it apart from the others when it is cut short.
fn sheet_name(number: usize, title: &str) -> String {
    let is_allowed = |c: char| !c.is_control() && c.len_utf16() == 1 && !"[]:*?/\\'!#\"".contains(c);
    let name = format!("{number} {}", title.replace(|c| !is_allowed(c), "_"));
    name.chars().take(LONGEST_SHEET_NAME).collect::<String>().trim_end().to_string()
}

fn cut(text: &str) -> &str {
    &text[..text.floor_char_boundary(LONGEST_CELL)]
}

fn write_heading(sheet: &mut Worksheet, title: &str, explanation: &str, columns: &[&str]) -> Result<(), XlsxError> {
    sheet.write_string_with_format(0, 0, cut(title), &Format::new().set_bold().set_font_size(14))?;
    sheet.write_string(1, 0, cut(explanation))?;
    let header = Format::new().set_bold().set_background_color("#DDE3EA");
    sheet.write_row_with_format(HEADER_ROW, 0, columns.iter().copied(), &header)?;
    sheet.set_freeze_panes(HEADER_ROW + 1, 0)?.set_landscape().set_print_fit_to_pages(1, 0);
    sheet.set_repeat_rows(HEADER_ROW, HEADER_ROW).map(drop)
}

fn sheet(name: &str, title: &str, section: &Section, rows: &[Vec<String>]) -> Result<Worksheet, XlsxError> {
    let mut sheet = Worksheet::new();
    write_heading(sheet.set_name(name)?, title, &section.explanation, section.columns)?;
    let text = Format::new().set_num_format("@").set_text_wrap().set_align(FormatAlign::Top);
    let (to_fill_in, last_row) = (text.clone().set_background_color("#FFF5E2"), HEADER_ROW + rows.len() as u32);
    for (column, (at, heading)) in (0..).zip(section.columns.iter().enumerate()) {
        let format = if *heading == DECISION { &to_fill_in } else { &text };
        for (row, cells) in (HEADER_ROW + 1..).zip(rows) {
            sheet.write_string_with_format(row, column, cut(&cells[at]), format)?;
        }
        let widest = rows.iter().map(|cells| cells[at].len()).fold(heading.len() + 3, usize::max);
        sheet.set_column_width(column, widest.min(70) as u32 + 2)?;
        if *heading == DECISION && !rows.is_empty() {
            let choices = DataValidation::new().allow_list_strings(&["keep", "revoke"])?;
            sheet.add_data_validation(HEADER_ROW + 1, column, last_row, column, &choices)?;
        }
    }
    sheet.autofilter(HEADER_ROW, 0, last_row, section.columns.len() as u16 - 1)?;
    Ok(sheet)
}
