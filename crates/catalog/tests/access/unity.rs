//! What each action takes in Unity Catalog.

use lakeward_catalog::Action::*;
use lakeward_catalog::Privilege::*;
use lakeward_catalog::{Action, Role};

use crate::fixture::{Fixture, check};

#[test]
fn using_takes_usage_and_the_privilege() {
    check(&[
        ("", Use(Select), "t", "USE CATALOG c, USE SCHEMA s, SELECT t"),
        ("usage; dept has SELECT on c", Use(Select), "t", ""),
        ("usage; bob has SELECT on c", Use(Select), "t", "SELECT t"),
        ("ann has ALL_PRIVILEGES on s", Use(Select), "t", "USE CATALOG c"),
        ("ann has ALL_PRIVILEGES on c", Use(Manage), "t", "MANAGE t"),
        ("usage; ann has INSERT on t", Use(Insert), "t", "SELECT t"),
        ("usage; ann has SELECT,INSERT,UPDATE,DELETE on t", Alter, "t", "MODIFY t"),
        ("usage; ann has SELECT,MODIFY on t", Alter, "t", ""),
        ("usage; ann has SELECT,MODIFY,MANAGE on s", Alter, "v", "OWNERSHIP v"),
        ("usage; ann has WRITE_VOLUME on s", Use(WriteVolume), "volume", "READ VOLUME volume"),
        ("ann has MODIFY on metadata", Use(Modify), "metadata", ""),
        ("ann has USE_CATALOG,SELECT on c", Use(Select), "c", "USE SCHEMA c"),
        ("ann has USE_CATALOG,CREATE_SCHEMA on c", Use(CreateSchema), "c", ""),
        ("ann has USE_CATALOG on c; ann has USE_SCHEMA,SELECT on s", Use(Select), "s", ""),
        ("ann has BROWSE on c", Use(Browse), "c", ""),
        ("usage; ann has CREATE_FUNCTION on s", Action::CreateModel, "s", ""),
        ("usage", Action::CreateModel, "s", "CREATE MODEL s"),
        ("usage", Attach, "t", "SELECT t"),
        ("usage", Attach, "f", "EXECUTE f"),
    ]);
}

#[test]
fn ownership_gives_data_access_to_that_object_alone() {
    check(&[
        ("team owns t", Use(Select), "t", "USE CATALOG c, USE SCHEMA s"),
        ("ann owns c; ann owns s", Use(Select), "t", "SELECT t"),
        ("ann owns c; ann owns s", Use(Select), "s", "SELECT s"),
        ("ann owns c; ann owns s", Use(ExternalUseSchema), "s", "EXTERNAL USE SCHEMA s"),
        ("ann owns metastore", Use(Select), "t", "USE CATALOG c, USE SCHEMA s, SELECT t"),
        ("ann owns metastore", Use(ApplyTag), "t", ""),
        ("usage; ann has MANAGE on c", Use(ApplyTag), "t", "APPLY TAG t"),
        ("ann owns v", Own, "v", "USE CATALOG c, USE SCHEMA s"),
        ("ann owns s; ann has USE_CATALOG on c", Own, "s", ""),
    ]);
}

#[test]
fn managing_takes_usage_only_above_where_it_is_held() {
    check(&[
        ("ann has MANAGE on c", Drop, "t", ""),
        ("ann has MANAGE on s", Drop, "t", "USE CATALOG c"),
        ("ann has MANAGE on t", Administer, "t", "USE CATALOG c, USE SCHEMA s"),
        ("ann owns c", ControlAccess, "t", ""),
        ("ann owns c", Transfer, "t", ""),
        ("ann owns metastore", Use(Manage), "t", ""),
        ("usage; ann has MODIFY on t", Administer, "t", "MANAGE t"),
        ("", ControlAccess, "metastore", "METASTORE ADMIN metastore"),
        ("", Administer, "metastore", "METASTORE ADMIN metastore"),
        ("ann has MODIFY on metadata", Administer, "metadata", ""),
        ("ann has MODIFY on metadata", Drop, "metadata", "MANAGE metadata"),
        ("ann joins admins", ActAs(Role::WorkspaceAdmin), "metastore", ""),
        ("ann owns metastore", ActAs(Role::AccountAdmin), "metastore", "ACCOUNT ADMIN metastore"),
    ]);
}

