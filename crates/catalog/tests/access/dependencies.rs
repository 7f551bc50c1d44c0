//! What views, functions and filters need in turn.

use lakeward_catalog::Action::*;
use lakeward_catalog::Privilege::*;
use lakeward_catalog::StorageUse::{External, Location};
use lakeward_catalog::{Dependency, Kind, Storage, StoragePath};

use crate::fixture::{Fixture, check};

/// The same, for a reader who holds every privilege in `c`.
fn check_reader(cases: &[(&str, lakeward_catalog::Action, &str, &str)]) {
    for &(changes, action, on, gaps) in cases {
        check(&[(&format!("ann has ALL_PRIVILEGES,MANAGE on c; {changes}"), action, on, gaps)]);
    }
}

#[test]
fn definitions_run_with_their_owners_rights() {
    check(&[("usage; ann has SELECT on v; v reads t", Use(Select), "v", "")]);
    check_reader(&[
        ("v reads t; bob owns t", Use(Select), "v", "keeper: SELECT t"),
        ("v reads t; bob owns t", Use(Manage), "v", ""),
        ("v reads v2; v2 reads t; bob owns t", Use(Select), "v", "keeper: SELECT t"),
        ("f reads t; bob owns t", Use(Execute), "f", "keeper: SELECT t"),
        ("v reads f; bob owns f", Use(Select), "v", "keeper: EXECUTE f"),
        ("mv reads t; bob owns t", Use(Select), "mv", ""),
        ("mv reads t; bob owns t; f filters mv", Use(Select), "mv", ""),
        ("mv reads t; bob owns t", Use(Refresh), "mv", "keeper: SELECT t"),
        ("v reads t; drop t", Use(Select), "v", "UC_DEPENDENCY_DOES_NOT_EXIST v"),
        ("v reads f; drop f", Use(Select), "v", "UC_DEPENDENCY_DOES_NOT_EXIST v"),
        ("v reads v2 t; v2 reads t", Use(Select), "v", ""),
        ("v reads v2; v2 reads v", Use(Select), "v", "RECURSIVE_VIEW v2"),
    ]);
}

#[test]
fn a_legacy_view_lends_only_what_its_owner_owns() {
    let reader = "ann has USAGE on hs; ann has SELECT on hv; hv reads hv2; hv2 reads ht";
    check(&[
        (reader, Use(Select), "hv", ""),
        (&format!("{reader}; bob owns ht"), Use(Select), "hv", "SELECT ht"),
        (&format!("{reader}; bob owns ht; ann has SELECT on ht"), Use(Select), "hv", ""),
        (&format!("{reader}; usage; hv reads t"), Use(Select), "hv", "SELECT t"),
        ("usage; ann has SELECT on v; v reads hv; hv reads ht; bob owns ht", Use(Select), "v", "keeper: SELECT ht"),
    ]);
}

#[test]
fn filters_must_be_in_order() {
    let nested = "UNSUPPORTED_NESTED_ROW_OR_COLUMN_ACCESS_POLICY t2";
    let unknown_tag = "INVALID_PARAMETER_VALUE.UC_ABAC_UNKNOWN_TAG_POLICY t";
    check(&[("usage; ann has SELECT on t; f filters t; f reads t2", Use(Select), "t", "")]);
    check_reader(&[
        ("f filters t; drop f", Use(Select), "t", "UC_DEPENDENCY_DOES_NOT_EXIST t"),
        ("f filters t; drop f; v reads t", Use(Select), "v", "UC_DEPENDENCY_DOES_NOT_EXIST t"),
        ("f filters t; f reads t2; bob owns t2", Use(Select), "t", "keeper: SELECT t2"),
        ("f filters t; f reads t2; f filters t2", Use(Select), "t", nested),
        ("policy on s filters ann for table when pii; drop pii", Use(Select), "t", unknown_tag),
    ]);
}

#[test]
fn nesting_is_limited_in_depth_and_not_in_width() {
    let mut fixture = Fixture::after("ann has ALL_PRIVILEGES on c");
    let names: Vec<_> = (0..=100).map(|number| format!("w{number}")).collect();
    names.iter().for_each(|name| fixture.add("s", Kind::View, name));
    fixture.change(&format!("v reads {}", names.join(" ")));
    assert_eq!(fixture.gaps(Use(Select), "v"), "");
    names.windows(2).for_each(|pair| fixture.change(&format!("{} reads {}", pair[0], pair[1])));
    assert_eq!(fixture.gaps(Use(Select), "w1"), "");
    assert_eq!(fixture.gaps(Use(Select), "w0"), "LIMIT_EXCEEDED w100");
}

#[test]
fn plain_objects_have_nothing_beneath() {
    let fixture = Fixture::after("f filters t2");
    for (name, plain) in [("t", true), ("volume", true), ("t2", false), ("v", false), ("f", false)] {
        assert_eq!(fixture.metastore.has_no_dependencies(fixture.id(name)), plain, "{name}");
    }
}

#[test]
fn a_path_takes_the_privilege_of_what_governs_it() {
    let mut fixture = Fixture::after("");
    let path = |url| StoragePath::parse(url).unwrap();
    let places = [("location", "s3://a", Location), ("t", "s3://a/t", External), ("ht", "s3://b/ht", External)];
    for (name, url, usage) in places {
        fixture.metastore.set_storage(fixture.id(name), Some(Storage { path: path(url), usage }));
    }
    let expected = [("location", ReadFiles), ("t", Select), ("any_file", Select)];
    for ((_, url, _), expected) in places.into_iter().zip(expected) {
        let (governor, privilege) = fixture.metastore.resolve(&Dependency::Path(path(url))).unwrap();
        assert_eq!((fixture.name(governor), privilege), expected);
    }
}

#[test]
fn sources_end_at_stored_rows_and_dependencies_take_in_filters() {
    let fixture = Fixture::after("v reads mv t; mv reads t2; f filters t");
    let names =
        |found: std::collections::BTreeSet<_>| Vec::from_iter(found.into_iter().map(|id| fixture.name(id))).join(" ");
    let (metastore, view) = (&fixture.metastore, fixture.id("v"));
    assert_eq!(names(metastore.with_sources(view)), "t v mv");
    assert_eq!(names(metastore.with_sources(fixture.id("mv"))), "t2 mv");
    assert_eq!(names(metastore.with_dependencies(view)), "t t2 v mv f");
    let is_plain = |name| metastore.has_no_dependencies(fixture.id(name));
    assert_eq!(["t", "t2", "v", "mv", "f"].map(is_plain), [false, true, false, true, false]);
}

#[test]
fn a_table_cannot_lose_the_function_of_its_filter() {
    for (changes, is_whole) in [("f filters t", true), ("f filters t; drop f", false)] {
        let fixture = Fixture::after(changes);
        let table = fixture.metastore[fixture.id("t")].table().unwrap();
        assert_eq!(fixture.metastore.check_attached_functions(table).is_ok(), is_whole);
    }
}

#[test]
fn a_missing_source_has_another_error_in_hive_metastore() {
    check(&[("ann joins admins; hv reads ht; drop ht", Use(Select), "hv", "TABLE_OR_VIEW_NOT_FOUND hv")]);
}
