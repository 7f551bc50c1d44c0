//! `lakeward serve`: how soon it is ready, how fast it answers beside minilake, and how it holds up under load.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use ureq::Agent;
use ureq::http::Request;

use crate::process::{Timing, median, report, time};

const MINILAKE: &str = "minilake==1.9.0";
const UC: &str = "/api/2.1/unity-catalog";
const CLIENTS: usize = 64;
const LOAD_TIME: Duration = Duration::from_secs(60);
const ENDLESS_QUERY: &str = "SELECT count(*) FROM range(1000000000000) WHERE id % 7 = 9";

/// A server's process, which ends when this is dropped.
pub struct Server {
    process: Child,
    url: String,
    pub token: String,
}

impl Drop for Server {
    fn drop(&mut self) {
        drop(self.process.kill().and_then(|()| self.process.wait()));
    }
}

/// One connection to a server.
pub struct Client<'a>(&'a Server, Agent);

impl Server {
    pub fn lakeward(program: &Path, arguments: &[&str]) -> Result<Self> {
        let mut command = Command::new(program);
        command.args(["serve", "--port", "0", "--format", "json"]).args(arguments);
        let (mut process, mut line) = (command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?, String::new());
        BufReader::new(process.stdout.take().context("no pipe")?).read_line(&mut line)?;
        let started: Value = serde_json::from_str(&line)?;
        let text = |key: &str| started[key].as_str().map(String::from).context("no address");
        Ok(Self { url: text("url")?, token: text("token")?, process })
    }

    /// Starts the program that `MINILAKE` names, or else one that it installs in the folder.
    fn minilake(folder: &Path) -> Result<Self> {
        let program = std::env::var_os("MINILAKE").map(PathBuf::from).map_or_else(|| install_minilake(folder), Ok)?;
        let port = TcpListener::bind("127.0.0.1:0")?.local_addr()?.port().to_string();
        let mut command = Command::new(program);
        command.args(["--host", "127.0.0.1", "--port", &port]).env("MINILAKE_NOTEBOOK", "0").current_dir(folder);
        let process = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        let (server, start) =
            (Self { process, url: format!("http://127.0.0.1:{port}"), token: "any".into() }, Instant::now());
        while server.client().call("GET", &format!("{UC}/catalogs"), &Value::Null).is_err() {
            ensure!(start.elapsed() < Duration::from_secs(120), "minilake did not start");
            thread::sleep(Duration::from_millis(10));
        }
        Ok(server)
    }

    pub fn client(&self) -> Client<'_> {
        Client(self, Agent::config_builder().proxy(None).build().into())
    }
}

fn install_minilake(folder: &Path) -> Result<PathBuf> {
    time(Command::new("python3").args(["-m", "venv"]).arg(folder.join("venv")))?;
    time(Command::new(folder.join("venv/bin/pip")).args(["install", "--quiet", MINILAKE]))?;
    Ok(folder.join("venv/bin/minilake"))
}

impl Client<'_> {
    /// The reply to a request that must succeed, with the time until its last byte.
    pub fn timed(&self, method: &str, path: &str, body: &Value) -> Result<(Vec<u8>, Duration)> {
        let request = Request::builder().method(method).uri(format!("{}{path}", self.0.url));
        let request = request.header("Authorization", format!("Bearer {}", self.0.token));
        let (request, start) = (request.header("Content-Type", "application/json"), Instant::now());
        let response =
            if body.is_null() { self.1.run(request.body(())?) } else { self.1.run(request.body(body.to_string())?) };
        Ok((response.with_context(|| format!("{method} {path}"))?.body_mut().read_to_vec()?, start.elapsed()))
    }

    pub fn call(&self, method: &str, path: &str, body: &Value) -> Result<Value> {
        Ok(serde_json::from_slice(&self.timed(method, path, body)?.0)?)
    }

    fn look_up(&self, table: &str) -> Result<Duration> {
        Ok(self.timed("GET", &format!("{UC}/tables/{table}"), &Value::Null)?.1)
    }

    /// Grants a privilege, or revokes it.
    fn grant(&self, table: &str, action: &str) -> Result<Duration> {
        let changes = json!({ "changes": [{ "principal": "account users", action: ["SELECT"] }] });
        Ok(self.timed("PATCH", &format!("{UC}/permissions/table/{table}"), &changes)?.1)
    }

    pub fn sql(&self, statement: &str, wait: &str) -> Result<Value> {
        self.call(
            "POST",
            "/api/2.0/sql/statements",
            &json!({ "warehouse_id": "any", "statement": statement, "wait_timeout": wait }),
        )
    }

    /// Makes the table `bench.sales.orders`. minilake takes a managed table through the API, which Databricks does not.
    fn create_table(&self, is_lakeward: bool) -> Result<()> {
        self.call("POST", &format!("{UC}/catalogs"), &json!({ "name": "bench" }))?;
        self.call("POST", &format!("{UC}/schemas"), &json!({ "catalog_name": "bench", "name": "sales" }))?;
        let names = Vec::from_iter((0..10).map(|position| format!("c{position}")));
        if is_lakeward {
            return self
                .sql(&format!("CREATE TABLE bench.sales.orders ({} STRING)", names.join(" STRING, ")), "50s")
                .map(drop);
        }
        let column = |(position, name)| json!({ "name": name, "type_text": "string", "type_name": "STRING", "position": position });
        let table = json!({
            "catalog_name": "bench", "schema_name": "sales", "name": "orders", "table_type": "MANAGED",
            "data_source_format": "DELTA", "columns": Vec::from_iter(names.iter().enumerate().map(column)),
        });
        self.call("POST", &format!("{UC}/tables"), &table).map(drop)
    }

    /// The median times of a lookup and of a grant, and of a request that does nothing.
    fn measure(&self) -> Result<[Timing; 3]> {
        let (table, mut actions) = ("bench.sales.orders", ["add", "remove"].into_iter().cycle());
        Ok([
            median(2001, || self.look_up(table))?,
            median(2001, || self.grant(table, actions.next().unwrap_or("add")))?,
            median(2001, || Ok(self.timed("GET", &format!("{UC}/current-metastore-assignment"), &Value::Null)?.1))?,
        ])
    }
}

