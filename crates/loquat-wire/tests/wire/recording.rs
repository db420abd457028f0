//! Streams as people save them.

use loquat_wire::{Collected, recording};
use serde_json::Value;

use crate::{decode, rules, sse};

const LINES: &str = r#"{"type":"RUN_STARTED","threadId":"t","runId":"r"}
{"type":"TEXT_MESSAGE_CHUNK","messageId":"m","delta":"Grüß ] 🙂"}
{"type":"RUN_FINISHED","threadId":"t","runId":"r"}
"#;

fn read(bytes: impl AsRef<[u8]>) -> Collected {
    let mut sink = Collected::default();
    recording::decode(bytes.as_ref(), &mut sink).unwrap();
    sink
}

#[test]
fn every_form_gives_the_same_events() {
    let expected = decode(sse(LINES));
    assert_eq!(expected.events.len(), 5);
    let array: Value = LINES.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).collect();
    for form in [
        sse(LINES),
        format!("HTTP/1.1 200 OK\ncontent-type: text/event-stream\n\n{}", sse(LINES)),
        LINES.into(),
        format!("```json\n{LINES}```\n"),
        format!("// Saved by hand\n{array:#}"),
        LINES.replace('\n', "  \n\n"),
        LINES.replace('\n', ""),
        array.as_array().unwrap().iter().map(|event| format!("{event:#}\n")).collect(),
        array.to_string(),
        format!("{array:#}"),
        format!(
            r#"{{"name": "stream", "expect": {{"stream": []}}, "n": 1, "stream": {array:#}, "z": [{{}}]}}"#
        ),
    ] {
        let utf16 = format!("\u{feff}{form}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
        assert_eq!(read(utf16), expected, "{form}");
        for text in [
            form.trim_end().into(),
            format!("\u{feff}\n{form}").replace('\n', "\r\n"),
            form.replace('\n', "\r"),
        ] {
            assert_eq!(read(&text), expected, "{text}");
        }
    }
}

#[test]
fn a_cut_file_keeps_its_whole_events() {
    let array = format!("[{}]", LINES.trim().replace('\n', ",\n"));
    for whole in [sse(LINES), LINES.into(), format!("{{\"stream\":{array}}}"), array] {
        let decoded = read(&whole[..whole.len() - 12]);
        assert_eq!((decoded.events.len(), rules(&decoded)), (3, vec![(3, "cut-json")]), "{whole}");
    }
}

#[test]
fn a_damaged_line_costs_no_other() {
    let decoded = read(format!("{{\"type\":\n{LINES}"));
    assert_eq!((decoded.events.len(), rules(&decoded)), (5, vec![(1, "cut-json")]));
}

#[test]
fn other_files_are_refused_with_a_reason() {
    for (bytes, reason) in [
        (&b" \n"[..], "it is empty"),
        (b"<html>502</html>", "unknown format"),
        (b"[1, {\"type\": \"user\"}]", "unknown format"),
        (b"data: {\"choices\":[]}\n\n", "unknown format"),
        (b"\x1f\x8b\x08\x00", "unknown format"),
    ] {
        let mut sink = Collected::default();
        assert!(recording::decode(bytes, &mut sink).unwrap_err().to_string().starts_with(reason));
        assert_eq!(sink, Collected::default());
    }
}
