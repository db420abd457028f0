//! What a provider's error means.

use std::time::Duration;

use genai::{Error, webc};
use serde_json::{Value, json};

use super::Remote;
use crate::model::text::one_line;
use crate::model::{Failure, FailureKind};
use crate::upstream::root_cause;

/// No status tells these apart from other bad requests.
const TOO_LONG: [&str; 9] = [
    "context_length",
    "context length",
    "context window",
    "context size",
    "context limit",
    "prompt is too long",
    "input is too long",
    "maximum model length",
    "exceeds the maximum number of tokens",
];
const FILES: [&str; 7] = ["image", "multimodal", "vision", "pdf", "mime", "media_type", "content[].type"];
/// An error inside a stream has no status, and of a failed response only the message is left.
const PASSING: [&str; 10] = [
    "overloaded",
    "rate_limit",
    "rate limit",
    "server_error",
    "api_error",
    "unavailable",
    "resource_exhausted",
    "deadline_exceeded",
    "\"internal\"",
    "you can retry",
];
const DETAIL_CHARS: usize = 300;

impl Remote {
    pub(super) fn failure(&self, error: &Error) -> Failure {
        let (kind, cause) = self.judge(error);
        let host = self.url.authority().rsplit('@').next().unwrap_or_default();
        Failure { kind, message: format!("The provider at {host} {}.", cause.trim_end_matches('.')) }
    }

    fn judge(&self, error: &Error) -> (FailureKind, String) {
        let body = match error {
            Error::WebStream { error, .. } => {
                return match error.downcast_ref() {
                    Some(inner) => self.judge(inner),
                    None => (FailureKind::Passing(None), format!("did not answer: {}", root_cause(&**error))),
                };
            }
            Error::WebAdapterCall { webc_error: webc::Error::Reqwest(error), .. } => {
                return (FailureKind::Passing(None), format!("did not answer: {}", root_cause(error)));
            }
            Error::HttpError { body, .. }
            | Error::WebAdapterCall { webc_error: webc::Error::ResponseFailedStatus { body, .. }, .. } => {
                body.clone()
            }
            // The library's stand-in for a chunk of Gemini's with no candidates. It drops the reason.
            Error::ChatResponse { body, .. } if body.get("finishReason").is_some() => {
                return (FailureKind::Lasting, "gave no answer, and may have blocked the prompt".into());
            }
            Error::ChatResponse { body, .. } => body.to_string(),
            // This is also how the library reports that a response of OpenAI's has failed.
            Error::StreamParse { serde_error, .. } if serde_error.is_data() => {
                json!({ "message": serde_error.to_string() }).to_string()
            }
            Error::StreamParse { serde_error, .. } => {
                let cause = format!("sent no usable answer: {}", self.safe(&serde_error.to_string()));
                return (FailureKind::Passing(None), cause);
            }
            _ => return (FailureKind::Lasting, "sent no usable answer".into()),
        };
        let (status, lower) = (error.status(), body.to_lowercase());
        let body: Value = body.parse().unwrap_or_default();
        let wait = retry_after(error).or_else(|| retry_delay(&body));
        let says = |signs: &[&str]| signs.iter().any(|sign| lower.contains(sign));
        let kind = match status.map(|status| status.as_u16()) {
            // Gemini answers a wrong key with 400. The body is left out, as it may quote the key.
            code if matches!(code, Some(401 | 403)) || says(&["api_key_invalid"]) => {
                let cause = if self.key.is_some() { "refused the key in" } else { "needs a key; set" };
                return (FailureKind::Lasting, format!("{cause} {}", self.key_name));
            }
            Some(429) if says(&["insufficient_quota"]) => FailureKind::Lasting,
            // One request above OpenAI's limit of tokens a minute, which no wait lets through.
            Some(429) if says(&["request too large for"]) => FailureKind::TooLong,
            Some(408 | 429) => FailureKind::Passing(wait),
            code if code == Some(413) || says(&TOO_LONG) => FailureKind::TooLong,
            // llama.cpp refuses an image with 500.
            Some(400 | 415 | 422) if says(&FILES) => FailureKind::Files,
            Some(500) if says(&FILES) && says(&["not supported", "unsupported"]) => FailureKind::Files,
            Some(500..) => FailureKind::Passing(wait),
            None if says(&PASSING) => FailureKind::Passing(wait),
            _ => FailureKind::Lasting,
        };
        let cause =
            status.map_or("reported an error".into(), |status| format!("answered {}", status.as_u16()));
        let places = [&body["error"]["message"], &body["message"], &body["error"], &body["detail"]];
        match places.into_iter().find_map(Value::as_str) {
            Some(detail) => (kind, format!("{cause}: {}", self.safe(detail))),
            None if status.is_some_and(|status| status == 404) => {
                (kind, cause + "; check the path of its base URL")
            }
            None => (kind, cause),
        }
    }

    fn safe(&self, detail: &str) -> String {
        let secrets = [self.key.as_deref(), self.url.password(), self.url.query()];
        let secrets = secrets.into_iter().flatten().filter(|secret| !secret.is_empty());
        one_line(&secrets.fold(detail.to_owned(), |text, secret| text.replace(secret, "…")), DETAIL_CHARS)
    }
}

pub fn refuses_reasoning(error: &Error) -> bool {
    match error {
        Error::WebStream { error, .. } => error.downcast_ref().is_some_and(refuses_reasoning),
        Error::HttpError { status, body, .. } if *status == 400 => {
            let body = body.to_lowercase();
            ["reasoning", "encrypted", "thinking"].iter().any(|sign| body.contains(sign))
        }
        _ => false,
    }
}

fn retry_after(error: &Error) -> Option<Duration> {
    let seconds = error.headers()?.get("retry-after")?.to_str().ok()?.trim().parse().ok()?;
    Duration::try_from_secs_f64(seconds).ok()
}

/// Google names the wait in the body, as a `google.rpc.RetryInfo`.
fn retry_delay(body: &Value) -> Option<Duration> {
    let details = body["error"]["details"].as_array()?;
    let delay = details.iter().find_map(|detail| detail["retryDelay"].as_str())?;
    Duration::try_from_secs_f64(delay.strip_suffix('s')?.parse::<f64>().ok()?).ok()
}
