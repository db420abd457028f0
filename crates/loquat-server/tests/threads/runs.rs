use loquat_core::CANCELLED_CALL;
use loquat_wire::Verifier;

use super::*;

const CANCEL: &str = "POST /threads/t/cancel";

const OPEN_CALL: &str = r#"{"type":"STEP_STARTED","stepName":"work"}
    {"type":"TEXT_MESSAGE_START","messageId":"a","role":"assistant"}
    {"type":"TEXT_MESSAGE_CONTENT","messageId":"a","delta":"Half"}
    {"type":"TOOL_CALL_START","toolCallId":"c","toolCallName":"look","parentMessageId":"a"}
    {"type":"TOOL_CALL_ARGS","toolCallId":"c","delta":"{"}"#;

fn named(run: &str, text: &str) -> Value {
    let mut body = saying(text);
    body["runId"] = run.into();
    body
}

fn assert_lawful(frames: &[Frame]) {
    let (mut decoder, mut decoded) = (Decoder::new(Protocol::AgUi), Collected::default());
    frames.iter().for_each(|(_, event)| decoder.push_frame(None, &event.to_string(), &mut decoded));
    let mut verifier = Verifier::default();
    decoded.events.iter().for_each(|event| assert_eq!(verifier.check(0, event), [], "{}", types(frames)));
}

on_both!(
    a_run_starts_once_and_one_at_a_time,
    bad_requests_make_no_thread,
    stop_ends_the_work_keeps_the_answer_and_leaves_a_valid_history,
    a_cut_stream_is_kept_as_incomplete_and_can_be_retried,
    every_run_has_one_closing_event_however_its_agent_ends,
    a_message_in_place_of_an_approval_declines_it,
    a_resumed_run_may_write_to_the_call_that_it_stopped_at,
    text_after_a_call_stays_after_it,
    runs_past_the_limits_are_refused_and_store_nothing,
    a_drain_lets_runs_end_and_cuts_off_the_rest,
    the_operator_gets_metrics
);

async fn a_run_starts_once_and_one_at_a_time(place: Place) {
    let server = place.serve().await;
    let answers =
        futures_util::future::join_all((0..8).map(|_| server.call(START, named("r1", "one")))).await;
    assert_eq!(answers, vec![(202, json!({ "threadId": "t", "runId": "r1", "eventId": 0 })); 8]);
    let run = server.next_run().await;
    assert_eq!(server.refusal(START, named("r2", "two")).await, "409 run_active");
    run.finish();
    let ended = server.follow("t", None).await.rest_of_run().await;
    assert_eq!(*last(&ended), json!({ "type": "RUN_FINISHED", "threadId": "t", "runId": "r1" }));

    // The end is announced after the commit, so this needs no waiting.
    let page = server.page("t").await;
    assert_eq!((texts(&page), &page["lastRun"]["status"]), (vec!["one".into()], &json!("finished")));
    assert_eq!(server.call(START, named("r1", "one")).await, answers[0]);
    assert!(!server.has_run().await);
}

async fn bad_requests_make_no_thread(place: Place) {
    let server = place.serve().await;
    let bodies =
        [json!([]), json!({}), json!({ "messages": 7 }), named(&"r".repeat(257), "x"), under(7, saying("x"))];
    for body in bodies {
        assert_eq!(server.refusal(START, body).await, "400 bad_request");
    }
    assert_eq!(server.refusal(START, under("nobody", saying("x"))).await, "404 message_not_found");
    let long = format!("POST /threads/{}/runs", "t".repeat(257));
    assert_eq!(server.refusal(&long, saying("x")).await, "400 bad_request");
    assert_eq!(server.refusal("GET /threads/t/runs", NULL).await, "405 method_not_allowed");
    assert_eq!(server.get("/threads").await["threads"], json!([]));
}

async fn stop_ends_the_work_keeps_the_answer_and_leaves_a_valid_history(place: Place) {
    let (server, other) = (place.serve().await, place.serve().await);
    // The second is a tab that was reloaded, and has reached another server.
    for (thread, stopper) in [("here", &server), ("there", &other)] {
        let run = server.start(thread, named("r1", "one")).await;
        run.send(OPEN_CALL);
        let mut stream = stopper.follow(thread, None).await;
        let mut frames = stream.until("TOOL_CALL_ARGS").await;
        let cancel = format!("POST /threads/{thread}/cancel");
        assert_eq!(stopper.ok(&format!("{cancel}?runId=r0"), NULL).await["cancelled"], false);
        assert!(!run.cancel.is_cancelled());
        assert_eq!(stopper.ok(&cancel, NULL).await["cancelled"], true);
        assert!(run.cancel.is_cancelled() && run.events.is_closed());

        let page = stopper.page(thread).await;
        assert_eq!(texts(&page), ["one", "", "Half", CANCELLED_CALL]);
        assert_eq!([&page["details"][2]["ending"], &page["lastRun"]["status"]], ["stopped"; 2]);
        frames.extend(stream.rest_of_run().await);
        assert_eq!(last(&frames)["outcome"]["type"], "cancelled");
        assert_lawful(&frames);
        assert_eq!(fold(&empty_page(), &frames), shown(&page));
        assert_eq!(stopper.ok(&cancel, NULL).await["cancelled"], false);
        let next = stopper.start(thread, saying("two")).await;
        assert_eq!(next.history(), ["one", "", "Half", CANCELLED_CALL, "two"]);
    }
}

