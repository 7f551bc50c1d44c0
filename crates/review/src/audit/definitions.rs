//! The rights that stored SQL needs in order to run, which must survive a revoke or a change of owner.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use lakeward_catalog::{Action, Check, Kind, Metastore, PrincipalId, Privilege, SecurableId};
use regex::Regex;

/// A view, function, procedure or pipeline, with what it does as its owner.
pub struct StoredSql {
    id: SecurableId,
    /// What its owner must be able to do, beyond what the access decision on the object covers.
    owner_uses: Vec<(Privilege, SecurableId)>,
}

impl StoredSql {
    pub fn all(metastore: &Metastore) -> impl Iterator<Item = Self> {
        metastore.everything().filter(|id| metastore[*id].definition().is_some()).map(|id| {
            let object = &metastore[id];
            let owner_uses = match object.owner {
                Some(owner) if object.procedure().is_some_and(|procedure| procedure.runs_as_owner) => {
                    possible_uses_of_body(metastore, id, owner)
                }
                Some(owner) if object.kind.is_refreshed() => {
                    allowed_uses(metastore, owner, [(Privilege::Refresh, id)].into_iter())
                }
                _ => Vec::new(),
            };
            Self { id, owner_uses }
        })
    }

    pub fn id(&self) -> SecurableId {
        self.id
    }

    /// The rights that it needs in this state of the metastore, whoever asks for it.
    pub fn checks(&self, metastore: &Metastore) -> Vec<Check> {
        let (id, object) = (self.id, &metastore[self.id]);
        let privilege = if object.kind.is_refreshed() { Some(Privilege::Refresh) } else { object.kind.use_privilege() };
        let checks = |who, privilege, on| metastore.decide(who, Action::Use(privilege), on).checks;
        let of_sources = privilege.into_iter().flat_map(|privilege| checks(PrincipalId::ADMIN, privilege, id));
        let uses = self.owner_uses.iter().filter(|(_, on)| metastore[*on].is_live());
        let of_owner = uses.filter_map(|(privilege, on)| Some(checks(object.owner?, *privilege, *on))).flatten();
        let of_owner = of_owner.map(|check| Check { through: check.through.or(Some(id)), ..check });
        of_sources.filter(|check| check.through.is_some()).chain(of_owner).collect()
    }
}

/// What a procedure's body may do when it runs as this principal. A body is decided only as it runs, and may build its
/// statements from strings. So this is all that the principal can do with the data of any object that the text names.
pub fn possible_uses_of_body(
    metastore: &Metastore,
    id: SecurableId,
    runner: PrincipalId,
) -> Vec<(Privilege, SecurableId)> {
    static NAME: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"(\w+|`[^`]+`)(\.(\w+|`[^`]+`)){0,2}").ok());
    let Some((procedure, pattern)) = metastore[id].procedure().zip(NAME.as_ref()) else { return Vec::new() };
    let (definition, mut named) = (&procedure.definition, BTreeSet::new());
    for name in pattern.find_iter(&definition.text.to_lowercase()) {
        let written = Vec::from_iter(name.as_str().split('.').map(|part| part.trim_matches('`')));
        let mut parts = [&*definition.catalog, &definition.schema]
            .into_iter()
            .take(3_usize.saturating_sub(written.len()))
            .chain(written);
        let mut child = |parent, kind| metastore.child(parent, kind, parts.next()?);
        let schema = child(SecurableId::METASTORE, Kind::Catalog).and_then(|catalog| child(catalog, Kind::Schema));
        let Some((schema, name)) = schema.zip(parts.next()) else { continue };
        named.extend([Kind::Table, Kind::Function].into_iter().filter_map(|kind| metastore.child(schema, kind, name)));
    }
    let privileges = [Privilege::Select, Privilege::Modify, Privilege::Execute];
    let uses = named.into_iter().filter(|on| *on != id).flat_map(|on| privileges.map(|privilege| (privilege, on)));
    allowed_uses(metastore, runner, uses.filter(|(privilege, on)| metastore[*on].own_privileges().contains(*privilege)))
}

fn allowed_uses(
    metastore: &Metastore,
    who: PrincipalId,
    uses: impl Iterator<Item = (Privilege, SecurableId)>,
) -> Vec<(Privilege, SecurableId)> {
    uses.filter(|(privilege, on)| metastore.allows(who, Action::Use(*privilege), *on)).collect()
}
