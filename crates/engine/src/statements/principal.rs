//! Creating and dropping principals, and changing who is in a group.

use lakeward_catalog::{Directory, PrincipalId, PrincipalKind, Role};
use lakeward_syntax::ast::{Ident, Members, PrincipalStatement, PrincipalType};
use lakeward_types::{Class, Error, Result, quote_identifier};

use crate::class;
use crate::fact::Fact;
use crate::pattern::matches_show_pattern;
use crate::planning::{Planner, StatementPlan, Transaction, answer, change, nothing};
use crate::result_table::{row, table};

fn kind_of(written: PrincipalType) -> PrincipalKind {
    match written {
        PrincipalType::User => PrincipalKind::User,
        PrincipalType::ServicePrincipal => PrincipalKind::ServicePrincipal,
        PrincipalType::Group => PrincipalKind::Group,
        PrincipalType::WorkspaceGroup => PrincipalKind::WorkspaceGroup,
    }
}

impl Planner<'_> {
    /// Plans `CREATE` or `DROP` of a principal, or `ALTER` of one.
    pub(super) fn principal_statement(&mut self, statement: PrincipalStatement) -> Result<StatementPlan> {
        self.require_role(Role::AccountAdmin);
        match statement {
            PrincipalStatement::Create { kind, name, if_not_exists, display_name, members } => {
                let kind = kind_of(kind);
                let directory = &self.metastore.directory;
                if if_not_exists && directory.find(&name.text).is_some_and(|id| directory[id].kind == kind) {
                    return nothing();
                }
                let members = self.members(&members)?;
                change(move |transaction| {
                    let directory = &mut transaction.metastore.directory;
                    members.iter().try_for_each(|member| directory.check_member(None, kind, *member))?;
                    let id = directory.create(&name.text, kind).map_err(|error| error.at(name.position))?;
                    display_name.into_iter().for_each(|name| directory.set_display_name(id, name));
                    transaction.add_members(id, members);
                    Ok(())
                })
            }
            PrincipalStatement::Drop { name, if_exists: true, .. }
                if self.metastore.directory.find(&name.text).is_none() =>
            {
                nothing()
            }
            PrincipalStatement::Drop { kind, name, .. } => {
                let id = self.principal_of_type(&name, kind)?;
                change(move |transaction| transaction.drop_principal(id))
            }
            PrincipalStatement::SetActive { kind, name, is_active } => {
                let id = self.principal_of_type(&name, kind)?;
                if is_active && self.metastore.directory[id].assumed {
                    self.context.record_lifted_restriction(name.text);
                }
                change(move |transaction| {
                    if !is_active {
                        transaction.check_dispensable(id, "deactivated")?;
                    }
                    transaction.metastore.directory.get_mut(id).is_deactivated = !is_active;
                    Ok(())
                })
            }
            PrincipalStatement::SetDisplayName { name, display_name } => {
                let id = self.principal_of_type(&name, PrincipalType::ServicePrincipal)?;
                if self.metastore.directory[id].kind != PrincipalKind::ServicePrincipal {
                    let message = format!("Principal '{}' is not a service principal.", name.text);
                    return Err(Class::INVALID_PARAMETER_VALUE.error(message).at(name.position));
                }
                change(move |transaction| {
                    transaction.metastore.directory.set_display_name(id, display_name);
                    Ok(())
                })
            }
            PrincipalStatement::AddMembers { group, members } => {
                let (group, members) = (self.editable_group(&group)?, self.members(&members)?);
                change(move |transaction| {
                    let directory = &mut transaction.metastore.directory;
                    members
                        .iter()
                        .try_for_each(|member| directory.check_member(Some(group), directory[group].kind, *member))?;
                    transaction.add_members(group, members);
                    Ok(())
                })
            }
            PrincipalStatement::DropMembers { group, members } => {
                let (group, members) = (self.editable_group(&group)?, self.members(&members)?);
                change(move |transaction| {
                    members.iter().for_each(|member| transaction.metastore.directory.remove_member(group, *member));
                    for member in members {
                        transaction.statement.record(Fact::MembershipChanged { group, member });
                        let directory = &transaction.metastore.directory;
                        if directory.is_in(member, group) {
                            let [member, group] = [member, group].map(|id| quote_identifier(&directory[id].name));
                            transaction
                                .statement
                                .remark(format!("{member} is still in {group}, through another group"));
                        }
                    }
                    Ok(())
                })
            }
        }
    }

    /// Resolves a principal of the written type. `USER` also accepts a service principal, and `GROUP` either kind of
    /// group.
    fn principal_of_type(&mut self, name: &Ident, written: PrincipalType) -> Result<PrincipalId> {
        let wanted = match (kind_of(written), PrincipalKind::guess(&name.text)) {
            (PrincipalKind::User, PrincipalKind::ServicePrincipal) => PrincipalKind::ServicePrincipal,
            (kind, _) => kind,
        };
        let id = self.principal_or_assumed(name, wanted)?;
        let found = self.metastore.directory[id].kind;
        if found.is_group() == wanted.is_group() {
            return Ok(id);
        }
        let hint = format!("{} is a {}", quote_identifier(&name.text), found.keyword().to_lowercase());
        Err(self.metastore.directory.not_found(&name.text).with_hint(hint).at(name.position))
    }

    fn members(&mut self, members: &Members) -> Result<Vec<PrincipalId>> {
        let users = members.users.iter().map(|name| (name, PrincipalType::User, "Users"));
        let groups = members.groups.iter().map(|name| (name, PrincipalType::Group, "Groups"));
        let resolve = |(name, kind, plural): (&Ident, _, &str)| {
            let found = self.principal_of_type(name, kind);
            found.map_err(|error| Error { message: format!("{plural} do not exist: {}", name.text), ..error })
        };
        // Resolve all the names before returning the first error, so that all the missing ones are assumed in one step.
        Vec::from_iter(users.chain(groups).map(resolve)).into_iter().collect()
    }

    fn editable_group(&mut self, name: &Ident) -> Result<PrincipalId> {
        let group = self.principal_of_type(name, PrincipalType::Group)?;
        if group.is_everyone() {
            let message = format!("Everyone is in group '{}': its members cannot be changed.", name.text);
            return Err(Class::INVALID_PARAMETER_VALUE.error(message).at(name.position));
        }
        Ok(group)
    }

    /// Plans `SHOW USERS`.
    pub(super) fn show_users(&mut self, pattern: Option<String>) -> Result<StatementPlan> {
        answer(move |context| {
            let directory = &context.metastore.directory;
            Ok(table("name", listed(directory, false, pattern.as_deref()).map(|id| row![&directory[id].name])))
        })
    }

    /// Plans `SHOW MEMBERSHIPS`: the groups that a principal is in, and then those who are in it.
    pub(super) fn show_memberships(&mut self, name: &Ident) -> Result<StatementPlan> {
        let id = self.principal(name)?;
        answer(move |context| {
            let directory = &context.metastore.directory;
            let rows = directory.groups_of(id).chain(directory.members_of(id)).map(|one| {
                let member = &directory[one.member];
                row![&member.name, member.kind.keyword(), &directory[one.group].name, directory.chain(&one)]
            });
            Ok(table("member, member_type, group, through", rows))
        })
    }

    /// Plans `SHOW GROUPS`.
    pub(super) fn show_groups(
        &mut self,
        member: Option<(PrincipalType, Ident)>,
        pattern: Option<String>,
    ) -> Result<StatementPlan> {
        let member = member.map(|(kind, name)| self.principal_of_type(&name, kind)).transpose()?;
        answer(move |context| {
            let directory = &context.metastore.directory;
            let groups = listed(directory, true, pattern.as_deref());
            let groups =
                groups.filter(|group| member.is_none_or(|member| member != *group && directory.is_in(member, *group)));
            let is_direct = |group: PrincipalId| {
                member.map(|member| group.is_everyone() || directory[member].groups().contains(&group))
            };
            Ok(table("name, directGroup: BOOLEAN", groups.map(|group| row![&directory[group].name, is_direct(group)])))
        })
    }
}

