//! Upload, download and migration over HTTP.

use std::collections::HashMap;

use axum::Router;
use axum::extract::{Path, Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use loquat_core::attachment::{Mime, Reason, Reference};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use url::form_urlencoded;

use super::Attachments;
use crate::routes::json_of;
use crate::store::threads::Name;
use crate::{Problem, body};

/// If a browser does open a file, it gets an origin of its own and no scripts.
const POLICY: &str = "sandbox; default-src 'none'; media-src 'self'; style-src 'unsafe-inline'";
const ESCAPED_IN_NAMES: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');

impl Attachments {
    /// The routes under `/threads/{id}/attachments`, to be put under [`crate::Access::private`].
    pub(crate) fn routes(&self) -> Router {
        Router::new()
            .route("/threads/{id}/attachments", post(upload))
            .route("/threads/{id}/attachments/migrate", post(migrate))
            .route("/threads/{id}/attachments/{assetId}", get(download))
            .with_state(self.clone())
    }
}

async fn upload(
    State(attachments): State<Attachments>,
    Name { owner, id: thread }: Name,
    request: Request,
) -> Result<Response, Problem> {
    let mut query = form_urlencoded::parse(request.uri().query().unwrap_or_default().as_bytes());
    let name = query.find(|(key, _)| key == "name").unwrap_or_default().1.into_owned();
    let stated = request.headers().get(header::CONTENT_TYPE).filter(|mime| !mime.is_empty());
    let mime =
        stated.map_or_else(|| Ok(Mime::of_file(&name)), |mime| mime.to_str().unwrap_or_default().parse());
    let bytes = body::read(request, attachments.max_bytes, "file").await?;
    let unsupported = |detail: String| Problem::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, detail);
    let mime = mime.map_err(|why| unsupported(format!("Content-Type is malformed: {why}.")))?;
    if mime.as_str() == "multipart/form-data" {
        return Err(unsupported("Send the file itself as the body, not a form.".into()));
    }
    let reference = attachments.put(&owner, &thread, bytes, mime, &name).await?;
    Ok((StatusCode::CREATED, json_of(&described(&reference))).into_response())
}

async fn download(
    State(attachments): State<Attachments>,
    Name { owner, id: thread }: Name,
    Path(path): Path<HashMap<String, String>>,
    request: HeaderMap,
) -> Result<Response, Problem> {
    let missing = || Problem::new(StatusCode::NOT_FOUND, "There is no such attachment.");
    let asset = path["assetId"].parse().map_err(|_| missing())?;
    let reference = attachments.find(&owner, &thread, &asset).await?.ok_or_else(missing)?;
    let tag = format!("\"{}\"", asset.hash());
    // The content never changes, but who may see it does.
    let caching = [(header::CACHE_CONTROL, "private, no-cache"), (header::ETAG, &tag)];
    let known = request.get(header::IF_NONE_MATCH).and_then(|tags| tags.to_str().ok());
    if known.is_some_and(|tags| tags.contains(&tag)) {
        return Ok((StatusCode::NOT_MODIFIED, caching).into_response());
    }
    let bytes = attachments.read(&reference).await?.map_err(|reason| match reason {
        Reason::NotFound => missing(),
        _ => Problem::new(StatusCode::INTERNAL_SERVER_ERROR, "The stored file is damaged. Upload it again.")
            .code("attachment_damaged"),
    })?;
    let (mime, disposition) = presentation(&reference.mime);
    let name = utf8_percent_encode(&reference.name, ESCAPED_IN_NAMES);
    let headers = [
        (header::CONTENT_TYPE, mime),
        (header::CONTENT_DISPOSITION, &format!("{disposition}; filename*=UTF-8''{name}")),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    Ok((caching, headers, bytes).into_response())
}

async fn migrate(
    State(attachments): State<Attachments>,
    Name { owner, id: thread }: Name,
    request: Request,
) -> Result<Response, Problem> {
    // Room for the largest file as a data URL.
    let bytes = body::read(request, attachments.max_bytes.saturating_mul(2), "list").await?;
    let entries: Vec<Value> = serde_json::from_slice(bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&bytes))
        .map_err(|_| {
        Problem::new(StatusCode::BAD_REQUEST, "The body must be a JSON array of references.")
    })?;
    let migrated = attachments.migrate(&owner, &thread, &entries).await?;
    let migrated = migrated.iter().map(|entry| entry.as_ref().map_or_else(|lost| lost.to_json(), described));
    Ok(json_of(&migrated.collect()))
}

/// The type that a file is served as, and whether a browser shows or saves it.
///
/// Only types that cannot run keep their own. Headers alone would not do: a page that fetches the file
/// and makes a `blob:` URL of it keeps nothing but the type, and gives it the page's origin.
fn presentation(mime: &Mime) -> (&str, &'static str) {
    match mime.as_str().split_once('/').unwrap_or_default() {
        ("image" | "audio" | "video", subtype) if !subtype.contains("xml") => (mime.as_str(), "inline"),
        ("text", "plain") => ("text/plain; charset=utf-8", "inline"),
        ("application", "pdf") => (mime.as_str(), "attachment"),
        _ => ("application/octet-stream", "attachment"),
    }
}

fn described(reference: &Reference) -> Value {
    let mut json = reference.to_json();
    json["assetId"] = reference.asset.as_str().into();
    json
}
