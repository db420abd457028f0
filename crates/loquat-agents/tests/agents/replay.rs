use std::time::Duration;

use loquat_agents::Replay;
use tokio::time::Instant;

use super::*;

fn replay(events: &[&str]) -> Replay {
    Replay::new(sse(events).as_bytes()).unwrap()
}

fn after_an_answer() -> RunInput {
    let mut input = asking("First");
    input.messages.push(Message::with_text("a", Role::Assistant, "Hello"));
    input.messages.push(Message::with_text("next", Role::User, "Second"));
    input
}

#[tokio::test(start_paused = true)]
async fn each_thread_gets_one_run_a_turn_and_a_cut_run_stays_cut() {
    let replay = replay(&[STARTED, HELLO, FINISHED, STARTED, &HELLO.replace("Hello", "Bye")]);
    let first = run(&replay, asking("First")).await;
    assert_eq!(text(&first), "Hello");
    for event in [&first[0], first.last().unwrap()] {
        let (EventKind::RunStarted { thread_id, run_id, .. }
        | EventKind::RunFinished { thread_id, run_id, .. }) = event
        else {
            panic!("{event:?}")
        };
        assert_eq!([thread_id, run_id], ["thread", "run"]);
    }
    assert_eq!(
        run(&replay, RunInput { thread_id: "other".into(), ..asking("First") }).await.len(),
        first.len()
    );

    let second = run(&replay, after_an_answer()).await;
    assert_eq!(text(&second), "Bye");
    assert!(!matches!(second.last(), Some(EventKind::RunFinished { .. })));
    assert_eq!(text(&run(&replay, after_an_answer()).await), "Hello");
}

#[tokio::test(start_paused = true)]
async fn a_second_pass_has_new_ids_that_still_match_and_keeps_the_first() {
    let call = r#"{"type":"TOOL_CALL_START","toolCallId":"c","toolCallName":"look","parentMessageId":"a"}"#;
    let snapshot = r#"{"type":"MESSAGES_SNAPSHOT","messages":[{"id":"a","role":"assistant","content":"Hello"},{"id":"r","role":"tool","toolCallId":"c","content":"Seen"}]}"#;
    let replay = replay(&[STARTED, call, r#"{"type":"TOOL_CALL_END","toolCallId":"c"}"#, snapshot, FINISHED]);
    let mut seen = vec!["a".to_owned()];
    for _ in 0..2 {
        let events = run(&replay, after_an_answer()).await;
        let [
            _,
            EventKind::ToolCallStart { id, parent_id: Some(parent), .. },
            _,
            EventKind::MessagesSnapshot(messages),
            _,
        ] = &events[..]
        else {
            panic!("{events:?}")
        };
        assert_eq!(messages[..2], after_an_answer().messages[..2]);
        assert_eq!(&messages[2].id, parent);
        assert_eq!(messages[3].tool_call_id(), Some(id.as_str()));
        assert!(!seen.contains(parent));
        seen.push(parent.clone());
    }
}

#[tokio::test(start_paused = true)]
async fn a_run_is_paced_but_a_long_one_does_not_drag() {
    for (deltas, seconds) in [(100, 1..2), (20_000, 9..11)] {
        let replay = replay(&[vec![STARTED], vec![HELLO; deltas], vec![FINISHED]].concat());
        let start = Instant::now();
        assert_eq!(text(&run(&replay, asking("Go")).await), "Hello".repeat(deltas));
        assert!(
            (Duration::from_secs(seconds.start)..Duration::from_secs(seconds.end)).contains(&start.elapsed())
        );
    }
}

#[test]
fn other_files_are_refused() {
    for file in ["", "Dear diary"] {
        assert!(Replay::new(file.as_bytes()).is_err(), "{file}");
    }
}
