//! A path that holds only two stretches of its history: what is being read, and the end.
//!
//! Invariant: the end stays loaded, so a run streams and a message is sent alike wherever the reader is.

use std::ops::Range;

use crate::{Conversation, Key, Message, Stored};

/// Messages that are not loaded, between two that are.
#[derive(Clone, Copy, Debug)]
pub struct Gap {
    last: Key,
    next: Key,
    /// Where `next` is in the whole history.
    resumes_at: usize,
}

impl Conversation {
    /// The position on the path before which messages are missing, and that position in the whole
    /// history. Whatever parts its two neighbours, such as an edit or a snapshot, ends a gap.
    pub fn gap(&self) -> Option<(usize, usize)> {
        let Gap { last, next, resumes_at } = self.gap?;
        let after = self.position(last)? + 1;
        (self.path().get(after) == Some(&next)).then_some((after, resumes_at))
    }

    /// Sets what [`Self::gap`] gives. There is none at either end of the path.
    pub fn set_gap(&mut self, gap: Option<(usize, usize)>) {
        self.gap = gap.and_then(|(after, resumes_at)| {
            let (last, next) = (*self.path().get(after.checked_sub(1)?)?, *self.path().get(after)?);
            Some(Gap { last, next, resumes_at })
        });
    }

    /// Unloads the messages at `range` and puts `page` there. The message after them keeps its versions.
    pub fn splice_page(&mut self, range: Range<usize>, page: Vec<Stored>) {
        let versions_at = |position: usize| {
            self.versions(position)
                .into_iter()
                .filter(|&key| self.position(key).is_none())
                .collect::<Vec<_>>()
        };
        let next_versions = versions_at(range.end);
        let mut unloaded = self.path()[range.clone()].to_vec();
        if self.has_versions() {
            unloaded.extend(range.clone().flat_map(versions_at));
        }
        let shelved = std::mem::take(&mut self.shelved);
        self.shelved = shelved.into_iter().filter(|key| !unloaded[range.len()..].contains(key)).collect();

        let after = self.path().len() - range.end;
        let mut path = self.spliced(range.start..range.start, page, false);
        let next = path.len() - after - range.len();
        path.drain(next..next + range.len());
        for key in next_versions {
            self.entries[key.0 as usize].parent = next.checked_sub(1).map(|before| path[before]);
        }
        for key in unloaded {
            self.entries[key.0 as usize].message = Message::default();
        }
        self.set_path(&path);
    }
}
