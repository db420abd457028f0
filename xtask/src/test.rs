//! `cargo xtask test`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use loquat_build::{MODULES, TARGET};

use crate::shell::{Run, binary, line};
use crate::{dist, setup};

/// Runs every check, also after one has failed, and names those that did.
pub fn checks() -> Result<()> {
    setup::rust()?;
    setup::node()?;
    let chromium = setup::chromium()?;
    let python = setup::python()?;
    setup::servers()?;
    dist::web()?;

    let modules = MODULES.join(" --package ");
    let checks = [
        "cargo fmt --all --check",
        "npx oxlint --deny-warnings",
        "npx tsc",
        "cargo clippy --locked --workspace --all-targets -- -D warnings",
        &format!(
            "cargo clippy --locked --target {TARGET} --package loquat-js --package {modules} -- -D warnings"
        ),
        // This also builds the binary that the next line runs.
        "cargo test --locked --workspace --no-fail-fast",
        "npx playwright test",
    ];
    let environment = [("LOQUAT_BIN", binary("debug")), ("LOQUAT_PYTHON", python), ("CHROMIUM", chromium)];
    let results = checks.map(|check| line(check).envs(environment.clone()).run());
    let failures: Vec<_> =
        results.iter().filter_map(|result| Some(format!("{:#}", result.as_ref().err()?))).collect();
    if !failures.is_empty() {
        bail!("{} of {} checks did not pass\n  {}", failures.len(), checks.len(), failures.join("\n  "));
    }
    eprintln!("\nAll {} checks passed.", checks.len());
    Ok(())
}

/// Fifty rounds of `kill -9`. The whole workspace is named so that nothing is built again.
pub fn crashes() -> Result<()> {
    line("cargo test --locked --workspace --test durable -- --ignored").run()
}

/// Attachments in a real S3 server.
pub fn s3() -> Result<()> {
    line("cargo test --locked --workspace --test serve -- --ignored s3::")
        .env("LOQUAT_WEED", setup::seaweedfs()?)
        .run()
}

/// Checks that, in a clone of the last commit, `cargo run --release` serves the demo.
pub fn fresh_clone() -> Result<()> {
    let clone = tempfile::tempdir()?;
    line("git clone --quiet .").arg(clone.path()).run()?;
    let mut server = line("cargo run --release -- --port 0 --data")
        .arg(clone.path().join("data"))
        .current_dir(&clone)
        .env_remove("CARGO_TARGET_DIR")
        .env_remove("LOQUAT_WEB_DIR")
        .stdout(Stdio::piped())
        .spawn()?;
    let result = server.stdout.take().context("no output").and_then(visit_demo);
    server.kill()?;
    server.wait()?;
    result.context("a fresh clone does not serve the demo")?;
    eprintln!("\nA fresh clone serves the demo.");
    Ok(())
}

fn visit_demo(stdout: impl Read) -> Result<()> {
    let first_line = BufReader::new(stdout).lines().next().context("it printed nothing")??;
    let address =
        first_line.split_once("http://").context("its first line holds no URL")?.1.trim_end_matches('/');
    let run = r#"{"threadId":"t","runId":"r","messages":[{"id":"m","role":"user","content":"Hello"}]}"#;
    for (request, body, expected) in [
        ("GET /", "", "<loquat-chat"),
        ("GET /loquat.js", "", "./runtime-"),
        ("POST /agent", run, "RUN_FINISHED"),
    ] {
        let mut connection = TcpStream::connect(address)?;
        connection.set_read_timeout(Some(Duration::from_secs(60)))?;
        write!(
            connection,
            "{request} HTTP/1.0\r\nHost: {address}\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        )?;
        let answer = std::io::read_to_string(connection)?;
        ensure!(answer.contains(expected), "{request} was answered without {expected}:\n{answer}");
    }
    Ok(())
}
