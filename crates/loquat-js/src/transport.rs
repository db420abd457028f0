//! A transport of the host's own: it owns the network, and hands over frames.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use js_sys::JSON;
use loquat_core::{Failure, FailureKind, RunInput};
use loquat_wire::{Protocol, ag_ui};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::AbortController;

use crate::link::Link;
use crate::store::Urgency;
use crate::{js, refusal};

pub(crate) fn start(link: &Rc<Link>, transport: JsValue, mut input: RunInput) {
    link.expect(link.settings.protocol.unwrap_or_default(), &input, |_, _, _| {});
    let signal = AbortController::new().map(|controller| link.abort.get_or_init(|| controller).signal());
    // The request's own list would leave activities out.
    let messages = std::mem::take(&mut input.messages);
    let run = js::parse(&Protocol::AgUi.request_body(&input));
    js::set(&run, "messages", &js::parse(&ag_ui::messages_to_json(&messages)));
    input.messages = messages;
    // `{ text, attachmentAssetIds?, ...extras }`. This one body is in the main module, so that the
    // transport starts while its format loads.
    let turn = js::parse(&Protocol::AgentKit.request_body(&input));
    let undetected = link.settings.protocol.is_none().then_some(input);
    let link = Rc::downgrade(link);
    let on_frame = frame_receiver(link.clone(), undetected);

    spawn_local(async move {
        let Some(signal) = signal.ok().filter(|signal| !signal.aborted()) else { return };
        let streamed = js::call_method(&transport, "streamTurn", &[&turn, &on_frame, &signal, &run]);
        let failure = match js::settled(streamed).await {
            Ok(_) => Failure::new(FailureKind::CutOff, ""),
            Err(error) => failure_of(&error).await,
        };
        Link::later(&link, move |link| {
            let dropped = failure.kind == FailureKind::Unreachable && link.understood.get();
            link.fail(&Failure { kind: if dropped { FailureKind::CutOff } else { failure.kind }, ..failure });
        });
    });
}

/// Asks the server to stop. Only a `cancelTurn` that resolves confirms it.
pub(crate) fn cancel(link: &Rc<Link>) {
    let (transport, link) = (link.settings.transport.clone().unwrap_or_default(), Rc::downgrade(link));
    spawn_local(async move {
        let confirmed = js::settled(js::call_method(&transport, "cancelTurn", &[])).await.is_ok();
        Link::later(&link, move |link| {
            link.update(Urgency::Now, &mut |chat, now| chat.cancelled(confirmed, now))
        });
    });
}

/// The function that takes frames. With `undetected`, the first one decides the format.
fn frame_receiver(link: Weak<Link>, undetected: Option<RunInput>) -> JsValue {
    let undetected = RefCell::new(undetected);
    let receive = move |frame: JsValue| {
        // Copied at once, since the host may go on to change it.
        let text = JSON::stringify(&frame).inspect_err(js::report).ok().and_then(|text| text.as_string());
        if let Some((text, input)) = text.as_ref().and_then(|text| Some((text, undetected.take()?))) {
            let name = js::get(&frame, "type").as_string().unwrap_or_default();
            let found = Protocol::detect(&name, text).or_else(|| Protocol::detect("", text));
            Link::later(&link, move |link| {
                link.expect(found.unwrap_or(Protocol::AgentKit), &input, |_, _, _| {})
            });
        }
        Link::later(&link, move |link| {
            link.receive(Urgency::Paced, &mut |decoder, sink| {
                text.iter().for_each(|text| decoder.push_frame(None, text, sink));
            });
        });
    };
    Closure::<dyn Fn(JsValue)>::new(receive).into_js_value()
}

/// A transport refuses by rejecting with the server's `Response`, or with an error.
pub(crate) async fn failure_of(error: &JsValue) -> Failure {
    let status = js::get(error, "status").as_f64().filter(|_| js::get(error, "text").is_function());
    let Some(status) = status else { return refusal::of_error(error, FailureKind::Unreachable) };
    let body = js::settled(js::call_method(error, "text", &[])).await.ok().and_then(|body| body.as_string());
    let retry_after =
        js::call_method(&js::get(error, "headers"), "get", &[&"retry-after".into()]).unwrap_or_default();
    refusal::of_response(status as u16, &retry_after, &body.unwrap_or_default())
}
