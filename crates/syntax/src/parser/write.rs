//! `INSERT`, `UPDATE`, `DELETE` and `MERGE`.

use lakeward_types::{Result, quote_identifier};

use crate::ast::{
    Assignment, Expression, Ident, InsertColumns, MergeAction, MergeClause, Operation, Query, Replaces, When, Write,
};
use crate::cursor::Parser;
use crate::{class, dialect};

/// The name by which the condition that stands for `REPLACE USING` refers to the source.
const SOURCE_ALIAS: &str = "__source";
const VERBS: [&str; 4] = ["INSERT", "UPDATE", "DELETE", "MERGE"];

impl Parser<'_> {
    /// `[WITH ...] (INSERT | UPDATE | DELETE | MERGE) ...`. Returns `None` if the statement is none of these.
    pub fn write(&mut self) -> Result<Option<Write>> {
        let body = if self.peek("WITH") { self.end_of_with_clause() } else { Some(self.index) };
        if body.is_some_and(|at| self.token_at(at).is("FROM"))
            && self.find_ahead(&["INSERT"]).is_some_and(|at| self.token_at(at + 1).is_any(&["INTO", "OVERWRITE"]))
        {
            return Err(self.not_emulated("FROM ... INSERT"));
        }
        let verb = body.filter(|at| *at > self.index && self.token_at(*at).is_any(&VERBS));
        let with = verb.map(|verb| self.parse_wrapped("", verb, Write::AFTER_WITH, dialect::query)).transpose()?;
        let write = self.branch(&[
            ("INSERT", Self::insert),
            ("UPDATE", Self::update),
            ("DELETE", Self::delete),
            ("MERGE", Self::merge),
        ])?;
        Ok(write.map(|write| Write { with, ..write }))
    }

    /// The index of the token after the `WITH` clause that is next.
    fn end_of_with_clause(&self) -> Option<usize> {
        let mut index = self.index;
        loop {
            let open = (index..self.tokens.len()).find(|at| self.token_at(*at).is("("))?;
            index = self.closing_bracket(open)? + 1;
            if !self.token_at(index).is_any(&[",", "AS"]) {
                return Some(index);
            }
        }
    }

    /// `[WITH SCHEMA EVOLUTION] (INTO | OVERWRITE) [TABLE] name [partition] [columns | BY NAME] [alias] [replace] query`
    fn insert(&mut self) -> Result<Write> {
        let evolves_schema = self.eat_without_hint("WITH SCHEMA EVOLUTION");
        let overwrite = self.expect_choice(&[("INTO", false), ("OVERWRITE", true)])?;
        if self.peek("LOCAL DIRECTORY")
            || (self.peek("DIRECTORY") && (self.token(1).is_string() || self.token(1).is("USING")))
        {
            return Err(self.not_emulated("INSERT OVERWRITE DIRECTORY"));
        }
        self.eat_before_name("TABLE", &["(", "VALUES (", "SELECT", "WITH", "BY NAME", "REPLACE WHERE"]);
        let (table, alias) = (self.table_name_without_options()?, self.insert_alias()?);
        let partition = self.optional("PARTITION", |p| p.pairs_of_partition())?.unwrap_or_default();
        let columns = match self.at_column_list() {
            true => InsertColumns::Listed(self.column_list()?),
            false if self.eat("BY NAME") => InsertColumns::ByName,
            false => InsertColumns::ByPosition,
        };
        let alias = alias.map_or_else(|| self.insert_alias(), |alias| Ok(Some(alias)))?;
        let (replaces, source) = match () {
            () if overwrite => (Replaces::Everything, self.query()?),
            () if self.eat("REPLACE WHERE") => (Replaces::Where(self.expression()?), self.query()?),
            () if self.eat("REPLACE ON") => {
                let on = self.replace_condition()?;
                self.replacing_source(on, false)?
            }
            () if self.eat("REPLACE USING") => {
                let target = alias.as_ref().map_or_else(|| table.to_string(), |alias| quote_identifier(&alias.text));
                let equal =
                    |column: Ident| format!("{target}.{0} = {SOURCE_ALIAS}.{0}", quote_identifier(&column.text));
                let on =
                    crate::parse_expression(&Vec::from_iter(self.column_list()?.into_iter().map(equal)).join(" AND "))?;
                self.replacing_source(on, true)?
            }
            () => (Replaces::Nothing, self.query()?),
        };
        Ok(Write {
            alias,
            evolves_schema,
            ..Write::new(table, Operation::Insert { replaces, partition, columns, source })
        })
    }

    /// `[[AS] id]`, which an `INSERT` has only before `REPLACE ON` or `REPLACE USING`.
    fn insert_alias(&mut self) -> Result<Option<Ident>> {
        let length = 1 + usize::from(self.peek("AS"));
        let is_alias = self.token(length).is("REPLACE") || (length == 2 && self.token(length).is("BY"));
        if is_alias && !self.peek("NAME") { self.alias("REPLACE") } else { Ok(None) }
    }

    /// `"(" (id [= expr]),+ ")"`
    fn pairs_of_partition(&mut self) -> Result<Vec<(Ident, Option<Expression>)>> {
        self.tuple(|p| Ok((p.ident()?, p.optional("=", Self::expression)?)))
    }

    /// The condition of `REPLACE ON`. It ends where the source starts, which an expression would take for a call.
    fn replace_condition(&mut self) -> Result<Expression> {
        let start = self.index;
        let mut end = self.closing_bracket(start).unwrap_or(start) + 1;
        loop {
            self.index = end;
            let follows_operator =
                self.token_at(end - 1).is_any(&["IN", "EXISTS", "=", "<=>", "<", ">", "<=", ">=", "<>", "!="]);
            if self.at_end()
                || (self.at_query()
                    && !follows_operator
                    && (!self.peek("(")
                        || self.token(self.opening_brackets()).is_any(&["SELECT", "WITH", "VALUES", "FROM", "TABLE"])))
            {
                break;
            }
            end = self.closing_bracket(end).unwrap_or(end) + 1;
        }
        self.index = start;
        self.parse_wrapped("", end, "", dialect::expression)
    }

    fn opening_brackets(&self) -> usize {
        (0..).take_while(|ahead| self.token(*ahead).is("(")).count()
    }

    /// `"(" query ")" [[AS] id] | query`. Returns the rows that it replaces, and the query.
    fn replacing_source(&mut self, on: Expression, adds_alias: bool) -> Result<(Replaces, Query)> {
        let (start, end) = (self.index, self.tokens.len());
        let is_bracketed = !adds_alias && self.closing_bracket(start).is_some_and(|bracket| end - bracket <= 3);
        if !is_bracketed {
            // Once it is put in brackets, a bare table name would pass for a query.
            self.query()?;
            self.index = start;
        }
        let source = match adds_alias {
            _ if is_bracketed => self.parse_wrapped(Write::BEFORE_SOURCE, end, "", dialect::query)?,
            true => self.parse_wrapped("SELECT * FROM (", end, ") AS __source", dialect::query)?,
            false => self.parse_wrapped("SELECT * FROM (", end, ")", dialect::query)?,
        };
        Ok((Replaces::Matching { source: source.clone(), on }, source))
    }

    /// `name [alias] SET assignment,+ [WHERE expr]`
    fn update(&mut self) -> Result<Write> {
        let (table, alias) = (self.table_name_without_options()?, self.alias("SET")?);
        let assignments = self.required("SET", Self::assignments)?;
        self.reject_mistakes(&[("FROM", "UPDATE reads no second table: use MERGE INTO")])?;
        let filter = self.optional("WHERE", Self::expression)?;
        Ok(Write { alias, ..Write::new(table, Operation::Update { assignments, filter }) })
    }

    /// `FROM name [alias] [WHERE expr]`
    fn delete(&mut self) -> Result<Write> {
        let (table, alias) = (self.required("FROM", Self::table_name_without_options)?, self.alias("WHERE")?);
        Ok(Write {
            alias,
            ..Write::new(table, Operation::Delete { filter: self.optional("WHERE", Self::expression)? })
        })
    }

    /// `[[AS] id]`, before the keyword `next`.
    fn alias(&mut self, next: &str) -> Result<Option<Ident>> {
        (self.eat("AS") || (self.token(0).is_identifier() && !self.peek(next))).then(|| self.ident()).transpose()
    }

    /// `(name = expr),+`
    fn assignments(&mut self) -> Result<Vec<Assignment>> {
        self.list(|p| {
            let column = p.name()?;
            let value = if p.eat_without_hint("==") { p.expression() } else { p.required("=", Self::expression) }?;
            Ok(Assignment { column, value })
        })
    }

    /// `INTO name [alias] USING source ON expr (WHEN clause)+`
    fn merge(&mut self) -> Result<Write> {
        let evolves_schema = self.eat_without_hint("WITH SCHEMA EVOLUTION");
        let (table, alias) = (self.required("INTO", Self::table_name_without_options)?, self.alias("USING")?);
        self.expect("USING")?;
        let end = self.find_ahead(&["ON", "WHEN", "WHERE"]).unwrap_or(self.tokens.len());
        let source = self.parse_wrapped(Write::BEFORE_SOURCE, end, "", dialect::query)?;
        let on = self.required("ON", Self::expression)?;
        let mut clauses: Vec<MergeClause> = Vec::new();
        let mut unconditional = Vec::new();
        while clauses.is_empty() || self.peek("WHEN") {
            let (position, clause) = (self.position(), self.required("WHEN", Self::merge_clause)?);
            if unconditional.contains(&clause.when) {
                let class = match clause.when {
                    When::Matched => class::NON_LAST_MATCHED_CLAUSE_OMIT_CONDITION,
                    When::NotMatched => class::NON_LAST_NOT_MATCHED_BY_TARGET_CLAUSE_OMIT_CONDITION,
                    When::NotMatchedBySource => class::NON_LAST_NOT_MATCHED_BY_SOURCE_CLAUSE_OMIT_CONDITION,
                };
                let message =
                    format!("Only the last {} clause of a MERGE can omit the condition.", clause.when.phrase());
                return Err(class.error(message).at(position));
            }
            unconditional.extend(clause.condition.is_none().then_some(clause.when));
            clauses.push(clause);
        }
        Ok(Write { alias, evolves_schema, ..Write::new(table, Operation::Merge { source, on, clauses }) })
    }

    /// `[NOT] MATCHED [BY (SOURCE | TARGET)] [AND expr] THEN action`
    fn merge_clause(&mut self) -> Result<MergeClause> {
        let when = match self.eat("NOT MATCHED BY TARGET") {
            true => When::NotMatched,
            false => self
                .expect_choice(&[When::Matched, When::NotMatchedBySource, When::NotMatched].map(|w| (w.phrase(), w)))?,
        };
        let condition = self.optional("AND", Self::expression)?;
        self.expect("THEN")?;
        let action = match when {
            When::NotMatched if self.eat("INSERT *") => MergeAction::Insert(None),
            When::NotMatched => MergeAction::Insert(Some(self.required("INSERT", Self::inserted_values)?)),
            When::Matched if self.eat("UPDATE SET *") => MergeAction::Update(None),
            _ if self.eat("DELETE") => MergeAction::Delete,
            _ => MergeAction::Update(Some(self.required("UPDATE SET", Self::assignments)?)),
        };
        self.reject_not_emulated(&[("EXCEPT", "* EXCEPT in MERGE")])?;
        Ok(MergeClause { when, condition, action })
    }

    /// `"(" name,+ ")" VALUES "(" expr,+ ")"`, as many of each.
    fn inserted_values(&mut self) -> Result<Vec<Assignment>> {
        let columns = self.tuple(Self::name)?;
        let start = self.index;
        let values = self.required("VALUES", |p| p.tuple(Self::expression))?;
        if columns.len() != values.len() {
            self.index = start;
            return Err(self.error_with_hint(format!("give one value for each of the {} columns", columns.len())));
        }
        Ok(columns.into_iter().zip(values).map(|(column, value)| Assignment { column, value }).collect())
    }
}
