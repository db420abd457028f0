//! Where in a thread the messages of a request go.

use std::collections::HashSet;

use loquat_core::{Body, Message, Role, Source, open_calls};

/// What a request's messages are.
pub enum Placing {
    /// New ones, for the end of the active path.
    AtEnd { clears_state: bool },
    /// New ones, for a branch after this message or from the start.
    After(Option<String>),
    /// A plain client's whole history, or with `may_be_partial` perhaps only its last message.
    Whole { may_be_partial: bool },
}

impl Default for Placing {
    fn default() -> Self {
        Self::AtEnd { clears_state: false }
    }
}

/// Where each turn of a history begins.
pub fn turn_starts<'a>(messages: impl IntoIterator<Item = &'a Message>) -> Vec<usize> {
    let roles = messages.into_iter().map(|message| message.role).enumerate();
    roles.filter(|(_, role)| *role == Role::User).map(|(at, _)| at).collect()
}

/// How many of the `stored` messages stay, and which of those that a plain client `sent` are new.
///
/// A request that `is_partial` has only the latest turn. With `may_retry`, the last run did not finish.
pub fn place_whole(
    stored: &[Message],
    sent: &[Message],
    is_partial: bool,
    may_retry: bool,
) -> (usize, Vec<Message>) {
    let (stored_turns, sent_turns) = (turn_starts(stored), turn_starts(sent));
    let matches_from = |turn: usize, count: usize| {
        (0..count).all(|at| is_same_turn(&stored[stored_turns[turn + at]], &sent[sent_turns[at]]))
    };
    let (kept, known) = if is_partial {
        let last = stored_turns.len().checked_sub(1).filter(|_| sent_turns.len() == 1);
        let again = last.filter(|&last| may_retry && matches_from(last, 1));
        again.map_or((stored.len(), 0), |last| overlap(stored, &stored_turns[last..], sent, &sent_turns))
    } else {
        // A client may leave out its oldest turns. Where its format has no ids, the rest end the path.
        let earlier = sent_turns.len().saturating_sub(1);
        let at_end = || {
            stored_turns.len().checked_sub(earlier).filter(|&turn| earlier > 0 && matches_from(turn, earlier))
        };
        let is_named = |&turn: &usize| {
            sent_turns.first().is_some_and(|&at| stored[stored_turns[turn]].id == sent[at].id)
                && matches_from(turn, 1)
        };
        let from_start = || (earlier <= stored_turns.len() && matches_from(0, earlier)).then_some(0);
        let first = (0..stored_turns.len()).find(is_named).or_else(from_start).or_else(at_end);
        overlap(stored, &stored_turns[first.unwrap_or(0)..], sent, &sent_turns)
    };
    // A client may answer a call and speak in one request.
    let mut open: HashSet<_> =
        open_calls(&mut stored[..kept].iter(), &[]).into_iter().map(|call| call.id.as_str()).collect();
    let turn = sent_turns.iter().rfind(|&&at| at < known).map_or(known, |&at| at);
    let results =
        sent[turn..known].iter().filter(|message| message.tool_call_id().is_some_and(|id| open.remove(id)));
    (kept, results.chain(&sent[known..]).cloned().collect())
}

/// Turns are compared by what the person said and attached, since most formats lose the ids and some
/// of the rest.
fn is_same_turn(one: &Message, other: &Message) -> bool {
    fn files(message: &Message) -> impl Iterator<Item = &Source> {
        message
            .parts
            .iter()
            .filter_map(|part| if let Body::Media(media) = &part.body { Some(&media.source) } else { None })
    }
    one.text() == other.text() && files(one).eq(files(other))
}

/// How many of the `stored` messages stay, and how many of those `sent` they stand for, if the turns
/// of both are paired in order.
fn overlap(
    stored: &[Message],
    stored_turns: &[usize],
    sent: &[Message],
    sent_turns: &[usize],
) -> (usize, usize) {
    let pairs = stored_turns.iter().zip(sent_turns);
    let same = pairs.take_while(|&(&old, &new)| is_same_turn(&stored[old], &sent[new])).count();
    if same == 0 {
        return (0, 0);
    }
    if let Some(&next) = sent_turns.get(same) {
        return (stored_turns.get(same).copied().unwrap_or(stored.len()), next);
    }
    // The last turn is asked again, or goes on after a tool or an interrupt.
    let (mut kept, mut known) = (stored_turns[same - 1] + 1, sent_turns[same - 1] + 1);
    for (at, message) in stored.iter().enumerate().skip(kept) {
        match sent.get(known) {
            Some(next) if next.id == message.id => (kept, known) = (at + 1, known + 1),
            // Clients do not send these back.
            _ if message.role == Role::Activity && kept == at && known > sent_turns[same - 1] + 1 => {
                kept += 1
            }
            _ if matches!(message.role, Role::Activity | Role::Reasoning) => {}
            _ => break,
        }
    }
    (kept, known)
}
