//! What a person or a host says to a turn that waits.

use std::rc::Rc;

use js_sys::Date;
use loquat_core::{CANCELLED_CALL, DECLINED_CALL, Interrupt, Message, Resume};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::spawn_local;

use super::Order;
use super::claim::Claim;
use crate::handle::to_value;
use crate::{Store, js, tasks};

const TOOL_ROUNDS: u32 = 20;

/// How many runs in a row may follow from the host's tools before a person must agree to more.
pub fn tool_rounds(options: &JsValue) -> u32 {
    js::number(&js::get(options, "maxToolRounds")).map_or(TOOL_ROUNDS, |rounds| rounds as u32)
}

/// Whether it is too late for any answer but a dismissal.
pub fn has_expired(interrupt: &Interrupt) -> bool {
    interrupt.expires_at.as_ref().is_some_and(|at| Date::parse(at) <= Date::now())
}

pub(super) fn obey(store: &Rc<Store>, order: Order) {
    match order {
        Order::Respond(id, payload) => match to_value(&payload) {
            Ok(payload) => respond(store, &id, &|asked| match payload.clone() {
                None => asked.dismissal(),
                payload => asked.answer(payload),
            }),
            Err(error) => js::report(&error),
        },
        Order::Verdict(id, approved, reason) => {
            respond(store, &id, &|asked| asked.verdict(approved, reason.as_string().as_deref()))
        }
        _ if store.unanswered().is_empty() => {}
        Order::Tools(true) => store.command(&mut |chat, now| chat.act(true, now)),
        Order::Tools(false) => cancel(store),
        Order::Recover => spawn_local(recover(store.clone())),
    }
}

fn respond(store: &Rc<Store>, id: &str, answer: &dyn Fn(&Interrupt) -> Resume) {
    let runs_unasked = tool_rounds(&store.options()) > 0;
    store.command(&mut |chat, now| {
        let Some(asked) = chat.interrupts().iter().find(|asked| asked.id == id) else { return };
        if !chat.respond(if has_expired(asked) { asked.dismissal() } else { answer(asked) }) {
            return;
        }
        // An interrupt that names no call may be about any of them.
        let are_apart = chat.interrupts().iter().all(|asked| asked.tool_call_id.is_some());
        match are_apart && runs_unasked && !chat.hosts_calls().is_empty() {
            true => chat.act(true, now),
            false => chat.go_on(0, now),
        }
    });
}

/// The agent is told, since it would otherwise wait for good.
fn cancel(store: &Rc<Store>) {
    store.command(&mut |chat, now| {
        let cancelled = |id: &str| Message::result(js::uuid(), id, Err(CANCELLED_CALL));
        let results: Vec<_> = chat.owed_calls().iter().map(|call| cancelled(&call.id)).collect();
        results.into_iter().for_each(|result| chat.give(result));
        chat.go_on(0, now);
    });
}

async fn recover(store: Rc<Store>) {
    let (thread, waiting) = (store.chat().thread_id.clone(), store.unanswered());
    let mut results = Claim::look(&store).await;
    results.retain(|result| waiting.iter().any(|id| result.tool_call_id() == Some(id)));
    tasks::run(move || {
        // With none left to run, nothing would offer to go on from results that the agent waits for.
        let is_settled = |result: &Message| matches!(result.error(), Some(CANCELLED_CALL | DECLINED_CALL));
        if (results.len() < waiting.len() || results.iter().any(is_settled))
            && store.chat().thread_id == thread
            && store.unanswered() == waiting
        {
            store.command(&mut |chat, _| results.drain(..).for_each(|result| chat.give(result)));
        }
    });
}
