//! Explaining a decision: how each right is held, the error for one that is not, and the statements that would fix it.

use std::ops::ControlFlow;

use lakeward_types::{Error, quote_identifier};

use super::routes::Route;
use super::{Action, Audience, Check, Decision, Right, Role};
use crate::class;
use crate::kind::Kind;
use crate::metastore::Metastore;
use crate::principal::PrincipalId;
use crate::privilege::Privilege;
use crate::securable::{Grant, Realm};
use crate::securable_id::SecurableId;
use crate::stamp::Origin;

impl Metastore {
    /// Every way in which a check is held.
    pub fn routes_of(&self, check: &Check) -> Vec<Route<'_>> {
        let mut routes = Vec::new();
        let _ = self.question(check.principal).routes(&check.right, check.on, &mut |route| {
            routes.push(route);
            ControlFlow::Continue(())
        });
        // Sort the grants on each object by name, so that their order does not depend on who was created first.
        let same_object = |a: &Route, b: &Route| matches!((a, b), (Route::Grant(a, _), Route::Grant(b, _)) if a == b);
        for grants in routes.chunk_by_mut(same_object) {
            grants.sort_by_key(|route| match route {
                Route::Grant(_, grant) => self.principal_name(Some(grant.principal)),
                _ => "",
            });
        }
        routes
    }

    /// The grants by which a principal holds a privilege, each with the object that it was made on.
    pub fn grants_giving(&self, who: PrincipalId, privilege: Privilege, on: SecurableId) -> Vec<(SecurableId, &Grant)> {
        let check = Check { principal: who, right: Right::Privilege(privilege), on, held: true, through: None };
        let grant = |route| if let Route::Grant(level, grant) = route { Some((level, grant)) } else { None };
        self.routes_of(&check).into_iter().filter_map(grant).collect()
    }

    /// The object as refusals name it: `Schema 'shop.core'`.
    pub fn name_in_errors(&self, id: SecurableId) -> String {
        match self.full_name(id) {
            name if name.is_empty() => self[id].kind.title().to_lowercase(),
            name => format!("{} '{name}'", self[id].kind.title()),
        }
    }

    /// The name of the right that a check needs. `INSERT`, `UPDATE` and `DELETE` are in Beta, so they are shown as
    /// `MODIFY` unless they were granted themselves.
    pub fn required_right_name(&self, check: &Check) -> String {
        match &check.right {
            Right::Privilege(privilege) => {
                let is_own_grant =
                    |route: &Route| matches!(route, Route::Grant(_, grant) if grant.privilege == *privilege);
                let shown = if self.routes_of(check).iter().any(is_own_grant) {
                    *privilege
                } else {
                    privilege_to_grant(*privilege)
                };
                shown.name().to_string()
            }
            Right::Ownership => "OWNERSHIP".to_string(),
            Right::Role(role) => role.name().to_uppercase(),
            Right::Obstacle(error) => error.class.name.to_string(),
        }
    }

    /// Every route by which a check is held, or why there is none.
    pub fn reason(&self, check: &Check, audience: Audience) -> String {
        let is_hidden = match check.right {
            Right::Obstacle(_) => false,
            Right::Ownership if !audience.may(self, Action::See, check.on) => true,
            _ => !audience.may_know_access(self, Some(check.principal), check.on),
        };
        if is_hidden {
            return "only those who may list the object's grants are told why".to_string();
        }
        let who = &self.directory[check.principal].name;
        let reason = match &check.right {
            _ if check.held => self.describe_routes(check),
            Right::Privilege(privilege) => match self.denial_of(check.principal, *privilege, check.on) {
                Some((level, denial)) => self.describe_grant("denial", check.principal, level, denial),
                None if privilege_to_grant(*privilege) == *privilege => {
                    format!("no grant of {privilege} reaches {who}")
                }
                None => format!("no grant of MODIFY or {privilege} reaches {who}"),
            },
            Right::Ownership => format!("the owner is {}", self.principal_name(self[check.on].owner)),
            Right::Role(role) => format!("the {} is {}", role.name(), self.principal_name(self.role_holder(*role))),
            Right::Obstacle(error) => return error.message.clone(),
        };
        match check.through {
            Some(user) => format!("{} reads it as {who}: {reason}", self.sql_object(user)),
            None => reason,
        }
    }

    fn describe_routes(&self, check: &Check) -> String {
        let who = check.principal;
        let as_member = |group: Option<PrincipalId>| match group {
            Some(group) if group != who => format!(" as a member of {}", self.describe_membership(who, group)),
            _ => String::new(),
        };
        let routes = self.routes_of(check).into_iter().map(|route| match route {
            Route::Grant(level, grant) => self.describe_grant("grant", who, level, grant),
            Route::Owner(level, owner) => format!("owner of {}{}", self.sql_object(level), as_member(Some(owner))),
            Route::Role(role) => format!("{}{}", role.name(), as_member(self.role_holder(role))),
            Route::Policy(level, policy) => {
                format!("policy {} on {}{}", policy.name, self.sql_object(level), origin_suffix(&policy.altered.origin))
            }
            Route::Open => "open to everyone".to_string(),
        });
        routes.collect::<Vec<_>>().join("; ")
    }

    /// Describes a grant or denial on `level`, with the groups through which it reaches `who`.
    pub fn describe_grant(&self, what: &str, who: PrincipalId, level: SecurableId, grant: &Grant) -> String {
        let (object, to) = (self.sql_object(level), self.describe_membership(who, grant.principal));
        format!("{what} of {} on {object} to {to}{}", grant.privilege, origin_suffix(&grant.stamp.origin))
    }

    /// A group, with the groups that lead to it.
    pub fn describe_membership(&self, who: PrincipalId, group: PrincipalId) -> String {
        let chain = self.directory.chain(&self.directory.membership(who, group));
        let through = if chain.is_empty() { chain } else { format!(" through {chain}") };
        format!("{}{through}", self.directory[group].name)
    }

    /// Describes the routes of a decision's main check: the one for this privilege on this object, or else the last.
    pub fn via(&self, decision: &Decision, privilege: Privilege, on: SecurableId) -> String {
        let own = || decision.checks.iter().filter(|check| check.through.is_none());
        let named = own().find(|check| check.on == on && check.right == Right::Privilege(privilege));
        named
            .or_else(|| own().next_back())
            .map_or_else(|| "open to everyone".to_string(), |check| self.reason(check, Audience::Unrestricted))
    }

    /// The narrowest statement that would fix a failed check, and who can run it. For an obstacle, it is the error's
    /// hint.
    pub fn fix(&self, gap: &Check, audience: Audience) -> Option<String> {
        let (object, who) = (self.sql_object(gap.on), quote_identifier(&self.directory[gap.principal].name));
        let (statement, on) = match gap.right {
            _ if gap.held => return None,
            // Its hint may name a policy.
            Right::Obstacle(ref error) => {
                let may_know =
                    [Action::ShowGrants, Action::Bind].into_iter().any(|action| audience.may(self, action, gap.on));
                return error.hint.clone().filter(|_| may_know);
            }
            _ if self.directory[gap.principal].is_dropped()
                || !audience.may_know_access(self, Some(gap.principal), gap.on) =>
            {
                return None;
            }
            Right::Privilege(privilege) => match self.denial_of(gap.principal, privilege, gap.on) {
                Some((level, denial)) => {
                    let from = quote_identifier(&self.directory[denial.principal].name);
                    (
                        format!(
                            "REVOKE {} ON {} FROM {from}",
                            self.privilege_name(denial.privilege, level),
                            self.sql_object(level)
                        ),
                        level,
                    )
                }
                None => {
                    let (privilege, on) = self.narrowest_grant(privilege, gap.on)?;
                    (format!("GRANT {} ON {} TO {who}", self.privilege_name(privilege, on), self.sql_object(on)), on)
                }
            },
            Right::Ownership if self[gap.on].owner.is_some() => (format!("ALTER {object} OWNER TO {who}"), gap.on),
            _ => return None,
        };
        Some(match self.who_can_grant(gap, on).filter(|_| audience.may(self, Action::See, on)) {
            Some(runner) => format!("{statement}; {runner}, can run it"),
            None => statement,
        })
    }

    /// The narrowest privilege and object that `GRANT` accepts, and that give this privilege on this object.
    pub fn narrowest_grant(&self, privilege: Privilege, on: SecurableId) -> Option<(Privilege, SecurableId)> {
        let privilege = privilege_to_grant(privilege);
        let accepts = |level: &SecurableId| self[*level].is_live() && self[*level].grantable().contains(privilege);
        Some((privilege, self.self_and_ancestors(on).find(accepts)?))
    }

    /// The nearest denial that keeps a privilege from a principal, with the object that it was made on.
    pub fn denial_of(&self, who: PrincipalId, privilege: Privilege, on: SecurableId) -> Option<(SecurableId, &Grant)> {
        self.question(who).denial(privilege, on)
    }

    /// A privilege as `GRANT` and `SHOW GRANTS` write it on this object.
    pub fn privilege_name(&self, privilege: Privilege, on: SecurableId) -> String {
        let legacy = self[on].realm == Realm::Legacy && privilege != Privilege::All;
        if legacy { privilege.underscored() } else { privilege.name().to_string() }
    }

    /// Names someone who can run a fix: the nearest owner who is able to, or else an admin.
    fn who_can_grant(&self, gap: &Check, on: SecurableId) -> Option<String> {
        // Only an admin can hand these to someone else.
        let admin_only =
            gap.right == Right::Ownership && (self[on].kind.runs_as_owner() || self[on].kind == Kind::Share);
        let levels = self.self_and_ancestors(on).filter(|level| *level != SecurableId::METASTORE && !admin_only);
        let owners = levels.map(|level| (format!("{}'s owner", self[level].kind.noun()), self[level].owner));
        let roles: &[Role] = match self[on].kind {
            Kind::GovernedTag | Kind::AllGovernedTags => &[Role::AccountAdmin],
            _ if self[on].realm == Realm::Legacy => &[Role::WorkspaceAdmin],
            _ => &[Role::MetastoreAdmin, Role::AccountAdmin],
        };
        let mut candidates = owners.chain(roles.iter().map(|role| (role.name().to_string(), self.role_holder(*role))));
        candidates.find_map(|(title, id)| {
            let id = id.filter(|id| self.allows(*id, Action::ControlAccess, on))?;
            Some(format!("the {title}, {}", quote_identifier(&self.directory[id].name)))
        })
    }

    /// Databricks' error for the first failed check, with the fixes for all of them as its hint. `None` if all checks
    /// passed.
    pub fn refusal(&self, decision: &Decision, touches_rows: bool, audience: Audience) -> Option<Error> {
        let gap = decision.gaps().next()?;
        let object = self.name_in_errors(gap.on);
        let mut error = match &gap.right {
            Right::Obstacle(error) => return Some(Error { hint: self.fix(gap, audience), ..(**error).clone() }),
            Right::Privilege(privilege) => {
                let message = format!(
                    "User does not have {} on {object}.",
                    self.privilege_name(privilege_to_grant(*privilege), gap.on)
                );
                if privilege.is_usage()
                    || (touches_rows && matches!(privilege_to_grant(*privilege), Privilege::Select | Privilege::Modify))
                {
                    class::INSUFFICIENT_PERMISSIONS.error(format!("Insufficient privileges: {message}"))
                } else {
                    class::PERMISSION_DENIED.error(message)
                }
            }
            Right::Ownership => class::PERMISSION_DENIED.error(format!("User is not an owner of {object}.")),
            Right::Role(Role::MetastoreAdmin) => {
                class::PERMISSION_DENIED.error(format!("User is not a metastore admin for {object}."))
            }
            Right::Role(Role::AccountAdmin) => class::PERMISSION_DENIED.error("User is not an account admin."),
            Right::Role(Role::WorkspaceAdmin) => class::PERMISSION_DENIED.error("User is not a workspace admin."),
        };
        error.hint = Some(self.fixes(decision, audience));
        Some(error)
    }

    /// The fix for each failed check, one to a line.
    pub fn fixes(&self, decision: &Decision, audience: Audience) -> String {
        let mut lines: Vec<String> = Vec::new();
        for gap in audience.visible_checks(self, decision).into_iter().filter(|check| !check.held) {
            let line = match (self.fix(gap, audience), gap.through, &gap.right) {
                (None, ..) | (_, _, Right::Obstacle(_)) => self.reason(gap, audience),
                (Some(fix), Some(user), _) => {
                    format!("{} reads it as {}: {fix}", self.sql_object(user), self.directory[gap.principal].name)
                }
                (Some(fix), None, Right::Privilege(narrower)) if privilege_to_grant(*narrower) != *narrower => {
                    format!("{fix} ({narrower} alone would do, where that Beta privilege is enabled)")
                }
                (Some(fix), None, _) => fix,
            };
            if !lines.contains(&line) {
                lines.push(line);
            }
        }
        lines.join("\n")
    }
}

fn privilege_to_grant(privilege: Privilege) -> Privilege {
    privilege.composite().filter(|composite| *composite == Privilege::Modify).unwrap_or(privilege)
}

fn origin_suffix(origin: &Option<Origin>) -> String {
    origin.as_ref().map_or_else(String::new, |origin| format!(" ({origin})"))
}
