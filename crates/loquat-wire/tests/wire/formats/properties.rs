//! Seeded properties of every format.

use loquat_core::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::strict::violations;
use super::*;
use crate::seeded;

/// A lawful run, from steps of a sort and a text each.
fn run(steps: &[(u8, String)], ending: u8, is_provisional: bool) -> Vec<Event> {
    use EventKind::*;
    use loquat_core::Extension::*;
    let (thread_id, run_id) = (String::from("t"), String::from("r"));
    let started =
        RunStarted { thread_id: thread_id.clone(), run_id: run_id.clone(), parent_run_id: None, input: None };
    let (mut kinds, mut said, mut open) = (vec![], vec![], vec![]);
    let result = |call_id: String, text: &str| {
        let content = vec![Body::Text(text.into()).into()];
        ToolResult { id: format!("{call_id}!"), call_id, content, listed: false, error: None }
    };
    for (index, (sort, text)) in steps.iter().enumerate() {
        let (id, text) = (format!("m{index}"), text.clone());
        match sort {
            0..4 => {
                let (role, channel) = if *sort == 0 {
                    (Role::Reasoning, Channel::Reasoning)
                } else {
                    (Role::Assistant, Channel::Text)
                };
                kinds.push(TextStart { id: id.clone(), role, name: None });
                kinds.extend(text.chars().map(|next| TextDelta {
                    id: id.clone(),
                    channel,
                    delta: next.into(),
                }));
                kinds.push(TextEnd { id: id.clone(), channel });
                said.push((id, channel));
            }
            4 | 5 => {
                kinds.push(ToolCallStart { id: id.clone(), name: "look".into(), parent_id: None });
                kinds.push(Extension(ToolNote {
                    id: id.clone(),
                    label: Some(text.clone()),
                    summary: None,
                    preview: None,
                }));
                kinds.push(ToolCallArgs { id: id.clone(), delta: json!({"q": text}).to_string() });
                kinds.push(ToolCallEnd { id: id.clone() });
                open.push(id);
            }
            6 if !open.is_empty() => kinds.push(result(open.remove(0), &text)),
            7 => {
                let citation = loquat_core::Citation { title: Some(text), url: Some("u".into()) };
                kinds.push(Extension(Card { id, body: Body::Citation(Box::new(citation)) }));
            }
            8 => {
                let options = vec![Choice { id: "o".into(), label: text.clone(), detail: None }];
                let questions =
                    vec![Question { id: "q".into(), prompt: text, options, ..Question::default() }];
                let card =
                    Questions { form_id: (index % 2 == 0).then(|| "f".into()), intro: None, questions };
                kinds.push(Extension(Card { id, body: Body::Questions(Box::new(card)) }));
            }
            9 => kinds.extend([Extension(Followups(vec![text.clone()])), Extension(Title(text))]),
            10 | 11 if is_provisional && !said.is_empty() => {
                let (id, channel) = said.remove(text.len() % said.len());
                kinds.push(Extension(if *sort == 10 {
                    Retract(vec![id])
                } else {
                    Rewrite { id, channel: Some(channel), text }
                }));
            }
            _ => kinds.push(Custom { name: "own".into(), value: json!({"text": text}) }),
        }
    }
    kinds.extend(open.into_iter().map(|id| result(id.clone(), &id)));
    let usage = vec![Usage { input: Some(3), output: Some(4), ..Usage::default() }];
    kinds.push(match ending {
        0 if !is_provisional => RunError { message: "Failed".into(), code: None, usage },
        _ => RunFinished { thread_id, run_id, outcome: None, result: None, usage },
    });
    let metadata = json!({"loquat.provisional": is_provisional}).as_object().cloned();
    [Event { metadata, ..started.into() }].into_iter().chain(kinds.into_iter().map(Event::from)).collect()
}

