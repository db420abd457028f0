use loquat_core::{Chat, Effect, Ending, Failure, FailureKind, Interrupt, Phase, RunInput, RunOutcome};
use serde_json::json;

use super::*;

fn chat() -> Chat {
    let mut ids = 0..;
    Chat::new(Box::new(move || format!("id{}", ids.next().unwrap())))
}

fn receive(chat: &mut Chat, events: impl IntoIterator<Item = EventKind>) {
    events.into_iter().for_each(|kind| chat.receive(kind.into()));
}

fn close(chat: &mut Chat) {
    chat.disconnected(Failure::new(FailureKind::CutOff, ""), 0);
}

/// The runs that the chat has asked for since the last look.
fn runs(chat: &mut Chat) -> Vec<RunInput> {
    let start = |effect| if let Effect::Start(input) = effect { Some(*input) } else { None };
    chat.take_effects().into_iter().filter_map(start).collect()
}

fn texts(input: &RunInput) -> Vec<String> {
    input.messages.iter().map(|message| message.text()).collect()
}

fn last_ending(chat: &Chat) -> Option<Ending> {
    chat.conversation.entry(*chat.conversation.path().last().unwrap()).ending
}

#[test]
fn blank_text_starts_nothing() {
    let mut chat = chat();
    chat.send(" \n".into(), 0);
    assert_eq!((chat.take_effects(), chat.phase()), (Vec::new(), Phase::Idle));
}

#[test]
fn queued_messages_go_out_in_order_one_a_turn() {
    let mut chat = chat();
    for text in ["1", "2", "dropped", "3"] {
        chat.send(text.into(), 0);
    }
    assert_eq!(chat.unqueue(1).as_deref(), Some("dropped"));
    for expected in ["1", "2", "3"] {
        let [run] = &runs(&mut chat)[..] else { panic!("one run at a time") };
        assert_eq!(texts(run).last().unwrap(), expected);
        receive(&mut chat, [started(), ended(None)]);
        close(&mut chat);
    }
    assert_eq!((runs(&mut chat), chat.phase()), (Vec::new(), Phase::Idle));
}

#[test]
fn a_stream_left_open_after_its_run_does_not_hold_up_the_queue() {
    let mut chat = chat();
    chat.send("1".into(), 0);
    receive(&mut chat, [started(), ended(None)]);
    assert_eq!(chat.phase(), Phase::Idle);
    chat.send("2".into(), 10);
    chat.tick(chat.deadline().unwrap());
    assert_eq!(runs(&mut chat).iter().map(texts).collect::<Vec<_>>(), [vec!["1"], vec!["1", "2"]]);
}

#[test]
fn stop_hangs_up_keeps_the_text_and_holds_the_queue() {
    let mut chat = chat();
    chat.send("1".into(), 0);
    chat.send("2".into(), 0);
    chat.take_effects();
    receive(&mut chat, [started(), say("a", "Half")]);
    chat.stop();
    assert_eq!(chat.take_effects(), [Effect::HangUp]);
    assert_eq!(outline(&chat.conversation), ["user: 1", "assistant: Half"]);
    assert_eq!(
        (chat.phase(), last_ending(&chat), chat.queue().len()),
        (Phase::Idle, Some(Ending::Stopped), 1)
    );
}

#[test]
fn a_cut_stream_fails_and_retry_starts_from_the_question_and_its_state() {
    let mut chat = chat();
    chat.send("1".into(), 0);
    receive(&mut chat, [started(), EventKind::StateSnapshot(json!({ "n": 1 })), say("a", "Half")]);
    close(&mut chat);
    assert_eq!(chat.phase(), Phase::Failed(&Failure::new(FailureKind::CutOff, "")));
    assert_eq!(last_ending(&chat), Some(Ending::Incomplete));

    chat.retry(0);
    let [first, second] = &runs(&mut chat)[..] else { panic!("two runs") };
    assert_eq!((&second.messages, &second.state), (&first.messages, &first.state));
    assert_ne!(second.run_id, first.run_id);
    receive(&mut chat, [started(), say("a", "Whole")]);
    assert_eq!(outline(&chat.conversation), ["user: 1", "assistant: Whole"]);
    assert_eq!(chat.conversation.versions(chat.conversation.path()[1]).len(), 2);
}

#[test]
fn an_error_after_the_end_of_a_run_still_fails_the_turn() {
    let mut chat = chat();
    chat.send("1".into(), 0);
    let error = EventKind::RunError { message: "Not stored.".into(), code: None, usage: Vec::new() };
    receive(&mut chat, [started(), ended(None), error]);
    close(&mut chat);
    assert_eq!(chat.phase(), Phase::Failed(&Failure::new(FailureKind::Agent, "Not stored.")));
}

#[test]
fn silence_is_said_and_any_byte_takes_it_back() {
    let mut chat = chat();
    chat.send("1".into(), 0);
    chat.heard(5_000);
    chat.tick(94_999);
    assert_eq!(chat.phase(), Phase::Running { stalled: false });
    chat.tick(95_000);
    assert_eq!((chat.phase(), chat.deadline()), (Phase::Running { stalled: true }, None));
    chat.heard(96_000);
    assert_eq!(chat.phase(), Phase::Running { stalled: false });
}

#[test]
fn a_new_message_closes_unanswered_calls_and_interrupts() {
    let mut chat = chat();
    chat.send("1".into(), 0);
    let approval = Interrupt { id: "i".into(), tool_call_id: Some("z".into()), ..Interrupt::default() };
    receive(&mut chat, [started(), call("x", "a"), call("y", "a"), call("z", "a"), result("x", "ok")]);
    receive(&mut chat, [ended(Some(RunOutcome::Interrupted(vec![approval])))]);
    close(&mut chat);
    chat.send("2".into(), 0);

    let run = runs(&mut chat).pop().unwrap();
    let answered: Vec<_> = run.messages.iter().filter_map(|message| message.tool_call_id()).collect();
    assert_eq!(answered, ["x", "y"]);
    assert_eq!(
        run.resume.iter().map(|resume| (&*resume.interrupt_id, resume.cancelled)).collect::<Vec<_>>(),
        [("i", true)]
    );
}
