//! Recognizes the tables of a schema that are governed alike, so that what was found for one holds for the others.

use lakeward_catalog::{Kind, Metastore, PrincipalId, Privilege, Realm, SecurableId, Tags};

/// Each tag's key and value.
type TagPairs<'m> = Vec<(&'m str, &'m str)>;

/// All that decides who can do what to a plain table, and what they see in it.
#[derive(PartialEq, Eq, Hash)]
pub struct Governance<'m> {
    schema: Option<SecurableId>,
    owner: Option<PrincipalId>,
    grants: Vec<(PrincipalId, Privilege)>,
    tags: TagPairs<'m>,
    /// The name, type and tags of each column that has tags.
    tagged_columns: Vec<(&'m str, String, TagPairs<'m>)>,
}

impl<'m> Governance<'m> {
    /// The governance of an object, unless more than this bears on it.
    pub fn of(metastore: &'m Metastore, id: SecurableId) -> Option<Self> {
        let (object, table) = (&metastore[id], metastore[id].table()?);
        let is_plain = (object.kind, object.realm) == (Kind::Table, Realm::Unity)
            && !object.is_external()
            && !object.assumed
            && object.policies.is_empty()
            && table.attachments().next().is_none()
            && metastore.shares_holding(id).next().is_none()
            && metastore.policies_over(id).all(|(_, policy)| !policy.matches_untagged_columns());
        let pairs = |tags: &'m Tags| tags.iter().map(|(key, tag)| (key.as_str(), tag.value.as_str())).collect();
        let tagged = table.columns.annotated().filter(|column| !column.tags.is_empty());
        is_plain.then(|| Self {
            schema: object.parent(),
            owner: object.owner,
            grants: object.grants().iter().map(|grant| (grant.principal, grant.privilege)).collect(),
            tags: pairs(&object.tags),
            tagged_columns: tagged
                .map(|column| (column.name, column.data_type.to_string(), pairs(column.tags)))
                .collect(),
        })
    }
}
