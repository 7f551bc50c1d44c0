//! The statements for audits. Syntax errors do not offer their first words, since Databricks has no such statements.

use lakeward_types::Result;

use crate::ast::{Review, Statement};
use crate::cursor::Parser;

impl Parser<'_> {
    /// ```text
    /// RECORD USE OF privilege ON securable BY id FROM str TO str
    /// ```
    pub fn audit_statement(&mut self) -> Result<Option<Statement>> {
        if !self.eat_without_hint("RECORD USE") {
            return Ok(None);
        }
        Ok(Some(Statement::Review(Review::RecordUse {
            privilege: self.required("OF", Self::privilege)?,
            on: self.required("ON", Self::securable)?,
            principal: self.required("BY", Self::ident)?,
            first_day: self.required("FROM", Self::string)?,
            last_day: self.required("TO", Self::string)?,
        })))
    }

    /// `MEMBERSHIPS OF id`, after `SHOW`.
    pub fn show_memberships(&mut self) -> Result<Option<Statement>> {
        let principal = self.eat_without_hint("MEMBERSHIPS").then(|| self.required("OF", Self::ident)).transpose()?;
        Ok(principal.map(|name| Statement::Review(Review::ShowMemberships(name))))
    }
}
