//! Effective access, summed up by principal and by schema.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use lakeward_catalog::{Access, Holder, Kind, Metastore, PrincipalId, Privilege, SecurableId};

use super::similar::Governance;
use crate::audit::section::{Tally, governed_objects};

/// Privileges that a principal can use in one place, beyond what its groups can.
pub struct AccessLine {
    pub principal: PrincipalId,
    /// A schema, or an object that is in none.
    pub place: SecurableId,
    pub privileges: Vec<Privilege>,
    /// The objects in the schema that they apply to. It is `None` if they apply to the place itself.
    pub contents: Option<Tally>,
    /// Whether that is all the objects in the schema that they could apply to.
    pub is_complete: bool,
    /// How the first privilege is held, on the first object.
    pub via: String,
}

/// The lines of every place, in the order of the places.
pub fn access_lines(metastore: &Metastore) -> Vec<AccessLine> {
    let places = governed_objects(metastore).filter(|id| metastore[*id].kind.container() != Some(Kind::Schema));
    let mut lines = Vec::new();
    for place in places {
        add_lines(metastore, place, None, &mut lines);
        if metastore[place].kind == Kind::Schema {
            add_lines(metastore, place, Some(metastore.all_children(place).collect()), &mut lines);
        }
    }
    lines
}

/// Adds the lines for the contents of a place, or else for the place itself.
fn add_lines(
    metastore: &Metastore,
    place: SecurableId,
    contents: Option<Vec<SecurableId>>,
    lines: &mut Vec<AccessLine>,
) {
    let (mut known, mut reached) = (HashMap::new(), BTreeMap::<_, BTreeMap<_, Vec<_>>>::new());
    let objects = contents.as_deref().unwrap_or(std::slice::from_ref(&place));
    for &on in objects {
        let holders = match Governance::of(metastore, on) {
            Some(governance) => Rc::clone(known.entry(governance).or_insert_with(|| holders(metastore, on))),
            None => holders(metastore, on),
        };
        for &(principal, privilege) in holders.iter() {
            reached.entry(principal).or_default().entry(privilege).or_default().push(on);
        }
    }
    let possible = |privilege| objects.iter().filter(|id| metastore[**id].own_privileges().contains(privilege)).count();
    for (principal, by_privilege) in reached {
        let mut by_objects = BTreeMap::<_, Vec<_>>::new();
        for (privilege, on) in by_privilege {
            by_objects.entry((on.len() < possible(privilege), on)).or_default().push(privilege);
        }
        for ((is_partial, on), mut privileges) in by_objects {
            privileges
                .sort_by_key(|one| (Some(*one) != metastore[on[0]].kind.use_privilege(), *one != Privilege::Modify));
            let mut tally = Tally::default();
            on.iter().for_each(|id| tally.add(|| metastore[*id].name().to_string()));
            let via = metastore.access_via(Access {
                holder: Holder::Principal(principal),
                privilege: privileges[0],
                on: on[0],
            });
            let contents = contents.is_some().then_some(tally);
            lines.push(AccessLine { principal, place, privileges, contents, is_complete: !is_partial, via });
        }
    }
}

/// Who can use each privilege on an object. `INSERT` is left out for those who have `MODIFY`, and so on.
fn holders(metastore: &Metastore, on: SecurableId) -> Rc<[(PrincipalId, Privilege)]> {
    let is_granted_alone = |privilege| metastore.grants_reaching(on).any(|(_, grant)| grant.privilege == privilege);
    let own = metastore[on].own_privileges();
    let is_implied = |privilege: Privilege| {
        privilege.composite().is_some_and(|whole| own.contains(whole)) && !is_granted_alone(privilege)
    };
    let listed = own.iter().filter(|privilege| !is_implied(*privilege));
    listed
        .flat_map(|privilege| metastore.outermost_holders(privilege, on).into_iter().map(move |who| (who, privilege)))
        .collect()
}
