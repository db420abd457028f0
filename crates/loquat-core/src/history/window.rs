//! Where the window's edges fall. All ranges are positions on the active path.

use std::ops::Range;

use super::{Extent, OldLayer, Policy};
use crate::{Conversation, Role, work};

fn asks(conversation: &Conversation, position: usize) -> bool {
    conversation.path().get(position).is_some_and(|&key| conversation.entry(key).message.role == Role::User)
}

fn time_at(conversation: &Conversation, position: usize) -> Option<i64> {
    work::time(&conversation.entry(*conversation.path().get(position)?).message)
}

/// The first start of a turn from `position` up to `most`, or else `position`.
pub fn turn_start_after(conversation: &Conversation, position: usize, most: usize) -> usize {
    (position..=most).find(|&at| at == 0 || asks(conversation, at)).unwrap_or(position)
}

/// The last start of a turn from `least` up to `position`, or else `position`.
pub fn turn_start_before(conversation: &Conversation, position: usize, least: usize) -> usize {
    (least..=position).rfind(|&at| at == 0 || asks(conversation, at)).unwrap_or(position)
}

impl Extent {
    /// Of a history that is wholly in `conversation`.
    pub fn of(conversation: &Conversation) -> Self {
        let times = || conversation.messages().filter_map(work::time);
        let times = times().next().and_then(|oldest| Some([oldest, times().next_back()?]));
        Self { total: conversation.path().len(), times }
    }
}

impl OldLayer {
    /// Where the recent messages begin, if some of `range` is old. `later` messages follow `range`.
    pub fn end_in(&self, conversation: &Conversation, range: Range<usize>, later: usize) -> Option<usize> {
        let mut first_recent = None;
        for position in range.clone().rev() {
            match time_at(conversation, position) {
                Some(time) if time < self.since => {
                    return Some(turn_start_before(
                        conversation,
                        first_recent.unwrap_or(range.end),
                        position,
                    ));
                }
                Some(_) => first_recent = Some(position),
                None => {}
            }
        }
        let recent = self.recent_count.saturating_sub(later);
        (first_recent.is_none() && range.len() > recent)
            .then(|| turn_start_before(conversation, range.end - recent, range.start))
    }
}

impl Policy {
    /// `window`, cut down to the maximum on the side that is further from what is `in_view`. That stays
    /// with its buffer, whatever the maximum.
    pub fn fit(
        &self,
        conversation: &Conversation,
        window: Range<usize>,
        in_view: Range<usize>,
    ) -> Range<usize> {
        let Range { mut start, mut end } = window;
        let first_kept = in_view.start.saturating_sub(self.buffer()).clamp(start, end.max(start));
        let end_kept = (in_view.end + self.buffer()).clamp(first_kept, end.max(first_kept));
        let top_is_further = first_kept - start >= end.saturating_sub(end_kept);
        for cuts_top in [top_is_further, !top_is_further] {
            let excess = (start..end).len().saturating_sub(self.max_window_message_count);
            if excess > 0 && cuts_top {
                start = first_kept.min(start + excess);
                start = turn_start_after(conversation, start, first_kept.min(start + self.step()));
            } else if excess > 0 && end > end_kept {
                end = end_kept.max(end - excess);
                end = turn_start_before(conversation, end, end_kept.max(end.saturating_sub(self.step())));
            }
        }
        start..end
    }

    /// A new window around `position`, inside `bounds`.
    pub fn around(&self, conversation: &Conversation, position: usize, bounds: Range<usize>) -> Range<usize> {
        let start = position.saturating_sub(self.step()).max(bounds.start);
        let start = turn_start_after(conversation, start, start.midpoint(position));
        start..(position + self.step()).min(bounds.end)
    }
}
