//! Code that loads on first use, and then shares the main module's memory and types.

use std::sync::atomic::{AtomicBool, Ordering};

use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;

use crate::{js, tasks};

#[wasm_bindgen]
extern "C" {
    /// The build adds this to the module's script. It promises that the chunk is linked.
    #[wasm_bindgen(js_name = loadChunk)]
    fn load_chunk(name: &str) -> JsValue;
}

/// Declares a [`Chunk`]: the static's name, its type, the chunk's name and a constant value.
///
/// The build moves all that only the value reaches into a file of its own, so the value is usually a
/// table of functions. Each chunk name is used once.
///
/// ```
/// struct Shapes {
///     area: fn(u32) -> u32,
/// }
/// loquat_js::chunk!(static SHAPES: Shapes = shapes, Shapes { area: |side| side * side });
/// assert!(SHAPES.get().is_none());
/// ```
#[macro_export]
macro_rules! chunk {
    ($(#[$attribute:meta])* $visibility:vis static $name:ident: $type:ty = $chunk:ident, $value:expr $(,)?) => {
        $(#[$attribute])*
        #[allow(unsafe_code, improper_ctypes, improper_ctypes_definitions)]
        $visibility static $name: $crate::Chunk<$type> = {
            #[unsafe(export_name = $crate::split_point!($chunk, "export"))]
            extern "C" fn chunk_side() -> &'static $type {
                const VALUE: $type = $value;
                &VALUE
            }
            // The compiler cannot see through an import. The splitter joins the two by their names.
            #[cfg(target_family = "wasm")]
            #[link(wasm_import_module = "__wasm_split_placeholder__")]
            unsafe extern "C" {
                #[link_name = $crate::split_point!($chunk, "import")]
                safe fn main_side() -> &'static $type;
            }
            #[cfg(not(target_family = "wasm"))]
            use chunk_side as main_side;
            // It redirects calls of the import, but not pointers to it.
            $crate::Chunk::new(stringify!($chunk), || main_side())
        };
    };
}

/// The name by which `wasm_split_cli_support` knows one side of a cut.
#[doc(hidden)]
#[macro_export]
macro_rules! split_point {
    ($chunk:ident, $side:literal) => {
        concat!("__wasm_split_00", stringify!($chunk), "00_", $side, "_00000000000000000000000000000000")
    };
}

/// A value whose code is downloaded on first use. [`chunk!`](crate::chunk!) declares one.
pub struct Chunk<T: 'static> {
    file: File,
    /// Traps until the file has loaded.
    value: fn() -> &'static T,
}

impl<T> Chunk<T> {
    #[doc(hidden)]
    pub const fn new(name: &'static str, value: fn() -> &'static T) -> Self {
        Self { file: File { name, is_loaded: AtomicBool::new(false) }, value }
    }

    /// The value, once it has loaded.
    pub fn get(&self) -> Option<&'static T> {
        self.file.is_loaded.load(Ordering::Relaxed).then(|| (self.value)())
    }

    /// Starts loading. `then` runs as a task, never before this returns, once that has succeeded or
    /// failed. After a failure the next call tries again.
    pub fn load(&'static self, then: Box<dyn FnOnce()>) {
        self.file.load(then);
    }

    /// The value, once it has loaded.
    ///
    /// # Errors
    /// It could not be loaded.
    pub async fn loaded(&'static self) -> Result<&'static T, JsValue> {
        self.file.fetch().await?;
        Ok((self.value)())
    }
}

/// The part that does not depend on the value's type, so that it is compiled once.
struct File {
    name: &'static str,
    is_loaded: AtomicBool,
}

impl File {
    fn load(&'static self, then: Box<dyn FnOnce()>) {
        spawn_local(async move {
            let _ = self.fetch().await;
            tasks::run(then);
        });
    }

    async fn fetch(&self) -> Result<(), JsValue> {
        js::settled(Ok(load_chunk(self.name))).await?;
        self.is_loaded.store(true, Ordering::Relaxed);
        Ok(())
    }
}
