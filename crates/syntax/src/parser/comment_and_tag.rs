//! Comments and tags.

use lakeward_types::{Result, quote_identifier};

use super::object::NAMED_KINDS;
use crate::ast::ObjectType::{self, Table};
use crate::ast::{Change, Ident, Object, Statement, TagChange};
use crate::cursor::Parser;

impl Parser<'_> {
    /// `(object | COLUMN name.id) IS text | TABLE name COLUMN "(" (id IS text),+ ")"`
    pub fn comment_on(&mut self) -> Result<Statement> {
        if self.eat("COLUMN") {
            let (object, column) = self.column_of_table()?;
            return Ok(Statement::Alter {
                object,
                change: Change::ColumnComments(vec![(column, self.comment_text()?)]),
            });
        }
        if let Some(kind) =
            NAMED_KINDS.iter().find(|kind| self.peek(kind.keyword()) && !ObjectType::COMMENTABLE.contains(kind))
        {
            let kind = kind.keyword();
            return Err(
                self.error_with_hint(format!("Databricks has no COMMENT ON {kind}: give the comment in CREATE {kind}"))
            );
        }
        let object = self.object(&ObjectType::COMMENTABLE)?;
        let change = match object.kind == Table && self.eat_without_hint("COLUMN") {
            true => Change::ColumnComments(self.tuple(|p| Ok((p.ident()?, p.comment_text()?)))?),
            false => Change::Comment(self.comment_text()?),
        };
        Ok(Statement::Alter { object, change })
    }

    /// `IS (str | NULL)`
    fn comment_text(&mut self) -> Result<Option<String>> {
        self.expect("IS")?;
        (!self.eat("NULL")).then(|| self.string()).transpose()
    }

    /// `target key [= value]`
    pub fn set_tag(&mut self) -> Result<Statement> {
        let (object, column) = self.tag_target()?;
        let key = self.tag_identifier()?.text;
        let value = self.optional("=", Self::tag_identifier)?.map(|value| value.text).unwrap_or_default();
        Ok(Statement::Alter { object, change: Change::Tags { column, change: TagChange::Add { key, value } } })
    }

    /// `(target | name) key`
    pub fn unset_tag(&mut self) -> Result<Statement> {
        // Without a kind, there is only a name and a key, and the name is a table's.
        let start = self.index;
        let has_no_kind = self.name().is_ok() && self.ident().is_ok() && self.at_end();
        self.index = start;
        let (object, column) = if has_no_kind && !self.peek_any(&ObjectType::TAGGABLE.map(ObjectType::keyword)) {
            (self.named_object(Table)?, None)
        } else {
            self.tag_target()?
        };
        let change = TagChange::Remove(self.tag_identifier()?.text);
        Ok(Statement::Alter { object, change: Change::Tags { column, change } })
    }

    fn tag_target(&mut self) -> Result<(Object, Option<Ident>)> {
        match self.optional("COLUMN", Self::column_of_table)? {
            Some((table, column)) => Ok((table, Some(column))),
            None => Ok((self.object(&ObjectType::TAGGABLE)?, None)),
        }
    }

    /// A tag's key or value. It is one identifier, so it needs backticks if it contains a dot.
    pub fn tag_identifier(&mut self) -> Result<Ident> {
        if self.token(1).is(".") {
            let start = self.index;
            let word = quote_identifier(&self.name()?.parts.join("."));
            self.index = start + 1;
            return Err(self.error_with_hint(format!("a tag with a dot goes in backticks: {word}")));
        }
        self.ident()
    }

    /// `SET TAGS "(" (str [= str]),+ ")" | UNSET TAGS "(" str,+ ")"`, or nothing.
    pub fn tags(&mut self) -> Result<Option<TagChange>> {
        self.branch(&[
            ("SET TAGS", |p| {
                p.pairs(Self::string, |p| Ok(p.optional("=", Self::string)?.unwrap_or_default())).map(TagChange::Set)
            }),
            ("UNSET TAGS", |p| p.tuple(Self::string).map(TagChange::Unset)),
        ])
    }

    /// `"(" [str,+] ")"`, after a governed tag's `VALUES`.
    pub fn allowed_values(&mut self) -> Result<Vec<String>> {
        self.tuple_or_empty(Self::string)
    }
}
