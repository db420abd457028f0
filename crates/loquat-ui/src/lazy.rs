//! Modules that load on first use. Each is a WebAssembly instance of its own.

use std::cell::RefCell;

use js_sys::Function;
use loquat_js::js;
use loquat_js::tasks::Callback;
use wasm_bindgen::JsValue;

#[derive(Clone, Copy)]
pub enum Module {
    Highlight,
    Math,
}

#[derive(Default)]
struct State {
    exports: Option<JsValue>,
    waiting: Vec<Box<dyn FnOnce()>>,
    settled: Option<Callback>,
}

thread_local! {
    static LOADER: RefCell<JsValue> = RefCell::default();
    static MODULES: RefCell<[State; 2]> = RefCell::default();
}

pub fn set_loader(load: Function) {
    LOADER.set(load.into());
}

impl Module {
    fn name(self) -> &'static str {
        match self {
            Self::Highlight => "highlight",
            Self::Math => "math",
        }
    }

    pub fn is_loaded(self) -> bool {
        self.state(|state| state.exports.is_some())
    }

    /// Calls an export. Gives nothing if the module is not there or fails.
    pub fn call(self, export: &str, arguments: &[&JsValue]) -> Option<JsValue> {
        let exports = self.state(|state| state.exports.clone())?;
        js::call_method(&exports, export, arguments).inspect_err(js::report).ok()
    }

    /// Starts loading, and runs `then` once that has succeeded or failed.
    pub fn load(self, then: Box<dyn FnOnce()>) {
        self.state(|state| {
            state.waiting.push(then);
            if state.waiting.len() > 1 {
                return;
            }
            let settled =
                state.settled.get_or_insert_with(|| Callback::new(move |outcome| self.settle(outcome)));
            let loading =
                LOADER.with_borrow(|load| js::call(load, &JsValue::UNDEFINED, &[&self.name().into()]));
            let _ = loading.and_then(|promise| {
                js::call_method(&promise, "then", &[settled.function(), settled.function()])
            });
        });
    }

    /// `outcome` is the module or an error. After an error the next use tries again.
    fn settle(self, outcome: JsValue) {
        let loaded = js::get(&outcome, "default").is_function();
        let waiting = self.state(|state| {
            state.exports = loaded.then_some(outcome);
            std::mem::take(&mut state.waiting)
        });
        for then in waiting {
            then();
        }
    }

    fn state<R>(self, read: impl FnOnce(&mut State) -> R) -> R {
        MODULES.with_borrow_mut(|modules| read(&mut modules[self as usize]))
    }
}
