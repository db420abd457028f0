//! Plays one small turn out of sight, when a person first turns to a chat.
//!
//! Browsers compile each WebAssembly function and load each font on first use. Doing that while the
//! person types takes it out of the first answer.

use std::cell::Cell;
use std::rc::Rc;

use loquat_core::{Chat, Effect};
use loquat_js::js;
use loquat_wire::{Collected, Decoder, Protocol};

use super::plain;
use super::row::Row;
use crate::context::Context;
use crate::dom;
use crate::stack::{Sight, Stack};

const ANSWER: &[u8] = br###"data: {"type":"MESSAGES_SNAPSHOT","messages":[{"id":"q","role":"user","content":"a"}]}

data: {"type":"TEXT_MESSAGE_CONTENT","messageId":"a","delta":"## a\n**a** *a* `a` [a](a)\n- a\n\n|a|\n|-|\n|`a`|\n\n```\na\n```"}

"###;

thread_local! {
    static DONE: Cell<bool> = const { Cell::new(false) };
}

pub fn rehearse(context: &Rc<Context>) {
    if DONE.replace(true) {
        return;
    }
    let (mut chat, mut decoded) = (Chat::new(Box::new(js::uuid)), Collected::default());
    chat.send("a".into(), 0);
    if let Some(Effect::Start(input)) = chat.take_effects().pop() {
        std::hint::black_box(Protocol::AgUi.request_body(&input));
    }
    Decoder::new(Protocol::AgUi).push(ANSWER, &mut decoded);
    decoded.events.into_iter().for_each(|event| chat.receive(event));
    chat.stop(0);
    std::hint::black_box(plain::text("a", 1));

    let stage = dom::child(&context.root, "div", "stage");
    let mut rows = Stack::new(context, &stage);
    rows.resize(0, 2, &|_| 0.0, &|_, _| None);
    rows.fill(&mut |index| Row::new(context, &chat, index..index + 1));
    rows.survey(&mut Sight::default());
    stage.remove();
}
