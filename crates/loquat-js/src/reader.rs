//! Makes one request and hands its answer on in batches.
//!
//! A fast model sends hundreds of chunks a second and each costs the thread that reads it, so this
//! runs in a worker where it can, and on the caller's thread where it cannot.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use js_sys::{Atomics, Function, Int32Array, Uint8Array, WebAssembly};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{ReadableStreamDefaultReader, Response};

use crate::tasks::Timer;
use crate::{FLUSH_INTERVAL, Pace, js};

/// Also the longest that the end of an answer waits.
const NAP_MILLIS: u64 = FLUSH_INTERVAL / 2;
/// How long a batch that is due waits for the chunk that would bring it up to date.
const GRACE_MILLIS: u64 = 5;
/// A batch this large gains nothing by waiting for more.
pub(crate) const LARGE_BATCH: u32 = 32 * 1024;
/// Decoding a batch is one task, which must stay short.
const MAX_BATCH: u32 = 512 * 1024;

/// Fetches `request.url` with `request` as its options, and calls `post` with each of:
/// `{status, type, retryAfter}` once; `{bytes}` any number of times; `{bytes, done}` once, last.
/// `own_thread` says that nothing else runs on this thread, so that it may sleep.
#[wasm_bindgen]
pub fn read(request: JsValue, post: Function, own_thread: bool) {
    spawn_local(async move {
        let batcher =
            Rc::new(RefCell::new(Batcher { post, pending: Vec::new(), pace: Pace::default(), timer: None }));
        // Browsers say nothing useful of why a request failed; how far it got tells the rest.
        let _ = read_all(&request, &batcher, own_thread.then(Naps::new).flatten()).await;
        let mut batcher = batcher.borrow_mut();
        let bytes = Uint8Array::from(batcher.pending.as_slice());
        batcher.timer = None;
        batcher.send(&[("bytes", &bytes), ("done", &JsValue::TRUE)]);
    });
}

async fn read_all(
    request: &JsValue,
    batcher: &Rc<RefCell<Batcher>>,
    naps: Option<Rc<Naps>>,
) -> Result<(), JsValue> {
    let response: Response =
        JsFuture::from(js::fetch(&js::get(request, "url"), request)?).await?.unchecked_into();
    let header = |name| response.headers().get(name).map(JsValue::from);
    let (content_type, retry_after) = (header("content-type")?, header("retry-after")?);
    batcher.borrow().send(&[
        ("status", &response.status().into()),
        ("type", &content_type),
        ("retryAfter", &retry_after),
    ]);
    let Some(body) = response.body() else { return Ok(()) };
    let reader: ReadableStreamDefaultReader = js::call_method(&body, "getReader", &[])?.unchecked_into();
    let value = JsValue::from("value");
    loop {
        let chunk = js_sys::Reflect::get(&JsFuture::from(reader.read()).await?, &value)?;
        if chunk.is_undefined() {
            return Ok(());
        }
        let chunk: Uint8Array = chunk.unchecked_into();
        Batcher::add(batcher, &chunk);
        let pace = batcher.borrow().pace;
        if let Some(naps) = &naps {
            naps.take_one_soon(pace);
        }
    }
}

/// The browser wakes a reader for each chunk, but merges those that arrive while its thread is
/// blocked. Short naps thus cut the cost of a fast stream to a fraction.
struct Naps {
    never_changes: Int32Array,
    pace: Cell<Pace>,
    due: RefCell<Option<Timer>>,
}

impl Naps {
    /// Only shared memory can be waited on, and only WebAssembly makes that on an ordinary page.
    fn new() -> Option<Rc<Self>> {
        let one = &JsValue::from(1);
        let limits = js::object(&[("initial", one), ("maximum", one), ("shared", &JsValue::TRUE)]);
        let memory = WebAssembly::Memory::new(limits.unchecked_ref()).ok()?;
        Some(Rc::new(Self {
            never_changes: Int32Array::new(&memory.buffer()),
            pace: Cell::default(),
            due: RefCell::default(),
        }))
    }

    /// From a timer, so that all chunks that are already waiting are read first. It ends when the next
    /// batch is due, at the latest.
    fn take_one_soon(self: &Rc<Self>, pace: Pace) {
        self.pace.set(pace);
        if pace.wait(js::now()) == 0 {
            return;
        }
        self.due.borrow_mut().get_or_insert_with(|| {
            Timer::method(0, self, |naps| {
                let millis = naps.pace.get().wait(js::now()).min(NAP_MILLIS);
                let _ = Atomics::wait_with_timeout(&naps.never_changes, 0, 0, millis as f64);
                naps.due.take();
            })
        });
    }
}

struct Batcher {
    post: Function,
    pending: Vec<u8>,
    pace: Pace,
    timer: Option<Timer>,
}

impl Batcher {
    fn add(this: &Rc<RefCell<Self>>, chunk: &Uint8Array) {
        let mut batcher = this.borrow_mut();
        if chunk.length() >= LARGE_BATCH {
            batcher.flush();
            // This is a download, not a model writing, so its last bytes must not wait.
            batcher.pace = Pace::default();
            if chunk.length() <= MAX_BATCH {
                return batcher.send(&[("bytes", chunk)]);
            }
            for start in (0..chunk.length()).step_by(MAX_BATCH as usize) {
                batcher.send(&[("bytes", &chunk.slice(start, start + MAX_BATCH))]);
            }
            return;
        }
        let start = batcher.pending.len();
        batcher.pending.resize(start + chunk.length() as usize, 0);
        chunk.copy_to(&mut batcher.pending[start..]);
        let wait = batcher.pace.wait(js::now());
        if wait == 0 || batcher.pending.len() >= LARGE_BATCH as usize {
            batcher.flush();
        } else {
            let flush = |this: &Rc<RefCell<Self>>| this.borrow_mut().flush();
            batcher.timer.get_or_insert_with(|| Timer::method(wait + GRACE_MILLIS, this, flush));
        }
    }

    fn flush(&mut self) {
        self.timer = None;
        if self.pending.is_empty() {
            return;
        }
        self.pace = self.pace.spend(js::now());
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
