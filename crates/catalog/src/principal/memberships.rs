//! Listing who is in a group and which groups someone is in, however deep.

use std::collections::BTreeSet;

use super::{Directory, PrincipalId};

/// That a principal is in a group, directly or through other groups.
#[derive(Clone, Debug)]
pub struct Membership {
    pub member: PrincipalId,
    pub group: PrincipalId,
    /// The groups between them on the shortest way up, nearest to the member first. It is empty for a direct member.
    pub through: Vec<PrincipalId>,
}

impl Directory {
    pub(crate) fn membership(&self, member: PrincipalId, group: PrincipalId) -> Membership {
        Membership { member, group, through: self.groups_between(member, group) }
    }

    /// The groups that a principal is in, in order of name.
    pub fn groups_of(&self, member: PrincipalId) -> impl Iterator<Item = Membership> {
        let groups = self.identities(member).iter().copied().filter(|group| *group != member);
        self.by_name(groups).into_iter().map(move |group| self.membership(member, group))
    }

    /// Those who are in a group, in order of name.
    pub fn members_of(&self, group: PrincipalId) -> impl Iterator<Item = Membership> {
        let members = self.everyone_in([group]).into_iter().filter(|member| *member != group);
        self.by_name(members).into_iter().map(move |member| self.membership(member, group))
    }

    /// The groups that a membership goes through, as `analysts > staff`.
    pub fn chain(&self, membership: &Membership) -> String {
        Vec::from_iter(membership.through.iter().map(|id| self[*id].name.as_str())).join(" > ")
    }

    /// The principals of a set that are in no group of the same set.
    pub fn outermost(&self, set: &BTreeSet<PrincipalId>) -> impl Iterator<Item = PrincipalId> {
        // `account users` and `users` are in each other, and the first is kept.
        let covers = |group: PrincipalId, id| group != id && id != PrincipalId::ACCOUNT_USERS && set.contains(&group);
        set.iter().copied().filter(move |id| !self.identities(*id).iter().any(|group| covers(*group, *id)))
    }

    /// These principals in order of name.
    pub fn by_name(&self, principals: impl IntoIterator<Item = PrincipalId>) -> Vec<PrincipalId> {
        let mut sorted = Vec::from_iter(principals);
        sorted.sort_by_key(|id| &self[*id].name);
        sorted
    }
}
