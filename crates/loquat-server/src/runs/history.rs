//! Where in a thread the messages of a request go.

use loquat_core::{Message, Role};

/// What a request's messages are.
pub enum Placing {
    /// New ones, for the end of the active path.
    AtEnd,
    /// New ones, for a branch after this message or from the start.
    After(Option<String>),
    /// A plain client's whole history, or with `may_be_partial` perhaps only its last message.
    Whole { may_be_partial: bool },
}

/// Where each turn of a history begins.
pub fn turn_starts<'a>(messages: impl IntoIterator<Item = &'a Message>) -> Vec<usize> {
    let roles = messages.into_iter().map(|message| message.role).enumerate();
    roles.filter(|(_, role)| *role == Role::User).map(|(at, _)| at).collect()
}

/// How many of the `stored` messages stay, and how many of a client's whole history they stand for.
///
/// Turns are compared by what the person said, since most formats lose the ids and some of the rest.
pub fn overlap(stored: &[Message], sent: &[Message]) -> (usize, usize) {
    let (stored_turns, sent_turns) = (turn_starts(stored), turn_starts(sent));
    let pairs = stored_turns.iter().zip(&sent_turns);
    let same = pairs.take_while(|&(&old, &new)| stored[old].text() == sent[new].text()).count();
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
