use super::*;

/// One of everything that a message can hold.
const REPLY: &str = r#"{"type":"RUN_STARTED","threadId":"x","runId":"x"}
    {"type":"REASONING_MESSAGE_START","messageId":"r","role":"reasoning"}
    {"type":"REASONING_MESSAGE_CONTENT","messageId":"r","delta":"Hm"}
    {"type":"REASONING_MESSAGE_END","messageId":"r"}
    {"type":"REASONING_ENCRYPTED_VALUE","subtype":"message","entityId":"r","encryptedValue":"sealed"}
    {"type":"TEXT_MESSAGE_START","messageId":"a","role":"assistant","name":"Guide","metadata":{"k":1}}
    {"type":"TEXT_MESSAGE_CONTENT","messageId":"a","delta":"Draft"}
    {"type":"CUSTOM","name":"loquat.rewrite","value":{"id":"a","of":"text","text":"Let me "}}
    {"type":"TEXT_MESSAGE_CONTENT","messageId":"a","delta":"look\n\u0000é"}
    {"type":"TEXT_MESSAGE_END","messageId":"a"}
    {"type":"TOOL_CALL_START","toolCallId":"c","toolCallName":"look","parentMessageId":"a","metadata":{"s":2}}
    {"type":"TOOL_CALL_ARGS","toolCallId":"c","delta":"{\"at\":"}
    {"type":"TOOL_CALL_ARGS","toolCallId":"c","delta":"1}"}
    {"type":"TOOL_CALL_END","toolCallId":"c"}
    {"type":"CUSTOM","name":"loquat.tool","value":{"toolCallId":"c","label":"Looking"}}
    {"type":"TOOL_CALL_RESULT","messageId":"o","toolCallId":"c","content":"no","metadata":{"loquat.error":"dark"}}
    {"type":"STATE_DELTA","delta":[{"op":"add","path":"/seen","value":[]}]}
    {"type":"STATE_DELTA","delta":[{"op":"add","path":"/seen/-","value":1}]}
    {"type":"ACTIVITY_SNAPSHOT","messageId":"p","activityType":"plan","content":{"done":[]}}
    {"type":"ACTIVITY_DELTA","messageId":"p","activityType":"plan","patch":[{"op":"add","path":"/done/-","value":1}]}
    {"type":"CUSTOM","name":"loquat.citation","value":{"messageId":"s","title":"Almanac"}}
    {"type":"CUSTOM","name":"loquat.questions","value":{"messageId":"q","questions":[{"id":"q1","prompt":"More?"}]}}
    {"type":"TEXT_MESSAGE_START","messageId":"b","role":"assistant"}
    {"type":"TEXT_MESSAGE_CONTENT","messageId":"b","delta":"ha"}
    {"type":"TEXT_MESSAGE_CONTENT","messageId":"b","delta":"ha"}
    {"type":"TEXT_MESSAGE_END","messageId":"b"}
    {"type":"CUSTOM","name":"loquat.followups","value":{"prompts":["Why?"]}}"#;

/// Plays [`REPLY`] as a second turn. It gives the pages before and after, and the events.
async fn second_turn(server: &Server) -> (Value, Value, Vec<Frame>) {
    let before = server.turn("t", saying("one"), "first").await;
    let mut stream = server.follow("t", before["eventId"].as_i64()).await;
    let run = server.start("t", saying("two")).await;
    run.send(REPLY);
    let mut frames = Vec::new();
    while frames.last().is_none_or(|(_, event): &Frame| event["name"] != "loquat.followups") {
        frames.push(stream.next().await.unwrap());
    }
    run.finish();
    frames.extend(stream.rest_of_run().await);
    (before, server.settled("t").await, frames)
}

