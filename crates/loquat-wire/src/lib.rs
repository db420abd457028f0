//! Wire formats: SSE framing, and for each format a decoder, an encoder and a request body.
//!
//! Invariant: no DOM and no HTTP client. Decoding never fails: it keeps all that it can understand
//! and records a [`Diagnostic`] for the rest.
//!
//! ```
//! use loquat_wire::{Collected, Decoder, Protocol};
//!
//! let mut sink = Collected::default();
//! let mut decoder = Decoder::new(Protocol::AgUi);
//! decoder.push(br#"data: {"type":"RUN_STARTED","threadId":"t","#, &mut sink);
//! decoder.push(b"\"runId\":\"r\"}\n\n", &mut sink);
//! decoder.finish(&mut sink);
//! assert_eq!(sink.events.len(), 1);
//! ```

pub mod ag_ui;
mod decoder;
pub mod json;
mod long_snapshot;
mod merge;
#[cfg(not(target_family = "wasm"))]
pub mod recording;
mod repeat;
mod report;
mod sse;
mod surrogate;
#[cfg(not(target_family = "wasm"))]
mod verifier;

use loquat_core::{Diagnostic, Event, RunInput};

pub use decoder::{Collected, Decoder, Sink};
pub use sse::{HEARTBEAT, MAX_EVENT_BYTES};
#[cfg(not(target_family = "wasm"))]
pub use verifier::Verifier;

/// Matches rather than a table of functions, so that a build links only the directions that it uses.
macro_rules! formats {
    ($($(#[$attribute:meta])* $variant:ident => $module:ident,)*) => {
        /// A wire format.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub enum Protocol {
            $($(#[$attribute])* $variant,)*
        }

        impl Protocol {
            /// Every format.
            pub const ALL: &[Protocol] = &[$(Self::$variant),*];

            /// Its name in attributes, flags and routes.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $module::NAME,)* }
            }

            /// The JSON body of the POST that starts a run.
            pub fn request_body(self, input: &RunInput) -> String {
                match self { $(Self::$variant => $module::request_body(input),)* }
            }

            /// Reads the body of the POST that starts a run, or gives its first violation.
            pub fn parse_request(self, body: &[u8]) -> Result<RunInput, Diagnostic> {
                match self { $(Self::$variant => $module::parse_request(body),)* }
            }

            /// The format that an SSE event with this name and data belongs to.
            pub fn detect(name: &str, data: &str) -> Option<Self> {
                $(if $module::recognises(name, data) { return Some(Self::$variant); })*
                None
            }

            fn reader(self) -> Box<dyn decoder::Read + Send> {
                match self { $(Self::$variant => Box::<$module::Reader>::default(),)* }
            }

            fn writer(self) -> Box<dyn Write + Send + Sync> {
                match self { $(Self::$variant => Box::<$module::Writer>::default(),)* }
            }
        }
    };
}

formats! {
    /// AG-UI 1.0, and what 0.x servers send.
    #[default]
    AgUi => ag_ui,
}

impl Protocol {
    /// The format with this [name](Self::name), in any letter case.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|protocol| protocol.name().eq_ignore_ascii_case(name))
    }
}

/// The encoding half of a format.
trait Write {
    fn write(&mut self, event: &Event, out: &mut Vec<u8>);
}

/// Turns the events of one stream into the bytes of a response.
pub struct Encoder(Box<dyn Write + Send + Sync>);

impl Encoder {
    /// An encoder at the start of a stream.
    pub fn new(protocol: Protocol) -> Self {
        Self(protocol.writer())
    }

    /// Appends whole SSE events to `out`: none if the format has no use for `event`.
    pub fn encode(&mut self, event: &Event, out: &mut Vec<u8>) {
        self.0.write(event, out);
    }
}
