//! Reads JSON while it streams, each byte once, and closes it up to a JavaScript value at any point.
//!
//! What is finished is the same object in every value, so a framework can compare by identity.

use js_sys::{Array, Object};
use loquat_js::js;
use wasm_bindgen::JsValue;

/// What lies deeper is left out, since each value copies all that is still open.
const MAX_DEPTH: usize = 128;

#[derive(Default)]
pub struct Partial {
    /// How many bytes have been read.
    read: usize,
    open: Vec<Container>,
    /// The string that is being read, as far as it has come.
    string: Option<JsValue>,
    whole: Option<JsValue>,
    /// It is not JSON, so what was read until then is all there will be.
    is_broken: bool,
}

struct Container {
    is_object: bool,
    /// An array's items, or an object's entries.
    items: Array,
    key: Option<JsValue>,
}

impl Container {
    fn add_to(&self, items: &Array, value: &JsValue) {
        match &self.key {
            Some(key) => drop(items.push(&js::array(&[key, value]))),
            None if self.is_object => {}
            None => drop(items.push(value)),
        }
    }

    /// By its entries, so that `__proto__` is a key like any other.
    fn close(&self, items: Array) -> JsValue {
        if self.is_object {
            Object::from_entries(&items).map(Into::into).unwrap_or_default()
        } else {
            items.into()
        }
    }
}

impl Partial {
    pub fn is_complete(&self) -> bool {
        self.whole.is_some()
    }

    /// Reads what `text` has beyond the last one, of which it is a continuation.
    pub fn read(&mut self, text: &str) {
        while let Some(rest) = text.get(self.read..).filter(|rest| !rest.is_empty()) {
            if self.is_broken || self.is_complete() {
                return;
            }
            match if self.string.is_some() { self.read_string(rest) } else { self.read_token(rest) } {
                0 => return,
                bytes => self.read += bytes,
            }
        }
    }

    /// The value so far. Before anything is known it is an empty object.
    pub fn value(&self) -> JsValue {
        let closed = self.open.iter().rev().fold(self.string.clone(), |inner, container| {
            let items = container.items.slice(0, container.items.length());
            inner.iter().for_each(|inner| container.add_to(&items, inner));
            Some(container.close(items))
        });
        self.whole.clone().or(closed).unwrap_or_else(|| Object::new().into())
    }

    /// Gives how many bytes it took; none if it must wait for more.
    fn read_token(&mut self, rest: &str) -> usize {
        match rest.as_bytes()[0] {
            b'"' => self.string = Some("".into()),
            opener @ (b'{' | b'[') => {
                self.is_broken = self.open.len() == MAX_DEPTH;
                self.open.push(Container { is_object: opener == b'{', items: Array::new(), key: None });
            }
            b'}' | b']' => {
                let closed = self.open.pop().map(|container| container.close(container.items.clone()));
                self.add(closed.unwrap_or_default());
            }
            b',' | b':' | b' ' | b'\n' | b'\r' | b'\t' => {}
            _ => {
                let Some(end) = rest.bytes().position(|byte| b",]} \n\r\t".contains(&byte)) else {
                    self.is_broken = rest.len() > 1024;
                    return 0;
                };
                self.add(js::parse(&rest[..end]));
                return end;
            }
        }
        1
    }

    fn read_string(&mut self, rest: &str) -> usize {
        let (bytes, mut end) = (rest.as_bytes(), 0);
        while let Some(&byte) = bytes.get(end).filter(|byte| **byte != b'"') {
            let length = match (byte, bytes.get(end + 1)) {
                (b'\\', Some(b'u')) => 6,
                (b'\\', _) => 2,
                _ => 1,
            };
            if end + length > bytes.len() {
                break;
            }
            end += length;
        }
        let piece = rest.get(..end).map(|piece| js::parse(&["\"", piece, "\""].concat()));
        let Some(piece) = piece.filter(JsValue::is_string) else {
            self.is_broken = true;
            return 0;
        };
        self.string = self.string.take().map(|start| start + piece);
        if bytes.get(end) != Some(&b'"') {
            return end;
        }
        let string = self.string.take().unwrap_or_default();
        match self.open.last_mut() {
            Some(Container { is_object: true, key: key @ None, .. }) => *key = Some(string),
            _ => self.add(string),
        }
        end + 1
    }

    fn add(&mut self, value: JsValue) {
        match self.open.last_mut() {
            _ if value.is_undefined() => self.is_broken = true,
            Some(container) => {
                container.add_to(&container.items, &value);
                container.key = None;
            }
            None => self.whole = Some(value),
        }
    }
}
