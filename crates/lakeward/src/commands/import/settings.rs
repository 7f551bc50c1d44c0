//! Which workspace to read, and how to sign in, from the environment and the file that Databricks' own tools use.

use std::env;
use std::path::PathBuf;

use clap::Args;
use ini::Ini;
use ureq::http::Uri;

use crate::error::CommandError;

#[derive(Args)]
#[command(next_help_heading = "Workspace")]
pub struct WorkspaceOptions {
    /// Read this workspace, with DATABRICKS_TOKEN, or DATABRICKS_CLIENT_ID and DATABRICKS_CLIENT_SECRET, or its profile
    #[arg(long, value_name = "URL")]
    host: Option<String>,
    /// Read the workspace of this profile in ~/.databrickscfg
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    /// The SQL warehouse to query, which may start it. Without this, one that is running is used
    #[arg(long, value_name = "ID")]
    warehouse: Option<String>,
}

/// How to sign in. It has no `Debug`, so that it cannot be printed by accident.
pub enum Credentials {
    Token(String),
    OAuth { client_id: String, secret: String },
}

/// All that is needed to call a workspace.
pub struct Settings {
    pub host: Host,
    pub credentials: Credentials,
    pub warehouse: Option<String>,
}

/// The scheme, name and port of a workspace.
#[derive(Clone, PartialEq)]
pub struct Host {
    pub url: String,
    pub is_loopback: bool,
}

fn usage(message: impl Into<String>) -> CommandError {
    CommandError::Usage(message.into())
}

impl Host {
    /// Reads a URL as people copy it from a browser. It is never repeated in an error, since it may hold a password.
    fn parse(text: &str) -> Result<Self, CommandError> {
        let text = text.trim().to_lowercase();
        let uri = if text.contains("://") { text } else { format!("https://{text}") }.parse::<Uri>().ok();
        let parts = uri.as_ref().and_then(|uri| Some((uri.scheme_str()?, uri.authority()?)));
        let (scheme, authority) = parts
            .filter(|(_, authority)| !authority.as_str().contains('@'))
            .ok_or_else(|| usage("the host must be a URL such as https://my-workspace.cloud.databricks.com"))?;
        let is_loopback = crate::http_client::is_loopback(authority.host());
        match scheme == "https" || (scheme == "http" && is_loopback) {
            true => Ok(Self { url: format!("{scheme}://{authority}"), is_loopback }),
            false => Err(usage("the host must start with https://, so that the token is not sent in the clear")),
        }
    }
}

/// The keys of one profile, or the variables that stand for them.
struct Source {
    /// What to call it in a message.
    name: String,
    values: Vec<(String, String)>,
}

impl Source {
    fn environment() -> Self {
        let keys = ["host", "token", "client_id", "client_secret", "auth_type", "warehouse_id"];
        let values = keys
            .iter()
            .filter_map(|key| Some((key.to_string(), env::var(format!("DATABRICKS_{}", key.to_uppercase())).ok()?)));
        Self { name: "the environment".into(), values: values.collect() }
    }

    /// Every profile, with its name. There are none if the file does not exist.
    fn profiles() -> Result<Vec<(String, Self)>, CommandError> {
        let path = env::var_os("DATABRICKS_CONFIG_FILE")
            .map(PathBuf::from)
            .or_else(|| Some(dirs::home_dir()?.join(".databrickscfg")));
        let Some(path) = path.filter(|path| path.exists()) else { return Ok(Vec::new()) };
        let file = Ini::load_from_file_noescape(&path).map_err(|cause| match cause {
            ini::Error::Io(cause) => CommandError::unreadable(path.display(), cause),
            ini::Error::Parse(cause) => {
                usage(format!("{}:{}: expected [profile] or key = value", path.display(), cause.line))
            }
        })?;
        let profile = |(name, keys): (Option<&str>, &ini::Properties)| {
            let values = keys.iter().map(|(key, value)| (key.to_lowercase(), value.to_string())).collect();
            Some((name?.to_string(), Self { name: format!("the profile {}", name?), values }))
        };
        Ok(file.iter().filter_map(profile).collect())
    }

    fn get(&self, key: &str) -> Option<String> {
        self.values
            .iter()
            .find(|(name, _)| name == key)
            .map(|(_, value)| value.trim().to_string())
            .filter(|value| !value.is_empty())
    }

    fn host(&self) -> Result<Option<Host>, CommandError> {
        self.get("host").as_deref().map(Host::parse).transpose()
    }

    fn credentials(&self) -> Option<Credentials> {
        let token = self.get("token").filter(|_| self.get("auth_type").is_none_or(|kind| kind != "oauth-m2m"));
        let oauth =
            || Some(Credentials::OAuth { client_id: self.get("client_id")?, secret: self.get("client_secret")? });
        token.map(Credentials::Token).or_else(oauth)
    }
}

impl Settings {
    /// The settings for the workspace that the options name, if they name one. A secret that was set up for one host is
    /// never sent to another.
    pub fn of(options: &WorkspaceOptions) -> Result<Option<Self>, CommandError> {
        let given = options.host.as_deref().map(Host::parse).transpose()?;
        let (host, source) = match (&options.profile, given) {
            (None, None) if options.warehouse.is_some() => return Err(usage("--warehouse needs --host or --profile")),
            (None, None) => return Ok(None),
            (Some(name), given) => {
                let found = Source::profiles()?.into_iter().find(|(known, _)| known == name);
                let (_, profile) =
                    found.ok_or_else(|| usage(format!("there is no profile {name} in .databrickscfg")))?;
                match (profile.host()?, given) {
                    (Some(own), Some(given)) if own != given => {
                        return Err(usage(format!("{} is for {}, and not for {}", profile.name, own.url, given.url)));
                    }
                    (own, given) => {
                        (own.or(given).ok_or_else(|| usage(format!("{} has no host", profile.name)))?, profile)
                    }
                }
            }
            (None, Some(host)) => (host.clone(), Self::source_for(&host)?),
        };
        let credentials = source.credentials().ok_or_else(|| {
            usage(format!(
                "{} has no token, and no client_id with a client_secret\nhint: a sign-in through the browser is not used; \
                 put its access token in DATABRICKS_TOKEN, and pass --host",
                source.name
            ))
        })?;
        Ok(Some(Self {
            host,
            credentials,
            warehouse: options.warehouse.clone().or_else(|| source.get("warehouse_id")),
        }))
    }

    /// The environment, unless it is meant for another host, or else the first profile for this one.
    fn source_for(host: &Host) -> Result<Source, CommandError> {
        let environment = Source::environment();
        if environment.credentials().is_some() && environment.host()?.is_none_or(|own| own == *host) {
            return Ok(environment);
        }
        let mut profiles = Source::profiles()?.into_iter().map(|(_, profile)| profile);
        profiles.find(|profile| profile.host().is_ok_and(|own| own.as_ref() == Some(host))).ok_or_else(|| {
            usage(format!(
                "nothing says how to sign in to {}\nhint: set DATABRICKS_TOKEN, with no other DATABRICKS_HOST, or pass --profile",
                host.url
            ))
        })
    }
}
