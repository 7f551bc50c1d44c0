//! Policies as typed values.

use lakeward_catalog::{Action, Policy, PrincipalId, Privilege, seeded_uuid};
use lakeward_syntax::ast::{Object, ObjectType};
use lakeward_types::Result;

use crate::planning::{Planner, StatementPlan, answer};
use crate::state::{Attributes, Subject};

/// A policy, with the names of what it refers to.
#[derive(Clone, Debug)]
pub struct PolicyInfo {
    pub id: String,
    pub on: Object,
    pub policy: Policy,
    pub to: Vec<String>,
    pub except: Vec<String>,
    pub created_by: String,
    pub updated_by: String,
    pub attributes: Attributes,
}

/// A mask or row filter that applies to some readers of a table.
#[derive(Clone, Debug)]
pub struct ProtectionInfo {
    /// None for a row filter.
    pub column: Option<String>,
    /// None if it comes from a policy that the user may not read.
    pub function: Option<Object>,
    /// The policy that it comes from, if it does and the user may read that.
    pub policy: Option<String>,
    pub applies_to_user: bool,
}

impl Planner<'_> {
    /// Plans a listing of a table's masks and filters. Of the policies that the user may not read, it has only those
    /// that apply to the user, as `EXPLAIN ACCESS` does.
    pub fn protection_infos(&mut self, on: &Object) -> Result<StatementPlan<Vec<ProtectionInfo>>> {
        let on = self.resolve_object(on)?;
        self.require(Action::Inspect, on);
        answer(move |context| {
            let metastore = context.metastore;
            let infos = metastore.possible_protections(on).into_iter().filter_map(|(column, protection)| {
                let applies_to_user =
                    protection.policy.is_none_or(|(_, policy)| metastore.is_subject(context.user, policy));
                let is_visible = protection.is_visible_to(metastore, context.audience(), on);
                (is_visible || applies_to_user).then(|| ProtectionInfo {
                    column: column.map(|column| column.name.to_string()),
                    function: is_visible.then(|| Object::new(ObjectType::Function, &protection.call.function.0)),
                    policy: protection.policy.filter(|_| is_visible).map(|(_, policy)| policy.name.clone()),
                    applies_to_user,
                })
            });
            Ok(infos.collect())
        })
    }

    /// Plans `SHOW POLICIES` or `SHOW EFFECTIVE POLICIES`, with typed values as the result.
    pub fn policy_infos(&mut self, on: &Object, effective: bool) -> Result<StatementPlan<Vec<PolicyInfo>>> {
        let on = self.resolve_object(on)?;
        self.require_use(Privilege::ReadMetadata, on);
        answer(move |context| {
            let metastore = context.metastore;
            let names = |ids: &[PrincipalId]| ids.iter().map(|id| metastore.directory[*id].name.clone()).collect();
            let listed = metastore.policies_over(on).filter(|(level, _)| effective || *level == on);
            let infos = listed.map(|(level, policy)| PolicyInfo {
                id: seeded_uuid(
                    policy
                        .name
                        .bytes()
                        .fold(level.index() as u64, |seed, byte| seed.wrapping_mul(0x100_0000_01B3) ^ u64::from(byte)),
                ),
                on: context.object(level),
                policy: policy.clone(),
                to: names(&policy.to),
                except: names(&policy.except),
                created_by: metastore.principal_name(policy.created.by).into(),
                updated_by: metastore.principal_name(policy.altered.by).into(),
                attributes: context.attributes(&Subject::Policy(level, policy.name.clone())),
            });
            Ok(infos.collect())
        })
    }
}