async fn a_cut_stream_is_kept_as_incomplete_and_can_be_retried(place: Place) {
    let server = place.serve().await;
    server.start("t", saying("one")).await.say("Half");
    let page = server.settled("t").await;
    assert_eq!(texts(&page), ["one", "Half"]);
    assert_eq!(
        [&page["details"][1]["ending"], &page["lastRun"]["events"][0]["code"]],
        ["incomplete", "cut_off"]
    );

    drop(server.start("t", under("one", json!({}))).await);
    assert_eq!(server.settled("t").await["details"], json!([{ "key": "~1", "ending": "incomplete" }]));
    let page = server.turn("t", under("one", json!({})), "Whole").await;
    assert_eq!(page["details"], json!([{ "key": "~1" }, { "key": "~3", "versions": ["~2", "~3"] }]));
}

async fn every_run_has_one_closing_event_however_its_agent_ends(place: Place) {
    let server = place.serve().await;
    let start = r#"{"type":"RUN_STARTED","threadId":"x","runId":"x"}"#;
    let finish = r#"{"type":"RUN_FINISHED","threadId":"x","runId":"x"}"#;
    let error = r#"{"type":"RUN_ERROR","message":"No","code":"own"}"#;
    for (events, code) in [
        (vec![finish, error], json!("own")),
        (vec![error, finish], json!("own")),
        (vec![finish, start, finish], NULL),
        (vec![finish, start], json!("cut_off")),
    ] {
        server.start("t", saying("go")).await.send(&events.join("\n"));
        let frames = server.follow("t", None).await.rest_of_run().await;
        assert_eq!((frames.len(), &last(&frames)["code"]), (2, &code), "{events:?}");
    }
    // One that leaves its stream open.
    let run = server.start("t", saying("go")).await;
    run.send(finish);
    assert_eq!(server.settled("t").await["lastRun"]["status"], "finished");
    assert!(run.cancel.is_cancelled());

    server.ok(START, named("panic", "go")).await;
    assert_eq!(server.settled("t").await["lastRun"]["events"][0]["code"], "agent_failed");
}

async fn a_message_in_place_of_an_approval_declines_it(place: Place) {
    let server = place.serve().await;
    server.start("t", saying("one")).await.send(
        r#"{"type":"TOOL_CALL_START","toolCallId":"asked","toolCallName":"pay","parentMessageId":"a"}
        {"type":"TOOL_CALL_START","toolCallId":"left","toolCallName":"look","parentMessageId":"a"}
        {"type":"RUN_FINISHED","threadId":"x","runId":"x","outcome":{"type":"interrupt","interrupts":[{"id":"i","reason":"tool_call","toolCallId":"asked"}]}}"#,
    );
    let page = server.settled("t").await;
    assert_eq!(page["lastRun"]["status"], "interrupted");
    assert_eq!(page["lastRun"]["events"][0]["outcome"]["interrupts"][0]["id"], "i");

    let run = server.start("t", saying("two")).await;
    assert_eq!(run.history(), ["one", "", CANCELLED_CALL, "two"]);
    assert_eq!(run.input.messages[2].tool_call_id(), Some("left"));
    assert_eq!(
        run.input.resume.iter().map(|entry| (&*entry.interrupt_id, entry.cancelled)).collect::<Vec<_>>(),
        [("i", true)]
    );

    let declined = run.input.resume.clone();
    drop(run);
    server.settled("t").await;
    assert_eq!(server.start("t", under("two", json!({}))).await.input.resume, declined);
}

