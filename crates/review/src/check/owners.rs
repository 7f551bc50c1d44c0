//! The rules about those who own or manage things.

use lakeward_catalog::{Action, Origin, PrincipalId, PrincipalKind, SecurableId};

use super::context::RuleContext;
use super::rule::Rule;
use crate::wording;

impl RuleContext<'_> {
    /// Checks each owner that a checked statement set, by creating an object or by `OWNER TO`.
    pub fn check_owners(&mut self) {
        let metastore = self.metastore;
        for id in metastore.everything() {
            let object = &metastore[id];
            let (Some(owner), Some(origin)) = (object.owner, self.if_checked(object.owned_since())) else { continue };
            let was_given = *object.owned_since() != object.created.origin && object.created.by != object.owner;
            if was_given && object.kind.is_container() {
                self.check_self_grant(origin, owner, id);
            }
            if owner.is_everyone() {
                let (name, all) = (metastore.sql_object(id), wording::principal(metastore, owner));
                let message = format!("{name} is owned by {all}, so every user and service principal controls it.");
                self.report(Rule::BroadGrant, origin, message, format!("ALTER {name} OWNER TO a smaller group"));
            }
            // One note covers a container and what was made with it or by its owner.
            let is_covered = object.parent().map(|parent| &metastore[parent]).is_some_and(|parent| {
                parent.created.origin == object.created.origin
                    || (parent.owner == object.owner
                        && !parent.assumed
                        && self.if_checked(parent.owned_since()).is_some())
            });
            let is_unknown = object.assumed && *object.owned_since() == object.created.origin;
            if metastore.directory[owner].kind == PrincipalKind::User && (was_given || !(is_covered || is_unknown)) {
                let name = metastore.sql_object(id);
                let message = format!("{name} is owned by one user, {}.", wording::principal(metastore, owner));
                self.report(Rule::IndividualOwner, origin, message, format!("ALTER {name} OWNER TO a group"));
            }
        }
    }

    /// Reports an object whose owner the checked files drop. The finding for a catalog or schema also covers
    /// the objects in it that had the same owner.
    pub fn check_dropped_owner(&mut self, id: SecurableId) {
        let (metastore, object) = (self.metastore, &self.metastore[id]);
        let Some(owner) = object.owner.filter(|owner| metastore.directory[*owner].is_dropped()) else { return };
        let is_covered = object
            .parent()
            .is_some_and(|parent| metastore[parent].kind.is_container() && metastore[parent].owner == object.owner);
        if let Some(origin) = self.last_change_to(&metastore.directory[owner].name).filter(|_| !is_covered) {
            let name = metastore.sql_object(id);
            let message =
                format!("{name} is left without an owner, since {} is dropped.", wording::principal(metastore, owner));
            self.report(Rule::OwnerlessObject, origin, message, format!("ALTER {name} OWNER TO a group"));
        }
    }

    /// Reports data in an object that its owner or manager cannot read, but can grant itself access to.
    pub fn check_self_grant(&mut self, origin: &Origin, who: PrincipalId, on: SecurableId) {
        let metastore = self.metastore;
        let closed = crate::risks::self_grantable(metastore, who, on).find(|(privilege, id)| {
            metastore.decide(who, Action::Use(*privilege), *id).gaps().any(|gap| self.is_certain(gap))
        });
        if let Some((privilege, id)) = closed {
            let (who, object) = (wording::principal(metastore, who), metastore.sql_object(id));
            let message = format!("{who} cannot read {object}, but can grant itself {privilege} on it.");
            let fix = "count it among the readers, or leave managing to those who may read";
            self.report(Rule::CanSelfGrant, origin, message, fix);
        }
    }
}
