//! RFC 6902 patches on shared state and activities.

use json_patch::jsonptr::PointerBuf;
use json_patch::{
    AddOperation, CopyOperation, MoveOperation, PatchOperation, RemoveOperation, ReplaceOperation,
    TestOperation,
};
use serde_json::Value;

/// Well inside what the stack of a browser tab holds when such a value is cloned or dropped.
const MAX_DEPTH: usize = 256;
/// A few `copy` operations double a document each time, so what one patch may copy is capped.
const MAX_COPIED_VALUES: usize = 1_000_000;

/// Applies all of `operations` or none. The error says which one failed.
pub(crate) fn apply(document: &mut Value, operations: Vec<Value>) -> Result<(), String> {
    let operations: Vec<_> =
        operations.into_iter().map(operation).collect::<Option<_>>().ok_or("an operation is malformed")?;
    let relocates = |operation: &_| matches!(operation, PatchOperation::Copy(_) | PatchOperation::Move(_));
    if !operations.iter().any(relocates) {
        return run(document, &operations);
    }
    // What these bring in is known only as each one's turn comes, so they are tried on a copy.
    let mut draft = document.clone();
    let mut budget = MAX_COPIED_VALUES;
    for operation in &operations {
        if let PatchOperation::Copy(CopyOperation { from, path })
        | PatchOperation::Move(MoveOperation { from, path }) = operation
            && let Some(source) = draft.pointer(from.as_str())
            && !fits(source, path.count(), &mut budget)
        {
            return Err(["the value for ", path.as_str(), " is too large or too deep"].concat());
        }
        run(&mut draft, std::slice::from_ref(operation))?;
    }
    let mut total = 4 * MAX_COPIED_VALUES;
    if !fits(&draft, 0, &mut total) {
        return Err("the result is too large".into());
    }
    *document = draft;
    Ok(())
}

fn run(document: &mut Value, operations: &[PatchOperation]) -> Result<(), String> {
    json_patch::patch(document, operations)
        .map_err(|error| ["it does not apply at ", error.path.as_str()].concat())
}

fn fits(value: &Value, depth: usize, budget: &mut usize) -> bool {
    let cost = 1 + value.as_str().map_or(0, |text| text.len() / 16);
    let Some(left) = budget.checked_sub(cost).filter(|_| depth <= MAX_DEPTH) else { return false };
    *budget = left;
    match value {
        Value::Array(items) => items.iter().all(|item| fits(item, depth + 1, budget)),
        Value::Object(fields) => fields.values().all(|field| fits(field, depth + 1, budget)),
        _ => true,
    }
}

// By hand, because the derived deserialiser would double this module's share of the download.
fn operation(mut source: Value) -> Option<PatchOperation> {
    let value = source.get_mut("value").map(Value::take);
    let pointer = |field: &str| PointerBuf::parse(source.get(field)?.as_str()?).ok();
    let path = pointer("path")?;
    let mut unlimited = usize::MAX;
    let value = value.filter(|value| fits(value, path.count(), &mut unlimited));
    Some(match source.get("op")?.as_str()? {
        "add" => PatchOperation::Add(AddOperation { path, value: value? }),
        "replace" => PatchOperation::Replace(ReplaceOperation { path, value: value? }),
        "test" => PatchOperation::Test(TestOperation { path, value: value? }),
        "remove" => PatchOperation::Remove(RemoveOperation { path }),
        "move" => PatchOperation::Move(MoveOperation { from: pointer("from")?, path }),
        "copy" => PatchOperation::Copy(CopyOperation { from: pointer("from")?, path }),
        _ => return None,
    })
}
