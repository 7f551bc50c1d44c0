//! `SHOW`.

use lakeward_types::Result;

use crate::ast::ObjectType::{self, *};
use crate::ast::{FunctionSet, MetadataLevel, MetadataListing, Name, PrincipalType, Show, Statement, TokenType};
use crate::cursor::Parser;

#[rustfmt::skip]
const LISTABLE_KINDS: [ObjectType; 17] = [
    Catalog, Schema, Table, View, Volume, Model, ExternalLocation, StorageCredential, ServiceCredential, Credential,
    Connection, Share, Recipient, GovernedTag, ExternalMetadata, Procedure, Provider,
];

const NOT_EMULATED: [(&str, &str); 5] = [
    ("CLEAN ROOMS", "clean rooms"),
    ("COLLATIONS", "collations"),
    ("SECRETS", "secrets"),
    ("STATISTICS", "table statistics"),
    ("STREAMING TABLES", "streaming tables"),
];

const MISTAKES: [(&str, &str); 3] = [
    ("ROLES", "Databricks has groups, not roles: SHOW GROUPS"),
    ("TAGS", "tags are listed in information_schema, in table_tags, column_tags and their kin"),
    ("CREATE VIEW", "SHOW CREATE TABLE shows a view too"),
];

impl Parser<'_> {
    /// `[EFFECTIVE] POLICIES ON scope | ACCESS ... | LINEAGE ...`, or a listing such as `GRANTS` or `TABLES`.
    pub fn show(&mut self) -> Result<Statement> {
        self.reject_not_emulated(&NOT_EMULATED)?;
        self.reject_mistakes(&MISTAKES)?;
        if let Some(kind) = self.token_type(TokenType::plural) {
            return self.show_tokens(kind);
        }
        if let Some(statement) = self.show_memberships()?.or_else(|| self.show_of_explorer()) {
            return Ok(statement);
        }
        if let Some(show) = self.show_listing()? {
            return Ok(Statement::Show(show));
        }
        self.expect_branch(&[
            ("POLICIES ON", |p| p.show_policies(false)),
            ("EFFECTIVE POLICIES ON", |p| p.show_policies(true)),
            ("ACCESS", Self::show_access),
            ("LINEAGE", Self::show_lineage),
        ])
    }

    /// Parses the statements that become a [`Show`]. Returns `None` if none of them is next.
    fn show_listing(&mut self) -> Result<Option<Show>> {
        if self.eat("GRANTS") || self.eat_without_hint("GRANT") {
            return self.show_grants().map(Some);
        }
        if let Some(listing) = self.metadata_listing()? {
            return Ok(Some(Show::Metadata(listing)));
        }
        if self.eat_without_hint("SHARES IN PROVIDER") {
            return Ok(Some(Show::SharesInProvider { provider: self.ident()?, pattern: self.pattern()? }));
        }
        let kind = self.eat_choice(&LISTABLE_KINDS.map(|kind| (kind.plural(), kind)));
        if let Some(kind) = kind.or_else(|| self.eat_any(&["DATABASES", "NAMESPACES"]).then_some(Schema)) {
            return self.show_objects(kind).map(Some);
        }
        self.branch(&[
            ("FUNCTIONS", |p| p.show_functions(FunctionSet::All)),
            ("ALL FUNCTIONS", |p| p.show_functions(FunctionSet::All)),
            ("USER FUNCTIONS", |p| p.show_functions(FunctionSet::User)),
            ("SYSTEM FUNCTIONS", |p| p.show_functions(FunctionSet::System)),
            ("COLUMNS", Self::show_columns),
            ("TABLE EXTENDED", |p| {
                let show = Show::TableExtended { within: p.in_clause()?, pattern: p.required("LIKE", Self::string)? };
                p.reject_not_emulated(&[("PARTITION", "SHOW TABLE EXTENDED of a partition")]).map(|()| show)
            }),
            ("CREATE TABLE", |p| {
                let table = p.name()?;
                p.reject_not_emulated(&[("AS SERDE", "Hive-format tables")]).map(|()| Show::CreateTable(table))
            }),
            ("TBLPROPERTIES", |p| {
                let table = p.name()?;
                let key = p.peek("(").then(|| p.bracketed(Self::property_key)).transpose()?;
                Ok(Show::Properties { table, key })
            }),
            ("PARTITIONS", |p| {
                let table = p.name()?;
                p.reject_not_emulated(&[("PARTITION", "SHOW PARTITIONS with a filter")])
                    .map(|()| Show::Partitions(table))
            }),
            ("ALL IN SHARE", |p| p.ident().map(Show::AllInShare)),
            ("BINDINGS ON", Self::show_bindings),
            ("USERS", |p| Ok(Show::Users { pattern: p.pattern()? })),
            ("GROUPS", |p| {
                let kind = p.eat_choice(&[("WITH USER", PrincipalType::User), ("WITH GROUP", PrincipalType::Group)]);
                let member = kind.map(|kind| p.ident().map(|member| (kind, member))).transpose()?;
                Ok(Show::Groups { member, pattern: p.pattern()? })
            }),
            ("CURRENT", |p| p.expect_any(&["SCHEMA", "DATABASE", "NAMESPACE"]).map(|()| Show::CurrentSchema)),
        ])
    }

    /// `(SCHEMAS | TABLES | COLUMNS) IN (CATALOG id | ALL CATALOGS) [SCHEMA LIKE str] [TABLE LIKE str] [LIKE str]`, in the
    /// combinations that Databricks has.
    fn metadata_listing(&mut self) -> Result<Option<MetadataListing>> {
        use MetadataLevel::*;
        let is_named = self.token(3).is_identifier() && !self.token(3).is_any(&["LIKE", "IN", "FROM"]);
        let forms = [
            ("SCHEMAS IN ALL CATALOGS", Schemas, false),
            ("TABLES IN ALL CATALOGS", Tables, false),
            ("TABLES IN CATALOG", Tables, true),
            ("COLUMNS IN CATALOG", Columns, true),
        ];
        let form =
            forms.into_iter().find(|(phrase, _, has_name)| (is_named || !has_name) && self.eat_without_hint(phrase));
        let Some((_, level, has_name)) = form else { return Ok(None) };
        let (catalog, mut patterns) = (has_name.then(|| self.ident()).transpose()?, [None, None, None]);
        for (at, phrase) in ["SCHEMA LIKE", "TABLE LIKE"].into_iter().enumerate().take(level as usize) {
            patterns[at] = self.optional(phrase, Self::string)?;
        }
        patterns[level as usize] = self.pattern()?;
        Ok(Some(MetadataListing { level, catalog, patterns }))
    }

    /// `[(IN | FROM) name] [pattern] | DROPPED [(IN | FROM) name] [LIMIT n]`
    fn show_objects(&mut self, kind: ObjectType) -> Result<Show> {
        if matches!(kind, Table | Volume) && self.eat("DROPPED") {
            return Ok(Show::Dropped { kind, within: self.in_clause()?, limit: self.limit()? });
        }
        let within =
            if matches!(kind, Schema | Table | View | Volume | Model | Procedure) { self.in_clause()? } else { None };
        Ok(Show::Objects { kind, within, pattern: self.pattern()? })
    }

    /// `[(IN | FROM) name]`
    fn in_clause(&mut self) -> Result<Option<Name>> {
        if !self.eat_any(&["IN", "FROM"]) {
            return Ok(None);
        }
        let next = self.token(1);
        if self.peek_any(&["SCHEMA", "DATABASE", "CATALOG"])
            && next.is_identifier()
            && !next.is_any(&["LIKE", "LIMIT", "IN", "FROM"])
        {
            let before = self.text_since(0);
            let error = self.error_with_hint("");
            self.advance();
            return Err(error.with_hint(format!("write {before} {}", self.name()?)));
        }
        self.name().map(Some)
    }

    /// `[[LIKE] str]`
    fn pattern(&mut self) -> Result<Option<String>> {
        (self.eat("LIKE") || self.token(0).is_string()).then(|| self.string()).transpose()
    }

    /// `[(IN | FROM) name] [[LIKE] (name | str)]`
    fn show_functions(&mut self, which: FunctionSet) -> Result<Show> {
        let mut within = self.in_clause()?;
        let name_at = usize::from(self.peek("LIKE"));
        if !self.token(name_at).is_identifier() {
            return Ok(Show::Functions { which, within, pattern: self.pattern()? });
        }
        self.index += name_at;
        let mut name = if within.is_some() { self.ident()?.into() } else { self.name()? };
        let pattern = name.parts.pop();
        if !name.parts.is_empty() {
            within = Some(name);
        }
        Ok(Show::Functions { which, within, pattern })
    }

    /// `(IN | FROM) name [(IN | FROM) schema]`
    fn show_columns(&mut self) -> Result<Show> {
        let mut table = self.in_clause()?.ok_or_else(|| self.unexpected())?;
        let start = self.index;
        match self.in_clause()? {
            Some(schema) if table.parts.len() == 1 => drop(table.parts.splice(..0, schema.parts)),
            Some(schema) if !is_qualified_by_schema(&table, &schema) => {
                self.index = start;
                return Err(self.error_with_hint(format!("{table} is not in {schema}: name the schema once")));
            }
            _ => {}
        }
        Ok(Show::Columns(table))
    }
}

/// Whether the table's own qualifiers end with the schema's name.
fn is_qualified_by_schema(table: &Name, schema: &Name) -> bool {
    let mut pairs = table.parts.iter().rev().skip(1).zip(schema.parts.iter().rev());
    schema.parts.len() < table.parts.len() && pairs.all(|(own, given)| own.eq_ignore_ascii_case(given))
}
