//! Whose request this is.

use axum::extract::FromRequestParts;
use axum::http::StatusCode;
use axum::http::request::Parts;

use crate::Problem;

/// The person whom a request is from. Threads and attachments are visible to their owner alone.
///
/// [`Access::private`](crate::Access::private) sets it on each request, and a handler takes it as an
/// argument. The operator is the empty string.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Owner(pub String);

impl Owner {
    /// Whoever holds the token, or anyone at all where the server asks for nothing.
    pub const OPERATOR: Self = Self(String::new());

    /// Whether this is [`Self::OPERATOR`].
    pub fn is_operator(&self) -> bool {
        self.0.is_empty()
    }

    /// The name under which this owner's things are stored.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl<S: Sync> FromRequestParts<S> for Owner {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        let detail = "This route asks for an owner, but is not under Access::private.";
        parts.extensions.get().cloned().ok_or_else(|| Problem::new(StatusCode::INTERNAL_SERVER_ERROR, detail))
    }
}
