//! Running statements with whatever rights they lack, to learn what those are. `lakeward needs` does so on a copy of
//! the database.
//!
//! A statement that would be refused asks for the missing rights as it would for a missing table: a transaction of its
//! own grants them, and the statement starts again.

use lakeward_catalog::{Action, Check, Metastore, Origin, PrincipalId, Privilege, Realm, Right, SecurableId};
use parking_lot::Mutex;

use crate::context::{Missing, ReadContext};

/// A right that a statement lacked.
#[derive(Clone, Debug)]
pub struct LackedRight {
    /// What was given: a privilege, the ownership, or a role.
    pub given: Check,
    /// What the statement was to do, as whom, and to what.
    pub wanted: (PrincipalId, Action, SecurableId),
    pub origin: Option<Origin>,
}

/// Gives statements the rights that they lack, and keeps a list of them.
pub struct RightsLender {
    /// Objects with this id or a later one did not exist at the start, so nobody could have granted on them.
    first_new_id: SecurableId,
    lacked: Mutex<Vec<LackedRight>>,
}

impl RightsLender {
    /// A lender for statements that start from this metastore.
    pub fn new(start: &Metastore) -> Self {
        Self { first_new_id: start.next_id(), lacked: Mutex::default() }
    }

    /// All that was lacked so far, in order.
    pub fn lacked(&self) -> Vec<LackedRight> {
        self.lacked.lock().clone()
    }

    /// Whether the statements made an object.
    fn is_new(&self, metastore: &Metastore, id: SecurableId) -> bool {
        id >= self.first_new_id && !metastore[id].assumed && !metastore[id].realm.is_built_in()
    }

    /// What someone could have given before the start to close a gap. There is nothing for a denial or an obstacle.
    fn loan(&self, metastore: &Metastore, gap: &Check) -> Option<Check> {
        match gap.right {
            _ if metastore.directory[gap.principal].is_dropped() => None,
            Right::Privilege(privilege) if metastore.denial_of(gap.principal, privilege, gap.on).is_none() => {
                let existing = metastore.self_and_ancestors(gap.on).find(|id| !self.is_new(metastore, *id))?;
                let (privilege, on) = metastore.narrowest_grant(privilege, existing)?;
                let is_possible = (on == gap.on || on != SecurableId::METASTORE)
                    && !metastore.is_read_only(Action::Grant(privilege), on)
                    && metastore.is_known_at(gap.principal, on);
                is_possible.then(|| Check { right: Right::Privilege(privilege), on, ..gap.clone() })
            }
            Right::Ownership if !self.is_new(metastore, gap.on) && metastore[gap.on].owner.is_some() => {
                Some(gap.clone())
            }
            Right::Role(_) => Some(gap.clone()),
            _ => None,
        }
    }
}

impl ReadContext<'_> {
    /// If rights are being lent, asks for those that an action lacks. Returns whether the statement may go on, which it
    /// may if it lacks only a role: no grant gives one, so it is only listed.
    pub(crate) fn borrow_rights(self, action: Action, on: SecurableId) -> bool {
        let (Some(lender), metastore) = (&self.statement.lender, self.metastore) else { return false };
        // A refusal to describe a table names `SELECT`, which is more than it takes.
        let is_about_metadata = matches!(action, Action::See | Action::Describe | Action::Inspect)
            && metastore[on].realm == Realm::Unity
            && metastore[on].kind.is_relation();
        let narrowest = if is_about_metadata { Action::Use(Privilege::ReadMetadata) } else { action };
        let decision = metastore.decide(self.user, narrowest, on);
        let loans: Option<Vec<_>> = decision.gaps().map(|gap| lender.loan(metastore, gap)).collect();
        let Some(loans) = loans.filter(|loans| !loans.is_empty()) else { return false };
        let mut effects = self.statement.effects();
        for given in &loans {
            let (wanted, origin) = ((self.user, action, on), self.statement.origin.clone());
            lender.lacked.lock().push(LackedRight { given: given.clone(), wanted, origin });
            effects.missing.extend((!matches!(given.right, Right::Role(_))).then(|| Missing::Right(given.clone())));
        }
        effects.missing.is_empty()
    }
}