/// Prints the rows for the server. The load is on the metastore that `company` makes.
pub fn measure(lakeward: &Path, folder: &Path, company: &Path) -> Result<()> {
    let ready = median(21, || {
        let start = Instant::now();
        let server = Server::lakeward(lakeward, &["--demo"])?;
        server.client().look_up("bookshop.sales.invoices").map(|_| start.elapsed())
    })?;
    let (theirs, start) = (folder.join("minilake"), Instant::now());
    std::fs::create_dir(&theirs)?;
    drop(Server::minilake(&theirs)?);
    let installed = start.elapsed();
    let minilake = Server::minilake(&theirs)?;
    report("`serve --demo`, from its start to its first answer", ready, "minilake", start.elapsed() - installed);

    let data = folder.join("data");
    let (in_memory, on_disk) =
        (Server::lakeward(lakeward, &[])?, Server::lakeward(lakeward, &["--data", &data.to_string_lossy()])?);
    let [theirs, ours, saved] =
        [(&minilake, false), (&in_memory, true), (&on_disk, true)].map(|(server, is_lakeward)| {
            server.client().create_table(is_lakeward).and_then(|()| server.client().measure())
        });
    let (theirs, ours, saved) = (theirs?, ours?, saved?);
    for (at, work) in
        ["A table lookup over REST", "A grant over REST", "A request with nothing to do"].iter().enumerate()
    {
        report(work, ours[at], "minilake", theirs[at]);
    }
    report("A table lookup with `--data`", saved[0], "in memory", ours[0]);
    report("A grant with `--data`", saved[1], "in memory", ours[1]);
    drop((minilake, in_memory, on_disk));
    load(&Server::lakeward(lakeward, &[&company.to_string_lossy()])?)
}

/// Measures a lookup beside a query that never ends, and then lets many clients work at once. Any error ends it.
fn load(server: &Server) -> Result<()> {
    let client = server.client();
    let query = "SELECT concat_ws('.', table_catalog, table_schema, table_name) FROM system.information_schema.tables \
        WHERE table_type = 'MANAGED' AND table_owner = current_user() ORDER BY hash(table_name, table_schema) LIMIT 5000";
    let listed = client.sql(query, "50s")?;
    let tables = Vec::from_iter(
        listed["result"]["data_array"].as_array().context("no tables")?.iter().filter_map(|row| row[0].as_str()),
    );
    let look_up = || client.look_up(tables[fastrand::usize(..tables.len())]);
    let alone = median(2001, look_up)?;
    let endless = client.sql(ENDLESS_QUERY, "0s")?;
    report("A table lookup in the company, beside an endless query", median(2001, look_up)?, "alone", alone);
    client.call(
        "POST",
        &format!("/api/2.0/sql/statements/{}/cancel", endless["statement_id"].as_str().context("no id")?),
        &json!({}),
    )?;

    let work = || -> Result<Vec<Duration>> {
        let (client, start, mut times) = (server.client(), Instant::now(), Vec::new());
        while start.elapsed() < LOAD_TIME {
            let (table, begun) = (tables[fastrand::usize(..tables.len())], Instant::now());
            match fastrand::usize(..10) {
                0 => drop(client.grant(table, if fastrand::bool() { "add" } else { "remove" })?),
                1 | 2 => {
                    let reply = client.sql(&format!("SELECT * FROM {table} LIMIT 5"), "50s")?;
                    ensure!(reply["status"]["state"] == "SUCCEEDED", "{table}: {}", reply["status"]);
                }
                3 | 4 => {
                    drop(client.timed("GET", &format!("{UC}/effective-permissions/table/{table}"), &Value::Null)?)
                }
                _ => drop(client.look_up(table)?),
            }
            times.push(begun.elapsed());
        }
        Ok(times)
    };
    let results = thread::scope(|scope| {
        let workers = Vec::from_iter((0..CLIENTS).map(|_| scope.spawn(work)));
        workers.into_iter().map(|worker| worker.join().ok().context("a client panicked")?).collect::<Result<Vec<_>>>()
    });
    let mut times = results?.concat();
    times.sort();
    let work = format!("{CLIENTS} clients for a minute: the 99th percentile of {} requests, none failed", times.len());
    report(&work, times[times.len() * 99 / 100], "the median", times[times.len() / 2]);
    Ok(())
}
