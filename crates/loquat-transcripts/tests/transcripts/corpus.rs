//! Logs of real runs, which are kept outside the repository.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use loquat_core::{Message, Role};
use loquat_transcripts::{Index, Log, Summary, Want};
use serde_json::{Value, json};

use crate::read;

/// Each log with the values that are expected of it.
fn logs(folder: &Path) -> Vec<(PathBuf, Value)> {
    let Ok(entries) = fs::read_dir(folder) else {
        println!("skipped: there is no {}", folder.display());
        return Vec::new();
    };
    let of_entry = |path: PathBuf| {
        let name = path.file_name().unwrap().to_str().unwrap();
        let expected = path.with_file_name(format!("{}.expected.json", name.split('.').next().unwrap()));
        match fs::read(&expected) {
            _ if path.is_dir() => logs(&path),
            Ok(values) if path != expected => vec![(path, serde_json::from_slice(&values).unwrap())],
            _ => Vec::new(),
        }
    };
    entries.flat_map(|entry| of_entry(entry.unwrap().path())).collect()
}

fn corpus() -> Vec<(PathBuf, Value)> {
    logs(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/corpus/transcripts"))
}

fn values(messages: &[Message], summary: &Summary) -> Value {
    let own = || {
        messages
            .iter()
            .filter(|message| message.details.get().is_none_or(|details| details.subagent.is_none()))
    };
    let last = own()
        .filter(|message| message.role == Role::Assistant)
        .map(Message::text)
        .rfind(|text| !text.is_empty());
    let mut values = json!({
        "prompts": own().filter(|message| message.role == Role::User).count(),
        "tool_calls": own().flat_map(Message::tool_calls).count(),
        "tool_errors": own().filter_map(Message::error).count(),
        "last_answer_starts": last.map(|text| text.trim().chars().take(60).collect::<String>()),
    });
    if let Some(input) = summary.session.input_tokens {
        values["tokens"] = json!({ "input": input, "output": summary.session.output_tokens });
    }
    values
}

#[test]
fn each_gives_its_expected_values_however_it_was_saved() {
    for (path, expected) in corpus() {
        let (name, bytes) = (path.display(), fs::read(&path).unwrap());
        let (messages, summary) = read(&bytes);
        assert_eq!(values(&messages, &summary), expected, "{name}");
        assert_eq!(summary.diagnostics, [], "{name}");

        let mut text = String::new();
        Log::new(&bytes[..]).unwrap().into_bytes().read_to_string(&mut text).unwrap();
        let text = String::from_utf8(bytes).unwrap_or(text);
        let untidy = format!("\u{feff}\r\n{}\r\n{{\"type\":\"user\",\"mess", text.replace('\n', "\r\n\r\n"));
        let (again, untidy) = read(untidy);
        assert!(again == messages, "{name}");
        assert_eq!(
            (untidy.session, untidy.ending, untidy.faults),
            (summary.session, summary.ending, 1),
            "{name}"
        );
    }
}

#[test]
fn pages_of_an_index_are_the_whole_log() {
    for (path, expected) in corpus() {
        let mut whole = Vec::new();
        let log = Log::new(fs::File::open(&path).unwrap()).unwrap();
        let summary = log.read_beside(&path, &mut |message| whole.push(message)).unwrap();
        assert_eq!(values(&whole, &summary), expected, "{}", path.display());
        whole.splice(..0, summary.card());

        let (mut index, mut paged) = (Index::open(&path).unwrap(), Vec::new());
        for start in (0..index.count()).step_by(60) {
            index.read(start..start + 60, Want::All, &mut |_, message| paged.push(message)).unwrap();
        }
        assert!(paged == whole && index.count() == whole.len(), "{}", path.display());
    }
}
