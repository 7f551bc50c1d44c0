//! A metastore shaped like a company's: wide tables that all differ, nested groups, tags, policies and views.

use std::io::{self, Write};

const GROUPS: usize = 5_000;
const USERS: usize = 10_000;
const SCHEMAS_IN_CATALOG: usize = 50;
/// One in twenty is a view.
const TABLES_IN_SCHEMA: usize = 100;

pub const WIDE_GRANT: &str = "GRANT USE SCHEMA, SELECT ON CATALOG area0 TO `account users`;";
pub const REWRITTEN_MASK: &str = "CREATE OR REPLACE FUNCTION main.default.redact(value STRING) \
    RETURN if(is_account_group_member('team1'), value, right(value, 4));";

const RULES: &str = "CREATE GOVERNED TAG pii; CREATE GOVERNED TAG land;
CREATE FUNCTION main.default.redact(value STRING) RETURN if(is_account_group_member('team100'), value, NULL);
CREATE FUNCTION main.default.at_home(land STRING) RETURN land = 'NL' OR is_account_group_member('team101');";

/// Writes a company with this many tables and views, a multiple of 5,000.
pub fn write(tables: usize, out: &mut impl Write) -> io::Result<()> {
    let mut random = fastrand::Rng::with_seed(3);
    for group in 0..GROUPS {
        writeln!(out, "CREATE GROUP team{group};")?;
        if group >= 100 {
            writeln!(out, "ALTER GROUP team{} ADD GROUP team{group};", group / 5)?;
        }
    }
    for user in 0..USERS {
        writeln!(out, "CREATE USER `user{user}@example.com`;")?;
        for group in random.choose_multiple(0..GROUPS, 3) {
            writeln!(out, "ALTER GROUP team{group} ADD USER `user{user}@example.com`;")?;
        }
    }
    writeln!(out, "{RULES}")?;
    for catalog in (0..tables / (SCHEMAS_IN_CATALOG * TABLES_IN_SCHEMA)).map(|number| format!("area{number}")) {
        let (on, everyone) = (format!("ON CATALOG {catalog}"), "TO `account users`");
        writeln!(out, "CREATE CATALOG {catalog}; GRANT USE CATALOG {on} {everyone};")?;
        let columns = "FOR TABLES MATCH COLUMNS has_tag";
        writeln!(out, "CREATE POLICY redacted {on} COLUMN MASK main.default.redact {everyone} EXCEPT team102")?;
        writeln!(out, "  {columns}('pii') AS c ON COLUMN c;")?;
        writeln!(out, "CREATE POLICY local {on} ROW FILTER main.default.at_home {everyone}")?;
        writeln!(out, "  {columns}('land') AS c USING COLUMNS (c);")?;
        for number in 0..SCHEMAS_IN_CATALOG {
            schema(&format!("{catalog}.topic{number}"), &mut random, out)?;
        }
    }
    Ok(())
}

/// One team reads the whole schema, one is granted each table, and one has all privileges.
fn schema(name: &str, random: &mut fastrand::Rng, out: &mut impl Write) -> io::Result<()> {
    let [readers, guests, makers] = [(); 3].map(|()| format!("team{}", random.usize(100..GROUPS)));
    writeln!(out, "CREATE SCHEMA {name}; GRANT ALL PRIVILEGES ON SCHEMA {name} TO {makers};")?;
    writeln!(out, "GRANT USE SCHEMA, SELECT ON SCHEMA {name} TO {readers};")?;
    writeln!(out, "GRANT USE SCHEMA ON SCHEMA {name} TO {guests};")?;
    for number in 0..TABLES_IN_SCHEMA {
        let table = format!("{name}.t{number}");
        if number % 20 == 1 {
            writeln!(out, "CREATE VIEW {table} AS SELECT id, phone FROM {name}.t{};", number - 1)?;
            continue;
        }
        let others: String = (0..17).map(|place| format!(", c{place}_{} BIGINT", random.u32(..10_000))).collect();
        writeln!(out, "CREATE TABLE {table} (id BIGINT, phone STRING, land STRING{others}) COMMENT 'About {table}';")?;
        writeln!(out, "GRANT SELECT ON TABLE {table} TO {guests};")?;
        for (every, column, tag) in [(5, "phone", "pii"), (10, "land", "land")] {
            if number % every == 0 {
                writeln!(out, "SET TAG ON COLUMN {table}.{column} {tag};")?;
            }
        }
    }
    Ok(())
}

/// Writes an export of the audit log, in which each user reads 20 tables of the first 100,000 again and again.
pub fn write_audit_log(events: usize, out: &mut impl Write) -> io::Result<()> {
    let mut random = fastrand::Rng::with_seed(4);
    writeln!(out, "event_date,user_identity,action_name,request_params,response")?;
    for _ in 0..events {
        let (user, day) = (random.usize(..USERS), random.usize(1..=28));
        let table = (user * 97 + random.usize(..20)) % 100_000;
        let name = format!("area{}.topic{}.t{}", table / 5_000, table / 100 % 50, table % 100);
        write!(out, r#"2026-02-{day:02},"{{""email"":""user{user}@example.com""}}",getTable,"#)?;
        writeln!(out, r#""{{""full_name_arg"":""{name}""}}","{{""status_code"":200}}""#)?;
    }
    Ok(())
}