#[test]
fn metadata_shows_to_those_with_a_reason() {
    check(&[
        ("ann has READ_METADATA on metastore", Use(ReadMetadata), "t", "USE CATALOG c, USE SCHEMA s"),
        ("ann has READ_METADATA on metastore", Use(ReadMetadata), "c", ""),
        ("ann has READ_METADATA on metastore", Use(ReadMetadata), "share", ""),
        ("ann has MANAGE on c", Use(ReadMetadata), "t", ""),
        ("ann has BROWSE on c", See, "t", ""),
        ("usage; ann has BROWSE on c", Inspect, "t", "SELECT t"),
        ("usage; ann has READ_METADATA on t", Inspect, "t", ""),
        ("usage; ann has MODIFY on t", See, "t", "SELECT t"),
        ("usage; ann has MODIFY on t", Know, "t", ""),
        ("ann has MODIFY on t", Know, "t", "USE CATALOG c, USE SCHEMA s, SELECT t"),
        ("usage", Know, "t", "SELECT t"),
        ("", Inspect, "pii", ""),
        ("", Use(ReadMetadata), "pii", "MANAGE pii"),
        ("", See, "connection", "READ METADATA connection"),
        ("ann has USE_CONNECTION on connection", See, "connection", ""),
        ("usage; ann has MANAGE on t", ListGrants, "t", "OWNERSHIP t"),
        ("usage; ann has READ_METADATA on s", ListGrants, "t", ""),
        ("ann owns c", ListGrants, "t", ""),
    ]);
}

#[test]
fn locations_and_shares_have_rules_of_their_own() {
    let (sharer, no_admin) = ("ann has SET_SHARE_PERMISSION,USE_SHARE on metastore", "METASTORE ADMIN metastore");
    let no_table = "CREATE EXTERNAL TABLE location";
    check(&[
        ("ann owns metastore", Use(CreateExternalLocation), "credential", ""),
        ("", Use(CreateExternalLocation), "credential", "CREATE EXTERNAL LOCATION credential"),
        ("", Use(CreateExternalTable), "location", no_table),
        ("ann owns credential", Use(CreateExternalTable), "location", ""),
        ("ann owns credential; drop credential", Use(CreateExternalTable), "location", no_table),
        ("ann owns share", ControlAccess, "share", ""),
        (sharer, ControlAccess, "share", ""),
        ("ann has USE_SHARE on metastore", ControlAccess, "share", "OWNERSHIP share"),
        ("ann owns metastore", Transfer, "share", ""),
        (sharer, Transfer, "share", ""),
        ("ann owns share", Transfer, "share", no_admin),
        ("ann owns metastore", Drop, "share", "OWNERSHIP share"),
        ("ann owns metastore", Administer, "recipient", ""),
        ("", Administer, "recipient", "OWNERSHIP recipient"),
        ("", ShareWith, "recipient", "USE RECIPIENT metastore"),
        ("ann owns recipient", ShareWith, "recipient", ""),
        ("ann has USE_SHARE on metastore", Use(ReadMetadata), "share", ""),
        ("ann has USE_RECIPIENT on metastore", Use(ReadMetadata), "recipient", ""),
    ]);
}

#[test]
fn governed_tags_belong_to_the_account() {
    check(&[
        ("ann owns metastore", Use(Assign), "pii", "ASSIGN pii"),
        ("ann has MANAGE on account", Use(Assign), "pii", ""),
        ("ann joins admins", Use(Create), "account", ""),
        ("ann joins admins", Use(Assign), "pii", "ASSIGN pii"),
    ]);
}

#[test]
fn recovering_takes_a_container_or_the_right_to_create() {
    check(&[
        ("usage; ann owns t; drop t", Recover, "t", "CREATE TABLE s"),
        ("usage; ann owns t; ann has CREATE_TABLE on s; drop t", Recover, "t", ""),
        ("usage; ann has CREATE_TABLE on s; drop t", Recover, "t", "MANAGE t"),
        ("ann owns c; drop t", Recover, "t", ""),
    ]);
}

#[test]
fn policies_deny_and_grant() {
    let denied = "PERMISSION_DENIED t";
    check(&[
        ("ann owns c; policy on s denies dept for table", ControlAccess, "t", denied),
        ("ann owns c; policy on s denies dept for table", Drop, "t", ""),
        ("ann owns c; policy on s denies dept for schema", Transfer, "t", denied),
        ("ann owns c; policy on s denies dept for catalog", Transfer, "t", ""),
        ("ann owns c; policy on s denies dept for volume", Transfer, "t", ""),
        ("ann owns c; policy on s denies bob for table", Transfer, "t", ""),
        ("ann owns c; policy on s filters ann for table", Transfer, "t", ""),
        ("ann owns metastore; policy on s denies ann for table", Transfer, "t", ""),
        ("ann owns c; policy on s denies ann for table when pii", Transfer, "t", ""),
        ("ann owns c; policy on s denies ann for table when pii; tag c", Transfer, "t", denied),
        ("ann owns c; policy on s denies ann for table when pii; drop pii", Transfer, "t", denied),
        ("ann owns c; policy on s denies bob for table when pii; drop pii", Transfer, "t", ""),
        ("usage; policy on c grants ann for model when pii; tag s", Use(Execute), "model", ""),
        ("usage; policy on c grants ann for model when pii", Use(Execute), "model", "EXECUTE model"),
        ("usage; policy on c grants ann for model when pii; tag s; drop pii", Use(Execute), "model", "EXECUTE model"),
        ("usage; policy on c grants bob for model", Use(Execute), "model", "EXECUTE model"),
        ("usage; policy on c grants ann for model", Use(ApplyTag), "model", "APPLY TAG model"),
    ]);
}

