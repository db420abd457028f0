//! Seeded properties of the encoder and the decoder.

use loquat_core::{Conversation, Event};
use loquat_wire::{Collected, Encoder, Protocol, Verifier, recording};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::json;

use crate::strategies::events;
use crate::{decode, decode_split, seeded, sse, texts};

fn encode(events: &[Event]) -> Vec<u8> {
    let (mut encoder, mut bytes) = (Encoder::new(Protocol::AgUi), Vec::new());
    events.iter().for_each(|event| encoder.encode(event, &mut bytes));
    bytes
}

#[test]
fn events_survive_encoding_and_any_split() {
    let check = |(events, seed): (Vec<Event>, u64)| {
        prop_assert_eq!(
            decode_split(&encode(&events), seed, 300),
            Collected { events, diagnostics: Vec::new() }
        );
        Ok(())
    };
    seeded(400).run(&(events(), any::<u64>()), check).unwrap();
}

#[test]
fn text_survives_any_split_of_its_utf16() {
    let deltas = vec((select(vec!["a", "🙂", "𝒳", "\u{fffd}", "\u{e83d}"]), any::<[bool; 2]>()), 1..12);
    let check = |deltas: Vec<(&str, [bool; 2])>| {
        let start = r#"{"type":"TEXT_MESSAGE_CONTENT","messageId":"m","delta":""#;
        let mut lines = start.to_owned();
        for (unit, cut) in deltas.iter().flat_map(|(text, cuts)| text.encode_utf16().zip(cuts)) {
            lines += &format!("\\u{unit:04x}");
            lines.extend(cut.then(|| format!("\"}}\n{start}")));
        }
        let whole: String = deltas.iter().map(|(text, _)| *text).collect();
        prop_assert_eq!(texts(&decode(sse(&(lines + "\"}")))), json!([whole]));
        Ok(())
    };
    seeded(300).run(&deltas, check).unwrap();
}

/// A space after each event keeps the decoder from taking the short way through repeated deltas.
#[test]
fn repeated_deltas_read_as_any_others() {
    let starts = select(vec![
        r#"{"type":"TEXT_MESSAGE_CONTENT","messageId":"a","delta":"#,
        r#"{"type":"TEXT_MESSAGE_CONTENT","messageId":"a","metadata":{"k":1},"delta":"#,
        r#"{"type":"TOOL_CALL_ARGS","timestamp":5,"subagentRunId":"s","toolCallId":"a","delta": "#,
        r#"{"type":"TEXT_MESSAGE_CHUNK","messageId":"a","delta":"#,
        r#"{"type":"TEXT_MESSAGE_CHUNK","messageId":"b","metadata":{"k":1},"delta":"#,
        r#"{"type":"TEXT_MESSAGE_CHUNK","delta":"#,
        r#"{"type":"THINKING_TEXT_MESSAGE_CONTENT","delta":"#,
        r#"{"type":"REASONING_MESSAGE_CONTENT","delta":"#,
    ]);
    let ends = select(vec![
        r#""x"}"#,
        r#""y"}"#,
        r#""\n"}"#,
        r#""\ud83d"}"#,
        r#""\ude42"}"#,
        r#""x","name":"n"}"#,
        "1}",
        "null}",
        "\"x\"",
    ]);
    let check = |runs: Vec<(&str, Vec<&str>)>| {
        let body = |space| -> String {
            runs.iter()
                .flat_map(|(start, ends)| {
                    ends.iter().map(move |end| format!("data: {start}{end}{space}\n\n"))
                })
                .collect()
        };
        prop_assert_eq!(decode(body("")), decode(body(" ")));
        Ok(())
    };
    seeded(300).run(&vec((starts, vec(ends, 1..5)), 1..6), check).unwrap();
}

#[test]
fn garbage_never_panics_and_splits_do_not_matter() {
    let junk = select(vec![
        &b""[..],
        b"\"",
        b"\\",
        b"\\ud83d",
        b"\\udc00",
        b"\\u",
        b"\xff",
        b"\xf0\x9f",
        b"\n",
        b"\r",
        b"\ndata:",
        b"null",
        b"[",
        b"{",
        b"}",
        b",",
        b"1e999",
        b"\xef\xbb\xbf",
        b"_CHUNK",
        b"\",\"x\":\"",
    ]);
    let edits = vec((any::<Index>(), 0..8_usize, junk), 1..30);
    seeded(400)
        .run(&(events(), edits, any::<u64>()), |(events, edits, seed)| {
            let mut bytes = encode(&events);
            for (at, removed, junk) in edits {
                let at = at.index(bytes.len());
                bytes.splice(at..bytes.len().min(at + removed), junk.iter().copied());
            }
            let decoded = decode(&bytes);
            prop_assert_eq!(&decode_split(&bytes, seed, 40), &decoded);
            let (mut verifier, mut conversation) = (Verifier::default(), Conversation::default());
            for event in decoded.events {
                verifier.check(0, &event);
                let _ = conversation.apply(event);
            }
            let lines = String::from_utf8_lossy(&bytes).replace("data: ", "");
            for file in [format!("[{lines}"), format!("{{\"stream\":[{lines}"), lines] {
                let _ = recording::decode(file.as_bytes(), &mut Collected::default());
                let _ = Protocol::AgUi.parse_request(file.as_bytes());
            }
            Ok(())
        })
        .unwrap();
}
