//! The statements for audits. Syntax errors do not offer their first words, since Databricks has no such statements.

use lakeward_types::Result;

use crate::ast::{Review, Statement};
use crate::cursor::Parser;

impl Parser<'_> {
    /// ```text
    /// SHOW MEMBERSHIPS OF id
    /// RECORD USE OF privilege ON securable BY id FROM str TO str
    /// ```
    pub fn audit_statement(&mut self) -> Result<Option<Statement>> {
        Ok(Some(Statement::Review(if self.eat_without_hint("SHOW MEMBERSHIPS") {
            Review::ShowMemberships(self.required("OF", Self::ident)?)
        } else if self.eat_without_hint("RECORD USE") {
            Review::RecordUse {
                privilege: self.required("OF", Self::privilege)?,
                on: self.required("ON", Self::securable)?,
                principal: self.required("BY", Self::ident)?,
                first_day: self.required("FROM", Self::string)?,
                last_day: self.required("TO", Self::string)?,
            }
        } else {
            return Ok(None);
        })))
    }
}
