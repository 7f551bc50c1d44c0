//! Reading and changing [`Attributes`]. They need the same rights as the thing that they describe.

use lakeward_catalog::{Action, Role, SecurableId};
use lakeward_syntax::ast::{Change, Ident, Object, Statement};
use lakeward_types::Result;

use crate::context::ReadContext;
use crate::planning::{Planner, StatementPlan, answer, change};
use crate::state::{Attributes, Subject};

/// What has attributes, by its name.
#[derive(Clone, Debug)]
pub enum Described {
    Object(Object),
    /// Where the requests for access to an object go.
    Destinations(Object),
    /// The spelling of each principal that has a grant on an object, by its name in lower case.
    Spellings(Object),
    Policy {
        name: String,
        on: Object,
    },
    Principal(String),
    Link {
        from: Object,
        to: Object,
    },
}

impl Planner<'_> {
    /// Plans setting some attributes. The others stay, and one that is set to null is removed.
    pub fn set_attributes(&mut self, of: &Described, changes: Attributes) -> Result<StatementPlan> {
        if let (Described::Object(object), false) = (of, changes.is_empty()) {
            self.audit(&Statement::Alter { object: object.clone(), change: Change::Options(Vec::new()) });
        }
        let mut resolve = |object, action| self.resolve_object(object).inspect(|id| self.require(action, *id));
        let subject = match of {
            Described::Object(object) => Subject::Object(resolve(object, Action::Administer)?),
            Described::Destinations(object) => Subject::Destinations(resolve(object, Action::ControlAccess)?),
            Described::Spellings(object) => Subject::Spellings(resolve(object, Action::ControlAccess)?),
            Described::Policy { name, on } => {
                Subject::Policy(resolve(on, Action::ManagePolicies)?, name.to_lowercase())
            }
            Described::Principal(name) => {
                self.require_role(Role::AccountAdmin);
                Subject::Principal(self.principal(&Ident::new(name))?)
            }
            Described::Link { from, to } => {
                let (from, to) = self.link_to_change(from, to)?;
                if !self.context.external_links.contains_key(&(from, to)) {
                    return Err(super::lineage::link_not_found());
                }
                Subject::Link(from, to)
            }
        };
        change(move |transaction| {
            if let Subject::Object(id) = subject {
                transaction.alter(id);
            }
            let attributes = std::sync::Arc::make_mut(transaction.api.attributes.get_mut_or_default(subject.clone()));
            attributes.extend(changes.iter().map(|(key, value)| (key.clone(), value.clone())));
            attributes.retain(|_, value| !value.is_null());
            if attributes.is_empty() {
                transaction.api.attributes.remove(&subject);
            }
            Ok(())
        })
    }

    /// Plans reading where the requests for access to an object go, with the object that says so: itself, or else the
    /// nearest one above it.
    pub fn destinations(&mut self, object: &Object) -> Result<StatementPlan<Option<(Object, Attributes)>>> {
        let id = self.resolve_object(object)?;
        self.require(Action::Know, id);
        answer(move |context| {
            let levels = context.metastore.self_and_ancestors(id);
            let mut settings = levels.map(|level| (level, context.attributes(&Subject::Destinations(level))));
            Ok(settings.find(|(_, set)| !set.is_empty()).map(|(level, set)| (context.object(level), set)))
        })
    }
}

impl ReadContext<'_> {
    pub fn attributes(self, subject: &Subject) -> Attributes {
        self.api.attributes.get(subject).cloned().unwrap_or_default()
    }

    /// An object as Databricks' `GRANT` names it.
    pub fn sql_object(self, id: SecurableId) -> Object {
        let Object { kind, name } = self.object(id);
        let parts = if self.metastore[id].parent().is_some() { name.parts } else { Vec::new() };
        Object::new(kind.in_grants(), parts)
    }

    /// An object as a statement would name it.
    pub fn object(self, id: SecurableId) -> Object {
        Object::new(crate::definition_ast::object_type(self.metastore[id].kind), self.metastore.name_parts(id))
    }
}

/// Whether the name of a field or an option suggests that its value is a secret.
pub fn is_secret_name(name: &str) -> bool {
    const WORDS: [&str; 9] = [
        "secret",
        "password",
        "passphrase",
        "privatekey",
        "apikey",
        "credentials",
        "sharingcode",
        "profilestr",
        "token",
    ];
    let name = name.to_lowercase().replace(['_', '-', '.'], "");
    WORDS.iter().any(|word| name.contains(word)) && !name.ends_with("id")
}
