//! The access decision. Enforcement, hints, assertions and reviews all come through [`Metastore::evaluate`].

mod audience;
mod dependencies;
mod effective;
mod legacy;
mod reasons;
mod restrictions;
mod routes;
mod shares;
mod unity;
mod verdict;

use crate::kind::Kind;
use crate::metastore::Metastore;
use crate::principal::PrincipalId;
use crate::privilege::Privilege;
use crate::restrictions::Workspace;
use crate::securable::Realm;
use crate::securable_id::SecurableId;
use verdict::Verdict;

pub use audience::Audience;
pub use effective::{Access, Holder};
pub use routes::Route;
pub use verdict::{Check, Decision, Right, Role};

/// Something that a principal may try to do to a securable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    /// Use a privilege. This also needs usage on the containers, `SELECT` for a write, and whatever a view, function,
    /// mask or filter depends on.
    Use(Privilege),
    /// Find it in a listing, read its columns and comment, or list what it holds.
    See,
    /// Read its columns. `hive_metastore` has no `BROWSE`, and shows all of a definition or none.
    Describe,
    /// Also read its location, properties and definition, which `BROWSE` does not show.
    Inspect,
    /// Find it in `information_schema`, for which any privilege will do.
    Know,
    /// Change a table's columns, properties or comment.
    Alter,
    /// Optimize, vacuum or analyze a table.
    Maintain,
    /// Do what only its owner may.
    Own,
    /// Grant or revoke on it, or manage its policies.
    ControlAccess,
    /// Grant this privilege on it. Most privileges need no more than [`Self::ControlAccess`].
    Grant(Privilege),
    /// Create or drop a policy on it.
    ManagePolicies,
    /// Read everyone's grants on it with `SHOW GRANTS`.
    ShowGrants,
    /// Give it another owner, whoever that is.
    Transfer,
    /// Give it this owner.
    TransferTo(PrincipalId),
    /// Change its comment or properties, which for a table or view are part of its definition.
    Edit,
    /// Change its comment, name or settings.
    Administer,
    Drop,
    /// Create a model in a schema, which either of two privileges allows.
    CreateModel,
    /// Use it in a mask or row filter, as either the function or the table. Nothing is run.
    Attach,
    /// Grant a share to this recipient.
    ShareWith,
    /// Make a catalog from one of this provider's shares.
    ReceiveFrom,
    /// Find everyone's grants on it in `information_schema`, where `MANAGE` shows only one's own.
    ListGrants,
    /// Bring it back after it was dropped.
    Recover,
    /// Read or change the workspaces that it is bound to.
    Bind,
    /// Do something that needs an admin role. The securable is the metastore.
    ActAs(Role),
}

impl Action {
    /// Whether it changes the object, what is in it, or who may use it.
    fn is_write(self) -> bool {
        use Privilege::*;
        !matches!(
            self,
            Self::See
                | Self::Describe
                | Self::Inspect
                | Self::Know
                | Self::ListGrants
                | Self::ShowGrants
                | Self::ActAs(_)
                | Self::Use(
                    UseCatalog
                        | UseSchema
                        | Select
                        | Execute
                        | Browse
                        | ReadVolume
                        | ReadMetadata
                        | Assign
                        | ExternalUseSchema,
                )
        )
    }

    /// A hint that explains the rule, for actions whose refusal would otherwise be surprising.
    pub fn explanation(self) -> Option<&'static str> {
        let why =
            "it runs with its owner's rights, so others may give it only to themselves or a group that they are in";
        matches!(self, Self::TransferTo(_)).then_some(why)
    }
}

/// The principal and metastore that access rules are evaluated for.
#[derive(Clone, Copy)]
struct AccessQuestion<'a> {
    metastore: &'a Metastore,
    who: PrincipalId,
    /// The view or function whose dependencies are being checked with the rights of `who`.
    through: Option<SecurableId>,
    /// The workspace that the request comes from, if it comes from one.
    workspace: Option<&'a Workspace>,
}

impl Metastore {
    /// Whether a principal may do something. Unless views, masks or policies are involved, this allocates nothing.
    pub fn allows(&self, who: PrincipalId, action: Action, on: SecurableId) -> bool {
        self.evaluate(who, action, on)
    }

