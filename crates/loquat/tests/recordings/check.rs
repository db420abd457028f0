//! `loquat check`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::thread::{self, JoinHandle};

use crate::{corpus, loquat, read_json};

const HEAD: &str = "HTTP/1.1 200 OK\r\nContent-Type: Text/Event-Stream; charset=utf-8\r\n";
const STARTED: &str = "data: {\"type\":\"RUN_STARTED\",\"threadId\":\"t\",\"runId\":\"r\"}\n\n";
const FINISHED: &str = "data: {\"type\":\"RUN_FINISHED\",\"threadId\":\"t\",\"runId\":\"r\"}\n\n";

/// Answers one request on loopback, then hangs up or waits for the client to. Gives the request.
fn agent(response: String, hangs_up: bool) -> (String, JoinHandle<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/agent?key=secret", listener.local_addr().unwrap());
    let server = thread::spawn(move || {
        let (mut stream, mut request) = (BufReader::new(listener.accept().unwrap().0), String::new());
        while stream.read_line(&mut request).unwrap() > 2 {}
        let length =
            request.lines().find_map(|line| line.strip_prefix("content-length: ")).unwrap().parse().unwrap();
        stream.by_ref().take(length).read_to_string(&mut request).unwrap();
        stream.get_mut().write_all(response.as_bytes()).unwrap();
        if !hangs_up {
            let _ = stream.read(&mut [0]);
        }
        request
    });
    (url, server)
}

#[test]
fn it_agrees_with_the_conformance_cases() {
    for path in corpus("conformance", ".json") {
        let (case, outcome) = (read_json(&path), loquat(&["check", &path], ""));
        let expect = &case["expect"];
        assert_eq!(outcome.code, i32::from(expect["outcome"] == "failed"), "{path}: {outcome:?}");
        // Loquat never pins itself to an older version, so it has no downgrade to warn of.
        let warns = expect["warnings"].is_array() && case["client"]["maxProtocolVersion"] != "0.0.57";
        if warns || expect["noWarnings"] == true {
            assert_eq!(outcome.out.contains(": warning ["), warns, "{path}: {outcome:?}");
        }
    }
}

#[test]
fn only_cut_and_disordered_streams_of_the_corpus_fail() {
    for path in corpus("streams", ".sse") {
        let (expected, outcome) =
            (read_json(&path.replace(".sse", ".expected.json")), loquat(&["check", &path], ""));
        let is_faulty = expected["outcome"] == "truncated" || path.contains("interleaved-args");
        assert_eq!(outcome.code, i32::from(is_faulty), "{path}: {outcome:?}");
    }
}

#[test]
fn warnings_are_numbered_and_pass() {
    let patch = r#"data: {"type":"STATE_DELTA","delta":[{"op":"remove","path":"/a"}]}"#;
    let outcome = loquat(&["check", "-"], &format!("{STARTED}: ping\n\n{patch}\n\n{FINISHED}"));
    assert_eq!(outcome.code, 0);
    assert!(outcome.out.starts_with("event 2: warning [patch-skipped]: "), "{outcome:?}");
    assert!(outcome.out.ends_with("\n3 events, 0 violations, 1 warning\n"), "{outcome:?}");
}

#[test]
fn an_agent_is_sent_a_run_and_the_headers() {
    let (url, server) = agent(format!("{HEAD}\r\n{STARTED}{FINISHED}"), true);
    let outcome = loquat(&["check", &url, "--header", "X-Key: a b"], "");
    assert_eq!((outcome.code, outcome.out.as_str()), (0, "2 events, 0 violations, 0 warnings\n"));
    let request = server.join().unwrap();
    let (head, body) = request.split_once("\r\n\r\n").unwrap();
    assert!(head.starts_with("POST /agent?key=secret ") && head.contains("x-key: a b"), "{head}");
    assert!(head.contains("accept: text/event-stream"), "{head}");
    assert_eq!(loquat_wire::Protocol::AgUi.parse_request(body.as_bytes()).unwrap().messages.len(), 1);
}

#[test]
fn a_wrong_response_is_a_violation() {
    for (response, line) in [
        ("HTTP/1.1 404 Not Found\r\n\r\n".into(), "response: violation [http-status]: the status is 404"),
        (format!("HTTP/1.1 200 OK\r\n\r\n{STARTED}{FINISHED}"), "response: violation [content-type]"),
        (format!("{HEAD}\r\n"), "response: violation [no-run]"),
        (format!("{HEAD}\r\n{STARTED}"), "event 1: violation [truncated]"),
        (format!("{HEAD}Content-Length: 999\r\n\r\n{STARTED}"), "event 1: violation [connection-lost]"),
    ] {
        let outcome = loquat(&["check", &agent(response, true).0], "");
        assert!(outcome.code == 1 && outcome.out.starts_with(line), "{outcome:?}");
    }
}

#[test]
fn an_agent_that_stalls_or_drops_the_request_cannot_be_checked() {
    let stalled = loquat(&["check", &agent(format!("{HEAD}\r\n{STARTED}"), false).0, "--timeout", "1"], "");
    let dropped = loquat(&["check", &agent(String::new(), true).0], "");
    for (outcome, reason) in [(stalled, "within 1 s"), (dropped, "cannot reach 127.0.0.1:")] {
        assert_eq!((outcome.code, outcome.errors.lines().count()), (2, 1), "{outcome:?}");
        assert!(outcome.errors.contains(reason) && !outcome.errors.contains("secret"), "{outcome:?}");
    }
}
