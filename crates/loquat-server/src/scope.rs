//! Keeps one owner's ids apart from another's where they leave the server.

use ring::digest::{SHA256, digest};

use crate::Owner;

/// What an agent is told that an owner's thread is called. The operator's keep their ids; any other
/// is a UUID, which some agents require, made from the owner and the id.
pub fn scoped(owner: &Owner, id: &str) -> String {
    if owner.is_operator() {
        return id.into();
    }
    let hash =
        digest(&SHA256, &[digest(&SHA256, owner.as_str().as_bytes()).as_ref(), id.as_bytes()].concat());
    uuid::Builder::from_custom_bytes(std::array::from_fn(|at| hash.as_ref()[at])).into_uuid().to_string()
}
