//! What a host's options say about the next run. They are read anew for each one.

use loquat_core::{Cancel, Failure, FailureKind, Rules};
use loquat_wire::Protocol;
use wasm_bindgen::JsValue;

use crate::js;

pub(crate) struct Settings {
    /// The element, or the object given to `createStore`.
    pub options: JsValue,
    /// The host's own transport, if it has one.
    pub transport: Option<JsValue>,
    /// Without one, an endpoint speaks AG-UI and a transport's frames are known by their content.
    pub protocol: Option<Protocol>,
}

impl Settings {
    pub fn read(options: &JsValue) -> Result<Self, Failure> {
        let transport = transport_of(options);
        let named = |of: &JsValue| js::get(of, "protocol").as_string().filter(|name| !name.is_empty());
        let protocol = match transport.as_ref().and_then(named).or_else(|| named(options)) {
            None => None,
            Some(name) => Some(Protocol::from_name(name.trim()).ok_or_else(|| {
                let names: Vec<_> = Protocol::ALL.iter().map(|protocol| protocol.name()).collect();
                Failure::new(
                    FailureKind::Setup,
                    ["The protocol attribute must be one of: ", &names.join(", ")].concat(),
                )
            })?),
        };
        Ok(Self { options: options.clone(), transport, protocol })
    }

    pub fn can_branch(&self) -> bool {
        match &self.transport {
            Some(transport) => declares(transport, "branches"),
            None => self.protocol != Some(Protocol::AgentKit) && js::get(&self.options, "memory") != "agent",
        }
    }

    pub fn rules(&self, protocol: Protocol) -> Rules {
        let heartbeats = protocol.promises_heartbeats();
        let silence = match js::number(&js::get(&self.options, "silenceTimeout")) {
            Some(0.0) => u64::MAX,
            Some(millis @ 0.0..) => millis as u64,
            _ => heartbeats.unwrap_or(Rules::default().silence),
        };
        let declared = self.transport.as_ref().map(|transport| js::get(transport, "capabilities"));
        let can_ask =
            self.transport.as_ref().is_some_and(|transport| js::get(transport, "cancelTurn").is_function());
        let cancel =
            match js::get(declared.as_ref().unwrap_or(&self.options), "cancel").as_string().as_deref() {
                Some("server") if can_ask => Cancel::Server,
                Some("disconnect") => Cancel::Disconnect,
                None if declared.is_none() && protocol.stops_by_hanging_up() => Cancel::Disconnect,
                _ => Cancel::None,
            };
        Rules { silence, heartbeats: heartbeats.is_some(), cancel }
    }
}

pub(crate) fn declares(transport: &JsValue, capability: &str) -> bool {
    js::get(&js::get(transport, "capabilities"), capability).is_truthy()
}

/// Calls a method of a transport that has declared `capability`.
pub(crate) async fn ask(
    transport: &JsValue,
    capability: &str,
    method: &str,
    arguments: &[&JsValue],
) -> Result<JsValue, JsValue> {
    if !declares(transport, capability) {
        return Err(js::error(&["The transport does not declare ", capability, "."]));
    }
    if !js::get(transport, method).is_function() {
        return Err(js::error(&["The transport has no ", method, "()."]));
    }
    js::settled(js::call_method(transport, method, arguments)).await
}

pub(crate) fn transport_of(options: &JsValue) -> Option<JsValue> {
    Some(js::get(options, "transport")).filter(JsValue::is_object)
}
