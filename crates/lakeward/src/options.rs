//! The groups of command-line options that several commands share.

use std::path::PathBuf;
use std::time::Duration;

use chrono::{DateTime, Datelike, NaiveDate, NaiveTime};
use clap::{Arg, ArgAction, ArgMatches, Args, FromArgMatches, value_parser};
use lakeward_project::Input;
use lakeward_python::PythonSettings;
use lakeward_review::SensitiveTags;
use lakeward_types::Timestamp;

use crate::render::Format;

/// The options that set up the metastore and the user before the first script runs.
#[derive(Args, Clone)]
#[command(next_help_heading = "Metastore")]
pub struct SessionOptions {
    /// Start from a small bookshop
    #[arg(long)]
    pub demo: bool,
    /// Run this first, silently, as the admin; repeatable
    #[arg(long, value_name = "FILE")]
    pub init: Vec<PathBuf>,
    /// The user, service principal or group that runs the scripts
    #[arg(long = "as", value_name = "PRINCIPAL")]
    pub principal: Option<String>,
    /// The name or id of the workspace that the scripts run in, for workspace bindings
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub workspace: Option<String>,
    /// Start in the catalog `workspace`, with the grants that Databricks gives a new workspace
    #[arg(long)]
    pub workspace_catalog: bool,
    /// Create, and list, the principals and objects that a script uses but does not create
    #[arg(long)]
    pub assume_missing: bool,
    /// The value of ${NAME}, $NAME and :NAME; repeatable
    #[arg(long = "var", value_name = "NAME=VALUE", value_parser = parse_name_and_value)]
    pub variables: Vec<(String, String)>,
    /// The environment: one in lakeward.toml, a bundle's target, or the name of a .tfvars file
    #[arg(long = "env", value_name = "NAME")]
    pub environment: Option<String>,
    /// Start the clock here (UTC); it then ticks one second a statement
    #[arg(long, value_name = "TIMESTAMP", value_parser = parse_timestamp)]
    pub now: Option<Timestamp>,
    /// Show a local folder, read-only, at a cloud URL or a /Volumes/... path; repeatable
    #[arg(long = "mount", value_name = "URL=DIR", value_parser = parse_name_and_value)]
    pub mounts: Vec<(String, String)>,
    /// Run Python cells, notebooks and scripts too. Use it only on code that you trust
    #[arg(long)]
    pub python: bool,
    /// Stop a Python cell after this long
    #[arg(long, value_name = "SECONDS", default_value_t = 120, requires = "python", value_parser = value_parser!(u64).range(1..=86_400))]
    pub python_timeout: u64,
    /// What runs as set-up: a project's set-up files, and then those of `--init`. A `Workload` fills it in.
    #[arg(skip)]
    pub setup: Vec<Input>,
}

impl SessionOptions {
    /// How Python is to run, if it is.
    pub fn python_settings(&self) -> Option<PythonSettings> {
        self.python.then(|| PythonSettings { time_limit: Duration::from_secs(self.python_timeout), is_compared: false })
    }

    /// Whether `--demo` or `--init` says what the metastore starts with.
    pub fn has_start(&self) -> bool {
        self.demo || !self.init.is_empty()
    }
}

#[derive(Args, Clone, Copy, Default)]
#[command(next_help_heading = "Output")]
pub struct OutputOptions {
    /// How results are written
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
    /// Print each statement before its result
    #[arg(long)]
    pub echo: bool,
    /// Print no OK
    #[arg(long)]
    pub quiet: bool,
}

#[derive(Args)]
pub struct SensitivityOptions {
    /// A tag that marks sensitive data, besides pii and class.*: KEY, PREFIX* or KEY=VALUE; repeatable
    #[arg(long = "sensitive-tag", value_name = "TAG")]
    patterns: Vec<String>,
}

impl SensitivityOptions {
    /// The built-in sensitive tags, together with those of the command line and the settings.
    pub fn tags(&self, of_settings: &[String]) -> SensitiveTags {
        SensitiveTags::with(&[&self.patterns, of_settings].concat())
    }
}

/// The files, `-f` and `-c` arguments, in command-line order. It is parsed manually because a derived parser would lose
/// that order.
pub struct ScriptArguments(pub Vec<Input>);

impl Args for ScriptArguments {
    fn augment_args(command: clap::Command) -> clap::Command {
        let file = |id| Arg::new(id).value_name("FILE").action(ArgAction::Append).value_parser(value_parser!(PathBuf));
        let sql = Arg::new("sql").value_name("SQL").action(ArgAction::Append).allow_hyphen_values(true);
        command
            .arg(
                file("scripts")
                    .help("SQL scripts, notebooks (.sql, .py, .ipynb, .dbc) or folders; - is standard input"),
            )
            .arg(sql.short('c').visible_short_alias('e').help("Run this SQL; repeatable"))
            .arg(file("files").short('f').help("Run this file; repeatable"))
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for ScriptArguments {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let indices = |id| matches.indices_of(id).into_iter().flatten();
        let files =
            |id| indices(id).zip(matches.get_many::<PathBuf>(id).into_iter().flatten().map(Input::from_argument));
        let inline = matches.get_many::<String>("sql").into_iter().flatten().map(|sql| Input::text("<command>", sql));
        let mut inputs: Vec<_> = files("scripts").chain(files("files")).chain(indices("sql").zip(inline)).collect();
        inputs.sort_by_key(|(index, _)| *index);
        Ok(Self(inputs.into_iter().map(|(_, input)| input).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

fn parse_name_and_value(text: &str) -> Result<(String, String), &'static str> {
    match text.split_once('=') {
        Some((name, value)) if !name.trim().is_empty() => Ok((name.trim().to_string(), value.to_string())),
        _ => Err("expected a name, then =, then a value"),
    }
}

/// Parses a date, with or without a time.
pub fn parse_timestamp(text: &str) -> Result<Timestamp, &'static str> {
    let text = text.trim().replacen(' ', "T", 1);
    text.parse::<Timestamp>()
        .or_else(|_| DateTime::parse_from_rfc3339(&text).map(|time| time.naive_utc()))
        .or_else(|_| Timestamp::parse_from_str(&text, "%Y-%m-%dT%H:%M"))
        .or_else(|_| text.parse::<NaiveDate>().map(|date| date.and_time(NaiveTime::MIN)))
        .ok()
        .filter(|time| (1000..=9999).contains(&time.year()))
        .ok_or("expected a year-month-day, with a time if you like: 2026-01-04 or '2026-01-04 10:14:02'")
}
