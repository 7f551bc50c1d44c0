//! Builds Lakeward for release, measures it and each baseline, and prints Markdown tables. Linux only.
//!
//! `LAKEWARD_BENCH` may name some of the parts, with commas between them. `COMPANY` may name another script for the
//! parts `server` and `explorer`.

mod company;
mod decision;
mod explorer;
mod postgres;
mod process;
mod server;
mod versions;
mod workload;

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use tempfile::TempDir;

use crate::process::{Conversation, Timing, median, report, time, time_to_status};
use crate::workload::{Dialect, Workload};

/// As in Lakeward itself. Cedar gets it too.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Part = fn(&Bench) -> Result<()>;

const PARTS: [(&str, Part); 7] = [
    ("scripts", Bench::scripts),
    ("decisions", |_| decision::measure(&Workload::new(100_000))),
    ("company", Bench::company),
    ("audits", Bench::audits),
    ("server", |bench| server::measure(&bench.lakeward, bench.folder.path(), &bench.served_company()?)),
    ("million", Bench::million),
    ("explorer", |bench| explorer::measure(&bench.lakeward, &bench.served_company()?)),
];

const SMALL_QUESTIONS: [(&str, &str); 4] = [
    ("`SHOW GRANTS` on one table", "SHOW GRANTS ON TABLE area0.topic7.t40"),
    ("`EXPLAIN ACCESS` of a query", "EXPLAIN ACCESS FOR `user3@example.com` SELECT * FROM area0.topic7.t40"),
    ("`SHOW ACCESS` on one table", "SHOW ACCESS ON TABLE area0.topic7.t40"),
    (
        "One table's columns from `information_schema`",
        "SELECT column_name FROM system.information_schema.columns \
         WHERE table_catalog = 'area0' AND table_schema = 'topic7' AND table_name = 't40'",
    ),
];

const LARGE_QUESTIONS: [(&str, &str); 3] = [
    ("`information_schema.columns` with `LIMIT 5`", "SELECT * FROM system.information_schema.columns LIMIT 5"),
    (
        "The same with `lower(table_name) = ...`, which reads two million rows",
        "SELECT * FROM system.information_schema.columns WHERE lower(table_name) = 't40'",
    ),
    (
        "[Which groups read `pii` in the clear](reference/review.md#show-access-on-column)",
        "SELECT principal, table_name, column_name, route FROM system.lakeward.column_access \
         JOIN system.information_schema.column_tags USING (catalog_name, schema_name, table_name, column_name) \
         WHERE tag_name = 'pii' AND shown = 'clear' AND principal_type = 'GROUP' ORDER BY ALL",
    ),
];

/// The program that is measured, and a folder for its inputs.
struct Bench {
    lakeward: PathBuf,
    folder: TempDir,
}

fn main() -> Result<()> {
    let bench = Bench { lakeward: lakeward()?, folder: tempfile::tempdir()? };
    let wanted = std::env::var("LAKEWARD_BENCH").ok();
    println!("| Work | Lakeward | Baseline | Ratio |\n|---|---|---|---|");
    let mut parts = PARTS.into_iter().filter(|(name, _)| wanted.as_ref().is_none_or(|names| names.contains(name)));
    parts.try_for_each(|(_, measure)| measure(&bench))
}

/// The program named on the command line, or else a fresh release build.
fn lakeward() -> Result<PathBuf> {
    if let Some(path) = std::env::args_os().nth(1) {
        return Ok(path.into());
    }
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let mut build = Command::new(env!("CARGO"));
    anyhow::ensure!(
        build.args(["build", "--release", "--locked", "--target-dir", "target"]).current_dir(&root).status()?.success()
    );
    Ok(root.join("target/release/lakeward"))
}

impl Bench {
    /// Writes a file in the folder, and returns its path.
    fn file(&self, name: &str, write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) -> Result<String> {
        let path = self.folder.path().join(name);
        let mut file = BufWriter::new(File::create(&path)?);
        write(&mut file).and_then(|()| file.flush())?;
        Ok(path.to_string_lossy().into_owned())
    }

    fn text_file(&self, name: &str, text: &str) -> Result<String> {
        self.file(name, |out| out.write_all(text.as_bytes()))
    }

    fn company_of(&self, tables: usize) -> Result<String> {
        self.file(&format!("company-{tables}.sql"), |out| company::write(tables, out))
    }

    fn served_company(&self) -> Result<PathBuf> {
        Ok(std::env::var("COMPANY").or_else(|_| self.company_of(100_000))?.into())
    }

    fn run(&self, rounds: usize, arguments: &[&str]) -> Result<Timing> {
        median(rounds, || time(Command::new(&self.lakeward).args(arguments)))
    }

