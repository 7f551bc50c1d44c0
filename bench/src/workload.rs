//! A governance script of any size. A million tables come with 10,000 users, and 5,000 groups nested ten deep.

use std::io::{self, Write};

pub const TABLES_IN_SCHEMA: usize = 100;
pub const SCHEMAS_IN_CATALOG: usize = 1000;
const GROUP_DEPTH: usize = 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Databricks,
    Postgres,
}

/// Who is in which group, and which group is granted what. There are as many users as schemas.
pub struct Workload {
    pub groups: usize,
    pub group_of_user: Vec<usize>,
    pub group_of_schema: Vec<usize>,
    pub group_of_table: Vec<usize>,
}

impl Workload {
    pub fn new(tables: usize) -> Self {
        let (mut random, schemas) = (fastrand::Rng::with_seed(1), tables / TABLES_IN_SCHEMA);
        let groups = (schemas / 2).max(GROUP_DEPTH);
        let mut draw = |count: usize| -> Vec<_> { (0..count).map(|_| random.usize(..groups)).collect() };
        let (group_of_user, group_of_schema, mut group_of_table) = (draw(schemas), draw(schemas), draw(tables));
        // Every other table goes to the team that may use its schema.
        for table in (0..tables).step_by(2) {
            group_of_table[table] = group_of_schema[table / TABLES_IN_SCHEMA];
        }
        Self { groups, group_of_user, group_of_schema, group_of_table }
    }

    /// Whether a user is in the groups of both a table and its schema.
    pub fn can_read(&self, user: usize, table: usize) -> bool {
        let own = self.group_of_user[user];
        let is_in = |group: usize| group <= own && group / GROUP_DEPTH == own / GROUP_DEPTH;
        is_in(self.group_of_table[table]) && is_in(self.group_of_schema[table / TABLES_IN_SCHEMA])
    }

    /// Each group that is in another, with that other.
    pub fn nestings(&self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.groups).filter(|group| group % GROUP_DEPTH > 0).map(|group| (group, group - 1))
    }

    pub fn write(&self, dialect: Dialect, out: &mut impl Write) -> io::Result<()> {
        let choose = |databricks, postgres| if dialect == Dialect::Databricks { databricks } else { postgres };
        let membership = |kind: &str, member: &str, group: usize| match dialect {
            Dialect::Databricks => format!("ALTER GROUP team{group} ADD {kind} {member};"),
            Dialect::Postgres => format!("GRANT team{group} TO {member};"),
        };
        for group in 0..self.groups {
            writeln!(out, "CREATE GROUP team{group};")?;
        }
        for (inner, outer) in self.nestings() {
            writeln!(out, "{}", membership("GROUP", &format!("team{inner}"), outer))?;
        }
        for (user, group) in self.group_of_user.iter().enumerate() {
            let name = format!("{0}user{user}@example.com{0}", choose("`", "\""));
            writeln!(out, "CREATE USER {name};\n{}", membership("USER", &name, *group))?;
        }
        for (number, team) in self.group_of_schema.iter().enumerate() {
            let mut schema = format!("s{number}");
            if dialect == Dialect::Databricks {
                let catalog = number / SCHEMAS_IN_CATALOG;
                if number % SCHEMAS_IN_CATALOG == 0 {
                    writeln!(
                        out,
                        "CREATE CATALOG c{catalog};\nGRANT USE CATALOG ON CATALOG c{catalog} TO `account users`;"
                    )?;
                }
                schema = format!("c{catalog}.{schema}");
            }
            writeln!(
                out,
                "CREATE SCHEMA {schema};\nGRANT {} ON SCHEMA {schema} TO team{team};",
                choose("USE SCHEMA", "USAGE")
            )?;
            for at in 0..TABLES_IN_SCHEMA {
                let (table, readers) = (format!("{schema}.t{at}"), self.group_of_table[number * TABLES_IN_SCHEMA + at]);
                writeln!(
                    out,
                    "CREATE TABLE {table} (id BIGINT, name VARCHAR(80), region VARCHAR(2), total DECIMAL(10,2));"
                )?;
                writeln!(out, "GRANT SELECT ON TABLE {table} TO team{readers};")?;
                writeln!(out, "COMMENT ON TABLE {table} IS 'Number {at} in schema {number}';")?;
            }
        }
        Ok(())
    }
}
