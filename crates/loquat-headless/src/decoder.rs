//! The bytes of a response in any format, as AG-UI events.

use loquat_core::RunInput;
use loquat_wire::{Collected, Decoder, Protocol, ag_ui};
use serde_json::Value;
use wasm_bindgen::prelude::*;

use crate::{describe, protocol_named};

/// How much is kept for a second reading while the format is unknown.
const MAX_UNDECIDED_BYTES: usize = 1 << 20;

/// Decodes one response, however its bytes are split.
#[wasm_bindgen]
pub struct StreamDecoder {
    decoder: Decoder,
    input: RunInput,
    /// All bytes so far, until they have shown their format.
    undecided: Option<Vec<u8>>,
    found: Collected,
}

#[wasm_bindgen]
impl StreamDecoder {
    /// With no `protocol`, the stream's first events decide. Ids that it lacks are made from `run_id`.
    ///
    /// # Errors
    /// There is no such protocol.
    #[wasm_bindgen(constructor)]
    pub fn new(protocol: Option<String>, run_id: String) -> Result<Self, String> {
        let named = protocol.as_deref().map(protocol_named).transpose()?;
        let input = RunInput { run_id, ..RunInput::default() };
        let decoder = Decoder::new(named.unwrap_or(Protocol::AgUi)).answering(&input);
        Ok(Self { decoder, input, undecided: named.is_none().then(Vec::new), found: Collected::default() })
    }

    /// Gives `{events, diagnostics}` for what `bytes` complete.
    pub fn push(&mut self, bytes: &[u8], is_last: bool) -> String {
        self.read(bytes, is_last);
        if let Some(mut seen) = self.undecided.take() {
            seen.extend_from_slice(bytes);
            if let Some(other) = self.decoder.other_protocol() {
                (self.decoder, self.found) =
                    (Decoder::new(other).answering(&self.input), Collected::default());
                self.read(&seen, is_last);
            } else if self.found.events.is_empty() && !is_last && seen.len() < MAX_UNDECIDED_BYTES {
                self.undecided = Some(seen);
                return r#"{"events":[],"diagnostics":[]}"#.into();
            }
        }
        let Collected { events, diagnostics } = std::mem::take(&mut self.found);
        let events: Vec<_> = events.iter().map(ag_ui::event_to_json).collect();
        let diagnostics: Value = diagnostics.iter().map(describe).collect();
        format!(r#"{{"events":[{}],"diagnostics":{diagnostics}}}"#, events.join(","))
    }

    fn read(&mut self, bytes: &[u8], is_last: bool) {
        self.decoder.push(bytes, &mut self.found);
        if is_last {
            self.decoder.finish(&mut self.found);
        }
    }
}
