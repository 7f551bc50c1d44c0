//! The scripts that an audit proposes: grants, revokes and changes of owner, among comments.

use std::fmt;

use lakeward_catalog::{Kind, Metastore, PrincipalId, Privilege, SecurableId};
use lakeward_engine::typed::object_type;
use lakeward_syntax::Style;
use lakeward_syntax::ast::{Change, Ident, Object, ObjectType, Statement, Verb};

use super::section::Tally;
use crate::script_text;

/// The width to which a paragraph of comments is wrapped.
const WIDTH: usize = 100;

/// SQL for an admin to read and run.
#[derive(Clone, Default)]
pub struct Script(String);

impl fmt::Display for Script {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Script {
    /// Adds a comment, wrapped between words.
    pub(super) fn comment(&mut self, text: &str) {
        let mut line = String::new();
        for word in text.split_inclusive(' ') {
            if !line.is_empty() && "-- ".len() + line.len() + word.trim_end().len() > WIDTH {
                // The later lines of a list's item are indented.
                let indent = if text.starts_with("* ") { "  " } else { "" };
                self.0 += &script_text::comment(&std::mem::replace(&mut line, indent.to_string()));
            }
            line += word;
        }
        self.0 += &script_text::comment(&line);
    }

    /// Adds an empty line, and then a comment.
    pub(super) fn paragraph(&mut self, text: &str) {
        self.0.extend((!self.0.is_empty()).then_some('\n'));
        self.comment(text);
    }

    /// Warns that statements on an isolated catalog are refused in any other workspace than its own.
    pub(super) fn note_isolated_catalogs(&mut self, metastore: &Metastore) {
        let mut isolated = Tally::default();
        for id in metastore.restricted_objects() {
            if metastore[id].kind == Kind::Catalog && metastore.restrictions(id).is_isolated {
                isolated.add(|| metastore.full_name(id));
            }
        }
        if isolated.count > 0 {
            self.paragraph(&format!(
                "Statements on an isolated catalog run only in a workspace that it is bound to: {}.",
                isolated.text()
            ));
        }
    }

    pub(super) fn statement(&mut self, statement: &Statement) {
        self.0 += &script_text::statement(statement, Style::OneLine);
        self.0.push('\n');
    }
}

/// One privilege of one principal on one object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Permission {
    pub on: SecurableId,
    pub principal: PrincipalId,
    pub privilege: Privilege,
}

impl Permission {
    /// The statement that grants or revokes it.
    pub fn statement(self, verb: Verb, metastore: &Metastore) -> Statement {
        let (privilege, principal) =
            (metastore.privilege_name(self.privilege, self.on), &metastore.directory[self.principal]);
        let kind = object_type(metastore[self.on].kind).in_grants();
        Statement::permission(verb, &privilege, object(metastore, kind, self.on), Ident::new(&principal.name))
    }
}

/// The statement that gives an object another owner.
pub(super) fn transfer(metastore: &Metastore, id: SecurableId, to: &str) -> Statement {
    Statement::Alter {
        object: object(metastore, object_type(metastore[id].kind), id),
        change: Change::Owner(Ident::new(to)),
    }
}

fn object(metastore: &Metastore, kind: ObjectType, id: SecurableId) -> Object {
    let name = metastore[id].parent().map(|_| metastore.name_parts(id));
    Object::new(kind, name.unwrap_or_default())
}
