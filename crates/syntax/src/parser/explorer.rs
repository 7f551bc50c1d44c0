//! The statements for what Databricks offers only in Catalog Explorer: access requests, data classification and drafted
//! comments. Syntax errors do not offer their first words, since Databricks has no such statements.

use lakeward_types::Result;

use crate::ast::{ObjectType, RequestAnswer, RequestStatement, Review, Statement};
use crate::cursor::Parser;

impl Parser<'_> {
    /// ```text
    /// REQUEST [privilege,+] ON securable [FOR id] [COMMENT str]
    /// (APPROVE | DECLINE | WITHDRAW) REQUEST n [COMMENT str]
    /// CLASSIFY (TABLE | VIEW | SCHEMA | CATALOG) name
    /// DRAFT COMMENTS ON object
    /// ```
    pub fn explorer_statement(&mut self) -> Result<Option<Statement>> {
        if let Some(answer) = RequestAnswer::EVERY.into_iter().find(|answer| self.eat_without_hint(answer.phrase())) {
            let (id, comment) = (self.integer()?, self.comment()?);
            return Ok(Some(Statement::Request(RequestStatement::Answer { answer, id, comment })));
        }
        Ok(Some(if self.eat_without_hint("REQUEST") {
            let privileges = if self.peek("ON") { Vec::new() } else { self.list(Self::privilege)? };
            let on = self.required("ON", Self::securable)?;
            let (principal, comment) = (self.optional("FOR", Self::ident)?, self.comment()?);
            Statement::Request(RequestStatement::Create { privileges, on, principal, comment })
        } else if self.eat_without_hint("CLASSIFY") {
            let kinds = [ObjectType::Table, ObjectType::View, ObjectType::Schema, ObjectType::Catalog];
            Statement::Review(Review::Classify(self.object(&kinds)?))
        } else if self.eat_without_hint("DRAFT COMMENTS") {
            Statement::Review(Review::DraftComments(self.required("ON", |p| p.object(&ObjectType::COMMENTABLE))?))
        } else {
            return Ok(None);
        }))
    }

    /// `REQUESTS | CHANGES`, after `SHOW`.
    pub fn show_of_explorer(&mut self) -> Option<Statement> {
        let listings = [
            ("REQUESTS", Statement::Request(RequestStatement::Show)),
            ("CHANGES", Statement::Review(Review::ShowChanges)),
        ];
        listings.into_iter().find(|(word, _)| self.eat_without_hint(word)).map(|(_, statement)| statement)
    }
}
