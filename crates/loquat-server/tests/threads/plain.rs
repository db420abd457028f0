//! What `POST /agent` stores.

use super::*;

async fn ask(server: &Server, history: &[&str]) -> (Played, Stream) {
    let roles = ["user", "assistant"].into_iter().cycle();
    let messages =
        history.iter().zip(roles).map(|(text, role)| json!({ "id": text, "role": role, "content": text }));
    let body = json!({ "threadId": "t", "runId": "r", "messages": messages.collect::<Value>() });
    let stream = Stream::new(server.request("POST /agent").body(body.to_string()).send().await.unwrap());
    (server.next_run().await, stream)
}

on_both!(
    text_that_is_taken_back_is_restated_in_the_clients_own_history,
    a_client_that_does_not_read_holds_up_its_run_but_not_a_stop,
    each_turn_of_a_whole_history_is_stored_once,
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
