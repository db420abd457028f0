//! Where threads are kept while they are not in memory.

use loquat_core::{Chat, Conversation};

use super::Thread;
use crate::js::Later;

/// A thread as it was kept.
#[derive(Default)]
pub(super) struct Kept {
    pub conversation: Conversation,
    pub draft: String,
    /// Its last turn did not finish.
    pub unfinished: bool,
}

/// What each method does by default suits a chat whose threads last only as long as the page.
pub(super) trait Shelf {
    /// Whether a thread that is dropped from memory can be loaded again.
    fn is_lasting(&self) -> bool {
        false
    }

    /// Whether it can rename, and whether delete.
    fn can_change(&self) -> [bool; 2] {
        [true; 2]
    }

    /// Newest first.
    fn list(&self) -> Later<Vec<Thread>> {
        ready(Vec::new())
    }

    fn load(&self, _id: &str) -> Later<Kept> {
        ready(Kept::default())
    }

    fn rename(&self, _id: &str, _title: &str) -> Later<()> {
        ready(())
    }

    fn delete(&self, _id: &str) -> Later<()> {
        ready(())
    }

    /// Keeps a thread, if that is up to the client. Returns false if it could not.
    fn save(&self, _chat: &Chat, _title: &str, _draft: &str) -> bool {
        true
    }

    /// The thread that was shown last.
    fn last_shown(&self) -> Option<String> {
        None
    }

    fn note_shown(&self, _id: &str) {}
}

pub(super) struct Nowhere;

impl Shelf for Nowhere {}

pub(super) fn ready<T: 'static>(value: T) -> Later<T> {
    Box::pin(async { Ok(value) })
}
