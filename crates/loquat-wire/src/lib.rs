//! Wire formats.
#![allow(missing_docs, unused_variables)]
use loquat_core::{Diagnostic, Event, RunInput};

/// An SSE comment that keeps an idle connection alive.
pub const HEARTBEAT: &[u8] = b": ping\n\n";
/// The most bytes that one event may have.
pub const MAX_EVENT_BYTES: usize = 32 << 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Protocol {
    #[default]
    AgUi,
}
impl Protocol {
    pub const ALL: &[Protocol] = &[Self::AgUi];
    pub fn name(self) -> &'static str { "ag-ui" }
    pub fn from_name(name: &str) -> Option<Self> { Self::ALL.iter().copied().find(|p| p.name() == name) }
    pub fn request_body(self, input: &RunInput) -> String { todo!() }
    pub fn parse_request(self, body: &[u8]) -> Result<RunInput, Diagnostic> { todo!() }
}
pub trait Sink {
    fn event(&mut self, event: Event);
    fn diagnostic(&mut self, diagnostic: Diagnostic);
    /// What follows comes from the wire event of this number, counted from 1.
    fn position(&mut self, number: usize) {}
}
/// A sink that keeps everything.
#[derive(Debug, Default, PartialEq)]
pub struct Collected {
    pub events: Vec<Event>,
    pub diagnostics: Vec<Diagnostic>,
}
impl Sink for Collected {
    fn event(&mut self, event: Event) { self.events.push(event) }
    fn diagnostic(&mut self, diagnostic: Diagnostic) { self.diagnostics.push(diagnostic) }
}
pub struct Decoder(());
impl Decoder {
    pub fn new(protocol: Protocol) -> Self { Self(()) }
    pub fn push(&mut self, bytes: &[u8], sink: &mut dyn Sink) { todo!() }
    pub fn finish(&mut self, sink: &mut dyn Sink) { todo!() }
}
pub struct Encoder(());
impl Encoder {
    pub fn new(protocol: Protocol) -> Self { Self(()) }
    pub fn encode(&mut self, event: &Event, out: &mut Vec<u8>) { todo!() }
}
pub mod ag_ui {
    use loquat_core::{Diagnostic, Event, Message};
    pub fn messages_to_json<'a>(messages: impl IntoIterator<Item = &'a Message>) -> String { todo!() }
    pub fn messages_from_json(json: &str) -> Result<Vec<Message>, Diagnostic> { todo!() }
    pub fn event_to_json(event: &Event) -> String { todo!() }
}
pub mod recording {
    /// The bytes are in no known format. Its `Display` is one line.
    #[derive(Debug)]
    pub struct UnknownFormat(&'static str);
    impl std::fmt::Display for UnknownFormat {
        fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result { f.write_str(self.0) }
    }
    impl std::error::Error for UnknownFormat {}
    pub fn decode(bytes: &[u8], sink: &mut dyn crate::Sink) -> Result<crate::Protocol, UnknownFormat> { todo!() }
}
