//! Each `tests/stories/**/*.sql` is a transcript, and all that it prints is kept in the snapshot beside it.
//!
//! - A statement must succeed unless `--! CLASS` follows it.
//! - A first line `-- options: --demo --var env=dev` adds options that `lakeward test` takes. Paths start at the story.
//! - A file whose name starts with `_` is no story; it is there for `--init` or `%run`.
//! - Each story is a test, named after its folder and file with `_` for `-`. Add a new one to the list below.
//! - The filter `stories::grants` runs one folder. `INSTA_UPDATE=always` writes the snapshots.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{files_under, in_crate, lakeward, merged};

const NOW: [&str; 2] = ["--now", "2026-01-01 00:00:00"];

/// Defines a module for each folder, a test for each story, and `LISTED`, which names them all.
macro_rules! stories {
    ($($folder:ident { $($story:ident,)* })*) => {
        const LISTED: &[&str] = &[$($(concat!(stringify!($folder), "::", stringify!($story)),)*)*];

        $(mod $folder {$(
            #[test]
            fn $story() {
                super::check_story(concat!(stringify!($folder), "::", stringify!($story)));
            }
        )*})*
    };
}

stories! {
    discovery {
        access_requests,
        audit,
        classification,
        clients,
        empty_tables,
        external_lineage,
        lineage,
        recorded_use,
        search,
    }
    grants {
        all_privileges,
        bindings,
        habits_from_elsewhere,
        inheritance,
        memberships,
        principals,
        renaming_containers,
        show_grants,
        tokens,
        usage,
        what_applies_where,
        workspace_catalog,
        writing,
    }
    legacy {
        hive_metastore,
    }
    life_cycle {
        history,
        set_managed,
        undrop,
    }
    ownership {
        admins,
        manage,
        owners,
        transfers,
    }
    pipelines {
        flows,
        streaming_tables,
        unknown_sources,
    }
    data {
        change_feed,
        replacing,
        view_schemas,
    }
    policies {
        grant_and_deny_policies,
        masks,
        no_way_round,
        policies_and_views,
        policy_mistakes,
        row_filters,
        tag_policies,
    }
    queries {
        assumed,
        definitions,
        insert,
        lineage,
        masked_reads,
        masked_writes,
        names,
        pipes,
        update_and_merge,
    }
    review {
        assertions,
        column_access,
        explain_access,
        show_access,
    }
    scripts {
        assume_missing,
        blocks,
        handlers,
        limits,
        not_emulated,
        procedures,
        restoring,
        variables,
    }
    sharing {
        remote_catalogs,
        shares,
    }
    storage {
        connections,
        external_tables,
        files,
        locations,
        managed_storage,
        read_only,
    }
    tables {
        altering,
        constraints,
        creating,
        describing,
        mismatches,
        partitions,
        replacing_and_dropping,
    }
    tags {
        comments,
        governed_tags,
        system_tags,
        tags,
    }
    views {
        changing_views,
        functions,
        materialized_views,
        metrics,
        views,
    }
    visibility {
        browse,
        fresh_metastore,
        information_schema,
        information_schema_views,
        listings,
        probing,
        streamed_system_tables,
    }
}

#[test]
fn every_story_file_has_a_test() {
    let mut unused = BTreeSet::from_iter(LISTED.iter().copied());
    let mut unlisted = story_files();
    unlisted.retain(|(name, _)| !unused.remove(name.as_str()));
    assert!(unlisted.is_empty(), "add these to `stories!` in {}, each with a name of its own: {unlisted:#?}", file!());
}

/// Each story's test name, such as `life_cycle::undrop`, and its path.
fn story_files() -> Vec<(String, PathBuf)> {
    let root = in_crate("tests/stories");
    let test_name = |path: &Path| {
        let relative = path.strip_prefix(&root).unwrap().with_extension("");
        Vec::from_iter(relative.iter().map(|part| part.to_string_lossy().replace('-', "_"))).join("::")
    };
    let mut paths = files_under(&root, "sql");
    paths.retain(|path| !path.file_name().unwrap().to_string_lossy().starts_with('_'));
    paths.into_iter().map(|path| (test_name(&path), path)).collect()
}

fn check_story(name: &str) {
    let (_, path) = story_files().into_iter().find(|(other, _)| other == name).expect("the story has a file");
    let (folder, file) = (path.parent().unwrap(), path.file_name().unwrap().to_str().unwrap());
    let text = fs::read_to_string(&path).unwrap();
    let options = text.lines().next().and_then(|line| line.strip_prefix("-- options:")).unwrap_or_default();
    let options: Vec<_> = options.split_whitespace().collect();
    let now: &[&str] = if options.contains(&"--now") { &[] } else { &NOW };
    let run = |command: &[&str]| merged(lakeward(folder, &[command, now, &options, &[file]].concat()));

    let (status, report) = run(&["test"]);
    assert_eq!(status, 0, "\n{report}");
    let (_, printed) = run(&["--echo", "--keep-going"]);
    insta::with_settings!({ snapshot_path => folder, prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(file.trim_end_matches(".sql"), printed);
    });
}
