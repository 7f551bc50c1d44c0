//! The language model that drafts comments. The engine reaches no network, so its caller supplies one.

use serde_json::Value;

/// A model that answers a question in JSON.
pub trait LanguageModel: Send + Sync {
    /// Its name, to label its drafts with.
    fn name(&self) -> &str;

    /// The text of its answer, which should fit the JSON schema. An error is a sentence for the user.
    fn answer(&self, instructions: &str, question: &str, schema: &Value) -> Result<String, String>;
}
