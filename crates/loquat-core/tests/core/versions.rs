use loquat_core::*;
use serde_json::json;

use super::turns::{chat, close, receive, runs, texts};
use super::*;

fn answer(chat: &mut Chat, text: &str) {
    receive(
        chat,
        [started(), say(text, text), EventKind::StateSnapshot(json!({ "after": text })), ended(None)],
    );
    close(chat);
}

fn two_turns() -> Chat {
    let mut chat = chat();
    for (question, reply) in [("q1", "a1"), ("q2", "a2")] {
        chat.send(question.into(), 0);
        answer(&mut chat, reply);
    }
    runs(&mut chat);
    chat
}

fn choose(chat: &mut Chat, position: usize, index: usize) {
    chat.select(position, chat.conversation.versions(position)[index]);
}

fn said(conversation: &Conversation) -> String {
    conversation.messages().map(Message::text).collect::<Vec<_>>().join(" ")
}

#[test]
fn an_edit_runs_from_the_history_and_state_before_it_and_each_version_gets_its_own_back() {
    let mut chat = two_turns();
    chat.edit(2, "other".into(), 0);
    let [run] = &runs(&mut chat)[..] else { panic!("one run") };
    assert_eq!((texts(run).join(" "), &run.state), ("q1 a1 other".into(), &Some(json!({ "after": "a1" }))));
    answer(&mut chat, "a3");

    choose(&mut chat, 2, 0);
    assert_eq!(said(&chat.conversation), "q1 a1 q2 a2");
    assert_eq!(chat.conversation.state(), &json!({ "after": "a2" }));
    choose(&mut chat, 2, 1);
    assert_eq!(said(&chat.conversation), "q1 a1 other a3");
    assert_eq!(chat.conversation.state(), &json!({ "after": "a3" }));
}

#[test]
fn versions_inside_a_version_are_kept_and_stored() {
    let mut chat = two_turns();
    chat.regenerate(2, 0);
    answer(&mut chat, "b2");
    chat.regenerate(0, 0);
    answer(&mut chat, "b1");
    chat.conversation.rate(chat.conversation.path()[1], Some(Rating::Down));

    let nodes =
        chat.conversation.nodes().into_iter().map(|Node { message, parent, shelved, ending, rating }| Node {
            message: message.clone(),
            parent,
            shelved,
            ending,
            rating,
        });
    let mut stored = Conversation::from_nodes(nodes.collect()).unwrap();
    for conversation in [&mut chat.conversation, &mut stored] {
        assert_eq!(said(conversation), "q1 b1");
        assert_eq!(conversation.entry(conversation.path()[1]).rating, Some(Rating::Down));
        conversation.select(1, conversation.versions(1)[0]);
        assert_eq!(said(conversation), "q1 a1 q2 b2");
        conversation.select(3, conversation.versions(3)[0]);
        assert_eq!(said(conversation), "q1 a1 q2 a2");
    }
}

#[test]
fn what_an_agent_replaces_is_no_version_and_does_not_hide_one() {
    let mut chat = two_turns();
    chat.regenerate(2, 0);
    let renamed = [("q1", Role::User), ("a1", Role::Assistant), ("q2", Role::User), ("b2", Role::Assistant)]
        .map(|(text, role)| Message::with_text(format!("new-{text}"), role, text));
    receive(
        &mut chat,
        [started(), say("draft", "b"), EventKind::MessagesSnapshot(renamed.into()), ended(None)],
    );
    close(&mut chat);
    assert_eq!([0, 1, 2, 3].map(|position| chat.conversation.versions(position).len()), [1, 1, 1, 2]);
    choose(&mut chat, 3, 0);
    assert_eq!(said(&chat.conversation), "q1 a1 q2 a2");
}

#[test]
fn an_answer_stays_within_reach_when_its_successor_fails_with_nothing() {
    let mut chat = two_turns();
    chat.regenerate(2, 0);
    close(&mut chat);
    choose(&mut chat, 3, 0);
    assert_eq!((said(&chat.conversation), chat.phase()), ("q1 a1 q2 a2".into(), Phase::Idle));
}

#[test]
fn nothing_is_revised_during_a_run() {
    let mut chat = two_turns();
    chat.regenerate(2, 0);
    runs(&mut chat);
    chat.edit(0, "other".into(), 0);
    chat.regenerate(0, 0);
    choose(&mut chat, 3, 0);
    assert_eq!((said(&chat.conversation), runs(&mut chat)), ("q1 a1 q2".into(), Vec::new()));
}

#[test]
fn a_message_sent_while_a_history_loads_follows_it() {
    let mut chat = chat();
    chat.set_loading(true, 0);
    chat.send("new".into(), 0);
    chat.hydrate(Conversation::with_history(vec![Message::with_text("1", Role::User, "old")], None), None);
    assert_eq!(runs(&mut chat), []);
    chat.set_loading(false, 0);
    assert_eq!(texts(&runs(&mut chat)[0]), ["old", "new"]);
}

#[test]
fn stored_nodes_that_are_damaged_give_nothing_or_a_finite_path() {
    let node = |parent| Node { parent, ..Node::default() };
    assert!(Conversation::from_nodes(vec![node(None), node(Some(2))]).is_none());
    let looped = Conversation::from_nodes(vec![node(None), node(Some(2)), node(Some(1))]).unwrap();
    assert_eq!(looped.path().len(), 1);
}

#[test]
fn versions_stay_with_their_question_when_a_snapshot_drops_early_turns() {
    let mut chat = two_turns();
    chat.regenerate(2, 0);
    answer(&mut chat, "b2");
    chat.send("q3".into(), 0);
    let mut later: Vec<_> = chat.conversation.messages().skip(2).cloned().collect();
    later.push(Message::with_text("a3", Role::Assistant, "a3"));
    receive(&mut chat, [started(), EventKind::MessagesSnapshot(later), ended(None)]);
    assert_eq!([0, 1, 2, 3].map(|position| chat.conversation.versions(position).len()), [1, 2, 1, 1]);
}