fn runs() -> impl Strategy<Value = Vec<Event>> {
    let pieces =
        select(vec!["a", "b", "é", "🙂", "\"", "\\", "\n\n", "\0", "\u{fffd}", "\\ud83d", "data: ", "}"]);
    let steps = vec((0..13_u8, vec(pieces, 1..4).prop_map(|pieces| pieces.concat())), 0..14);
    (steps, 0..3_u8, any::<bool>())
        .prop_map(|(steps, ending, is_provisional)| run(&steps, ending, is_provisional))
}

/// What `protocol` can carry of a run.
fn carried(protocol: Protocol, events: &[Event]) -> Value {
    let conversation = fold(&asking("r"), events);
    let (mut kept, run) = (gist(&conversation), conversation.run());
    let calls = || conversation.messages().flat_map(Message::tool_calls);
    let customs = events.iter().filter(|event| matches!(event.kind, EventKind::Custom { .. }));
    kept["custom"] = customs.map(|event| format!("{:?}", event.kind)).collect();
    kept["answered"] = calls().map(|call| conversation.result_of(&call.id).is_some()).collect();
    if protocol == AgentKit {
        kept["reasoning"] = Value::Null;
    } else {
        kept["calls"] = calls()
            .map(|call| json!([call.arguments, conversation.result_of(&call.id).map(Message::text)]))
            .collect();
    }
    if protocol != AgenticSse {
        let cards =
            bodies(&conversation).filter(|body| matches!(body, Body::Citation(_) | Body::Questions(_)));
        kept["cards"] = cards.map(|card| format!("{card:?}")).collect();
        kept["labels"] = calls().map(|call| json!(call.label)).collect();
        kept["followups"] = json!(run.followups);
        kept["usage"] = run.usage.iter().map(|usage| json!([usage.input, usage.output])).collect();
        kept["title"] =
            json!(conversation.title().filter(|_| protocol != AgentKit || run.status == RunStatus::Finished));
    }
    if matches!(protocol, AgUi | AiSdk) {
        kept["order"] = outline(&conversation).into_iter().filter(|line| !line.starts_with("= ")).collect();
    }
    kept
}

#[test]
fn a_run_keeps_what_its_format_carries_however_it_is_split() {
    for &protocol in Protocol::ALL {
        let check = |(events, size): (Vec<Event>, usize)| {
            let input = asking("r");
            let stream = encode(protocol, &input, &events);
            let decoded = feed(Decoder::new(protocol).answering(&input), stream.as_bytes(), size);
            let merged =
                feed(Decoder::new(protocol).answering(&input).merge_deltas(), stream.as_bytes(), 9 * size);
            prop_assert_eq!(&decoded, &decode(protocol, &input, &stream));
            prop_assert_eq!(carried(protocol, &decoded.events), carried(protocol, &events), "{}", stream);
            prop_assert_eq!(carried(protocol, &merged.events), carried(protocol, &events));
            prop_assert_eq!(violations(protocol, stream.as_bytes()), [""; 0], "{}", stream);
            Ok(())
        };
        seeded(200)
            .run(&(runs(), 1..90_usize), check)
            .unwrap_or_else(|error| panic!("{protocol:?}: {:.6000}", error.to_string()));
    }
}

