//! Prints [`Statement`], and the families of statements that are too short to need a file of their own.

use super::*;
use crate::ast::*;

impl Print for Statement {
    fn print(&self, style: Style) -> String {
        match self {
            Self::Permission { verb, privileges: granted, on, principal: grantee } => {
                let (verb, preposition) = match verb {
                    Verb::Grant => ("GRANT", "TO"),
                    Verb::Revoke => ("REVOKE", "FROM"),
                    Verb::Deny => ("DENY", "TO"),
                };
                let grantee = match on.kind {
                    ObjectType::Share if style == Style::OneLine => sql!(style, "RECIPIENT", principal(grantee)),
                    ObjectType::Share => sql!(style, "RECIPIENT", grantee),
                    _ => principal(grantee),
                };
                sql!(style, verb, privileges(granted), "ON", on, preposition, grantee)
            }
            Self::Create(create) => create.print(style),
            Self::Alter { object, change: Change::Rename(name) }
                if matches!(object.kind, ObjectType::Catalog | ObjectType::Schema) =>
            {
                sql!(style, "RENAME", object, "TO", name)
            }
            Self::Alter { object, change } => alter::print(style, object, change),
            Self::Drop { object, if_exists, temporary, behavior } => {
                let behavior = match behavior {
                    DropBehavior::Restrict => "",
                    DropBehavior::Cascade => "CASCADE",
                    DropBehavior::Force => "FORCE",
                };
                let kind = object.kind.keyword();
                let temporary = words_if(*temporary, "TEMPORARY");
                sql!(style, "DROP", temporary, kind, words_if(*if_exists, "IF EXISTS"), object.name, behavior)
            }
            Self::Undrop { kind, target: UndropTarget::Name(name) } => sql!(style, "UNDROP", kind.keyword(), name),
            Self::Undrop { kind, target: UndropTarget::Id(id) } => {
                sql!(style, "UNDROP", kind.keyword(), "WITH ID", string(id))
            }
            Self::Principal(statement) => statement.print(style),
            Self::Token(statement) => statement.print(style),
            Self::Request(statement) => statement.print(style),
            Self::CreateForeign(create) => create.print(style).replacen("CREATE", "CREATE FOREIGN", 1),
            Self::CreateWorkspaceCatalog(name) => sql!(style, "CREATE WORKSPACE CATALOG", name),
            Self::Policy(statement) => statement.print(style),
            Self::ExternalLineage { create, from, to } => {
                sql!(style, if *create { "CREATE" } else { "DROP" }, "EXTERNAL LINEAGE FROM", from, "TO", to)
            }
            Self::Show(show) => sql!(style, "SHOW", show),
            Self::Describe { object, extended, column } => {
                sql!(style, "DESCRIBE", object.kind.keyword(), words_if(*extended, "EXTENDED"), object.name, column)
            }
            Self::DescribeQuery(query) => sql!(style, "DESCRIBE QUERY", query),
            Self::DescribeAsJson(table) => sql!(style, "DESCRIBE TABLE EXTENDED", table, "AS JSON"),
            Self::CopyInto(copy) => copy.print(style),
            Self::PutFile { local, path, overwrite } => {
                sql!(style, "PUT", string(local), "INTO", string(path), words_if(*overwrite, "OVERWRITE"))
            }
            Self::RemoveFile(path) => sql!(style, "REMOVE", string(path)),
            Self::DescribeHistory { table, limit } => {
                sql!(style, "DESCRIBE HISTORY", table, style.clause("LIMIT", limit))
            }
            Self::DescribeDetail(table) => sql!(style, "DESCRIBE DETAIL", table),
            Self::List { path, credential, limit } => {
                let credential = create::with_credential(style, credential);
                sql!(style, "LIST", string(path), credential, style.clause("LIMIT", limit))
            }
            Self::Query(query) => query.print(style),
            Self::Write(write) => write.print(style),
            Self::Truncate(table) => sql!(style, "TRUNCATE TABLE", table),
            Self::Restore { table, to } => sql!(style, "RESTORE TABLE", table, "TO", to),
            Self::Refresh { object, is_full } => sql!(
                style,
                "REFRESH",
                words_if(matches!(object.kind, ObjectType::Catalog | ObjectType::Schema), "FOREIGN"),
                object,
                words_if(*is_full, "FULL")
            ),
            Self::CreateFlow { name, table, flow } => {
                sql!(style, "CREATE FLOW", name, "AS", super::pipeline::flow(style, flow, Some(table)))
            }
            Self::Maintain { table, work: Maintenance::Optimize } => sql!(style, "OPTIMIZE", table),
            Self::Maintain { table, work: Maintenance::Vacuum { retain, dry_run } } => {
                let retain = retain.map(|span| format!("RETAIN {} HOURS", span.hours));
                sql!(style, "VACUUM", table, retain, dry_run.then_some("DRY RUN"))
            }
            Self::Maintain { table, work: Maintenance::Analyze } => {
                sql!(style, "ANALYZE TABLE", table, "COMPUTE STATISTICS")
            }
            Self::Block(block) => block.print(style),
            Self::Call { procedure, arguments } => {
                let arguments = arguments.iter().map(|(name, value)| {
                    sql!(style, name, words_if(name.is_some(), "=>"), value, words_if(value.is_none(), "DEFAULT"))
                });
                sql!(style, "CALL", procedure) + &style.bracketed(style.list(arguments))
            }
            Self::Session(statement) => statement.print(style),
            Self::Review(review) => review.print(style),
        }
    }
}

