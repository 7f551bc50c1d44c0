//! Recognizes from an export's columns which view it comes from.

use lakeward_catalog::Kind;

use crate::import::gaps::{ExportOrigin, ImportError};

/// The accepted names of the two columns of a `group,member` file.
pub const GROUP: [&str; 2] = ["group", "group_name"];
pub const MEMBER: [&str; 2] = ["member", "member_name"];

/// The columns that name each kind of object. The first entry whose last column is in the header decides the kind. The
/// first entry of that kind whose columns are all there gives the name.
const NAMES: [(Kind, &[&str]); 17] = [
    (Kind::Table, &["table_catalog", "table_schema", "table_name"]),
    (Kind::Table, &["catalog_name", "schema_name", "table_name"]),
    (Kind::Volume, &["volume_catalog", "volume_schema", "volume_name"]),
    (Kind::Volume, &["catalog_name", "schema_name", "volume_name"]),
    (Kind::Function, &["routine_catalog", "routine_schema", "routine_name"]),
    (Kind::Function, &["specific_catalog", "specific_schema", "specific_name"]),
    (Kind::Function, &["catalog_name", "schema_name", "routine_name"]),
    (Kind::Schema, &["catalog_name", "schema_name"]),
    (Kind::Catalog, &["catalog_name"]),
    (Kind::ExternalLocation, &["external_location_name"]),
    (Kind::StorageCredential, &["storage_credential_name"]),
    (Kind::StorageCredential, &["credential_name"]),
    (Kind::Connection, &["connection_name"]),
    (Kind::Share, &["share_name"]),
    (Kind::Recipient, &["recipient_name"]),
    (Kind::Metastore, &["metastore_id"]),
    (Kind::Metastore, &["metastore_name"]),
];

/// What the rows of an export say about the object that they name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ExportKind {
    Listing,
    Definitions,
    Columns,
    Parameters,
    Privileges,
    Tags,
    Masks,
    Filters,
    Shared,
    /// The rows of this kind and the following ones name no object.
    Members,
    Policies,
    Unused,
}

/// Why a header was not accepted.
pub enum HeaderError {
    UnknownExport,
    /// It resembles a known view, and this message says what is wrong with it.
    Incomplete(String),
}

impl HeaderError {
    /// The message for the user.
    pub fn text(self) -> String {
        match self {
            Self::UnknownExport => {
                "this is no export that Lakeward knows: expected the columns of an information_schema \
                view, of the audit log or lineage, or group,member, SCIM JSON, or the output of `terraform show -json`"
                    .to_string()
            }
            Self::Incomplete(why) => why,
        }
    }
}

/// A column's name as its view has it. Case, and spaces in place of underscores, do not matter.
pub fn column_name(heading: &str) -> String {
    heading.trim().trim_matches('"').to_lowercase().replace([' ', '\u{a0}'], "_")
}

/// The columns of an export, and what they show it to be.
pub struct ExportLayout {
    columns: Vec<String>,
    pub view: ExportKind,
    /// The kind of securable that the rows are about.
    pub kind: Kind,
    name_columns: &'static [&'static str],
}