async fn a_resumed_run_may_write_to_the_call_that_it_stopped_at(place: Place) {
    let server = place.serve_with(false, |settings| settings.keep_events = Duration::ZERO).await;
    let call = |arguments| {
        format!(
            r#"{{"type":"TOOL_CALL_START","toolCallId":"c","toolCallName":"pay","parentMessageId":"m"}}
        {{"type":"TOOL_CALL_ARGS","toolCallId":"c","delta":"{arguments}"}}"#
        )
    };
    let run = server.start("t", saying("one")).await;
    run.send(&call("[1]")).send(
        r#"{"type":"RUN_FINISHED","threadId":"x","runId":"x","outcome":{"type":"interrupt","interrupts":[{"id":"i","reason":"tool_call"}]}}"#,
    );
    let before = server.settled("t").await;
    let resume = json!([{ "interruptId": "i", "status": "resolved", "payload": { "approved": true } }]);
    let run = server.start("t", json!({ "resume": resume })).await;
    run.send(&call("[2]"))
        .send(r#"{"type":"TOOL_CALL_RESULT","messageId":"o","toolCallId":"c","content":"paid"}"#);
    run.finish();
    let after = server.settled("t").await;
    assert_eq!(after["messages"][1]["toolCalls"][0]["function"]["arguments"], "[2]");
    assert_eq!(after["details"], json!([{ "key": "~1" }, { "key": "~2" }, { "key": "~3" }]));

    eventually(async || (place.number("SELECT COUNT(*) FROM log") == 0).then_some(())).await;
    let short = server.follow("t", before["eventId"].as_i64()).await.rest_of_run().await;
    assert_eq!((fold(&before, &short), &short[0].1["input"]["resume"]), (shown(&after), &resume));
}

async fn text_after_a_call_stays_after_it(place: Place) {
    let server = place.serve().await;
    let run = server.start("t", saying("one")).await;
    run.say("Before").send(
        r#"{"type":"TOOL_CALL_START","toolCallId":"c","toolCallName":"look","parentMessageId":"a"}
        {"type":"TOOL_CALL_RESULT","messageId":"o","toolCallId":"c","content":"seen"}"#,
    );
    run.say("After");
    run.finish();
    assert_eq!(texts(&server.settled("t").await), ["one", "Before", "seen", "After"]);
}

async fn runs_past_the_limits_are_refused_and_store_nothing(place: Place) {
    let server =
        place.serve_with(false, |settings| (settings.max_runs, settings.max_runs_per_owner) = (2, 1)).await;
    let run = server.start("t", named("r1", "one")).await;
    assert_eq!(server.refusal("POST /threads/u/runs", saying("two")).await, "429 too_many_runs");
    assert_eq!(server.refusal("GET /threads/u", NULL).await, "404 not_found");
    server.ok(START, named("r1", "one")).await;
    server.user("bob").ok(START, saying("one")).await;
    let plain = json!({ "threadId": "t", "runId": "r", "messages": [] });
    let refused = server.user(OPERATOR).request("POST /agent").body(plain.to_string()).send().await.unwrap();
    assert!(refused.status() == 429 && refused.headers().contains_key("retry-after"));

    run.finish();
    server.follow("t", None).await.rest_of_run().await;
    server.ok("POST /threads/u/runs", saying("two")).await;
}

async fn a_drain_lets_runs_end_and_cuts_off_the_rest(place: Place) {
    let server = place.serve_with(false, |settings| settings.drain = Duration::from_secs(3)).await;
    let (quick, slow) = (server.start("t", saying("one")).await, server.start("slow", saying("one")).await);
    slow.say("Half");
    let mut stream = server.follow("slow", None).await;
    tokio::join!(server.service.drain(), async {
        assert_eq!(server.refusal("POST /threads/u/runs", saying("two")).await, "503 shutting_down");
        assert_eq!(server.refusal("GET /healthz", NULL).await, "503 shutting_down");
        quick.finish();
    });
    assert_eq!(server.page("t").await["lastRun"]["status"], "finished");
    assert_eq!(texts(&server.page("slow").await), ["one", "Half"]);
    assert_eq!(last(&stream.rest_of_run().await)["code"], "cut_off");
    assert_eq!(stream.next().await, None);
}

async fn the_operator_gets_metrics(place: Place) {
    let server = place.serve().await;
    server.turn("t", saying("one"), "first").await;
    let (_run, _stream) = (server.start("t", saying("two")).await, server.follow("t", None).await);
    server.ok(CANCEL, NULL).await;
    let _run = server.start("t", saying("three")).await;
    assert_eq!(server.refusal("GET /metrics", NULL).await, "403 forbidden");
    let metrics = server.user(OPERATOR).get("/metrics").await;
    for line in [
        "loquat_runs_active 1",
        "loquat_subscribers 1",
        "loquat_runs_started_total 3",
        r#"loquat_runs_ended_total{status="stopped"} 1"#,
        r#"loquat_run_duration_seconds_bucket{le="+Inf"} 2"#,
        r#"loquat_http_responses_total{status="4xx"} 1"#,
    ] {
        assert!(metrics.as_str().unwrap().lines().any(|own| own == line), "{line} in {metrics}");
    }
}
