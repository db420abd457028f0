//! Writes compact JSON straight into bytes.

use loquat_core::Metadata;
use serde_json::Value;

/// Puts in the commas: one is due unless the last byte opened a container or ended a key.
pub(crate) struct Writer<'a> {
    out: &'a mut Vec<u8>,
    start: usize,
}

impl<'a> Writer<'a> {
    pub fn new(out: &'a mut Vec<u8>) -> Self {
        Self { start: out.len(), out }
    }

    pub fn build(write: &mut dyn FnMut(&mut Writer)) -> String {
        let mut out = Vec::new();
        write(&mut Writer::new(&mut out));
        String::from_utf8(out).unwrap_or_default()
    }

    fn separate(&mut self) {
        if self.out.len() > self.start && !matches!(self.out.as_slice(), [.., b'{' | b'[' | b':']) {
            self.out.push(b',');
        }
    }

    /// Starts an object with `{` or an array with `[`.
    pub fn open(&mut self, bracket: u8) -> &mut Self {
        self.separate();
        self.close(bracket)
    }

    pub fn close(&mut self, bracket: u8) -> &mut Self {
        self.out.push(bracket);
        self
    }

    /// Starts a field whose name needs no escapes.
    pub fn key(&mut self, name: &'static str) -> &mut Self {
        self.open(b'"').out.extend_from_slice(name.as_bytes());
        self.out.extend_from_slice(b"\":");
        self
    }

    // Writing to a vector cannot fail.
    pub fn string(&mut self, text: &str) {
        self.separate();
        let _ = serde_json::to_writer(&mut *self.out, text);
    }

    pub fn value(&mut self, value: &Value) {
        self.separate();
        let _ = serde_json::to_writer(&mut *self.out, value);
    }

    pub fn entries(&mut self, map: &Metadata) -> &mut Self {
        for (key, value) in map {
            self.entry(key, value);
        }
        self
    }

    pub fn entry(&mut self, key: &str, value: &Value) {
        self.string(key);
        self.close(b':').value(value);
    }

    pub fn flag(&mut self, name: &'static str, value: bool) -> &mut Self {
        self.any(name, Some(&Value::Bool(value)))
    }

    pub fn text(&mut self, name: &'static str, text: &str) -> &mut Self {
        self.key(name).string(text);
        self
    }

    pub fn optional(&mut self, name: &'static str, text: &Option<String>) -> &mut Self {
        if let Some(text) = text { self.text(name, text) } else { self }
    }

    pub fn any(&mut self, name: &'static str, value: Option<&Value>) -> &mut Self {
        if let Some(value) = value {
            self.key(name).value(value);
        }
        self
    }

    pub fn map(&mut self, name: &'static str, map: &Option<Metadata>) -> &mut Self {
        if let Some(map) = map { self.key(name).open(b'{').entries(map).close(b'}') } else { self }
    }

    pub fn list<T>(&mut self, name: &'static str, items: &[T], write: impl Fn(&mut Self, &T)) -> &mut Self {
        self.key(name).open(b'[');
        for item in items {
            write(self, item);
        }
        self.close(b']')
    }
}
