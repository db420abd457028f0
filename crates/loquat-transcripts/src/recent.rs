//! What a reader remembers of ids. It is bounded, because a copy is kept for each saved place.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hasher};

const LENGTH: usize = 128;

pub(crate) fn hash(text: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(text.as_bytes());
    hasher.finish()
}

/// A value for each of the latest ids.
#[derive(Clone)]
pub(crate) struct Recent<T>(VecDeque<(u64, T)>);

impl<T> Default for Recent<T> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}

impl<T> Recent<T> {
    pub fn get(&mut self, id: &str) -> Option<&mut T> {
        let key = hash(id);
        self.0.iter_mut().rev().find(|(other, _)| *other == key).map(|(_, value)| value)
    }

    /// Gives the value that `id` had.
    pub fn set(&mut self, id: &str, value: T) -> Option<T> {
        if let Some(old) = self.get(id) {
            return Some(std::mem::replace(old, value));
        }
        if self.0.len() == LENGTH {
            self.0.pop_front();
        }
        self.0.push_back((hash(id), value));
        None
    }

    pub fn any(&self, test: impl Fn(&T) -> bool) -> bool {
        self.0.iter().any(|(_, value)| test(value))
    }

    pub fn retain(&mut self, keep: impl Fn(&T) -> bool) {
        self.0.retain(|(_, value)| keep(value));
    }
}
