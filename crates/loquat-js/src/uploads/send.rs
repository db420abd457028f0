//! Gets a file's bytes to where a message can name them.

use std::rc::{Rc, Weak};

use base64::prelude::{BASE64_STANDARD, Engine};
use js_sys::Uint8Array;
use loquat_core::Attachment;
use loquat_wire::Protocol;
use wasm_bindgen::prelude::*;
use web_sys::{AbortController, Url};

use super::Upload;
use crate::settings::{Settings, ask};
use crate::{js, server};

/// A file inside a message is sent again with every later turn.
const MAX_INLINE_BYTES: f64 = 10.0 * 1024.0 * 1024.0;

pub(super) fn send(upload: &Rc<Upload>) -> js::Later<()> {
    let (file, this) = (upload.file.clone(), Rc::downgrade(upload));
    let Some(store) = upload.home.borrow().upgrade() else { return Box::pin(async { Ok(()) }) };
    let controller = AbortController::new().ok();
    let terms = js::object(&[
        ("threadId", &store.chat().thread_id.as_str().into()),
        ("signal", &controller.as_ref().map(AbortController::signal).into()),
        ("onProgress", &progress_receiver(this.clone())),
    ]);
    upload.abort.set(controller);
    let (settings, id) = (Settings::read(&store.options()), upload.id.clone());
    Box::pin(async move {
        let settings = settings.map_err(|failure| js::error(&[&failure.detail]))?;
        if !is_accepted(&file, &js::text(&settings.options, "accept")) {
            return Err(js::error(&[super::NOT_ACCEPTED]));
        }
        let (asset_id, inline) = match &settings.transport {
            Some(transport) => {
                let uploaded = ask(transport, "attachments", "uploadAttachment", &[&file, &terms]).await?;
                let missing = || js::error(&["uploadAttachment() must give { assetId: string }."]);
                (js::get(&uploaded, "assetId").as_string().ok_or_else(missing)?, None)
            }
            None if server::is_named(&settings.options) => {
                (server::loaded(&store).await?.upload(file.clone(), terms).await?, None)
            }
            None => (id, Some(read(&file, &settings).await?)),
        };
        let (name, mime_type) = (js::text(&file, "name"), js::text(&file, "type"));
        Upload::change(
            &this,
            Box::new(move |upload, store| {
                let preview = mime_type.starts_with("image/").then(|| file.unchecked_ref());
                let preview_url = preview.and_then(|blob| Url::create_object_url_with_blob(blob).ok());
                upload.abort.take();
                store.uploads.borrow_mut().retain(|other| other.id != upload.id);
                store.chat.borrow_mut().attach(Attachment { asset_id, name, mime_type, inline, preview_url });
                store.held.take().inspect(|&replaces| store.send_draft(replaces));
            }),
        );
        Ok(())
    })
}

/// `accept` is as for a file input, whose own check a paste or a drop goes past.
fn is_accepted(file: &JsValue, accept: &str) -> bool {
    let [name, mime_type] = ["name", "type"].map(|field| js::text(file, field).to_ascii_lowercase());
    let admits = |entry: &str| match entry.strip_suffix('*') {
        Some(family) => family == "*/" || mime_type.starts_with(family),
        None => entry == mime_type || entry.starts_with('.') && name.ends_with(entry),
    };
    accept.is_empty() || accept.to_ascii_lowercase().split(',').map(str::trim).any(admits)
}

fn progress_receiver(upload: Weak<Upload>) -> JsValue {
    let receive = move |fraction: JsValue| {
        let fraction = fraction.as_f64().filter(|fraction| (0.0..=1.0).contains(fraction));
        Upload::change(&upload, Box::new(move |upload, _| upload.progress.set(fraction)));
    };
    Closure::<dyn Fn(JsValue)>::new(receive).into_js_value()
}

async fn read(file: &JsValue, settings: &Settings) -> Result<String, JsValue> {
    if let Some(protocol @ (Protocol::AgentKit | Protocol::AgenticSse)) = settings.protocol {
        return Err(js::error(&[
            "The ",
            protocol.name(),
            " format carries no files. Use a transport that uploads.",
        ]));
    }
    if js::get(file, "size").as_f64() > Some(MAX_INLINE_BYTES) {
        return Err(js::error(&[super::TOO_LARGE]));
    }
    let bytes = js::settled(js::call_method(file, "arrayBuffer", &[])).await?;
    Ok(BASE64_STANDARD.encode(Uint8Array::new(&bytes).to_vec()))
}
