//! The reasoning that a provider wants back with a reply's calls.
//!
//! It travels through the client, so it has a closed shape: no part of it can become other content.

use genai::chat::{ContentPart, StreamEnd};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Api;

#[derive(Deserialize, Serialize)]
pub struct Echo {
    /// A signature holds only for the model that made it.
    model: String,
    thoughts: Vec<Thought>,
    /// Gemini's signature on the first call.
    pub call: Option<String>,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
enum Thought {
    Text(String),
    Signature(String),
    Redacted(String),
}

impl Echo {
    pub fn write(api: Api, model: &str, end: &StreamEnd, call: Option<String>) -> Option<String> {
        let thought = |part: &ContentPart| match part {
            ContentPart::ThoughtSignature(signature) if call.is_none() => {
                Some(Thought::Signature(signature.clone()))
            }
            ContentPart::ReasoningContent(text) => Some(Thought::Text(text.clone())),
            ContentPart::Custom(block) => Some(Thought::Redacted(block.data["data"].as_str()?.into())),
            _ => None,
        };
        let thoughts: Vec<_> = match api {
            Api::OpenAi => end.captured_reasoning_content.iter().cloned().map(Thought::Text).collect(),
            _ => {
                end.captured_content.iter().flat_map(|content| content.parts()).filter_map(thought).collect()
            }
        };
        let is_needed = !thoughts.is_empty() || call.is_some();
        is_needed.then(|| json!(Self { model: model.into(), thoughts, call }).to_string())
    }

    pub fn read(text: &str, model: &str) -> Option<Self> {
        serde_json::from_str(text).ok().filter(|echo: &Self| echo.model == model)
    }

    pub fn into_parts(self) -> impl Iterator<Item = ContentPart> {
        self.thoughts.into_iter().map(|thought| match thought {
            Thought::Text(text) => ContentPart::ReasoningContent(text),
            Thought::Signature(signature) => ContentPart::ThoughtSignature(signature),
            Thought::Redacted(data) => {
                ContentPart::from_custom(json!({ "type": "redacted_thinking", "data": data }), None)
            }
        })
    }
}
