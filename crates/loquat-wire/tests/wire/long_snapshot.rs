//! A long snapshot that is read while it arrives equals one that is read whole.

use super::merging::merged;
use super::*;

fn snapshot(count: usize) -> String {
    let call = |id: usize| json!({ "id": id.to_string(), "type": "function", "function": { "name": "f", "arguments": "{}" } });
    let message = |index: usize| match index % 3 {
        0 => json!({ "id": index.to_string(), "role": "user", "content": "é},{".repeat(index % 50) }),
        1 => {
            json!({ "id": index.to_string(), "role": "assistant", "toolCalls": (0..index % 7).map(call).collect::<Vec<_>>() })
        }
        _ => json!({ "id": index.to_string(), "role": "assistant", "content": r#"},{"id":"# }),
    };
    let messages: Vec<_> = (0..count).map(message).collect();
    format!("data: {{\"type\":\"MESSAGES_SNAPSHOT\",\"timestamp\":1,\"messages\":{}}}\n\n", json!(messages))
}

#[test]
fn any_split_gives_the_same_events() {
    let stream = snapshot(3_000) + &snapshot(2);
    let whole = decode(&stream);
    assert_eq!(whole.events.len(), 2);
    for read in [1_000, 7_777, 30_001, 65_536, 200_000] {
        assert!(merged(stream.as_bytes().chunks(read)) == whole);
    }
}

#[test]
fn a_snapshot_that_is_cut_off_changes_nothing_and_spoils_no_later_one() {
    let long = snapshot(3_000);
    let stream = [&long.as_bytes()[..long.len() - 20], b"\n\n", snapshot(2).as_bytes()].concat();
    let decoded = merged(stream.chunks(30_000));
    assert_eq!((fold(&decoded).path().len(), decoded.events.len()), (2, 1));
    assert_eq!(rules(&decoded), rules(&decode(&stream)));
}
