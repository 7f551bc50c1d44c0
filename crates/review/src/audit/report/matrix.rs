//! The page's matrix of groups by schema. Each cell leads to the lines of access behind it.

use std::collections::BTreeMap;

use lakeward_catalog::Privilege::{self, *};
use lakeward_catalog::{Kind, Metastore, PrincipalId, SecurableId};
use maud::{Markup, html};

use super::access::AccessLine;

/// A wider catalog is split into several tables, so that each fits a printed page.
const SCHEMAS_PER_TABLE: usize = 10;

/// The letters of a cell, with their meanings and the privileges that they stand for.
const LETTERS: [(char, &str, &[Privilege]); 5] = [
    ('R', "read", &[Select, ReadVolume]),
    ('W', "write", &[Modify, Insert, Update, Delete, WriteVolume]),
    ('X', "run functions", &[Execute]),
    ('C', "create", &[CreateTable, CreateVolume, CreateFunction, CreateMaterializedView, CreateModel, Create]),
    ('M', "manage access", &[Manage]),
];

/// The lines of one row of the matrix, by schema. Each line comes with its number.
type Cells<'l> = BTreeMap<SecurableId, Vec<(usize, &'l AccessLine)>>;

pub fn matrix(metastore: &Metastore, lines: &[AccessLine]) -> Markup {
    let in_schemas = lines.iter().enumerate().filter(|(_, line)| metastore[line.place].kind == Kind::Schema);
    let numbered = Vec::from_iter(in_schemas.filter(|(_, line)| !letters(&[line]).is_empty()));
    let catalogs =
        numbered.chunk_by(|(_, one), (_, other)| metastore[one.place].parent() == metastore[other.place].parent());
    html! {
        p {
            @for (letter, meaning, _) in LETTERS { b { (letter) } " " (meaning) ", " }
            "each in lower case if it reaches only some objects. A group also has what the groups that it is in have. "
            "Choose a cell for its detail."
        }
        @for (number, catalog) in catalogs.enumerate() {
            details.catalog open[number < 5] {
                summary { (metastore[catalog[0].1.place].parent().map(|id| metastore.full_name(id)).unwrap_or_default()) }
                @let schemas = Vec::from_iter(catalog.chunk_by(|(_, one), (_, other)| one.place == other.place));
                @for some in schemas.chunks(SCHEMAS_PER_TABLE) { (table(metastore, some)) }
            }
        }
    }
}

/// One table of the matrix, given the numbered lines of each of its schemas.
fn table(metastore: &Metastore, schemas: &[&[(usize, &AccessLine)]]) -> Markup {
    let (directory, mut rows) = (&metastore.directory, BTreeMap::<(bool, &str), Cells>::new());
    let group_name = |id: PrincipalId| directory[id].kind.is_group().then(|| directory[id].name.as_str());
    for &(number, line) in schemas.iter().copied().flatten() {
        let row = group_name(line.principal).map_or((true, "Users and service principals"), |name| (false, name));
        rows.entry(row).or_default().entry(line.place).or_default().push((number, line));
    }
    html! {
        table.matrix {
            thead { tr { td {} @for lines in schemas { th scope="col" { (metastore[lines[0].1.place].name()) } } } }
            tbody {
                @for ((is_individuals, name), cells) in &rows {
                    tr {
                        th.individuals[*is_individuals] scope="row" { (name) }
                        @for lines in schemas {
                            td { @if let Some(cell) = cells.get(&lines[0].1.place) {
                                @let numbers = Vec::from_iter(cell.iter().map(|(number, _)| number.to_string()));
                                a href={ "#l" (numbers[0]) } data-lines=(numbers.join(" ")) {
                                    (letters(&Vec::from_iter(cell.iter().map(|(_, line)| *line))))
                                }
                            } }
                        }
                    }
                }
            }
        }
    }
}

fn letters(lines: &[&AccessLine]) -> String {
    let letter = |(letter, _, privileges): (char, &str, &[Privilege])| {
        let giving = lines.iter().filter(|line| line.privileges.iter().any(|one| privileges.contains(one)));
        giving
            .map(|line| line.is_complete)
            .max()
            .map(|is_complete| if is_complete { letter } else { letter.to_ascii_lowercase() })
    };
    LETTERS.into_iter().filter_map(letter).collect()
}
