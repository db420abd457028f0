//! Merging deltas changes how many events there are, and nothing else.

use proptest::prelude::*;

use super::*;

pub fn merged<'a>(pieces: impl IntoIterator<Item = &'a [u8]>) -> Collected {
    let (mut decoder, mut sink) = (Decoder::new(Protocol::AgUi).merge_deltas(), Collected::default());
    pieces.into_iter().for_each(|piece| decoder.push(piece, &mut sink));
    decoder.finish(&mut sink);
    sink
}

fn delta(id: &str, json_text: &str, line_end: &str) -> String {
    format!(
        r#"data: {{"type":"TEXT_MESSAGE_CONTENT","messageId":"{id}","delta":"{json_text}"}}{line_end}{line_end}"#
    )
}

#[test]
fn a_run_of_deltas_becomes_one_event() {
    let stream = delta("a", "ab", "\n").repeat(100);
    let decoded = merged([stream.as_bytes()]);
    assert_eq!((decoded.events.len(), texts(&decoded)), (2, json!(["ab".repeat(100)])));
}

#[test]
fn the_text_and_the_faults_are_those_of_single_events() {
    let text = [
        "a",
        "é",
        "",
        r"\n",
        r#"\""#,
        r"\\",
        r"\u00e9",
        r"\ud83d",
        r"\ude42",
        r"\x",
        r"\u12",
        "\"",
        "\t",
        "\"}",
        r#"","x":""#,
    ];
    let event = (prop::sample::select(vec!["a", "a", "a", "b"]), prop::sample::select(text.to_vec()));
    let case = (prop::collection::vec(event, 0..30), prop::sample::select(vec!["\n", "\r\n"]), 1..2000_usize);
    let check = |(events, line_end, read): (Vec<(&str, &str)>, &str, usize)| {
        let stream: String = events.iter().map(|(id, text)| delta(id, text, line_end)).collect();
        let (single, merged) = (decode(&stream), merged(stream.as_bytes().chunks(read)));
        prop_assert_eq!((texts(&merged), rules(&merged)), (texts(&single), rules(&single)));
        Ok(())
    };
    seeded(500).run(&case, check).unwrap();
}
