//! Effective access: who can actually do what to an object. The grants give the candidates, and the access decision is
//! run for each.

use std::collections::BTreeSet;

use super::{Action, Role};
use crate::metastore::Metastore;
use crate::policy::Effect;
use crate::principal::{PrincipalId, PrincipalKind};
use crate::privilege::Privilege;
use crate::securable::{Details, Realm};
use crate::securable_id::SecurableId;

/// Someone who can have access: a principal, or the recipient of a share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Holder {
    Principal(PrincipalId),
    Recipient(SecurableId),
}

/// A privilege that a holder can actually use on an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Access {
    pub holder: Holder,
    pub privilege: Privilege,
    pub on: SecurableId,
}

impl Metastore {
    /// The principals that a grant, ownership, policy or role gives some privilege on this object. Anyone with access
    /// to it is one of them, or a member of one.
    pub fn stakeholders(&self, on: SecurableId) -> BTreeSet<PrincipalId> {
        let object = &self[on];
        let grants = self.self_and_ancestors(on).flat_map(|level| self[level].grants());
        let acting = grants
            .filter(|grant| grant.privilege == Privilege::All || object.own_privileges().contains(grant.privilege));
        let mut found: BTreeSet<_> = acting.map(|grant| grant.principal).collect();
        found.extend(self.self_and_ancestors(on).filter_map(|level| self[level].owner));
        let policies = self.policies_over(on).filter(|(_, policy)| matches!(policy.effect, Effect::Grant(_)));
        found.extend(policies.flat_map(|(_, policy)| &policy.to));
        found.extend([Role::AccountAdmin, Role::WorkspaceAdmin].into_iter().filter_map(|role| self.role_holder(role)));
        if object.kind.is_for_sharing() {
            found.extend(self[SecurableId::METASTORE].grants().iter().map(|grant| grant.principal));
        }
        if let Details::Location { credential } = object.details {
            found.extend(self.stakeholders(credential));
        }
        if matches!(object.realm, Realm::Open | Realm::Samples) {
            found.insert(PrincipalId::ACCOUNT_USERS);
        }
        found
    }

    /// Whether a grant or denial of a privilege, on an object or above it, can change what anyone can do to it.
    pub fn can_affect(&self, privilege: Privilege, on: SecurableId) -> bool {
        privilege == Privilege::All
            || privilege.is_usage()
            || self[on].applicable().contains(privilege)
            || self[on].kind.is_for_sharing()
    }

    /// What one principal can do to this object itself.
    pub fn access_of(&self, who: PrincipalId, on: SecurableId) -> impl Iterator<Item = Access> {
        let working =
            self[on].own_privileges().iter().filter(move |privilege| self.allows(who, Action::Use(*privilege), on));
        working.map(move |privilege| Access { holder: Holder::Principal(who), privilege, on })
    }

    /// What the recipients of shares can do to it.
    pub fn access_of_recipients(&self, on: SecurableId) -> impl Iterator<Item = Access> {
        let recipients: BTreeSet<_> =
            self.recipients_reading(on).into_iter().map(|(recipient, ..)| recipient).collect();
        let privilege = self[on].kind.use_privilege();
        recipients
            .into_iter()
            .filter_map(move |id| Some(Access { holder: Holder::Recipient(id), privilege: privilege?, on }))
    }

    /// What anyone can do to it.
    pub fn access_to(&self, on: SecurableId) -> impl Iterator<Item = Access> {
        let candidates = self.directory.everyone_in(self.stakeholders(on)).into_iter();
        let listed = candidates.filter(move |who| self.is_known_at(*who, on));
        listed.flat_map(move |who| self.access_of(who, on)).chain(self.access_of_recipients(on))
    }

