//! The log of changes as a script that repeats them.

use lakeward_catalog::PrincipalId;
use lakeward_engine::typed::LoggedChange;
use lakeward_syntax::ast::{Ident, Object, ObjectType, SessionStatement, Statement};

use crate::script_text::comment;

/// A script that makes the same changes, when the admin runs it on the metastore as it was before them. It switches
/// user and schema only where the changes did.
pub fn change_script<'a>(changes: impl IntoIterator<Item = &'a LoggedChange>) -> String {
    let (mut script, mut user, mut namespace) = (String::new(), PrincipalId::ADMIN_NAME, vec!["main", "default"]);
    let statement = |statement| format!("{};\n", Statement::Session(statement));
    let switch_to = |user: &str| {
        statement(SessionStatement::Authorization((user != PrincipalId::ADMIN_NAME).then(|| Ident::new(user))))
    };
    for change in changes {
        script += &comment(&format!("{}, {}", change.user, change.at.format("%Y-%m-%d %H:%M:%S UTC")));
        script.extend(change.caveat.as_deref().map(comment));
        if let Some(sql) = &change.sql {
            if !change.namespace.is_empty() && change.namespace != namespace {
                // A session may be in a schema that its user could not `USE`.
                script.extend((user != PrincipalId::ADMIN_NAME).then(|| switch_to(PrincipalId::ADMIN_NAME)));
                (user, namespace) = (PrincipalId::ADMIN_NAME, change.namespace.iter().map(String::as_str).collect());
                let kind = if namespace.len() == 1 { ObjectType::Catalog } else { ObjectType::Schema };
                script += &statement(SessionStatement::Use(Object::new(kind, &namespace)));
            }
            script.extend((user != change.user).then(|| switch_to(&change.user)));
            // A statement that ends in a comment would swallow its semicolon.
            let gap = if sql.lines().last().is_some_and(|line| line.contains("--")) { "\n" } else { "" };
            script += &format!("{sql}{gap};\n");
            user = &change.user;
        }
        script.push('\n');
    }
    script.extend((user != PrincipalId::ADMIN_NAME).then(|| switch_to(PrincipalId::ADMIN_NAME)));
    script
}
