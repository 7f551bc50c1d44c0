//! Who can really do what.

use lakeward_catalog::Action::Use;
use lakeward_catalog::Privilege::*;
use lakeward_catalog::{Access, Holder};

use crate::fixture::{Fixture, check_with};

fn joined<T: AsRef<str>>(items: impl Iterator<Item = T>) -> String {
    items.map(|item| item.as_ref().to_owned()).collect::<Vec<_>>().join(", ")
}

/// The holders of a privilege. Where it acts on the object itself, the list of all access must name the same.
fn holders(fixture: &Fixture, action: lakeward_catalog::Action, on: &str) -> String {
    let (Use(privilege), metastore, on) = (action, &fixture.metastore, fixture.id(on)) else { panic!("{action:?}") };
    let found: Vec<_> = metastore.holders(privilege, on).collect();
    if metastore[on].own_privileges().contains(privilege) {
        assert_eq!(metastore.access_to(on).filter(|it| it.privilege == privilege).collect::<Vec<_>>(), found);
    }
    joined(found.iter().map(|access| metastore.holder_name(access.holder)))
}

#[test]
fn holders_are_found_by_every_route() {
    check_with(
        holders,
        &[
            ("ann has SELECT on t", Use(Select), "t", "keeper"),
            ("dept has ALL_PRIVILEGES on c", Use(Select), "t", "ann, keeper, team, dept"),
            ("usage; ann has SELECT on c", Use(Select), "t", "ann, keeper"),
            ("usage; ann has SELECT on c", Use(Select), "c", "ann"),
            ("usage; policy on c grants ann for model", Use(Execute), "model", "ann, keeper"),
            ("bob owns credential", Use(CreateExternalTable), "location", "bob, keeper"),
            ("bob has USE_SHARE on metastore", Use(ReadMetadata), "share", "admin@example.com, bob, keeper"),
            ("", Use(Select), "trips", "admin@example.com, account users, ann, bob, keeper, team, dept"),
            ("", Use(Select), "ht", "admin@example.com, admins, keeper"),
            ("share t", Use(Select), "t", "keeper, recipient"),
            ("share t", Use(Modify), "t", "keeper"),
            ("share t; f filters t", Use(Select), "t", "keeper"),
        ],
    );
}

#[test]
fn stakeholders_leave_out_what_is_for_other_kinds() {
    let fixture = Fixture::after("ann has SELECT on c; bob has EXECUTE on c; team has ALL_PRIVILEGES on s");
    let found = fixture.metastore.stakeholders(fixture.id("t"));
    let names = joined(found.into_iter().map(|id| &fixture.metastore.directory[id].name));
    assert_eq!(names, "admin@example.com, admins, ann, keeper, team");
}

#[test]
fn a_privilege_on_a_container_acts_on_what_is_inside() {
    let fixture = Fixture::after("usage; ann has SELECT on t2");
    let (metastore, catalog) = (&fixture.metastore, fixture.id("c"));
    for (privilege, places) in [(Select, "mv, t, t2, v, v2"), (Manage, "c"), (UseSchema, "s")] {
        assert_eq!(joined(metastore.objects_acted_on(privilege, catalog).map(|id| fixture.name(id))), places);
    }
    let first =
        |privilege| metastore.first_access(fixture.who("ann"), privilege, catalog).map(|it| fixture.name(it.on));
    assert_eq!([first(Select), first(Modify)], [Some("t2"), None]);
}

#[test]
fn an_access_names_its_holder_and_routes() {
    let fixture = Fixture::after("share t");
    let describe = |holder| {
        let via = fixture.metastore.access_via(Access { holder, privilege: Select, on: fixture.id("t") });
        format!("{}: {via}", fixture.metastore.holder_type(holder))
    };
    assert_eq!(describe(Holder::Principal(fixture.who("keeper"))), "USER: owner of TABLE c.s.t");
    assert_eq!(
        describe(Holder::Recipient(fixture.id("recipient"))),
        "RECIPIENT: grant of SELECT on SHARE share to recipient recipient (setup.sql:7)"
    );
}

#[test]
fn a_privilege_bears_on_what_it_is_for_or_leads_to() {
    let fixture = Fixture::after("");
    let cases = [(All, "metastore", true), (UseCatalog, "t", true), (Select, "t", true), (UseShare, "share", true)];
    for (privilege, on, bears) in cases.into_iter().chain([(Execute, "t", false), (Select, "volume", false)]) {
        assert_eq!(fixture.metastore.can_affect(privilege, fixture.id(on)), bears, "{privilege} on {on}");
    }
}

#[test]
fn a_group_stands_for_its_members_among_the_outermost_holders() {
    let outermost = |fixture: &Fixture, _, on: &str| {
        let found = fixture.metastore.outermost_holders(Select, fixture.id(on));
        joined(found.into_iter().map(|who| &fixture.metastore.directory[who].name))
    };
    check_with(
        outermost,
        &[
            ("dept has ALL_PRIVILEGES on c", Use(Select), "t", "keeper, dept"),
            ("usage; dept has SELECT on t", Use(Select), "t", "ann, keeper"),
            (
                "everyone has SELECT on t; everyone has USE_CATALOG on c; everyone has USE_SCHEMA on s",
                Use(Select),
                "t",
                "account users",
            ),
            ("", Use(Select), "trips", "account users"),
        ],
    );
}

#[test]
fn a_recipient_reads_only_what_is_shared_and_from_no_workspace() {
    check_with(
        holders,
        &[
            ("share s", Use(Select), "t", "keeper, recipient"),
            ("share t2", Use(Select), "t", "keeper"),
            ("share s", Use(Execute), "f", "keeper"),
            ("share t; c is bound_elsewhere", Use(Select), "t", "recipient"),
        ],
    );
}
