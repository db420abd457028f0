//! A call that waits for a person's approval.

use loquat_core::Interrupt;

use super::script::Script;

pub fn ask(script: &mut Script) {
    script.say("This order costs money, so I stop and ask. The question stays if you reload the page.");
    let call = script.open_call("order_trees", r#"{"variety":"Tanaka","count":3,"total":"€87.00"}"#);
    script.interrupt(Interrupt {
        id: call.clone(),
        reason: "tool_call".into(),
        message: Some("Order three trees from the nursery?".into()),
        tool_call_id: Some(call),
        ..Interrupt::default()
    });
}

/// Gives the call that the run has an answer for its result. Returns whether it was approved.
pub fn settle(script: &mut Script) -> Option<bool> {
    let answer = script.input.resume.first()?.clone();
    let is_approved =
        !answer.cancelled && answer.payload.as_ref().is_some_and(|said| said["approved"] == true);
    script.result(
        &answer.interrupt_id,
        if is_approved { Ok(r#"{"ordered":3}"#) } else { Err("The person declined.") },
    );
    Some(is_approved)
}

pub fn report(script: &mut Script, is_approved: bool) {
    script.say(if is_approved {
        "The trees are ordered, though only in this script."
    } else {
        "I have ordered nothing."
    });
    script.finish();
}
