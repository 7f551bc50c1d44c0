//! The language model of `--model-url`: any endpoint that speaks OpenAI's chat completions.

use std::time::Duration;

use clap::{Args, value_parser};
use lakeward_engine::Database;
use lakeward_engine::typed::LanguageModel;
use serde_json::{Value, json};
use ureq::http::Uri;

use crate::error::CommandError;
use crate::http_client;

const KEY_VARIABLE: &str = "LAKEWARD_MODEL_KEY";
const LARGEST_REPLY: u64 = 1 << 20;
const MOST_TOKENS: u32 = 3000;

#[derive(Args)]
#[command(next_help_heading = "Drafted comments")]
pub struct ModelOptions {
    /// An OpenAI-compatible endpoint for DRAFT COMMENTS, such as http://localhost:11434/v1. Its key is read from LAKEWARD_MODEL_KEY
    #[arg(long, value_name = "URL", requires = "model", value_parser = parse_url)]
    model_url: Option<Uri>,

    /// The name of the model at that endpoint
    #[arg(long, value_name = "NAME", requires = "model_url")]
    model: Option<String>,

    /// Give up on one answer of the model after this long
    #[arg(long, value_name = "SECONDS", default_value_t = 60, requires = "model_url", value_parser = value_parser!(u64).range(1..=3600))]
    model_timeout: u64,
}

/// The address of an endpoint's chat completions, from its base or from that address itself.
fn parse_url(text: &str) -> Result<Uri, &'static str> {
    let (base, query) = text.split_at(text.find('?').unwrap_or(text.len()));
    let base = base.trim_end_matches('/');
    let ending =
        if base.ends_with("/chat/completions") || base.ends_with("/invocations") { "" } else { "/chat/completions" };
    let url = format!("{base}{ending}{query}").parse::<Uri>().ok();
    url.filter(|url| matches!(url.scheme_str(), Some("http" | "https")))
        .ok_or("expected a URL that starts with http:// or https://")
}

impl ModelOptions {
    /// Gives a database the model, if one is named.
    pub fn apply_to(&self, database: &Database) -> Result<(), CommandError> {
        let Some((url, name)) = self.model_url.clone().zip(self.model.clone()) else { return Ok(()) };
        let key = std::env::var(KEY_VARIABLE).ok().map(|key| key.trim().to_string()).filter(|key| !key.is_empty());
        let is_loopback = url.host().is_some_and(http_client::is_loopback);
        if key.is_some() && url.scheme_str() == Some("http") && !is_loopback {
            return Err(CommandError::Usage(format!(
                "{KEY_VARIABLE} would cross the network unencrypted; use an https URL"
            )));
        }
        let (agent, seconds) =
            (http_client::agent(Duration::from_secs(self.model_timeout), is_loopback), self.model_timeout);
        database.set_model(ChatModel { agent, url, name, key, seconds });
        Ok(())
    }
}

struct ChatModel {
    agent: ureq::Agent,
    url: Uri,
    name: String,
    key: Option<String>,
    seconds: u64,
}

impl ChatModel {
    /// The status and the text of the endpoint's reply.
    fn post(&self, body: &Value) -> Result<(u16, String), ureq::Error> {
        let request = self.agent.post(&self.url);
        let request =
            self.key.iter().fold(request, |request, key| request.header("Authorization", format!("Bearer {key}")));
        let mut response = request.send_json(body)?;
        Ok((response.status().as_u16(), response.body_mut().with_config().limit(LARGEST_REPLY).read_to_string()?))
    }
}

impl LanguageModel for ChatModel {
    fn name(&self) -> &str {
        &self.name
    }

    fn answer(&self, instructions: &str, question: &str, schema: &Value) -> Result<String, String> {
        let body = json!({
            "model": self.name, "max_tokens": MOST_TOKENS,
            "messages": [{ "role": "system", "content": instructions }, { "role": "user", "content": question }],
            "response_format": { "type": "json_schema", "json_schema": { "name": "comments", "schema": schema } },
        });
        let host = self.url.host().unwrap_or_default();
        let (status, text) = self.post(&body).map_err(|cause| match cause {
            ureq::Error::Timeout(_) => {
                format!("The model did not answer within {} s. --model-timeout gives it longer.", self.seconds)
            }
            ureq::Error::BodyExceedsLimit(_) => "The model's answer is far too long.".to_string(),
            cause => format!("The model at {host} cannot be reached: {cause}."),
        })?;
        let reply = serde_json::from_str::<Value>(&text).unwrap_or_default();
        match (status, reply["choices"][0]["message"]["content"].as_str()) {
            (200, Some(content)) => Ok(content.to_string()),
            (200, None) => Err(format!("The reply from {host} is no chat completion. Check --model-url.")),
            // Such a reply may quote the key.
            (401 | 403, _) => {
                Err(format!("The model's endpoint refused the key, with status {status}. Check {KEY_VARIABLE}."))
            }
            _ => {
                let cause = reply["error"]["message"].as_str().or(reply["message"].as_str()).unwrap_or(&text);
                let cause = self.key.iter().fold(cause.to_string(), |cause, key| cause.replace(key, "[REDACTED]"));
                Err(format!(
                    "The model's endpoint answered with status {status}: {}",
                    cause.chars().take(300).collect::<String>()
                ))
            }
        }
    }
}
