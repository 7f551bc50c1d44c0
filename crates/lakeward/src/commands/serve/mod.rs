//! `lakeward serve`: sets up a metastore, and serves it to browsers and to Databricks' own clients.

mod output;

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use lakeward_engine::Database;
use lakeward_server::{DataFolder, Server, Settings, create_admin_token};

use crate::console::Console;
use crate::error::CommandError;
use crate::options::{OutputOptions, ScriptArguments, SessionOptions};
use crate::printer::Printer;
use crate::setup;
use crate::workload::Workload;
use output::Connection;

const CERTIFICATE_FILE: &str = "certificate.pem";

#[derive(Args)]
pub struct ServeArguments {
    #[command(flatten)]
    inputs: ScriptArguments,
    /// Open the explorer in a browser, signed in as the admin
    #[arg(long)]
    open: bool,

    /// The port, for both plain HTTP and TLS; 0 picks a free one
    #[arg(long, value_name = "N", default_value_t = 8642)]
    port: u16,
    /// Keep everything in this folder. Scripts and set-up run only while it is new
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// The admin's token, in place of a random one
    #[arg(long, value_parser = parse_token)]
    token: Option<String>,
    /// The address to listen on. Any other than loopback lets other machines connect
    #[arg(long, value_name = "ADDRESS", default_value_t = Ipv4Addr::LOCALHOST.into())]
    listen: IpAddr,
    /// A name that clients may call the server by, besides localhost and its address; repeatable
    #[arg(long = "allow-host", value_name = "NAME")]
    host_names: Vec<String>,
    /// How the address and the token are printed
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: StartFormat,
    /// Log only what is refused or fails
    #[arg(long)]
    quiet: bool,
    #[command(flatten)]
    session: SessionOptions,

    #[command(flatten)]
    model: crate::model::ModelOptions,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum StartFormat {
    /// The settings to paste for each client
    #[default]
    Text,
    /// One line, with url, token and certificate
    Json,
}

fn parse_token(text: &str) -> Result<String, &'static str> {
    match !text.is_empty()
        && text.chars().all(|character| character.is_ascii_alphanumeric() || "-._~+/=".contains(character))
    {
        true => Ok(text.to_string()),
        false => Err("expected letters, digits and any of - . _ ~ + / ="),
    }
}

/// Serves until the process is interrupted.
pub fn execute(arguments: &ServeArguments, console: &Console) -> Result<(), CommandError> {
    let printer = Printer::new(console, OutputOptions::default());
    let folder = arguments.data.as_deref().map(DataFolder::open).transpose().map_err(CommandError::outside_script)?;
    let database = database(arguments, folder.as_ref(), &printer)?;
    arguments.model.apply_to(&database)?;

    let (address, host_names) = (SocketAddr::new(arguments.listen, arguments.port), arguments.host_names.clone());
    let log = Box::new(output::logger(console.stderr_palette(), arguments.quiet));
    let settings = Settings { address, host_names, admin_token: arguments.token.clone(), log };
    let cannot_serve = |cause: io::Error| {
        let hint = if cause.kind() == io::ErrorKind::AddrInUse { "\nhint: --port 0 picks a free port" } else { "" };
        CommandError::Usage(format!("cannot serve at {address}: {cause}{hint}"))
    };
    let server = Server::bind(database.clone(), settings).map_err(cannot_serve)?;
    folder.into_iter().try_for_each(|folder| folder.keep(&database)).map_err(CommandError::outside_script)?;
    let token = arguments
        .token
        .clone()
        .map_or_else(|| create_admin_token(&database), Ok)
        .map_err(CommandError::outside_script)?;

    let temporary = arguments.data.is_none().then(|| tempfile::Builder::new().prefix("lakeward-").tempdir());
    let temporary = temporary.transpose().map_err(cannot_serve)?;
    let place = arguments.data.as_deref().or(temporary.as_ref().map(|folder| folder.path())).unwrap_or(Path::new("."));
    let certificate = std::path::absolute(place.join(CERTIFICATE_FILE)).map_err(cannot_serve)?;
    std::fs::write(&certificate, server.certificate())
        .map_err(|cause| CommandError::Usage(format!("cannot write {}: {cause}", certificate.display())))?;

    if !arguments.listen.is_loopback() {
        printer.warning(&format!(
            "other machines can connect to {address}. Plain HTTP shows tokens and rows to the network, so use https, and \
             serve no real data"
        ))?;
    }
    let connection = Connection { address: reachable(server.address().map_err(cannot_serve)?), token, certificate };
    let greeting = match arguments.format {
        StartFormat::Text => connection.settings_to_paste(console.stdout_palette()),
        StartFormat::Json => connection.json(),
    };
    let ready = || {
        console.print(&greeting).and_then(|()| console.flush())?;
        match arguments.open.then(|| open::that_detached(connection.explorer_link())) {
            Some(Err(cause)) => {
                printer.warning(&format!("no browser could be opened ({cause}); open the link yourself"))
            }
            _ => Ok(()),
        }
    };
    server.run(ready).map_err(cannot_serve)
}

/// The database that the folder holds, or else a new one on which the set-up and the scripts have run.
fn database(
    arguments: &ServeArguments,
    folder: Option<&DataFolder>,
    printer: &Printer,
) -> Result<Database, CommandError> {
    let (given, named) = (&arguments.session, &arguments.inputs.0);
    let stored = folder.map(|folder| folder.load(setup::clock(given, setup::now))).transpose();
    if let Some(database) = stored.map_err(CommandError::outside_script)?.flatten() {
        if given.has_start() || given.workspace.is_some() || given.workspace_catalog || !named.is_empty() {
            printer.warning("the data folder has a metastore already, so no script or set-up was run")?;
        }
        return setup::mount_folders(&database, given).map(|()| database);
    }
    let read = if given.has_start() { Workload::of } else { Workload::of_or_settings };
    let Workload { inputs, options, .. } = read(named, given)?;
    Ok(setup::session_after(inputs, &options, printer)?.database().clone())
}

/// An address at which a client on this machine reaches a server that listens on this one.
fn reachable(address: SocketAddr) -> SocketAddr {
    let host = match address.ip() {
        IpAddr::V4(Ipv4Addr::UNSPECIFIED) => Ipv4Addr::LOCALHOST.into(),
        IpAddr::V6(Ipv6Addr::UNSPECIFIED) => Ipv6Addr::LOCALHOST.into(),
        other => other,
    };
    SocketAddr::new(host, address.port())
}
