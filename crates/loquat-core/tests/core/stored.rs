use loquat_core::*;
use serde_json::json;

use super::turns::{chat, runs, texts};
use super::*;

/// Ids that begin with `q` are questions.
pub fn stored(id: &str, number: u32, versions: &[u32]) -> Stored {
    let role = if id.starts_with('q') { Role::User } else { Role::Assistant };
    Stored {
        message: Message::with_text(id, role, id),
        number,
        versions: versions.into(),
        ..Stored::default()
    }
}

pub fn ids(conversation: &Conversation) -> String {
    conversation.messages().map(|message| message.id.as_str()).collect::<Vec<_>>().join(" ")
}

pub fn numbers_of_versions(conversation: &Conversation, position: usize) -> Vec<u32> {
    conversation.versions(position).into_iter().map(|key| conversation.entry(key).number).collect()
}

fn card(id: &str) -> EventKind {
    let activity = Activity { kind: "card".into(), content: json!({}) };
    EventKind::ActivitySnapshot { id: id.into(), activity, replace: true }
}

#[test]
fn a_page_that_says_the_same_changes_nothing_on_screen() {
    let mut conversation = Conversation::with_history(vec![stored("q1", 0, &[]).message], None);
    apply(&mut conversation, [started(), say("a1", "a1"), ended(None)]);
    let path = conversation.path().to_vec();
    conversation.take_changes();
    conversation.adopt_page(0, vec![stored("q1", 1, &[]), stored("a1", 2, &[])], false);
    assert_eq!((conversation.take_changes(), conversation.path()), (Changes::default(), &path[..]));
    assert_eq!(conversation.position_of_number(2), Some(1));
}

#[test]
fn versions_are_in_the_stored_order_through_older_pages_and_repeated_ones() {
    let mut conversation = Conversation::default();
    let tail = || vec![stored("q2", 5, &[3, 5, 9]), stored("a2", 7, &[6, 7])];
    conversation.adopt_page(0, tail(), false);
    conversation.splice_page(0..0, vec![stored("q1", 1, &[]), stored("a1", 2, &[])]);
    for _ in 0..2 {
        assert_eq!(ids(&conversation), "q1 a1 q2 a2");
        let versions: Vec<_> = (0..4).map(|at| numbers_of_versions(&conversation, at)).collect();
        assert_eq!(versions, [vec![1], vec![2], vec![3, 5, 9], vec![6, 7]]);
        conversation.adopt_page(2, tail(), false);
    }
}

#[test]
fn a_card_that_is_not_stored_stays_with_its_answer_and_is_not_doubled_by_a_replay() {
    let mut conversation = Conversation::with_history(vec![stored("q1", 0, &[]).message], None);
    apply(&mut conversation, [started(), card("c1"), say("a1", "a1"), card("c2"), ended(None)]);
    let adopted = |page: Vec<Stored>, follows| {
        let mut conversation = conversation.clone();
        conversation.adopt_page(0, page, follows);
        conversation
    };
    let (q1, a1) = (stored("q1", 1, &[]), stored("a1", 2, &[]));
    let longer = adopted(vec![q1.clone(), a1, stored("q2", 4, &[3, 4])], true);
    assert_eq!((ids(&longer), numbers_of_versions(&longer, 4)), ("q1 c1 a1 c2 q2".into(), vec![3, 4]));
    assert_eq!(ids(&adopted(vec![q1.clone(), stored("other", 3, &[2, 3])], false)), "q1 other");
    assert_eq!(ids(&adopted(vec![q1], true)), "q1");
}

#[test]
fn a_joined_run_holds_messages_back_until_it_is_concluded() {
    let mut chat = chat();
    chat.join(0);
    chat.set_reconnecting(true);
    chat.send("next".into(), 0);
    assert_eq!((runs(&mut chat).len(), chat.phase()), (0, Phase::Running(Progress::Reconnecting)));
    chat.conclude(vec![ended(None).into()], 0);
    assert_eq!(runs(&mut chat).iter().map(texts).collect::<Vec<_>>(), [["next"]]);

    let cut = EventKind::RunError { message: "Gone".into(), code: Some("cut_off".into()), usage: Vec::new() };
    chat.conclude(vec![cut.into()], 0);
    assert_eq!(
        (chat.phase(), chat.can_retry()),
        (Phase::Failed(&Failure::new(FailureKind::CutOff, "")), true)
    );
}
