//! What there is to choose from, and what is chosen. No model or level is known here by name.

use loquat_js::js;
use wasm_bindgen::JsValue;

/// A host's `models`, or a server's answer.
#[derive(Clone, Default, PartialEq)]
pub struct Offer {
    pub clis: Vec<Item>,
    pub models: Vec<Item>,
    pub modes: Vec<Item>,
    /// What its giver says is chosen.
    pub given: Selection,
    pub error: String,
    pub is_loading: bool,
    pub is_disabled: bool,
}

#[derive(Clone, Default, PartialEq)]
pub struct Item {
    pub id: String,
    pub label: String,
    pub icon: String,
    pub description: String,
    pub is_default: bool,
    pub levels: Vec<String>,
    pub default_level: String,
}

/// An empty field is the default.
#[derive(Clone, Default, PartialEq)]
pub struct Selection {
    pub cli: String,
    pub model: String,
    pub level: String,
    pub mode: String,
}

impl Offer {
    pub fn read(source: &JsValue) -> Self {
        let items = |name| {
            let listed = js::items(&js::get(source, name));
            let available = listed.iter().filter(|item| js::get(item, "available") != false);
            available.map(Item::read).filter(|item| !item.id.is_empty()).collect()
        };
        Self {
            clis: items("cliOptions"),
            models: items("catalog"),
            modes: items("modes"),
            given: Selection::read(source),
            error: js::text(source, "error"),
            is_loading: js::get(source, "loading").is_truthy(),
            is_disabled: js::get(source, "disabled").is_truthy(),
        }
    }

    /// The entry of a model, which for no id is the default one.
    pub fn model(&self, id: &str) -> Option<&Item> {
        self.models.iter().find(|model| if id.is_empty() { model.is_default } else { model.id == id })
    }

    /// Drops from a selection what is no longer listed, unless the giver insists on it.
    pub fn fit(&self, selection: &mut Selection) {
        let is_stray = |id: &str, given: &str, items: &[Item]| id != given && find(items, id).is_none();
        if is_stray(&selection.mode, &self.given.mode, &self.modes) {
            selection.mode.clone_from(&self.given.mode);
        }
        if !selection.model.is_empty() && is_stray(&selection.model, &self.given.model, &self.models) {
            (selection.model, selection.level) = Default::default();
        }
        if let Some(model) =
            self.model(&selection.model).filter(|model| !model.levels.contains(&selection.level))
        {
            selection.level.clone_from(&model.default_level);
        }
    }
}

impl Item {
    fn read(item: &JsValue) -> Self {
        let levels: Vec<_> =
            js::items(&js::get(item, "thinkingLevels")).iter().filter_map(JsValue::as_string).collect();
        Self {
            id: js::text(item, "id"),
            label: js::text(item, "label"),
            icon: js::text(item, "icon"),
            description: js::text(item, "description"),
            is_default: js::get(item, "isDefault").is_truthy(),
            default_level: Some(js::text(item, "defaultThinkingLevel"))
                .filter(|level| levels.contains(level))
                .unwrap_or_default(),
            levels,
        }
    }

    pub fn name(&self) -> &str {
        if self.label.is_empty() { &self.id } else { &self.label }
    }
}

impl Selection {
    pub fn read(source: &JsValue) -> Self {
        let [cli, model, level, mode] =
            ["cliType", "model", "thinkingLevel", "mode"].map(|name| js::text(source, name));
        Self { cli, model, level, mode }
    }

    /// The `detail` of a commit.
    pub fn to_commit(&self) -> JsValue {
        let (cli, level) = (or_null(&self.cli), or_null(&self.level));
        js::object(&[("cliType", &cli), ("model", &self.model.as_str().into()), ("thinkingLevel", &level)])
    }
}

pub fn find<'a>(items: &'a [Item], id: &str) -> Option<&'a Item> {
    items.iter().find(|item| item.id == id)
}

pub fn filled(text: &str) -> Option<&str> {
    Some(text).filter(|text| !text.is_empty())
}

pub fn or_null(text: &str) -> JsValue {
    filled(text).map_or(JsValue::NULL, Into::into)
}

/// A model's id for the chip: no vendor, and `claude-opus-4-8-20260101` as "opus 4.8".
pub fn compact(id: &str) -> String {
    let name = id.split_once('/').and_then(|(_, rest)| filled(rest)).unwrap_or(id);
    let words = name.strip_prefix("claude-").unwrap_or_default().split('-');
    let is_number = |word: &&str| word.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    let (mut version, family): (Vec<_>, Vec<_>) = words.partition(is_number);
    version.retain(|number| number.len() < 8);
    match family[..] {
        [family] if !version.is_empty() => [family, " ", &version.join(".")].concat(),
        _ => name.into(),
    }
}
