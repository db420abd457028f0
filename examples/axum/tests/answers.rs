//! The example, started and asked as its README says.

use std::io::{BufRead, BufReader, Write, read_to_string};
use std::net::TcpStream;
use std::process::{Command, Stdio};

#[test]
fn it_answers_backward() {
    let mut server = Command::new(env!("CARGO_BIN_EXE_loquat-example-axum"))
        .env("PORT", "0")
        .current_dir(env!("CARGO_TARGET_TMPDIR"))
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let answer = BufReader::new(server.stdout.take().unwrap()).lines().next().and_then(|line| {
        let line = line.ok()?;
        let (address, path) = line.split_once("http://")?.1.split_once('/')?;
        let body =
            r#"{"threadId":"t","runId":"r","messages":[{"id":"m","role":"user","content":"one two"}]}"#;
        let mut connection = TcpStream::connect(address).ok()?;
        let length = body.len();
        write!(
            connection,
            "POST /{path} HTTP/1.0\r\nHost: {address}\r\nContent-Length: {length}\r\n\r\n{body}"
        )
        .ok()?;
        read_to_string(connection).ok()
    });
    server.kill().unwrap();
    server.wait().unwrap();
    std::fs::remove_dir_all(concat!(env!("CARGO_TARGET_TMPDIR"), "/data")).unwrap();

    let answer = answer.unwrap();
    let places = ["\"two \"", "\"one \"", "RUN_FINISHED"].map(|part| answer.find(part).expect(&answer));
    assert!(places.is_sorted(), "{answer}");
}
