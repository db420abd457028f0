//! The formats, and how each is known.

use crate::json::Json;
use crate::out::Out;
use crate::{acp, claude, codex, gemini, runner};

/// Turns the records of one format into messages.
pub(crate) trait Dialect: Clone + Default {
    /// Whether `record` can be of this format alone.
    fn is_sign(record: Json) -> bool;

    fn record(&mut self, record: Json, out: &mut Out);

    /// Gives out what it was holding back for the lines to come.
    fn finish(&mut self, _: &mut Out) {}

    /// How many bytes that is.
    fn held(&self) -> usize {
        0
    }
}

macro_rules! formats {
    ($($(#[$doc:meta])* $variant:ident => $reader:ty, $agent:expr;)*) => {
        /// What wrote a log.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Format {
            $($(#[$doc])* $variant,)*
        }

        #[derive(Clone)]
        pub(crate) enum Reader {
            $($variant($reader),)*
        }

        impl Format {
            pub(crate) fn of(record: Json) -> Option<Self> {
                None$(.or_else(|| <$reader>::is_sign(record).then_some(Self::$variant)))*
            }

            pub(crate) fn agent(self) -> Option<&'static str> {
                match self { $(Self::$variant => $agent,)* }
            }

            pub(crate) fn reader(self) -> Reader {
                match self { $(Self::$variant => Reader::$variant(Default::default()),)* }
            }
        }

        impl Reader {
            pub fn record(&mut self, record: Json, out: &mut Out) {
                match self { $(Self::$variant(reader) => reader.record(record, out),)* }
            }

            pub fn finish(&mut self, out: &mut Out) {
                match self { $(Self::$variant(reader) => reader.finish(out),)* }
            }

            #[cfg_attr(target_family = "wasm", expect(dead_code))]
            pub fn held(&self) -> usize {
                match self { $(Self::$variant(reader) => reader.held(),)* }
            }
        }
    };
}

formats! {
    /// A stored session of Claude Code, or its `stream-json`.
    Claude => claude::Claude, Some("Claude Code");
    /// A rollout of Codex, with or without envelopes.
    Codex => codex::Rollout, Some("Codex");
    /// What `codex exec --json` prints.
    CodexExec => codex::Exec, Some("Codex");
    /// A stored chat of Gemini CLI, as lines or as one document.
    Gemini => gemini::Chat, Some("Gemini CLI");
    /// Gemini CLI's `stream-json`.
    GeminiStream => gemini::Stream, Some("Gemini CLI");
    /// The JSON-RPC messages of the Agent Client Protocol.
    Acp => acp::Acp, None;
    /// A runner's raw evidence: output lines, runs, tokens, screenshots and commits.
    Evidence => runner::Evidence, None;
    /// A host's own list of conversation events.
    Events => runner::Events, None;
}

impl Format {
    pub(crate) fn has_card(self) -> bool {
        self != Self::Events
    }
}
