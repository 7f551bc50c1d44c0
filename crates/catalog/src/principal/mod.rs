//! Users, service principals and groups.

mod directory;
mod memberships;

use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};

pub use directory::Directory;
pub use memberships::Membership;

/// The id of a user, service principal or group.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PrincipalId(NonZeroU32);

impl PrincipalId {
    /// The only account admin.
    pub const ADMIN: Self = Self::at(0);
    pub const ADMIN_NAME: &str = "admin@example.com";
    pub const ACCOUNT_USERS: Self = Self::at(1);
    /// The workspace groups `users` and `admins`.
    pub const USERS: Self = Self::at(2);
    pub const ADMINS: Self = Self::at(3);

    /// The number inside is one more than the index, so that an optional id takes no more memory than an id.
    const fn at(index: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index as u32))
    }

    fn index(self) -> usize {
        self.0.get() as usize - 1
    }

    /// The id that users see. It is never reused.
    pub fn number(self) -> u32 {
        self.0.get()
    }

    /// Whether it is the admin or one of the groups that every metastore starts with.
    pub fn is_built_in(self) -> bool {
        self <= Self::ADMINS
    }

    /// The start of the name of each group that Databricks makes for a workspace catalog, with the workspace group
    /// whose members it has.
    pub const MIRRORS: [(&str, Self); 2] = [("_workspace_admins_", Self::ADMINS), ("_workspace_users_", Self::USERS)];

    /// The workspace group that the group of this name mirrors, if it is one of [`Self::MIRRORS`].
    pub fn mirrored_by(name: &str) -> Option<Self> {
        Self::MIRRORS.into_iter().find(|(prefix, _)| name.starts_with(prefix)).map(|(_, group)| group)
    }

    /// Whether it is a group that everyone is in without being added.
    pub fn is_everyone(self) -> bool {
        self == Self::ACCOUNT_USERS || self == Self::USERS
    }
}

/// Whether a principal is a user, a service principal or one of the two kinds of group.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum PrincipalKind {
    User,
    ServicePrincipal,
    Group,
    /// Unity Catalog does not know these: only `hive_metastore` and `is_member` do.
    WorkspaceGroup,
}

impl PrincipalKind {
    pub fn is_group(self) -> bool {
        matches!(self, Self::Group | Self::WorkspaceGroup)
    }

    pub fn keyword(self) -> &'static str {
        match self {
            Self::User => "USER",
            Self::ServicePrincipal => "SERVICE PRINCIPAL",
            Self::Group => "GROUP",
            Self::WorkspaceGroup => "WORKSPACE GROUP",
        }
    }

    /// The kind that a name suggests.
    pub fn guess(name: &str) -> Self {
        let lengths = name.split('-').map(str::len);
        if name.contains('@') {
            Self::User
        } else if lengths.eq([8, 4, 4, 4, 12]) && name.chars().all(|c| c == '-' || c.is_ascii_hexdigit()) {
            Self::ServicePrincipal
        } else {
            Self::Group
        }
    }
}

/// A user, service principal or group.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Principal {
    id: PrincipalId,
    pub name: String,
    pub kind: PrincipalKind,
    /// It is set by [`Directory::set_display_name`].
    pub display_name: Option<String>,
    /// A script used it without creating it, so its memberships are unknown.
    pub assumed: bool,
    /// It cannot sign in. It keeps its grants, groups and objects.
    pub is_deactivated: bool,
    dropped: bool,
    /// Sorted, as are the members.
    groups: Vec<PrincipalId>,
    members: Vec<PrincipalId>,
}

impl Principal {
    pub fn id(&self) -> PrincipalId {
        self.id
    }

    /// The groups that it was added to.
    pub fn groups(&self) -> &[PrincipalId] {
        &self.groups
    }

    /// Those who were added to it.
    pub fn members(&self) -> &[PrincipalId] {
        &self.members
    }

    /// Whether it was dropped. It is kept, because it may still be named as an owner or grantor.
    pub fn is_dropped(&self) -> bool {
        self.dropped
    }
}