    /// Like [`Self::allows`], with every check that led to the answer.
    pub fn decide(&self, who: PrincipalId, action: Action, on: SecurableId) -> Decision {
        self.evaluate(who, action, on)
    }

    fn evaluate<V: Verdict>(&self, who: PrincipalId, action: Action, on: SecurableId) -> V {
        let question = self.question(who);
        question.is_active::<V>(who, SecurableId::METASTORE).and(|| question.with_dependencies(action, on))
    }

    fn question(&self, who: PrincipalId) -> AccessQuestion<'_> {
        AccessQuestion { metastore: self, who, through: None, workspace: self.workspace() }
    }
}

impl AccessQuestion<'_> {
    /// The rule for an object and for all that using it depends on.
    fn with_dependencies<V: Verdict>(self, action: Action, on: SecurableId) -> V {
        self.on_object::<V>(action, on).and(|| match action {
            Action::Use(privilege) => self.check_dependencies(privilege, on),
            _ => V::yes(),
        })
    }
    /// The rule for the object alone, without what it depends on.
    fn on_object<V: Verdict>(self, action: Action, on: SecurableId) -> V {
        self.is_unrestricted::<V>(action, on).and(|| self.has_rights(action, on))
    }

    fn has_rights<V: Verdict>(self, action: Action, on: SecurableId) -> V {
        let (kind, is_legacy) = (self.metastore[on].kind, self.metastore[on].realm == Realm::Legacy);
        match action {
            Action::Grant(privilege) => self.on_object::<V>(Action::ControlAccess, on).and(|| {
                let catalog = self.metastore.enclosing(on, Kind::Catalog);
                let owned = catalog.filter(|_| privilege == Privilege::ExternalUseSchema);
                owned.map_or(V::yes(), |catalog| self.on_object(Action::Own, catalog))
            }),
            Action::ManagePolicies => self
                .on_object::<V>(Action::ControlAccess, on)
                .and(|| self.on_object(Action::Administer, on))
                .and(|| if kind == Kind::Metastore { self.acts_as(Role::MetastoreAdmin) } else { V::yes() }),
            Action::ShowGrants if is_legacy => self.legacy_rule(Action::ControlAccess, on),
            Action::ShowGrants => self.unity_rule(Action::Use(Privilege::ReadMetadata), on),
            Action::TransferTo(owner) => self.on_object::<V>(Action::Transfer, on).and(|| {
                // These run with their owner's rights, so giving one to someone else would borrow that principal's
                // access.
                match kind.runs_as_owner() && !self.metastore.directory.is_in(self.who, owner) {
                    true => self.acts_as(if is_legacy { Role::WorkspaceAdmin } else { Role::MetastoreAdmin }),
                    false => V::yes(),
                }
            }),
            Action::Describe => {
                self.on_object(if is_legacy && kind.is_relation() { Action::Inspect } else { Action::See }, on)
            }
            Action::Edit => self.on_object(
                if kind.is_relation() && self.metastore.remote_source(on).is_none() {
                    Action::Alter
                } else {
                    Action::Administer
                },
                on,
            ),
            _ if is_legacy => self.legacy_rule(action, on),
            _ => self.unity_rule(action, on),
        }
    }

    fn check<V: Verdict>(self, right: Right, on: SecurableId) -> V {
        let held = self.routes(&right, on, &mut |_| std::ops::ControlFlow::Break(())).is_break();
        V::of(held, || Check { principal: self.who, right, on, held, through: self.through })
    }

    fn holds<V: Verdict>(self, privilege: Privilege, on: SecurableId) -> V {
        self.check(Right::Privilege(privilege), on)
    }

    fn acts_as<V: Verdict>(self, role: Role) -> V {
        self.check(Right::Role(role), SecurableId::METASTORE)
    }

    /// A refusal that no `GRANT` would fix, such as a write to a built-in table.
    fn obstacle<V: Verdict>(self, on: SecurableId, error: impl FnOnce() -> lakeward_types::Error) -> V {
        let right = || Right::Obstacle(Box::new(error()));
        V::of(false, || Check { principal: self.who, right: right(), on, held: false, through: self.through })
    }
}