#[test]
fn what_is_built_in_is_read_only() {
    check(&[
        ("", Use(Select), "trips", ""),
        ("", See, "trips", ""),
        ("", Use(ReadMetadata), "trips", "READ METADATA trips"),
        ("ann owns metastore", Use(Modify), "trips", "PERMISSION_DENIED trips"),
        ("ann owns metastore", ControlAccess, "trips", "SAMPLE_TABLE_PERMISSIONS trips"),
        ("ann owns metastore", ControlAccess, "audit", ""),
        ("ann owns metastore", Drop, "audit", "PERMISSION_DENIED audit"),
        ("", Use(Select), "tables", "USE CATALOG c"),
        ("ann owns metastore", Use(Select), "audit", "USE CATALOG system, USE SCHEMA access, SELECT audit"),
    ]);
}

#[test]
fn the_account_admin_needs_the_other_role_for_objects() {
    let cases: [(&str, Action, &str, bool); 7] = [
        ("", Use(Select), "audit", true),
        ("bob owns metastore", Use(Select), "audit", false),
        ("bob owns metastore", Use(Manage), "c", false),
        ("bob owns metastore", ControlAccess, "metastore", true),
        ("bob owns metastore", Transfer, "metastore", true),
        ("bob owns metastore", Use(ReadMetadata), "metastore", true),
        ("bob owns metastore", Use(Assign), "pii", true),
    ];
    for (changes, action, on, allowed) in cases {
        let fixture = Fixture::after(changes);
        assert_eq!(fixture.metastore.allows(fixture.who("admin"), action, fixture.id(on)), allowed, "{action:?} {on}");
    }
}

#[test]
fn some_actions_are_made_of_others() {
    let (manager, writer) = ("ann has MANAGE on c", "usage; ann has SELECT,MODIFY on s");
    check(&[
        (manager, Grant(Select), "s", ""),
        (manager, Grant(ExternalUseSchema), "s", "OWNERSHIP c"),
        ("ann owns c", Grant(ExternalUseSchema), "s", ""),
        ("ann owns metastore", Grant(ExternalUseSchema), "access", "PERMISSION_DENIED system"),
        ("ann owns metastore", Use(ExternalUseSchema), "access", "PERMISSION_DENIED access"),
        (manager, ManagePolicies, "s", ""),
        (writer, ManagePolicies, "t", "MANAGE t"),
        ("ann owns metastore", ManagePolicies, "metastore", ""),
        ("usage; ann has READ_METADATA on t", ShowGrants, "t", ""),
        (writer, ShowGrants, "t", "READ METADATA t"),
        ("ann has USAGE on hs; ann has READ_METADATA on ht", ShowGrants, "ht", "OWNERSHIP ht"),
        ("ann has BROWSE on c", Describe, "t", ""),
        ("ann has USAGE on hs; ann has SELECT on ht", Describe, "ht", "READ METADATA ht"),
        ("ann has USAGE on hs; ann has SELECT on hf", Describe, "hf", ""),
        (writer, Edit, "t", ""),
        (writer, Edit, "s", "MANAGE s"),
        (manager, Edit, "s", ""),
        (writer, Maintain, "t", ""),
        (writer, Maintain, "mv", "OWNERSHIP mv"),
    ]);
}

#[test]
fn only_an_admin_gives_a_view_to_someone_else() {
    let fixture = Fixture::after("ann has MANAGE on c");
    for (heir, on, gaps) in [("bob", "t", ""), ("dept", "v", ""), ("bob", "v", "METASTORE ADMIN metastore")] {
        assert_eq!(fixture.gaps(TransferTo(fixture.who(heir)), on), gaps);
    }
    assert!(TransferTo(fixture.who("bob")).explanation().unwrap().contains("its owner's rights"));
    assert_eq!(Transfer.explanation(), None);
}

#[test]
fn use_provider_shows_every_provider() {
    for (changes, is_allowed) in [("ann has USE_PROVIDER on metastore", true), ("", false)] {
        let mut fixture = Fixture::after(changes);
        fixture.add("metastore", lakeward_catalog::Kind::Provider, "provider");
        assert_eq!(fixture.decide(Use(ReadMetadata), "provider").is_allowed(), is_allowed);
    }
}
