//! One surface: its components by id, and its data model.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use crate::evaluate::{Evaluator, Scope};
use crate::problem::{Fault, Problem};
use crate::{Catalog, Host, MAX_BYTES, pointer, to_text};

/// How bindings and calls are spelt.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Dialect {
    V09,
    /// The drafts of 1.0, which have both spellings.
    Draft,
    V1,
}

impl Dialect {
    pub fn binding(self, value: &Value) -> Option<&Value> {
        self.marked(value, "@path").filter(|_| value.as_object().is_some_and(|fields| fields.len() == 1))
    }

    pub fn call(self, value: &Value) -> Option<&str> {
        self.marked(value, "@call")?.as_str()
    }

    fn marked<'a>(self, value: &'a Value, key: &str) -> Option<&'a Value> {
        value.get(key).or_else(|| value.get(&key[1..]).filter(|_| self != Self::V1))
    }
}

#[derive(Debug)]
pub(crate) struct Component {
    pub fields: Map<String, Value>,
    pub problems: Vec<Problem>,
    /// The first problem keeps it from being drawn.
    pub is_broken: bool,
}

/// What an agent has said of one surface so far.
#[derive(Debug)]
pub struct Surface {
    /// The agent's name for it.
    pub id: String,
    /// How many surfaces had this id before it.
    pub generation: usize,
    /// The data model.
    pub data: Value,
    /// The theme of v0.9.
    pub theme: Value,
    /// Whether the agent wants the data model with each action.
    pub sends_data: bool,
    /// The version, as the agent wrote it.
    pub version: String,
    pub(crate) dialect: Dialect,
    pub(crate) components: BTreeMap<String, Component>,
    /// How many messages have named each path of the data model.
    pub(crate) writes: BTreeMap<String, usize>,
}

/// What pressing a component does.
#[derive(Debug, PartialEq)]
pub enum Action {
    /// Tells the host or the agent.
    Event {
        /// The agent's name for it.
        name: String,
        /// An object, with its bindings resolved.
        context: Value,
        /// What the person says by it, or nothing.
        user_message: String,
    },
    /// Calls `openUrl` or one of the host's functions.
    Call {
        /// The function.
        name: String,
        /// An object, with its bindings resolved.
        arguments: Value,
    },
}

impl Surface {
    /// The path that the `value` of an input is bound to.
    pub fn binding(&self, id: &str, scope: &Scope) -> Option<String> {
        let path = self.dialect.binding(self.components.get(id)?.fields.get("value")?)?;
        pointer::absolute(&scope.path, path.as_str()?).ok()
    }

    /// The action of a component, as the data model is now.
    pub fn action(
        &self,
        id: &str,
        scope: &Scope,
        catalog: &Catalog,
        host: &dyn Host,
    ) -> Result<Action, Problem> {
        let action = self.components.get(id).and_then(|component| component.fields.get("action"));
        let mut evaluator = Evaluator::new(self, scope, catalog, host, MAX_BYTES);
        self.resolve_action(action.unwrap_or(&Value::Null), &mut evaluator)
            .map_err(|fault| self.problem(id, "action", fault))
    }

    pub(crate) fn resolve_action(&self, action: &Value, evaluator: &mut Evaluator) -> Result<Action, Fault> {
        let (event, call) = (&action["event"], &action["functionCall"]);
        if let Some(name) = self.dialect.call(call) {
            if name != "openUrl" && !evaluator.catalog.has_function(name) {
                return crate::functions::unknown(name);
            }
            return Ok(Action::Call { name: name.into(), arguments: evaluator.fields(&call["args"])? });
        }
        let Some(name) = event["name"].as_str() else {
            return Err(Fault("bad-property", "expected an event with a name".into()));
        };
        let user_message = to_text(&evaluator.resolve(&event["userMessage"])?);
        Ok(Action::Event { name: name.into(), context: evaluator.fields(&event["context"])?, user_message })
    }

    pub(crate) fn problem(&self, id: &str, property: &str, Fault(code, message): Fault) -> Problem {
        Problem::new(code, &self.id, &["components", id, property], &[&message])
    }
}
