//! Refusals.

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::json;

/// A refusal, sent as `application/problem+json` (RFC 9457).
#[derive(Clone, Debug)]
pub struct Problem {
    status: StatusCode,
    detail: String,
    code: &'static str,
    retry_after: Option<u64>,
}

impl Problem {
    /// `detail` is for a person to read: the element shows it.
    pub fn new(status: StatusCode, detail: impl Into<String>) -> Self {
        let code = match status.as_u16() {
            401 => "unauthorized",
            403 => "forbidden",
            404 => "not_found",
            405 => "method_not_allowed",
            408 => "timeout",
            413 => "too_large",
            415 => "unsupported_type",
            429 => "rate_limited",
            507 => "storage_full",
            500.. => "server_error",
            _ => "bad_request",
        };
        Self { status, detail: detail.into(), code, retry_after: None }
    }

    /// Sets the stable name that programs know it by, in place of the one that its status gives.
    #[must_use]
    pub fn code(self, code: &'static str) -> Self {
        Self { code, ..self }
    }

    /// Says after how many seconds the request may be tried again.
    #[must_use]
    pub fn retry_after(self, seconds: u64) -> Self {
        Self { retry_after: Some(seconds), ..self }
    }

    /// As a page for a person to read.
    pub(crate) fn into_text(self) -> Response {
        (self.status, self.detail).into_response()
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let Self { status, detail, code, retry_after } = self;
        let body = json!({ "title": status.canonical_reason(), "status": status.as_u16(), "code": code, "detail": detail });
        let headers =
            [(header::CONTENT_TYPE, "application/problem+json"), (header::X_CONTENT_TYPE_OPTIONS, "nosniff")];
        let retry = retry_after.map(|seconds| [(header::RETRY_AFTER, seconds)]);
        (status, headers, retry, body.to_string()).into_response()
    }
}