on_both!(
    a_cut_at_any_event_resumes_with_the_same_events,
    a_cut_at_any_event_of_a_live_run_resumes_here_or_on_another_server,
    a_cut_at_any_event_of_a_compacted_run_gives_the_same_messages,
    a_reload_in_mid_run_and_a_second_tab_see_each_message_once,
    a_poll_ends_at_once_and_says_what_is_new,
    an_id_that_the_thread_never_had_asks_for_a_reload,
    bytes_on_the_wire_grow_with_the_pieces_and_storage_with_the_text,
    a_subscriber_that_does_not_read_holds_nothing_up_and_loses_nothing
);

async fn a_cut_at_any_event_resumes_with_the_same_events(place: Place) {
    let server = place.serve().await;
    let (before, after, frames) = second_turn(&server).await;
    assert_eq!(fold(&before, &frames), shown(&after));
    assert_eq!(texts(&after), ["one", "first", "two", "Hm", "Let me look\n\0é", "no", "", "", "", "haha"]);
    assert_eq!(after["eventId"], frames.last().unwrap().0);
    assert_eq!(after["lastRun"]["events"][0]["value"]["prompts"], json!(["Why?"]));
    assert_eq!(server.follow("t", None).await.rest_of_run().await, frames);
    for cut in 1..frames.len() {
        assert_eq!(server.follow("t", Some(frames[cut - 1].0)).await.rest_of_run().await, frames[cut..]);
    }
}

async fn a_cut_at_any_event_of_a_live_run_resumes_here_or_on_another_server(place: Place) {
    let (server, other) = (place.serve().await, place.serve().await);
    let run = server.start("t", saying("one")).await;
    let (mut frames, mut far): (Vec<Frame>, _) = (Vec::new(), other.follow("t", None).await);
    for line in REPLY.lines() {
        run.send(line);
        frames.extend(server.follow("t", frames.last().map(|frame| frame.0)).await.next().await);
    }
    for cut in 1..frames.len() {
        assert_eq!(other.follow("t", Some(frames[cut - 1].0)).await.next().await.unwrap(), frames[cut]);
    }
    run.finish();
    frames.extend(server.follow("t", frames.last().map(|frame| frame.0)).await.rest_of_run().await);
    assert_eq!(fold(&empty_page(), &frames), shown(&server.page("t").await));
    assert_eq!(far.rest_of_run().await, frames);
}

async fn a_cut_at_any_event_of_a_compacted_run_gives_the_same_messages(place: Place) {
    let server = place.serve_with(false, |settings| settings.keep_events = Duration::ZERO).await;
    let (before, after, frames) = second_turn(&server).await;
    eventually(async || (place.number("SELECT COUNT(*) FROM log") == 0).then_some(())).await;
    for cut in 1..frames.len() {
        let rest = server.follow("t", Some(frames[cut - 1].0)).await.rest_of_run().await;
        assert_eq!(fold(&before, frames[..cut].iter().chain(&rest)), shown(&after), "cut at {cut}");
        assert_eq!(rest.last(), frames.last());
    }
    let short = server.follow("t", None).await.rest_of_run().await;
    assert_eq!(short[0].1, frames[0].1);
    for cut in 1..short.len() {
        assert_eq!(server.follow("t", Some(short[cut - 1].0)).await.rest_of_run().await, short[cut..]);
    }
    let mut stream = server.follow("t", Some(0)).await;
    let all = [stream.rest_of_run().await, stream.rest_of_run().await].concat();
    assert_eq!(fold(&empty_page(), &all), shown(&after));
}

async fn a_reload_in_mid_run_and_a_second_tab_see_each_message_once(place: Place) {
    let server = place.serve().await;
    let first = server.turn("t", saying("one"), "first").await;
    let mut idle_tab = server.follow("t", first["eventId"].as_i64()).await;
    let run = server.start("t", saying("two")).await;
    run.say("sec");

    let reloaded = server.page("t").await;
    assert_eq!((texts(&reloaded).join(" "), &reloaded["running"]), ("one first two".into(), &json!(true)));
    assert_eq!(reloaded["lastRun"]["status"], "running");
    let mut stream = server.follow("t", reloaded["eventId"].as_i64()).await;
    run.say("ond");
    run.finish();
    let page = server.settled("t").await;
    assert_eq!(texts(&page), ["one", "first", "two", "second"]);
    assert_eq!(fold(&reloaded, &stream.rest_of_run().await), shown(&page));
    assert_eq!(fold(&first, &idle_tab.rest_of_run().await), shown(&page));
    assert!(!server.has_run().await);
}

