//! The rules about the grants that stand at the end.

use std::collections::{BTreeMap, HashMap};

use lakeward_catalog::Privilege::{self, *};
use lakeward_catalog::{Action, Audience, Decision, Origin, PrincipalId, PrincipalKind, Right, SecurableId};

use super::context::RuleContext;
use super::rule::Rule;
use crate::wording;

use crate::risks::BROAD_PRIVILEGES;

/// The privileges from one `GRANT` statement that have not been revoked.
struct GrantStatement<'a> {
    origin: &'a Origin,
    to: PrincipalId,
    on: SecurableId,
    privileges: Vec<Privilege>,
}

/// Caches each group's members, and which of them can use each catalog or schema, since many grants need the same
/// answer.
#[derive(Default)]
struct UsageCache {
    members: HashMap<PrincipalId, Vec<PrincipalId>>,
    with_usage: HashMap<(PrincipalId, SecurableId), Vec<PrincipalId>>,
}

fn listed(privileges: impl IntoIterator<Item = Privilege>) -> String {
    privileges.into_iter().map(Privilege::name).collect::<Vec<_>>().join(", ")
}

impl<'a> RuleContext<'a> {
    /// Checks each grant that a checked statement made or repeated.
    pub fn check_grants(&mut self) {
        let (metastore, mut usage_cache) = (self.metastore, UsageCache::default());
        for on in metastore.everything() {
            let mut statements = BTreeMap::<_, Vec<_>>::new();
            for grant in metastore[on].grants().iter().filter(|grant| self.is_explicit_grant(on, grant)) {
                if let Some(origin) = self.grant_origin(on, grant) {
                    statements.entry((origin, grant.principal)).or_default().push(grant.privilege);
                }
            }
            for ((origin, to), privileges) in statements {
                let granted = GrantStatement { origin, to, on, privileges };
                self.check_ineffective_grant(&granted, &mut usage_cache);
                self.check_broad_grant(&granted);
                self.check_redundant_grant(&granted);
                self.check_user_grant(&granted);
                if granted.privileges.contains(&Manage) {
                    self.check_self_grant(origin, to, on);
                }
            }
        }
    }

    /// Describes a grant, as in `SELECT on TABLE t to g`.
    fn describe_grant(&self, granted: &GrantStatement, privileges: impl IntoIterator<Item = Privilege>) -> String {
        let (object, to) = (self.metastore.sql_object(granted.on), wording::principal(self.metastore, granted.to));
        format!("{} on {object} to {to}", listed(privileges))
    }

    fn check_ineffective_grant(&mut self, granted: &GrantStatement, usage_cache: &mut UsageCache) {
        let (metastore, to, on) = (self.metastore, granted.to, granted.on);
        let (mut idle, mut gaps) = (Vec::new(), Decision::default());
        for &written in &granted.privileges {
            let Some(privilege) = metastore[on].representative_privilege(written) else {
                continue;
            };
            let works_for = |who| self.first_usable_object(who, privilege, on, &|_| true).is_some();
            if works_for(to) {
                continue;
            }
            // A right that the owner of a view or mask lacks is reported by `broken-dependency`.
            let mut decision = metastore.decide(to, Action::Use(privilege), on);
            decision.checks.retain(|check| {
                !check.held
                    && check.through.is_none()
                    && matches!(check.right, Right::Privilege(_))
                    && self.is_certain(check)
            });
            if !decision.is_allowed() && !self.members_with_usage(to, on, usage_cache).iter().copied().any(works_for) {
                idle.push(written);
                gaps.merge(decision);
            }
        }
        if !idle.is_empty() {
            let missing: Vec<_> = gaps.gaps().map(|gap| wording::missing_right(metastore, gap)).collect();
            let message = format!(
                "The grant of {} does nothing: it has {}.",
                self.describe_grant(granted, idle),
                missing.join(" and ")
            );
            self.report(
                Rule::IneffectiveGrant,
                granted.origin,
                message,
                metastore.fixes(&gaps, Audience::Unrestricted),
            );
        }
    }

    /// The members of a group, other than admins, who can use the container of `on`. They may have that right even if
    /// the group does not.
    fn members_with_usage<'p>(
        &self,
        group: PrincipalId,
        on: SecurableId,
        usage_cache: &'p mut UsageCache,
    ) -> &'p [PrincipalId] {
        let (metastore, directory) = (self.metastore, &self.metastore.directory);
        let container = metastore[on].parent().unwrap_or(on);
        usage_cache.with_usage.entry((group, container)).or_insert_with(|| {
            let members = usage_cache.members.entry(group).or_insert_with(|| {
                let members = directory.everyone_in([group]).into_iter();
                members.filter(|id| *id != group && !directory.is_in(*id, PrincipalId::ADMINS)).collect()
            });
            let usage = metastore[container].kind.use_privilege();
            let passes =
                |who: &PrincipalId| usage.is_none_or(|usage| metastore.allows(*who, Action::Use(usage), container));
            members.iter().copied().filter(passes).collect()
        })
    }

    fn check_broad_grant(&mut self, granted: &GrantStatement) {
        let wide: Vec<_> = granted.privileges.iter().copied().filter(|one| BROAD_PRIVILEGES.contains(*one)).collect();
        if granted.to.is_everyone() && !wide.is_empty() {
            let message = format!(
                "The grant of {} reaches every user and service principal.",
                self.describe_grant(granted, wide)
            );
            self.report(Rule::BroadGrant, granted.origin, message, "grant it to the groups that need it");
        }
    }

    fn check_redundant_grant(&mut self, granted: &GrantStatement) {
        let (metastore, to, on) = (self.metastore, granted.to, granted.on);
        let covered = granted.privileges.iter().filter_map(|&privilege| {
            let mut giving = metastore.grants_giving(to, privilege, on).into_iter();
            Some((
                privilege,
                giving.find(|(level, grant)| (*level, grant.principal, grant.privilege) != (on, to, privilege))?,
            ))
        });
        let (privileges, others): (Vec<_>, Vec<_>) = covered.unzip();
        if let Some((level, other)) = others.first() {
            let message = format!(
                "The grant of {} adds nothing to the {}.",
                self.describe_grant(granted, privileges),
                metastore.describe_grant("grant", to, *level, other)
            );
            self.report(Rule::RedundantGrant, granted.origin, message, "remove it, or narrow the other grant");
        }
    }

    fn check_user_grant(&mut self, granted: &GrantStatement) {
        if self.metastore.directory[granted.to].kind == PrincipalKind::User {
            let message =
                format!("The grant of {} names a user.", self.describe_grant(granted, granted.privileges.clone()));
            self.report(
                Rule::DirectUserGrant,
                granted.origin,
                message,
                "grant it to a group, and put the user in that",
            );
        }
    }
}