impl Print for PrincipalStatement {
    fn print(&self, style: Style) -> String {
        match self {
            Self::Create { kind, name, if_not_exists, display_name, members } => sql!(
                style,
                "CREATE",
                kind.keyword(),
                words_if(*if_not_exists, "IF NOT EXISTS"),
                principal(name),
                string_clause("DISPLAY NAME", display_name),
                style.clause("WITH", members),
            ),
            Self::Drop { kind, name, if_exists } => {
                sql!(style, "DROP", kind.keyword(), words_if(*if_exists, "IF EXISTS"), principal(name))
            }
            Self::AddMembers { group, members } => sql!(style, "ALTER GROUP", principal(group), "ADD", members),
            Self::DropMembers { group, members } => sql!(style, "ALTER GROUP", principal(group), "DROP", members),
            Self::SetActive { kind, name, is_active } => sql!(
                style,
                "ALTER",
                kind.keyword(),
                principal(name),
                if *is_active { "ACTIVATE" } else { "DEACTIVATE" }
            ),
            Self::SetDisplayName { name, display_name } => {
                sql!(style, "ALTER SERVICE PRINCIPAL", principal(name), "SET DISPLAY NAME", string(display_name))
            }
        }
    }
}

impl Print for TokenStatement {
    fn print(&self, style: Style) -> String {
        let holder = |name: &Option<Ident>| style.clause("FOR", name.as_ref().map(principal));
        match self {
            Self::Create { kind, principal, comment, lifetime_seconds } => {
                let lifetime = lifetime_seconds.map(|seconds| format!("LIFETIME {seconds} SECONDS"));
                sql!(style, "CREATE", kind.keyword(), holder(principal), string_clause("COMMENT", comment), lifetime)
            }
            Self::Drop { kind, id } => sql!(style, "DROP", kind.keyword(), string(id)),
            Self::Show { kind, principal } => sql!(style, "SHOW", kind.plural(), holder(principal)),
        }
    }
}

impl Print for RequestStatement {
    fn print(&self, style: Style) -> String {
        match self {
            Self::Create { privileges: asked, on, principal: name, comment } => {
                let holder = style.clause("FOR", name.as_ref().map(principal));
                sql!(style, "REQUEST", privileges(asked), "ON", on, holder, string_clause("COMMENT", comment))
            }
            Self::Answer { answer, id, comment } => sql!(style, answer.phrase(), id, string_clause("COMMENT", comment)),
            Self::Show => "SHOW REQUESTS".into(),
        }
    }
}

