use loquat_core::work::{Plan, PlanEntry, Progress, Report, Session};
use loquat_core::{Activity, Message, mark_of};
use serde_json::json;

use super::*;

#[test]
fn a_report_keeps_what_can_be_understood() {
    let content =
        json!({ "entries": [{ "text": "a", "status": "IN_PROGRESS" }, 7, { "text": 1, "status": "?" }] });
    let activity = Activity { kind: Plan::TYPE.into(), content };
    let first = PlanEntry { text: "a".into(), status: Progress::InProgress };
    assert_eq!(Plan::of(&activity), Some(Plan { entries: vec![first, PlanEntry::default()] }));
    assert_eq!(Session::of(&activity), None);
    let session = Session { input_tokens: Some(3), ..Session::default() };
    assert_eq!(session.activity().content, json!({ "inputTokens": 3 }));
}

#[test]
fn a_step_is_ended_by_its_name_and_owner_and_outlasts_a_snapshot() {
    let step = |name: &str| EventKind::StepStarted { name: name.into() };
    let snapshot = vec![Message::with_text("m", Role::Assistant, "Hi"), Plan::default().message("p")];
    let mut conversation = Conversation::default();
    for event in [
        started().into(),
        step("a").into(),
        Event { subagent: Some("s".into()), ..step("a").into() },
        say("m", "Hi").into(),
        EventKind::StepFinished { name: "a".into() }.into(),
        EventKind::MessagesSnapshot(snapshot).into(),
    ] {
        conversation.mark(&event);
        conversation.apply(event).unwrap();
    }
    let marks: Vec<_> = conversation.messages().filter_map(mark_of).map(|mark| &mark.content).collect();
    let done = json!({ "name": "a", "depth": 0, "status": "done", "size": 2 });
    assert_eq!(marks, [&done, &json!({ "name": "a", "depth": 1, "status": "running" })]);
}

#[test]
fn each_call_of_a_long_turn_finds_its_own_result() {
    let ids: Vec<_> = (0..40).map(|number| format!("c{number}")).collect();
    let mut conversation = Conversation::default();
    for message in ["first", "second"] {
        apply(&mut conversation, ids.iter().map(|id| call(id, message)));
        let answered = ids.iter().rev().skip(usize::from(message == "second"));
        apply(&mut conversation, answered.map(|id| result(id, &format!("{message} {id}"))));
    }
    let (first, second) = (conversation.path()[0], conversation.path()[41]);
    for id in &ids {
        let text = |owner| conversation.result_for(owner, id).map(Message::text);
        assert_eq!(text(first), Some(format!("first {id}")));
        assert_eq!(text(second), (id != "c39").then(|| format!("second {id}")));
    }
}