#[test]
fn text_survives_any_split_of_its_utf16() {
    let deltas = vec((select(vec!["a", "🙂", "𝒳", "\u{fffd}"]), any::<[bool; 2]>()), 1..12);
    let check = |deltas: Vec<(&str, [bool; 2])>| {
        for (protocol, start, end) in [
            (AgentKit, r#"token {"delta":""#, "\"}"),
            (AgenticSse, r#"text {"content":""#, "\"}"),
            (AgenticSse, r#"interim_text {"content":""#, "\"}"),
            (AiSdk, r#"text-delta {"delta":""#, r#"","id":"0"}"#),
            (AiSdk, r#"reasoning-delta {"id":"0","delta":""#, "\"}"),
            (AiSdk, r#"tool-input-delta {"toolCallId":"c","inputTextDelta":""#, "\"}"),
        ] {
            let mut lines = format!("{start}>{end}\n{start}");
            for (unit, cut) in deltas.iter().flat_map(|(text, cuts)| text.encode_utf16().zip(cuts)) {
                lines += &format!("\\u{unit:04x}");
                lines.extend(cut.then(|| format!("{end}\n{start}")));
            }
            let whole: String = deltas.iter().map(|(text, _)| *text).collect();
            let found = outline(&answer(protocol, &(lines + end))).join("|");
            prop_assert_eq!(found.trim_matches(['~', ' ', '(', ')']), format!(">{whole}"));
        }
        Ok(())
    };
    seeded(150).run(&deltas, check).unwrap();
}

/// Where bytes are replaced, how many, and by what.
type Edit = (Index, usize, &'static [u8]);

/// Frames are dropped, repeated and damaged. What comes out is lawful AG-UI, and encodes in any format.
#[test]
fn garbage_never_panics_and_decodes_to_lawful_events() {
    let junk = select(vec![
        &b""[..],
        b"\"",
        b"\\ud83d",
        b"\\udc00",
        b"\xff",
        b"\n",
        b"\nevent: done\n",
        b"null",
        b"[",
        b"}",
        b"-1",
    ]);
    let (moves, edits) = (vec(any::<[Index; 2]>(), 0..12), vec((any::<Index>(), 0..8_usize, junk), 0..8));
    let check = |(events, protocol, moves, edits): (Vec<Event>, Protocol, Vec<[Index; 2]>, Vec<Edit>)| {
        let input = asking("r");
        let stream = encode(protocol, &input, &events);
        let mut frames: Vec<&str> = stream.split_inclusive("\n\n").collect();
        for [from, to] in moves {
            *to.get_mut(&mut frames) = *from.get(&frames);
        }
        let mut bytes = frames.concat().into_bytes();
        for (at, removed, junk) in edits {
            let at = at.index(bytes.len());
            bytes.splice(at..bytes.len().min(at + removed), junk.iter().copied());
        }
        let decoded = decode(protocol, &input, &bytes);
        prop_assert_eq!(&feed(Decoder::new(protocol).answering(&input), &bytes, 5), &decoded);
        violations(protocol, &bytes);
        for &other in Protocol::ALL {
            let relayed = encode(other, &input, &decoded.events);
            if other == AgUi {
                let faults = violations(AgUi, relayed.as_bytes());
                prop_assert!(
                    faults.iter().all(|fault| fault.ends_with("truncated") || fault == "0 no-run"),
                    "{:?}",
                    faults
                );
            }
            let mut conversation = Conversation::default();
            decoded.events.iter().for_each(|event| drop(conversation.apply(event.clone())));
            let mut request = other.request_body(&RunInput {
                messages: conversation.messages().cloned().collect(),
                ..asking("r")
            });
            prop_assert!(other.parse_request(request.as_bytes()).is_ok() || other == AgUi, "{}", request);
            request = request.replace("\"type\"", "\"id\"");
            let _ = other.parse_request(request.as_bytes());
        }
        Ok(())
    };
    let inputs = (runs(), select(vec![AiSdk, AgentKit, AgenticSse]), moves, edits);
    seeded(400).run(&inputs, check).unwrap_or_else(|error| panic!("{:.3000}", error.to_string()));
}

#[test]
fn any_events_encode_in_any_format() {
    let check = |events: Vec<Event>| {
        for protocol in [AiSdk, AgentKit, AgenticSse] {
            let decoded = decode(protocol, &asking("r"), encode(protocol, &asking("r"), &events));
            prop_assert_eq!(decoded.diagnostics, []);
        }
        Ok(())
    };
    seeded(200)
        .run(&crate::strategies::events(), check)
        .unwrap_or_else(|error| panic!("{:.3000}", error.to_string()));
}