    /// A script beside PostgreSQL, the start of the program, and `--assume-missing`.
    fn scripts(&self) -> Result<()> {
        let script = |name, dialect| self.file(name, |out| Workload::new(10_000).write(dialect, out));
        let (ours, theirs) = (script("ours.sql", Dialect::Databricks)?, script("theirs.sql", Dialect::Postgres)?);
        let postgres = median(5, || postgres::run(theirs.as_ref()))?;
        report("Script of 10,000 narrow tables", self.run(21, &["--quiet", &ours])?, "PostgreSQL", postgres);
        let version = self.run(101, &["--version"])?;
        let grant = "GRANT SELECT ON CATALOG main TO `account users`";
        report("Start, one `GRANT`, exit", self.run(101, &["-c", grant])?, "`--version`", version);
        let query = "SELECT country_code, count(*) FROM bookshop.sales.subscribers GROUP BY ALL";
        let first_query = self.run(101, &["--demo", "-c", query])?;
        report("Start, load the demo, group a masked table, exit", first_query, "`--version`", version);
        let assume = |count: usize| {
            let known = (0..count).map(|number| format!("CREATE USER known{number}; CREATE VOLUME known{number};\n"));
            let missing =
                (0..count).map(|number| format!("GRANT READ VOLUME ON VOLUME lost{number} TO team{number};\n"));
            self.run(
                5,
                &[
                    "--quiet",
                    "--assume-missing",
                    &self.text_file("assume.sql", &String::from_iter(known.chain(missing)))?,
                ],
            )
        };
        report("`--assume-missing` of 8,000 names among 8,000 known", assume(4_000)?, "a tenth of both", assume(400)?);
        Ok(())
    }

    /// `check`, `diff` and large queries on a company of 100,000 tables.
    fn company(&self) -> Result<()> {
        let company = self.company_of(100_000)?;
        let load = self.run(3, &["--quiet", &company])?;
        report("`check` of the company", self.run(3, &["check", "--fail-on", "never", &company])?, "loading it", load);
        for (work, statement) in
            [("a catalog-wide grant", company::WIDE_GRANT), ("a rewritten mask", company::REWRITTEN_MASK)]
        {
            let mut gate = Command::new(&self.lakeward);
            gate.args([
                "diff",
                "--fail-on",
                "gain",
                "--init",
                &company,
                "--after",
                &self.text_file("change.sql", statement)?,
            ]);
            report(&format!("`diff` of {work} in it"), median(3, || time_to_status(&mut gate, 1))?, "loading it", load);
        }
        let mut loaded = Conversation::open(&self.lakeward, company.as_ref())?;
        loaded.ask(SMALL_QUESTIONS[0].1, 1)?;
        for (work, query) in LARGE_QUESTIONS {
            report(work, median(3, || loaded.ask(query, 1))?, "loading it", load);
        }
        loaded.close().map(drop)
    }

    fn audits(&self) -> Result<()> {
        let company = self.company_of(100_000)?;
        let load = self.run(3, &["--quiet", &company])?;
        for name in ["review.html", "review.xlsx"] {
            let output = self.text_file(name, "")?;
            let took = self.run(3, &["report", &company, "--output", &output])?;
            let megabytes = fs::metadata(&output)?.len() as f64 / 1e6;
            report(&format!("`report --output {name}` of the company, {megabytes:.1} MB"), took, "loading it", load);
        }
        let import =
            |events| self.run(3, &["import", &self.file("audit.csv", |out| company::write_audit_log(events, out))?]);
        report("`import` of a million audit events", import(1_000_000)?, "100,000 events", import(100_000)?);
        Ok(())
    }

    /// How time and memory grow, from a company of 100,000 tables to one of a million.
    fn million(&self) -> Result<()> {
        let (small, large) = (self.company_of(100_000)?, self.company_of(1_000_000)?);
        let [at_large, at_small] = [&large, &small].map(|script| self.run(3, &["--quiet", script]));
        report("Loading a company of 1,000,000 tables", at_large?, "100,000 tables", at_small?);
        let open = |script: &str| {
            let mut loaded = Conversation::open(&self.lakeward, script.as_ref())?;
            loaded.ask("SHOW GRANTS ON CATALOG main", 1).map(|_| loaded)
        };
        let (mut few, mut many) = (open(&small)?, open(&large)?);
        for (work, statement) in SMALL_QUESTIONS {
            let (at_many, at_few) = (median(51, || many.ask(statement, 50))?, median(51, || few.ask(statement, 50))?);
            report(&format!("{work}, among 1,000,000"), at_many, "among 100,000", at_few);
        }
        let peaks = [many.close()?, few.close()?];
        let [at_many, at_few] = [&large, &small].map(|script| process::completion(&self.lakeward, script.as_ref(), 51));
        report("Tab completion, among 1,000,000", at_many?, "among 100,000", at_few?);
        println!("\n| Script | Peak memory |\n|---|---|");
        println!("| A company of 1,000,000 tables | {} MiB |\n| One of 100,000 tables | {} MiB |", peaks[0], peaks[1]);
        for (work, script) in [
            ("1,000 one-row `UPDATE`s of a table of 100,000 rows", versions::one_row_updates()),
            ("A comment on each of a table's 10,000 columns, one at a time", versions::column_comments()),
        ] {
            println!("| {work} | {} MiB |", open(&self.text_file("versions.sql", &script)?)?.close()?);
        }
        Ok(())
    }
}
