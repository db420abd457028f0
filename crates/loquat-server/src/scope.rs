//! Keeps one owner's ids apart from another's where they leave the server.

use sha2::{Digest, Sha256};

use crate::Owner;

/// What an agent is told that an owner's thread is called. The operator's keep their ids; any other
/// is a UUID, which some agents require, made from the owner and the id.
pub fn scoped(owner: &Owner, id: &str) -> String {
    if owner.is_operator() {
        return id.into();
    }
    let hash = Sha256::new().chain_update(Sha256::digest(owner.as_str())).chain_update(id).finalize();
    uuid::Builder::from_custom_bytes(std::array::from_fn(|at| hash[at])).into_uuid().to_string()
}
