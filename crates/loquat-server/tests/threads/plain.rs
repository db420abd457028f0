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
