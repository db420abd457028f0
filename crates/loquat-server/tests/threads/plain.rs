//! What `POST /agent` stores.

use super::*;

/// A person and the agent in turn. Each message's id is its text.
fn alternating(history: &[&str]) -> Value {
    let roles = ["user", "assistant"].into_iter().cycle();
    history
        .iter()
        .zip(roles)
        .map(|(text, role)| json!({ "id": text, "role": role, "content": text }))
        .collect()
}

async fn post(server: &Server, messages: Value) -> (Played, Stream) {
    let body = json!({ "threadId": "t", "runId": "r", "messages": messages });
    let stream = Stream::new(server.request("POST /agent").body(body.to_string()).send().await.unwrap());
    (server.next_run().await, stream)
}

async fn ask(server: &Server, history: &[&str]) -> (Played, Stream) {
    post(server, alternating(history)).await
}

/// A whole turn. It gives the active path, and how many messages are stored on all branches.
async fn exchange(server: &Server, messages: Value, answer: &str) -> String {
    let (run, mut stream) = post(server, messages).await;
    run.say(answer);
    run.finish();
    stream.rest_of_run().await;
    format!(
        "{} ({})",
        texts(&server.page("t").await).join(" "),
        server.get("/threads/t/stats").await["messages"]
    )
}

on_both!(
    text_that_is_taken_back_is_restated_in_the_clients_own_history,
    a_client_that_does_not_read_holds_up_its_run_but_not_a_stop,
    each_turn_of_a_whole_history_is_stored_once,
    a_client_that_leaves_out_its_oldest_turns_goes_on_in_the_same_path,
    a_result_that_comes_with_the_next_message_is_stored,
    an_edit_that_changes_only_a_file_is_stored,
    a_retry_for_an_agent_with_a_memory_stores_its_question_once,
    restatements_grow_with_the_run_and_the_last_is_complete,
    hanging_up_stops_the_run_and_so_does_cancel,
    a_run_for_a_busy_thread_gets_one_of_its_own
);

async fn each_turn_of_a_whole_history_is_stored_once(place: Place) {
    let server = place.serve().await;
    for (history, answer, path, stored) in [
        (&["one"][..], "first", "one first", 2),
        (&["one", "first", "two"], "second", "one first two second", 4),
        (&["one", "first", "two"], "again", "one first two again", 5),
        (&["one", "first", "edited"], "third", "one first edited third", 7),
    ] {
        let (run, mut stream) = ask(&server, history).await;
        assert_eq!(run.history(), history);
        run.say(answer);
        run.finish();
        assert_eq!(last(&stream.rest_of_run().await)["threadId"], "t");
        assert_eq!(texts(&server.page("t").await).join(" "), path);
        assert_eq!(server.get("/threads/t/stats").await["messages"], stored);
    }
}

async fn hanging_up_stops_the_run_and_so_does_cancel(place: Place) {
    let server = place.serve().await;
    let (run, mut stream) = ask(&server, &["one"]).await;
    run.say("Half");
    stream.next().await.unwrap();
    drop(stream);
    let page = server.settled("t").await;
    assert_eq!((texts(&page).join(" "), &page["lastRun"]["status"]), ("one Half".into(), &json!("stopped")));

    let (_run, mut stream) = ask(&server, &["one", "Half", "two"]).await;
    server.ok("POST /threads/t/cancel", NULL).await;
    assert_eq!(types(&stream.rest_of_run().await), "RUN_STARTED RUN_FINISHED");
}

async fn a_run_for_a_busy_thread_gets_one_of_its_own(place: Place) {
    let server = place.serve().await;
    let (first, _stream) = ask(&server, &["one"]).await;
    let (second, mut stream) = ask(&server, &["other"]).await;
    assert_eq!(first.input.thread_id, second.input.thread_id);
    second.finish();
    stream.rest_of_run().await;
    let threads = server.get("/threads").await["threads"].take();
    assert_eq!([&threads[0]["title"], &threads[1]["title"], &threads[1]["id"]], ["other", "one", "t"]);
}

