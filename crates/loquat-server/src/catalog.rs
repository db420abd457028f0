//! What a person may choose from, and what they chose.

use loquat_core::RunInput;
use serde_json::{Value, json};

/// What an agent offers in the composer.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Catalog {
    /// In the order in which they are shown.
    pub models: Vec<ModelOption>,
    /// The id of the model that the thread is on, if the agent keeps one for it.
    pub model: Option<String>,
    /// Likewise its reasoning level.
    pub thinking_level: Option<String>,
    /// Ways of working, such as asking before each edit.
    pub modes: Vec<ModeOption>,
    /// The id of the mode that the thread is in.
    pub mode: Option<String>,
    /// Slash commands. They reach the agent as the text of a message.
    pub commands: Vec<SlashCommand>,
}

/// A model in a [`Catalog`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModelOption {
    /// What comes back as [`Choice::model`].
    pub id: String,
    /// Shown in place of the id.
    pub label: Option<String>,
    /// It answers when no model is chosen.
    pub is_default: bool,
    /// If false, it is not shown.
    pub available: bool,
    /// Its reasoning levels, lowest first.
    pub thinking_levels: Vec<String>,
    /// The level that is selected with the model.
    pub default_thinking_level: Option<String>,
}

/// A mode in a [`Catalog`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ModeOption {
    /// What comes back as [`Choice::mode`].
    pub id: String,
    /// Its name for people.
    pub label: String,
    /// What it does.
    pub description: Option<String>,
}

/// A command in a [`Catalog`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SlashCommand {
    /// Without the slash.
    pub name: String,
    /// What it does.
    pub description: Option<String>,
}

/// What the person chose for a run. It comes from the client, so check it against the catalog.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Choice {
    /// `None` means the default.
    pub model: Option<String>,
    /// One of the model's reasoning levels.
    pub thinking_level: Option<String>,
    /// One of the modes.
    pub mode: Option<String>,
}

impl Catalog {
    /// Whether there is nothing to offer.
    pub fn is_empty(&self) -> bool {
        self.models.is_empty() && self.modes.is_empty() && self.commands.is_empty()
    }

    pub(crate) fn to_json(&self) -> Value {
        let mode = |mode: &ModeOption| {
            present(json!({ "id": mode.id, "label": mode.label, "description": mode.description }))
        };
        let command = |command: &SlashCommand| {
            present(json!({ "name": command.name, "description": command.description }))
        };
        let mut answer = present(json!({
            "model": self.model,
            "thinkingLevel": self.thinking_level,
            "modes": self.modes.iter().map(mode).collect::<Value>(),
            "mode": self.mode,
            "commands": self.commands.iter().map(command).collect::<Value>(),
        }));
        answer["catalog"] = self.models.iter().map(ModelOption::to_json).collect();
        answer
    }
}

impl ModelOption {
    /// An available model with no label and no reasoning levels.
    pub fn new(id: impl Into<String>) -> Self {
        Self { id: id.into(), ..Self::default() }
    }

    fn to_json(&self) -> Value {
        present(json!({
            "id": self.id,
            "label": self.label,
            "isDefault": self.is_default.then_some(true),
            "available": (!self.available).then_some(false),
            "thinkingLevels": self.thinking_levels,
            "defaultThinkingLevel": self.default_thinking_level,
        }))
    }
}

impl Default for ModelOption {
    fn default() -> Self {
        Self {
            id: String::new(),
            label: None,
            is_default: false,
            available: true,
            thinking_levels: Vec::new(),
            default_thinking_level: None,
        }
    }
}

impl Choice {
    /// Reads `forwardedProps.loquat`. An empty string is no choice.
    pub fn of(input: &RunInput) -> Self {
        let chosen = |name: &str| {
            let value = input.forwarded_props.as_ref()?["loquat"][name].as_str()?;
            (!value.is_empty()).then(|| value.to_owned())
        };
        Self { model: chosen("model"), thinking_level: chosen("thinkingLevel"), mode: chosen("mode") }
    }
}

/// Leaves out the fields that are null or an empty list.
fn present(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| !value.is_null() && !value.as_array().is_some_and(Vec::is_empty));
    }
    object
}
