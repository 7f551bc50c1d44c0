//! `REQUEST`. Someone who was just refused may not see the object, so a request must not reveal whether it exists.

use std::sync::Arc;

use lakeward_catalog::{Action, Kind, Metastore, PrincipalId, Privilege, PrivilegeSet, SecurableId, Stamp};
use lakeward_syntax::ast::{self, Ident, Object};
use lakeward_types::{Class, Result, Value, quote_identifier};

use super::needed_privileges;
use crate::class;
use crate::names::{NamePath, is_root, kind_of, root_of};
use crate::planning::{Planner, StatementPlan, answer, change_and_answer};
use crate::result_table::{number, row, table};
use crate::state::{AccessRequest, RequestStatus, RequestTarget, RequestedGrant};

const MOST_PENDING: usize = 1000;
const RESULT_COLUMNS: &str = "request_id: BIGINT, privilege, object_type, object";

impl Planner<'_> {
    /// Plans `REQUEST`. Its result has a row for each grant that is asked for.
    pub(super) fn create_request(
        &mut self,
        words: &[ast::Privilege],
        on: &Object,
        principal: Option<Ident>,
        comment: Option<String>,
    ) -> Result<StatementPlan> {
        let (kind, user) = (kind_of(on.kind), self.context.user);
        let path =
            if is_root(kind) { Vec::new() } else { self.context.session.name_context.name_path(kind, &on.name)? };
        let (trial, levels) = with_stand_ins(self.metastore, kind, &path, self.context.stamp());
        let (target, id) = levels.last().cloned().ok_or_else(|| kind.not_found(&on.name.parts))?;
        let is_visible = target.exists && self.context.allows(Action::See, id);
        if is_visible || (!target.exists && self.context.allows(Action::See, target.nearest)) {
            self.resolve_object(on)?;
        }
        let principal = principal.map_or(Ok(user), |name| self.grantee(&name, target.nearest))?;
        let privileges = match is_visible {
            true => requested_privileges(words, trial[id].kind, |words| trial.grantable_privilege(words, id)),
            false => requested_privileges(words, kind, known_privilege),
        }?;
        // The list of what someone else lacks would tell what they hold. An approval skips what is held anyway.
        let may_know = self.context.audience().may_know_access(self.metastore, Some(principal), target.nearest);
        let needed = needed_privileges(&trial, principal, privileges.iter(), id).into_iter();
        let missing = needed.filter(|(.., is_held)| !(may_know && *is_held)).filter_map(|(privilege, id, _)| {
            let (on, _) = levels.iter().find(|(_, level)| *level == id)?;
            Some(RequestedGrant { privilege, on: on.clone(), is_approved: false })
        });
        let grants = Vec::from_iter(missing);
        if grants.is_empty() {
            return self.nothing_to_request(&trial, principal, privileges, id);
        }
        let (created, status) = (self.context.stamp(), RequestStatus::Pending);
        let request = AccessRequest { principal, privileges, target, grants, comment, created, status, answered: None };
        change_and_answer(move |transaction| {
            let is_pending = |other: &AccessRequest| other.status == status && other.created.by == Some(user);
            let is_same = |other: &AccessRequest| {
                (other.principal, other.privileges, &other.target) == (principal, privileges, &request.target)
            };
            let requests = &mut transaction.api.requests;
            let earlier = requests.iter().position(|other| is_pending(other) && is_same(other));
            if earlier.is_some() {
                transaction
                    .statement
                    .remark("you had asked for this already, and that request is still pending".into());
            } else if requests.iter().filter(|other| is_pending(other)).count() >= MOST_PENDING {
                return Err(
                    class::QUOTA_EXCEEDED.error(format!("A user can have at most {MOST_PENDING} pending requests."))
                );
            } else {
                requests.push(Arc::new(request));
            }
            let index = earlier.unwrap_or(requests.len() - 1);
            let rows = requests[index].grants.iter().map(|RequestedGrant { privilege, on, .. }| -> Vec<Value> {
                row![number(index + 1), privilege.name(), on.kind.keyword(), on.name.join(".")]
            });
            Ok(table(RESULT_COLUMNS, rows))
        })
    }

    /// Plans a request that no grant would serve: the principal has the access, or something else is in the way.
    fn nothing_to_request(
        &self,
        metastore: &Metastore,
        principal: PrincipalId,
        privileges: PrivilegeSet,
        id: SecurableId,
    ) -> Result<StatementPlan> {
        let who = quote_identifier(&metastore.directory[principal].name);
        let mut decisions = privileges.iter().map(|privilege| metastore.decide(principal, Action::Use(privilege), id));
        if let Some(refusal) =
            decisions.find_map(|decision| metastore.refusal(&decision, false, self.context.audience()))
        {
            let message = format!("No grant to {who} would give this access. {}", refusal.message);
            return Err(lakeward_types::Error { hint: refusal.hint, ..class::INVALID_STATE.error(message) });
        }
        answer(move |context| {
            context.statement.remark(format!("{who} has this access already, so no request was made"));
            Ok(table(RESULT_COLUMNS, []))
        })
    }
}

/// A copy of the metastore in which every part of a name exists, with the root and each part as a target and as an id
/// in that copy. The access decision then treats a missing object as it does a hidden one.
fn with_stand_ins(
    metastore: &Metastore,
    kind: Kind,
    path: &NamePath,
    stamp: Stamp,
) -> (Metastore, Vec<(RequestTarget, SecurableId)>) {
    let (mut trial, mut id, stamp) = (metastore.clone(), root_of(kind), Stamp { by: None, ..stamp });
    let mut target = RequestTarget { kind: metastore[id].kind, name: Vec::new(), nearest: id, exists: true };
    let mut levels = vec![(target.clone(), id)];
    for (kind, name) in path {
        let found = trial.child(id, *kind, name);
        id = found.unwrap_or_else(|| trial.create(id, *kind, name, &stamp));
        target.name.push(name.clone());
        (target.kind, target.nearest, target.exists) = (*kind, found.unwrap_or(target.nearest), found.is_some());
        levels.push((target.clone(), id));
    }
    (trial, levels)
}

fn known_privilege(words: &str) -> Result<Privilege> {
    let unknown = || Class::INVALID_PARAMETER_VALUE.error(format!("Privilege {words} is not a known privilege."));
    Privilege::named(words).ok_or_else(unknown)
}

/// The privileges that are written, or else the one that ordinary use of this kind of object takes.
fn requested_privileges(
    words: &[ast::Privilege],
    kind: Kind,
    parse: impl Fn(&str) -> Result<Privilege>,
) -> Result<PrivilegeSet> {
    if !words.is_empty() {
        return words.iter().map(|word| parse(&word.text).map_err(|error| error.at(word.position))).collect();
    }
    let message = || format!("Name the privileges that you want on this {}.", kind.noun());
    let usual = kind.usual_privilege().ok_or_else(|| Class::INVALID_PARAMETER_VALUE.error(message()))?;
    Ok(PrivilegeSet::of(&[usual]))
}
