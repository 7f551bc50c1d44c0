//! What the server prints: how to connect to it, and its log.

use std::io::{self, Write};
use std::net::SocketAddr;
use std::path::PathBuf;

use lakeward_catalog::PrincipalId;
use lakeward_server::{ACCOUNT_ID, LogEntry, WAREHOUSE_ID};
use serde_json::json;

use crate::palette::{Palette, style};
use crate::render::text::{printable, printable_keeping};

/// A longer text of a request is cut off in the log.
const LONGEST_LOGGED_TEXT: usize = 1000;

/// What a client needs in order to connect.
pub struct Connection {
    pub address: SocketAddr,
    pub token: String,
    pub certificate: PathBuf,
}

impl Connection {
    /// The link that opens the explorer, signed in as the admin.
    pub fn explorer_link(&self) -> String {
        lakeward_server::sign_in_link(self.address, &self.token)
    }

    pub fn json(&self) -> String {
        let url = format!("http://{}", self.address);
        json!({ "url": url, "token": self.token, "certificate": self.certificate.to_string_lossy() }).to_string() + "\n"
    }

    pub fn settings_to_paste(&self, palette: Palette) -> String {
        let Self { address, token, certificate } = self;
        let certificate = printable(&certificate.to_string_lossy()).replace('\'', r"'\''");
        let (url, path) = (format!("http://{address}"), format!("/sql/1.0/warehouses/{WAREHOUSE_ID}"));
        let [explorer, sdk, connector, dbt, terraform, others] = [
            "Explorer, in a browser",
            "Databricks SDK",
            "SQL connector",
            "dbt, in profiles.yml",
            "Terraform",
            "A token for another user",
        ]
        .map(|title| palette.paint(style::BOLD, title));
        let (admin, link) = (PrincipalId::ADMIN_NAME, self.explorer_link());
        format!(
            r#"Lakeward is serving at {url}, and with TLS on the same port. Ctrl-C stops it.
The token below is that of {admin}.

{sdk}
  export DATABRICKS_HOST={url} DATABRICKS_AUTH_TYPE=pat DATABRICKS_TOKEN={token}

{connector}
  sql.connect("{address}", "{path}", "{token}",
              _connection_uri="{url}{path}", enable_telemetry=False)

{dbt}
  type: databricks
  host: "{address}"
  http_path: {path}
  token: "{token}"
  catalog: main
  schema: default
  connection_parameters:
    _connection_uri: "{url}{path}"
    enable_telemetry: false
  # and in the shell: export REQUESTS_CA_BUNDLE='{certificate}'

{terraform}
  provider "databricks" {{
    host  = "{url}"
    token = "{token}"
  }}
  # warehouse_id = "{WAREHOUSE_ID}", and for account groups, account_id = "{ACCOUNT_ID}"

{others}
  curl {url}/api/lakeward/tokens -H 'Authorization: Bearer {token}' \
    -d '{{"principal": "ann@example.com"}}'

{explorer}
  {link}

"#
        )
    }
}

/// Writes each entry to standard error: a line for the request, and then any error with its hint.
pub fn logger(palette: Palette, only_errors: bool) -> impl Fn(&LogEntry) + Send + Sync {
    move |&LogEntry { user, request, status, elapsed, error }| {
        if only_errors && error.is_none() {
            return;
        }
        let cut = |text: &str| text[..text.floor_char_boundary(LONGEST_LOGGED_TEXT)].to_string();
        let status = status.map_or("---".to_string(), |status| status.to_string());
        let mut text = format!(
            "{} {} {} {} {}\n",
            palette.paint(style::DIM, &crate::setup::now().format("%H:%M:%S").to_string()),
            palette.paint(if error.is_some() { style::ERROR } else { style::SUCCESS }, &status),
            printable(user.unwrap_or("-")),
            printable(&cut(request)),
            palette.paint(style::DIM, &format!("{:.1} ms", elapsed.as_secs_f64() * 1000.0)),
        );
        if let Some(error) = error {
            text += &format!("  [{}] {}\n", error.class.name, printable(&cut(&error.message)));
            for line in printable_keeping(&cut(error.hint.as_deref().unwrap_or_default()), &['\n']).lines() {
                text += &format!("  {} {line}\n", palette.paint(style::HINT, "hint:"));
            }
        }
        // The server keeps running if nobody reads its log.
        let _ = io::stderr().write_all(text.as_bytes());
    }
}
