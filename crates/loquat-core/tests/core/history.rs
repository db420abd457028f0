use loquat_core::history::*;
use loquat_core::*;

use super::stored::{ids, numbers_of_versions, stored};
use super::turns::{chat, runs};

const DAY: i64 = 86_400_000;

/// Turns of one question and three replies.
fn turns(count: usize, time: impl Fn(usize) -> Option<i64>) -> Conversation {
    let message = |at| {
        let mut message = Message::new("", if at % 4 == 0 { Role::User } else { Role::Assistant });
        time(at).inspect(|time| work::set_time(&mut message, *time));
        message
    };
    Conversation::with_history((0..count).map(message).collect(), None)
}

fn policy(settings: &[(&str, f64)]) -> Result<Policy, String> {
    Policy::with(&settings.iter().map(|(name, value)| (name.to_string(), *value)).collect::<Vec<_>>())
}

#[test]
fn a_setting_that_is_out_of_range_is_named() {
    let half_a_day = Policy { message_age_days: 0.5, ..Policy::default() };
    assert_eq!(policy(&[("messageAgeDays", 0.5)]), Ok(half_a_day));
    for value in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        for name in ["pageMessageCount", "boundaryTriggerPx"] {
            assert!(policy(&[(name, value)]).unwrap_err().starts_with(name));
        }
    }
    for wrong in [("virtualBufferRows", 1.5), ("pageSize", 1.0), ("smallChatMessageCount", 5_001.0)] {
        assert!(policy(&[wrong]).unwrap_err().starts_with(wrong.0));
    }
}

#[test]
fn only_a_history_that_is_both_long_and_old_has_an_old_layer() {
    let opening = |policy: Policy, total, days: i64| {
        policy.opening(Some(Extent { total, times: Some([0, days * DAY]) }))
    };
    let (usual, plain) = (Policy::default(), Opening { limit: 100, old_layer: None });
    assert_eq!([usual.opening(None), opening(usual, 500, 30), opening(usual, 501, 7)], [plain; 3]);
    assert_eq!(opening(usual, 501, 8).old_layer, Some(OldLayer { since: DAY, recent_count: 500 }));
    let eager = policy(&[("messageCountThreshold", 5.0), ("initialPageMessageCount", 10.0)]).unwrap();
    assert_eq!(opening(eager, 30, 30), Opening { limit: 30, old_layer: None });
    assert_eq!(opening(eager, 31, 30).limit, 10);
}

#[test]
fn the_old_layer_ends_where_a_turn_starts() {
    let layer = OldLayer { since: 10, recent_count: 18 };
    let asked = turns(40, |at| (at % 4 == 0).then_some(at as i64));
    assert_eq!([layer.end_in(&asked, 0..40, 0), layer.end_in(&asked, 12..40, 0)], [Some(12), None]);
    let untimed = turns(40, |_| None);
    assert_eq!([layer.end_in(&untimed, 0..40, 0), layer.end_in(&untimed, 0..30, 10)], [Some(20); 2]);
    assert_eq!(layer.end_in(&untimed, 22..40, 0), None);
    assert_eq!(Extent::of(&asked), Extent { total: 40, times: Some([0, 36]) });
}

#[test]
fn a_window_slides_over_all_of_a_history_and_keeps_what_is_in_view() {
    let conversation = turns(3_000, |_| None);
    for most in [30.0, 101.0, 1_000.0] {
        let policy = policy(&[("maxWindowMessageCount", most)]).unwrap();
        let mut window = policy.fit(&conversation, 0..3_000, 3_000..3_000);
        for upward in [true, false] {
            while if upward { window.start > 0 } else { window.end < 3_000 } {
                let (grown, in_view) = match upward {
                    true => (
                        window.start.saturating_sub(policy.step())..window.end,
                        window.start..window.start + 5,
                    ),
                    false => {
                        (window.start..(window.end + policy.step()).min(3_000), window.end - 5..window.end)
                    }
                };
                let next = policy.fit(&conversation, grown, in_view.clone());
                assert!(next != window && next.len() <= most as usize, "{window:?} to {next:?}");
                assert!(next.start <= in_view.start && in_view.end <= next.end);
                window = next;
            }
        }
    }
}

#[test]
fn versions_stay_with_their_message_while_pages_come_and_go() {
    let mut conversation = Conversation::default();
    conversation.adopt_page(0, vec![stored("q8", 8, &[7, 8]), stored("a9", 9, &[])], false);
    conversation.splice_page(0..0, vec![stored("q1", 1, &[]), stored("a3", 3, &[2, 3])]);
    assert_eq!([1, 2].map(|at| numbers_of_versions(&conversation, at)), [[2, 3], [7, 8]]);
    let unloaded = conversation.path()[1];
    conversation.splice_page(1..2, vec![stored("a4", 4, &[]), stored("a5", 5, &[])]);
    assert_eq!(ids(&conversation), "q1 a4 a5 q8 a9");
    assert_eq!([1, 3].map(|at| numbers_of_versions(&conversation, at)), [vec![4], vec![7, 8]]);
    assert!(conversation.entry(unloaded).message.parts.is_empty());
    conversation.splice_page(0..3, Vec::new());
    assert_eq!(numbers_of_versions(&conversation, 0), [7, 8]);
}

#[test]
fn an_agent_never_gets_a_history_with_a_gap() {
    let sent = |act: fn(&mut Chat)| {
        let mut chat = chat();
        chat.conversation
            .splice_page(0..0, ["q1", "a2", "q3", "q8", "a9"].map(|id| stored(id, 1, &[])).into());
        chat.conversation.set_gap(Some((3, 7)));
        act(&mut chat);
        let texts = runs(&mut chat)[0].messages.iter().map(Message::text).collect::<Vec<_>>();
        (texts.join(" "), chat.conversation.gap())
    };
    assert_eq!(sent(|chat| chat.send("new".into(), 0)), ("q8 a9 new".into(), Some((3, 7))));
    assert_eq!(sent(|chat| chat.edit(2, "new".into(), 0)), ("q1 a2 new".into(), None));
}

#[test]
fn words_match_at_the_start_of_a_word_or_anywhere_in_a_script_without_spaces() {
    let fold = |character| match character {
        'É' | 'é' => Letter::Plain('e'),
        '\u{301}' => Letter::Silent,
        '—' => Letter::Space,
        other => Letter::Plain(other),
    };
    let found = |words, text: &'static str| {
        Query::new(words, fold)
            .unwrap()
            .places_in(text)
            .into_iter()
            .map(|place| &text[place])
            .collect::<Vec<_>>()
    };
    assert_eq!(found("café", "CAFÉ—cafe\u{301}s decafe caf"), ["CAFÉ", "cafe\u{301}"]);
    assert_eq!(found("枇杷 fig", "吃枇杷figs"), ["枇杷", "fig"]);
    let both = Query::new("fig, PLUM", fold).unwrap();
    assert!(both.is_in(["Plums", "figs"].into_iter()) && !both.is_in(["figs figs"].into_iter()));
    assert!(Query::new(" *— ", fold).is_none());
}
