//! Runs the host's tools for a turn's open calls, one after the other, and goes on with their results.

use std::rc::Weak;

use loquat_core::{Chat, Message, Millis, ToolCall};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::spawn_local;
use web_sys::AbortController;

use super::claim::Claim;
use super::{is_hosts, schema, tool_rounds};
use crate::link::Link;
use crate::store::Urgency;
use crate::{Cue, js};

/// Some providers refuse an empty result.
const NO_OUTPUT: &str = "ok";

struct Round {
    link: Weak<Link>,
    tools: JsValue,
    thread_id: String,
    calls: Vec<ToolCall>,
    signal: JsValue,
    /// How many runs in a row will have followed from tools alone.
    number: u32,
}

pub(super) fn act(link: Weak<Link>, asked: bool) {
    let Some(own) = link.upgrade() else { return };
    let (store, options) = (own.store(), &own.settings.options);
    let (chat, tools) = (store.chat(), js::get(options, "tools"));
    let calls: Vec<ToolCall> = chat.open_calls().into_iter().cloned().collect();
    let number = if asked { 0 } else { chat.rounds().unwrap_or(0) + 1 };
    let mut runnable = calls.iter().filter(|call| is_hosts(&tools, call)).peekable();
    let may_run = runnable.peek().is_some() && (asked || runnable.all(|call| chat.is_fresh(call)));
    if !may_run || number > tool_rounds(options) {
        return command(&link, |chat, now| chat.rest(true, now));
    }
    let signal =
        AbortController::new().map(|controller| own.abort.get_or_init(|| controller).signal().into());
    let (thread_id, signal) = (chat.thread_id.clone(), signal.unwrap_or_default());
    spawn_local(Round { link, tools, thread_id, calls, signal, number }.run(asked));
}

impl Round {
    async fn run(self, asked: bool) {
        let Some(claim) = Claim::take(&self.link, asked).await.inspect_err(js::report).ok().flatten() else {
            return Link::later(&self.link, |link| {
                link.update(Urgency::Now, &mut |chat, now| chat.rest(false, now));
                // Whoever has the claim may have gone on already.
                link.store().cue(Cue::Shown);
            });
        };
        for call in &self.calls {
            if self.link.strong_count() == 0 {
                return;
            }
            let answers = |result: &&Message| result.tool_call_id() == Some(&call.id);
            let known = claim.results.borrow().iter().find(answers).cloned();
            let is_new = known.is_none();
            let result = match known {
                Some(result) => result,
                None => Message::result(
                    js::uuid(),
                    &call.id,
                    self.call(call).await.as_deref().map_err(|why| &**why),
                ),
            };
            let mut given = Some(result.clone());
            command(&self.link, move |chat, _| given.take().into_iter().for_each(|result| chat.give(result)));
            if is_new && !std::ptr::eq(call, &self.calls[self.calls.len() - 1]) {
                claim.keep(result).await;
            }
        }
        command(&self.link, move |chat, now| chat.go_on(self.number, now));
    }

    /// The output of a call, or what to tell the agent instead.
    async fn call(&self, call: &ToolCall) -> Result<String, String> {
        let entry = js::own(&self.tools, &call.name);
        if !is_hosts(&self.tools, call) {
            return Err(["There is no tool named ", &call.name, "."].concat());
        }
        let arguments = schema::arguments(&js::get(&entry, "parameters"), &call.arguments).await?;
        let terms = js::strings(&[("toolCallId", Some(&call.id)), ("threadId", Some(&self.thread_id))]);
        js::set(&terms, "signal", &self.signal);
        let output = js::settled(js::call_method(&entry, "handler", &[&arguments, &terms])).await;
        let text = output.and_then(|output| match output.is_string() {
            true => Ok(output),
            false => js_sys::JSON::stringify(&output).map(JsValue::from),
        });
        match text {
            Ok(text) => {
                Ok(text.as_string().filter(|text| !text.is_empty()).unwrap_or_else(|| NO_OUTPUT.into()))
            }
            Err(error) => {
                let reason = error.as_string().unwrap_or_else(|| js::text(&error, "message"));
                Err(if reason.is_empty() { "The tool failed.".into() } else { reason })
            }
        }
    }
}

fn command(link: &Weak<Link>, mut command: impl FnMut(&mut Chat, Millis) + 'static) {
    Link::later(link, move |link| link.update(Urgency::Now, &mut command));
}
