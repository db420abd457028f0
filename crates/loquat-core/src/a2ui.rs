//! Keeps the A2UI messages that a snapshot builds on.

use serde_json::Value;

use crate::{Body, Part};

/// The type of the activities that carry A2UI.
pub const A2UI_ACTIVITY: &str = "a2ui-surface";
/// Where the content of one has the messages of the snapshots that it replaced.
pub const A2UI_EARLIER: &str = "earlier_operations";
/// Where it may have its own.
pub const A2UI_LISTS: [&str; 2] = ["a2ui_operations", "operations"];

/// A snapshot that does not start with `createSurface` continues the one that it replaces.
pub(crate) fn carry_over(old: &mut [Part], new: &mut Body) {
    let ([Part { body: Body::Activity(old), .. }], Body::Activity(new)) = (old, new) else { return };
    let Value::Object(content) = &mut new.content else { return };
    let first = A2UI_LISTS.iter().find_map(|key| content.get(*key)?.get(0));
    if new.kind == A2UI_ACTIVITY && first.is_some_and(|first| first.get("createSurface").is_none()) {
        let mut earlier = Vec::new();
        for key in [A2UI_EARLIER, A2UI_LISTS[0], A2UI_LISTS[1]] {
            if let Some(Value::Array(messages)) = old.content.get_mut(key) {
                earlier.append(messages);
            }
        }
        if content.get(A2UI_EARLIER).is_none() {
            content.insert(A2UI_EARLIER.into(), Value::Array(earlier));
        }
    }
}
