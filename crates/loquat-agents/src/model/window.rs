//! Fits a conversation into a context window.
//!
//! Sizes are in bytes of text, since each model has a tokenizer of its own.

use std::borrow::Cow;

use super::text::shorten;
use super::{Content, Turn};

/// Few for English prose, about right for code and for scripts of three bytes a character.
pub const BYTES_PER_TOKEN: usize = 3;
const FILE_BYTES: usize = 1500 * BYTES_PER_TOKEN;
const TURN_BYTES: usize = 4 * BYTES_PER_TOKEN;
const SHORTEST_TEXT: usize = 200;

/// What a model is shown.
pub struct Fitted<'a> {
    pub turns: Cow<'a, [Turn]>,
    /// How many of the person's turns are left out, with their answers.
    dropped: usize,
    is_shortened: bool,
    lost_files: bool,
}

/// Leaves out the oldest exchanges, and if the last is too long by itself, the middle of its long texts.
pub fn fit(turns: &[Turn], room: usize, reads_files: bool) -> Fitted<'_> {
    let (mut start, mut total) = (turns.len(), 0);
    for (at, turn) in turns.iter().enumerate().rev() {
        total += size(std::slice::from_ref(turn));
        if total > room && start < turns.len() {
            break;
        }
        if matches!(turn, Turn::User(_)) {
            start = at;
        }
    }
    // A short question is little use without the long exchange that it is about.
    let earlier = turns[..start].iter().rposition(|turn| matches!(turn, Turn::User(_)));
    let has_room = |&at: &usize| size(&turns[start..]).max(measure(&turns[at..], SHORTEST_TEXT)) < room / 2;
    start = earlier.filter(has_room).unwrap_or(start);
    let dropped = turns[..start].iter().filter(|turn| matches!(turn, Turn::User(_))).count();
    let mut fitted = Fitted { turns: turns[start..].into(), dropped, is_shortened: false, lost_files: false };
    if !reads_files && has_files(&fitted.turns) {
        fitted.lost_files = true;
        for content in contents_mut(fitted.turns.to_mut()).filter(|it| matches!(it, Content::File { .. })) {
            *content = Content::Text("[A file that you cannot read is left out.]".into());
        }
    }
    if size(&fitted.turns) > room {
        fitted.shorten_to(room);
    }
    fitted
}

impl Fitted<'_> {
    fn shorten_to(&mut self, room: usize) {
        let total = size(&self.turns);
        let texts = contents_mut(self.turns.to_mut()).filter_map(|content| match content {
            Content::Text(text) => Some(text),
            Content::File { .. } => None,
        });
        let mut texts: Vec<_> = texts.collect();
        texts.sort_by_key(|text| text.len());
        // Short texts stay whole, and the long ones share what those leave.
        let mut left = room.saturating_sub(total - texts.iter().map(|text| text.len()).sum::<usize>());
        for (others, text) in texts.into_iter().rev().enumerate().rev() {
            let share = (left / (others + 1)).max(SHORTEST_TEXT);
            self.is_shortened |= text.len() > share;
            shorten(text, share);
            left = left.saturating_sub(text.len());
        }
    }

    /// What the person should know of it.
    pub fn losses(&self) -> Vec<String> {
        let dropped = match self.dropped {
            1 => "the first exchange was".into(),
            count => format!("the first {count} exchanges were"),
        };
        let losses = [
            (
                self.dropped > 0,
                format!("The conversation is longer than the model can read, so {dropped} left out."),
            ),
            (
                self.is_shortened,
                "The middle of a long message or result was left out, to fit the model.".into(),
            ),
            (self.lost_files, "The model cannot read the images or PDFs, so they were left out.".into()),
        ];
        losses.into_iter().filter_map(|(applies, words)| applies.then_some(words)).collect()
    }

    pub fn is_partial(&self) -> bool {
        self.dropped > 0
    }
}

pub fn size(turns: &[Turn]) -> usize {
    measure(turns, usize::MAX)
}

/// The size if no text that can be shortened were longer than `longest`.
fn measure(turns: &[Turn], longest: usize) -> usize {
    let own = |turn: &Turn| match turn {
        Turn::User(_) => TURN_BYTES,
        Turn::Model(reply) => {
            let calls = reply.calls.iter().map(|call| {
                let error =
                    call.result.as_ref().and_then(|result| result.as_ref().err()).map_or(0, String::len);
                2 * TURN_BYTES + call.name.len() + call.arguments.len() + error
            });
            TURN_BYTES + reply.text.len() + calls.sum::<usize>()
        }
    };
    let content = |content: &Content| {
        if let Content::Text(text) = content { text.len().min(longest) } else { FILE_BYTES }
    };
    turns.iter().map(own).chain(contents(turns).map(content)).sum()
}

pub fn has_files(turns: &[Turn]) -> bool {
    contents(turns).any(|content| matches!(content, Content::File { .. }))
}

fn contents(turns: &[Turn]) -> impl Iterator<Item = &Content> {
    turns.iter().flat_map(|turn| {
        let (said, calls) = match turn {
            Turn::User(said) => (&said[..], &[][..]),
            Turn::Model(reply) => (&[][..], &reply.calls[..]),
        };
        said.iter().chain(calls.iter().filter_map(|call| call.result.as_ref()?.as_ref().ok()).flatten())
    })
}

fn contents_mut(turns: &mut [Turn]) -> impl Iterator<Item = &mut Content> {
    turns.iter_mut().flat_map(|turn| {
        let (said, calls) = match turn {
            Turn::User(said) => (&mut said[..], &mut [][..]),
            Turn::Model(reply) => (&mut [][..], &mut reply.calls[..]),
        };
        said.iter_mut()
            .chain(calls.iter_mut().filter_map(|call| call.result.as_mut()?.as_mut().ok()).flatten())
    })
}
