//! The explorer's pages on a company, as the admin and as an ordinary user.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::process::{Timing, median};
use crate::server::Server;

/// In these, `@c`, `@s` and `@t` stand for a catalog, a schema and a masked table, and `@u` for one of its readers.
const PAGES: &str = "/ /explore/catalog/@c /explore/catalog/@c?tab=permissions /explore/catalog/@c?tab=policies \
    /explore/schema/@c/@s /explore/schema/@c/@s?tab=permissions /explore/table/@c/@s/@t \
    /explore/table/@c/@s/@t?tab=sample /explore/table/@c/@s/@t?tab=details /explore/table/@c/@s/@t?tab=permissions \
    /explore/table/@c/@s/@t?tab=policies /explore/table/@c/@s/@t?tab=lineage /explore/table/@c/@s/@t?form=grant \
    /parts/tree/schema/@c/@s /explore/governed-tag /explore/governed-tag/pii /discover /requests /changes /editor \
    /principals /principal?name=@u /principal?name=account+users";
const SEARCHES: &str =
    "/search?q=@t /search?q=id /search?q=nowhere /search?q=of+1+2 /search?q=tag:pii /search?q=type:view /search";
/// The parts that a page loads after it is shown, because they examine the whole metastore.
const PARTS: &str = "/parts/changes /parts/requests/1 /parts/audit/leaver?principal=@u \
    /parts/audit/compare?principal=@u&other=account+users /parts/audit";

/// Prints the slowest and the median page and search, and each part.
pub fn measure(lakeward: &Path, company: &Path) -> Result<()> {
    let mut server = Server::lakeward(lakeward, &[&company.to_string_lossy()])?;
    let first_row = |query: &str| -> Result<Vec<String>> {
        Ok(serde_json::from_value(server.client().sql(query, "50s")?["result"]["data_array"][0].clone())?)
    };
    let table =
        first_row("SELECT catalog_name, schema_name, table_name FROM system.information_schema.column_tags LIMIT 1")?;
    let name = table.join(".");
    let user = first_row(&format!(
        "SELECT principal FROM system.lakeward.access WHERE object = '{name}' AND privilege = 'SELECT' \
         AND principal_type = 'USER' AND principal <> current_user()"
    ))?
    .remove(0);
    first_row(&format!("REQUEST MODIFY ON TABLE {name} FOR `account users`"))?;
    server.client().sql(&format!("GRANT SELECT ON TABLE {name} TO `{user}`"), "50s")?;
    let token =
        server.client().call("POST", "/api/lakeward/tokens", &json!({ "principal": user }))?["token_value"].clone();
    let timings = |server: &Server, addresses: &str, rounds| -> Result<Vec<(Timing, String)>> {
        let (client, mut found) = (server.client(), Vec::new());
        for address in addresses.split_whitespace() {
            let filled =
                address.replace("@c", &table[0]).replace("@s", &table[1]).replace("@t", &table[2]).replace("@u", &user);
            found.push((median(rounds, || Ok(client.timed("GET", &filled, &Value::Null)?.1))?, filled));
        }
        found.sort_by_key(|(timing, _)| timing.median);
        Ok(found)
    };
    println!("\n| Request | Time |\n|---|---|");
    for (timing, address) in timings(&server, PARTS, 3)? {
        println!("| `{}`, which loads after its page | {timing} |", address.split('?').next().unwrap_or_default());
    }
    for who in ["the admin", "a user"] {
        for (what, addresses) in [("pages", PAGES), ("searches", SEARCHES)] {
            let all = timings(&server, addresses, 11)?;
            let (slowest, address) = all.last().context("no pages")?;
            println!("| The median of {} {what}, as {who} | {} |", all.len(), all[all.len() / 2].0);
            println!("| The slowest of them, `{address}` | {slowest} |");
        }
        server.token = token.as_str().context("no token")?.to_string();
    }
    Ok(())
}