    /// Everyone who can use one privilege on an object. For a container, it may be a privilege that applies to the
    /// contents.
    pub fn holders(&self, privilege: Privilege, on: SecurableId) -> impl Iterator<Item = Access> {
        let mut roots = self.stakeholders(on);
        roots.extend(self.grants_reaching(on).map(|(_, grant)| grant.principal));
        let candidates = self.directory.everyone_in(roots).into_iter();
        let able =
            candidates.filter(move |who| self.is_known_at(*who, on) && self.allows(*who, Action::Use(privilege), on));
        let recipients = self.access_of_recipients(on).filter(move |access| access.privilege == privilege);
        able.map(move |who| Access { holder: Holder::Principal(who), privilege, on }).chain(recipients)
    }

    /// Like [`Self::holders`], without recipients, and without the members of a group that is itself a holder. It is
    /// far quicker when groups are large.
    pub fn outermost_holders(&self, privilege: Privilege, on: SecurableId) -> BTreeSet<PrincipalId> {
        let (directory, mut found, mut seen) = (&self.directory, BTreeSet::new(), BTreeSet::new());
        let mut pending = Vec::from_iter(self.stakeholders(on));
        while let Some(who) = pending.pop() {
            if !seen.insert(who) {
                continue;
            }
            match self.is_known_at(who, on) && self.allows(who, Action::Use(privilege), on) {
                true => drop(found.insert(who)),
                false if who.is_everyone() => pending.extend(directory.all()),
                false => pending.extend(directory[who].members()),
            }
        }
        directory.outermost(&found).collect()
    }

    /// The object itself if the privilege applies to it, or else the objects inside it that the privilege applies to.
    pub fn objects_acted_on(&self, privilege: Privilege, on: SecurableId) -> impl Iterator<Item = SecurableId> {
        let count = if self[on].own_privileges().contains(privilege) { 1 } else { usize::MAX };
        let inside = self.subtree(on).take(count).filter(move |id| *id == on || self[*id].realm == self[on].realm);
        inside.filter(move |id| self[*id].own_privileges().contains(privilege))
    }

    /// The first object at or within `on` where a principal can use a privilege.
    pub fn first_access(&self, who: PrincipalId, privilege: Privilege, on: SecurableId) -> Option<Access> {
        let mut places = std::iter::once(on).chain(self.objects_acted_on(privilege, on));
        let on = places.find(|id| self.allows(who, Action::Use(privilege), *id))?;
        Some(Access { holder: Holder::Principal(who), privilege, on })
    }

    /// Whether a principal exists as far as this object is concerned: Unity Catalog knows no workspace group.
    pub fn is_known_at(&self, who: PrincipalId, on: SecurableId) -> bool {
        self.directory[who].kind != PrincipalKind::WorkspaceGroup || self[on].realm == Realm::Legacy
    }

    pub fn holder_name(&self, holder: Holder) -> &str {
        match holder {
            Holder::Principal(id) => &self.directory[id].name,
            Holder::Recipient(id) => self[id].name(),
        }
    }

    /// The keyword for a holder's kind, such as `GROUP` or `RECIPIENT`.
    pub fn holder_type(&self, holder: Holder) -> &'static str {
        match holder {
            Holder::Principal(id) => self.directory[id].kind.keyword(),
            Holder::Recipient(id) => self[id].kind.keyword(),
        }
    }

    /// Describes every route by which the holder has this access.
    pub fn access_via(&self, access: Access) -> String {
        let Access { holder, privilege, on } = access;
        match holder {
            Holder::Principal(who) => self.via(&self.decide(who, Action::Use(privilege), on), privilege, on),
            Holder::Recipient(recipient) => {
                let shares = self.recipients_served(on).into_iter().filter(|(to, ..)| *to == recipient);
                let routes = shares.map(|(_, share, stamp)| {
                    let place = stamp.origin.as_ref().map_or_else(String::new, |origin| format!(" ({origin})"));
                    format!(
                        "grant of SELECT on {} to recipient {}{place}",
                        self.sql_object(share),
                        self[recipient].name()
                    )
                });
                routes.collect::<Vec<_>>().join("; ")
            }
        }
    }
}
