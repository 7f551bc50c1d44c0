//! What both `check` and the access review count as a risk.

use lakeward_catalog::Privilege::{self, *};
use lakeward_catalog::{Action, Metastore, PrincipalId, PrivilegeSet, SecurableId};

/// The privileges that give data or control, and so should not be granted to everyone.
pub const BROAD_PRIVILEGES: PrivilegeSet = PrivilegeSet::of(&[
    All,
    Manage,
    Select,
    Modify,
    Insert,
    Update,
    Delete,
    ReadVolume,
    WriteVolume,
    ReadFiles,
    WriteFiles,
    ReadFeature,
    ReadSecret,
    WriteSecret,
    ExternalUseSchema,
    ExternalUseLocation,
]);

/// The tables and volumes at or within `on` that a principal cannot read, but can grant itself the privilege to read.
pub fn self_grantable(
    metastore: &Metastore,
    who: PrincipalId,
    on: SecurableId,
) -> impl Iterator<Item = (Privilege, SecurableId)> {
    metastore.subtree(on).filter(|id| !metastore[*id].realm.is_built_in()).filter_map(move |id| {
        let privilege = metastore[id].kind.use_privilege().filter(|one| matches!(one, Select | ReadVolume))?;
        let is_closed = !metastore.allows(who, Action::Use(privilege), id);
        (is_closed && metastore.allows(who, Action::ControlAccess, id)).then_some((privilege, id))
    })
}
