//! The library's events as chunks.

use genai::chat::{ChatStreamEvent, StopReason, StreamEnd, ToolCall};
use loquat_core::Usage;
use serde_json::Value;

use super::Api;
use super::echo::Echo;
use super::request::own_name;
use crate::model::{Chunk, Finish};

pub struct Reading {
    api: Api,
    model: String,
    /// The id of each call, and how many bytes of its arguments have been passed on.
    calls: Vec<(String, usize)>,
    /// Gemini's signature on the first call.
    signature: Option<String>,
}

impl Reading {
    pub fn new(api: Api, model: &str) -> Self {
        Self { api, model: model.into(), calls: Vec::new(), signature: None }
    }

    pub fn read(&mut self, event: ChatStreamEvent) -> impl Iterator<Item = Chunk> + use<> {
        let mut calls = Vec::new();
        let last = match event {
            ChatStreamEvent::Chunk(chunk) => Some(Chunk::Text(chunk.content)),
            ChatStreamEvent::ReasoningChunk(chunk) => Some(Chunk::Reasoning(chunk.content)),
            ChatStreamEvent::ToolCallChunk(chunk) => {
                self.call(&chunk.tool_call, &mut calls);
                None
            }
            ChatStreamEvent::End(end) => {
                // Responses announces a call only with its first delta, and there may be none.
                for call in end.captured_tool_calls().into_iter().flatten() {
                    if self.calls.iter().all(|(id, _)| *id != call.call_id) {
                        self.call(call, &mut calls);
                    }
                }
                self.end(&end)
            }
            _ => None,
        };
        calls.into_iter().chain(last)
    }

    /// A streamed call holds all its arguments so far, as a string. Gemini's come whole, and their ids repeat.
    fn call(&mut self, call: &ToolCall, chunks: &mut Vec<Chunk>) {
        let known =
            self.calls.iter().rposition(|(id, _)| *id == call.call_id && call.fn_arguments.is_string());
        let index = known.unwrap_or_else(|| {
            if self.calls.is_empty() && self.api == Api::Gemini {
                self.signature = call.thought_signatures.iter().flatten().next().cloned();
            }
            chunks.push(Chunk::Call { id: call.call_id.clone(), name: own_name(&call.fn_name).into() });
            self.calls.push((call.call_id.clone(), 0));
            self.calls.len() - 1
        });
        let sent = &mut self.calls[index].1;
        let delta = match &call.fn_arguments {
            Value::String(so_far) => so_far.get(*sent..).unwrap_or_default().into(),
            Value::Null => String::new(),
            whole => whole.to_string(),
        };
        *sent += delta.len();
        chunks.push(Chunk::Arguments { index, delta });
    }

    fn end(&mut self, end: &StreamEnd) -> Option<Chunk> {
        let finish = match &end.captured_stop_reason {
            // For these two the library makes up an end when the connection closes.
            None if matches!(self.api, Api::Gemini | Api::OpenAiResponses) => return None,
            Some(StopReason::MaxTokens(_)) => Finish::Length,
            Some(StopReason::ContentFilter(reason)) => Finish::Stopped(reason.clone()),
            // Other servers have words of their own for a normal end, such as "eos".
            Some(StopReason::Other(reason)) if self.api == Api::Gemini || reason == "error" => {
                Finish::Stopped(reason.clone())
            }
            _ => Finish::Complete,
        };
        let count = |tokens: Option<i32>| tokens.and_then(|tokens| tokens.try_into().ok());
        let spent = end.captured_usage.clone().unwrap_or_default();
        let (read, written) = (
            spent.prompt_tokens_details.unwrap_or_default(),
            spent.completion_tokens_details.unwrap_or_default(),
        );
        let usage = Usage {
            provider: Api::NAMED.iter().find(|(_, api)| *api == self.api).map(|(name, _)| (*name).into()),
            model: Some(self.model.clone()),
            input: count(spent.prompt_tokens),
            output: count(spent.completion_tokens),
            total: count(spent.total_tokens),
            reasoning: count(written.reasoning_tokens),
            cached_input: count(read.cached_tokens),
            cache_write_input: count(read.cache_creation_tokens),
        };
        Some(Chunk::End {
            finish,
            usage,
            echo: Echo::write(self.api, &self.model, end, self.signature.take()),
        })
    }
}
