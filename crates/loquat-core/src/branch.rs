//! Versions: the branches that a person left by editing, regenerating or switching.
//!
//! What an agent takes back also leaves the path, but is no version.

use std::sync::Arc;

use crate::{Conversation, Ending, Key, Message, Rating, Role};

/// One message of a stored conversation. Numbers are places in the list that it is in.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node<M> {
    /// The message.
    pub message: M,
    /// The message that it follows.
    pub parent: Option<usize>,
    /// It starts a version that is not the chosen one.
    pub shelved: bool,
    /// How its run ended early.
    pub ending: Option<Ending>,
    /// What the reader thought of it.
    pub rating: Option<Rating>,
}

impl Conversation {
    /// The messages that can stand at this position of the path, oldest first. The one that does is
    /// among them.
    pub fn versions(&self, position: usize) -> Vec<Key> {
        let parent = position.checked_sub(1).and_then(|before| self.path().get(before)).copied();
        let mut versions: Vec<Key> = self.path().get(position).copied().into_iter().collect();
        let age = |key: Key| (self.entry(key).number, key.0);
        for &key in &self.shelved {
            if self.entry(key).parent == parent && self.position(key).is_none() {
                versions.insert(versions.partition_point(|&older| age(older) < age(key)), key);
            }
        }
        versions
    }

    /// Whether any position has more than one version.
    pub fn has_versions(&self) -> bool {
        !self.shelved.is_empty()
    }

    /// Shortens the path to `len` messages, and keeps the rest as a version.
    pub fn branch_at(&mut self, len: usize) {
        if let Some(&first) = self.path().get(len) {
            self.remember_state();
            self.shelved.push(first);
            self.rewind(len);
        }
    }

    /// Puts one of the [versions](Self::versions) at its position, with all that last followed it.
    pub fn select(&mut self, position: usize, version: Key) {
        if self.position(version).is_some() || !self.versions(position).contains(&version) {
            return;
        }
        self.branch_at(position);
        self.shelved.retain(|&key| key != version);
        let tail: Vec<Key> = self.tail_from(version).collect();
        self.set_tail(position, &tail);
        self.recall_state(tail[tail.len() - 1]);
    }

    /// Every message that the path or a version holds, oldest first.
    pub fn nodes(&self) -> Vec<Node<&Message>> {
        let mut places = vec![None; self.entries.len()];
        let versions = self.shelved.iter().flat_map(|&key| self.tail_from(key));
        for key in versions.chain(self.path().iter().copied()) {
            places[key.0 as usize] = Some(0);
        }
        for (place, kept) in places.iter_mut().flatten().enumerate() {
            *kept = place;
        }
        let kept = (0..).map(Key).zip(&self.entries).filter(|(key, _)| places[key.0 as usize].is_some());
        kept.map(|(key, entry)| Node {
            message: &entry.message,
            // A version of a message that the agent has since removed stays within reach, at the start.
            parent: entry.parent.and_then(|parent| places[parent.0 as usize]),
            shelved: self.shelved.contains(&key) && self.position(key).is_none(),
            ending: entry.ending,
            rating: entry.rating,
        })
        .collect()
    }

    /// The conversation that had these [nodes](Self::nodes). Gives nothing if a parent is missing.
    pub fn from_nodes(nodes: Vec<Node<Message>>) -> Option<Self> {
        let mut conversation = Self::default();
        let (count, mut first, mut links) = (nodes.len(), None, Vec::new());
        for Node { message, parent, shelved, ending, rating } in nodes {
            if parent.is_some_and(|parent| parent >= count) {
                return None;
            }
            let (key, parent) = (conversation.create(message), parent.map(|parent| Key(parent as u32)));
            let entry = &mut conversation.entries[key.0 as usize];
            (entry.parent, entry.ending, entry.rating) = (parent, ending, rating);
            match parent {
                _ if shelved => conversation.shelved.push(key),
                Some(parent) => links.push((parent, key)),
                None => first = Some(key),
            }
        }
        for (parent, child) in links {
            conversation.entries[parent.0 as usize].child = Some(child);
        }
        let path: Vec<Key> = first.into_iter().flat_map(|first| conversation.tail_from(first)).collect();
        conversation.set_tail(0, &path);
        Some(conversation)
    }

    /// Notes the shared state that goes with the last message of the path.
    pub(crate) fn remember_state(&mut self) {
        let Some(&last) = self.path().last() else { return };
        let same = self.states.last().map(|(_, state)| state).filter(|state| ***state == self.state).cloned();
        self.states.push((last, same.unwrap_or_else(|| Arc::new(self.state.clone()))));
    }

    /// Goes back to the shared state that was last noted for `key`, if one was.
    pub(crate) fn recall_state(&mut self, key: Key) {
        if let Some((_, state)) = self.states.iter().rfind(|(noted, _)| *noted == key) {
            self.set_state((**state).clone());
        }
    }

    /// A snapshot may give every message a new id. Versions then stay with the turn that they were in.
    pub(crate) fn rejoin_versions(&mut self, old_path: &[Key]) {
        if self.shelved.is_empty() {
            return;
        }
        let asks = |key: &Key| self.entry(*key).message.role == Role::User;
        let turns: Vec<usize> = (0..self.path().len()).filter(|&at| asks(&self.path()[at])).collect();
        let is_renamed = old_path.iter().filter(|key| asks(key)).count() == turns.len();
        let new_parent = |&version: &Key| {
            let parent = self.entry(version).parent;
            let depth =
                parent.map_or(Some(0), |key| Some(old_path.iter().position(|old| *old == key)? + 1))?;
            if let Some(&sibling) = old_path.get(depth).filter(|&&sibling| self.position(sibling).is_some()) {
                return Some((version, self.entry(sibling).parent));
            }
            let turn =
                Some(old_path[..depth].iter().filter(|key| asks(key)).count()).filter(|_| is_renamed)?;
            let at = match asks(&version) {
                true => turns.get(turn)?.checked_sub(1),
                false => turns.get(turn.checked_sub(1)?).copied(),
            };
            Some((version, at.map(|at| self.path()[at])))
        };
        for (version, parent) in self.shelved.iter().filter_map(new_parent).collect::<Vec<_>>() {
            if self.position(version).is_none() {
                self.entries[version.0 as usize].parent = parent;
            }
        }
    }

    fn tail_from(&self, first: Key) -> impl Iterator<Item = Key> {
        let child = |&key: &Key| self.entry(key).child.filter(|&child| self.entry(child).parent == Some(key));
        std::iter::successors(Some(first), child)
    }
}