impl ExportLayout {
    /// Recognizes an export by its header.
    pub fn of<'a>(header: impl Iterator<Item = &'a str>) -> Result<Self, HeaderError> {
        let columns = header.map(column_name);
        let mut layout =
            Self { columns: columns.collect(), view: ExportKind::Unused, kind: Kind::Metastore, name_columns: &[] };
        layout.view = layout.recognize()?;
        let mut sorted: Vec<_> = layout.names().filter(|name| !name.is_empty()).collect();
        sorted.sort_unstable();
        if let Some(pair) = sorted.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(HeaderError::Incomplete(format!("the column {} is there twice", pair[0])));
        }
        Ok(layout)
    }

    fn recognize(&mut self) -> Result<ExportKind, HeaderError> {
        if self.has_any(&GROUP) && self.has_any(&MEMBER) {
            return Ok(ExportKind::Members);
        }
        if self.has("policy_name") {
            return Ok(ExportKind::Policies);
        }
        if self.has_any(&["constraint_name", "provider_name"]) {
            return Ok(ExportKind::Unused);
        }
        let named = NAMES.iter().find(|(_, names)| names.last().is_some_and(|last| self.has(last)));
        let &(kind, usual) = named.ok_or(HeaderError::UnknownExport)?;
        let complete = NAMES.iter().find(|(other, names)| *other == kind && names.iter().all(|name| self.has(name)));
        (self.kind, self.name_columns) = (kind, complete.map_or(usual, |(_, names)| *names));
        self.require(self.name_columns)?;

        let is_table = kind == Kind::Table;
        let only_names = self.names().all(|name| matches!(name, "" | "comment") || self.name_columns.contains(&name));
        Ok(match () {
            () if kind == Kind::Share && self.has("recipient_name") => {
                self.require(&["privilege_type"]).map(|()| ExportKind::Privileges)?
            }
            () if self.has_any(&["grantee", "privilege_type"]) => self.privileges()?,
            () if self.has("tag_name") => ExportKind::Tags,
            () if is_table && self.has("mask_name") => self.require(&["column_name"]).map(|()| ExportKind::Masks)?,
            () if is_table && self.has("filter_name") => ExportKind::Filters,
            () if kind.container().is_some() && self.has("share_name") => ExportKind::Shared,
            () if is_table && self.has("column_name") && self.has_any(&["data_type", "full_data_type"]) => {
                ExportKind::Columns
            }
            () if is_table && self.has_any(&["view_definition", "is_materialized"]) && !self.has("table_type") => {
                ExportKind::Definitions
            }
            () if kind == Kind::Function && self.has_any(&["parameter_name", "parameter_mode"]) => {
                ExportKind::Parameters
            }
            () if kind == Kind::Function && self.has("column_name") => ExportKind::Unused,
            () if self.owner_column().is_some()
                || self.has_any(&["table_type", "volume_type", "routine_definition", "url"]) =>
            {
                ExportKind::Listing
            }
            () if kind == Kind::Recipient => ExportKind::Unused,
            () if only_names && (self.name_columns.len() > 1 || self.columns.len() == 1 || self.has("comment")) => {
                ExportKind::Listing
            }
            () => return Err(HeaderError::UnknownExport),
        })
    }

    fn privileges(&self) -> Result<ExportKind, HeaderError> {
        self.require(&["grantee", "privilege_type"])?;
        if !self.has("inherited_from") {
            let why = "the column inherited_from is missing: without it, a grant cannot be told from an inherited row";
            return Err(HeaderError::Incomplete(why.to_string()));
        }
        // Reading a table's grant as its schema's would open the whole schema.
        let is_stray = |name: &&str| {
            let names_something =
                name.ends_with("_name") || ["object", "securable", "table"].iter().any(|word| name.starts_with(word));
            names_something && self.kind.is_container() && !self.name_columns.contains(name)
        };
        match self.names().find(is_stray) {
            Some(name) => Err(HeaderError::Incomplete(format!(
                "{}_privileges has no column {name}: export each privileges view by itself",
                self.kind.noun()
            ))),
            None => Ok(ExportKind::Privileges),
        }
    }

    fn require(&self, names: &[&str]) -> Result<(), HeaderError> {
        let missing = names.iter().find(|name| !self.has(name));
        missing.map_or(Ok(()), |name| Err(HeaderError::Incomplete(format!("the column {name} is missing"))))
    }

    /// The normalized names of the columns, in order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(String::as_str)
    }

    pub fn has(&self, column: &str) -> bool {
        self.names().any(|name| name == column)
    }

    fn has_any(&self, columns: &[&str]) -> bool {
        columns.iter().any(|column| self.has(column))
    }

    /// The column that holds the owner, such as `table_owner` for `table_name`. Any other `_owner` column was joined
    /// in, and is about another object.
    pub fn owner_column(&self) -> Option<&str> {
        let stem = match self.kind {
            Kind::Function => "routine",
            _ => self.name_columns.last()?.rsplit_once('_')?.0,
        };
        self.names().find(|name| name.strip_suffix("_owner") == Some(stem))
    }

    /// Pairs cells with the columns. `None` is a null.
    pub fn row<'a>(&'a self, cells: Vec<Option<&'a str>>, origin: &'a ExportOrigin) -> Row<'a> {
        Row { layout: self, cells, origin }
    }
}

/// One row of an export, whose cells are looked up by column name.
pub struct Row<'a> {
    pub layout: &'a ExportLayout,
    cells: Vec<Option<&'a str>>,
    pub origin: &'a ExportOrigin,
}

impl<'a> Row<'a> {
    /// The trimmed text of a cell. It is `None` if the cell is absent, null or blank.
    pub fn get(&self, column: &str) -> Option<&'a str> {
        let cell = self.cells.get(self.layout.names().position(|name| name == column)?)?;
        cell.map(str::trim).filter(|text| !text.is_empty())
    }

    /// Its values as one text, for a digest. The order of the columns does not matter, and those that say who changed
    /// it and when are left out.
    pub fn contents(&self) -> String {
        let names = self
            .layout
            .names()
            .filter(|name| !["created", "updated", "last_altered"].iter().any(|start| name.starts_with(start)));
        let cells = std::collections::BTreeMap::from_iter(names.filter_map(|name| Some((name, self.get(name)?))));
        format!("{cells:?}")
    }

    /// The first of these columns that has a value.
    pub fn any(&self, columns: &[&str]) -> Option<&'a str> {
        columns.iter().find_map(|column| self.get(column))
    }

    /// Like [`Self::get`], but returns a copy.
    pub fn owned(&self, column: &str) -> Option<String> {
        self.get(column).map(String::from)
    }

    /// Like [`Self::get`], but a missing value is an error.
    pub fn required(&self, column: &str) -> Result<&'a str, ImportError> {
        self.get(column).ok_or_else(|| self.origin.error(format!("this row has no {column}")))
    }

    /// A word such as `EXTERNAL`, in upper case.
    pub fn word(&self, column: &str) -> String {
        self.get(column).unwrap_or_default().to_uppercase().replace(' ', "_")
    }

    /// A cell that says `YES`, `NO`, `TRUE` or `FALSE`.
    pub fn flag(&self, column: &str) -> Option<bool> {
        match self.word(column).as_str() {
            "YES" | "TRUE" => Some(true),
            "NO" | "FALSE" => Some(false),
            _ => None,
        }
    }

    /// The parts of the name of the object that the row is about.
    pub fn name(&self) -> Result<Vec<&'a str>, ImportError> {
        let columns = if self.layout.kind == Kind::Metastore { &[] } else { self.layout.name_columns };
        columns.iter().map(|column| self.required(column)).collect()
    }
}