fn listed(directory: &Directory, groups: bool, pattern: Option<&str>) -> impl Iterator<Item = PrincipalId> {
    directory.all().filter(move |id| {
        directory[*id].kind.is_group() == groups && matches_show_pattern(pattern, &directory[*id].name)
    })
}

impl Transaction<'_> {
    fn add_members(&mut self, group: PrincipalId, members: Vec<PrincipalId>) {
        for member in members {
            self.metastore.directory.add_member(group, member);
            self.statement.record(Fact::MembershipChanged { group, member });
        }
    }

    fn check_dispensable(&self, id: PrincipalId, verb: &str) -> Result<()> {
        if id.is_built_in() || id == self.user {
            let name = &self.metastore.directory[id].name;
            return Err(
                class::INVALID_STATE.error(format!("Principal '{name}' is built in or in use, and cannot be {verb}."))
            );
        }
        Ok(())
    }

    fn drop_principal(&mut self, id: PrincipalId) -> Result<()> {
        self.check_dispensable(id, "dropped")?;
        let name = self.metastore.directory[id].name.clone();
        let owned: Vec<_> =
            self.metastore.everything().filter(|object| self.metastore[*object].owner == Some(id)).collect();
        if let Some(first) = owned.first() {
            let others = if owned.len() > 1 { format!(" and {} more", owned.len() - 1) } else { String::new() };
            let object = self.metastore.sql_object(*first);
            self.statement.remark(format!(
                "{} owned {object}{others}; nobody acts as the owner until OWNER TO",
                quote_identifier(&name)
            ));
        }
        self.metastore.drop_principal(id);
        Ok(())
    }
}