async fn text_that_is_taken_back_is_restated_in_the_clients_own_history(place: Place) {
    let server = place.serve().await;
    server.turn("t", saying("one"), "As stored").await;
    let (run, mut stream) = ask(&server, &["one", "As sent", "two"]).await;
    run.say("Draft")
        .send(r#"{"type":"CUSTOM","name":"loquat.rewrite","value":{"id":"a","of":"text","text":"Final"}}"#);
    assert_eq!(texts(last(&stream.until("MESSAGES_SNAPSHOT").await)), ["one", "As sent", "two", "Final"]);
    let followed = server.follow("t", None).await.until("MESSAGES_SNAPSHOT").await;
    assert_eq!(texts(last(&followed)), ["one", "As stored", "two", "Final"]);
}

async fn a_client_that_does_not_read_holds_up_its_run_but_not_a_stop(place: Place) {
    let server = place.serve().await;
    let (run, mut stream) = ask(&server, &["one"]).await;
    // Far more than the buffers of a socket hold.
    let padding = json!({ "type": "CUSTOM", "name": "padding", "value": "x".repeat(50_000) }).to_string();
    (0..1000).for_each(|_| _ = run.send(&padding).say("x"));
    tokio::time::sleep(Duration::from_millis(500)).await;
    assert_eq!(server.ok("POST /threads/t/cancel", NULL).await["cancelled"], true);
    let stored = texts(&server.page("t").await).pop().unwrap();
    let frames = stream.rest_of_run().await;
    let sent: String = frames.iter().filter_map(|(_, event)| event["delta"].as_str()).collect();
    assert!(sent == stored && sent.len() < 1000, "{} and {}", sent.len(), stored.len());
    assert_eq!(last(&frames)["outcome"]["type"], "cancelled");
}

async fn a_client_that_leaves_out_its_oldest_turns_goes_on_in_the_same_path(place: Place) {
    let server = place.serve().await;
    exchange(&server, alternating(&["a", "1", "b"]), "2").await;
    assert_eq!(exchange(&server, alternating(&["b", "2", "c"]), "3").await, "a 1 b 2 c 3 (6)");
    assert_eq!(exchange(&server, alternating(&["b", "2", "edited"]), "4").await, "a 1 b 2 edited 4 (8)");
    let mut renamed = alternating(&["edited", "4", "d"]);
    renamed[0]["id"] = "another".into();
    assert_eq!(exchange(&server, renamed, "5").await, "a 1 b 2 edited 4 d 5 (10)");
    assert_eq!(exchange(&server, alternating(&["anew"]), "6").await, "anew 6 (12)");
}

async fn a_result_that_comes_with_the_next_message_is_stored(place: Place) {
    let server = place.serve().await;
    let (run, mut stream) = ask(&server, &["one"]).await;
    run.say("Where?")
        .send(r#"{"type":"TOOL_CALL_START","toolCallId":"c","toolCallName":"locate","parentMessageId":"a"}"#);
    run.finish();
    stream.rest_of_run().await;
    let mut history = server.page("t").await["messages"].take();
    let result = json!({ "id": "o", "role": "tool", "toolCallId": "c", "content": "Oslo" });
    history.as_array_mut().unwrap().extend([result, alternating(&["two"])[0].take()]);
    assert_eq!(exchange(&server, history.clone(), "Cold").await, "one Where? Oslo two Cold (5)");
    assert_eq!(exchange(&server, history, "Mild").await, "one Where? Oslo two Mild (6)");
}

async fn an_edit_that_changes_only_a_file_is_stored(place: Place) {
    let server = place.serve().await;
    for (data, stored) in [("YWJj", 2), ("YWJj", 3), ("ZGVm", 5)] {
        let image =
            json!({ "type": "image", "source": { "type": "data", "value": data, "mimeType": "image/png" } });
        let path =
            exchange(&server, json!([{ "id": "u", "role": "user", "content": [image] }]), "Nice").await;
        assert_eq!(path, format!(" Nice ({stored})"));
        assert_eq!(server.page("t").await["messages"][0]["content"][0], image);
    }
}

async fn a_retry_for_an_agent_with_a_memory_stores_its_question_once(place: Place) {
    let server = place.serve_with(true, |_| {}).await;
    let unnamed = |text| json!([{ "id": "", "role": "user", "content": text }]);
    exchange(&server, unnamed("one"), "first").await;
    let (run, mut stream) = post(&server, unnamed("more")).await;
    run.send(r#"{"type":"RUN_ERROR","message":"No"}"#);
    drop(run);
    stream.rest_of_run().await;
    assert_eq!(exchange(&server, unnamed("more"), "second").await, "one first more second (4)");
    assert_eq!(exchange(&server, unnamed("more"), "third").await, "one first more second more third (6)");
}

async fn restatements_grow_with_the_run_and_the_last_is_complete(place: Place) {
    let server = place.serve().await;
    let mut sizes = Vec::new();
    for messages in [100, 1000] {
        let (run, mut stream) = ask(&server, &[&messages.to_string()]).await;
        for id in (0..messages).map(|number| number.to_string() + "th") {
            let rewrite = json!({ "id": id, "of": "text", "text": "Final" });
            run.send(
                &json!({ "type": "TEXT_MESSAGE_CONTENT", "messageId": id, "delta": "Draft" }).to_string(),
            );
            run.send(&json!({ "type": "CUSTOM", "name": "loquat.rewrite", "value": rewrite }).to_string());
        }
        run.finish();
        let own = stream.rest_of_run().await;
        let mut follower = server.follow("t", None).await;
        for frames in [own, follower.rest_of_run().await] {
            assert_eq!(texts(&frames[frames.len() - 2].1)[1..], vec!["Final"; messages]);
        }
        sizes.push(stream.bytes.max(follower.bytes));
    }
    assert!(sizes[1] < 12 * sizes[0], "{sizes:?}");
}
