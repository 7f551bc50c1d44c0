//! What a user who does not see everything may be told.

use lakeward_catalog::Action::{self, *};
use lakeward_catalog::Audience;
use lakeward_catalog::Privilege::*;

use crate::fixture::{Fixture, check_with};

/// The objects of the checks that `ann` may be shown.
fn shown(fixture: &Fixture, action: Action, on: &str) -> String {
    let decision = fixture.decide(action, on);
    let checks = Audience::Only(fixture.who("ann")).visible_checks(&fixture.metastore, &decision);
    Vec::from_iter(checks.iter().map(|check| fixture.name(check.on))).join(" ")
}

#[test]
fn the_checks_end_at_the_first_failure_on_something_hidden() {
    check_with(
        shown,
        &[
            ("", Use(Select), "t", "c"),
            ("ann has SELECT on t; ann has USE_CATALOG on c", Use(Select), "t", "c s"),
            ("ann has BROWSE on c", Use(Select), "t", "c s t"),
            ("usage; ann has SELECT on v; v reads t t2; bob owns t2", Use(Select), "v", "c s v t2"),
            ("ann has BROWSE on c; v reads t; drop t", Use(Select), "v", "c s v"),
        ],
    );
}

#[test]
fn the_access_of_others_and_policies_take_the_right_to_list_grants() {
    for (changes, may_know) in [("usage; ann has SELECT on t", false), ("ann has MANAGE on c", true)] {
        let fixture = Fixture::after(&format!("{changes}; policy on c filters ann for table"));
        let (metastore, [ann, bob], table) =
            (&fixture.metastore, ["ann", "bob"].map(|it| fixture.who(it)), fixture.id("t"));
        let audience = Audience::Only(ann);
        assert!(audience.may_know_access(metastore, Some(ann), table));
        assert_eq!(audience.may_know_access(metastore, Some(bob), table), may_know);
        let by_policy = metastore.protections(ann, table).unwrap();
        assert_eq!(by_policy.iter().next().unwrap().is_visible_to(metastore, audience, table), may_know);
    }
    let fixture = Fixture::after("f filters t");
    let (metastore, ann, table) = (&fixture.metastore, fixture.who("ann"), fixture.id("t"));
    let own = metastore.protections(ann, table).unwrap();
    assert!(own.iter().next().unwrap().is_visible_to(metastore, Audience::Only(ann), table));
}

#[test]
fn a_reason_names_the_owner_only_of_a_visible_object() {
    for (changes, is_named) in [("usage", false), ("usage; ann has BROWSE on c", true)] {
        let fixture = Fixture::after(changes);
        let decision = fixture.decide(Own, "t");
        let reason = fixture.metastore.reason(decision.gaps().next().unwrap(), Audience::Only(fixture.who("ann")));
        assert_eq!(reason.contains("keeper"), is_named, "{reason}");
    }
}
