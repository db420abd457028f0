//! Runs the host's tools for a turn's open calls, one after the other, and goes on with their results.

use std::rc::Weak;

use loquat_core::{Chat, DECLINED_CALL, Message, Millis, ToolCall};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::spawn_local;
use web_sys::AbortController;

use super::claim::{Claim, stand_back};
use super::{schema, tool, tool_rounds};
use crate::js;
use crate::link::Link;
use crate::store::Urgency;

/// Some providers refuse an empty result.
const NO_OUTPUT: &str = "ok";

struct Round {
    link: Weak<Link>,
    options: JsValue,
    thread_id: String,
    /// Each call, and whether the person declined it.
    calls: Vec<(ToolCall, bool)>,
    signal: JsValue,
    /// How many runs in a row will have followed from tools alone.
    number: u32,
}

pub(super) fn act(link: Weak<Link>, asked: bool) {
    let Some(own) = link.upgrade() else { return };
    let (store, options) = (own.store(), own.settings.options.clone());
    let chat = store.chat();
    let with_verdict = |call: &ToolCall| (call.clone(), chat.verdict_on(call) == Some(false));
    let calls: Vec<_> = chat.owed_calls().into_iter().map(with_verdict).collect();
    let number = if asked { 0 } else { chat.rounds().unwrap_or(0) + 1 };
    let are_fresh = chat.hosts_calls().into_iter().all(|call| chat.is_fresh(call));
    if !(asked || are_fresh) || number > tool_rounds(&options) {
        return command(&link, |chat, now| chat.rest(true, now));
    }
    let signal =
        AbortController::new().map(|controller| own.abort.get_or_init(|| controller).signal().into());
    let (thread_id, signal) = (chat.thread_id.clone(), signal.unwrap_or_default());
    spawn_local(Round { link, options, thread_id, calls, signal, number }.run(asked));
}

impl Round {
    async fn run(self, asked: bool) {
        let Some(claim) = Claim::take(&self.link, asked).await.inspect_err(js::report).ok().flatten() else {
            return stand_back(&self.link);
        };
        if let Some(on_stop) = self.link.upgrade().map(|link| claim.on_stop(&link.store())) {
            let _ = js::call_method(&self.signal, "addEventListener", &[&"abort".into(), &on_stop]);
        }
        for (call, is_declined) in &self.calls {
            if self.link.strong_count() == 0 {
                return;
            }
            let answers = |result: &&Message| result.tool_call_id() == Some(&call.id);
            let known = claim.results.borrow().iter().find(answers).cloned();
            let is_new = known.is_none();
            let result = match known {
                Some(result) => result,
                None if *is_declined => Message::result(js::uuid(), &call.id, Err(DECLINED_CALL)),
                None => Message::result(
                    js::uuid(),
                    &call.id,
                    self.call(call).await.as_deref().map_err(|why| &**why),
                ),
            };
            let mut given = Some(result.clone());
            command(&self.link, move |chat, _| given.take().into_iter().for_each(|result| chat.give(result)));
            if is_new {
                claim.keep(result).await;
            }
        }
        // An agent that has heard a no and ended its run has nothing more to be told.
        let is_all_declined = self.calls.iter().all(|(_, is_declined)| *is_declined);
        command(&self.link, move |chat, now| {
            if is_all_declined { chat.rest(true, now) } else { chat.go_on(self.number, now) }
        });
    }

    /// The output of a call, or what to tell the agent instead.
    async fn call(&self, call: &ToolCall) -> Result<String, String> {
        let entry = tool(&self.options, &call.name)
            .ok_or_else(|| ["There is no tool named ", &call.name, "."].concat())?;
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
