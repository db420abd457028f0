//! `loquat export` and `loquat check`, through the real binary.

mod a2ui;
mod check;
mod export;
mod logs;

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use serde_json::Value;

#[derive(Debug)]
struct Outcome {
    code: i32,
    out: String,
    errors: String,
}

fn spawn(arguments: &[&str]) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_loquat"));
    command
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

fn finish(mut child: Child, input: &str) -> Outcome {
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Outcome { code: output.status.code().unwrap(), out: text(output.stdout), errors: text(output.stderr) }
}

fn loquat(arguments: &[&str], input: &str) -> Outcome {
    finish(spawn(arguments), input)
}

/// Files of the outside corpus, if it is there.
fn corpus(folder: &str, extension: &str) -> Vec<String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/corpus/agui").join(folder);
    let Ok(entries) = fs::read_dir(&folder) else {
        println!("skipped: there is no {}", folder.display());
        return Vec::new();
    };
    let paths = entries.map(|entry| entry.unwrap().path().display().to_string());
    paths.filter(|path| path.ends_with(extension)).collect()
}

fn read_json(path: &str) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

#[test]
fn an_unreadable_file_is_one_line() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name).display().to_string();
    fs::write(path("page.html"), "<html>\n502\n</html>").unwrap();
    fs::File::create(path("huge")).unwrap().set_len(2 << 30).unwrap();
    for command in ["export", "check"] {
        for (file, reason) in [
            (path("missing"), "os error 2"),
            (path(""), "os error"),
            (path("page.html"), "unknown format"),
            (path("huge"), "1 GiB"),
            ("-".into(), "standard input: it is empty"),
        ] {
            let Outcome { code, out, errors } = loquat(&[command, &file], "");
            assert_eq!((code, out.as_str(), errors.lines().count()), (2, "", 1), "{errors}");
            assert!(errors.starts_with("loquat: cannot read ") && errors.contains(reason), "{errors}");
        }
    }
}

#[test]
fn a_closed_pipe_is_quiet_and_keeps_the_verdict() {
    for (command, code) in [("export", 0), ("check", 1)] {
        let mut child = spawn(&[command, "-"]);
        drop(child.stdout.take());
        let outcome = finish(child, r#"{"type":"RUN_STARTED","threadId":"t","runId":"r"}"#);
        assert_eq!((outcome.code, outcome.errors.as_str()), (code, ""));
    }
}

#[test]
fn the_manual_shows_real_output() {
    let page = include_str!("../../../../docs/protocols.md").replace("\r\n", "\n");
    let blocks = |language| {
        let fence = format!("```{language}\n");
        page.split(&fence).skip(1).map(|rest| rest.split("```").next().unwrap()).collect::<Vec<_>>()
    };
    let (recording, sessions) = (blocks("sse")[0], blocks("console"));
    assert_eq!(sessions.len(), 2);
    for session in sessions {
        let (command, output) = session.split_once('\n').unwrap();
        let command = command.replace("run.sse", "-");
        assert_eq!(loquat(&command.split(' ').skip(2).collect::<Vec<_>>(), recording).out, output);
    }
}