impl Print for Members {
    fn print(&self, style: Style) -> String {
        sql!(style, style.clause("USER", principals(&self.users)), style.clause("GROUP", principals(&self.groups)))
    }
}

impl Print for Show {
    fn print(&self, style: Style) -> String {
        let like = |pattern| string_clause("LIKE", pattern);
        match self {
            Self::Grants { principal: grantee, on } => sql!(style, "GRANTS", grantee.as_ref().map(principal), "ON", on),
            Self::GrantsToRecipient(recipient) => sql!(style, "GRANTS TO RECIPIENT", recipient),
            Self::Objects { kind, within, pattern } => {
                sql!(style, kind.plural(), style.clause("IN", within), like(pattern))
            }
            Self::Functions { which, within, pattern } => {
                let which = match which {
                    FunctionSet::User => "USER",
                    FunctionSet::System => "SYSTEM",
                    FunctionSet::All => "",
                };
                sql!(style, which, "FUNCTIONS", style.clause("IN", within), like(pattern))
            }
            Self::TableExtended { within, pattern } => {
                sql!(style, "TABLE EXTENDED", style.clause("IN", within), "LIKE", string(pattern))
            }
            Self::Dropped { kind, within, limit } => {
                sql!(style, kind.plural(), "DROPPED", style.clause("IN", within), style.clause("LIMIT", limit))
            }
            Self::Columns(table) => sql!(style, "COLUMNS IN", table),
            Self::CreateTable(table) => sql!(style, "CREATE TABLE", table),
            Self::Properties { table, key } => sql!(style, "TBLPROPERTIES", table, style.tuple(key.iter().map(string))),
            Self::Partitions(table) => sql!(style, "PARTITIONS", table),
            Self::AllInShare(share) => sql!(style, "ALL IN SHARE", share),
            Self::Metadata(MetadataListing { level, catalog, patterns }) => {
                let (own, place) = (
                    *level as usize,
                    catalog.as_ref().map_or("ALL CATALOGS".into(), |name| sql!(style, "CATALOG", name)),
                );
                let above = ["SCHEMA LIKE", "TABLE LIKE"]
                    .into_iter()
                    .zip(patterns)
                    .take(own)
                    .map(|(phrase, pattern)| string_clause(phrase, pattern));
                sql!(
                    style,
                    ["SCHEMAS", "TABLES", "COLUMNS"][own],
                    "IN",
                    place,
                    Vec::from_iter(above).join(" ").trim(),
                    like(&patterns[own])
                )
            }
            Self::SharesInProvider { provider, pattern } => sql!(style, "SHARES IN PROVIDER", provider, like(pattern)),
            Self::Bindings(object) => sql!(style, "BINDINGS ON", object),
            Self::Users { pattern } => sql!(style, "USERS", like(pattern)),
            Self::Groups { member, pattern } => {
                let member = member.as_ref().map(|(kind, name)| sql!(style, "WITH", kind.keyword(), principal(name)));
                sql!(style, "GROUPS", member, like(pattern))
            }
            Self::CurrentSchema => "CURRENT SCHEMA".into(),
        }
    }
}

