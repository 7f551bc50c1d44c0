//! The refusals that no grant overcomes.

use lakeward_catalog::Action::{self, *};
use lakeward_catalog::Privilege::*;
use lakeward_catalog::Right;

use crate::fixture::{Fixture, check, check_with};

/// Like `check`, for someone who holds every privilege.
fn check_privileged(cases: &[(&str, Action, &str, &str)]) {
    for &(changes, action, on, gaps) in cases {
        let changes = format!("ann has ALL_PRIVILEGES,MANAGE on c; ann owns location; {changes}");
        check(&[(&changes, action, on, gaps)]);
    }
}

#[test]
fn an_isolated_catalog_is_used_only_as_it_is_bound() {
    check_privileged(&[
        ("c is bound_here", Use(Modify), "t", ""),
        ("c is bound_elsewhere", Use(Select), "t", "INSUFFICIENT_PERMISSIONS c"),
        ("c is bound_elsewhere", Bind, "c", ""),
        ("c is bound_here_to_read", Use(Select), "t", ""),
        ("c is bound_here_to_read", Use(Modify), "t", "PERMISSION_DENIED c"),
        ("c is bound_here_to_read", Attach, "t", "PERMISSION_DENIED c"),
        ("c is bound_here_to_read", Attach, "f", ""),
    ]);
}

#[test]
fn the_hint_names_only_a_workspace_that_would_do() {
    let names_other = |fixture: &Fixture, action, on: &str| {
        let decision = fixture.decide(action, on);
        let Right::Obstacle(error) = &decision.gaps().next().unwrap().right else { panic!("no obstacle") };
        error.hint.as_ref().unwrap().contains("SET WORKSPACE elsewhere").to_string()
    };
    check_with(
        names_other,
        &[
            ("c is bound_elsewhere", Use(Modify), "t", "true"),
            ("c is bound_elsewhere_to_read", Use(Select), "t", "true"),
            ("c is bound_elsewhere_to_read", Use(Modify), "t", "false"),
        ],
    );
}

#[test]
fn read_only_storage_takes_no_files() {
    check_privileged(&[
        ("location is read_only", Use(WriteFiles), "location", "UNAUTHORIZED_ACCESS location"),
        ("credential is read_only", Use(WriteFiles), "location", "UNAUTHORIZED_ACCESS credential"),
        ("location is read_only", Use(ReadFiles), "location", ""),
        ("location is read_only", Administer, "location", ""),
    ]);
    for (changes, is_writable) in [("", true), ("location is read_only", false)] {
        let fixture = Fixture::after(changes);
        assert_eq!(fixture.metastore.check_storage_is_writable(fixture.id("location")).is_ok(), is_writable);
    }
}

#[test]
fn a_foreign_catalog_is_governed_here_and_changed_elsewhere() {
    check_privileged(&[
        ("c is foreign", Use(Select), "t", ""),
        ("c is foreign", Use(ApplyTag), "t", ""),
        ("c is foreign", Edit, "t", ""),
        ("c is foreign", Drop, "c", ""),
        ("c is foreign", Use(Modify), "t", "PERMISSION_DENIED c"),
        ("c is foreign", Alter, "t", "PERMISSION_DENIED c"),
        ("c is foreign", Drop, "t", "PERMISSION_DENIED c"),
    ]);
}

#[test]
fn a_deactivated_principal_can_do_nothing() {
    check_privileged(&[
        ("ann is deactivated", Use(Select), "t", "PERMISSION_DENIED metastore"),
        ("keeper is deactivated", Use(Refresh), "mv", "PERMISSION_DENIED mv"),
    ]);
}
