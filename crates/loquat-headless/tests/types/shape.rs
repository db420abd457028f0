//! Reads TypeScript declarations off samples of JSON.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value};

use crate::samples::{ANY, TEXT};

/// Each declared type, the fields that hold it or a list of it, and its description.
const NAMES: &[(&str, &str, &str)] = &[
    ("AgentEvent", "", "An AG-UI event. What AG-UI lacks travels as `CUSTOM` events named `loquat.*`."),
    ("Context", "context", "A fact for the agent."),
    ("Diagnostic", "", "A fault in a stream that was read anyway. `event` counts from 1."),
    ("Interrupt", "interrupts", "A question that a run stopped for."),
    ("Message", "messages", "An AG-UI message."),
    ("Part", "content", "A piece of what a person or a tool said."),
    ("Protocol", "", "A wire format."),
    ("Resume", "resume", "The answer to an interrupt."),
    ("RunInput", "input", "What an agent is given to run on."),
    ("Source", "source", "Where the bytes of a file are."),
    ("StoredAttachment", "", "The durable identity of a stored file. It holds no URL."),
    ("Tool", "tools", "A tool that the client runs."),
    ("ToolCall", "toolCalls", "A call of a tool. Its arguments may never become valid JSON."),
    ("UnavailableAttachment", "", "What stands for a file that is lost."),
    ("Usage", "usage", "Tokens spent with one model. An absent count is unknown."),
];

/// The samples of each declared type.
#[derive(Default)]
pub struct Declarations(BTreeMap<&'static str, Vec<Value>>);

impl Declarations {
    /// Adds samples of a type, and those of the types within them.
    pub fn add(&mut self, name: &'static str, samples: Vec<Value>) {
        samples.iter().for_each(|sample| self.add_inner(sample));
        self.0.entry(name).or_default().extend(samples);
    }

    fn add_inner(&mut self, sample: &Value) {
        for (field, value) in sample.as_object().into_iter().flatten() {
            for item in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
                match name_of(field, item) {
                    Some(name) => self.add(name, vec![item.clone()]),
                    None => self.add_inner(item),
                }
            }
        }
    }

    pub fn write(&self) -> String {
        let mut out =
            String::from("// Generated from the Rust types by crates/loquat-headless/tests/types.\n");
        for (name, _, description) in NAMES {
            let choices = union("", &self.0[name].iter().collect::<Vec<_>>());
            let lead = if choices.len() > 1 { "\n  | " } else { " " };
            out += &format!("\n/** {description} */\nexport type {name} ={lead}{};\n", choices.join(lead));
        }
        out
    }
}

fn name_of(field: &str, value: &Value) -> Option<&'static str> {
    let named = NAMES.iter().find(|(_, holder, _)| !field.is_empty() && *holder == field);
    named.filter(|_| value.is_object() && value.get(ANY).is_none()).map(|(name, ..)| *name)
}

/// The types that the values of `field` have.
fn union(field: &str, values: &[&Value]) -> Vec<String> {
    let mut choices = BTreeSet::new();
    let (mut items, mut variants) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
    for value in values {
        let choice = match (value, name_of(field, value)) {
            (_, Some(name)) => name.into(),
            (Value::String(text), _) if text == ANY => return vec!["any".into()],
            (Value::String(text), _) if text == TEXT || text.is_empty() => "string".into(),
            (Value::String(literal), _) => format!("'{literal}'"),
            (Value::Number(_), _) => "number".into(),
            (Value::Bool(_), _) => "boolean".into(),
            (Value::Null, _) => "null".into(),
            (Value::Object(object), _) if object.contains_key(ANY) => "Record<string, any>".into(),
            (Value::Object(object), _) => {
                variants
                    .entry(object.get("type").or(object.get("role")).and_then(Value::as_str))
                    .or_default()
                    .push(object);
                continue;
            }
            (Value::Array(list), _) => {
                items.extend(list);
                continue;
            }
        };
        choices.insert(choice);
    }
    choices.extend((!items.is_empty()).then(|| format!("{}[]", union(field, &items).join(" | "))));
    choices.extend(variants.values().map(|samples| object(samples)));
    choices.into_iter().collect()
}

/// A field is optional if any sample lacks it.
fn object(samples: &[&Map<String, Value>]) -> String {
    let names: BTreeSet<_> = samples.iter().flat_map(|sample| sample.keys()).collect();
    let mut fields = Vec::from_iter(names.into_iter().map(|name| {
        let values: Vec<_> = samples.iter().filter_map(|sample| sample.get(name)).collect();
        let is_optional = values.len() < samples.len();
        let field =
            format!("{name}{}: {}", if is_optional { "?" } else { "" }, union(name, &values).join(" | "));
        (is_optional, !matches!(name.as_str(), "type" | "role" | "kind"), field)
    }));
    fields.sort();
    format!("{{ {} }}", Vec::from_iter(fields.into_iter().map(|(.., field)| field)).join("; "))
}