async fn a_poll_ends_at_once_and_says_what_is_new(place: Place) {
    let server = place.serve().await;
    let at = server.turn("t", saying("one"), "first").await["eventId"].clone();
    let poll = async |after: &Value| {
        server.call(&format!("GET /threads/t/events?after={after}&live=false"), NULL).await
    };
    assert_eq!(poll(&at).await.0, 204);
    let _run = server.start("t", saying("two")).await;
    let (status, events) = poll(&at).await;
    assert!(status == 200 && events.as_str().unwrap().contains("RUN_STARTED"), "{events}");
    assert_eq!(poll(&json!(at.as_i64().unwrap() + 1)).await.0, 204);
    for query in ["after=-1", "after=x", "after=99999999999999999999", "live=maybe"] {
        assert_eq!(server.refusal(&format!("GET /threads/t/events?{query}"), NULL).await, "400 bad_request");
    }
}

async fn an_id_that_the_thread_never_had_asks_for_a_reload(place: Place) {
    let server = place.serve().await;
    let page = server.turn("t", saying("one"), "first").await;
    let (id, event) = server.follow("t", Some(999_999)).await.next().await.unwrap();
    assert_eq!((json!(id), &event["name"]), (page["eventId"].clone(), &json!("loquat.reload")));

    let _run = server.start("t", saying("two")).await;
    let frames = server.follow("t", Some(999_999)).await.until("RUN_STARTED").await;
    assert_eq!((frames[0].0, &frames[0].1["name"]), (id, &json!("loquat.reload")));
}

async fn bytes_on_the_wire_grow_with_the_pieces_and_storage_with_the_text(place: Place) {
    let server = place.serve_with(false, |settings| settings.keep_events = Duration::ZERO).await;
    let (mut sent, mut stored) = (Vec::new(), Vec::new());
    for pieces in [1_000, 10_000] {
        let thread = format!("t{}", sent.len());
        let run = server.start(&thread, saying("go")).await;
        let mut stream = server.follow(&thread, None).await;
        (0..pieces).for_each(|_| _ = run.say(&"x".repeat(10_000 / pieces)));
        for _ in 0..=pieces {
            stream.next().await.unwrap();
        }
        run.finish();
        assert_eq!(types(&stream.rest_of_run().await), "RUN_FINISHED");
        sent.push(stream.bytes);
        eventually(async || (place.number("SELECT COUNT(*) FROM log") == 0).then_some(())).await;
        stored.push(place.number(
            "SELECT (SELECT SUM(LENGTH(body)) FROM messages) + (SELECT SUM(LENGTH(closing)) FROM runs)",
        ));
    }
    assert!((8 * sent[0]..=10 * sent[0]).contains(&sent[1]), "{sent:?}");
    assert!(stored[0] < 10_500 && stored[1] == 2 * stored[0], "{stored:?}");
}

async fn a_subscriber_that_does_not_read_holds_nothing_up_and_loses_nothing(place: Place) {
    let server = place.serve().await;
    let run = server.start("t", saying("go")).await;
    let mut stalled = server.follow("t", None).await;
    // Far more than the buffers of a socket hold.
    let padding = json!({ "type": "CUSTOM", "name": "padding", "value": "x".repeat(50_000) }).to_string();
    (0..300).for_each(|number| _ = run.send(&padding).say(&format!("{number} ")));
    run.finish();
    let page = server.settled("t").await;
    assert_eq!(page["lastRun"]["status"], "finished");
    let frames = stalled.rest_of_run().await;
    assert_eq!((frames.len(), fold(&empty_page(), &frames)), (602, shown(&page)));
}
