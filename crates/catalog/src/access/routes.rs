//! The ways in which a principal can hold a right.

use std::ops::ControlFlow::{self, Continue};

use super::{AccessQuestion, Right, Role};
use crate::kind::Kind;
use crate::metastore::Metastore;
use crate::policy::{Effect, Policy};
use crate::principal::PrincipalId;
use crate::privilege::{Privilege, PrivilegeSet};
use crate::securable::{Grant, Realm, grants_to};
use crate::securable_id::SecurableId;

/// One way in which a principal holds a right.
#[derive(Clone, Copy)]
pub enum Route<'a> {
    Grant(SecurableId, &'a Grant),
    Owner(SecurableId, PrincipalId),
    Role(Role),
    Policy(SecurableId, &'a Policy),
    /// Built in, and open to everyone.
    Open,
}

/// A callback that is given each route in turn, and may break to stop the search.
pub(super) type Visit<'v, 'a> = &'v mut dyn FnMut(Route<'a>) -> ControlFlow<()>;

impl Metastore {
    /// The principal whose members have a role.
    pub fn role_holder(&self, role: Role) -> Option<PrincipalId> {
        match role {
            Role::AccountAdmin => Some(PrincipalId::ADMIN),
            Role::MetastoreAdmin => self[SecurableId::METASTORE].owner,
            Role::WorkspaceAdmin => Some(PrincipalId::ADMINS),
        }
    }
}

impl<'a> AccessQuestion<'a> {
    /// Visits every route by which the principal holds a right on an object.
    pub(super) fn routes(self, right: &Right, on: SecurableId, visit: Visit<'_, 'a>) -> ControlFlow<()> {
        match *right {
            Right::Privilege(privilege) if self.metastore[on].realm == Realm::Legacy => {
                self.legacy_routes(privilege, on, visit)
            }
            Right::Privilege(privilege) => self.unity_routes(privilege, on, visit),
            Right::Ownership => self.ownership_route(on, visit),
            Right::Role(role) => self.role_route(role, visit),
            Right::Obstacle(_) => Continue(()),
        }
    }

    fn unity_routes(self, privilege: Privilege, on: SecurableId, visit: Visit<'_, 'a>) -> ControlFlow<()> {
        let (metastore, object) = (self.metastore, &self.metastore[on]);
        if matches!(privilege, Privilege::Manage | Privilege::ReadMetadata) {
            // Whoever owns a container manages all that is in it, and the metastore's owner is its admin.
            metastore.self_and_ancestors(on).try_for_each(|level| self.ownership_route(level, visit))?;
        } else if object.own_privileges().contains(privilege) && !privilege.is_external_use() {
            self.ownership_route(on, visit)?;
        }
        for level in metastore.inheritance_levels(privilege, on) {
            self.matching_grants(&metastore[level].grants, privilege.given_by())
                .try_for_each(|grant| visit(Route::Grant(level, grant)))?;
        }
        for (level, policy) in metastore.policies_over(on) {
            if matches!(policy.effect, Effect::Grant(given) if given.contains(privilege))
                && self.is_reached_by(policy, on)
                && metastore.check_policy_tags(policy).is_ok()
            {
                visit(Route::Policy(level, policy))?;
            }
        }
        match (object.kind, object.realm) {
            (Kind::AllGovernedTags | Kind::GovernedTag, _) => {
                self.role_route(Role::AccountAdmin, visit)?;
                if privilege == Privilege::Create { self.role_route(Role::WorkspaceAdmin, visit) } else { Continue(()) }
            }
            (kind, _) if kind.use_privilege() != Some(privilege) => Continue(()),
            (_, Realm::Open | Realm::Samples) => visit(Route::Open),
            (_, Realm::System) if self.acts_as(Role::AccountAdmin) => self.role_route(Role::MetastoreAdmin, visit),
            _ => Continue(()),
        }
    }

    /// Whether a policy applies to this principal and matches this object.
    pub(super) fn is_reached_by(self, policy: &Policy, on: SecurableId) -> bool {
        self.metastore.is_subject(self.who, policy) && self.metastore.policy_matches(policy, on)
    }

    /// The entries of a list of grants or denials that give one of `privileges` to this principal or its groups.
    pub(super) fn matching_grants(
        self,
        list: &'a [Grant],
        privileges: PrivilegeSet,
    ) -> impl Iterator<Item = &'a Grant> {
        // Both lists are sorted, so it is enough to walk the shorter.
        let identities = self.metastore.directory.identities(self.who);
        let (few_grants, few_identities) =
            if list.len() <= identities.len() { (list, &[][..]) } else { (&[][..], identities) };
        let by_grant = few_grants.iter().filter(move |grant| identities.binary_search(&grant.principal).is_ok());
        let by_identity = few_identities.iter().flat_map(move |identity| grants_to(list, *identity));
        by_grant.chain(by_identity).filter(move |grant| privileges.contains(grant.privilege))
    }

    /// Visits the route of ownership, if the principal owns the object or is in the group that does.
    pub(super) fn ownership_route(self, on: SecurableId, visit: Visit<'_, 'a>) -> ControlFlow<()> {
        match self.metastore[on].owner.filter(|owner| self.metastore.directory.is_in(self.who, *owner)) {
            Some(_) if on == SecurableId::METASTORE => visit(Route::Role(Role::MetastoreAdmin)),
            Some(owner) => visit(Route::Owner(on, owner)),
            None => Continue(()),
        }
    }

    /// Visits the route of an admin role, if the principal has it.
    pub(super) fn role_route(self, role: Role, visit: Visit<'_, 'a>) -> ControlFlow<()> {
        let holder = self.metastore.role_holder(role);
        if holder.is_some_and(|holder| self.metastore.directory.is_in(self.who, holder)) {
            visit(Route::Role(role))
        } else {
            Continue(())
        }
    }
}