impl Print for SessionStatement {
    fn print(&self, style: Style) -> String {
        match self {
            Self::Use(object) => sql!(style, "USE", object),
            Self::Authorization(Some(name)) => sql!(style, "SET SESSION AUTHORIZATION", principal(name)),
            Self::Authorization(None) => "RESET SESSION AUTHORIZATION".into(),
            Self::AdvanceClock(span) => sql!(style, "ADVANCE CLOCK BY", span),
            Self::Workspace(name) => sql!(style, "SET WORKSPACE", name),
            Self::Configure { key, value } => {
                sql!(style, "SET", key.split('.').map(quoted_if_needed).collect::<Vec<_>>().join("."), "=", value)
            }
            Self::CreateWidget { name, default } => {
                sql!(style, "CREATE WIDGET TEXT", style.identifier(name), "DEFAULT", string(default))
            }
            Self::RemoveWidget(name) => sql!(style, "REMOVE WIDGET", style.identifier(name)),
            Self::Declare { names, or_replace, data_type, default } => {
                let names = style.list(names.iter().map(|name| quote_identifier(&name.text)));
                let or_replace = words_if(*or_replace, "OR REPLACE");
                sql!(style, "DECLARE", or_replace, "VARIABLE", names, data_type, style.clause("DEFAULT", default))
            }
            Self::SetVariables(assignments) => {
                let assignments = assignments
                    .iter()
                    .map(|(name, value)| sql!(style, name, "=", value, words_if(value.is_none(), "DEFAULT")));
                sql!(style, "SET VAR", style.list(assignments))
            }
            Self::SetVariablesFromQuery { names, query } => {
                sql!(style, "SET VAR", style.tuple(names), "=", style.bracketed(query))
            }
            Self::DropVariable { name, if_exists } => {
                sql!(style, "DROP TEMPORARY VARIABLE", words_if(*if_exists, "IF EXISTS"), name)
            }
            Self::ExecuteImmediate { sql, into, using } => {
                let using = using.iter().map(|(value, name)| sql!(style, value, style.clause("AS", name)));
                let using = style.clause("USING", style.tuple(using));
                sql!(style, "EXECUTE IMMEDIATE", sql, style.clause("INTO", style.list(into)), using)
            }
        }
    }
}

impl Print for Review {
    fn print(&self, style: Style) -> String {
        let for_principal = |name: &Option<Ident>| style.clause("FOR", name.as_ref().map(principal));
        match self {
            Self::Assert { principal: name, can, privileges: held, on } => {
                sql!(style, "ASSERT", principal(name), if *can { "CAN" } else { "CANNOT" }, privileges(held), "ON", on)
            }
            Self::AssertOnly { principals: names, privilege, on } => {
                sql!(style, "ASSERT ONLY", principals(names), "CAN", privilege.text, "ON", on)
            }
            Self::AssertEmpty(query) => sql!(style, "ASSERT EMPTY", style.bracketed(query)),
            Self::ExplainAccess { principal, statement } => {
                sql!(style, "EXPLAIN ACCESS", for_principal(principal), **statement)
            }
            Self::ShowAccess { principal, on } => {
                sql!(style, "SHOW ACCESS", for_principal(principal), style.clause("ON", on))
            }
            Self::ShowColumnAccess { principal, table, column } => {
                let column = style.column_of(table, column);
                sql!(style, "SHOW ACCESS", for_principal(principal), "ON", column)
            }
            Self::Search(words) => sql!(style, "SEARCH", string(words)),
            Self::Classify(object) => sql!(style, "CLASSIFY", object),
            Self::DraftComments(object) => sql!(style, "DRAFT COMMENTS ON", object),
            Self::ShowChanges => "SHOW CHANGES".into(),
            Self::ShowMemberships(name) => sql!(style, "SHOW MEMBERSHIPS OF", principal(name)),
            Self::RecordUse { privilege, on, principal: name, first_day, last_day } => {
                let days = sql!(style, "FROM", string(first_day), "TO", string(last_day));
                sql!(style, "RECORD USE OF", privilege.text, "ON", on, "BY", principal(name), days)
            }
            Self::ShowLineage { direction, of, column } => {
                let direction = direction.map(|direction| match direction {
                    Direction::Upstream => "UPSTREAM",
                    Direction::Downstream => "DOWNSTREAM",
                });
                sql!(style, "SHOW LINEAGE", direction, "OF", style.object_or_column(of, column))
            }
        }
    }
}
