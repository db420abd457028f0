//! The globals that every JavaScript runtime has, and plain access to JavaScript objects.

use js_sys::{Array, Function, Object, Promise, Reflect};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = setTimeout)]
    pub(crate) fn set_timeout(callback: &Function, millis: u32) -> JsValue;
    #[wasm_bindgen(js_name = clearTimeout)]
    pub(crate) fn clear_timeout(id: &JsValue);
    #[wasm_bindgen(catch)]
    pub(crate) fn fetch(url: &JsValue, init: &JsValue) -> Result<Promise, JsValue>;
    #[wasm_bindgen(js_namespace = performance, js_name = now)]
    fn performance_now() -> f64;
    #[wasm_bindgen(js_namespace = crypto, js_name = getRandomValues)]
    fn fill_random(bytes: &mut [u8]);
    #[wasm_bindgen(js_namespace = console, js_name = error)]
    fn log_error(error: &JsValue);
}

/// Milliseconds since the page or worker started.
pub fn now() -> u64 {
    performance_now() as u64
}

/// A version 4 UUID, which some agents demand. `crypto.randomUUID` is missing on plain HTTP pages.
pub fn uuid() -> String {
    let mut random = [0; 36];
    fill_random(&mut random);
    let digit = |(shape, byte): (u8, u8)| match shape {
        b'x' => b"0123456789abcdef"[usize::from(byte & 15)],
        b'y' => b"89ab"[usize::from(byte & 3)],
        fixed => fixed,
    };
    "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx".bytes().zip(random).map(digit).map(char::from).collect()
}

/// A property, or `undefined` where reading it throws.
pub fn get(object: &JsValue, name: &str) -> JsValue {
    Reflect::get(object, &name.into()).unwrap_or_default()
}

/// Sets a property, if the object allows it.
pub fn set(object: &JsValue, name: &str, value: &JsValue) {
    let _ = Reflect::set(object, &name.into(), value);
}

/// A plain object.
pub fn object(fields: &[(&str, &JsValue)]) -> JsValue {
    let object = Object::new().into();
    for (name, value) in fields {
        set(&object, name, value);
    }
    object
}

/// An array.
pub fn array(items: &[&JsValue]) -> Array {
    let array = Array::new();
    for item in items {
        array.push(item);
    }
    array
}

/// Calls a function.
///
/// # Errors
/// It threw, or is not a function.
pub fn call(function: &JsValue, this: &JsValue, arguments: &[&JsValue]) -> Result<JsValue, JsValue> {
    Reflect::apply(function.unchecked_ref::<Function>(), this, &array(arguments))
}

/// Calls a method.
///
/// # Errors
/// It threw, or does not exist.
pub fn call_method(object: &JsValue, name: &str, arguments: &[&JsValue]) -> Result<JsValue, JsValue> {
    call(&get(object, name), object, arguments)
}

/// Reports an exception from a host's code as an uncaught one, without unwinding through Rust.
pub fn report(error: &JsValue) {
    if call_method(&js_sys::global(), "reportError", &[error]).is_err() {
        log_error(error);
    }
}
