//! Makes one request and hands its answer on in batches.
//!
//! A fast model sends hundreds of chunks a second and each costs the thread that reads it, so this
//! runs in a worker where it can, and on the caller's thread where it cannot.

use std::cell::RefCell;
use std::rc::Rc;

use js_sys::{Function, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{ReadableStreamDefaultReader, Response};

use crate::tasks::Timer;
use crate::{FLUSH_INTERVAL, js};

/// How many chunks in a row are passed on at once after a pause, so that the first words never wait.
const FREE_CHUNKS: u64 = 3;
/// A batch this large gains nothing by waiting for more.
pub(crate) const LARGE_BATCH: u32 = 32 * 1024;

/// Fetches `request.url` with `request` as its options, and calls `post` with each of:
/// `{status, type}` once; `{bytes}` any number of times; `{done, error?}` once, last.
#[wasm_bindgen]
pub fn read(request: JsValue, post: Function) {
    spawn_local(async move {
        let batcher = Rc::new(RefCell::new(Batcher { post, pending: Vec::new(), due: 0, timer: None }));
        let outcome = read_all(&request, &batcher).await;
        let error = outcome.err().map(|error| js::get(&error, "message").as_string().unwrap_or_default());
        let mut batcher = batcher.borrow_mut();
        let bytes = Uint8Array::from(batcher.pending.as_slice());
        batcher.timer = None;
        batcher.send(&[("bytes", &bytes), ("done", &JsValue::TRUE), ("error", &error.into())]);
    });
}

async fn read_all(request: &JsValue, batcher: &Rc<RefCell<Batcher>>) -> Result<(), JsValue> {
    let response: Response =
        JsFuture::from(js::fetch(&js::get(request, "url"), request)?).await?.unchecked_into();
    let content_type = response.headers().get("content-type")?;
    batcher.borrow().send(&[("status", &response.status().into()), ("type", &content_type.into())]);
    let Some(body) = response.body() else { return Ok(()) };
    let reader: ReadableStreamDefaultReader = js::call_method(&body, "getReader", &[])?.unchecked_into();
    let value = JsValue::from("value");
    loop {
        let chunk = js_sys::Reflect::get(&JsFuture::from(reader.read()).await?, &value)?;
        if chunk.is_undefined() {
            return Ok(());
        }
        Batcher::add(batcher, &chunk.unchecked_into());
    }
}

struct Batcher {
    post: Function,
    pending: Vec<u8>,
    /// The earliest time for the next batch.
    due: u64,
    timer: Option<Timer>,
}

impl Batcher {
    fn add(this: &Rc<RefCell<Self>>, chunk: &Uint8Array) {
        let mut batcher = this.borrow_mut();
        if chunk.length() >= LARGE_BATCH {
            batcher.flush();
            return batcher.send(&[("bytes", chunk)]);
        }
        let start = batcher.pending.len();
        batcher.pending.resize(start + chunk.length() as usize, 0);
        chunk.copy_to(&mut batcher.pending[start..]);
        if batcher.pending.len() >= LARGE_BATCH as usize {
            batcher.flush();
        } else if batcher.timer.is_none() {
            match batcher.due.saturating_sub(js::now()) {
                0 => batcher.flush(),
                wait => batcher.timer = Some(Timer::method(wait, this, |this| this.borrow_mut().flush())),
            }
        }
    }

    fn flush(&mut self) {
        self.timer = None;
        if self.pending.is_empty() {
            return;
        }
        let now = js::now();
        let earned = now.saturating_sub((FREE_CHUNKS - 1) * FLUSH_INTERVAL);
        self.due = (self.due.max(earned) + FLUSH_INTERVAL).min(now + FLUSH_INTERVAL);
        let bytes = Uint8Array::from(self.pending.as_slice());
        self.pending.clear();
        self.send(&[("bytes", &bytes)]);
    }

    fn send(&self, fields: &[(&str, &JsValue)]) {
        if let Err(error) = js::call(&self.post, &JsValue::UNDEFINED, &[&js::object(fields)]) {
            js::report(&error);
        }
    }
}
