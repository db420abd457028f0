//! Keeps the A2UI messages that a snapshot builds on.

use serde_json::Value;

use crate::{Body, Part};

/// The type of the activities that carry A2UI.
pub const A2UI_ACTIVITY: &str = "a2ui-surface";
/// Where in `forwardedProps` an action goes to the agent.
pub const A2UI_ACTION: &str = "a2uiAction";
/// Where the content of one lists the contents that it replaced.
pub const A2UI_EARLIER: &str = "earlier";
/// Where it may have its messages.
pub const A2UI_LISTS: [&str; 2] = ["a2ui_operations", "operations"];

/// A snapshot that does not start with `createSurface` continues the one that it replaces.
pub(crate) fn carry_over(old: &mut [Part], new: &mut Body) {
    let ([Part { body: Body::Activity(old), .. }], Body::Activity(new)) = (old, new) else { return };
    let Value::Object(content) = &mut new.content else { return };
    let Some(Value::Array(messages)) = content.get(A2UI_LISTS[0]).or(content.get(A2UI_LISTS[1])) else {
        return;
    };
    if let ([Value::Object(first), ..], Value::Object(replaced)) = (&messages[..], &mut old.content)
        && new.kind == A2UI_ACTIVITY
        && first.get("createSurface").is_none()
        && content.get(A2UI_EARLIER).is_none()
    {
        let mut earlier = replaced.get_mut(A2UI_EARLIER).map_or(Value::Array(Vec::new()), Value::take);
        if let Value::Array(earlier) = &mut earlier {
            earlier.push(old.content.take());
        }
        content.insert(A2UI_EARLIER.into(), earlier);
    }
}
