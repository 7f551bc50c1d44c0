//! The rights that stored SQL needs in order to run, which must survive a revoke or a change of owner.

use lakeward_catalog::{Action, Check, Metastore, PrincipalId, Privilege, SecurableId};

/// The rights that a view, function, procedure or pipeline uses as its owner.
pub fn definition_checks(metastore: &Metastore, id: SecurableId) -> impl Iterator<Item = Check> {
    let object = &metastore[id];
    let privilege = if object.kind.is_refreshed() { Some(Privilege::Refresh) } else { object.kind.use_privilege() };
    let own = privilege.map(|privilege| metastore.decide(PrincipalId::ADMIN, Action::Use(privilege), id).checks);
    // The body of a procedure is decided only as it runs, so what it names is checked here.
    let owner = object.owner.filter(|_| object.procedure().is_some_and(|procedure| procedure.runs_as_owner));
    let named = object.definition().into_iter().flat_map(|definition| &definition.dependencies);
    let of_body = named.filter_map(move |dependency| {
        let (owner, (source, privilege)) = (owner?, metastore.resolve(dependency).ok()?);
        Some(metastore.decide(owner, Action::Use(privilege), source).checks)
    });
    let of_body = of_body.flatten().map(move |check| Check { through: check.through.or(Some(id)), ..check });
    own.into_iter().flatten().filter(|check| check.through.is_some()).chain(of_body)
}
